"""The semantics XML: round trips, upstream's quirks, and bad files."""

import codecs

import pytest

from analyzer import AnalyzerError, load_isa
from analyzer.errors import InputError, LimitError
from analyzer.support import xmlfiles
from analyzer.trees.nodes import MAX_DEPTH, Block, Kind, sequence
from analyzer.trees.parser import parse
from analyzer.trees.printer import to_text
from analyzer.trees.xml_reader import read_semantics
from analyzer.trees.xml_writer import semantics_to_xml
from tests.helpers.project import ROOT

EXAMPLE = ROOT / "examples/xml/semantics.xml"


def document(body, version="1.0.0"):
    return (
        f"<Spec><Document><SchemaVersion>{version}</SchemaVersion></Document>\n"
        "<Instruction><InstructionName>S_X</InstructionName><InstructionSemantics>\n"
        f"{body}\n</InstructionSemantics></Instruction></Spec>"
    )


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "x.xml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_semantics(tmp_path / "x.xml")

    return read


@pytest.mark.parametrize("target", ["cdna3", "cdna4", "rdna3", "rdna3.5", "rdna4"])
def test_every_raw_tree_survives_text_and_xml(target, read):
    isa = load_isa(target, compat=True)
    blocks = {row["I"]: isa.semantics.raw(row["I"]) for row in isa.query("tree(I, _)")}
    assert len(blocks) > 1000
    for name, block in blocks.items():
        assert parse(to_text(block.body)) is block.body, name
    found = read(semantics_to_xml(blocks))
    assert found.blocks == blocks
    assert not found.warnings


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: ('<?xml version="1.0" encoding="UTF-16"?>' + text).encode("utf-16"),
        lambda text: ('<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->' + text).encode("latin-1"),
    ],
)
def test_ordinary_encodings_are_read(encode, read):
    assert read(encode(EXAMPLE.read_text())).blocks == read_semantics(EXAMPLE).blocks


def test_stubs_models_and_the_spelling_of_the_lane():
    blocks = read_semantics(EXAMPLE).blocks
    assert blocks["s_ponder"] == Block("s_ponder", "unknown", sequence())
    assert blocks["v_flag_b32"].model == "vector"
    assert to_text(blocks["v_flag_b32"].body) == "D0 = VCC[laneId]"


def test_what_is_not_understood_is_kept_and_reported(read):
    function = '<ty><lambda><ret><t base="U" size="8"/></ret><arg><t base="F" size="32"/></arg></lambda></ty>'
    found = read(
        document(f'<op type=".notwithin"><wrap><id val="f">{function}</id></wrap><op type=""/></op>')
    )
    body = found.blocks["s_x"].body
    assert (body.kind, body.value, [child.value for child in body.children]) == (
        Kind.SEQ,
        ".notwithin",
        ["f"],
    )
    assert [warning.cause.split()[:3] for warning in found.warnings] == [
        ["unknown", "element", "<wrap>"],
        ["unknown", "operator", ".notwithin"],
    ]
    written = semantics_to_xml(found.blocks)
    assert b"<arg>" in written
    assert read(written).blocks == found.blocks


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "x.xml:1: the file is empty"),
        ("D0 = 1", "x.xml:1: the file is not XML"),
        ("<Spec>\n<a></b>", r"x.xml:2:\d+: malformed XML"),
        ("<Spec/>", "no <Instruction>"),
        (document('  <op type="+"><id val="a"/></op>'), r"x.xml:3:3: \+ takes 2 operands, not 1"),
        (document('<op type=":seq"><id vall="a"/></op>'), "x.xml:3:17: <id> has no attribute val.*vall"),
        (document('<op type=".cast"><id val="a"/></op>'), "no <type>"),
        (document('<op type=":seq"><id val="a"><ty><t size="x"/></ty></id></op>'), "x.xml:3:33"),
        (document('<op type=""/>', "2.0.0"), "schema version 2.0.0 is not supported"),
        (document('<op type="&undefined;"/>'), "malformed XML"),
    ],
)
def test_a_mistake_gives_its_place_and_cause(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_loaded(encoding, read, tmp_path):
    (tmp_path / "other.txt").write_text("contents")
    doctype = f'<!-- x --><!DOCTYPE Spec [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="DTDs and entities are never loaded"):
        read((doctype + document('<op type=""/>').replace("S_X", "&e;")).encode(encoding))


def nested(depth):
    value = '<op type=".bitneg">' * depth + '<id val="SCC"/>' + "</op>" * depth
    return document(f'<op type="="><id val="SCC"/>{value}</op>')


def test_limits_of_depth_and_size(read, monkeypatch):
    assert read(nested(MAX_DEPTH - 2)).blocks["s_x"].body.depth == MAX_DEPTH
    for depth in (MAX_DEPTH, 100_000):
        with pytest.raises(LimitError, match="nested"):
            read(nested(depth))
    monkeypatch.setattr(xmlfiles, "MAX_XML_BYTES", 100)
    with pytest.raises(LimitError, match="limit of 100 bytes"):
        read(nested(1))


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(AnalyzerError, match="cannot read the file"):
        load_isa(semantics=tmp_path / "absent.xml")

"""AMD's machine-readable ISA as a source of facts. Every file here is written from the schema."""

import json
import re

import pytest

from analyzer import load_isa
from analyzer.errors import InputError
from analyzer.isa.instruction_set import UnavailableError
from tests.helpers.project import ROOT, analyze
from tests.helpers.spec_files import spec_of

EXAMPLE = ROOT / "examples/xml/isa.xml"


@pytest.fixture
def edited(tmp_path):
    def edited(*changes, **options):
        text = EXAMPLE.read_text()
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "isa.xml").write_text(text)
        return load_isa(isa_xml=tmp_path / "isa.xml", **options)

    return edited


def test_every_part_becomes_facts():
    rows = load_isa(isa_xml=EXAMPLE).database.rows
    assert rows("spec_architecture") == {("AMD DEMO 1", "1.1.1")}
    assert rows("instruction") == {("v_tanh_f32",), ("s_leap",), ("scratch_load_b32",)}
    assert rows("alias") == {("v_htan_f32", "v_tanh_f32")}
    assert rows("spec_flag") == {("s_leap", "is_branch")}
    assert rows("spec_subgroup") == {("v_tanh_f32", "transcendental"), ("scratch_load_b32", "load")}
    assert ("s_leap", "branch") in rows("spec_group")
    assert ("s_leap", "Jumps to a label.") in rows("description")
    assert ("v_tanh_f32", "enc_vop1", "default", 30) in rows("spec_encoding")
    assert rows("spec_operand") == {
        ("v_tanh_f32", "enc_vop1", "default", 1, "vdst", "opr_vgpr", "fmt_num_f32", 32, "out", 0)
    }
    assert rows("spec_encoding_size") == {("enc_vop1", 32)}
    assert rows("spec_field") == {("enc_vop1", "vdst", 17, 8)}


def test_the_examples_in_the_rules_hold():
    isa = load_isa(isa_xml=EXAMPLE)
    examples = [
        (tag.name, f'{name}("{match[1]}", {match[2]})')
        for name, declaration in isa.database.program.relations.items()
        if declaration.location.file.startswith("rules/isa_xml/")
        for tag in declaration.doc.tags
        if (match := re.fullmatch(r'(\w+) (".*")', tag.value))
    ]
    assert len(examples) > 5
    for expected, atom in examples:
        assert bool(isa.query(atom)) == (expected == "holds"), atom


def test_each_schemas_way_to_write_subgroups(edited):
    old = edited(("<FunctionalSubgroups>", ""), ("</FunctionalSubgroups>", ""), ("1.1.1", "1.0.0"))
    assert old.query('spec_subgroup("v_tanh_f32", S)') == [{"S": "transcendental"}]
    assert edited(("TRANSCENDENTAL", "NOT_ASSIGNED")).query('spec_subgroup("v_tanh_f32", S)') == []
    assert "newer than 1.2" in edited(("1.1.1", "1.3.0")).warnings[0]


def test_a_new_encoding_goes_by_its_group_and_a_new_group_has_no_category(edited):
    assert edited(("ENC_VSCRATCH", "ENC_NEW")).query('coexec("scratch_load_b32", C)') == [{"C": "VMEM"}]
    assert not edited(("ENC_VSCRATCH", "ENC_NEW"), (">VMEM", ">NEW")).query('coexec("scratch_load_b32", _)')


@pytest.mark.parametrize(
    "query", ["writes_scc(I)", "property(I, P)", "tree(I, _)", "upstream_property(I, P)"]
)
def test_what_needs_semantics_says_so(query):
    with pytest.raises(UnavailableError, match=r"needs semantics.*demo1"):
        load_isa(isa_xml=EXAMPLE).query(query)
    with pytest.raises(UnavailableError, match="needs semantics"):
        load_isa(isa_xml=EXAMPLE).with_rules(f".decl mine(I: symbol)\nmine(I) :- {query}.").query("mine(I)")


def test_its_relations_ask_for_the_file():
    with pytest.raises(UnavailableError, match="--isa-xml"):
        load_isa().query("description(I, Text)")


def test_a_shipped_target_gains_the_facts_under_its_own_mnemonics(edited):
    isa = edited(("AMD DEMO 1", "AMD RDNA 4"), ("S_LEAP", "S_ADD_U32"))
    assert isa.name == "rdna4"
    assert isa.query('writes_scc(I), description(I, "Jumps to a label.")') == [{"I": "s_add_co_u32"}]
    assert edited(("AMD DEMO 1", "AMD RDNA 3.5")).name == "rdna3.5"


@pytest.mark.parametrize("target", ["cdna4", "rdna4"])
def test_categories_agree_with_those_from_semantics(target, tmp_path):
    text = spec_of(target, "AMD UNSHIPPED")
    for ours, amds in ((b"ENC_GLOBAL", b"ENC_FLAT_GLBL"), (b"ENC_SCRATCH", b"ENC_FLAT_SCRATCH")):
        text = text.replace(ours, amds)
    (tmp_path / "isa.xml").write_bytes(text)
    assert load_isa(isa_xml=tmp_path / "isa.xml").database.rows("coexec") == load_isa(target).database.rows(
        "coexec"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">30<", ">thirty<", r"isa.xml:\d+:13: expected a number in base 10, found 'thirty'"),
        ('Radix="10"', 'Radix="99"', "base 99"),
        ("<InstructionName>S_LEAP</InstructionName>", "", "<Instruction> has no <InstructionName>"),
        ("<Opcode>2</Opcode>", "", "has no <Opcode>"),
        ('Output="true"', 'Output="maybe"', "expected true or false"),
        ("1.1.1", "2.0", "not supported"),
        ("Spec>", "IsaAdditions>", "only adds to another file"),
        ("<Spec>", "<!DOCTYPE Spec><Spec>", "never loaded"),
        ("</ISA>", "", "malformed XML"),
    ],
)
def test_a_mistake_gives_its_place_and_cause(old, new, message, edited):
    with pytest.raises(InputError, match=message):
        edited((old, new))


def test_each_kind_of_file_is_pointed_to_its_option():
    with pytest.raises(InputError, match="for --semantics"):
        load_isa(isa_xml=ROOT / "examples/xml/semantics.xml")
    with pytest.raises(InputError, match="for --isa-xml"):
        load_isa(semantics=EXAMPLE).query("instruction(I)")


def test_classify_and_report():
    rows = json.loads(analyze("classify", "V_HTAN_F32", "--isa-xml", EXAMPLE, "--format", "json").stdout)
    assert [(row["mnemonic"], row["coexec"], row["isa"]) for row in rows] == [
        ("v_tanh_f32", "VALU_Trans", "demo1")
    ]
    report = json.loads(analyze("report", "--isa-xml", EXAMPLE, "--format", "json").stdout)
    assert report["coexec"] == {"Scalar": 1, "VALU_Trans": 1, "VMEM": 1}
    assert report["properties"] == {}
    assert "needs semantics" in report["unavailable"]["properties"]

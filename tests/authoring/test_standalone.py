"""Programs that use none of the shipped relations, and the options of `.input`."""

import json
import random
from pathlib import Path

import pytest

from analyzer.datalog import Program
from analyzer.datalog.fact_files import read_rows, write_csv, write_facts
from analyzer.datalog.language.syntax import NIL, RECORD, Record
from analyzer.errors import InputError
from tests.helpers.commands import analyze

PATHS = """
.type Node <: number
.decl edge(From: Node, To: Node) .input edge{}
.decl path(From: Node, To: Node) .output path(filename="written.csv")
path(A, B) :- edge(A, B); path(A, M), edge(M, B).
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def given(options="", files=None):
    Path("paths.dl").write_text(PATHS.format(options))
    for name, text in (files or {"edge.facts": "1\t2\n2\t3\n"}).items():
        Path("in", name).write_text(text)
    return "--rules", "paths.dl", "--facts", "in"


def test_no_target_is_loaded_and_no_file_written(monkeypatch):
    monkeypatch.setattr("analyzer.isa.loading.load_isa", None)
    options = given()
    assert analyze("query", "path(1, To)", *options, "--format", "csv").output == "To\n2\n3\n"
    assert "edge(2, 3)  [input in/edge.facts:2]" in analyze("why", "path(1, 3)", *options).output
    assert len(json.loads(analyze("rules", "run", *options[1:], "--format", "json").output)["path"]) == 3
    assert sorted(each.name for each in Path().rglob("*")) == ["edge.facts", "in", "paths.dl"]


def test_a_query_of_a_shipped_relation_still_loads_the_target():
    assert analyze("query", 'path(1, 3), reads_scc("s_addc_u32")', *given()).output == "true\n"


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ('(IO=file, filename="e.txt", delimiter=", ")', {"e.txt": "1, 2\r\n2, 3\r\n"}),
        ("(headers=true)", {"edge.facts": "a\tb\n1\t2\n2\t3"}),
        ('(filename="e.csv", rfc4180=true, columns="2:0")', {"e.csv": '2,"x,\n""y",1\n"3",,2\n'}),
        ('(filename="a.facts")\n.input edge(filename="b.facts")', {"a.facts": "1\t2", "b.facts": "2\t3"}),
        ("", {"edge.facts": "1\t2\n2\t3\n", "edge.csv": "", "path.csv": "1\t2\n"}),
    ],
)
def test_options_of_an_input(options, files):
    result = analyze("query", "path(1, To)", *given(options, files), "--format", "csv")
    assert result.stdout == "To\n2\n3\n"
    assert ("not read" in result.stderr) == ("path.csv" in files)


@pytest.mark.parametrize(
    ("options", "files", "cause"),
    [
        ("", {"egde.facts": ""}, "did you mean edge"),
        ("", {"edge.facts": "1\t2\n3\tx"}, "in/edge.facts:2: column To needs a whole number"),
        ('(filename="e.txt")', {"edge.facts": ""}, "asks for e.txt"),
        ('(filename="a.facts")\n.input edge(filename="b.facts")', {"a.facts": ""}, "no file b.facts"),
    ],
)
def test_a_missing_or_faulty_input_is_an_error(options, files, cause):
    result = analyze("query", "path(1, To)", *given(options, files))
    assert result.exit_code == 2 and cause in result.stderr.split("error:")[1]


TYPES = ".type T = [A: symbol, B: float, C: S] .type S = End {} | More {A: symbol, N: unsigned, Rest: T}"


def test_records_and_floats_come_back_from_files():
    rng = random.Random(0)

    def text():
        return "".join(rng.choices('ab ,[]()"\\\t$=', k=rng.randrange(4)))

    def record(depth):
        more = Record.of("$More", (text(), depth, record(depth - 1))) if depth > 0 else Record.of("$End")
        return Record.of(RECORD, (text(), rng.choice([1.0, -2.5, 1e300]), more)) if depth >= 0 else NIL

    program = Program.parse(f"{TYPES} .decl r(R: T, F: float)")
    declaration, bases = program.relations["r"], program.base_types("r")
    rows = {(record(rng.randint(-1, 2)), rng.choice([3.0, 1e-9])) for _ in range(200)}
    for name, written in (("r.facts", write_facts(rows)), ("r.csv", write_csv(declaration, rows))):
        read = read_rows(written, name, declaration, bases, program)
        assert set(read) == rows and {row[0].fields for row in read} == {row[0].fields for row in rows}
    for cell in (
        "",
        "[a, 1]",
        "[a, 1, $End",
        "[a, 1, $End]]",
        "[a, 1, nil]",
        "[a, x, $End]",
        "[a, 1, $More]",
    ):
        with pytest.raises(InputError, match="column R needs"):
            read_rows(f"{cell}\t1", "r.facts", declaration, bases, program)


def test_an_export_declares_the_new_types_and_check_has_no_false_doubts():
    Path("own.dl").write_text(
        f"{TYPES} .type U = Instruction | Variant .decl r, s(R: T) .output r, s\n"
        'r([A, 1, $End]), s(B) :- A = "a", B = nil.'
    )
    assert analyze("rules", "check", "own.dl").exit_code == 0
    assert analyze("facts", "export", "out", "--rules", "own.dl", "--relation", "r").exit_code == 0
    assert Path("out/derived/r.facts").read_text() == "[a, 1, $End]\n"
    assert Program.load(["out/declarations.dl"]).branches == {"End": "S", "More": "S"}

"""Facts out to files and back, and into pyDatalog."""

import json
import random
import shutil
from pathlib import Path

import pytest
from pyDatalog import pyDatalog

import analyzer
from analyzer.authoring.fact_folder import export_facts
from analyzer.datalog import Program
from analyzer.datalog.fact_files import read_rows, write_csv, write_facts
from analyzer.errors import InputError

COST = ".decl cost(Inst: Instruction, Cycles: number) .input cost"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facts") / "cdna3"
    export_facts(analyzer.load_isa("cdna3"), folder)
    return folder


@pytest.mark.sweep
def test_exported_facts_give_the_same_answers(exported):
    original, imported = analyzer.load_isa("cdna3"), analyzer.load_isa(facts=exported)
    assert imported.name == "cdna3"
    derived = [path.stem for path in (exported / "derived").iterdir()]
    assert {"property", "coexec", "implicit_write"} <= set(derived)
    assert imported.database.owner("property") is imported.database
    for name in derived:
        assert imported.database.rows(name) == original.database.rows(name), name
    declared = Program.load([exported / "declarations.dl"]).relations
    assert declared.keys() == {path.stem for path in exported.rglob("*.facts")}


def test_an_edited_export_changes_the_answers_and_is_cited(run, exported):
    shutil.copytree(exported, "mine")
    with Path("mine/instruction.facts").open("a") as stream:
        stream.write("s_mine\n")
    lines = len(Path("mine/instruction.facts").read_text().splitlines())
    assert f"instruction.facts:{lines}]" in run("why", 'instruction("s_mine")', "--facts", "mine").stdout
    assert "no pseudocode" in run("show", "s_mine", "--facts", "mine", status=2).stderr
    assert "has changed since" in run("facts", "export", "mine", status=2).stderr
    assert "not rdna4" in run("query", "target(T)", "--facts", "mine", "--isa", "rdna4", status=2).stderr
    Path("mine/child.facts").unlink()
    assert "no files for child" in run("query", "target(T)", "--facts", "mine", status=2).stderr


@pytest.mark.parametrize("name", ["r.facts", "r.csv"])
@pytest.mark.parametrize("bases", [["symbol"], ["symbol", "number", "symbol"]])
def test_any_text_survives(name, bases):
    rng = random.Random(0)
    pieces = ["", " ", "\t", "\n", "\\", "\\t", '"', "'", "=", "-", ",", ";", "#", "é", "()", "a"]
    columns = ", ".join(f"C{index}: {base}" for index, base in enumerate(bases))
    declaration = Program.parse(f".decl r({columns})").relations["r"]

    def value(base):
        return rng.randrange(-(2**70), 2**70) if base == "number" else "".join(rng.choices(pieces, k=2))

    rows = {tuple(map(value, bases)) for _ in range(2000)}
    text = write_csv(declaration, rows) if name == "r.csv" else write_facts(rows)
    assert read_rows(text, name, declaration, bases).keys() == rows


def test_csv_holds_no_formula():
    declaration = Program.parse(".decl r(A: symbol, B: number)").relations["r"]
    assert write_csv(declaration, [("=1+1", -1)]) == "A,B\n'=1+1,-1\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cost.facts", "v_sin_f32\t16\r\n\r\ns_nop\t0x1\r\n"),
        ("cost.csv", '\ufeffNote,cycles,INST\r\n"a, ""b""\r\nc",16,V_SIN_F32_e32\r\n,,\r\n,1,s_nop'),
        ("cost.CSV", "sep=;\nInst;Cycles;\nv_sin_f32; 16 ;\n\ns_nop ;01;\n"),
    ],
)
def test_a_users_own_relation(run, write, name, text):
    write({"cost.dl": COST, f"data/{name}": text})
    for path in ("data", f"data/{name}"):
        query = ("query", 'cost(I, N), coexec(I, "VALU_Trans")', "--rules", "cost.dl", "--facts", path)
        assert json.loads(run(*query, "--format", "json").stdout) == [{"I": "v_sin_f32", "N": 16}]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("cost.facts", "s_nop\t1\ns_nop 2\n", "cost.facts:2: expected 2 tab-separated columns"),
        ("cost.facts", "s_nop\t1.5\n", "cost.facts:1: column Cycles needs a whole number"),
        ("cost.csv", "Inst,Cycles\ns_nop,1\ns_nop\n", "cost.csv:3: expected 2 columns"),
        ("cost.csv", "Inst,Cycle\n", "cost.csv:1: the header has no column Cycles; did you mean cycle"),
        ("cost.csv", 'Inst,Cycles\n"s_nop,1\n', "cost.csv:2: cannot read the row"),
        ("cost.csv", "", "cost.csv: the header has no column Inst"),
        ("costs.csv", "", "no input relation costs; did you mean cost"),
        ("cost.tsv", "", "named RELATION.facts"),
        ("writes_scc.facts", "", "is derived by rules"),
        ("manifest.json", '{"format": "isa-analyzer facts", "version": 2}', "version 1, not 2"),
        ("notes.txt", "", "has no NAME.facts"),
    ],
)
def test_a_bad_file_is_named_whatever_the_query(run, write, name, text, message):
    write({"cost.dl": COST, f"data/{name}": text})
    assert message in run("query", "target(T)", "--rules", "cost.dl", "--facts", "data", status=2).stderr


def test_spaces_are_dropped_and_unknown_mnemonics_are_named(run, write):
    write({"cost.dl": COST, "cost.csv": 'Cycles, Inst\n  \n1.0, "s_nop"\n1, Total \n'})
    result = run("query", "cost(I, 1)", "--rules", "cost.dl", "--facts", "cost.csv", "--format", "csv")
    assert result.stdout == "I\nTotal\ns_nop\n"
    assert "cost.csv: cdna4 has no instruction 'Total'" in result.stderr


def test_an_export_replaces_only_an_export(run, write):
    run("facts", "export", "out", "--relation", "reads_scc")
    run("facts", "export", "out", "--relation", "target", "--format", "csv")
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "declarations.dl",
        "manifest.json",
        "target.csv",
    ]
    assert Path("out/target.csv").read_text() == "Name\ncdna4\n"
    write({"out/notes.txt": "mine"})
    assert "notes.txt is not from an export" in run("facts", "export", "out", status=2).stderr
    assert "this is a file" in run("facts", "export", "out/notes.txt", status=2).stderr
    assert "working folder" in run("facts", "export", ".", status=2).stderr


@pytest.mark.parametrize("step", ["write_bytes", "rename"])
@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failed_export_leaves_the_old_one(monkeypatch, step, failure):
    isa = analyzer.load_isa()
    export_facts(isa, Path("out"), ["target"])
    before, calls, real = sorted(Path().rglob("*")), [], getattr(Path, step)

    def fail_the_second_time(path, *arguments):
        calls.extend([path] * ("out" in str(path.relative_to(path.parent.parent))))
        if len(calls) == 2:
            raise failure
        return real(path, *arguments)

    monkeypatch.setattr(Path, step, fail_the_second_time)
    with pytest.raises((InputError, KeyboardInterrupt)):
        export_facts(isa, Path("out"), ["target_family"])
    assert sorted(Path().rglob("*")) == before


def test_pydatalog_in_its_own_syntax():
    isa = analyzer.load_isa()
    pyDatalog.clear()
    isa.attach_to_pydatalog()
    pyDatalog.load("carries(I) <= reads_scc(I) & writes_scc(I) & ~is_branch(I)")
    assert sorted(pyDatalog.ask("carries(I)").answers) == [("s_addc_u32",), ("s_subb_u32",)]
    assert "<td>s_addc_u32</td>" in isa.query("reads_scc(I)")._repr_html_()

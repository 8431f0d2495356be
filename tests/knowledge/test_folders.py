"""Overlay folders: how they are found and checked, and how their tables add and correct rows."""

from pathlib import Path

import pytest

from analyzer.datalog import Database, Program
from analyzer.errors import InputError
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import open_knowledge

RULES = '.decl gap(Unit: symbol, States: number) .input gap(table="gaps", each="Unit")'
SHIPPED_GAPS = "# key: unit\ntargets\tunit\tstates\ncdna\tvalu\t2\nall\tlds smem\t1\nrdna4\tvalu\t0\n"


@pytest.fixture
def shipped_gaps(write, monkeypatch):
    """The overlay `base` plays the shipped folders."""
    write({"base/facts/gaps.tsv": SHIPPED_GAPS, "base/rules/isa/gaps.dl": RULES})
    monkeypatch.setattr("analyzer.knowledge.folders.is_shipped", lambda path: path.parts[0] in ("base", "/"))
    monkeypatch.setattr("analyzer.knowledge.folders.display_path", str)
    monkeypatch.setattr("analyzer.knowledge.folders.FIRST_TABLES", {"gaps"})


def gaps(target, *overlays):
    program = Program.parse(RULES, knowledge=open_knowledge(["base", *overlays]))
    return Database(program, target=find_target(target), cache_keys={})


def test_tables_follow_the_target(shipped_gaps):
    assert gaps("cdna3").rows("gap") == {("valu", 2), ("lds", 1), ("smem", 1)}
    assert gaps("rdna4").rows("gap") == {("valu", 0), ("lds", 1), ("smem", 1)}
    assert gaps("rdna3").rows("gap") == {("lds", 1), ("smem", 1)}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("gaps.tsv", "targets\tunit\tstates\tsource\ncdna4 -cdna3\tvalu\t5\t\n"),
        ("more/gaps.csv", '\ufeffStates,Unit,Targets,,\r\n5,"valu",cdna4 -cdna3,,\r\n,,,,\r\n'),
        ("gaps.csv", 'targets;unit;states;source\ncdna4 -cdna3;valu;5;"two\nlines, and; marks"\n'),
    ],
)
def test_an_overlay_corrects_a_row_on_its_targets_only(write, shipped_gaps, name, text):
    write({f"mine/facts/{name}": text})
    assert gaps("cdna4", "mine").query('gap("valu", N)') == [{"N": 5}]
    assert gaps("cdna3", "mine").query('gap("valu", N)') == [{"N": 2}]
    assert str(gaps("cdna4", "mine").why('gap("valu", _)').location) == f"mine/facts/{name}:2"


def test_a_conflict_says_with_what(write, shipped_gaps):
    header = "targets\tunit\tstates\n"
    write({"a/facts/gaps.tsv": header + "cdna\tvalu\t3\n", "b/facts/gaps.tsv": header + "\ncdna3\tvalu\t4\n"})
    assert ("valu", 3) in gaps("cdna4", "a").rows("gap")
    with pytest.raises(
        InputError, match=r"b/facts/gaps.tsv:3: .* a/facts/gaps.tsv:2.*states is 4 here and 3"
    ):
        gaps("cdna3", "a", "b").rows("gap")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("unit\tstates\nvalu\t1\n", ":1: the header has no column targets"),
        ("targets unit states\n", "apart by tabs"),
        ("targets\tunit\tstates\ncdna\tvalu\n", ":2: expected 3 tab-separated columns, found 2"),
        ("targets\tunit\tstates\ncdna\tvalu\ttwo\n", ":2: column states needs a whole number"),
        ("targets\tunit\tstates\ncnda4\tvalu\t2\n", ":2: unknown target cnda4; did you mean cdna4"),
    ],
)
def test_a_bad_table_names_its_line(write, shipped_gaps, text, message):
    write({"mine/facts/gaps.tsv": text})
    with pytest.raises(InputError, match=message):
        gaps("cdna4", "mine").rows("gap")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("mine.dl", "rules go in"),
        ("rules/mine.dl", "rules go in"),
        ("rules/check/mine.dl", "rules go in"),
        ("rules/isa/deeper/mine.dl", "rules go in"),
        ("rules/isa/mine.dl.txt", "rules go in"),
        ("Rules/isa/mine.DL", "rules go in"),
        ("facts/extra_opcode.tsv", "did you mean extra_opcodes"),
        ("facts/extra_opcodes.xlsx", "go under facts/"),
        ("extra_opcodes.tsv", "go under facts/"),
        ("pseudocode/mine.pseudo", "go under facts/"),
    ],
)
def test_misplaced_files_are_refused(write, name, advice):
    write({f"mine/{name}": ""})
    with pytest.raises(InputError, match=f"mine/{name}: nothing reads .*{advice}"):
        open_knowledge(["mine"])


def test_notes_tests_and_editors_files_are_left_alone(write):
    names = [
        "README.md",
        "rules/isa/a.dl",
        "rules/isa/a.dl~",
        "rules/isa/._a.dl",
        "rules/checks/a.s",
        "run.sh",
    ]
    write({f"mine/{name}": "" for name in names})
    assert open_knowledge("mine").files("rules/isa/*a.dl")[-1:] == [Path("mine/rules/isa/a.dl")]


@pytest.mark.parametrize(
    ("name", "message"), [("absent", "not a folder"), ("empty", "holds a rules/ folder")]
)
def test_what_is_no_overlay_is_refused(name, message):
    Path("empty").mkdir()
    with pytest.raises(InputError, match=message):
        open_knowledge([name])


def test_pyproject_names_overlays_for_the_folders_under_it(write, monkeypatch):
    write({"pyproject.toml": '[tool.isa-analyzer]\noverlays = ["team"]\n', "team/rules/isa/a.dl": ""})
    write(
        {"sub/pyproject.toml": '[project]\ndependencies = ["isa-analyzer"]\n', "sub/mine/facts/a.pseudo": ""}
    )
    monkeypatch.chdir("sub")
    assert open_knowledge(["mine", "../team"]).overlays == (Path("../team"), Path("mine"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[tool.isa-analyzer]\noverlay = ["a"]', "unknown setting overlay"),
        ('[tool.isa_analyzer]\noverlays = ["a"]', r"write \[tool.isa-analyzer\]"),
        ("[tool.isa-analyzer]\noverlays = 3", "a list of folders"),
        ("[tool.isa-analyzer]\noverlays = [a]", "line 2"),
    ],
)
def test_bad_settings_are_refused(write, text, message):
    write({"pyproject.toml": text})
    with pytest.raises(InputError, match=f"pyproject.toml.*{message}"):
        open_knowledge()


def test_knowledge_opened_after_an_edit_is_another_key(tmp_path):
    table = tmp_path / "facts" / "elf_processors.tsv"
    table.parent.mkdir()
    table.write_text("code\tprocessor\n0xfe\tgfx942\n")
    known = {open_knowledge(tmp_path)}
    assert open_knowledge(tmp_path) in known
    table.write_text("code\tprocessor\n0xfe\tgfx950\n")
    assert open_knowledge(tmp_path) not in known

"""The first release's names, options, relations, checks and tables are all still there. More may be added."""

import json
import pkgutil
from pathlib import Path

import pytest
import yaml

import analyzer
from analyzer import cli
from analyzer.codegen import KernelBuilder
from analyzer.expr import compare, literal
from analyzer.knowledge.folders import Knowledge, open_knowledge, read_table
from analyzer.knowledge.overlays import FIRST_TABLES, RETIRED_TABLES
from analyzer.machine import Trace
from tests.helpers.commands import analyze
from tests.helpers.pages import save
from tests.stored.surface import commands, parameters, takes_the_calls_of

V1 = Path(__file__).parent / "v1"
RELEASED = yaml.safe_load((V1 / "surface.yaml").read_text())
SAXPY = V1 / "manual" / "examples" / "kernels" / "gfx950" / "saxpy.s"
# The manual's rules use these, though it did not list them.
ONLY_SHOWN = ("mnemonic_at", "op_mnemonic", "operation_class")
# For the members that only an instance has.
INSTANCES = {
    "analyzer.Isa": analyzer.load_isa,
    "analyzer.Kernel": lambda: analyzer.load_kernel(SAXPY),
    "analyzer.codegen.KernelBuilder": KernelBuilder,
    "analyzer.expr.Comparison": lambda: compare(literal(1), literal(2)),
    "analyzer.expr.Expr": lambda: literal(1),
    "analyzer.machine.Trace": Trace,
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def succeeds(*arguments):
    result = analyze(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(("name", "released"), RELEASED["names"].items(), ids=list(RELEASED["names"]))
def test_names_and_their_parameters(name, released):
    module, _, last = name.rpartition(".")
    assert last in getattr(pkgutil.resolve_name(module), "__all__", [last])
    value = pkgutil.resolve_name(name)
    assert released is None or takes_the_calls_of(parameters(value), released)


@pytest.mark.parametrize("name", RELEASED["members"])
def test_members(name):
    kind = pkgutil.resolve_name(name)
    holder = INSTANCES[name]() if name in INSTANCES else kind
    for member, released in RELEASED["members"][name].items():
        assert member in {*dir(holder), *getattr(kind, "__dataclass_fields__", ())}
        assert released is None or takes_the_calls_of(parameters(getattr(holder, member)), released), member


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [
        ("a b= * c=", True),
        ("a= b= c= d= * e=", True),
        ("a b * c=", False),
        ("a d= b= * c=", False),
        ("a * b= c=", False),
        ("a b= * c= d", False),
        ("a b=", False),
    ],
)
def test_which_changes_of_parameters_break_a_call(now, is_kept):
    assert takes_the_calls_of(now.split(), ["a", "b=", "*", "c="]) == is_kept


def test_commands_and_options():
    now = commands(cli.analyze)
    for command, options in RELEASED["commands"].items():
        assert set(options) <= set(now[command]), command


def test_ids_of_checks():
    assert set(RELEASED["checks"]) <= {row["Id"] for row in analyzer.load_isa().query("check(Id, _, _)")}


@pytest.mark.parametrize("kind", [kind for kind in RELEASED["relations"] if kind != "compat"])
def test_relations_are_listed_with_their_columns(kind):
    listed = json.loads(succeeds("rules", "list", "--format", "json"))
    now = {(each["relation"], *(column.split(":")[0] for column in each["columns"])) for each in listed}
    for name, columns in RELEASED["relations"][kind].items():
        assert name in ONLY_SHOWN or (name, *(column.split()[0] for column in columns)) in now


@pytest.mark.parametrize("types", [1, -1], ids=["named", "base"])
@pytest.mark.parametrize("kind", RELEASED["relations"])
def test_a_rule_may_read_each_relation_with_its_types(kind, types):
    lines = []
    for name, columns in RELEASED["relations"][kind].items():
        typed = {words[0]: words[types] for words in map(str.split, columns)}
        lines.append(f".decl my_{name}({', '.join(map(': '.join, typed.items()))})")
        lines.append(f"my_{name}({', '.join(typed)}) :- {name}({', '.join(typed)}).")
    save(Path("mine.dl"), "\n".join(lines))
    if kind == "compat":
        succeeds("query", "my_is_endpgm(I)", "--compat", "--rules", "mine.dl")
    else:
        assert len(json.loads(succeeds("rules", "list", "mine.dl", "--format", "json"))) == len(lines) // 2


@pytest.mark.parametrize("name", RELEASED["tables"])
def test_a_table_keeps_its_columns_unless_it_is_retired(name):
    paths = Knowledge().table_files(name)
    assert paths or name in RETIRED_TABLES
    for path in paths:
        assert next(read_table(path, RELEASED["tables"][name]))


def test_an_overlay_with_every_table_serves_each_command():
    for name, columns in RELEASED["tables"].items():
        save(Path(f"mine/facts/{name}.csv"), ",".join(columns) + "\n")
    for command in (
        ("rules", "check", "--isa", "cdna4"),
        ("check", SAXPY),
        ("gen", V1 / "manual" / "examples" / "programs" / "nested.pseudo", "--verify"),
        ("equiv", "a + b", "b + a"),
        ("query", "opcode_class(I, C), property(I, P)", "--compat"),
    ):
        succeeds(*command, "--overlay", "mine")


def test_a_retired_table_is_said_once_to_be_unread(monkeypatch, caplog):
    shipped = {name: paths for name, paths in Knowledge().tables.items() if name not in RETIRED_TABLES}
    monkeypatch.setattr(Knowledge, "tables", shipped)
    save(Path("old/facts/bit_movers.tsv"), "mnemonics\toperands\tuse\nv_bfi_b32\tsrc1 src2\tmerge\n")
    assert open_knowledge("old").overlays == open_knowledge("old").overlays == (Path("old"),)
    (message,) = caplog.messages
    assert message.startswith("warning: old/facts/bit_movers.tsv: this table is no longer read")


def test_a_check_that_lies_directly_in_an_overlay_s_folder_of_checks():
    rule = 'finding("the-end", "warning", At, At, "here", "") :- mnemonic_at(At, "s_endpgm").'
    save(Path("mine/rules/checks/end.dl"), rule)
    assert [each.rule for each in analyzer.load_kernel(SAXPY, overlays=["mine"]).check()] == ["the-end"]


def test_every_table_since_the_release_can_be_an_overlay_s_own():
    assert set(RELEASED["tables"]) == FIRST_TABLES


def test_an_overlay_s_own_table_outlives_a_shipped_one_of_its_name():
    for name in Knowledge().tables.keys() - FIRST_TABLES:
        save(Path(f"mine/facts/{name}.tsv"), f"name\tcost\n{name}\t7\n")
        rule = f'.decl my_{name}(Name: symbol, Cost: number) .input my_{name}(table="{name}")'
        save(Path(f"mine/rules/isa/{name}.dl"), rule)
    isa = analyzer.load_isa(overlays="mine")
    for name in Knowledge().tables.keys() - FIRST_TABLES:
        assert isa.query(f"my_{name}(Name, Cost)") == [{"Name": name, "Cost": 7}]
    assert isa.query('cutoff("flag_search", Value)') == [{"Value": 16}]
    succeeds("check", SAXPY, "--overlay", "mine")


def test_a_table_that_no_overlay_can_change_is_refused():
    save(Path("mine/facts/mode_fields.tsv"), "field\tfirst\tbits\tdefault\n")
    assert "cannot change the table mode_fields" in analyze("report", "--overlay", "mine").output

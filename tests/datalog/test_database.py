"""Lazy inputs, tables, parents, the cache, profiles and pyDatalog's own syntax."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from pyDatalog import pyDatalog

from analyzer.datalog import Database, Program, attach_to_pydatalog
from analyzer.errors import AnalyzerError, InputError
from analyzer.knowledge.folders import Knowledge

RULES = """
.decl edge(From: number, To: number) .input edge
.decl start(At: number) .input start
.decl path(From: number, To: number) .output path
path(A, B) :- edge(A, B).
path(A, C) :- path(A, B), edge(B, C).
.decl cyclic() cyclic() :- path(A, A).
.decl reached(At: number) reached(B) :- start(A), path(A, B).
"""
EDGES = [(1, 2), (2, 3)]
PATHS = {(1, 2), (2, 3), (1, 3)}


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ISA_ANALYZER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def never():
    raise AssertionError("this input was not needed")


def cached(text, edges, key="k", **options):
    return Database(Program.parse(text), {"edge": edges}, cache_keys={"edge": key}, **options)


def test_only_needed_inputs_are_read():
    program = Program.parse(RULES)
    assert Database(program, {"edge": lambda: EDGES, "start": never}).rows("path") == PATHS
    with pytest.raises(AnalyzerError, match="start is unavailable"):
        Database(program, {"edge": EDGES}).rows("reached")
    with pytest.raises(InputError, match="did you mean path"):
        Database(program).rows("paht")


def test_nothing_after_an_empty_atom_is_derived():
    assert Database(Program.parse(RULES), {"start": [], "edge": never}).rows("reached") == set()


@pytest.mark.parametrize("row", [(1,), (1, "2"), (1, None), (1, 2.0)])
def test_input_rows_must_fit(row):
    with pytest.raises(InputError, match="does not fit"):
        Database(Program.parse(RULES), {"edge": [(0, 1), row]}).rows("path")


def test_files_load_in_any_order_and_once(tmp_path):
    (tmp_path / "a.dl").write_bytes(b"\xef\xbb\xbf.version 1\r\nedge(3, 4).\r\n")
    (tmp_path / "b.dl").write_text(RULES)
    for _ in range(2):
        program = Program.load([tmp_path / "a.dl", tmp_path / "b.dl", tmp_path / "b.dl"])
        assert (1, 4) in Database(program, {"edge": EDGES}).rows("path")
        assert program.extended([tmp_path / "b.dl"]) is program
        assert [rule.location.line for rule in program.rules] == [2, 5, 6, 7, 8]


def test_a_failed_extension_leaves_the_program_as_it_was():
    program = Program.parse(RULES)
    with pytest.raises(InputError, match="path -> cyclic -> path"):
        program.extended(".decl more() path(0, 0) :- !cyclic().")
    assert "more" not in program.relations
    assert Database(program, {"edge": EDGES}).rows("path") == PATHS


def test_thousands_of_strata():
    rules = [f".decl r{n + 1}(X: number) r{n + 1}(X) :- r{n}(X)." for n in range(1500)]
    database = Database(Program.parse("\n".join([*reversed(rules), ".decl r0(X: number) r0(7)."])))
    assert database.why("r1500(X)").values == (7,)


def test_tables_are_read_by_column_name(tmp_path):
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts/pets.tsv").write_text("source\tLegs\tname\nthe vet\t0x4\tcat\n")
    text = '.decl pet(Name: symbol, Legs: number) .input pet(table="pets")'
    database = Database(Program.parse(text, knowledge=Knowledge((tmp_path,))))
    proof = database.why("pet(_, 4)")
    assert (proof.values, proof.source, proof.location.line) == (("cat", 4), "the vet", 2)
    with pytest.raises(InputError, match=r"no table pet\.tsv.*did you mean pets"):
        Database(Program.parse(text.replace("pets", "pet"), knowledge=Knowledge((tmp_path,)))).rows("pet")


def test_a_parent_serves_what_the_child_does_not_change():
    program = Program.parse(RULES)
    parent = Database(program, {"edge": EDGES})
    more = program.extended(".decl source(At: number) source(A) :- path(A, _).")
    one, other = (Database(more, {"start": [(n,)]}, parent=parent) for n in (1, 2))
    assert (one.rows("reached"), other.rows("reached")) == ({(2,), (3,)}, {(3,)})
    assert one.relation("path") is parent.relation("path")
    assert one.relation("source") is other.relation("source")
    assert Database(program.extended("edge(3, 1)."), parent=parent).rows("cyclic") == {()}
    assert Database(program, {"edge": [(5, 6)]}, parent=parent).rows("path") == {(5, 6)}
    assert parent.rows("path") == PATHS


def test_cached_relations_need_no_inputs():
    assert cached(RULES, EDGES).rows("cyclic") == set()
    assert cached(RULES, never).rows("cyclic") == set()
    assert cached("// moved\n" + RULES + ".decl new() new() :- path(1, 3).", never).rows("new") == {()}


def test_the_cache_follows_keys_rules_and_damage(cache_folder):
    assert cached(RULES, EDGES).rows("path") == PATHS
    assert cached(RULES, [(7, 8)], key="other").rows("path") == {(7, 8)}
    assert cached(RULES + "edge(0, 0).", EDGES).rows("path") == {*PATHS, (0, 0)}
    assert cached(RULES, [(7, 8)], engine="pydatalog").rows("path") == {(7, 8)}
    assert cached(RULES, EDGES).why("path(1, 3)").kind == "rule"
    for path in cache_folder.glob("*/*"):
        path.write_bytes(path.read_bytes()[:-3])
    assert cached(RULES, EDGES).rows("path") == PATHS


def test_an_input_with_no_key_is_never_cached():
    parent = cached(RULES, EDGES)
    for edges in (EDGES[:1], EDGES[1:]):
        assert Database(parent.program, {"edge": edges}, parent=parent).rows("path") == set(edges)


def test_profile_counts_tuples_by_rule():
    cached(RULES, EDGES).rows("path")
    database = cached(RULES, EDGES, profile=True)
    database.rows("path")
    assert {cost.rule.location.line: cost.tuples for cost in database.profile} == {5: 2, 6: 1}


def test_relations_in_pydatalog_s_own_syntax():
    pyDatalog.clear()
    pyDatalog.load("far(X) <= path(1, X) & ~edge(1, X)")
    attach_to_pydatalog(Database(Program.parse(RULES), {"edge": EDGES}, engine="pydatalog"), ["path", "edge"])
    assert pyDatalog.ask("far(X)").answers == [(3,)]
    assert pyDatalog.ask("path(X, X)") is None


def test_pydatalog_runs_in_any_thread():
    database = Database(Program.parse(RULES), {"edge": EDGES}, engine="pydatalog")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(database.rows, "path").result() == PATHS

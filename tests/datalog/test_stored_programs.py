"""A program that comes from the cache is the program that was parsed."""

import pytest

from analyzer.datalog import Database, Program
from analyzer.datalog.language import program
from analyzer.errors import InputError
from analyzer.knowledge.folders import Knowledge
from tests.datalog.test_database import EDGES, PATHS, RULES, cache_folder, never  # noqa: F401

PADDING = "// Only long files are worth caching.\n" * 200


def state(each):
    rules = [(rule.location, rule.text) for rule in each.rules]
    return each.relations, each.types, each.docs, each.lineages, list(each.strata.items()), each.uses, rules


def shipped():
    return [path for place in ("facts/expr/*.dl", "rules/expr/*.dl") for path in Knowledge().files(place)]


def test_a_stored_program_is_not_parsed_again(monkeypatch):
    parsed = Program.load(shipped())
    monkeypatch.setattr(program, "parse_file", lambda *_: never())
    assert state(Program.load(shipped())) == state(parsed)


def test_a_stored_extension_adds_to_earlier_relations():
    for _ in range(2):
        base = Program.parse(RULES + PADDING)
        assert Database(base, {"edge": EDGES}).rows("path") == PATHS
        looped = Database(base.extended("path(3, 3)." + PADDING), {"edge": EDGES})
        assert looped.rows("cyclic") == {()}
        assert looped.why("path(3, 3)").location.line == 1
        with pytest.raises(InputError, match="negation in a cycle"):
            base.extended("path(0, 0) :- !cyclic()." + PADDING)


def test_an_edit_parses_only_the_edited_file(tmp_path, monkeypatch):
    Program.load(shipped())
    parsed, parse_file = [], program.parse_file
    monkeypatch.setattr(
        program, "parse_file", lambda *given: parsed.append(given[0].name) or parse_file(*given)
    )
    (tmp_path / "mine.dl").write_text(".decl mine(X: number) mine(1).")
    assert Database(Program.load([tmp_path / "mine.dl", *shipped()])).rows("mine") == {(1,)}
    assert parsed == [str(tmp_path / "mine.dl")]


def test_fingerprints_do_not_depend_on_how_a_program_was_built():
    more = ".decl far(X: number) far(X) :- reached(X). edge(7, 8)."
    assert Program.parse(RULES).extended(more).strata == Program.parse(RULES + more).strata

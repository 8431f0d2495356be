"""Columns, join ordering and demand give the answers and errors of loops in the written order."""

import random

import pytest

from analyzer.datalog import Database, Program
from analyzer.datalog.engine.columnar import best_rows
from analyzer.datalog.engine.deriver import Deriver
from analyzer.datalog.language.syntax import Source
from analyzer.errors import InputError, LimitError
from tests.datalog.random_programs import random_program
from tests.helpers.engine_modes import MODES, use

PATHS = """
.decl edge(From: number, To: number) .input edge
.decl path(From: number, To: number)
path(From, To) :- edge(From, To).
path(From, To) :- edge(From, Middle), path(Middle, To).
"""


def questions(program, seed):
    """Queries that give some columns, and then each whole relation."""
    rng, asked = random.Random(seed), []
    for name in reversed(program.relations):
        for _ in range(2):
            terms = [
                f"X{column}" if rng.random() < 0.5 else str(rng.randint(0, 2)) if base == "number" else '"a"'
                for column, base in enumerate(program.base_types(name))
            ]
            asked.append(f"{name}({', '.join(terms)})")
    return asked


def outcome(program, inputs, seed):
    database, answers = Database(program, inputs), []
    for ask, argument in [
        *((database.query, each) for each in questions(program, seed)),
        *((database.rows, each) for each in program.relations),
    ]:
        try:
            answers.append(ask(argument))
        except InputError as error:
            answers.append(error.cause)
    return answers


def hold_to_plain_evaluation(seeds, monkeypatch):
    errors = 0
    for seed in seeds:
        _, inputs, text = random_program(seed)
        # In every third program a divisor can be zero, and in another third some numbers need codes.
        text = [text, text.replace(" + 1)", ")"), text.replace("bshr 41", "bshr 41 bshl 62 bshr 2")][seed % 3]
        program = Program.parse(text)
        expected = outcome(program, inputs, seed)
        errors += "division by zero" in expected
        for mode in MODES:
            with monkeypatch.context() as patch:
                use(mode, patch)
                assert outcome(program, inputs, seed) == expected, f"seed {seed}, {mode}:\n{text}"
    return errors


def test_random_programs(monkeypatch):
    assert hold_to_plain_evaluation(range(36), monkeypatch)


@pytest.mark.sweep
def test_many_random_programs(monkeypatch):
    assert hold_to_plain_evaluation(range(36, 400), monkeypatch)


@pytest.mark.parametrize("mode", MODES)
def test_proofs_show_only_the_program_s_own_relations(mode, monkeypatch):
    inputs = {"edge": [(at, at + 1) for at in range(9)]}
    expected = str(Database(Program.parse(PATHS), inputs).why("path(2, 6)"))
    use(mode, monkeypatch)
    database = Database(Program.parse(PATHS), inputs)
    assert database.query("path(2, 6)") == [{}]
    assert str(database.why("path(2, 6)")) == expected


@pytest.mark.parametrize("mode", MODES)
def test_values_that_columns_cannot_hold_or_order(mode, monkeypatch):
    program = Program.parse("""
        .type Pair = [A: number, B: symbol]
        .decl n(X: number, Name: symbol)  n(1 bshl 70, "nil"). n(-(1 bshl 40), "b").
        n(3, "a"). n((1 bshl 40) - 1, "c").
        .decl below(X: number, Y: number)  below(X, Y + 1) :- n(X, _), n(Y, _), X < Y.
        .decl half(X: float)  half(to_float(X) / 2) :- n(X, _).
        .decl pair(P: Pair)  pair([X, Name]) :- n(X, Name).  pair(nil).
        .decl first(Name: symbol) keep min  first(Name) :- n(_, Name).
        .decl most(X: number) keep max  most(X) :- n(X, _).
        .decl total(S: number)  total(sum X : { n(X, _) }).
        .decl named(Name: symbol)  named(Name) :- pair([_, Name]), Name > "a".
    """)

    def spelt():
        database = Database(program)
        return {
            name: sorted((repr(row), [*map(type, row)]) for row in database.rows(name))
            for name in program.relations
        }

    expected = spelt()
    use(mode, monkeypatch)
    assert spelt() == expected


@pytest.mark.parametrize("mode", MODES)
def test_a_condition_guards_the_division_after_it(mode, monkeypatch):
    use(mode, monkeypatch)
    text = """.decl n(X: number) n(range(0, 9)). .decl odd(X: number) odd(1). odd(3).
        .decl q(X: number, Y: number)"""
    guarded = Database(Program.parse(f"{text} q(X, Y) :- n(X), n(Z), odd(X), Y = 6 / X."))
    assert guarded.query("q(3, Y)") == [{"Y": 2}]
    with pytest.raises(InputError, match="division by zero"):
        Database(Program.parse(f"{text} q(X, Y) :- n(X), Y = 6 / (8 - X), n(Z), odd(X + Z).")).query(
            "q(3, Y)"
        )


def test_a_question_about_a_few_rows_of_a_huge_relation():
    """The whole of `path` would pass the limit."""
    database = Database(
        Program.parse(PATHS), {"edge": [(at, at + 1) for at in range(2000)]}, max_tuples=200_000
    )
    assert database.query("path(1990, To)") == [{"To": to} for to in range(1991, 2001)]
    assert database.query("edge(From, 4), !path(1995, From)") == [{"From": 3}]
    with pytest.raises(LimitError, match="this rule for path"):
        database.rows("path")


@pytest.mark.parametrize("profile", [False, True])
def test_a_join_in_a_hopeless_order(profile):
    """As written, it would try 10**12 rows. With `profile` it runs in loops."""
    program = Program.parse("""
        .decl n(X: number, Parity: number)  n(X, X % 2) :- X = range(0, 20000).
        .decl marked(A: number, B: number, C: number)  marked(1, 3, 5). marked(2, 3, 4).
        .decl alike(A: number, B: number, C: number)
        alike(A, B, C) :- n(A, P), n(B, P), n(C, P), marked(A, B, C).
    """)
    assert Database(program, profile=profile).rows("alike") == {(1, 3, 5)}


def test_rules_for_rows_that_are_not_wanted_are_left_alone(monkeypatch):
    text = """
        .decl costly(X: number) costly(1).
        .decl said(Kind: symbol, X: number)  said("a", X) :- costly(X).  said("b", 2).
    """
    derived, derive = [], Deriver.derive
    monkeypatch.setattr(
        Deriver,
        "derive",
        lambda self, work, **how: derived.extend(work.declarations) or derive(self, work, **how),
    )
    for is_shipped, expected in ((True, ["said"]), (False, ["costly", "said"])):
        derived.clear()
        database = Database(Program()._with([Source("said.dl", text, is_shipped)], []))
        assert ("b", 2) in database.selected("said", lambda head: head[0] == "b").rows
        assert derived == expected
        assert database.rows("said") == {("a", 1), ("b", 2)}


@pytest.mark.parametrize("collides", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_best_rows_over_many_rounds(mode, collides, monkeypatch):
    program = Program.parse("""
        .decl edge(From: number, To: number, Cost: number) .input edge
        .decl route(From: number, To: number, Cost: number, Last: number) keep min(Cost), max(Last)
        route(From, To, Cost, From) :- edge(From, To, Cost).
        route(From, To, Cost + More, Middle) :- route(From, Middle, Cost, _), edge(Middle, To, More).
    """)
    rng = random.Random(0)
    inputs = {"edge": [(rng.randrange(30), rng.randrange(30), rng.randrange(1, 4)) for _ in range(70)]}
    expected = Database(program, inputs).rows("route")
    use(mode, monkeypatch)
    if collides:
        monkeypatch.setattr(best_rows, "fingerprints", lambda columns, _size: columns[0] + columns[1])
    assert Database(program, inputs).rows("route") == expected

"""Both engines and clingo give the same answers."""

import pytest

from analyzer.datalog import ENGINES, Database, Program
from tests.datalog.random_programs import random_program
from tests.helpers.clingo_oracle import solve


def answers(program, inputs, engine):
    database = Database(program, inputs, engine=engine)
    return {name: database.rows(name) for name in program.relations}


@pytest.mark.parametrize("first_seed", range(0, 200, 20))
def test_random_programs(first_seed):
    derived = 0
    for seed in range(first_seed, first_seed + 20):
        program, inputs, text = random_program(seed)
        expected = solve(program, inputs, program.relations)
        for engine in ENGINES:
            assert answers(program, inputs, engine) == expected, f"seed {seed}, {engine}:\n{text}"
        derived += sum(
            len(rows - set(inputs.get(name, []))) for name, rows in expected.items() if name != "best"
        )
    assert derived > 50


@pytest.mark.parametrize("engine", ENGINES)
def test_numbers_past_32_bits(engine):
    program = Program.parse("""
        .decl n(X: number)  n(0xffffffff). n(-0x100000000). n(1 bshl 70). n(-17). n(-16). n(3).
        .decl below(X: number, Y: number)  below(X, Y) :- n(X), n(Y), X < Y.
        .decl mixed(X: number)  mixed(X * Y / 7 bxor bnot X) :- below(X, Y).
        .decl least(X: number)  least(M) :- M = min X : { n(X) }.
    """)
    assert answers(program, {}, engine) == solve(program, {}, program.relations)


def test_the_oracle_with_clingo_s_own_numbers():
    program = Program.parse("""
        .decl n(X: number)  n(range(-7, 8)).
        .decl parts(X: number, Q: number, R: number)  parts(X, X / 3, X % -3) :- n(X).
        .decl total(S: number)  total(S) :- S = sum R : { parts(X, _, R), X > 1 }.
    """)
    assert answers(program, {}, "native") == solve(program, {}, program.relations, wide=False)


@pytest.mark.parametrize("engine", ENGINES)
def test_joins_larger_than_a_batch(engine):
    program = Program.parse("""
        .decl n(X: number, Parity: number)  n(X, X % 2) :- X = range(0, 1300).
        .decl pair(X: number, Y: number)  pair(X, Y) :- n(X, P), X < 3, n(Y, P), !n(Y + 1000, _).
        .decl size(N: number)  size(count : { n(X, P), n(X + 2, P) }).
    """)
    found = answers(program, {}, engine)
    assert found["pair"] == {(x, y) for x in range(3) for y in range(300, 1300) if x % 2 == y % 2}
    assert found["size"] == {(1298,)}

"""The parts of the language that come from Soufflé: each in both engines, with a proof of every row."""

import random
from itertools import product

import networkx
import pytest

from analyzer.datalog import ENGINES, Database, Program
from analyzer.datalog.explain.proof import spell_row
from analyzer.errors import InputError, LimitError
from analyzer.report import proofs

N = ".decl n(X: number) n(1). n(2). n(3). n(4)."
R = ".decl r(X: number)"
LIST = ".type List = [Head: number, Tail: List]"
SHAPE = ".type Shape = Dot {} | Box {Width: number, Height: number} | Two {A: Shape, B: Shape}"
MARKS = (
    '.decl mark(Who: symbol, Class: number, Mark: number) mark("a", 1, 7). mark("b", 1, 9). mark("c", 1, 9). '
)
MARKS += 'mark("d", 2, 3).'

ANSWERS = {
    "alias": (".type A <: number .type B = A .decl a(X: A) a(1). .decl r(X: B) r(X) :- a(X).", [1]),
    "union": (
        ".type U = A | B .type A <: symbol .type B <: symbol .decl a(X: A) .decl b(X: B) .decl r(X: U) "
        'a("a"). b("b"). r(X) :- a(X); b(X).',
        ["a", "b"],
    ),
    "cast": (
        ".type A <: number .type B <: number .decl a(X: A) a(1). .decl r(X: B) r(as(X, B)) :- a(X).",
        [1],
    ),
    "cast that binds": (f"{N} {R} .type A <: number r(X) :- n(as(X, A)), X > 3.", [4]),
    "cast to a parameter": (
        f"{R} .comp C<T> {{ .decl p(X: T) p(as(3, T) / 2). }} .init c = C<float> "
        "r(to_number(X * 2)) :- c.p(X).",
        [3],
    ),
    "older types": (
        '.type S\n.symbol_type T\n.number_type U\n.decl r(?a: S, ?b: T, c?: U) output r("s", "t", 1).',
        [("s", "t", 1)],
    ),
    "tuning": (
        f'.pragma "legacy"\n.pragma "jobs" "4"\n{N} .decl r(X: number) btree inline no_magic\n'
        '@[note = "x"] r(X) :- n(X), n(X + 3).\n.plan 0:(2, 1), 1:(1, 2)\n.printsize r\n.output r(IO=stdout)',
        [1],
    ),
    "several heads": (
        f"{N} .decl r, s(X: number) s(X), r(-X), r(Y) :- n(X), X < 2, Y = 7. r(X) :- s(X).",
        [-1, 1, 7],
    ),
    "negated group": (f"{N} {R} r(X) :- n(X), !(n(X + 1), X != 2; X = 4).", [2]),
    "negated comparison": (f"{N} {R} r(X) :- n(X), !X < 3, !!n(X), !false, (true; false).", [3, 4]),
    "operators": (
        f"{R} r(2 ^ 3 ^ 2). r(-2 ^ 2). r(2 ^ -1). r(64 bshru 3). "
        "r((2 land 3) + (0 lor 9) + (1 lxor 5) + lnot 0).",
        [-4, 0, 3, 8, 512],
    ),
    "range with a step": (
        f"{R} r(range(9, 0, -4)). r(range(20, 25, 3)). r(range(50, 40)).",
        [1, 5, 9, 20, 23],
    ),
    "strings add": ('.decl r(X: symbol) r(A + B + "!") :- A = "x", B = to_string(0.5).', ["x0.500000!"]),
    "floats": (
        ".decl r(X: float) r(7 / 2). r(X) :- X = 1 / 4. r(-0.0). r(0). r(2 ^ -1).",
        [0.0, 0.25, 0.5, 3.5],
    ),
    "conversions": (
        f'{R} r(to_number(-2.9)). r(to_number(to_float("1.5") * 4)). r(to_number(5u)).',
        [-2, 5, 6],
    ),
    "float aggregates": (
        f"{N} .decl f(X: float) f(range(0, 1, 0.25)). .decl r(X: float) r(sum X : f(X)). r(mean X : n(X)). "
        "r(sum X : { f(X), X > 9 }). r(mean X : { f(X), X > 9 }). r(min -X : f(X)).",
        [-0.75, 0.0, 1.5, 2.5],
    ),
    "unsigned": (".decl r(X: unsigned) r(0xffffffff + 1). r(7u / 2). r(range(2, 0)).", [1, 2, 3, 2**32]),
    "unsigned is guarded": (".decl r(X: unsigned) r(2). r(X - 1) :- r(X), X > 0.", [0, 1, 2]),
    "lists": (
        f"{LIST} .decl r(L: List) r(nil). r([1, nil]). r([H + 1, [H, T]]) :- r([H, T]), H < 2.",
        ["[1, nil]", "[2, [1, nil]]", "nil"],
    ),
    "records come apart": (
        f"{LIST} {R} .decl l(L: List) l([1, [1, nil]]). l([2, [3, nil]]). l([4, nil]). l(nil). "
        "r(X) :- l([X, [X, _]]). r(Y) :- l(L), L = [2, T], [Y, nil] = T. "
        "r(X) :- l([X, T]), T = nil, !l([9, T]).",
        [1, 3, 4],
    ),
    "records that print alike differ": (
        f'.type P = [A: symbol, B: symbol] .decl p(X: P) p(["a, b", "c"]). p(["a", "b, c"]). '
        f"{R} r(count : p(_)).",
        [2],
    ),
    "branches": (
        f"{SHAPE} {R} .decl s(S: Shape) s($Two($Dot, $Box(2, 3))). s(A), s(B) :- s($Two(A, B)). "
        "r(W * H) :- s($Box(W, H)). r(0) :- s($Dot()).",
        [0, 6],
    ),
    "eqrel": (".decl r(A: number, B: number) eqrel r(1, 2). r(5, 5).", [*product((1, 2), (1, 2)), (5, 5)]),
    "subsumption": (
        ".decl r(Low: number, High: number) r(1, 5). r(2, 3). r(4, 9). r(4, 5). "
        "r(A, B) <= r(C, D) :- C <= A, B <= D.",
        [(1, 5), (4, 9)],
    ),
    "subsumption with any value": (
        ".decl r(A: number, B: number) r(1, 5). r(2, 3). r(_, A) <= r(_, B) :- A < B.",
        [(1, 5)],
    ),
    "choice": (
        f"{N} .decl r(A: number, B: number) choice-domain A, B r(A, B) :- n(A), n(B), A < B.",
        [(1, 2), (2, 3), (3, 4)],
    ),
    "witnesses": (
        f"{MARKS} .decl r(Class: number, Who: symbol) r(C, W) :- mark(_, C, _), _ = max M : mark(W, C, M).",
        [(1, "b"), (1, "c"), (2, "d")],
    ),
    "target of its own": (f"{N} {R} r(X) :- X = sum X : n(X).", [10]),
    "new words are still names": (
        ".type float <: symbol .type unsigned <: symbol .decl eqrel(inline: float, as: unsigned)\n"
        'eqrel("a", "b"). .decl inline(X: number) inline(2). .decl true(X: number)\ntrue(3).plan(4).'
        ".decl plan(X: number) .comp C { .decl include(X: number) include(5). } .init c = C "
        ".output c.include "
        f"{R} r(nil + mean + lnot - 1 + false + S) :- inline(nil), true(mean), plan(lnot), c.include(false), "
        'S = sum land : { plan(land) }, eqrel(_, lor), lor != "", false = 5.',
        [17],
    ),
    "old aggregates": (
        f"{N} {R} r(min - 1) :- min = max (X) : n(X). r(min(9, max - count : n(_))) :- max = 4.",
        [0, 3],
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ANSWERS)
def test_answers(name, engine):
    text, expected = ANSWERS[name]
    database = Database(Program.parse(text), engine=engine)
    rows = sorted(database.rows("r"))
    assert rows == [each if isinstance(each, tuple) else (each,) for each in expected]
    assert all(isinstance(row[0], float) == isinstance(expected[0], float) for row in rows)
    for row in rows:
        proof = database.why(atom := spell_row(database.program.relations["r"], row))
        assert proof.holds and proofs.render(proof).startswith(atom)


def test_a_stored_program_means_the_same(monkeypatch, tmp_path):
    monkeypatch.setenv("ISA_ANALYZER_CACHE", str(tmp_path))
    for text, _ in ANSWERS.values():
        first, second = (Program.parse(text + " " * 5000) for _ in range(2))
        assert (first.relations, first.types, first.branches) == (
            second.relations,
            second.types,
            second.branches,
        )
        answers = [Database(each, cache_keys={}).rows("r") for each in (first, second)]
        assert answers[0] == answers[1] and len({type(row[0]) for rows in answers for row in rows}) == 1


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("§.functor f(X: number): number", "Soufflé's .functor is not supported"),
        ("r(§@f(1)).", "user-defined functor"),
        ("§.lattice L<> { Bottom -> 0 }", ".lattice"),
        ("§.limitsize r(n=3)", ".limitsize"),
        ("§#define A 1", "#define"),
        ("r(§__LINE__).", "Soufflé's __LINE__ is not supported"),
        ("r(§autoinc()).", "autoinc"),
        ("r(§$).", "counter $"),
        ('r(§ord("a")).', "functor ord"),
        ("r(§10.0.0.1).", "IPv4"),
        (".decl d §= debug_delta(r)", "debug_delta"),
        ('.comp C { .include §"a.dl"\n}', ".include inside a component"),
        (".input r(IO=§sqlite)", "IO=sqlite"),
        ('.input r(filename=§"/etc/passwd")', "inside the folder"),
        ('.input r(filename=§"a/../../b")', "inside the folder"),
        ('.input r(delimter=§",")', "did you mean delimiter"),
        ('.input §r(columns="0:1")', "a cell for each column"),
        ("§.type U = number | symbol", "members of union U"),
        ("§.type A = B | C .type B <: number", "unknown type C"),
        ("§.type A = A", "defined by itself"),
        (
            ".type A <: number .type B <: number .type C <: number .type U = A | B .decl u(X: U) "
            ".decl c(X: C) u(§X) :- c(X).",
            "X has type C, but column X of u needs type U",
        ),
        ("§.decl e(A: number, B: symbol) eqrel", "two columns of one type"),
        (".decl e(A: number) choice-domain §B", "no column B"),
        (f"{N} r(X) <= §n(X) :- true.", "both sides of <="),
        ("r(1), r(2)§.", "expected ':-'"),
        (f"{N} r(X) :- n(X), !(n(§Y), Y > X).", "variable Y is not bound"),
        ("r(§[1]).", "this is a record, but its place needs type number"),
        (f"{LIST} .decl l(L: List) l(§[1]).", "List has 2 fields, not 1"),
        (f'{LIST} .decl l(L: List) l([§"a", nil]).', "field Head of List needs type number"),
        (f"{LIST} .decl l(L: List) l([§_, nil]).", "nothing gives this a value"),
        (f"{LIST} .decl l(L: List) r(1) :- l(A), l(B), A §< B.", "records have no order"),
        (f"{SHAPE} .decl s(S: Shape) s(§$Bx(1, 2)).", "did you mean Box"),
        (f"{SHAPE} .decl s(S: Shape) s(§nil).", "this is nil"),
        (".decl u(X: unsigned) u(§-1).", "needs type unsigned"),
        (".decl f(X: float) r(§X) :- f(X).", "X has type float"),
        (".decl f(X: float) r(§as(X, number)) :- f(X).", "use to_number"),
        (".decl f(X: float) f(§X band 1) :- f(X).", "band needs type number"),
    ],
)
def test_refusals_name_their_cause(marked, cause):
    with pytest.raises(InputError) as caught:
        Program.parse(f"{R}\n{marked.replace('§', '')}")
    places = {each.location[1:3]: each.cause for each in caught.value.errors}
    assert cause in places[2, marked.index("§") + 1]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (".decl r(X: unsigned) r(0 - 1).", "below zero"),
        (".decl r(X: unsigned) r(bnot 1).", "below zero"),
        (f"{R} r(-1 bshru 1).", "no width"),
        (f"{R} r(3 ^ 99999999999).", "8,192 bits"),
        (".decl r(X: float) r(1 / 0).", "division by zero"),
        (".decl r(X: float) r(10 ^ 999).", "no finite float"),
        ('.decl r(X: float) r(to_float("nan")).', "no finite float"),
        (".type T = [A: T, B: T] .decl r(X: T) r(nil). r([X, X]) :- r(X).", "record is longer"),
        (".decl r(A: number, B: number) eqrel r(0, range(0, 99)).", "eqrel r passed the limit"),
    ],
)
def test_what_has_no_value_is_an_error(text, cause, engine):
    with pytest.raises(InputError, match=cause):
        Database(Program.parse(text), engine=engine, max_tuples=1000).rows("r")


GRAPH = """
.decl edge(A: number, B: number, Length: number) .input edge
.decl same(A: number, B: number) eqrel
same(A, B) :- edge(A, B, 1).
same(C, D) :- same(A, B), edge(A, C, 2), edge(B, D, 2).
.decl plain(A: number, B: number)
plain(A, B) :- edge(A, B, 1); plain(B, A); plain(A, M), plain(M, B).
plain(C, D) :- plain(A, B), edge(A, C, 2), edge(B, D, 2).
.decl distance(To: number, Length: number)
distance(0, 0).
distance(B, D + L) :- distance(A, D), edge(A, B, L).
distance(A, Long) <= distance(A, Short) :- Short <= Long.
"""


@pytest.mark.parametrize("seed", range(12))
def test_eqrel_and_subsumption_agree_with_their_definitions(seed):
    rng = random.Random(seed)
    edges = [(rng.randrange(9), rng.randrange(9), rng.randint(1, 4)) for _ in range(22)] + [(0, 1, 9)]
    database = Database(Program.parse(GRAPH), {"edge": edges}, engine=ENGINES[seed % 6 == 0])
    assert database.rows("same") == database.rows("plain")
    graph = networkx.MultiDiGraph([(a, b, {"weight": length}) for a, b, length in edges])
    assert database.rows("distance") == set(networkx.single_source_dijkstra_path_length(graph, 0).items())
    for name in ("same", "distance"):
        for row in database.rows(name):
            assert "edge(" in proofs.render(database.why(f"{name}{row}"), full=True) or row == (0, 0)


def test_negation_of_random_groups_is_the_complement():
    rng = random.Random(0)

    def group(depth):
        if not depth:
            return rng.choice(
                ["n(X + 2)", "!n(X - 1)", *(f"X {op} 2" for op in ("<", "<=", "=", "!=", ">", ">="))]
            )
        return f"{rng.choice(['', '!'])}({group(depth - 1)}{rng.choice(',;')} {group(rng.randrange(depth))})"

    database = Database(Program.parse(N))
    for _ in range(60):
        text = group(3)
        holds, fails = ([row["X"] for row in database.query(f"n(X), {sign}{text}")] for sign in ("", "!"))
        assert sorted(holds + fails) == [1, 2, 3, 4]


NEW_WORDS = (
    "nil mean lnot land lor lxor bshru true false as float unsigned eqrel inline btree magic input output "
    "printsize choice include once pragma plan ord autoinc to_float functor lattice debug_delta number_type"
)


def test_a_program_means_the_same_with_new_keywords_for_names():
    """The first release reserved none of them."""
    rng = random.Random(0)

    def term(depth, names):
        if not depth:
            return rng.choice([*names, "2"])
        one, other = (term(rng.randrange(depth), names) for _ in range(2))
        fold = f"{rng.choice(['sum', 'min', 'max'])} ({term(depth - 1, ['{4}'])}) : {{0}}({{4}})"
        forms = [f"{one} {rng.choice(['+', '-', '-', 'bor'])} {other}", f"-{one}", f"min({one}, {other})"]
        return rng.choice([*forms, fold, "sum {4} - 1 : {0}({4})", "{2} - count : {0}(_)"])

    for _ in range(150):
        text = (
            ".type {5} <: number .decl {0}({2}: {5})\n{0}(1).{0}(3). .decl {1}({3}: number)\n"
            f"{{1}}({term(2, ['{2}', '{3}'])}) :- {{0}}({{2}}), {{3}} = {term(3, ['{2}'])}, "
            "{3} != {2}.{1}(7)."
        )
        plain, reserved = (
            Database(Program.parse(text.format(*names))).rows(names[1])
            for names in ("pqABCT", rng.sample(NEW_WORDS.split(), 6))
        )
        assert plain == reserved, text


def test_why_says_that_a_row_was_dropped():
    assert "subsumed" in proofs.render(Database(Program.parse(ANSWERS["subsumption"][0])).why("r(2, 3)"))
    assert "choice-domain" in proofs.render(Database(Program.parse(ANSWERS["choice"][0])).why("r(1, 3)"))


def test_includes_are_read_once_and_stay_in_the_folder(tmp_path, monkeypatch):
    (project := tmp_path / "project" / "lib").mkdir(parents=True)
    monkeypatch.chdir(project.parent)
    (project / "a.dl").write_text(f'.once\n{R}\n#include "b.inc"\n.include "../main.dl"')
    (project / "b.inc").write_text('#pragma once\nr(1).\n.include "a.dl"')
    (main := project.parent / "main.dl").write_text('.include "lib/a.dl"\n.include "lib/a.dl" r(2).')
    for first in (main, project / "a.dl"):
        assert Database(Program.load([first])).rows("r") == {(1,), (2,)}
    (tmp_path / "secret.dl").write_text("hidden")
    (project / "link.dl").symlink_to(tmp_path / "secret.dl")
    for name in ("../secret.dl", tmp_path / "secret.dl", "lib/link.dl", "lib", "none.dl", r"\u0000"):
        main.write_text(f'\n.include "{name}"')
        with pytest.raises(InputError) as caught:
            Program.load([main])
        assert caught.value.location[:2] == (str(main), 2) and "hidden" not in str(caught.value)


def test_nested_records_past_the_limit_are_refused():
    with pytest.raises(LimitError):
        Program.parse(f"{LIST} .decl l(L: List) l({'[1, ' * 5000}nil{']' * 5000}).")

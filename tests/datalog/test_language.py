"""What docs/reference/rule-language.md promises, on both engines."""

import pytest

from analyzer.datalog import ENGINES, Database, Program

GRAPH = """
.decl edge(From: number, To: number)
edge(1, 2). edge(1, 3). edge(2, 3). edge(3, 3).
.decl nothing(X: number)
.decl flag()
flag().
"""


@pytest.fixture(params=ENGINES)
def ask(request):
    def ask(query, rules=""):
        rows = Database(Program.parse(GRAPH + rules), engine=request.param).query(query)
        return [next(iter(row.values())) if len(row) == 1 else tuple(row.values()) for row in rows]

    return ask


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("1 + 2 * 3 - 4 - 5", -2),
        ("(1 + 2) * -(3)", -9),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("7 % -2", 1),
        ("0xF0 bor 0b11 band 1 bshl 1", 0xF2),
        ("bnot 5 bxor 1", -5),
        ("-8 bshr 1", -4),
        ("1 bshl 64", 2**64),
        ("007", 7),
        ("min(3, 1, 2) + max(4, 5)", 6),
        ('max("a", "b")', "b"),
        ('cat("a", to_string(-1), to_string("b"))', "a-1b"),
        ('strlen("h\\u00e9\\n")', 3),
        ('substr("abcdef", 4, 9)', "ef"),
        ('to_number("-0x10")', -16),
        ('"// not /* a */ comment"', "// not /* a */ comment"),
        ('"\'); import os #"', "'); import os #"),
        ("count : { edge(_, _) }", 4),
        ("count : edge(1, _) + 1", 3),
        ("count : { nothing(_) }", 0),
        ("sum Y : { nothing(Y) }", 0),
        ("sum Y : { edge(_, Y) }", 11),
        ("max A * 10 + B : { edge(A, B), A < B }", 23),
        ("count : { edge(A, B), (A = 1; B = 3) }", 4),
        ("count : { edge(A, _); edge(_, A) }", 3),
        ("max N : { edge(A, _), N = count : { edge(_, A) } }", 3),
    ],
)
def test_terms(ask, term, value):
    assert ask(f"X = {term}") == [value]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("edge(X, X)", [3]),
        ("edge(x, _Hidden).", [1, 2, 3]),
        ("edge(X, _), !edge(_, X)", [1]),
        ("edge(X, _), !edge(_Any, X)", [1]),
        ("edge(X, X + 1)", [1, 2]),
        ("edge(5 - X, _), edge(X, _)", [2, 3]),
        ("edge(X, 2); edge(2, X), X > 5", [1]),
        ("(edge(X, 2); edge(2, X)), (X + 1) * 2 > 5", [3]),
        ("X = range(2, 5), X != 3", [2, 4]),
        ("edge(X, _), X = range(2, 9)", [2, 3]),
        ("edge(X, _), 2 = count : { edge(X, _) }", [1]),
        ("X = min Y : { nothing(Y) }", []),
        ("edge(count, sum), count + 1 < sum", [(1, 3)]),
        ("flag()", [()]),
        ("!flag()", []),
        (
            'X = "v_add", match("v_\\w+", X), !match("add", X), contains("_a", X), ends_with("dd", X)',
            ["v_add"],
        ),
        ('X = 1; X = "a"', [1, "a"]),
        ("edge(_, _Y), edge(_Y - 2, _), X = 6 / (_Y - 2)", [6]),
    ],
)
def test_queries(ask, query, rows):
    assert ask(query) == rows


def test_a_body_longer_than_python_nests_loops(ask):
    chain = ", ".join(f"edge(_X{n}, _X{n + 1})" for n in range(1, 60))
    assert ask(f"edge(A, _X1), {chain}, edge(_X60, B)") == [(1, 3), (2, 3), (3, 3)]
    assert ask(f"N = count : {{ {chain} }}") == [4]


def test_keep_settles_around_loops(ask):
    rules = """
        .decl road(A: symbol, B: symbol, Length: number)
        road("a", "c", 9). road("a", "b", 1). road("b", "c", 1). road("c", "a", 1). road("c", "d", 1).
        .decl far(To: symbol, Length: number) keep min
        far("a", 0). far("a", 4).
        far(B, L + M) :- far(A, L), road(A, B, M).
        .decl last(To: symbol) keep max
        last(B) :- road(_, B, _).
    """
    assert ask("far(To, L)", rules) == [("a", 0), ("b", 1), ("c", 2), ("d", 3)]
    assert ask("far(To, 9); far(To, 10)", rules) == []
    assert ask("last(B)", rules) == ["d"]


def test_terms_and_bags_name_structures(ask):
    assert ask('term(1, "a") = term(1, "a"), term(1) != term("1"), term("a", "b") != term("b", "a")') == [()]
    assert ask("bag_union(bag(1), bag_union(bag(2), 0, bag(1))) = bag_union(bag(2), bag(1), bag(1))") == [()]
    assert (
        ask("bag_union(bag(1), bag(1)) = bag(1); bag_union(bag(1), bag(3)) = bag_union(bag(2), bag(2))") == []
    )


def test_doubling_a_bag_never_repeats():
    program = Program.parse("""
        .decl doubled(Times: number, Bag: number)
        doubled(0, bag("x")).
        doubled(N + 1, bag_union(B, B)) :- doubled(N, B), N < 20000.
    """)
    assert len({bag for _, bag in Database(program).rows("doubled")}) == 20001


def test_doc_comments():
    program = Program.parse(
        """/** The file. */

        /**
         * `X` is good.
         * @holds a b
         *   c
         * @fails d (why)
         *
         * More.
         */
        .decl good(X: symbol) /* plain */ /**/
        .output good
        .decl bare()
        """,
        "a.dl",
    )
    doc = program.relations["good"].doc
    assert (program.docs["a.dl"].text, doc.text) == ("The file.", "`X` is good.\n\nMore.")
    assert [(tag.name, tag.value, tag.location.line) for tag in doc.tags] == [
        ("holds", "a b c", 5),
        ("fails", "d (why)", 7),
    ]
    assert program.relations["good"].is_output
    assert not program.relations["bare"].doc.text
    assert Program.parse("/** Mine. */\n.decl r()").relations["r"].doc.text == "Mine."


def test_a_result_is_a_table_in_a_notebook():
    result = Database(Program()).query('B = "<b>", A = 1')
    assert result.columns == ["B", "A"]
    assert "<td>&lt;b&gt;</td><td>1</td>" in result._repr_html_()

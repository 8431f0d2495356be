"""Components, types that list their values, and `keep` over several columns."""

import random
import re

import pytest

from analyzer.datalog import ENGINES, Database, Program
from analyzer.datalog.language.syntax import Source
from analyzer.errors import InputError, LimitError
from tests.helpers.clingo_oracle import solve

GRAPH = """
.comp Graph<Vertex> {
    .decl edge(From: Vertex, To: Vertex)
    .decl path(From: Vertex, To: Vertex) overridable
    path(From, To) :- edge(From, To).
    path(From, To) :- path(From, Middle), edge(Middle, To).
}
.init roads = Graph<symbol>
roads.edge("a", "b"). roads.edge("b", "c").
"""


def rows(text, name, engine="native"):
    return Database(Program.parse(text), engine=engine).rows(name)


@pytest.mark.parametrize("engine", ENGINES)
def test_instances_share_no_rows(engine):
    text = GRAPH + ".init steps = Graph<number> steps.edge(1, 2)."
    assert rows(text, "roads.path", engine) == {("a", "b"), ("b", "c"), ("a", "c")}
    assert rows(text, "steps.path", engine) == {(1, 2)}


def test_a_name_means_the_innermost_that_is_declared():
    text = """
    .decl size(N: number) size(1).
    .decl seen(Who: symbol, N: number)
    .comp Inner { seen("inner", N) :- size(N). }
    .comp Outer { .decl size(N: number) size(2). .init inner = Inner }
    .comp Other { seen("other", N) :- size(N); outer.size(N). }
    .init outer = Outer .init other = Other
    """
    assert rows(text, "seen") == {("inner", 2), ("other", 1), ("other", 2)}


def test_a_component_inherits_and_overrides():
    text = (
        GRAPH
        + """
    .comp Both : Graph<number> { edge(1, 2). edge(2, 3). path(To, From) :- edge(From, To). }
    .comp Short : Both { .override path path(From, To) :- edge(From, To). }
    .init both = Both .init short = Short
    """
    )
    assert (3, 2) in rows(text, "both.path")
    assert rows(text, "short.path") == {(1, 2), (2, 3)}


def test_a_parameter_can_be_a_component_or_a_type_of_an_instance():
    text = (
        GRAPH
        + """
    .comp Towns { .type Town <: symbol .init map = Graph<Town> map.edge("x", "y"). }
    .comp Counted<Kind> { .init of = Kind .decl size(N: number) size(N) :- N = count : of.map.path(_, _). }
    .init counted = Counted<Towns>
    .decl start(Town: counted.of.Town) start(Town) :- (counted.of.map.edge(Town, _)), !roads.edge(_, "y").
    """
    )
    assert rows(text, "counted.size") == {(1,)}
    assert rows(text, "start") == {("x",)}


def test_a_later_file_uses_a_component_that_came_from_the_cache():
    text = GRAPH + "//" + " " * 5000
    for _ in range(2):
        program = Program.parse(text).extended(".init steps = Graph<number> steps.edge(1, 2).")
        assert Database(program).query("steps.path(1, To), roads.path(From, _)")[0] == {"To": 2, "From": "a"}
        assert Database(program).why('roads.path("a", "c")').location.line == 6


def test_a_users_component_and_instance_shadow_the_shipped_ones():
    shipped = GRAPH + ".decl far(To: symbol) far(To) :- roads.path(_, To)."
    base = Program()._with([Source("shipped", shipped, is_shipped=True)], [])
    again = Database(base.extended('.init roads = Graph<symbol> roads.edge("p", "q").'))
    assert again.query("roads.path(_, To)") == [{"To": "q"}]
    assert again.rows("far") == {("b",), ("c",)}
    own = Database(base.extended(".comp Graph { .decl own(N: number) own(7). } .init mine = Graph"))
    assert own.query('mine.own(N), roads.path("a", "c")') == [{"N": 7}]


def test_a_full_stop_still_ends_a_rule_that_no_space_follows():
    text = ".decl init(X: number) .decl keep(X: number) keep(1).init (X) :- keep(Y), X = Y.keep(2)."
    assert rows(text, "init") == {(1,), (2,)}


LISTED = (
    '.type Access = "read" | "write" .type Own <: Access .type Step = -1 | 1 .decl does(How: Own, By: Step)\n'
)


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        (".init g = §Grap<symbol>", "unknown component Grap; did you mean Graph"),
        (".init g = §Graph", "takes <Vertex>"),
        (".init roads = §Graph<number>", "instance roads is already declared"),
        (".comp §Graph {}", "component Graph is already declared"),
        (".comp C : Graph<symbol> { §.override edge } .init c = C", "declares edge overridable"),
        ("§.override path", "inside a component"),
        (".comp C { .decl a() .init c = Graph<symbol> .init c = §Graph<symbol> } .init c = C", "already"),
        (".comp C { .decl a()§", "'}' to close C"),
        ('§roads.egde("a", "b").', "did you mean roads.edge"),
        ('roads.edge(§1, "b").', "needs type symbol"),
        (".comp C { .decl a(X: number) a(§X). } .init one = C .init two = C", "X is not bound"),
        ('does(§"raed", 1).', 'type Access has no value "raed"; did you mean read'),
        ('does("read", §0).', "type Step has no value 0; it has -1, 1"),
        ('does(How, 1) :- How = §"fill".', 'no value "fill"'),
        ('does(How, 1) :- does(How, _), How != §"fill".', 'no value "fill"'),
        ('.type Mixed = "a" | §1', "strings, or else numbers"),
        (".decl r(A: number, B: number) keep §min(C)", "no column C"),
        (".decl r(A: number, B: number) keep min(A), §max(A)", "kept twice"),
    ],
)
def test_a_mistake_has_one_place_and_a_cause(marked, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as caught:
        Program.parse(GRAPH + LISTED + marked.replace("§", ""))
    (error,) = getattr(caught.value, "errors", [caught.value])
    assert error.location.column == marked.index("§") + 1


@pytest.mark.parametrize(
    "text",
    [
        ".comp C0 : C0 {}",
        ".comp C0 { .init again = C0 }",
        "".join(f".comp C{n} {{ .init a = C{n + 1} .init b = C{n + 1} }}" for n in range(40))
        + ".comp C40 {}",
    ],
)
def test_instances_without_end_are_refused(text):
    with pytest.raises(LimitError):
        Program.parse(f"{text} .init c = C0")


def test_given_rows_must_have_listed_values():
    with pytest.raises(InputError, match='no value "fill"'):
        Database(Program.parse(LISTED + ".input does"), {"does": [("fill", 1)]}).rows("does")


@pytest.mark.parametrize("seed", range(10))
def test_keeping_several_columns_breaks_ties_in_order(seed):
    chance = random.Random(seed)
    edges = [(chance.randrange(8), chance.randrange(8), chance.randrange(1, 3)) for _ in range(25)]
    program = Program.parse("""
    .decl edge(From: number, To: number, Length: number) .input edge
    .decl nearest(Source: number, To: number, Length: number) keep min(Length), max(Source)
    nearest(Source, Source, 0) :- Source = range(0, 3).
    nearest(Source, To, Before + Length) :- nearest(Source, From, Before), edge(From, To, Length).
    """)
    best = {source: (0, -source) for source in range(3)}
    for _ in range(8):
        for start, end, length in (edge for edge in edges if edge[0] in best):
            offer = best[start][0] + length, best[start][1]
            best[end] = min(best.get(end, offer), offer)
    expected = {(-source, to, length) for to, (length, source) in best.items()}
    for engine in ENGINES:
        assert Database(program, {"edge": edges}, engine=engine).rows("nearest") == expected
    assert solve(program, {"edge": edges}, ["nearest"])["nearest"] == expected

import random

import pytest

from analyzer.errors import InputError, LimitError
from analyzer.isa.semantics import load_semantics
from analyzer.isa.targets import all_targets
from analyzer.trees.nodes import MAX_DEPTH, Kind, Node, identifier, literal
from analyzer.trees.parser import MAX_CHARACTERS, Source, parse, parse_expression
from analyzer.trees.printer import to_text

BINARY = [
    Kind.ADD,
    Kind.SUB,
    Kind.MUL,
    Kind.DIV,
    Kind.SHL,
    Kind.AND,
    Kind.OR,
    Kind.XOR,
    Kind.LT,
    Kind.EQ,
    Kind.POW,
]


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("a + b * c", "a + (b * c)"),
        ("a - b - c", "(a - b) - c"),
        ("a << b + c", "a << (b + c)"),
        ("a & b == c", "a & (b == c)"),
        ("a | b ^ c & d", "a | (b ^ (c & d))"),
        ("a ? b : c ? d : e", "a ? b : (c ? d : e)"),
        ("-a.u32[3]", "-((a.u32)[3])"),
    ],
)
def test_precedence_is_that_of_c(text, grouped):
    assert parse_expression(text) is parse_expression(grouped)


def test_nodes_cannot_be_changed():
    with pytest.raises(AttributeError):
        parse("a = 1").value = "b"


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [("a = 1;\nb = (2", 2, 7), ("a = 1 +;", 1, 8), ("if a then\n  b = 1", 2, 8), ("a = 1 @ 2", 1, 7)],
)
def test_a_mistake_has_its_place(text, line, column):
    with pytest.raises(InputError) as caught:
        parse(Source(text, "x.pseudo"))
    assert caught.value.location[:3] == ("x.pseudo", line, column)


@pytest.mark.parametrize(
    "text",
    ["a = " + "(" * 50 * MAX_DEPTH + "1", "a = 1" + " + 1" * 2 * MAX_DEPTH, "a = 1;" * MAX_CHARACTERS],
    ids=["brackets", "chain", "length"],
)
def test_limits(text):
    with pytest.raises(LimitError):
        parse(text)


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice([identifier("a"), identifier("b"), literal(rng.randrange(9))])
    kind, count = rng.choice([(rng.choice(BINARY), 2), (Kind.TERNARY, 3), (Kind.BITNEG, 1), (Kind.BITCAT, 2)])
    return Node(kind, tuple(random_expression(rng, rng.randrange(depth)) for _ in range(count)))


def test_printing_then_parsing_gives_the_same_tree():
    rng = random.Random(1)
    for _ in range(500):
        tree = random_expression(rng, 6)
        assert parse_expression(to_text(tree)) is tree


@pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.name)
def test_every_raw_tree_round_trips(target):
    semantics = load_semantics(target)
    for mnemonic in semantics.catalog.mnemonics:
        body = semantics.raw(mnemonic).body
        assert parse(to_text(body)) is body, mnemonic


def test_no_break_spaces_are_spaces():
    assert parse("a\u00a0=\u00a01") is parse("a = 1")

"""The parts that every proof rests on, against plain definitions."""

import random

import numpy as np
import pytest

from analyzer.compare.proving.shapes import Shape
from analyzer.compare.values.algebra import Algebra
from analyzer.compare.values.evaluation import Evaluation
from analyzer.compare.values.graph import INDEX
from analyzer.compare.values.table import Table
from analyzer.machine.helpers import FloatMode
from analyzer.terms import term as t
from analyzer.terms.term import Op

OPERATORS = [Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.SHL, Op.LSHR, Op.ASHR]
NUMBERS = [0, 1, 4, 8, 16, 31, 32, 255, 0xFF00, 0xFFFF0000, 2**31, 2**32 - 1]


def test_a_table_gives_equal_rows_and_only_those_one_index():
    rng, table, known = np.random.default_rng(0), Table(3), {}
    for size in (1, 50, 3000, 3000):
        rows = rng.integers(12, size=(3, size)) << rng.choice([0, 32], (3, size))
        for row, index in zip(map(tuple, rows.T.tolist()), table.indexes(rows).tolist(), strict=True):
            assert known.setdefault(row, index) == index
    assert len(set(known.values())) == len(known) == table.size


def random_term(rng, depth):
    if not depth:
        return (
            t.operand(rng.choice("abk"), 32, True)
            if rng.random() < 0.7
            else t.constant(rng.choice(NUMBERS), 32)
        )
    a, b, c = (random_term(rng, rng.randrange(depth)) for _ in range(3))
    start = rng.choice([0, 8, 16])
    test = t.binary(rng.choice([Op.EQ, Op.ULT, Op.SLT]), a, b)
    shapes = [
        t.insert(a, rng.choice([0, 8, 16]), t.extract(b, start, 16)),
        t.resize(t.extract(a, start, 8), 32, signed=rng.random() < 0.5),
        t.select(t.binary(rng.choice([Op.AND, Op.OR, Op.XOR]), t.invert(test), t.extract(c, 0, 1)), b, c),
        t.high_product(a, b),
    ]
    return rng.choice(shapes) if rng.random() < 0.4 else t.binary(rng.choice(OPERATORS), a, b)


@pytest.mark.parametrize("seed", range(4))
def test_a_value_number_stands_for_the_term_that_made_it(seed):
    rng = random.Random(seed)
    for _ in range(60):
        term, algebra = random_term(rng, 4), Algebra(lambda each: each.op in (Op.ADD, Op.MUL, Op.XOR))
        plain = np.array([rng.choices(NUMBERS, k=4)], np.uint32)
        leaves = {"a": algebra.graph.inputs(0, 4)[None], "b": algebra.graph.inputs(1, 4)[None], "k": plain}
        with np.errstate(all="ignore"):
            found = Evaluation(algebra, (1, 4), lambda leaf, _, leaves=leaves: leaves[leaf.value]).of(term)
        for lane, number in enumerate(np.broadcast_to(algebra.graph.numbered(found), (1, 4))[0]):
            shape = Shape(algebra.graph, np.array([[number], [0]]), ())
            rebuilt = shape.terms(FloatMode(), False)[0]
            given = [t.constant(rng.choice([*NUMBERS, rng.getrandbits(32)]), 32) for _ in "ab"]
            values = [*given, t.constant(int(plain[0, lane]), 32)]
            assert all(each & INDEX == lane for each in shape.variables.values())
            ours = {
                leaf: given[algebra.graph.heads[each >> 32].detail] for leaf, each in shape.variables.items()
            }
            theirs = {t.operand(name, 32, True): value for name, value in zip("abk", values, strict=True)}
            assert t.substitute(rebuilt, ours) is t.substitute(term, theirs), term

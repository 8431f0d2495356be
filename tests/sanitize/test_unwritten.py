"""A bit that is said to be written has one value, whatever the unwritten bits behind it hold."""

import random

import pytest

from analyzer.sanitize.values.unwritten import Unwritten
from analyzer.terms import term as t
from tests.machine.test_compiled_terms import EDGES, WIDTHS, random_term

LEAVES = [t.operand(name, 64, True) for name in "abc"]
MASKS = (0, 0, 1, 0xFF00, 2**31, 2**32 - 1, 2**64 - 2**32, 2**64 - 1)


def value_of(term, values):
    return t.substitute(term, {leaf: t.constant(values[leaf], 64) for leaf in LEAVES}).known


@pytest.mark.parametrize("seed", range(2))
def test_random_terms(seed):
    rng, partly_written = random.Random(seed), 0
    for _ in range(500):
        term, _ = random_term(
            rng, [(leaf, [0] * 64) for leaf in LEAVES], rng.choice(WIDTHS), rng.randint(1, 3)
        )
        masks = {leaf: rng.choice(MASKS) for leaf in LEAVES}
        values = {leaf: rng.choice([*EDGES, rng.getrandbits(64)]) for leaf in LEAVES}
        unwritten = value_of(
            Unwritten(lambda leaf, masks=masks: t.constant(masks[leaf], 64)).of(term), values
        )
        for _ in range(4):
            other = {
                leaf: values[leaf] ^ rng.choice([-1, rng.getrandbits(64)]) & masks[leaf] for leaf in LEAVES
            }
            assert (value_of(term, values) ^ value_of(term, other)) & ~unwritten == 0, term
        partly_written += 0 < unwritten < t.ones(term.bits)
    assert partly_written > 50

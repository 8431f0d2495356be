"""Generated NumPy, constant folding and Python's own integers agree on random terms."""

import random

import numpy as np
import pytest

from analyzer.machine.compile.compiler import Compiler, Layout
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.cohort import Cohort, Registers
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat, Write
from analyzer.terms.term import Op

WIDTHS = (1, 3, 8, 13, 16, 24, 32, 32, 33, 48, 64, 64, 64)
EDGES = (0, 1, 2, 31, 32, 64, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF, 1 << 32, -1, -2)
SHAPE = (2, 32)


def signed(value, bits):
    return value - (1 << bits) if value >> bits - 1 else value


def towards_zero(a, b):
    return 0 if b == 0 else -(-a // b) if (a < 0) != (b < 0) else a // b


MEANINGS = {
    Op.ADD: lambda a, b, n: a + b,
    Op.SUB: lambda a, b, n: a - b,
    Op.MUL: lambda a, b, n: a * b,
    Op.AND: lambda a, b, n: a & b,
    Op.OR: lambda a, b, n: a | b,
    Op.XOR: lambda a, b, n: a ^ b,
    Op.UDIV: lambda a, b, n: b and a // b,
    Op.UREM: lambda a, b, n: b and a % b,
    Op.SDIV: lambda a, b, n: towards_zero(signed(a, n), signed(b, n)),
    Op.SREM: lambda a, b, n: b and a - b * towards_zero(signed(a, n), signed(b, n)),
    Op.SHL: lambda a, b, n: a << min(b, n),
    Op.LSHR: lambda a, b, n: a >> min(b, n),
    Op.ASHR: lambda a, b, n: signed(a, n) >> min(b, n),
}
TESTS = {
    Op.EQ: lambda a, b, n: a == b,
    Op.ULT: lambda a, b, n: a < b,
    Op.SLT: lambda a, b, n: signed(a, n) < signed(b, n),
}


def random_term(rng, leaves, bits, depth):
    """A term, and its value in each lane."""

    def sub(width):
        return random_term(rng, leaves, width, depth - 1)

    kind = rng.choice(
        ["leaf", "leaf", "constant"]
        if depth <= 0
        else ["binary"] * 4 + ["part", "join", "widen", "not", "select"]
    )
    if kind == "constant":
        value = rng.choice([*EDGES, rng.getrandbits(64)])
        term, values = t.constant(value, bits), [value] * 64
    elif kind in ("leaf", "part"):
        whole, old = rng.choice(leaves) if kind == "leaf" else sub(rng.choice(WIDTHS))
        start = rng.choice([0, 0, 32, rng.randrange(whole.bits)])
        term, values = t.extract(whole, start, bits), [value >> start for value in old]
    elif kind == "join" and bits > 1:
        cut = rng.choice([bits // 2, rng.randrange(1, bits)])
        (low, lows), (high, highs) = sub(cut), sub(bits - cut)
        term, values = t.concat([low, high]), [a | b << cut for a, b in zip(lows, highs, strict=True)]
    elif kind == "widen":
        inner, old = sub(rng.choice(WIDTHS))
        term, values = t.resize(inner, bits, signed=True), [signed(value, inner.bits) for value in old]
    elif kind == "not":
        inner, old = sub(bits)
        term, values = t.invert(inner), [~value for value in old]
    elif kind == "select":
        terms, columns = zip(sub(1), sub(bits), sub(bits), strict=True)
        term, values = t.select(*terms), [a if test else b for test, a, b in zip(*columns, strict=True)]
    else:
        is_test = bits == 1 and rng.random() < 0.7
        width, table = (rng.choice(WIDTHS), TESTS) if is_test else (bits, MEANINGS)
        op, (left, lefts), (right, rights) = rng.choice([*table, *list(table)[:2]]), sub(width), sub(width)
        term, values = (
            t.binary(op, left, right),
            [table[op](a, b, width) for a, b in zip(lefts, rights, strict=True)],
        )
    return term, [value % (1 << bits) for value in values]


@pytest.mark.parametrize("seed", range(4))
def test_random_terms(seed):
    rng = random.Random(seed)
    registers, leaves = Registers(), []
    for name, shape in (("a", SHAPE), ("b", SHAPE), ("c", (2, 1)), ("d", ())):
        words = [
            np.array(
                [
                    rng.choice([*EDGES, *[rng.getrandbits(32)] * 6]) % 2**32
                    for _ in range(int(np.prod(shape)))
                ],
                np.uint32,
            ).reshape(shape)[()]
            for _ in range(2)
        ]
        registers[name + "0"], registers[name + "1"] = words
        values = np.broadcast_to(words[1].astype(np.uint64) << 32 | words[0], SHAPE).ravel().tolist()
        leaves.append((t.operand(name, 64, shape == SHAPE), values))
    for _ in range(400):
        term, wanted = random_term(rng, leaves, rng.choice(WIDTHS), rng.randint(1, 4))
        flat = Flat((Write(t.operand("r", 64, True), t.resize(term, 64), t.TRUE),), (), ())
        template = Compiler(Layout(dict.fromkeys("abcdr", 2), 32, True, {}), FloatMode()).template([flat])
        cohort = Cohort(np.arange(2), 32, Registers(registers))
        with np.errstate(all="ignore"):
            template(0, 4, *[name + half for name in "abcdr" for half in "01"])(cohort, None)
        low, high = cohort.registers["r0"], cohort.registers["r1"]
        assert low.dtype == high.dtype == np.uint32, term
        assert np.broadcast_to(high.astype(np.uint64) << 32 | low, SHAPE).ravel().tolist() == wanted, term

"""Runs single instructions on the interpreter, to hold the laws that rules derive to what happens."""

import random
from functools import cache

import numpy as np
import pytest

import analyzer
from analyzer.asm.model import Register
from analyzer.flow.operations import word_names
from analyzer.isa.behaviours.cases import fullest
from analyzer.machine.launching.waves import run_waves
from analyzer.terms.floats import ARITHMETIC
from tests.helpers.random_state import EDGES, operation_of

load = cache(analyzer.load_isa)
# A target, and how many of its rows to try.
CASES = [("cdna4", 25), *(pytest.param(each, None, marks=pytest.mark.sweep) for each in ("cdna4", "rdna4"))]
HALVES = [
    0,
    1,
    0x3FF,
    0x400,
    0x3C00,
    0x3C01,
    0x3800,
    0x7BFF,
    0x7C00,
    0x7E00,
    0x7C01,
    0x7FFF,
    0x7F,
    0x7F80,
    0x5C00,
]
SINGLES = [
    *EDGES,
    0x7FFFFF,
    0x800000,
    0x800001,
    0x7F7FFFFF,
    0x7F000000,
    0x3F800001,
    0x477FF000,
    0x100000,
    0x7FEFFFFF,
]


def rows(target, relation):
    return load(target).database.rows(relation)


@cache
def runnable(target):
    """The variant that stands for each instruction that runs alone, and touches no memory."""
    isa = load(target)
    found = isa.query(
        '(unit(I, "valu"); unit(I, "salu"); cross_lane(I)), !is_memory(I), !cannot_run(I, _), '
        "(is_compute(I), !control_flow(I, _), !is_barrier(I); "
        "negated_opcode(I, _); absorbing_value(I, _, _, _))"
    )
    return {row["I"]: fullest(isa.semantics.catalog.variants(row["I"])) for row in found}


def words(generator, shape):
    """Edge values of every width, floats near 1, and random bits."""

    def draw(pool, sign):
        return generator.choice(np.array(pool, np.uint32), shape) ^ sign * generator.integers(
            2, size=shape, dtype=np.uint32
        )

    bits = generator.integers(2**32, size=shape, dtype=np.uint32)
    halves = draw(HALVES, 1 << 15) | draw(HALVES, 1 << 15) << 16
    kinds = [
        draw(SINGLES, 1 << 31),
        halves,
        bits,
        bits & 0x83FFFFFF | 0x3C000000,
        bits & 0x80FF87FF,
        bits * 0,
    ]
    return np.choose(generator.choice(6, shape, p=[0.3, 0.25, 0.2, 0.1, 0.1, 0.05]), kinds)


class Bench:
    """One variant and random state for it. A vector instruction gets few waves, as each has many lanes."""

    def __init__(self, target, variant, modifiers=None, samples=2048):
        self.isa, self.variant, self.modifiers = load(target), variant, modifiers or {}
        self.is_vector = variant.encoding.startswith("v")
        self.waves = samples // (variant.wave if self.is_vector else 4)
        self.module = operation_of(variant, self.isa.target, self.modifiers)
        operands = self.module.instructions[0].operation.operands
        self.words = {role: word_names(each) for role, each in operands.items() if isinstance(each, Register)}
        self.has_floats = any("f" in each.format for each in variant.operands)
        self.size = len(self.words.get("dst", ()))
        self.generator = np.random.default_rng(0)
        self.state = {word: self.fresh(word) for each in self.words.values() for word in each}
        self.state |= {word: self.fresh(word) for word in ("vcc_lo", "vcc_hi")}
        self.state |= {"scc": self.fresh("scc") & 1, "m0": np.uint32(0)}
        # Equal sources are where a minimum, a carry or a flag shows which came first.
        sources = [self.words[role] for role in ("src0", "src1", "src2") if role in self.words]
        for ours, theirs in zip(sources, sources[1:] + sources[:1], strict=True):
            if ours[0][0] == theirs[0][0]:
                is_same = self.generator.random(self.state[ours[0]].shape) < 0.1
                for word, other in zip(ours, theirs, strict=False):
                    self.state[word] = np.where(is_same, self.state[other], self.state[word])

    def fresh(self, word):
        is_vector = word[0] in "va" and word[1:].isdigit()
        return words(self.generator, (self.waves, self.variant.wave) if is_vector else (self.waves,))

    def exchanged(self, first, second):
        """The state, and the same with two sources exchanged."""
        if "literal" in (first, second):
            other = second if first == "literal" else first
            drawn = (
                int(self.generator.choice(SINGLES[20:] + HALVES[2:]))
                & (1 << self.variant.operand(other).bits) - 1
            )
            return [
                self.state | self.holding(other, a) | {"literal": b}
                for a, b in ((drawn, 0x3C55), (0x3C55, drawn))
            ]
        ours, theirs = self.words[first], self.words[second]
        return self.state, self.state | {
            a: self.state[b] for a, b in zip(ours + theirs, theirs + ours, strict=True)
        }

    def holding(self, role, value):
        if role not in self.words:
            return {"literal": value}
        return {word: np.uint32(value >> 32 * n & 0xFFFFFFFF) for n, word in enumerate(self.words[role])}

    def run(self, changes=None):
        """Each result by its role, and the flags."""
        state = self.state | (changes or {})
        module = self.module
        if "literal" in state:
            module = operation_of(self.variant, self.isa.target, self.modifiers, state.pop("literal"))
        end = run_waves(module, state, waves=self.waves, lds=0, scratch=0, semantics=self.isa.semantics)
        results = [
            each.name for each in self.variant.operands if each.direction != "in" and each.name in self.words
        ]
        found = {role: np.stack([end[word] for word in self.words[role]], axis=-1) for role in results}
        return found | {name: end[name] for name in ("scc", "vcc", "exec", "s101")}

    def value(self, role):
        return np.stack([self.state[word] for word in self.words[role]], axis=-1)

    def plain(self, result, whole=False):
        """The elements of a `dst`, with every NaN alike."""
        operand = self.variant.operand("dst")
        name = operand.format.rpartition("_")[2]
        if operand.bits < 32 and not whole:
            result = result & (1 << operand.bits) - 1
        if not (format := ARITHMETIC.get(name)):
            return result
        elements = np.ascontiguousarray(result).view(f"u{format.bits // 8}")
        return np.where(elements & (1 << format.bits - 1) - 1 > format.infinity, format.nan, elements)

    def same(self, ours, theirs):
        def seen(results, name):
            return self.plain(results[name], whole=True) if name == "dst" else results[name]

        return ours.keys() == theirs.keys() and all(
            np.array_equal(seen(ours, n), seen(theirs, n)) for n in ours
        )


def bench_of(target, name, modifiers=None):
    return Bench(target, runnable(target)[name], modifiers)


def settings(variant):
    """No modifier, then each that changes the result of the whole instruction."""
    choices = [("clamp", 1), ("omod", 2), ("omod", 3), ("bitop3", 0x1B), ("bitop3", 0x74)]
    return [{}, *({name: value} for name, value in choices if name in variant.modifiers)]


def some(items, count):
    items = sorted(items)
    return items if count is None else random.Random(0).sample(items, min(count, len(items)))

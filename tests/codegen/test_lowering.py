"""Code generated through terms, against the two evaluators that use none."""

import random

import numpy as np
import pytest

from analyzer import AnalyzerError, expr
from analyzer.codegen import KernelBuilder, generate, parse_program
from analyzer.codegen.meaning import evaluate
from analyzer.expr.evaluation import NoMeaning, evaluate_bits
from tests.codegen.support import assemble, mnemonics, run
from tests.helpers import random_expressions

TYPES = ["1'U", "3'I", "8'U", "8'I", "16'I", "24'U", "32'I", "32'U"]
SYMBOLS = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", ">=", "==", "!=", "&&", "||"]
SHAPES = ["(~{})", "(-{})", "(!{})", "abs({})", "({})[{}]", "({})[2 : 1]", "({} ? {} : {})", "({} ** 3U)"]
SHAPES += ["{{ 8'U({}), 3'I({}), 5'U({}) }}", "signext_from_bit({}, {})"]


def mixed_widths(choose, depth):
    if not depth:
        return choose.choice(
            ["in0", "in1", "in0", "in1", "0U", "1U", "5", "-3", "31U", "255U", "0x80000000U"]
        )
    shape = choose.choice(SHAPES) if choose.random() < 0.4 else f"({{}} {choose.choice(SYMBOLS)} {{}})"
    parts = [mixed_widths(choose, choose.randrange(depth)) for _ in range(3)]
    return shape.format(
        *(f"{choose.choice(TYPES)}({each})" if choose.random() < 0.6 else each for each in parts)
    )


def random_program(choose):
    while True:
        try:
            return parse_program(text := f"out = in0 + in1; out = {mixed_widths(choose, 4)}"), text
        except AnalyzerError:
            continue


def random_inputs(seed):
    rng = np.random.default_rng(seed)
    small = rng.integers(2**32, size=(2, 64)) >> rng.choice([0, 0, 16, 26, 30, 32], size=(2, 64))
    return np.where(rng.random((2, 64)) < 0.2, -small % 2**32, small)


@pytest.mark.parametrize("seed", range(40))
def test_programs_of_mixed_widths_compute_what_they_mean(seed):
    (program, text), inputs = random_program(random.Random(seed)), random_inputs(seed)
    lanes = np.arange(64)[None]
    meant = evaluate(program, "exec", lanes, [each[None] for each in inputs], lanes >= 0)
    assert run(generate(program), *inputs) == meant.out[0].tolist(), text


def random_expression(choose, leaves, depth):
    while depth:
        kind = choose.choice(random_expressions.KINDS)
        count = random_expressions.ARITY.get(kind, 2)
        operands = [random_expression(choose, leaves, choose.randrange(depth)) for _ in range(count)]
        try:
            part = expr.node(kind, *operands, **random_expressions.attributes(choose, kind, ["u32", "i32"]))
        except AnalyzerError:
            continue
        if kind != "Concatenate":
            return part
    if choose.random() < 0.25:
        return expr.literal(choose.choice([0, 1, 2, 7, 33, 1000]), choose.choice(["u32", "i32"]))
    return expr.node("Convert", choose.choice(leaves), destinationType=choose.choice(["u32", "i32"]))


@pytest.mark.parametrize("seed", range(40))
def test_expressions_compute_what_they_evaluate_to(seed):
    choose, inputs = random.Random(seed), random_inputs(seed)
    kernel = KernelBuilder(choose.choice(["cdna4", "rdna4"]), inputs=2)
    leaves = [kernel.input(0), kernel.input(1), kernel.scalar()]
    names, uniform = [each.attributes["name"] for each in leaves], choose.choice([0, 3, 2**32 - 5])
    expected = None
    while expected is None:
        value = random_expression(choose, leaves, 4)
        try:
            given = [dict(zip(names, (*pair, uniform), strict=True)) for pair in inputs.T.tolist()]
            expected = [evaluate_bits(value, each) for each in given]
        except NoMeaning:
            continue
    kernel.emit([*kernel.assign(leaves[2], uniform), *kernel.assign(kernel.out, value)])
    assemble(text := kernel.assembly())
    assert run(text, *inputs) == expected, str(value)


@pytest.mark.parametrize(
    ("value", "count"), [("in0 * 1U + 0U", 1), ("in0 << (in1 & 31U)", 1), ("in0 + 99U", 1)]
)
def test_what_folds_away_costs_nothing(value, count):
    plain = len(mnemonics(generate(start := "out = in0 ^ in1")))
    assert len(mnemonics(generate(f"{start}; out = {value}"))) == plain + count


def test_a_condition_that_folds_away_is_still_one_for_each_lane():
    kernel = KernelBuilder()
    kernel.emit(kernel.conditional(kernel.lane >= 0, "always", lambda: kernel.assign(kernel.out, 1)))
    assert run(kernel.assembly()) == [1] * 64

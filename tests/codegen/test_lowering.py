"""Code generated through terms, against the two evaluators that use none."""

import random

import numpy as np
import pytest

from analyzer import AnalyzerError, expr
from analyzer.codegen import KernelBuilder, generate, parse_program
from analyzer.codegen.meaning import evaluate
from analyzer.codegen.simplifying import Simplifier
from analyzer.expr.evaluation import NoMeaning, evaluate_bits
from analyzer.terms import term as t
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


def computing(program, target="cdna4"):
    """The instructions between the last load and the store, less waits."""
    names = mnemonics(generate(program, target))
    start = max(number for number, name in enumerate(names) if name.startswith("global_load"))
    return [name for name in names[start + 1 : -2] if not name.startswith(("s_wait", "s_nop"))]


@pytest.mark.parametrize(
    ("program", "wanted"),
    [
        ("out = in0 * 1U + 0U", ""),
        ("out = in0 * 4U", "v_lshlrev_b32"),
        ("out = in0 << (in1 & 31U)", "v_lshlrev_b32"),
        ("unused = in0 / in1; out = 7U; out = in0 + 99U", "v_add_u32"),
        ("out = in0 * 4U + in1", "v_lshl_add_u32"),
        ("out = (in0 >> 3U) & 255U", "v_bfe_u32"),
        ("out = in0 < in1 ? in0 : in1", "v_min_u32"),
        ("out = (in0 & in1) | (~in0 & in2)", "v_bfi_b32"),
        ("out = in0; if (in1 & 3U) > 3U then out = 1U endif", ""),
    ],
)
def test_chosen_instructions(program, wanted):
    assert computing(program) == wanted.split()


def test_a_target_has_its_own_choices():
    assert computing("out = in0 ^ in1 ^ in2", "rdna4") == ["v_xor3_b32"]
    assert computing("out = in0 ^ in1 ^ in2", "cdna3") == ["v_xor_b32"] * 2


def test_an_overlay_that_corrects_an_instruction_changes_the_choice(tmp_path):
    (folder := tmp_path / "facts/isa/pseudocode").mkdir(parents=True)
    (folder / "mine.pseudo").write_text(
        "@instruction v_add3_u32\n@erratum A test.\nD0.u32 = S0.u32 - S1.u32 - S2.u32\n"
    )
    assert "v_add3_u32" in generate("out = in0 - in1 - in2", overlays=[tmp_path])
    assert "v_add3_u32" not in generate("out = in0 + in1 + in2", overlays=[tmp_path])


def test_a_division_is_done_once():
    program = "if in0 / in1 > 3U then out = in0 % in1 else out = in0 / in1 + 1U endif"
    assert computing(program).count("v_rcp_iflag_f32") == 1


def test_division_by_constants_at_the_edges():
    divisors = [3, 6, 7, 14, 641, 1000, 2**16, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 7, 2**32 - 8, 2**32 - 1]
    parts = [f"in0 / {each}U; in0 % {each}U; 32'U(32'I(in0) / 32'I({each}U))" for each in divisors]
    parts = [*"; ".join(parts).split("; "), "(in0 >> 9U) / 7U", "(in0 >> 30U) % 3U"]
    program = parse_program("; ".join(f"out = out * 31U + {each}" for each in parts))
    near = [
        edge // each * each + step for each in divisors for edge in (each, 2**31, 2**32) for step in (-1, 0)
    ]
    inputs = np.resize([*near, *(-each for each in near)], (3, 64)) % 2**32
    meant = evaluate(program, "exec", inputs * 0, [inputs], inputs >= 0)
    assert run(generate(program), inputs.ravel(), groups=3) == meant.out.ravel().tolist()


def test_simplified_terms_keep_their_values():
    choose, leaves = random.Random(0), [t.operand(name, 4, True) for name in "ab"]
    operators = sorted(t.BINARY - t.TESTS)

    def term(depth):
        if not depth:
            return choose.choice([*leaves, t.constant(choose.choice([0, 1, 15, choose.randrange(16)]), 4)])
        a, b, c = (term(choose.randrange(depth)) for _ in range(3))
        test = t.binary(choose.choice(sorted(t.TESTS)), a, b)
        others = [t.resize(test, 4), t.select(test, c, term(0)), t.invert(a)]
        return choose.choice(others) if choose.random() < 0.35 else t.binary(choose.choice(operators), a, b)

    for original in (term(3) for _ in range(3000)):
        simplifier = Simplifier()
        simpler = simplifier(original)
        for _ in range(8):
            given = {
                leaf: t.constant(choose.choice([0, 1, 8, 15, choose.randrange(16)]), 4) for leaf in leaves
            }
            assert t.substitute(simpler, given) is t.substitute(original, given), original
            assert t.substitute(original, given).value <= simplifier.highest(simpler)


def test_a_condition_that_folds_away_is_still_one_for_each_lane():
    kernel = KernelBuilder()
    kernel.emit(kernel.conditional(kernel.lane >= 0, "always", lambda: kernel.assign(kernel.out, 1)))
    assert run(kernel.assembly()) == [1] * 64

import itertools
import re

import numpy as np
import pytest

from analyzer.codegen import generate, verify
from analyzer.errors import InputError, LimitError
from tests.codegen.support import assemble, kernel_of, mnemonics, run, try_random_program
from tests.helpers.project import sampled
from tests.helpers.random_conditionals import CONFIGURATIONS, MODES, random_case

EDGES = [
    0,
    1,
    2,
    3,
    7,
    31,
    32,
    33,
    65535,
    65537,
    2**24 + 1,
    2**31 - 1,
    2**31,
    2**31 + 1,
    2**32 - 2,
    2**32 - 1,
]
EVEN = "if lane % 2U == 0U then out = 1U else out = 2U endif"
ADDING = "if (lane + out) % 2U == 0U then out += 1U else out = out * 3U endif"


def waits(text):
    return sum(name.startswith("s_wait") for name in mnemonics(text))


@pytest.mark.parametrize("seed", sampled(range(24), 4))
def test_random_programs(seed):
    try_random_program(seed)


@pytest.mark.parametrize("mode", MODES)
def test_else_lanes_run_unless_the_wave_decides(mode):
    assert run(generate(EVEN, mode=mode))[:4] == ([1, 1, 1, 1] if mode == "branch" else [1, 2, 1, 2])


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("in0 / in1", lambda a, b: a // b if b else 0),
        ("in0 % in1", lambda a, b: a % b if b else 0),
        ("in0 ** in1", lambda a, b: pow(a, b, 2**32)),
        ("in0 << in1", lambda a, b: (a << min(b, 32)) % 2**32),
        ("in0[in1]", lambda a, b: a >> min(b, 32) & 1),
        ("in0 / 7U + in1 % 4294967295U", lambda a, b: (a // 7 + b % (2**32 - 1)) % 2**32),
        ("signext_from_bit(in0, 8U) + in1", lambda a, b: ((a & 127) - (a & 128) + b) % 2**32),
        ("in0; out[15 : 8] = in1", lambda a, b: a & ~0xFF00 | (b & 255) << 8),
        ("in0 + (4000000000U / (1U << 2U)) + (in1 && 1U)", lambda a, b: (a + 10**9 + bool(b)) % 2**32),
    ],
)
def test_operators_at_the_edges(text, meaning):
    pairs = [
        *itertools.product(EDGES, EDGES),
        *np.random.default_rng(1).integers(2**32, size=(256, 2)).tolist(),
    ]
    out = run(generate(f"out = {text}"), *zip(*pairs, strict=True), groups=8)
    assert out == [meaning(*pair) for pair in pairs]


def test_elsif_and_a_mode_for_one_conditional():
    text = """
        if lane == 0U then out = 5U elsif lane == 1U then out = 6U else
            pragma branch do if lane == 2U then out += 7U endif endpragma
        endif"""
    assert run(generate(text))[:4] == [5, 6, 7, 7]


def test_a_scalar_condition_branches_on_scc():
    assert "s_cbranch_scc0" in mnemonics(generate("if 3U > 2U then out = 1U endif", mode="branch"))
    assert "s_cbranch_vccz" in mnemonics(generate(EVEN, mode="branch"))


def test_labels_are_unique_and_locks_are_paired():
    text = generate(f"{ADDING}; {ADDING}", mode="branch-and-exec")
    labels = re.findall(r"^(\w+_Conditional_EXECZ_\w+):", text, re.MULTILINE)
    assert len(set(labels)) == len(labels) == 4
    assert text.count("// Lock") == text.count("// Unlock") == 2


def test_registers_are_freed():
    sizes = [re.findall(r"next_free_.gpr \d+", generate("; ".join([ADDING] * count))) for count in (4, 40)]
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize(("target", "wave"), CONFIGURATIONS)
def test_every_wait_and_nop_is_needed(target, wave):
    program = "if in0 / in1 > 3U then out = in2 else out = in0 < in1 ? 1U : 2U endif"
    lines = generate(program, target, "branch-and-exec", wave=wave).splitlines()
    added = [
        index
        for index, line in enumerate(lines)
        if line.split()[:1] and re.match(r"\s*(s_wait|[sv]_nop)", line)
    ]
    assert added
    for index in added:
        assert kernel_of("\n".join(lines[:index] + lines[index + 1 :])).check(strict=True), lines[index]
    assert waits("\n".join(lines)) < waits(
        generate(program, target, "branch-and-exec", wave=wave, compat=True)
    )


def nest(depth):
    return (
        "".join(f"if lane > {n}U then\n" for n in range(depth)) + "out = 1U" + " else out = 2U endif" * depth
    )


def test_deep_nesting():
    assert run(generate(nest(20)))[19:21] == [2, 1]
    assemble(text := generate(nest(150), mode="branch"))
    assert run(text, groups=3)[::64] == [2, 2, 1]


@pytest.mark.parametrize(
    ("program", "options", "line", "cause"),
    [
        ("out = 1U;\nif lane then out = endif", {}, 2, "expected"),
        ("out = 1U;\nout = lanes", {}, 2, "unknown name lanes; did you mean lane"),
        ("in0 = 1U", {}, 1, "can be assigned to"),
        ("out = 1U;\nout = 64'U(in0) >> 1U", {}, 2, "type u64"),
        ("out = 1.5F", {}, 1, "type f32"),
        ("out = popcount(in0)", {}, 1, "no function popcount"),
        ("out = in32", {}, 1, "at most 32 inputs"),
        ("out = 1U;\nfor i in 0 : 3 do out += 1U endfor", {}, 2, "only assignments"),
        ("out = 1U;\npragma exce do out = 2U endpragma", {}, 2, "did you mean exec"),
        ("// nothing", {}, 0, "no statements"),
        (EVEN, {"mode": "brnach"}, None, "did you mean branch"),
        (EVEN, {"wave": 32}, None, "cdna4 has no wave size 32"),
        (nest(60), {}, 25, "out of scalar registers"),
    ],
)
def test_bad_input(program, options, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        generate(program, **options)
    assert (caught.value.location and caught.value.location.line) == line


def test_limits():
    with pytest.raises(LimitError, match="out of vector registers"):
        kept = [f"out = out * out + lane; x{n} = out" for n in range(300)]
        generate("; ".join([*kept, *(f"out = out * x{n}" for n in range(300))]))
    with pytest.raises(LimitError, match="1,000 conditionals"):
        generate("; ".join([EVEN] * 1001))


def test_constants_are_worked_out_in_advance():
    text = generate("out = 32'U(32'I(4000000000U >> 1U) / -7) % (3U ** 5U) + 32'U(-1 < 0)", "rdna4")
    assert run(text)[0] == -(2 * 10**9 // 7) % 2**32 % 243 + 1
    assert mnemonics(text) == mnemonics(generate("out = 100U", "rdna4"))


@pytest.mark.parametrize("seed", [47, 223])
def test_the_default_has_no_more_waits_than_compat(seed):
    case = random_case(seed)
    texts = [
        generate(case.text, case.target, case.mode, wave=case.wave, compat=each) for each in (False, True)
    ]
    assert waits(texts[0]) <= waits(texts[1])


@pytest.mark.sweep
@pytest.mark.parametrize("target", ["cdna2", "rdna2", "cdna5"])
def test_other_targets(target):
    for case in map(random_case, (3, 4, 5)):
        assemble(text := generate(case.text, target, case.mode))
        assert verify(case.text, text, case.mode).passed

"""The lanes and instructions that rocRoller's ExecuteMaskGeneratorTest.cpp expects."""

import itertools

import pytest

from analyzer.codegen import generate
from tests.codegen.support import assemble, mnemonics, run
from tests.helpers.random_conditionals import CONFIGURATIONS

MASKING = ["exec", "branch_and_exec"]
EVEN, NEVER = "(lane & 1U) == 0U", "lane > 1000U"


def conditional(mode, test, then, otherwise=None):
    return (
        f"pragma {mode} do if {test} then {then} {f'else {otherwise}' if otherwise else ''} endif endpragma"
    )


def first_four(program):
    results = [run(generate(program, target, compat=True)) for target in ("cdna3", "rdna4")]
    assert results[0] == results[1] == results[0][:4] * 16
    return results[0][:4]


@pytest.mark.parametrize(
    ("mode", "test", "has_else", "even", "odd"),
    [
        ("exec", EVEN, False, 1, 0),
        ("exec", EVEN, True, 1, 2),
        ("branch_and_exec", EVEN, False, 1, 0),
        ("branch_and_exec", EVEN, True, 1, 0),
        ("branch_and_exec", NEVER, False, 0, 0),
        ("branch_and_exec", NEVER, True, 2, 2),
    ],
)
def test_one_conditional(mode, test, has_else, even, odd):
    assert first_four(conditional(mode, test, "out = 1U", has_else and "out = 2U")) == [even, odd] * 2


@pytest.mark.parametrize(
    ("outer", "inner", "outer_else", "inner_else"),
    [*itertools.product(MASKING, MASKING, [False, True], [False, True])],
)
def test_nested_in_the_true_body(outer, inner, outer_else, inner_else):
    nested = conditional(inner, "lane % 4U == 0U", "out = 4U", inner_else and "out = 8U")
    odd = 2 if outer == "exec" and outer_else else 0
    two = 8 if inner == "exec" and inner_else else 1
    assert first_four(conditional(outer, EVEN, f"out = 1U; {nested}", outer_else and "out = 2U")) == [
        4,
        odd,
        two,
        odd,
    ]


@pytest.mark.parametrize(
    ("outer", "inner", "inner_else"), [*itertools.product(MASKING, MASKING, [False, True])]
)
def test_nested_in_the_else_body(outer, inner, inner_else):
    nested = conditional(inner, "(lane & 2U) == 0U", "out = 5U", inner_else and "out = 3U")
    three = 3 if inner == "exec" and inner_else else 2
    expected = [1, 5, 1, three] if outer == "exec" else [1, 0, 1, 0]
    assert first_four(conditional(outer, EVEN, "out = 1U", f"out = 2U; {nested}")) == expected


@pytest.mark.parametrize(("target", "wave"), CONFIGURATIONS)
@pytest.mark.parametrize("mode", MASKING)
def test_instructions(target, wave, mode):
    for otherwise in (None, "out = 2U"):
        text = generate(conditional(mode, EVEN, "out = 1U", otherwise), target, wave=wave, compat=True)
        assemble(text)
        assert f"s_and_saveexec_b{wave}" in text
        assert (f"s_andn1_saveexec_b{wave}" in text) == bool(otherwise)
        assert "s_cbranch_scc0" not in text
        assert "s_cbranch_vcc" not in text
        for jumping in ("s_cbranch_execz", "s_branch", "ELSE_Conditional_EXECZ_", "EXIT_Conditional_EXECZ_"):
            assert (jumping in text) == (mode != "exec")


def test_every_jump_waits_for_all_counters():
    program = conditional("branch", EVEN, "out = 1U", "out = 2U")
    assert generate(program, "cdna4", compat=True).count("s_waitcnt vmcnt(0) lgkmcnt(0) expcnt(0)") == 3
    names = mnemonics(generate(program, "rdna4", compat=True))
    jump = names.index("s_branch")
    assert names[jump - 5 : jump] == [
        f"s_wait_{counter}cnt" for counter in ("load", "store", "km", "ds", "exp")
    ]

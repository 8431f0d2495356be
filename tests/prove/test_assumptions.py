"""Peepholes that hold only under assumptions, stores that pass each other, and limits that count work."""

import json
import time

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.expr import parse
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.launching.waves import run_waves
from analyzer.prove import prove
from analyzer.prove.sequences import prove_sequences
from tests.helpers.commands import analyze
from tests.isa.experiments import load

CLAMPED = ("v_add_f32 v0, v1, v2; v_max_f32 v0, 0, v0; v_min_f32 v0, 1.0, v0", "v_add_f32 v0, v1, v2 clamp")
DOUBLED = ("v_mul_f32 v0, v1, v2; v_mul_f32 v0, 2.0, v0", "v_mul_f32 v0, v1, v2 mul:2")
HALVED = ("v_fma_f32 v0, v1, v2, v3; v_mul_f32 v0, 0.5, v0", "v_fma_f32 v0, v1, v2, v3 div:2")
LESSER = (
    "v_cmp_lt_f32 vcc, v1, v2; v_cndmask_b32 v0, v2, v1, vcc; s_mov_b64 vcc, 0",
    "v_min_f32 v0, v1, v2; s_mov_b64 vcc, 0",
)
MATRIX = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]"


def verdict(sides, *assume, isa="cdna4", **options):
    return prove_sequences(*sides, load(isa), assume=assume, **options)


def sweep(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


@pytest.mark.parametrize(
    ("sides", "assume", "isa"),
    [
        (DOUBLED, ["ieee=0", "denormal=flush", "no-signed-zeros"], "cdna4"),
        sweep(HALVED, ["ieee_mode=off", "float_denorm_mode_32=0", "no-signed-zeros"], "cdna4"),
        sweep(DOUBLED, ["denormal=0", "no-signed-zeros"], "rdna4"),
        sweep(CLAMPED, ["dx10_clamp=0", "no-nans"], "cdna4"),
        sweep(LESSER, ["no-nans", "no-signed-zeros"], "cdna4"),
        (("v_mul_lo_u32 v0, v1, 9", "v_mul_u32_u24 v0, 9, v1"), ["v1 < 0x1000000"], "cdna4"),
        (("s_lshr_b32 s0, s1, s2", "s_ashr_i32 s0, s1, s2"), ["s1:i32 >= 0"], "cdna4"),
        (("v_cndmask_b32 v0, v1, v2, vcc", "v_mov_b32 v0, v2"), ["vcc:bool"], "cdna4"),
        (("v_add_f64 v[0:1], v[2:3], 0", "v_mul_f64 v[0:1], v[2:3], 1.0"), ["no-signed-zeros"], "cdna4"),
        (("v_pk_add_f16 v0, v1, 0", "v_mov_b32 v0, v1"), ["no-nans", "no-signed-zeros"], "cdna4"),
    ],
)
def test_a_fold_is_proved_and_needs_each_assumption(sides, assume, isa):
    assert verdict(sides, *assume, isa=isa).proved is True
    needed = [each for each in assume if each != "dx10_clamp=0"]
    for missing in needed:
        assert verdict(sides, *(each for each in assume if each != missing), isa=isa).proved is not True, (
            missing
        )


def test_a_clamp_folds_in_the_default_mode():
    assert verdict(CLAMPED).proved is True


def test_a_counterexample_meets_the_assumptions():
    sides = ("v_mul_lo_u32 v0, v1, 9", "v_mul_u32_u24 v0, 9, v1")
    (place,) = verdict(sides, "v1 > 0x1000000 && v1 < 0x1000002").differing
    assert place.counterexample == {"v1": 0x1000001}
    (place,) = verdict(("v_mul_f32 v0, 1.0, v1", "v_mov_b32 v0, v1"), "denormal=flush, no-nans").differing
    state = {name: np.array(value, np.uint32) for name, value in place.counterexample.items()}
    end = run_waves(
        read_assembly("v_mul_f32 v0, 1.0, v1", isa="cdna4"), state | {"mode": DEFAULT_MODE & ~0xF0}
    )
    assert place.values[0] in end["v0"]
    assert 0 < place.values[1] & 0x7FFFFFFF < 0x800000


def test_the_rounding_mode_counts():
    sides = ("v_sub_f32 v0, v1, v1", "v_mov_b32 v0, 0")
    assert verdict(sides, "no-nans").proved is True
    assert verdict(sides, "no-nans", "round=down").differing[0].values == (0x80000000, 0)


def test_integers_keep_their_sign_bit_without_signed_zeros():
    assert verdict(("v_mov_b32 v0, 0", "v_bfrev_b32 v0, 1"), "no-signed-zeros").proved is False


@pytest.mark.parametrize(
    ("left", "right", "assume"),
    [
        ("a % 16", "a", "a < 16"),
        ("x:f32 + 0.0f", "x:f32", "no-signed-zeros"),
        ("!(x:f32 < 1.0f)", "x:f32 >= 1.0f", "no-nans"),
    ],
)
def test_expressions_take_assumptions_too(left, right, assume):
    assert [prove(parse(left), parse(right), assume=each).proved for each in ([], [assume])] == [False, True]


@pytest.mark.parametrize(
    ("assumption", "cause"),
    [
        ("no-nanns", "unknown assumption"),
        ("iee=0", "did you mean ieee"),
        ("v1 = 3", "written with =="),
        ("round=4", "below 4"),
        ("round=sideways", "takes a number"),
        ("v1 + 1", "is no test"),
        ("v9 < 1", "neither side uses"),
        ("v[0:1] < 1", "give it a type"),
        ("v1 < 1 && v1 > 1", "hold in no state"),
        ("v1 <", "<assumption>:1:"),
    ],
)
def test_a_bad_assumption(assumption, cause):
    result = analyze("equiv", "v_mov_b32 v0, v1", "v_mov_b32 v0, 0", "--prove", "--assume", assumption)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_the_command():
    def proved(*arguments):
        return json.loads(analyze("equiv", *arguments, "--prove", "--format", "json").stdout)["proved"]

    assert proved(*DOUBLED, "--assume", "MODE=0x100, No_Signed_Zeros") is True
    assert proved("a & 15", "a", "--assume", "a < 16") is True
    assert "no inputs" in analyze("equiv", "a", "0", "--prove", "--assume", "a < 0u").stderr
    assert "needs --prove" in analyze("equiv", "a", "a", "--assume", "no-nans").stderr


@pytest.mark.parametrize(
    ("before", "first", "second", "assume", "expected"),
    [
        ("v_mov_b32 v0, s0", "ds_write_b32 v0, v1", "ds_write_b32 v0, v2 offset:4", [], True),
        ("v_mov_b32 v0, s0", "ds_write_b64 v0, v[2:3]", "ds_write_b32 v0, v1 offset:4", [], False),
        ("v_lshlrev_b32 v0, 3, v0", "ds_write_b32 v0, v1", "ds_write_b32 v0, v2 offset:4", [], True),
        # One lane's second address may be another's first.
        ("", "ds_write_b32 v0, v1", "ds_write_b32 v0, v2 offset:4", [], False),
        ("", "ds_write_b32 v0, v1", "ds_write_b32 v0, v2 offset:4", ["v0 % 8 == 0"], True),
        (
            "",
            "global_store_dword v0, v1, s[0:1]",
            "global_store_dword v3, v2, s[0:1]",
            ["v0 < 64", "v3 >= 68"],
            True,
        ),
        ("", "global_store_dword v0, v1, s[0:1]", "ds_write_b32 v0, v2", [], True),
        ("", "s_store_dword s2, s[0:1], 0", "s_store_dword s3, s[0:1], 4", [], True),
        ("", "scratch_store_dword v0, v1, off", "scratch_store_dword v0, v2, off offset:4", [], True),
        ("", "flat_store_dword v[0:1], v2", "ds_write_b32 v3, v4", [], None),
    ],
)
def test_stores_commute_if_they_are_apart(before, first, second, assume, expected):
    sides = (f"{before}; {first}; {second}", f"{before}; {second}; {first}")
    assert verdict(sides, *assume).proved is expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (MATRIX, MATRIX, True),
        (f"{MATRIX}; v_add_u32 v8, v9, v10", f"v_add_u32 v8, v10, v9; s_nop 1; {MATRIX}", True),
        (MATRIX, MATRIX.replace("v[4:5]", "v[8:9]"), False),
        # The copy leaves out the lanes that are off, and the product reads them.
        (
            f"v_mov_b64 v[8:9], v[4:5]; {MATRIX}",
            f"v_mov_b64 v[8:9], v[4:5]; {MATRIX.replace('v[4:5]', 'v[8:9]')}",
            False,
        ),
    ],
)
def test_a_matrix_product_equals_only_itself(left, right, expected):
    assert (verdict((left, right)).proved is True) == expected


def test_the_limit_does_not_look_at_the_clock(monkeypatch):
    """The least limit that suffices is the same when time races, and each time."""
    sides = ("s_mul_i32 s0, s1, 7", "s_lshl_b32 s0, s1, 3; s_sub_u32 s0, s0, s1")
    limits = (0.001, 0.01, 0.05, 0.1, 1)
    answers = [verdict(sides, ignore=["scc"], seconds=each).proved for each in limits]
    assert (answers[0], answers[-1]) == (None, True)
    ticks = iter(range(0, 10**12, 1000))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    assert [verdict(sides, ignore=["scc"], seconds=each).proved for each in limits] == answers


def test_z3_is_stopped_by_its_work():
    found = prove(parse("a * b / c"), parse("(b * (a | c) + b * (a & c) - b * c) / c"), 0.2)
    assert found.proved is None
    assert "time limit of 0.2 s" in found.reason

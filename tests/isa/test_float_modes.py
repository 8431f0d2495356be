"""`reads_mode` against runs under each setting of each field of MODE."""

import re

import numpy as np
import pytest

from analyzer.machine.helpers.mode import DEFAULT_MODE, mode_fields, mode_register
from tests.isa.experiments import Bench, rows, runnable, settings, some

CHANGES = {
    "round": [{"float_round_mode_32": n, "float_round_mode_16_64": n} for n in (1, 2)],
    "denormal": [{"float_denorm_mode_32": 0, "float_denorm_mode_16_64": 0}],
    "ieee": [{"ieee_mode": 0}],
    "dx10_clamp": [{"dx10_clamp": 0}],
    "fp16_overflow": [{"fp16_overflow": 1}],
}
# Some fields only show beside others: CDNA ignores `omod` with IEEE on or denormals kept.
BASES = [{}, {"ieee_mode": 0, "float_denorm_mode_32": 0, "float_denorm_mode_16_64": 0}]


def observed(target, name):
    """The fields that changed a result."""
    variant, found = runnable(target)[name], set()
    for modifiers in settings(variant):
        bench = Bench(target, variant, modifiers, samples=2048)
        for base in BASES if "omod" in modifiers else BASES[:1]:
            start = mode_fields(DEFAULT_MODE) | base
            usual = bench.run({"mode": mode_register(start)})
            for field in CHANGES.keys() - found:
                for change in CHANGES[field]:
                    if start | change == start:
                        change = {key: mode_fields(DEFAULT_MODE)[key] for key in change}
                    other = bench.run({"mode": mode_register(start | change)})
                    if not all(np.array_equal(usual[place], other[place]) for place in usual):
                        found.add(field)
    return found


# The rules know no ranges of values, and so take the safe side with these. By why no run shows a change:
UNSEEN = {
    "it reads whichever field its operand names": (".*", "s_getreg_b32"),
    "the result is never large or small enough for `omod` or `clamp` to round, overflow or flush": (
        "round|denormal|fp16_overflow",
        r"[sv]_(s_)?(sin|cos|exp|log|rcp|rsq|sqrt|frexp_mant|fract|ceil|floor|trunc|rndne|trig_preop|cubeid)_.*"
        r"|v_cvt_(pk_)?(f16|f32|f64|off_f32)_([iu]\d+|ubyte.|f16|f32|[bf]p?f?8)",
    ),
    "it never gives `clamp` a NaN": (
        "dx10_clamp",
        r"v_cvt_.*_([iu]\d+|ubyte.)|v_cubeid_f32|v_trig_preop_f64",
    ),
    "a denormal is lost in the result anyway": (
        "denormal",
        r"v_cvt_(pk|sr)_(fp8|bf8)_f32|v_cvt_(rpi|nearest)_i32_f32|v_dot2_f32_b?f16|v_fma_dx9_zero_f32",
    ),
    "only `omod` asks, which does nothing to it": ("ieee", "v_cvt_pk_bf16_f32"),
    "these inputs do not overflow": ("fp16_overflow", r"v_s?mfmac?_.*|v_(mad|fma)mk_f16"),
}


@pytest.mark.parametrize(
    ("target", "count"),
    [
        ("cdna4", 20),
        pytest.param("cdna4", None, marks=pytest.mark.sweep),
        pytest.param("rdna4", 100, marks=pytest.mark.sweep),
    ],
)
def test_the_fields_that_change_a_result_are_those_that_it_reads(target, count):
    matrices = {name for (name,) in rows(target, "is_matrix")}
    names = some(runnable(target).keys() - matrices, count) + some(matrices, 1 if count else 6)
    seen = {(name, field) for name in names for field in observed(target, name)}
    said = {row for row in rows(target, "reads_mode") if row[0] in names}
    assert seen - said == set()
    unexplained = [
        (name, field)
        for name, field in said - seen
        if not any(
            re.fullmatch(fields, field) and re.fullmatch(whom, name) for fields, whom in UNSEEN.values()
        )
    ]
    assert unexplained == []

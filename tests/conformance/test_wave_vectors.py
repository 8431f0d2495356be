"""The interpreter against tinygrad's single-wave programs, with the register values that they must leave."""

import json
import re
from functools import cache

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.launching.waves import run_waves
from tests.helpers.project import shared

FAMILIES = """sop smem vop1 vop2 vop3 vop3p vopc vopd ds flat global scratch dpp
    rdna4_permlane_var cdna_vop3 cdna_sdwa"""
ARGUMENTS, BUFFER = 0x1_0000_0000, 0x2_0000_0000
SINGLE_DENORMALS = 0x30
# Of a value whose source test has a tolerance.
MAX_ULPS = 2

# The vectors were recorded with denormals flushed, and say that only those marked `flush_denormals` need it.
# This one does too. It wants a NaN for a denormal denominator, which is right only once that is flushed to 0:
# with denormals kept, a NaN there would break LLVM's division (see machine/test_float_instructions.py).
ALSO_NEEDS_FLUSHING = {"vop3.TestDivScale.test_div_scale_f32_denorm_denom"}


@cache
def vectors():
    return [
        json.loads(line) for line in shared("oracles/wave-vectors/vectors.jsonl").read_text().splitlines()
    ]


def of(family):
    return [vector for vector in vectors() if vector["id"].startswith(f"{family}.")]


def run(vector, mode):
    text = "\n".join(vector["asm"])
    registers = {"exec": (1 << vector["lanes"]) - 1, "mode": mode}
    for name, value in vector.get("init", {}).items():
        registers[name] = value if isinstance(value, int) else value + [0] * (vector["wave"] - len(value))
    buffers = {ARGUMENTS: np.array([BUFFER], np.uint64), BUFFER: np.zeros(65536, np.uint8)}
    module = read_assembly(text, vector["id"], vector["isa"], wave=vector["wave"])
    return run_waves(module, registers, buffers=buffers, scratch=65536)


def float_widths(vector):
    return {int(bits) for bits in re.findall(r"_b?f(16|32|64)", " ".join(vector["asm"]))}


def is_close(got, expected, bits):
    """The same floats but for their last places, or both NaN. A double goes by its high word."""
    dtype, infinity = (
        (np.uint16, 0x7C00) if bits == 16 else (np.uint32, 0x7F800000 if bits == 32 else 0x7FF00000)
    )
    magnitude = np.iinfo(dtype).max >> 1
    parts = zip(*np.array([[got], [expected]], np.uint32).view(dtype).tolist(), strict=True)
    return all(
        min(a & magnitude, b & magnitude) > infinity
        or (max(a & magnitude, b & magnitude) < infinity and abs(a - b) <= MAX_ULPS)
        or a == b
        for a, b in parts
    )


def differences(vector, mode):
    """What we give, for each register and lane where that is not what the vector expects."""
    waves, found = run(vector, mode), {}
    for name, values in vector["expect"].items():
        mask = vector.get("mask", {}).get(name, 0xFFFFFFFF)
        results = np.atleast_1d(waves[name][0]).tolist()
        for lane, expected in enumerate(values if isinstance(values, list) else [values]):
            got = results[lane] & mask
            if expected is None or got == expected & mask:
                continue
            if not (vector.get("approx") and any(is_close(got, expected, n) for n in float_widths(vector))):
                found[f"{name}[{lane}]" if isinstance(values, list) else name] = got
    return found


@pytest.mark.parametrize("family", FAMILIES.split())
def test_every_vector_passes_in_the_mode_that_it_was_recorded_in(family):
    found = {vector["id"]: differences(vector, DEFAULT_MODE & ~SINGLE_DENORMALS) for vector in of(family)}
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


def test_keeping_denormals_changes_only_the_vectors_that_need_flushing():
    with_floats = [vector for vector in vectors() if float_widths(vector)]
    marked = {vector["id"] for vector in vectors() if vector.get("flush_denormals")}
    changed = {vector["id"] for vector in with_floats if differences(vector, DEFAULT_MODE)}
    assert changed == marked | ALSO_NEEDS_FLUSHING


def test_no_vector_is_left_out():
    assert sum(len(of(family)) for family in FAMILIES.split()) == len(vectors()) == 771

"""Formulas of helpers against the interpreter's, on inputs at the edge of the denormals."""

import numpy as np
import pytest
import z3

from analyzer.machine.helpers.formats import FloatMode
from analyzer.prove.helper_formulas import Model, exact_formula
from analyzer.terms.term import Signature
from analyzer.trees.dialect import named_type
from analyzer.trees.nodes import Kind
from tests.machine.test_helpers import call

EDGES = [0, 0x8000_0000, 0x7F_FFFF, 0x80_0000, 0x8080_0001, 0x100_0000, 0x3EFF_FFFF, 0x3F7F_FFFE, 0xB380_0000]


@pytest.mark.parametrize(("name", "count"), [("fma_without_denormals", 3), ("without_denormal", 1)])
def test_flushing_agrees(name, count):
    f32 = named_type("f32")
    inputs = np.random.default_rng(0).choice(np.uint32(EDGES), (count, 100 * count))
    results = call(name, "f32 " * (count + 1), *inputs.view(np.float32)).view(np.uint32)
    for given, result in zip(inputs.T.tolist(), results.tolist(), strict=True):
        formula = exact_formula(Signature(name, (f32,) * count, f32), [z3.BitVecVal(x, 32) for x in given])
        assert z3.simplify(formula).as_long() == result, given


@pytest.mark.parametrize(
    ("name", "count"), [("add", 2), ("sub", 2), ("mul", 2), ("fma", 3), ("lt", 2), ("floor", 1), ("ldexp", 2)]
)
@pytest.mark.parametrize("mode", [0x00, 0x11, 0x22, 0x33, 0x03])
def test_arithmetic_agrees_under_each_mode(name, count, mode):
    """The low digit of the mode is the rounding of f32, and the high one its denormals."""
    types = ["f32", "i32"] if name == "ldexp" else ["f32"] * count
    result = "u1" if name == "lt" else "f32"
    generator = np.random.default_rng(mode)
    inputs = generator.choice(np.uint32([*EDGES, 0x7F7F_FFFF, 0xFF_FFFF, 0x3F00_0000]), (count, 60))
    if name == "ldexp":
        inputs[1] = generator.choice(np.int32([-2, -1, 1, 2]), 60).view(np.uint32)
    values = [
        each.view(np.float32 if type == "f32" else np.int32) for each, type in zip(inputs, types, strict=True)
    ]
    kind = Kind[name.upper()]
    with np.errstate(all="ignore"):
        results = call(kind, " ".join([*types, result]), *values, mode=mode)
    signature = Signature(name, tuple(map(named_type, types)), named_type(result))
    for given, wanted in zip(inputs.T.tolist(), results.view(f"u{results.itemsize}").tolist(), strict=True):
        formula = exact_formula(signature, [z3.BitVecVal(x, 32) for x in given], Model(FloatMode.of(mode)))
        assert z3.simplify(formula).as_long() == wanted, list(map(hex, given))

"""Formulas of helpers against the interpreter's, on inputs at the edge of the denormals."""

import numpy as np
import pytest
import z3

from analyzer.prove.helper_formulas import exact_formula
from analyzer.sema.dialect import named_type
from analyzer.terms.term import Signature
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

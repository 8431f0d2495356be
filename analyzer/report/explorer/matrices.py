"""Where each element of a matrix operand is, from the layouts that the interpreter uses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from analyzer.errors import AnalyzerError
from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.semantics import Semantics
from analyzer.machine.helpers.layouts import read_layout
from analyzer.terms import term as t
from analyzer.terms.flatten import flatten

# Each matrix with the position of its value among a product's arguments, and its axes.
_MATRICES = (("A", 3, "bik"), ("B", 6, "bkj"), ("C", 0, "bij"), ("D", 0, "bij"))


def layouts(semantics: Semantics, variant: Variant) -> Iterator[dict[str, Any]]:
    """With no modifiers. A place, lane * items + item, is `origin` plus a step for each bit of each axis."""
    try:
        product, result = _product(semantics, variant)
    except (AnalyzerError, StopIteration):
        return
    for name, position, axes in _MATRICES:
        value, format, text = product.args[position : position + 3]
        read = (each.value for each in t.in_order([value]) if each.op is t.Op.OPERAND)
        role = result if name == "D" else next(read, None)
        bits = re.search(r"\d+", str(format.value))
        if not role or not bits or text.op is not t.Op.CONSTANT:
            continue
        layout = read_layout(text.value, axes, value.bits // int(bits[0]))
        places = layout.gather(np.arange(layout.lanes * layout.items).reshape(1, layout.lanes, -1))[0]
        origin = int(places.flat[0])
        lines = (places[:, 0, 0], places[0, :, 0], places[0, 0, :])
        yield {
            "name": name,
            "role": role,
            "wave": variant.wave,
            "format": str(format.value).split()[0],
            "bits": int(bits[0]),
            "axes": axes[1:],
            "is_sparse": name == "A" and product.value.name.startswith("sparse"),
            "items": layout.items,
            "origin": origin,
            "steps": [
                [int(line[1 << bit]) - origin for bit in range(len(line).bit_length() - 1)] for line in lines
            ],
        }


def _product(semantics: Semantics, variant: Variant) -> tuple[t.Term, str]:
    """The call, and the role that takes its result."""
    bound = semantics.bound(variant)
    flat = flatten(
        bound.body,
        is_vector=bound.is_vector,
        wave=variant.wave,
        state=semantics.vocabulary.state,
        operands={each.name: t.operand(each.name, 32 * each.registers, True) for each in variant.operands},
        fields={},
    )
    return next(
        (part, write.place.value)
        for write in flat.writes
        for part in t.in_order([write.value])
        if part.op is t.Op.CALL and part.value.name.endswith(("matrix_product", "scaled_product"))
    )

"""A helper with few bits of input needs no second definition: NumPy makes a table of all its results."""

from __future__ import annotations

from functools import cache

import numpy as np

from analyzer.machine.compile.numpy_source import RUNTIME, Source
from analyzer.machine.helpers import FloatMode
from analyzer.machine.native.ir import Value
from analyzer.machine.runtime import arrays
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

_MOST_BITS = 16
_KEY = t.operand("key", _MOST_BITS, varying=True)


def looked_up(term: Term, given: list[Value], mode: FloatMode) -> Value | None:
    """`given` has the values of the term's arguments."""
    if not 0 < sum(each.bits for each in term.args if each.op is not Op.CONSTANT) <= _MOST_BITS:
        return None
    code, arguments, low = given[0].code, [], 0
    key = code.constant(0, "i32")
    for argument, value in zip(term.args, given, strict=True):
        if argument.op is not Op.CONSTANT:
            argument = t.bitcast(t.extract(_KEY, low, argument.bits), argument.type)
            key, low = key | value.resize(32) << low, low + argument.bits
        arguments.append(argument)
    table = _results(Term(term.op, term.type, tuple(arguments), term.value), low, mode)
    keys = [key.lane(lane) for lane in range(key.lanes)] or [key]
    found = [
        (each.resize(64) * table.itemsize + table.ctypes.data).load(f"i{8 * table.itemsize}") for each in keys
    ]
    return code.joined(found) if key.lanes else found[0]


@cache  # Native code holds the address.
def _results(term: Term, bits: int, mode: FloatMode) -> arrays.Value:
    source = Source(dict(RUNTIME), mode, 32, {_KEY: "key"}.get)
    source.lines.append(f"return {source.name(t.raw(term))}")
    function = source.define("def made(key):\n" + "".join(f"    {line}\n" for line in source.finished()))
    with np.errstate(all="ignore"):
        return np.ascontiguousarray(
            arrays.spread(function(np.arange(1 << bits, dtype=np.uint16)[None]), (1, 1 << bits))
        )

"""One operation of a term by itself, and its value on plain arrays, by the interpreter's own code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from analyzer.compare.values.graph import placeholder, plain_type
from analyzer.machine.compile.numpy_source import RUNTIME, Source
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term


def operands_of(term: Term) -> list[Term]:
    """Its arguments, less the strings."""
    return [each for each in term.args if each.type.base != "S"]


@lru_cache(maxsize=65536)
def primitive(term: Term) -> Term:
    """The term's own operation on placeholders, from raw bits to raw bits."""
    numbers = iter(range(len(term.args)))
    arguments = [
        each if each.type.base == "S" else t.bitcast(placeholder(next(numbers), each.bits), each.type)
        for each in term.args
    ]
    if term.op is Op.SELECT:
        return t.select(*map(t.raw, arguments))
    return t.raw(Term(term.op, term.type, tuple(arguments), term.value))


def operation_of(template: Term) -> Term:
    return template.args[0] if template.op is Op.BITCAST else template


@lru_cache(maxsize=65536)
def widths(template: Term) -> tuple[int, ...]:
    """Of its placeholders, in order."""
    found = {int(each.value): each.bits for each in t.in_order([template]) if each.op is Op.OPERAND}
    return tuple(found[number] for number in range(len(found)))


@lru_cache(maxsize=16384)
def _function(template: Term, mode: FloatMode) -> Callable[..., Value]:
    source = Source(dict(RUNTIME), mode, 0, lambda term: f"p{term.value}" if term.op is Op.OPERAND else None)
    source.lines.append(f"return {source.name(template)}")
    parameters = ", ".join(f"p{number}" for number in range(len(widths(template))))
    return source.define(
        f"def made({parameters}):\n" + "".join(f"    {line}\n" for line in source.finished())
    )


def computed(template: Term, mode: FloatMode, operands: Sequence[Value]) -> Value:
    """The result may have fewer elements than the operands, as long as it broadcasts."""
    result = _function(template, mode)(*operands)
    return result if result.dtype == (type := plain_type(template.bits)) else result.astype(type)


def computed_flat(template: Term, mode: FloatMode, operands: Sequence[Value]) -> Value:
    """For flat arrays of one length."""
    result = computed(template, mode, [each[None, :] for each in operands])
    return np.broadcast_to(result, (1, len(operands[0])))[0]

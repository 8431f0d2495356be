"""A value from the text of a cell, in a fact file or a table."""

from __future__ import annotations

import json
import math
import re

from analyzer.datalog.language.functors import MAX_INTEGER_BITS, MAX_RECORD_LENGTH
from analyzer.datalog.language.scopes import Parts
from analyzer.datalog.language.syntax import NIL, RECORD, Column, Record, Value, as_written
from analyzer.errors import InputError, LimitError

_OPENING = re.compile(r"\s*(?:(nil)|(\[)|(\$[\w?.]+)\s*(\()?)")
_QUOTED = r'\s*("(?:[^"\\]|\\.)*+")|'
_FIELD = {"]": re.compile(_QUOTED + r"\s*([^,\]]*)"), ")": re.compile(_QUOTED + r"\s*([^,)]*)")}
_MARK = re.compile(r"\s*(.?)")


def read_value(text: str, type: str, program: Parts) -> Value:
    """The cause of an error reads on from the name of the column."""
    base = program.base(type)
    return _record(text, type, program) if base == RECORD else read_plain(text, base)


def read_plain(text: str, base: str) -> Value:
    if base == "symbol":
        return text
    try:
        if base == "float" and math.isfinite(real := float(text)):
            return real + 0.0
        digits = text.removesuffix(".0").removesuffix("u" * (base == "unsigned"))
        number = int(digits, 0 if "x" in text.lower() or "0b" in text else 10)
        if number.bit_length() > MAX_INTEGER_BITS:
            raise LimitError(f"is wider than the limit of {MAX_INTEGER_BITS:,} bits")
        if base == "number" or (base == "unsigned" and number >= 0):
            return number
    except ValueError:
        pass
    wanted = {"float": "a finite float", "unsigned": "a whole number of 0 or more"}.get(
        base, "a whole number"
    )
    raise InputError(f"needs {wanted}, not {text[:40]!r}")


def _record(text: str, type: str, program: Parts) -> Value:
    """On a stack of its own, as lists nest deeper than Python's."""
    if len(text) > MAX_RECORD_LENGTH:
        raise LimitError(f"is longer than the limit of {MAX_RECORD_LENGTH:,} characters")
    misfit = InputError(f"needs a value of type {as_written(type)}, not {text[:40]!r}")
    # Each record that is open: its tag, its fields, those that were read, and what closes it.
    stack: list[tuple[str, tuple[Column, ...], list[Value], str]] = [("", (Column("", type),), [], "")]
    at = 0
    while True:
        tag, fields, values, closing = stack[-1]
        if values or not fields:
            mark = _MARK.match(text, at)
            if not mark or mark[1] != ("," if len(values) < len(fields) else closing):
                raise misfit
            at = mark.end()
            if len(values) == len(fields):
                if not tag:
                    return values[0]
                stack.pop()
                stack[-1][2].append(Record.of(tag, tuple(values)))
                continue
        wanted = fields[len(values)].type
        if program.base(wanted) != RECORD:
            found = _FIELD[closing].match(text, at)
            assert found
            try:
                cell = json.loads(found[1], strict=False) if found[1] else found[2].rstrip()
            except ValueError:
                raise misfit from None
            values.append(read_plain(cell, program.base(wanted)))
        elif found := _OPENING.match(text, at):
            opened, closing = found[3] or RECORD, "]" if found[2] else ")" if found[4] else ""
            if (inner := program.fields(wanted, opened)) is None or (inner and found[3] and not closing):
                raise misfit
            if closing:
                stack.append((opened, inner, [], closing))
            else:
                values.append(NIL if found[1] else Record.of(opened))
        else:
            raise misfit
        at = found.end()

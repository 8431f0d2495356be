"""Macro definitions, the arguments of a call, and substitution."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from analyzer.asm.expressions import NAME
from analyzer.asm.model import Line
from analyzer.errors import InputError, LimitError

MAX_LINE_LENGTH = 100_000

_ARGUMENT_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\s+|[\w.$@\\]+|.')
_ALTERNATE_TOKEN = re.compile(r"<[^<>]*>|" + _ARGUMENT_TOKEN.pattern)
_OPERATORS = frozenset("+-*/%|&^~!<>=")
_PARAMETER = re.compile(rf"({NAME})(?::(req|vararg))?(?:\s*=\s*(.*))?")
_NAMED = re.compile(rf"({NAME})\s*=(?!=)\s*(.*)")
_REFERENCE = re.compile(r"\\(\(\)|[@+]|[\w.$]+)")
_ALTERNATE_REFERENCE = re.compile(r"\\(\(\)|[@+]|[\w.$]+)&?|([\w.$]+)&?")


class Parameter(NamedTuple):
    name: str
    qualifier: str
    default: str


class Macro(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    body: Sequence[Line]

    def bind(self, text: str, evaluate: Callable[[str], int] | None) -> dict[str, str]:
        """Each parameter's text in a call. `evaluate` is given under `.altmacro`, for `%expression`."""
        names = [parameter.name for parameter in self.parameters]
        values: dict[str, str] = {}
        for position, (start, argument) in enumerate(split_arguments(text, bool(evaluate))):
            if (named := _NAMED.fullmatch(argument)) and named[1] in names:
                values[named[1]] = _unquoted(named[2], evaluate)
            elif position >= len(names):
                raise InputError(f"the macro {self.name} takes {len(names)} arguments at most")
            elif self.parameters[position].qualifier == "vararg":
                values[names[position]] = text[start:]
                break
            else:
                values[names[position]] = _unquoted(argument, evaluate)
        for name, qualifier, default in self.parameters:
            if not values.get(name):
                if qualifier == "req":
                    raise InputError(f"the macro {self.name} needs a value for {name}")
                values[name] = default
        return values


def define_macro(header: str, body: Sequence[Line]) -> Macro:
    found = re.match(rf"({NAME})[\s,]*", header)
    if not found:
        raise InputError(".macro needs a name")
    parameters = []
    for _, text in split_arguments(header[found.end() :]):
        parameter = _PARAMETER.fullmatch(text)
        if not parameter:
            raise InputError(f"cannot read the macro parameter {text[:40]!r}")
        parameters.append(Parameter(parameter[1], parameter[2] or "", _unquoted(parameter[3] or "", None)))
    return Macro(found[1], tuple(parameters), body)


def split_arguments(text: str, is_alternate: bool = False) -> list[tuple[int, str]]:
    """Each argument with its start. Commas part them, and so do spaces that are not beside an operator."""
    arguments: list[tuple[int, str]] = []
    start = depth = 0
    previous = ""
    for found in (_ALTERNATE_TOKEN if is_alternate else _ARGUMENT_TOKEN).finditer(text):
        token = found[0]
        if token.isspace():
            continue
        is_operator = token in _OPERATORS and not (is_alternate and token == "%")
        follows_space = previous and text[found.start() - 1].isspace() and previous not in _OPERATORS
        if depth == 0 and (token == "," or (follows_space and not is_operator)):
            arguments.append((start, text[start : found.start()].strip()))
            start = found.end() if token == "," else found.start()
        depth = max(0, depth + (token in "([") - (token in ")]"))
        previous = "" if token == "," else token
    if text[start:].strip():
        arguments.append((start, text[start:].strip()))
    return arguments


def substitute(body: Sequence[Line], values: Mapping[str, str], is_alternate: bool = False) -> list[Line]:
    """`values` also holds the counters `@` and `+`."""
    pattern = _ALTERNATE_REFERENCE if is_alternate else _REFERENCE
    room = 0

    def replacement(found: re.Match[str]) -> str:
        nonlocal room
        name = found[1] or found[2]
        value = values.get(name)
        if value is None:
            head, dot, tail = name.partition(".")
            if found[1] and head in values:
                value = values[head] + dot + tail
            else:
                return "" if name == "()" else found[0]
        room -= len(value)
        if room < 0:
            raise LimitError(f"a macro makes a line of more than {MAX_LINE_LENGTH:,} characters")
        return value

    lines = []
    for line in body:
        if is_alternate or "\\" in line.text:
            room = MAX_LINE_LENGTH - len(line.text)
            line = Line(pattern.sub(replacement, line.text), line.comment, line.location)
        lines.append(line)
    return lines


def _unquoted(argument: str, evaluate: Callable[[str], int] | None) -> str:
    if evaluate and argument.startswith("%"):
        return str(evaluate(argument[1:]))
    is_quoted = argument[:1] == argument[-1:] == '"' or (evaluate and argument[:1] + argument[-1:] == "<>")
    return argument[1:-1] if is_quoted else argument

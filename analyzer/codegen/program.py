"""A program for `gen`: assignments and conditionals in the pseudocode dialect, over `u32` variables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analyzer.codegen.integer_trees import typed
from analyzer.codegen.modes import mode_named
from analyzer.errors import InputError, LimitError, Location, did_you_mean
from analyzer.support.signatures import checked
from analyzer.trees.desugar import desugar
from analyzer.trees.nodes import U32, Kind, Node, cast, identifier, literal
from analyzer.trees.parser import Source, parse
from analyzer.trees.printer import to_line
from analyzer.trees.types import TreeError, condition, convert, type_of

MAX_INPUTS = 32
MAX_CONDITIONALS = 1000

_INPUT = re.compile(r"in(0|[1-9][0-9]{0,8})")
_OPENS_ARM = re.compile(r'//[^\n]*|"[^"]*"|\b(if|elsif)\b')


@dataclass(frozen=True)
class Assignment:
    name: str
    value: Node
    text: str


@dataclass(frozen=True, eq=False)
class Conditional:
    """`mode` is None where no pragma chose one, and `otherwise` where there is no else."""

    test: Node
    then: Sequence[Statement]
    otherwise: Sequence[Statement] | None
    mode: str | None
    line: int
    text: str


Statement = Assignment | Conditional


@dataclass(frozen=True)
class Program:
    name: str
    statements: Sequence[Statement]
    inputs: int  # One more than the highest that is named.
    variables: tuple[str, ...]  # `out` and the program's own.

    def walk(self) -> Iterator[Statement]:
        """Every statement, in the order of the text."""
        pending = list(reversed(self.statements))
        while pending:
            yield (statement := pending.pop())
            if isinstance(statement, Conditional):
                pending += reversed([*statement.then, *(statement.otherwise or ())])

    @property
    def conditionals(self) -> list[Conditional]:
        return [statement for statement in self.walk() if isinstance(statement, Conditional)]

    @property
    def expressions(self) -> list[Node]:
        return [each.test if isinstance(each, Conditional) else each.value for each in self.walk()]


@checked
def parse_program(text: str, name: str = "<program>") -> Program:
    source = Source(text, name)
    reader = _Reader(source)
    try:
        statements = reader.statements(desugar(parse(source)), None)
    except TreeError as error:
        raise source.error_at(error.node, str(error)) from None
    if not statements:
        raise InputError("the program has no statements", Location(name))
    return Program(name, statements, reader.inputs, tuple(reader.variables))


class _Reader:
    def __init__(self, source: Source) -> None:
        self.inputs = 0
        self.variables = ["out"]
        self.types = {"lane": U32, "out": U32}
        # Equal subtrees are one node, so a conditional's line comes from its turn in the text.
        starts = [match.start() for match in _OPENS_ARM.finditer(source.text) if match[1]]
        if len(starts) > MAX_CONDITIONALS:
            cause = f"a program has at most {MAX_CONDITIONALS:,} conditionals"
            raise source.error(cause, starts[MAX_CONDITIONALS], LimitError)
        self.lines = (source.text.count("\n", 0, start) + 1 for start in starts)

    def statements(self, node: Node, mode: str | None) -> list[Statement]:
        match node.kind, node.children:
            case Kind.SEQ, parts:
                return [statement for part in parts for statement in self.statements(part, mode)]
            case Kind.PRAGMA, (name, body):
                try:
                    mode = mode_named(name.value)
                except InputError as error:
                    raise TreeError(error.cause, node) from None
                return self.statements(body, mode)
            case Kind.IF, parts:
                return [self.conditional(parts, mode)]
            case Kind.ASSIGN, (target, value):
                return [self.assignment(target, value, node)]
            case Kind.DECLARE, (name, *_) if name.type == U32:
                self.declare(name)
                return []
            case Kind.COMMENT, _:
                return []
        raise TreeError("a program has only assignments, conditionals and u32 variables", node)

    def conditional(self, parts: Sequence[Node], mode: str | None) -> Conditional:
        line, (test, body, *rest) = next(self.lines), parts
        typed_test = condition(self.expression(test))
        then = self.statements(body, mode)
        if len(rest) > 1:
            otherwise: Sequence[Statement] | None = [self.conditional(rest, mode)]
        else:
            otherwise = self.statements(rest[0], mode) if rest else None
        return Conditional(typed_test, then, otherwise, mode, line, to_line(test))

    def assignment(self, target: Node, value: Node, whole: Node) -> Assignment:
        result, name = convert(self.expression(value), U32), target
        while name.kind in (Kind.CAST, Kind.ARRAYDEREF, Kind.ARRAYSLICE, Kind.ARRAYSLICESIZE):
            name = name.children[0]
        if name.kind is not Kind.ID or name.value == "lane" or _INPUT.fullmatch(name.value):
            raise TreeError("only out and the program's own variables can be assigned to", target)
        self.declare(name)
        if type_of(self.expression(target)).bits != 32 or target.uncast is not name:
            result = self.expression(_merged(self.expression(target), name, value))
        return Assignment(name.value, convert(result, U32), to_line(whole))

    def declare(self, name: Node) -> None:
        if name.value not in self.types and not _INPUT.fullmatch(name.value):
            self.types[name.value] = U32
            self.variables.append(name.value)

    def expression(self, node: Node) -> Node:
        for part in node.walk():
            if part.kind is Kind.INSTOPERAND:
                raise TreeError("this names an instruction's operand, which a program does not have", part)
            if part.kind is Kind.CALL:
                raise TreeError(f"there is no function {part.value}", part)
            if part.kind is Kind.ID and part.value not in self.types:
                self.new_input(part)
        return typed(node, self.types)

    def new_input(self, name: Node) -> None:
        if not (match := _INPUT.fullmatch(name.value)):
            hint = did_you_mean(name.value, [*self.types, "in0", "in1"])
            raise TreeError(f"unknown name {name.value}{hint}", name)
        if int(match[1]) >= MAX_INPUTS:
            raise TreeError(f"a program has at most {MAX_INPUTS} inputs, up to in{MAX_INPUTS - 1}", name)
        self.inputs = max(self.inputs, int(match[1]) + 1)
        self.types[name.value] = U32


def _merged(part: Node, name: Node, value: Node) -> Node:
    """The whole variable, once `value` is put in the typed `part` of it."""
    ones = literal((1 << type_of(part).bits) - 1, U32)
    start = literal(0, U32)
    while part.children:
        if part.kind is not Kind.CAST:
            start = Node(Kind.ADD, (start, cast(part.children[1], U32)))
        part = part.children[0]
    kept = Node(Kind.AND, (identifier(name.value), Node(Kind.BITNEG, (Node(Kind.SHL, (ones, start)),))))
    return Node(Kind.OR, (kept, Node(Kind.SHL, (Node(Kind.AND, (cast(value, U32), ones)), start))))

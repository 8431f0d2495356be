"""The wave state, memory spaces, helpers and functions that a target's pseudocode can name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from analyzer.errors import InputError, did_you_mean
from analyzer.isa.binding.binder import Binder, written_name
from analyzer.isa.binding.names import Names
from analyzer.isa.patterns import expand_braces
from analyzer.isa.sources.pseudocode_files import Entry
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge, Row
from analyzer.trees.desugar import desugar
from analyzer.trees.dialect import named_type
from analyzer.trees.expressions import Helper
from analyzer.trees.nodes import Kind, Node, Type, identifier, sequence
from analyzer.trees.parser import Source, parse, parse_expression
from analyzer.trees.typer import MAX_CALL_DEPTH, type_function
from analyzer.trees.types import TreeError

_STATE_KINDS = ("register", "memory", "file")


class Vocabulary:
    """`instruction_body` gives the raw tree of a mnemonic, which the text can call like a function."""

    def __init__(
        self,
        target: Target,
        knowledge: Knowledge,
        entries: Iterable[Entry],
        instruction_body: Callable[[str], Node | None],
    ) -> None:
        self.names = Names(target, knowledge)
        self.state: dict[str, Type] = {}
        self.spaces: dict[str, Type] = {}
        for row in knowledge.table("state", ("name", "kind", "type", "length")):
            if row["kind"] not in _STATE_KINDS:
                raise row.error(f"unknown kind {row['kind']}{did_you_mean(row['kind'], _STATE_KINDS)}")
            type = _type(row, "type")._replace(length=row.number("length"))
            (self.state if row["kind"] == "register" else self.spaces)[row["name"]] = type
        self.helpers = {
            name: _helper(row)
            for row in knowledge.table("helpers", ("names", "arguments", "result", "effect"))
            for word in row.words("names")
            for name in expand_braces(word)
        }
        self.idle_effects = {
            row["effect"]: row["changes"] for row in knowledge.table("idle_effects", ("effect", "changes"))
        }
        self._definitions = {
            entry.heading.partition("(")[0].strip(): entry for entry in entries if entry.kind == "function"
        }
        for name in self._definitions:
            self.helpers.pop(name, None)
        self._instruction_body = instruction_body
        self._functions: dict[tuple[str, tuple[Type, ...]], Node | None] = {}
        self._open: list[str] = []
        self.typed: dict[Hashable, Node] = {}

    def function_names(self) -> Iterable[str]:
        return self._definitions

    def function(self, name: str, arguments: tuple[Type, ...]) -> Node | None:
        if (name, arguments) not in self._functions:
            if name in self._open or len(self._open) == MAX_CALL_DEPTH:
                raise TreeError(
                    f"{name} calls itself, or calls nest over {MAX_CALL_DEPTH} deep", identifier(name)
                )
            self._open.append(name)
            try:
                self._functions[name, arguments] = self._type(name, arguments)
            finally:
                self._open.pop()
        return self._functions[name, arguments]

    def _type(self, name: str, arguments: tuple[Type, ...]) -> Node | None:
        if entry := self._definitions.get(name):
            try:
                return self._specialise(_parameters(entry), parse(entry.source), arguments)
            except TreeError as error:
                raise entry.source.error_at(error.node, str(error)) from None
        if not (body := self._instruction_body(name)):
            return None
        as_locals = body.rewrite(
            lambda node: identifier(written_name(node)) if node.kind is Kind.INSTOPERAND else None
        )
        # Lower case keeps the names table, which is about operands, away from them.
        renamed = as_locals.rewrite(
            lambda node: identifier(node.value.lower()) if node.value in ("S0", "S1", "S2", "D0") else None
        )
        parameters = [identifier(f"s{number}") for number in range(len(arguments))]
        return self._specialise(
            parameters, sequence(renamed, Node(Kind.RETURN, (identifier("d0"),))), arguments
        )

    def _specialise(self, parameters: Iterable[Node], body: Node, arguments: tuple[Type, ...]) -> Node:
        bound = Binder(self.names, None).bind(desugar(body))
        return type_function(Node(Kind.LAMBDA, (*parameters, bound)), arguments, self, lenient=False)


def _parameters(entry: Entry) -> tuple[Node, ...]:
    heading = parse_expression(Source(entry.heading, entry.location.file, entry.location.line))
    if heading.kind is not Kind.CALL or any(part.kind is not Kind.ID for part in heading.children):
        raise InputError("expected @function name(parameter, ...)", entry.location)
    return heading.children[1:]


def _type(row: Row, column: str) -> Type:
    if not (type := named_type(row[column])):
        raise row.error(f"column {column} needs a type such as u32, not {row[column]!r}")
    return type


def _helper(row: Row) -> Helper:
    result = None if row["result"] == "-" else "first" if row["result"] == "first" else _type(row, "result")
    effect = "".join(row.words("effect")[:1])
    if row["arguments"] == "float":
        return Helper(1, result, effect, ignores_widening=True)
    return Helper(None if row["arguments"] == "any" else row.number("arguments"), result, effect)

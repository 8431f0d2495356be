"""The control flow of a body run on symbols: both arms of a branch are run, and their values joined."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from analyzer.terms import term as t
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import FALSE, TRUE, Op, Term
from analyzer.trees.nodes import Kind, Node

MAX_ITERATIONS = 20_000  # Of all the loops in one body.
MAX_OPEN_ITERATIONS = 256  # Of one loop whose end depends on the inputs.

_LEAVING = (Kind.BREAK, Kind.CONTINUE, Kind.RETURN)


class Key(NamedTuple):
    """A variable. `kind` is `local`, `place`, `lanes` (the bits given to `mask[laneId]`), or `flow`."""

    kind: str
    name: str | Term
    depth: int = 0


@cache
def _flow_key(name: str, depth: int) -> Key:
    return Key("flow", name, depth)


class Flow(ABC):
    """`path` is the condition for reaching this statement, and `mask` the lanes that its writes apply to."""

    def __init__(self, mask: Term) -> None:
        self.values: dict[Key, Term] = {}
        self.path, self.mask = TRUE, mask
        self.depth = 0  # Of calls.
        self.iterations = 0

    @abstractmethod
    def value(self, node: Node) -> Term: ...

    @abstractmethod
    def assign(self, target: Node, source: Node) -> None: ...

    def statement(self, node: Node) -> None:
        parts = node.children
        match node.kind:
            case Kind.SEQ:
                self.sequence(parts)
            case Kind.ASSIGN:
                self.assign(*parts)
            case Kind.IF:
                self.conditional(parts)
            case Kind.FOR:
                self.statement(parts[0])
                self.loop(parts[1], parts[3], parts[2])
            case Kind.WHILE:
                self.loop(parts[0], parts[1], None)
            case Kind.BREAK | Kind.CONTINUE | Kind.RETURN:
                if parts:
                    self.values[self.flow("result")] = self.value(parts[0])
                self.values[self.flow(node.kind)] = TRUE
            case Kind.PRAGMA:
                outer, self.mask = self.mask, TRUE if parts[0].value == "all_lanes" else self.mask
                self.statement(parts[1])
                self.mask = outer
            case _:
                self.value(node)

    def flow(self, name: str) -> Key:
        return _flow_key(name, self.depth)

    def has_left(self) -> Term:
        left = FALSE
        for kind in _LEAVING:
            if (flag := self.values.get(self.flow(kind), FALSE)) is not FALSE:
                left = t.either(left, flag)
        return left

    def unless_left(self, left: Term, rest: Callable[[], None]) -> None:
        def carry_on() -> None:
            for kind in _LEAVING:
                self.values.pop(self.flow(kind), None)
            rest()

        self.branch(t.invert(left), carry_on)

    def sequence(self, parts: Sequence[Node]) -> None:
        for number, part in enumerate(parts, 1):
            self.statement(part)
            if (
                part.kind is not Kind.ASSIGN
                and number < len(parts)
                and (left := self.has_left()) is not FALSE
            ):
                rest = parts[number:]
                self.unless_left(left, lambda: self.sequence(rest))  # noqa: B023
                return

    def conditional(self, parts: Sequence[Node]) -> None:
        if len(parts) > 1:
            self.branch(
                self.value(parts[0]), lambda: self.statement(parts[1]), lambda: self.conditional(parts[2:])
            )
        elif parts:
            self.statement(parts[0])

    def branch(self, test: Term, yes: Callable[[], None], no: Callable[[], None] = lambda: None) -> None:
        if test.op is Op.CONSTANT:
            (yes if test.value else no)()
            return
        before, path = self.values, self.path
        self.values, self.path = dict(before), t.both(path, test)
        yes()
        taken, self.values, self.path = self.values, before, t.both(path, t.invert(test))
        no()
        self.path = path
        for key, some in {**self.values, **taken}.items():
            first, second = taken.get(key), self.values.get(key)
            if first is not second:
                absent = self.initial(key, some)
                self.values[key] = t.select(test, first or absent, second or absent)

    def initial(self, key: Key, like: Term) -> Term:
        if key.kind == "place" and isinstance(key.name, Term):
            return key.name
        return like if key.kind == "flow" and key.name == "result" else Term(Op.CONSTANT, like.type, (), 0)

    def loop(self, test: Node, body: Node, step: Node | None) -> None:
        def advance(opened: int) -> None:
            if step:
                self.statement(step)
            iterate(opened)

        def iterate(opened: int, is_entered: bool = False) -> None:
            if opened > MAX_OPEN_ITERATIONS:
                raise FlattenError(
                    f"a loop may run more than {MAX_OPEN_ITERATIONS} times, depending on its inputs"
                )
            while is_entered or (going := self.value(test)) is TRUE:
                is_entered = False
                self.iterations += 1
                if self.iterations > MAX_ITERATIONS:
                    raise FlattenError(f"its loops run more than {MAX_ITERATIONS} times")
                self.statement(body)
                self.values.pop(self.flow(Kind.CONTINUE), None)
                if (left := self.has_left()) is not FALSE:
                    self.unless_left(left, lambda: advance(opened + 1))
                    return
                if step:
                    self.statement(step)
            self.branch(going, lambda: iterate(opened + 1, is_entered=True))

        iterate(0)
        self.values.pop(self.flow(Kind.BREAK), None)

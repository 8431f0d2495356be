"""The immutable tree that says what an instruction does."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from analyzer.errors import Location
from analyzer.support.interning import Interned

MAX_DEPTH = 1000
MAX_SIZE = 200_000
_FRAMES_PER_LEVEL = 20
_NO_FILE = Location("<pseudocode>")


class Kind(StrEnum):
    """The node kinds of amdisa's sema_ast.py, each with its spelling in the semantics XML."""

    LIT = "lit"
    ID = "id"

    ADD = "+"
    SUB = "-"
    MUL = "*"
    DIV = "/"
    MOD = "%"
    POW = "**"
    EQ = "=="
    NE = "!="
    LT = "<"
    GT = ">"
    LE = "<="
    GE = ">="
    UNORD_NE = "<>"  # Less or greater: false on a NaN, despite the name.
    AND = "&"
    OR = "|"
    XOR = "^"
    SHL = "<<"
    SHR = ">>"
    LAND = "&&"
    LOR = "||"
    FPOW = ".pow"
    LDEXP = ".ldexp"

    BITNEG = ".bitneg"
    BOOLNEG = ".boolneg"
    UMINUS = ".uminus"
    UPLUS = ".uplus"
    ABS = ".abs"
    SIGN = ".sign"
    SIGNEXT = ".signext"
    SQRT = ".sqrt"
    SIN = ".sin"
    COS = ".cos"
    LOG2 = ".log2"
    FLOOR = ".floor"
    TRUNC = ".trunc"
    FRACT = ".fract"
    EXPONENT = ".exponent"
    MANTISSA = ".mantissa"
    CAST = ".cast"
    SIGNEXT_FROM_BIT = ".signext_from_bit"
    FMA = ".fma"
    TERNARY = "?:"

    ARRAYDEREF = ".arrayderef"
    ARRAYSLICE = ".arrayslice"
    ARRAYSLICESIZE = ".arrayslicesize"
    BITCAT = ".bitcat"
    INSTOPERAND = ".instoperand"
    FIELDDEREF = ".fieldderef"
    CONS_ARRAY = ".cons_array"
    CALL = ".call"
    LAMBDA = ".lambda"
    SUM = ".sum"
    WITHIN = ".within"
    EVAL = ":eval"

    ASSIGN = "="
    ADD_ASSIGN = "+="
    SUB_ASSIGN = "-="
    SEQ = ":seq"
    IF = ":if"
    FOR = ":for"
    WHILE = ":while"
    BREAK = ":break"
    CONTINUE = ":continue"
    RETURN = ":return"
    DECLARE = ":declare"
    COMMENT = ":comment"
    PRAGMA = ":pragma"
    SWITCH = ":switch"
    CASE = ":case"
    DEFAULT = ":default"


ASSIGNMENTS = frozenset({Kind.ASSIGN, Kind.ADD_ASSIGN, Kind.SUB_ASSIGN})
COMPARISONS = frozenset({Kind.EQ, Kind.NE, Kind.LT, Kind.GT, Kind.LE, Kind.GE, Kind.UNORD_NE})


class Type(NamedTuple):
    """Base `B` is raw bits, `U` and `I` integers, `F`, `BF` and `FP` floats, and `S` a string."""

    base: str
    bits: int = 0
    length: int = 0  # Of an array, whose elements have this base and size.
    xml: str = ""  # A function, array or record type as an XML file gave it, kept so as to write it back.

    @property
    def is_float(self) -> bool:
        return self.base in ("F", "BF", "FP")

    @property
    def is_signed(self) -> bool:
        return self.base == "I"

    def __str__(self) -> str:
        return f"{self.base.lower()}{self.bits or ''}" + (f"[{self.length}]" if self.length else "")


BOOL = Type("U", 1)
I32 = Type("I", 32)
U32 = Type("U", 32)
I64 = Type("I", 64)
U64 = Type("U", 64)
F32 = Type("F", 32)
F64 = Type("F", 64)
STRING = Type("S")


class _Draft:
    """A node while it is filled in, which is several times as quick as going round `Node.__setattr__`."""

    __slots__ = ("__weakref__", "children", "depth", "kind", "size", "type", "value")


class Node(_Draft):
    """Equal trees are one object, so comparing and hashing are immediate and subtrees are shared.

    `value` is the text of a literal, the name of an identifier or callee, the role of a bound operand,
    or the spelling of an unknown operator. The `type` of a cast is its target.
    """

    __slots__ = ()
    kind: Kind
    children: tuple[Node, ...]
    value: str
    type: Type | None
    depth: int
    size: int  # Nodes, counting a shared subtree each time that it appears.

    def __new__(
        cls, kind: Kind, children: tuple[Node, ...] = (), value: str = "", type: Type | None = None
    ) -> Node:
        key = (kind, children, value, type)
        found = _interned.get(key)
        node = found() if found else None
        if node is None:
            draft: Any = object.__new__(_Draft)
            depth, size = 0, 1
            for child in children:
                depth = child.depth if child.depth > depth else depth
                size += child.size
            draft.kind, draft.children, draft.value, draft.type = key
            draft.depth, draft.size, draft.__class__ = depth + 1, size, Node
            node = _interned.add(key, draft)
        return node

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("a SemaAST node cannot be changed")

    def __repr__(self) -> str:
        parts = [repr(self.value)] * bool(self.value) + [*map(repr, self.children)]
        return f"{self.kind.name}({', '.join(parts)})" + (f":{self.type}" if self.type else "")

    def with_children(self, children: tuple[Node, ...]) -> Node:
        return self if children == self.children else Node(self.kind, children, self.value, self.type)

    def walk(self) -> Iterator[Node]:
        """Each distinct subtree once, in the order of the text."""
        seen: set[Node] = set()
        pending = [self]
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                yield node
                pending += node.children[::-1]

    def rewrite(self, replace: Callable[[Node], Node | None], known: dict[Node, Node] | None = None) -> Node:
        """The tree with each outermost subtree for which `replace` gives a node changed to that node.

        `known` has what subtrees become, and gets those that are met.
        """
        done = {} if known is None else known

        def visit(node: Node) -> Node:
            new = replace(node) or node.with_children(
                tuple([done.get(each) or visit(each) for each in node.children])
            )
            done[node] = new
            return new

        return done.get(self) or visit(self)

    @property
    def uncast(self) -> Node:
        node = self
        while node.kind is Kind.CAST and node.children:
            node = node.children[0]
        return node


_interned: Interned[Node] = Interned()


@dataclass(frozen=True)
class Block:
    """One instruction's raw tree. `model` is `scalar`, `vector`, `branch` or `unknown`."""

    name: str
    model: str
    body: Node
    location: Location = field(default=_NO_FILE, compare=False)  # In a semantics file.

    @property
    def is_empty(self) -> bool:
        return self.body.kind is Kind.SEQ and not self.body.children


@lru_cache(maxsize=4096)
def identifier(name: str, type: Type | None = None) -> Node:
    return Node(Kind.ID, (), name, type)


def literal(value: int | float | str, type: Type | None = I32) -> Node:
    return _literal(str(value), type)


@lru_cache(maxsize=4096)
def _literal(text: str, type: Type | None) -> Node:
    return Node(Kind.LIT, (), text, type)


def call(name: str, *arguments: Node) -> Node:
    return Node(Kind.CALL, (identifier(name), *arguments), name)


def cast(operand: Node, type: Type) -> Node:
    return Node(Kind.CAST, (operand,), "", type)


def assign(target: Node, value: Node) -> Node:
    return Node(Kind.ASSIGN, (target, value))


def sequence(*statements: Node) -> Node:
    return Node(Kind.SEQ, statements)


def allow_deep_trees() -> None:
    """Make room on Python's stack for walking a tree of `MAX_DEPTH` levels by recursion."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_LEVEL))


def assigns_pc(body: Node) -> bool:
    targets = (node.children[0] for node in body.walk() if node.kind in ASSIGNMENTS)
    return any(part.uncast.value == "PC" for target in targets for part in (target, *target.children))

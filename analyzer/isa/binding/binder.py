"""Turns each name in a raw tree into an operand, a field, a register or a memory space of one variant."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache

from analyzer.errors import did_you_mean
from analyzer.isa.binding.names import DISCARDED, Names
from analyzer.isa.opcodes.variants import Variant
from analyzer.trees.nodes import F64, I32, U32, Kind, Node, Type, cast, identifier, literal, sequence
from analyzer.trees.types import TreeError

_SUBSCRIPTS = frozenset({Kind.ARRAYDEREF, Kind.ARRAYSLICE, Kind.ARRAYSLICESIZE})
# Of any other kind, only the parts are bound.
_BOUND_APART = frozenset(
    {Kind.LIT, Kind.ID, Kind.INSTOPERAND, Kind.FIELDDEREF, Kind.ARRAYDEREF, Kind.CAST, Kind.CALL}
    | {Kind.ASSIGN, Kind.DECLARE}
)
_NON_FINITE = {"INF": "inf", "NAN": "nan"}
_OFFSETS = frozenset({"OFFSET", "OFFSET0", "OFFSET1"})
_ZERO = literal(0, U32)
_MAX_EXPANSIONS = 20

WAVE_SIZE = identifier("WAVE_SIZE")

Shared = dict[Hashable, Node]
# Applies modifiers to an operand: (role, its bits) -> what the text sees.
OperandView = Callable[[str, Node], Node]


@lru_cache(maxsize=16384)
def written_name(node: Node) -> str:
    """How the text spells a name, or a field of one: `S0`, `VCC`, `MODE.IEEE`. Empty for other nodes."""
    if node.kind is Kind.ID:
        return node.value
    if node.kind is Kind.INSTOPERAND:
        return "".join(part.value for part in node.children)
    if node.kind is Kind.FIELDDEREF and node.children[0].kind is Kind.ID:
        return f"{node.children[0].value}.{node.children[1].value}"
    return ""


class Binder:
    """With no variant, only the names that mean the same everywhere are bound.

    Binders whose variants bind alike may have one `shared`. The wave's size is then left as `WAVE_SIZE`.
    """

    def __init__(
        self,
        names: Names,
        variant: Variant | None,
        view: OperandView | None = None,
        shared: Shared | None = None,
    ) -> None:
        self._names = names
        self._variant = variant
        self._view = view
        self._adds_offset = False
        self._expanding = 0
        self._bound = {} if shared is None else shared
        self._wave_size = literal(variant.wave if variant else 64, I32) if shared is None else WAVE_SIZE

    def bind_body(self, body: Node) -> Node:
        # Some texts add the instruction's offset to the address themselves, and some leave it unsaid.
        self._adds_offset = _names_offset(body, self._names)
        return self.bind(body)

    def bind(self, node: Node, writing: bool = False) -> Node:
        key = (node, writing, self._expanding, self._adds_offset)
        if not (bound := self._bound.get(key)):
            bound = self._bound[key] = self._bind(node, writing)
        return bound

    def _bind(self, node: Node, writing: bool) -> Node:
        kind, children = node.kind, node.children
        if kind not in _BOUND_APART:
            return self._parts(node, writing)
        if kind is Kind.LIT:
            return node
        if kind is Kind.ASSIGN:
            return self._assignment(*children)
        if kind is Kind.INSTOPERAND and node.value:
            return node if node.type else self._operand(node)
        if name := written_name(node):
            return self._name(name, node, writing)
        if kind is Kind.CALL:
            if node.value in self._names and (address := self._meaning(node.value, False)):
                return address
            return node.with_children((children[0], *[self.bind(argument) for argument in children[1:]]))
        if kind is Kind.DECLARE and children and written_name(children[0]) in self._names:
            return sequence()
        if bound := self._memory(node, writing) or self._register(node, writing):
            return bound
        return self._parts(node, writing)

    def _parts(self, node: Node, writing: bool) -> Node:
        """Of a place, the first part is written, or all that are joined."""
        parts = []
        for child in node.children:
            parts.append(self.bind(child, writing))
            writing = writing and node.kind is Kind.BITCAT
        return node.with_children(tuple(parts))

    def _assignment(self, target: Node, value: Node) -> Node:
        root = target
        while root.kind is Kind.CAST or root.kind in _SUBSCRIPTS:
            root = root.children[0]
        if self._names.meaning(written_name(root), self._variant, writing=True) is DISCARDED:
            return sequence()
        statement = Node(Kind.ASSIGN, (self.bind(target, writing=True), self.bind(value)))
        guard = self._at_position("MEM_IN_RANGE", target) if _is_memory(target) else None
        return Node(Kind.IF, (guard, statement)) if guard else statement

    def _name(self, name: str, node: Node, writing: bool) -> Node:
        if name in self._names and (meaning := self._meaning(name, writing, node)):
            return meaning
        if name in _NON_FINITE:
            return literal(_NON_FINITE[name], F64)
        if name == WAVE_SIZE.value:
            return self._wave_size
        if name.startswith("INST."):
            return self._field(node.children[1].value)
        if node.kind is not Kind.INSTOPERAND:
            return node
        if self._variant:
            roles = ", ".join(operand.name for operand in self._variant.operands) or "none"
            raise TreeError(f"{self._variant.name} has no operand for {name} (its operands: {roles})", node)
        side, number = (part.value for part in node.children)
        role = f"src{number}" if side == "S" else "dst" if number == "0" else "sdst"
        return Node(Kind.INSTOPERAND, (), role, Type("B", 64))

    def _meaning(self, name: str, writing: bool, node: Node = _ZERO) -> Node | None:
        meaning = self._names.meaning(name, self._variant, writing)
        if meaning is None or written_name(meaning) == name:
            return meaning
        if meaning is DISCARDED:
            return _ZERO
        if self._expanding == _MAX_EXPANSIONS:
            raise TreeError(f"the meaning of {name} depends on itself", node)
        self._expanding += 1
        bound = self.bind(meaning, writing)
        self._expanding -= 1
        is_operand = (
            meaning.kind is Kind.INSTOPERAND and self._view and not (writing and meaning.value != "dst")
        )
        return self._view(meaning.value, bound) if is_operand and self._view else bound

    def _operand(self, node: Node) -> Node:
        if self._variant is None:
            return Node(Kind.INSTOPERAND, (), node.value, Type("B", 64))
        operand = self._variant.operand(node.value)
        if operand is None and self._expanding:
            return _ZERO
        if operand is None:
            hint = did_you_mean(node.value, [operand.name for operand in self._variant.operands])
            raise TreeError(f"{self._variant.name} has no operand {node.value}{hint}", node)
        if operand.fixed:
            return identifier(operand.fixed.upper())
        return Node(Kind.INSTOPERAND, (), operand.name, Type("B", 32 * operand.registers))

    def _field(self, name: str) -> Node:
        is_present = self._variant is None or name in self._variant.modifiers
        if not is_present or (name == "offset" and self._adds_offset and self._expanding > 1):
            return _ZERO
        return Node(
            Kind.FIELDDEREF, (identifier("INST"), identifier(name)), "", I32 if name == "offset" else U32
        )

    def _memory(self, node: Node, writing: bool) -> Node | None:
        if not _is_memory(node):
            return None
        address = self._at_position("MEM_ADDRESS", node) or self.bind(node.uncast.children[1])
        access = Node(Kind.ARRAYDEREF, (self.bind(identifier("MEM")), address))
        type = node.type if node.kind is Kind.CAST and node.type else Type("B", 32)
        guard = None if writing else self._at_position("MEM_IN_RANGE", node)
        return (
            Node(Kind.TERNARY, (guard, cast(access, type), cast(_ZERO, type)))
            if guard
            else cast(access, type)
        )

    def _at_position(self, name: str, access: Node) -> Node | None:
        """The meaning of `name` for one access, where the text's address is only a position in a buffer."""
        if not (meaning := self._meaning(name, False)):
            return None
        size = access.type.bits // 8 if access.kind is Kind.CAST and access.type else 4
        parts = {"POSITION": self.bind(access.uncast.children[1]), "SIZE": literal(size, U32)}
        return meaning.rewrite(lambda node: parts.get(node.value) if node.kind is Kind.ID else None)

    def _register(self, node: Node, writing: bool) -> Node | None:
        """`VGPR[lane][SRC0]` names an operand by its register number."""
        if node.kind is not Kind.ARRAYDEREF:
            return None
        row, number = node.children
        if row.kind is not Kind.ARRAYDEREF or row.children[0].value != "VGPR":
            return None
        named = self._names.meaning(written_name(number.uncast), self._variant)
        if named and named.kind is Kind.CALL and named.value == "register_number":
            named = named.children[1]
        elif number.kind is Kind.INSTOPERAND and number.value:
            named = number
        if not named or named.kind is not Kind.INSTOPERAND:
            return None
        operand = self._operand(named)
        if row.children[1].value != "laneId":
            return Node(Kind.ARRAYDEREF, (self.bind(row), operand))
        return self._view(named.value, operand) if self._view and not writing else operand


@lru_cache(maxsize=64)
def _names_offset(body: Node, names: Names) -> bool:
    """Other than among the arguments of a helper for addresses."""
    plain = body.rewrite(lambda node: _ZERO if node.kind is Kind.CALL and node.value in names else None)
    return any(written_name(node) in _OFFSETS for node in plain.walk())


@lru_cache(maxsize=16384)
def _is_memory(node: Node) -> bool:
    access = node.children[0] if node.kind is Kind.CAST else node
    return access.kind is Kind.ARRAYDEREF and written_name(access.children[0]) == "MEM"

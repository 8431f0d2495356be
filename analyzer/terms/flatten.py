"""Runs a bound body on symbols, leaving a list of writes and effects with no loop, branch or function."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from analyzer.terms import operators
from analyzer.terms import term as t
from analyzer.terms.branches import Flow, Key
from analyzer.terms.operators import FlattenError, held_as
from analyzer.terms.term import FALSE, LANE, TRUE, Op, Signature, Term
from analyzer.trees.nodes import Kind, Node, Type, allow_deep_trees
from analyzer.trees.types import type_of

MAX_TERM_DEPTH = 3000

_FILES = ("VGPR", "SGPR")
_SUBSCRIPTS = (Kind.ARRAYDEREF, Kind.ARRAYSLICESIZE)
# The helpers that ask how the instruction is written.
_SPELLINGS: dict[str, Callable[..., int]] = {
    "is_constant": lambda _, term: int(term.op is Op.CONSTANT),
    "is_per_lane": lambda _, term: int(term.varying),
    "literal_bytes": lambda fields: fields.get("literal_bytes", 0),
}


class Write(NamedTuple):
    """`place`, an OPERAND or STATE leaf, becomes `value` in the lanes where `guard` holds."""

    place: Term
    value: Term
    guard: Term


class Store(NamedTuple):
    """A write to memory, or to 32 bits of `VGPR` or `SGPR`, where `address` is the register's number."""

    space: str
    address: Term
    value: Term
    guard: Term


class Effect(NamedTuple):
    name: str
    arguments: tuple[Term, ...]
    guard: Term


@dataclass(frozen=True)
class Flat:
    """Every term is over the state before the instruction. Stores and effects are in the text's order."""

    writes: tuple[Write, ...]
    stores: tuple[Store, ...]
    effects: tuple[Effect, ...]


def flatten(
    body: Node,
    *,
    is_vector: bool,
    wave: int,
    state: Collection[str],
    operands: Mapping[str, Term],
    fields: Mapping[str, int | Term],
) -> Flat:
    """`operands` gives each role's bits: `terms.operand(...)` for registers, or any other term to read.

    `state` holds the names that are wave state. A field that is not given is 0.
    """
    allow_deep_trees()
    run = _Run(is_vector, wave, state, operands, fields)
    run.escapes_mask = _escapes_mask(body)
    run.statement(body)
    flat = run.result()
    parts = [part for each in (*flat.writes, *flat.stores, *flat.effects) for part in each]
    parts += [argument for effect in flat.effects for argument in effect.arguments]
    if any(isinstance(part, t.Term) and part.depth > MAX_TERM_DEPTH for part in parts):
        raise FlattenError(f"a result is a chain of more than {MAX_TERM_DEPTH:,} operations")
    return flat


@lru_cache(maxsize=2**16)
def _escapes_mask(node: Node) -> bool:
    names_lane = node.kind is Kind.ASSIGN and any(part.value == "VGPR" for part in node.children[0].walk())
    return names_lane or node.kind is Kind.PRAGMA or any(map(_escapes_mask, node.children))


@lru_cache(maxsize=4096)
def _names_if_pure(function: Node) -> frozenset[str] | None:
    """The names in a function that touches no operand, field, memory or mask, and has no effect."""
    for node in function.walk():
        is_access = node.kind is Kind.ARRAYDEREF and node.children[0].type is None
        is_effect = node.kind is Kind.CALL and node.type is None
        sets_mask = node.kind is Kind.ASSIGN and any(
            part.value == "laneId" for part in node.children[0].walk()
        )
        if is_access or is_effect or sets_mask or node.kind in (Kind.INSTOPERAND, Kind.FIELDDEREF):
            return None
    return frozenset(node.value for node in function.walk() if node.kind is Kind.ID) - {"laneId"}


@lru_cache(maxsize=8192)
def _pure_call(function: Node, arguments: tuple[Term, ...], wave: int) -> Term:
    return _Run(False, wave, (), {}, {}).expand(function, arguments)


@lru_cache(maxsize=4096)
def _local(node: Node, depth: int) -> tuple[Key, Term]:
    """The type is part of the name, since a loop's counter may reuse the name of another local."""
    type = held_as(type_of(node))
    return Key("local", f"{node.value}:{type}", depth), Term(Op.CONSTANT, type, (), 0)


@lru_cache(maxsize=4096)
def _lanes(key: Key) -> Key:
    return key._replace(kind="lanes")


# A jump to the instruction itself leaves PC as it was, and is still a jump.
_JUMPED = Key("flow", "jumped")
_Change = Callable[[Term], Term]


class _Run(Flow):
    def __init__(
        self,
        is_vector: bool,
        wave: int,
        state: Collection[str],
        operands: Mapping[str, Term],
        fields: Mapping[str, int | Term],
    ) -> None:
        self.is_vector, self.wave, self.state = is_vector, wave, state
        self.operands, self.fields = operands, fields
        self.active = t.active(wave) if is_vector else TRUE
        super().__init__(self.active)
        self.parameters: list[set[str]] = [set()]
        # Unless some write ignores EXEC, results are held as if all lanes were active, and masked at the end.
        self.escapes_mask = False
        self.loads: dict[tuple[str, Term, int], Term] = {}
        self.stores: list[Store] = []
        self.effects: list[Effect] = []

    def result(self) -> Flat:
        writes = []
        for place in dict.fromkeys(key.name for key in self.values if isinstance(key.name, Term)):
            value = self.read(Key("place", place), place)
            if value.varying and place.op is Op.STATE and place.bits == 1:
                # A flag such as TRAPSTS.INVALID is sticky, and any active lane can raise it.
                raised = t.ballot(t.both(self.active, value), self.wave)
                value = t.either(place, t.invert(t.equals(raised, 0)))
            if value.varying and not place.varying:
                raise FlattenError(f"{place.value} is one value for the wave, but is given one for each lane")
            is_masked = place.varying and not self.escapes_mask
            if place.varying and value.op is Op.SELECT and value.args[::2] == (self.active, place):
                value, is_masked = value.args[1], True
            if place.op is Op.STATE and place.value == "PC":
                writes.append(Write(place, value, self.values.get(_JUMPED, FALSE)))
            elif value is not place:
                writes.append(Write(place, value, self.active if is_masked else TRUE))
        return Flat(tuple(writes), tuple(self.stores), tuple(self.effects))

    # Places

    def assign(self, target: Node, source: Node) -> None:
        value = t.raw(self.value(source))
        if value.type.base == "S":
            raise FlattenError("a string can only be given to a helper")
        self.update(target, lambda _: value, is_whole=True)

    def variable(self, node: Node) -> tuple[Key, Term]:
        """Where a name's value is kept, and what it starts as."""
        if node.kind is Kind.INSTOPERAND:
            if node.value not in self.operands:
                raise FlattenError(f"there is no operand {node.value}")
            start = self.operands[node.value]
            return (Key("place", start) if start.op is Op.OPERAND else Key("local", f"${node.value}")), start
        if node.value in self.state and node.value not in self.parameters[-1]:
            start = t.state(node.value, held_as(type_of(node)).bits)
            return Key("place", start), start
        return _local(node, self.depth)

    def read(self, key: Key, start: Term) -> Term:
        value = self.values.get(key, start)
        if bits := self.values.get(_lanes(key)):
            return t.insert(value, 0, t.ballot(bits, self.wave))
        return value

    def update(self, node: Node, change: _Change, is_whole: bool = False, lane: Term | None = None) -> None:
        """Replace the bits of a place by `change` of them. `lane` names the one lane to be written."""
        if node.kind is Kind.CAST:
            self.update(node.children[0], change, is_whole, lane)
        elif node.kind not in _SUBSCRIPTS:
            self.update_variable(node, change, lane)
        elif (base := node.children[0]).type is not None:
            self.update_part(node, change)
        elif base.kind is Kind.ARRAYDEREF and node.children[1].kind is Kind.INSTOPERAND:
            bits = type_of(node).bits
            self.update_variable(
                node.children[1],
                lambda old: t.insert(old, 0, change(t.resize(old, bits))),
                t.resize(self.value(base.children[1]), 32),
            )
        else:
            self.store(node, change(FALSE if is_whole else t.raw(self.value(node))))

    def update_variable(self, node: Node, change: _Change, lane: Term | None) -> None:
        key, start = self.variable(node)
        old = self.read(key, start)
        new = t.bitcast(
            t.resize(change(t.resize(t.raw(old), held_as(type_of(node)).bits)), old.bits), old.type
        )
        self.values.pop(_lanes(key), None)
        if key.kind == "place" and start.varying and self.escapes_mask:
            new = t.select(self.mask if lane is None or lane is LANE else self.is_lane(lane), new, old)
        self.values[key] = new
        if start.op is Op.STATE and start.value == "PC":
            self.values[_JUMPED] = TRUE

    def is_lane(self, lane: Term) -> Term:
        if lane.varying:
            raise FlattenError(
                "each lane writes to a lane of its own choice; write it as a read of other lanes"
            )
        return t.binary(Op.EQ, LANE, t.both(lane, t.constant(self.wave - 1, 32)))

    def update_part(self, node: Node, change: _Change) -> None:
        base, index, bits = node.children[0], self.value(node.children[1]), type_of(node).bits
        if type_of(base).length:
            self.update(
                base,
                lambda old: operators.write_element(
                    old, index, change(operators.read_element(old, index, bits))
                ),
            )
            return
        if index is LANE and bits == 1:
            root = base
            while root.kind is Kind.CAST or root.kind is Kind.ARRAYSLICESIZE:
                root = root.children[0]
            if root.kind not in _SUBSCRIPTS and not (found := self.variable(root))[1].varying:
                key = _lanes(found[0])
                old = self.values.get(key, FALSE)
                self.values[key] = t.select(self.mask, change(old), old)
                return
        self.update(
            base, lambda old: operators.write_bits(old, index, change(operators.read_bits(old, index, bits)))
        )

    def store(self, node: Node, value: Term) -> None:
        base, address = node.children[0], self.value(node.children[1])
        space, guard = (base.children[0] if base.children else base).value, self.mask
        if space not in _FILES:
            self.stores.append(Store(space, address, value, t.both(guard, self.path)))
            return
        if not base.children:
            guard = TRUE
        elif (lane := t.resize(self.value(base.children[1]), 32)) is not LANE:
            guard = self.is_lane(lane)
        whole = t.insert(t.concat(self.registers(space, address, value.bits)), 0, value)
        for register, word in zip(
            self.registers(space, address, value.bits), operators.pieces(whole, 32), strict=True
        ):
            self.stores.append(Store(space, register.args[0], word, t.both(guard, self.path)))

    def registers(self, file: str, first: Term, bits: int) -> list[Term]:
        numbers = [t.binary(Op.ADD, t.resize(first, 32), t.constant(n, 32)) for n in range((bits + 31) // 32)]
        return [Term(Op.REGISTER, t.unsigned(32), (number,), file, file == "VGPR") for number in numbers]

    # Expressions

    def value(self, node: Node) -> Term:
        if evaluate := _EVALUATORS.get(node.kind):
            return evaluate(self, node)
        return operators.apply(node, *[self.value(part) for part in node.children])

    def named(self, node: Node) -> Term:
        if node.value == "laneId":
            return t.resize(LANE, type_of(node).bits)
        return self.read(*self.variable(node))

    def field(self, node: Node) -> Term:
        field, bits = self.fields.get(node.children[1].value, 0), type_of(node).bits
        return t.resize(field, bits) if isinstance(field, Term) else t.constant(field, bits)

    def logical(self, node: Node) -> Term:
        first = self.value(node.children[0])
        if first is (FALSE if node.kind is Kind.LAND else TRUE):
            return first
        return operators.apply(node, first, self.value(node.children[1]))

    def choice(self, node: Node) -> Term:
        test, (yes, no) = self.value(node.children[0]), node.children[1:]
        if test.op is Op.CONSTANT:
            return self.value(yes if test.value else no)
        arms: list[Term] = []
        self.branch(test, lambda: arms.append(self.value(yes)), lambda: arms.append(self.value(no)))
        return t.select(test, *arms)

    def subscript(self, node: Node) -> Term:
        base, index, bits = node.children[0], self.value(node.children[1]), type_of(node).bits
        if base.type is not None:
            whole = t.raw(self.value(base))
            if base.type.length:
                return operators.read_element(whole, index, bits)
            if index is LANE and bits == 1 and not whole.varying:
                return t.lane_bit(t.resize(whole, self.wave))
            return operators.read_bits(whole, index, bits)
        if base.kind is Kind.ARRAYDEREF:
            is_operand = node.children[1].kind is Kind.INSTOPERAND
            own = index if is_operand else t.concat(self.registers("VGPR", index, bits))
            return t.from_lane(t.resize(own, bits), t.resize(self.value(base.children[1]), 32))
        if base.value in _FILES:
            return t.resize(t.concat(self.registers(base.value, index, bits)), bits)
        return self.load(base.value, index, bits)

    def load(self, space: str, address: Term, bits: int) -> Term:
        guard = t.both(self.mask, self.path)
        value = Term(Op.LOAD, t.unsigned(bits), (address, guard), space, self.is_vector or None)
        earlier = self.loads.setdefault((space, address, bits), value)
        if earlier.args[1] in (TRUE, *t.conjuncts(guard)):
            value = earlier
        for store in self.stores:
            if (store.space, store.address, store.value.bits) == (space, address, bits):
                value = store.value if store.guard is guard else t.select(store.guard, store.value, value)
        return value

    def call(self, node: Node) -> Term:
        callee, *given = node.children
        if (
            node.value == "register_number"
            and callee.kind is Kind.ID
            and given[0].uncast.kind is Kind.INSTOPERAND
        ):
            return Term(Op.NUMBER, held_as(type_of(node)), (), given[0].uncast.value)
        arguments = tuple([self.value(argument) for argument in given])
        if callee.kind is Kind.LAMBDA:
            return self.inline(callee, arguments)
        if node.value in _SPELLINGS:
            return t.constant(_SPELLINGS[node.value](self.fields, *arguments), type_of(node).bits)
        if node.type is None:
            self.effects.append(Effect(node.value, arguments, self.path))
            return FALSE
        signature = Signature(node.value, tuple([type_of(argument) for argument in given]), node.type)
        return t.call(signature, held_as(node.type), arguments)

    def inline(self, function: Node, arguments: tuple[Term, ...]) -> Term:
        if (names := _names_if_pure(function)) is None or any(name in self.state for name in names):
            return self.expand(function, arguments)
        return _pure_call(function, arguments, self.wave)

    def expand(self, function: Node, arguments: tuple[Term, ...]) -> Term:
        *names, body = function.children
        self.depth += 1
        self.parameters.append({name.value for name in names})
        for name, argument in zip(names, arguments, strict=True):
            self.values[self.variable(name)[0]] = argument
        self.statement(body)
        result = self.values.get(self.flow("result"))
        self.values = {key: value for key, value in self.values.items() if key.depth < self.depth}
        self.parameters.pop()
        self.depth -= 1
        return result or Term(Op.CONSTANT, held_as(function.type or Type("U", 1)), (), 0)


# Any other kind is an operator.
_EVALUATORS: dict[Kind, Callable[[_Run, Node], Term]] = {
    Kind.LIT: lambda _, node: operators.literal(node.value, type_of(node)),
    Kind.ID: _Run.named,
    Kind.INSTOPERAND: lambda run, node: t.resize(run.read(*run.variable(node)), type_of(node).bits),
    Kind.FIELDDEREF: _Run.field,
    **dict.fromkeys(_SUBSCRIPTS, lambda run, node: t.bitcast(run.subscript(node), type_of(node))),
    Kind.TERNARY: _Run.choice,
    **dict.fromkeys((Kind.LAND, Kind.LOR), _Run.logical),
    Kind.CALL: _Run.call,
}

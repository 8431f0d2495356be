"""What a variant does, in a form that names no temporary, function or statement: its flattened body."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

from analyzer.errors import InputError
from analyzer.isa.binding.vocabulary import Vocabulary
from analyzer.isa.opcodes.variants import Operand, Variant, formless_name
from analyzer.isa.patterns import matcher
from analyzer.isa.semantics import NoSemanticsError, Semantics
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat, flatten
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Term
from analyzer.trees.nodes import Kind, Node

FORMLESS_WAVE = 64

_SOURCE_MODIFIERS = ("neg", "abs")
_ALL_BITS = t.ones(32)

Matcher = Callable[[str], object]


class Missing(NamedTuple):
    reason: str
    is_mistake: bool = False  # Whether the pseudocode has one.


class Subject(NamedTuple):
    """A variant, or a tree from a semantics file that has no forms."""

    mnemonic: str
    variant: Variant | None

    @property
    def name(self) -> str:
        return self.variant.name if self.variant else formless_name(self.mnemonic)

    @property
    def modifiers(self) -> frozenset[str]:
        return self.variant.modifiers if self.variant else frozenset()

    def open_bits(self, modifier: str) -> int:
        """The bits of a field that can be written. Each source has its own in `neg` and `abs`."""
        if self.variant and modifier in _SOURCE_MODIFIERS:
            sources = [self.variant.operand(f"src{number}") for number in range(3)]
            return sum(1 << bit for bit, each in enumerate(sources) if each and modifier in each.modifiers)
        return _ALL_BITS if not self.variant or modifier in self.modifiers else 0


def register_file(operand: Operand) -> str:
    """Where the operand can be, at its most general; `immediate` if in no register."""
    return next((kind for kind in ("vgpr", "agpr", "sgpr") if kind in operand.kinds), "immediate")


class Flattener:
    """Those that share `flattened` share the work on equal bodies."""

    def __init__(self, semantics: Semantics, flattened: dict[object, Flat | Missing]) -> None:
        self._semantics = semantics
        self._flattened = flattened

    def behaviour(
        self, subject: Subject, against: Subject | None = None, aside: Collection[str] = ()
    ) -> Flat | Missing:
        """Modifiers that `against` also takes are left open. The rest, and those `aside`, are not written."""
        semantics, variant = self._semantics, subject.variant
        try:
            bound = semantics.bound(variant) if variant else semantics.bound_without_form(subject.mnemonic)
        except NoSemanticsError:
            return Missing(f"it has no semantics ({semantics.text(subject.mnemonic).note})")
        except InputError as error:
            return Missing(error.cause, is_mistake=True)
        is_foreign = semantics.text(subject.mnemonic).origin == "xml"
        if is_foreign and (name := _undefined(bound.body, semantics.vocabulary)):
            return Missing(f"it uses {name}, which nothing defines")
        leaves = _leaves(bound.body)
        field_names = sorted({each.children[1].value for each in leaves if each.kind is Kind.FIELDDEREF})
        roles = sorted({each.value for each in leaves if each.kind is Kind.INSTOPERAND})
        fields = {
            name: self._field(name, subject, None if name in aside else against) for name in field_names
        }
        operands = {role: _operand(role, variant, bound.is_vector) for role in roles}
        wave = variant.wave if variant else FORMLESS_WAVE
        key = (bound.body, bound.is_vector, wave, *fields.values(), *operands.values())
        if key not in self._flattened:
            try:
                flat = flatten(
                    bound.body,
                    is_vector=bound.is_vector,
                    wave=wave,
                    state=semantics.vocabulary.state,
                    operands=operands,
                    fields=fields,
                )
                writes = sorted(flat.writes, key=lambda write: write.place.value)
                self._flattened[key] = Flat(tuple(writes), flat.stores, flat.effects)
            except FlattenError as error:
                self._flattened[key] = Missing(str(error))
        return self._flattened[key]

    def _field(self, name: str, subject: Subject, against: Subject | None) -> int | Term:
        # Without forms, nothing says what a field holds when it is not written.
        shared = subject.open_bits(name) & (against.open_bits(name) if against else 0)
        if shared or not subject.variant:
            return t.both(t.state(f"INST.{name}", 32), t.constant(shared or _ALL_BITS, 32))
        return self.default(name, subject.mnemonic)

    def default(self, modifier: str, mnemonic: str) -> int:
        """What the field holds when the modifier is not written."""
        return next((value for matches, value in self._defaults.get(modifier, ()) if matches(mnemonic)), 0)

    @cached_property
    def _defaults(self) -> dict[str, list[tuple[Matcher, int]]]:
        rows = self._semantics.target.rows(
            self._semantics.knowledge, "modifier_fields", ("mnemonics", "modifiers", "default")
        )
        defaults: dict[str, list[tuple[Matcher, int]]] = {}
        for row in reversed(rows):
            for name in row.words("modifiers"):
                defaults.setdefault(name, []).append((matcher(row, "mnemonics"), row.number("default")))
        return defaults


@lru_cache(maxsize=1 << 16)
def _leaves(node: Node) -> frozenset[Node]:
    """The fields and operands under a node. Bodies share most of their parts, so each is looked at once."""
    if node.kind is Kind.FIELDDEREF or node.kind is Kind.INSTOPERAND:
        return frozenset({node})
    return frozenset().union(*[_leaves(child) for child in node.children])


def _undefined(body: Node, vocabulary: Vocabulary) -> str | None:
    """A function or state that a semantics file names and we lack. Flattening would lose it."""
    nodes = list(body.walk())
    callees = [node.children[0] for node in nodes if node.kind is Kind.CALL]
    for callee in callees:
        if callee.kind is Kind.ID and callee.value not in vocabulary.helpers:
            return f"{callee.value}()"
    targets = {node.children[0] for node in nodes if node.kind is Kind.ASSIGN}
    given = {_stem(target).value for target in targets}
    given |= {each.value for node in nodes if node.kind is Kind.LAMBDA for each in node.children[:-1]}
    sources = (node.children[1] for node in nodes if node.kind is Kind.ASSIGN)
    read = {part.value for source in sources for part in source.walk()}
    known = {*vocabulary.state, "laneId"}
    for name in (
        node.value for node in nodes if node.kind is Kind.ID and node.type and node.value not in known
    ):
        # The manuals write state in capitals, so such a name that is only written is no dead temporary.
        if name not in given or (name.isupper() and name not in read):
            return name
    return None


def _stem(place: Node) -> Node:
    while place.children:
        place = place.children[0]
    return place


def _operand(role: str, variant: Variant | None, is_vector: bool) -> Term:
    operand = variant and variant.operand(role)
    if not operand:
        return t.operand(role, 64, is_vector)
    file = register_file(operand)
    return t.operand(
        f"{role} in AGPRs" if file == "agpr" else role, 32 * operand.registers, file in ("vgpr", "agpr")
    )

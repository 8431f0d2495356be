"""What a variant does, in a form that names no temporary, function or statement: its flattened body."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

from analyzer.errors import InputError
from analyzer.isa.binding.vocabulary import Vocabulary
from analyzer.isa.exporter import formless_name
from analyzer.isa.instruction_set import Isa
from analyzer.isa.opcodes.variants import Operand, Variant
from analyzer.isa.patterns import matcher
from analyzer.isa.semantics import NoSemanticsError
from analyzer.sema.nodes import Kind, Node
from analyzer.terms import term as t
from analyzer.terms.equivalence_graph import TermGraph
from analyzer.terms.flatten import Flat, flatten
from analyzer.terms.normal import Normaliser, roots
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op, Signature, Term

FORMLESS_WAVE = 64

_SOURCE_MODIFIERS = ("neg", "abs")
_ALL_BITS = t.ones(32)

Matcher = Callable[[str], object]


class Missing(NamedTuple):
    reason: str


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


class Side:
    """The subjects of one instruction set. Sides that share `flattened` share the work on equal bodies."""

    def __init__(self, isa: Isa, flattened: dict[object, Flat | Missing]) -> None:
        self.isa = isa
        self._flattened = flattened
        self.subjects: dict[str, Subject] = {}
        for mnemonic in isa.mnemonics:
            formed = [Subject(mnemonic, variant) for variant in isa.facts.exporter.variants(mnemonic)]
            self.subjects.update((each.name, each) for each in formed or [Subject(mnemonic, None)])

    def behaviour(
        self, subject: Subject, against: Subject | None = None, aside: Collection[str] = ()
    ) -> Flat | Missing:
        """Modifiers that `against` also takes are left open. The rest, and those `aside`, are not written."""
        semantics, variant = self.isa.semantics, subject.variant
        try:
            bound = semantics.bound(variant) if variant else semantics.bound_without_form(subject.mnemonic)
        except NoSemanticsError:
            return Missing(f"it has no semantics ({semantics.text(subject.mnemonic).note})")
        except InputError as error:
            # Exporting the trees raises what is the user's to mend, and lets one bad tree of a file pass.
            self.isa.facts.rows("no_tree")
            return Missing(error.cause)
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
        defaults = self._defaults.get(name, ())
        return next((value for matches, value in defaults if matches(subject.mnemonic)), 0)

    @cached_property
    def _defaults(self) -> dict[str, list[tuple[Matcher, int]]]:
        rows = self.isa.target.rows(
            self.isa.knowledge, "modifier_fields", ("mnemonics", "modifiers", "default")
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


def helpers_called(flat: Flat, known: dict[Term, frozenset[str]]) -> frozenset[str]:
    """`known` keeps the answers for terms, from one call to the next."""
    for term in t.in_order(roots(flat), known.__contains__):
        if term not in known:
            own = frozenset({term.value.name} if term.op is Op.CALL else ())
            known[term] = own.union(*[known[each] for each in term.args])
    return frozenset(effect.name for effect in flat.effects).union(*[known[root] for root in roots(flat)])


class BehaviourGraph(TermGraph):
    """Behaviours as terms for the rules. The operands of each root are its writes, stores and effects."""

    def __init__(self) -> None:
        super().__init__()
        self._exported: dict[Term, int] = {}
        self._normaliser = Normaliser()

    def add_behaviour(self, flat: Flat, label: str = "") -> int:
        flat, numbers = self._normaliser.flat(flat), self._exported
        for term in t.in_order(roots(flat), numbers.__contains__):
            if term not in numbers:
                numbers[term] = self.add(*_head(term), str(term.type), map(numbers.__getitem__, term.args))
        actions = [
            *(("write", _head(each.place)[1], (each.value, each.guard)) for each in flat.writes),
            *(("store", each.space, (each.value, each.guard, each.address)) for each in flat.stores),
            *(("effect", each.name, (each.guard, *each.arguments)) for each in flat.effects),
        ]
        parts = [self.add(kind, name, "", map(numbers.__getitem__, terms)) for kind, name, terms in actions]
        return self.add("behaviour", label, "", parts)


def _head(term: Term) -> tuple[str, str]:
    """The operator and the attributes of a term."""
    if isinstance(term.value, Signature):
        # Integer terms have no sign, so a helper's own view of its arguments is part of it.
        name, arguments, result = term.value
        types = " ".join(map(str, (*arguments, result)))
        return (f"float_{name}" if term.op is Op.FLOAT else f"call_{name}"), types
    if term.op is Op.OPERAND:
        return "operand", f"${term.value}"
    return term.op.value, "" if term.value is None else str(term.value)

"""An operation's terms as the analysis of values reads them: word by word, with its constants left open."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import NamedTuple

from analyzer.asm.model import Operation
from analyzer.errors import AnalyzerError
from analyzer.flow.operations import Form, flatten_form, forms_of
from analyzer.isa.semantics import Semantics
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat, Store
from analyzer.terms.normal import Normaliser, roots
from analyzer.terms.term import Op, Term

PC = t.state("PC", 64)

# They differ from line to line, and would cost a flattening each.
_OPEN_MODIFIERS = ("offset", "offset0", "offset1")
_STATE_WORDS = {"VCC": ("vcc_lo", "vcc_hi"), "EXEC": ("exec_lo", "exec_hi"), "SCC": ("scc",), "M0": ("m0",)}


class Body:
    """Shared by the operations that differ only in registers and constants. Empty if there are no terms."""

    def __init__(self, flats: list[Flat]) -> None:
        self._flats = flats
        self.writes = [write for flat in flats for write in flat.writes]
        self.stores: list[Store] = [store for flat in flats for store in flat.stores]

    @cached_property
    def next_address(self) -> Term | None:
        """Where an instruction that can jump goes on. All of those are one word long."""
        following = t.binary(Op.ADD, PC, t.constant(4, 64))
        return next((t.select(guard, to, following) for place, to, guard in self.writes if place is PC), None)

    @cached_property
    def loads(self) -> list[Term]:
        terms = t.in_order(root for flat in self._flats for root in roots(flat))
        return [term for term in terms if term.op is Op.LOAD]


class BoundBody(NamedTuple):
    """`words` says what each leaf of the body stands for, low word first: a register's name, or a number."""

    body: Body
    words: dict[str, tuple[str | int, ...]]

    def left_in(self, register: str) -> Term | None:
        """What a register holds afterwards, if the body says."""
        for place, value, guard in reversed(self.body.writes):
            if register in (words := self.words.get(place.value, ())):
                start = 32 * words.index(register)
                return t.select(guard, t.extract(value, start, 32), t.extract(place, start, 32))
        return None


def bound_body(semantics: Semantics, operation: Operation | None) -> BoundBody:
    words: dict[str, tuple[str | int, ...]] = dict(_STATE_WORDS)
    try:
        forms, registers = forms_of(semantics, operation) if operation else ((), {})
    except AnalyzerError:
        forms, registers = (), {}
    words.update((slot, tuple(names)) for slot, names in registers.items())

    def opened(name: str, value: int, bits: int) -> Term:
        slot = f"{name} {len(words)}"
        words[slot] = tuple(value >> start & t.ones(32) for start in range(0, bits, 32))
        return t.operand(slot, bits, False)

    general = [
        form._replace(
            operands=tuple(
                (role, term if term.known is None else opened(role, term.value, term.bits))
                for role, term in form.operands
            ),
            modifiers=tuple(
                (name, opened(name, value, 32) if name in _OPEN_MODIFIERS else value)  # type: ignore[misc]
                for name, value in form.modifiers
            ),
        )
        for form in forms
    ]
    return BoundBody(_body(semantics, tuple(general)), words)


@lru_cache(maxsize=2048)
def _body(semantics: Semantics, forms: tuple[Form, ...]) -> Body:
    try:
        return Body([flatten_form(semantics, form) for form in forms])
    except AnalyzerError:
        return Body([])


@lru_cache(maxsize=8192)
def by_words(root: Term) -> Term:
    """The same value, from leaves of 32 bits whose `value` is a body's leaf and the number of its word.

    The low word of a wide sum then needs only low words.
    """
    normaliser, done = Normaliser(), dict[Term, Term]()
    for term in t.in_order([root]):
        if term.op in (Op.OPERAND, Op.STATE):
            keys = [(term.value, number) for number in range((term.bits + 31) // 32)]
            words = [Term(Op.OPERAND, t.unsigned(32), (), key, term.varying) for key in keys]
            done[term] = t.resize(t.concat(words), term.bits)
        elif term.op is Op.EXTRACT:
            done[term] = normaliser.extract(done[term.args[0]], term.value, term.bits)
        else:
            done[term] = t.rebuilt(term, tuple([done[each] for each in term.args]))
    return done[root]

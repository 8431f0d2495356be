"""Compiles an instruction together with the shadows of what it computes, from the same terms."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial, reduce
from typing import NamedTuple

from analyzer.machine.compile.accesses import FILES
from analyzer.machine.compile.compiler import Compiler, Layout, Plan
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import ZERO
from analyzer.sanitize.values.shadows import MARK, ORIGIN, UNWRITTEN, Prefixed
from analyzer.sanitize.values.unwritten import Unwritten, has_any
from analyzer.sanitize.values.wraps import Marks
from analyzer.terms import term as t
from analyzer.terms.flatten import Store
from analyzer.terms.term import FALSE, Op, Term


class Known(NamedTuple):
    """What holds of an instruction's words, which the template is then made for."""

    unwritten: frozenset[Term]
    marked: frozenset[Term]
    same: tuple[
        tuple[Term, Term], ...
    ]  # Unwritten words that are one register, as in `v_xor_b32 v1, v1, v1`.
    carries_offset: bool
    may_wrap: bool


class _Shadow(NamedTuple):
    """The value of a leaf that stands for the unwritten bits of a word or a load."""

    of: Term


def is_word(term: Term) -> bool:
    return term.op in (Op.OPERAND, Op.STATE) and type(term.value) is tuple


class ShadowCompiler(Compiler):
    """In the generated code `s` is the run's `Shadows`."""

    def __init__(self, layout: Layout, mode: FloatMode, known: Known) -> None:
        self.known, self.numbered = known, layout.numbered
        self._same = dict(known.same)
        super().__init__(layout, mode)
        self.unwritten = Unwritten(self._unwritten_leaf)

    def words(self, place: Term) -> list[Term]:
        return [self._same.get(word, word) for word in super().words(place)]

    def _key(self, prefixed: Prefixed, word: Term) -> str:
        return f"{self.source.refer(prefixed)}[{word.value[0]}]"

    def _place(self, access: Term | Store) -> str:
        if isinstance(access, Term):
            self.source.name(access)
        return ", ".join(self.accesses.places[access])

    def _unwritten_leaf(self, term: Term) -> Term:
        if term in self.known.unwritten or term.op in (Op.LOAD, Op.REGISTER):
            return Term(Op.OPERAND, t.unsigned(term.bits), (), _Shadow(term), term.varying)
        return t.constant(0, term.bits)

    def special(self, term: Term) -> str | None:
        if not isinstance(term.value, _Shadow):
            return super().special(term)
        if (of := term.value.of).op is Op.LOAD:
            return f"s.loaded({self._place(of)})"
        return self._of_register(UNWRITTEN, of)

    def _of_register(self, prefixed: Prefixed, term: Term) -> str:
        if term.op is not Op.REGISTER:
            return f"r[{self._key(prefixed, term)}]"
        names = self.source.refer(prefixed.numbered(self.numbered))
        return f"w.read_numbered({names}, {self.source.refer(term.value)}, {self.source.name(term.args[0])})"

    def _inputs(self, bits: Term, kept: Term | None = None) -> str:
        """Bits of the word `kept` that merely stay have not been read."""
        source, inputs = self.source, []
        for leaf in [each for each in t.in_order([bits]) if isinstance(each.value, _Shadow)]:
            if (of := leaf.value.of).op is Op.LOAD:
                origin = f"s.loaded_origin, {self._place(of)}"
            elif of is kept:
                origin = f"{self._of_register(ORIGIN, leaf.value.of)}.copy"
            else:
                name = of.value[0] if is_word(of) else source.refer("an indexed register")
                origin = f"s.register_origin, {self._of_register(ORIGIN, of)}, {name}"
            inputs.append(f"({source.name(leaf)}, {source.refer(partial)}({origin})), ")
        return f"({''.join(inputs)})"

    def _use(self, kind: str, tests: Iterable[Term]) -> None:
        if (test := reduce(t.either, tests, FALSE)) is not FALSE:
            arguments = f"{self.source.refer(kind)}, {self.source.name(test)}, {self._inputs(test)}"
            self.source.lines.append(f"s.use(w, {arguments})")

    def _mark_leaf(self, term: Term, word: int) -> str | None:
        if term.op is Op.LOAD and term.value in ("SCRATCH", "FLAT") and self.known.carries_offset:
            return self.source.assign(f"s.loaded_mark({self._place(term)}, {word})")
        return self.source.assign(f"r[{self._key(MARK, term)}]") if term in self.known.marked else None

    def before_accesses(self, plan: Plan) -> None:
        source, of = self.source, self.unwritten.of
        source.lines.append("s = m.shadows")
        self.marks = Marks(source, self._mark_leaf, "s.position" if self.known.may_wrap else None)
        accesses = [(each.value, *each.args) for each in plan.terms if each.op is Op.LOAD]
        accesses += [(each.value, each.args[0], self.active) for each in plan.terms if each.op is Op.REGISTER]
        accesses = [
            each if self.is_vector or each[0] not in FILES else (*each[:2], t.TRUE) for each in accesses
        ]
        accesses += [(space, address, guard) for space, address, _, guard in plan.stores]
        # The guard of an atomic's store may depend on what it loads, and that load has the same address.
        accesses = [each for each in accesses if all(term.op is not Op.LOAD for term in t.in_order(each[1:]))]
        self._use(
            "address", [t.either(t.both(guard, has_any(of(at))), of(guard)) for _, at, guard in accesses]
        )
        for space, address, guard in accesses[:1]:
            for word in range(2) if space in ("GLOBAL", "FLAT") else ():
                if mark := self.marks.of(address, word):
                    source.lines.append(f"s.address(w, {mark}, {source.name(guard)})")

    def before_writes(self, plan: Plan) -> None:
        source, of = self.source, self.unwritten.of
        self._use("branch", [has_any(of(plan.target))] if plan.target else [])
        lines = self._store_lines(plan)
        changed, marked = [], []
        for word, value, is_masked in plan.writes:
            bits, key = of(value), word.value[0]
            if bits.known == 0:
                lines.append(self._clearing(UNWRITTEN, word, is_masked))
            else:
                is_kept = value.op is Op.CONCAT and any(word in part.args for part in value.args)
                inputs = self._inputs(bits, word if is_kept else None)
                changed.append(f"({key}, {source.name(bits)}, {is_masked}, {inputs}), ")
            if self.known.carries_offset and (mark := self.marks.of(value)):
                read = "".join(f"{each.value[0]}, " for each in t.in_order([value]) if is_word(each))
                marked.append(f"s.put_mark(w, {key}, {mark}, {is_masked}, {read})")
            else:
                lines.append(self._clearing(MARK, word, is_masked))
        source.lines += [f"s.put_unwritten(w, {''.join(changed)})"] * bool(changed) + marked + lines

    def _clearing(self, prefixed: Prefixed, word: Term, is_masked: bool) -> str:
        key = self._key(prefixed, word)
        return f"if {key} in r: s.put(w, {key}, {self.source.refer(ZERO)}, {is_masked})"

    def _store_lines(self, plan: Plan) -> list[str]:
        source, of, zero = self.source, self.unwritten.of, self.source.refer(ZERO)
        plain: list[tuple[Term | Store, Term]] = [
            (store, store.value) for store in plan.stores if store in self.accesses.places
        ]
        lines = []
        for access, value in [*plain, *self.accesses.atomics.items()]:
            bits = of(value)
            marks = "".join(f"{self.marks.of(value, word) or zero}, " for word in range(value.bits // 32))
            inputs = source.assign(self._inputs(bits))
            lines.append(f"s.store(w, {self._place(access)}, {source.name(bits)}, {inputs}, {marks})")
        for file, number, value, guard in [store for store in plan.stores if store.space in FILES]:
            bits = of(value)
            origin = source.assign(f"s.origin({source.name(bits)}, {self._inputs(bits)})")
            for prefixed, shadow in ((UNWRITTEN, source.name(bits)), (ORIGIN, origin), (MARK, zero)):
                place = f"{source.refer(prefixed.numbered(self.numbered))}, {source.refer(file)}"
                lines.append(
                    f"w.write_numbered({place}, {source.name(number)}, {shadow}, {source.name(guard)})"
                )
        return lines

"""Runs a straight line of instructions on symbols, giving each register as a term over the starting state."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from analyzer.asm.model import Instruction, Module, Operation, Register
from analyzer.errors import InputError
from analyzer.expr.leaves import REGISTER
from analyzer.flow.operations import flatten_operation, word_names
from analyzer.isa.semantics import NoSemanticsError, Semantics
from analyzer.machine.compile.compiler import state_words
from analyzer.machine.faults import Fault
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.runtime.cohort import is_vector_register
from analyzer.prove.solver import Undecided
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat, Store
from analyzer.terms.floats import ARITHMETIC, FloatFormat
from analyzer.terms.normal import roots
from analyzer.terms.operators import FlattenError, pieces
from analyzer.terms.term import Op, Signature, Term

_PC = t.state("PC", 64)
_MATRIX = "matrix"
_FLOATS = re.compile(r"(pk2_)?(\w+)")


class Contents(NamedTuple):
    """What a load reads: a space, after these stores. Unless `is_shared`, each lane sees its own."""

    space: str
    stores: tuple[Store, ...]
    is_shared: bool


class WholeWave(NamedTuple):
    """A matrix product, which reads every lane. It equals only another on the very same terms."""

    name: str
    signature: Signature
    arguments: tuple[Term, ...]


class Floats(NamedTuple):
    """Some floats of `bits` bits each, from the start of these registers."""

    bits: int
    elements: int
    words: tuple[str, ...]


def initial(word: str) -> Term:
    if word == "mode":
        return t.constant(DEFAULT_MODE, 32)
    return t.resize(t.operand(word, 1 if word == "scc" else 32, is_vector_register(word)), 32)


def initial_bits(word: str) -> Term:
    """Of SCC, only its one bit."""
    return t.extract(initial(word), 0, 1) if word == "scc" else initial(word)


def lane_is_on(value_of: Callable[[str], Term], wave: int) -> Term:
    return t.lane_bit(t.concat(map(value_of, ("exec_lo", "exec_hi")[: wave // 32])))


def register_words(name: str) -> list[str]:
    """Those of a name in an expression, such as v[2:3]. Empty if it is no numbered register."""
    if not (found := REGISTER.fullmatch(name)):
        return []
    first = int(found[2] or found[3])
    return word_names(Register(found[1], first, int(found[4] or first) - first + 1))


class Composition:
    """`words` holds the registers that were written, and `floats` those last written as floats.

    Each of `nan_tests` says that a float operand or result is a NaN. With a `doubt`, terms are incomplete.
    """

    def __init__(self, module: Module, semantics: Semantics, mode: int = DEFAULT_MODE) -> None:
        self._semantics, self._wave = semantics, module.wave
        self._mode = t.constant(mode, 32)
        self.floats: dict[str, Floats] = {}
        self.nan_tests: list[Term] = []
        self.words: dict[str, Term] = {}
        self.stores: list[Store] = []
        self.touched: dict[str, None] = {}
        self.uses_memory = self.uses_floats = False
        self.doubt = ""
        self._assumed: dict[Term, dict[Term, Term]] = {}
        for instruction in module.instructions:
            try:
                self._run(instruction)
            except (Undecided, FlattenError, NoSemanticsError, Fault) as error:
                self.doubt = self.doubt or f"{instruction.mnemonic}: {error}"

    def __getitem__(self, word: str) -> Term:
        return self.words.get(word) or (self._mode if word == "mode" else initial(word))

    def _run(self, instruction: Instruction) -> None:
        assert instruction.operation
        flats, names = flatten_operation(self._semantics, instruction.operation)
        effects = [
            self._semantics.vocabulary.helpers[each.name].effect for flat in flats for each in flat.effects
        ]
        if "end_program" in effects or any(
            each.place.value == "PC" for flat in flats for each in flat.writes
        ):
            cause = (
                f"{instruction.mnemonic} changes the flow of control; only straight-line code can be compared"
            )
            raise InputError(cause, instruction.location)
        terms = list(t.in_order(root for flat in flats for root in roots(flat)))
        places = [*terms, *(write.place for flat in flats for write in flat.writes)]
        words = {
            each: names[each.value] if each.op is Op.OPERAND else state_words(each.value, each.bits)
            for each in places
            if each.op in (Op.OPERAND, Op.STATE) and each.value != "PC"
        }
        self.touched.update((word, None) for each in words.values() for word in each)
        self.uses_memory |= any(flat.stores for flat in flats) or any(each.op is Op.LOAD for each in terms)
        self.uses_floats |= any(each.type.is_float for each in terms)
        if instruction.operation.modifiers.get("gds"):
            raise Undecided("GDS is not modelled")
        self._check(flats, terms, effects)
        operands = list(_float_operands(instruction.operation))
        is_vector = any(each.varying for each in terms)
        guard = lane_is_on(self.__getitem__, self._wave) if is_vector else t.TRUE
        self._note_nans(guard, (each for direction, *each in operands if direction != "out"))
        self._apply(flats, terms, words, instruction.address)
        self._note_nans(guard, (each for direction, *each in operands if direction != "in"))
        self.floats.update(
            (word, floats) for direction, _, floats in operands if direction != "in" for word in floats.words
        )

    def _note_nans(self, guard: Term, operands: Iterable[Sequence[Any]]) -> None:
        for format, (bits, count, words) in operands:
            whole = self.assuming(guard, t.concat(map(self.__getitem__, words)))
            for number in range(count):
                size = t.extract(whole, bits * number, bits - 1)
                self.nan_tests.append(
                    t.both(guard, t.binary(Op.ULT, t.constant(format.infinity, bits - 1), size))
                )

    def _check(self, flats: Sequence[Flat], terms: Sequence[Term], effects: Sequence[str]) -> None:
        helpers = self._semantics.vocabulary.helpers
        effects = [*effects, *(helpers[each.value.name].effect for each in terms if each.op is Op.CALL)]
        for effect in effects:
            if (
                effect not in ("", _MATRIX)
                and self._semantics.vocabulary.idle_effects.get(effect) != "timing"
            ):
                raise Undecided(f"its effect ({effect}) is only described, so it cannot be compared")
        spaces = {store.space for flat in flats for store in flat.stores}
        if spaces & {"VGPR", "SGPR"} or any(each.op in (Op.REGISTER, Op.NUMBER) for each in terms):
            raise Undecided("it picks registers by number")
        if self["mode"] is not self._mode and terms:
            raise Undecided("it runs after MODE has changed")

    def _apply(
        self, flats: Sequence[Flat], terms: Sequence[Term], words: Mapping[Term, Sequence[str]], address: int
    ) -> None:
        before = {
            leaf: t.resize(t.concat(map(self.__getitem__, each)), leaf.bits) for leaf, each in words.items()
        }
        before[_PC] = t.binary(Op.ADD, _PC, t.constant(address, 64))
        own = [store for flat in flats for store in flat.stores]
        values = self._values(terms, before, tuple(self.stores), is_atomic=False)
        if own:
            # Lanes take turns at an atomic, so what each loads depends on what all of them store.
            during = (*self.stores, *(self._store(each, values) for each in own))
            values = self._values(terms, before, during, is_atomic=True)
        self.stores += [self._store(each, values) for each in own]
        for place, value, guard in (write for flat in flats for write in flat.writes):
            size, result = 32 * len(words[place]), self.assuming(values[guard], values[value])
            olds, spelt, news = (pieces(t.resize(each, size), 32) for each in (place, value, result))
            for word, old, written, new in zip(words[place], olds, spelt, news, strict=True):
                if written is not old:
                    self.words[word] = t.select(values[guard], new, self[word])
                    self.floats.pop(word, None)

    def _store(self, store: Store, values: Mapping[Term, Term]) -> Store:
        guard = values[store.guard]
        address, value = (self.assuming(guard, values[each]) for each in (store.address, store.value))
        return Store(store.space, address, value, guard)

    def _values(
        self, terms: Sequence[Term], leaves: Mapping[Term, Term], stores: tuple[Store, ...], is_atomic: bool
    ) -> dict[Term, Term]:
        values = dict(leaves)
        for term in terms:
            if term in values:
                continue
            arguments = tuple([values[each] for each in term.args])
            if term.op is Op.LOAD:
                is_shared = not term.varying or not (is_atomic or term.value in ("SCRATCH", "FLAT"))
                contents = Contents(term.value, stores, is_shared)
                values[term] = Term(Op.LOAD, term.type, arguments[:1], contents, term.varying)
            elif term.op is Op.CALL and self._semantics.vocabulary.helpers[term.value.name].effect == _MATRIX:
                values[term] = Term(
                    Op.CALL, term.type, (), WholeWave(term.value.name, term.value, arguments), True
                )
            elif term.op is Op.AND and term.args[0].op is Op.LANE_BIT:
                values[term] = t.both(arguments[0], self.assuming(*arguments))
            else:
                values[term] = t.rebuilt(term, arguments)
        return values

    def assuming(self, guard: Term, root: Term) -> Term:
        """`root` in a lane where `guard` holds. There a masked write is simply its value."""
        if guard.op is Op.CONSTANT:
            return root
        done = self._assumed.setdefault(guard, {guard: t.TRUE})
        # No call reads other lanes here: a matrix product is a leaf, and the others are not compared.
        for term in t.in_order([root], lambda each: each in done or each.op in t.ACROSS_LANES):
            if term not in done:
                is_kept = term.op in t.ACROSS_LANES
                done[term] = term if is_kept else t.rebuilt(term, tuple([done[each] for each in term.args]))
        return done[root]


def _float_operands(operation: Operation) -> Iterator[tuple[str, FloatFormat, Floats]]:
    """With its direction, each register operand whose low bits are plainly floats."""
    variant, modifiers = operation.variant, operation.modifiers
    for operand in () if variant.flavour or modifiers.get("op_sel") else variant.operands:
        value, found = operation.operands[operand.name], _FLOATS.fullmatch(operand.format)
        format = ARITHMETIC.get(found[2]) if found else None
        if not found or not format or not isinstance(value, Register) or value.file not in ("v", "s", "a"):
            continue
        floats = Floats(format.bits, 2 if found[1] else 1, tuple(word_names(value)))
        is_mixed = modifiers.get("op_sel_hi", 0) != (7 if found[1] else 0) and "op_sel_hi" in modifiers
        if operand.bits == floats.bits * floats.elements and not is_mixed:
            yield operand.direction, format, floats
    if operation.partner:
        yield from _float_operands(operation.partner)

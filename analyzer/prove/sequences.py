"""Whether two instructions, or two straight lines of them, leave the same state behind."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from analyzer.asm.instruction.dialect import likely_wave, named_target
from analyzer.asm.model import Module, Operation
from analyzer.asm.reader import read_assembly
from analyzer.errors import InputError, LimitError, Location, did_you_mean
from analyzer.isa.instruction_set import Isa
from analyzer.isa.loading import load_isa
from analyzer.isa.semantics import Semantics
from analyzer.isa.targets import DEFAULT_TARGET, Target
from analyzer.knowledge.folders import Knowledge
from analyzer.machine.faults import RunError
from analyzer.machine.helpers.formats import FloatMode
from analyzer.machine.helpers.mode import DEFAULT_MODE, mode_fields, mode_register
from analyzer.machine.runtime.cohort import is_vector_register
from analyzer.prove.assumptions import Assumptions, read_assumptions
from analyzer.prove.composition import Composition, initial
from analyzer.prove.replay import MEMORY, Replayer, State, trials
from analyzer.prove.solver import (
    DEFAULT_SECONDS,
    RUN_UNITS,
    Deadline,
    Formula,
    Undecided,
    find_model,
    require_z3,
)
from analyzer.terms.term import Term

if TYPE_CHECKING:
    from analyzer.prove.formulas import Formulas

MAX_INSTRUCTIONS = 1000

_RANGE = re.compile(r"([vsa])\[(\d{1,3}):(\d{1,3})\]")


@dataclass(frozen=True)
class Place:
    """The verdict on a register or on memory: True, False with a `counterexample`, or None with a `reason`.

    The counterexample gives registers by name, with a list where lanes differ; the rest are 0, and EXEC is
    full. `values` are what the interpreter then left in the place, at the lane or address `where`.
    """

    name: str
    proved: bool | None
    counterexample: State | None = None
    values: tuple[int, int] | None = None
    where: str = ""
    reason: str = ""


@dataclass(frozen=True)
class SequenceVerdict:
    """`places` has all that either side changes. `reason` is why nothing could be proved, if that is so."""

    places: tuple[Place, ...]
    identical: bool
    lengths: tuple[int, int]
    reason: str = ""

    @property
    def differing(self) -> list[Place]:
        return [place for place in self.places if place.proved is False]

    @property
    def proved(self) -> bool | None:
        if self.differing:
            return False
        return True if not self.reason and all(place.proved for place in self.places) else None


def prove_sequences(
    left: str,
    right: str,
    isa: Isa | str | None = None,
    *,
    wave: int | None = None,
    ignore: Iterable[str] = (),
    seconds: float = DEFAULT_SECONDS,
    names: tuple[str, str] = ("<A>", "<B>"),
    from_files: tuple[bool, bool] = (False, False),
    assume: Iterable[str] = (),
) -> SequenceVerdict:
    """Compare two texts of assembly on all that they change but the registers in `ignore`.

    A semicolon sets instructions apart, unless `from_files` marks that side: there it starts a comment.
    """
    require_z3()
    texts = list(map(as_lines, (left, right), from_files))
    if not isinstance(isa, Isa):
        isa = load_isa(isa or target_named(*texts, knowledge=Knowledge()))
    modules, semantics = read_sequences(texts, names, isa, wave)
    return _Question(modules, semantics, ignore, read_assumptions(assume), Deadline(seconds)).answer()


def as_lines(text: str, is_from_file: bool) -> str:
    return text if is_from_file else text.replace(";", "\n")


def read_sequences(
    texts: Sequence[str], names: Sequence[str], isa: Isa, wave: int | None
) -> tuple[list[Module], Semantics]:
    """All are read for one wave size, and with the features that any of them names."""
    wave = wave or likely_wave("\n".join(texts), isa.target)
    target = isa.target
    for text in texts:
        with suppress(InputError):  # The choice of `isa` overrides a target that is not known.
            if named := named_target(text, "<assembly>", isa.knowledge):
                target = target.with_features(named.features, isa.knowledge)
    modules = [_read(text, name, target, isa, wave) for text, name in zip(texts, names, strict=True)]
    return modules, isa.semantics.on(target)


def target_named(*texts: str, knowledge: Knowledge) -> str:
    """The target that one of the texts names, or else the default."""
    named = (named_target(text, "<assembly>", knowledge) for text in texts)
    return next((target.id for target in named if target), DEFAULT_TARGET)


def _read(text: str, name: str, target: Target, isa: Isa, wave: int) -> Module:
    module = read_assembly(text, name, target.name + target.settings, knowledge=isa.knowledge, wave=wave)
    if len(module.instructions) > MAX_INSTRUCTIONS:
        raise LimitError(f"a proof takes at most {MAX_INSTRUCTIONS:,} instructions a side", Location(name))
    return module


def _ignored(names: Iterable[str], known: Iterable[str]) -> set[str]:
    known, words = {*known, MEMORY}, set()
    for name in (each.strip().lower() for each in ([names] if isinstance(names, str) else names)):
        span = _RANGE.fullmatch(name)
        spelt = {f"{span[1]}{number}" for number in range(int(span[2]), int(span[3]) + 1)} if span else {name}
        if not (found := known & {*spelt, f"{name}_lo", f"{name}_hi"}):
            raise InputError(
                f"neither side uses {name!r}, so it cannot be ignored{did_you_mean(name, known)}"
            )
        words |= found
    return words


def _in_order(name: str) -> tuple[bool, str, int]:
    stem = name.rstrip("0123456789")
    return stem not in ("v", "a", "s"), stem, int(name[len(stem) :] or 0)


class _Question:
    def __init__(
        self,
        modules: list[Module],
        semantics: Semantics,
        ignore: Iterable[str],
        assumptions: Assumptions,
        deadline: Deadline,
    ) -> None:
        from analyzer.prove.helper_formulas import Model
        from analyzer.prove.premises import Premises

        mode = mode_register({**mode_fields(DEFAULT_MODE), **assumptions.fields})
        self.model = Model(FloatMode.of(mode))
        self.modules, self.deadline, self.wave = modules, deadline, modules[0].wave
        self.sides = left, right = [Composition(module, semantics, mode) for module in modules]
        self.inputs = sorted({*left.touched, *right.touched} - {"mode"}, key=_in_order)
        self.ignored = _ignored(ignore, {*left.touched, *right.touched})
        self.uses_memory = left.uses_memory or right.uses_memory
        self.uses_floats = left.uses_floats or right.uses_floats
        self.premises = Premises(assumptions, self.sides, self.wave, self.model, deadline)
        self.replayer = Replayer(modules, semantics, self.uses_memory, mode, self.premises.seen)
        self._run_units = RUN_UNITS * (2 + sum(len(module.instructions) for module in modules))
        changed = {*left.words, *right.words, *[MEMORY] * bool(left.stores or right.stores)}
        self.places = {name: Place(name, None) for name in changed - self.ignored}

    def answer(self) -> SequenceVerdict:
        left, right = self.sides
        doubt = left.doubt or right.doubt
        self.premises.refuse_impossible()
        if not doubt:
            alike = [name for name in self.places if self._terms(left, name) == self._terms(right, name)]
            self.places.update({name: Place(name, True) for name in alike})
        # Plain states give counterexamples that are easy to read, and find many that take Z3 minutes.
        with contextlib.suppress(Undecided):
            for state in trials(self.inputs, self.wave, self.uses_memory, self.uses_floats):
                if (doubt or self._open()) and self.premises.admits(state):
                    self.deadline.spend(self._run_units)
                    with contextlib.suppress(RunError):
                        self._replay(state)
        for name in self._open():
            try:
                if doubt:
                    raise Undecided(doubt)
                if self.places[name].proved is None:
                    self._solve(name)
            except Undecided as undecided:
                self.places[name] = replace(self.places[name], reason=str(undecided))
        texts = [[_spelling(each.operation) for each in module.instructions] for module in self.modules]
        places = tuple(self._simplified(self.places[name]) for name in sorted(self.places, key=_in_order))
        return SequenceVerdict(places, texts[0] == texts[1], (len(texts[0]), len(texts[1])), doubt)

    def _open(self) -> list[str]:
        return sorted((name for name, place in self.places.items() if place.proved is None), key=_in_order)

    @staticmethod
    def _terms(side: Composition, name: str) -> list[Term | str]:
        return [part for store in side.stores for part in store] if name == MEMORY else [side[name]]

    def _replay(self, state: State) -> None:
        for name, (where, left, right) in self.replayer.mismatches(state).items():
            if name not in self.ignored and self.places.get(name, Place(name, None)).proved is not False:
                self.places[name] = Place(name, False, state, (left, right), where)

    def _simplified(self, place: Place) -> Place:
        if place.counterexample is None:
            return place
        state, (where, left, right) = self.replayer.simplest(
            place.counterexample,
            place.name,
            lambda each: self.deadline.allows(self._run_units) and self.premises.admits(each),
        )
        return Place(place.name, False, state, (left, right), where)

    def _claim(self, name: str, formulas: Formulas) -> Formula:
        """That the assumptions hold, and the sides differ in this place."""
        import z3

        from analyzer.prove.stores import memory_apart

        left, right = self.sides
        if name == MEMORY:
            differ = memory_apart(left.stores, right.stores, formulas)
        else:
            differ = formulas.any_apart([(self._seen(left, name), self._seen(right, name))])
        return z3.And(self.premises.hold(formulas), differ)

    def _seen(self, side: Composition, name: str) -> Term:
        return self.premises.seen(name, side.__getitem__)

    def _solve(self, name: str) -> None:
        from analyzer.prove.formulas import Formulas, holds_roughly

        if self.uses_floats and holds_roughly(
            partial(self._claim, name), self.wave, self.deadline, self.model
        ):
            self.places[name] = Place(name, True)
            return
        formulas = Formulas(self.wave, self.deadline, self.model)
        differ = self._claim(name, formulas)
        inputs = {
            word: [
                formulas.at(initial(word), lane)
                for lane in [formulas.lane, *formulas.lanes * is_vector_register(word)]
            ]
            for word in self.inputs
        }
        guessed = ", ".join(sorted(formulas.guessed))
        del formulas
        if (value_of := find_model(differ, self.deadline)) is None:
            self.places[name] = Place(name, True)
            return
        lanes = {word: list(map(value_of, each)) for word, each in inputs.items()}
        state: State = {word: each[1:] if len(set(each)) > 1 else each[0] for word, each in lanes.items()}
        # Z3 is free to put NaNs in the lanes that it was not asked about.
        uniform: State = {word: each[0] for word, each in lanes.items()}
        try:
            for each in itertools.islice(filter(self.premises.admits, (state, uniform)), 1):
                self._replay(each)
        except RunError as error:
            raise Undecided(
                f"Z3 found a possible difference, which cannot be replayed: {error.cause}"
            ) from None
        if self.places[name].proved is None:
            cause = f"; it has no exact model of {guessed}" if guessed else ""
            raise Undecided(f"Z3 found a possible difference, which the interpreter does not confirm{cause}")


def _spelling(operation: Operation | None) -> object:
    return operation and (
        operation.variant,
        operation.operands,
        operation.modifiers,
        _spelling(operation.partner),
    )

"""A module's instructions as functions, each compiled when a wave first reaches it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BUFFER
from analyzer.asm.abi.private_buffer import with_flavour
from analyzer.asm.instruction.syntax_tables import syntax_tables
from analyzer.asm.issue import depends_on_m0, issued
from analyzer.asm.model import Module, Operation, Register
from analyzer.flow.operations import Form, flatten_form, forms_of, helpers_of, word_names
from analyzer.isa.semantics import NoSemanticsError, Semantics
from analyzer.machine.compile.compiler import (
    CONTROL_EFFECTS,
    REPETITION,
    Compiler,
    Layout,
    Outcome,
    Step,
    Template,
)
from analyzer.machine.faults import Fault, UnsupportedError
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort, Numbered
from analyzer.machine.runtime.memory import Memory
from analyzer.terms.flatten import Flat
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op

MAX_REPETITIONS = 2**14  # A tile of bytes that fills the largest LDS takes 10,240.


class _Prepared(NamedTuple):
    """What the instructions of one operation share."""

    forms: tuple[Form, ...]
    mode: FloatMode
    words: list[str]
    repeats: bool
    renews_setting: bool


class Program:
    """A *setting* decides what an instruction compiles to. It is MODE, with M0 above it if that counts."""

    def __init__(self, module: Module, semantics: Semantics, fast_matrices: bool = False) -> None:
        self.module, self.semantics, self.fast_matrices = module, semantics, fast_matrices
        self.instructions = module.instructions
        self.index_of = dict(zip(module.addresses, count()))
        self.steps: dict[int, dict[int, Step]] = defaultdict(dict)  # By setting, then index.
        self._prepared: dict[tuple[Operation, int], _Prepared] = {}

    @cached_property
    def code_ends(self) -> list[int]:
        """For each instruction, the index that follows the unbroken code it is in."""
        ends = self.module.stretch_ends
        return list(np.repeat(ends, np.diff([0, *ends])).tolist())

    def setting(self, cohort: Cohort) -> Value:
        mode = cohort.registers["mode"]
        modes = set(mode.flat)
        indexing = [each for each in modes if self.is_indexing(int(each))]
        if not indexing:
            return mode
        m0 = cohort.registers["m0"] * (len(modes) == 1 or np.isin(mode, indexing))
        return m0.astype(np.uint64) << np.uint64(32) | mode

    def is_indexing(self, mode: int) -> bool:
        return depends_on_m0(self.semantics, self.module.wave, mode)

    def build(self, index: int, setting: int) -> Step:
        instruction = self.instructions[index]
        try:
            step = self.steps[setting][index] = self._compile(index, setting)
        except (FlattenError, NoSemanticsError) as error:
            raise UnsupportedError(
                f"{instruction.mnemonic} cannot be run: {error}", instruction.location
            ) from None
        return step

    def _compile(self, index: int, setting: int) -> Step:
        instruction = self.instructions[index]
        if instruction.operation is None:
            raise FlattenError("the line could not be read")
        if instruction.operation.modifiers.get("gds"):
            raise FlattenError("the interpreter does not model GDS")
        m0, mode = divmod(setting, 2**32)
        if (operation := issued(self.semantics, instruction.operation, mode, m0)) is None:
            return lambda _cohort, _memory: None
        catalog = self.semantics.catalog
        if "rsrc" in operation.operands and (private := with_flavour(operation, "private", catalog)):
            ways = (with_flavour(operation, "", catalog) or operation, private)
            return _by_descriptor(operation, cache(lambda way: self._operation_step(index, ways[way], mode)))
        return self._operation_step(index, operation, mode)

    def _operation_step(self, index: int, operation: Operation, mode: int) -> Step:
        instruction = self.instructions[index]
        if (operation, mode) not in self._prepared:
            self._prepared[operation, mode] = self._prepare(operation, mode)
        forms, float_mode, words, repeats, renews = self._prepared[operation, mode]
        addresses = np.uint64(instruction.address), np.uint64(instruction.address + instruction.size)
        step = self.step(index, forms, float_mode, (*addresses, *words))
        step = _repeating(step) if repeats else step
        return _renewing_setting(step) if renews else step

    def _prepare(self, operation: Operation, mode: int) -> _Prepared:
        forms, words = forms_of(self.semantics, operation)
        may_write_m0 = ["m0"] in words.values() or not self.semantics.bound(operation.variant).is_vector
        return _Prepared(
            forms,
            FloatMode.of(mode, self.fast_matrices),
            [name for names in words.values() for name in names],
            "repeat" in helpers_of(self.semantics, operation.variant),
            may_write_m0 and self.is_indexing(mode),
        )

    def step(self, index: int, forms: tuple[Form, ...], mode: FloatMode, arguments: tuple[Any, ...]) -> Step:
        """`arguments` are what the forms' template takes."""
        return _template(self.semantics, forms, mode)(*arguments)


def _by_descriptor(operation: Operation, step_for: Callable[[bool], Step]) -> Step:
    """A buffer access reaches scratch memory if its descriptor is that of the private segment."""
    descriptor = operation.operands["rsrc"]
    low, high, *_ = word_names(descriptor) if isinstance(descriptor, Register) else ("", "")
    high_base, low_base = divmod(PRIVATE_BUFFER, 2**32)

    def choosing(cohort: Cohort, memory: Memory) -> Outcome | None:
        registers = cohort.registers
        is_private = (registers[low] == low_base) & (registers[high] & 0xFFFF == high_base)
        return step_for(bool(is_private.all()))(cohort, memory)

    return choosing


def _repeating(step: Step) -> Step:
    def repeating(cohort: Cohort, memory: Memory) -> None:
        for number in range(1, MAX_REPETITIONS + 1):
            outcome = step(cohort, memory)
            if not outcome or not any((guard & goes_on).any() for _, guard, goes_on in outcome.events):
                cohort.registers.pop(REPETITION, None)
                return
            cohort.registers[REPETITION] = np.uint32(number)
        raise Fault(f"repeats more than the limit of {MAX_REPETITIONS:,} times")

    return repeating


def _renewing_setting(step: Step) -> Step:
    """While registers are indexed, an instruction that changes M0 changes the setting."""

    def renewing(cohort: Cohort, memory: Memory) -> Outcome:
        return (step(cohort, memory) or Outcome(None, True, ()))._replace(sets_mode=True)

    return renewing


@lru_cache(maxsize=16384)
def _template(semantics: Semantics, forms: tuple[Form, ...], mode: FloatMode) -> Template:
    return Compiler(layout_of(semantics, forms), mode).template(bodies_of(semantics, forms))


def layout_of(semantics: Semantics, forms: tuple[Form, ...]) -> Layout:
    terms = [term for form in forms for _, term in form.operands]
    slots = {term.value: term.bits // 32 for term in terms if term.op is Op.OPERAND}
    variant = forms[0].variant
    return Layout(slots, variant.wave, semantics.bound(variant).is_vector, numbered_registers(semantics))


def bodies_of(semantics: Semantics, forms: tuple[Form, ...]) -> list[Flat]:
    return [_runnable(semantics, flatten_form(semantics, form)) for form in forms]


def _runnable(semantics: Semantics, body: Flat) -> Flat:
    """Without the effects that change nothing here, and with those on control named by their kind."""
    effects = []
    for effect in body.effects:
        helper = semantics.vocabulary.helpers.get(effect.name)
        if (kind := helper.effect if helper else "") not in semantics.vocabulary.idle_effects:
            effects.append(effect._replace(name=kind) if kind in CONTROL_EFFECTS else effect)
    return replace(body, effects=tuple(effects))


@lru_cache(maxsize=8)
def numbered_registers(semantics: Semantics) -> Numbered:
    numbers = syntax_tables(semantics.target, semantics.knowledge).numbers
    return {
        ("VGPR" if register.file == "v" else "SGPR", number): word_names(register)[0]
        for register, number in numbers.items()
    }

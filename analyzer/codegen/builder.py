"""Builds a kernel from Python: conditions are expressions, and bodies are callbacks that yield lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from analyzer.codegen import steps
from analyzer.codegen.conditionals import Body
from analyzer.codegen.frame import DEFAULT_NAME, KernelFrame
from analyzer.codegen.from_expr import as_term
from analyzer.codegen.modes import mode_named
from analyzer.errors import InputError
from analyzer.expr import Expr, register
from analyzer.expr.nodes import as_expr
from analyzer.support.files import PathLike
from analyzer.terms.term import equals, invert


class KernelBuilder:
    """The kernel's arguments are the `u32` buffers `out`, then `inputs` more. Its grid has one dimension.

    `lane` is the work-item's number in the grid, and `out`, which starts at 0, is stored at the end.
    """

    def __init__(
        self,
        isa: str | None = None,
        *,
        wave: int | None = None,
        inputs: int = 0,
        compat: bool = False,
        name: str = DEFAULT_NAME,
        overlays: Sequence[PathLike] = (),
    ) -> None:
        self._frame = frame = KernelFrame(isa, wave, inputs, compat, name, overlays)
        self._emitter = frame.emitter
        self.lane, self.out, self.workgroup, *self._inputs = (
            register(each, wave=frame.emitter.wave)
            for each in (frame.lane, frame.out, frame.workgroup, *frame.inputs)
        )

    def input(self, number: int) -> Expr:
        """This work-item's element of an input buffer."""
        if number not in range(len(self._inputs)):
            raise InputError(f"there is no input {number}: the kernel has {len(self._inputs)}")
        self._frame.read.add(number)
        return self._inputs[number]

    def vector(self, type: str = "UInt32") -> Expr:
        """A VGPR, until it is freed."""
        return register(self._emitter.vectors.allocate(), type, wave=self._emitter.wave)

    def scalar(self, type: str = "UInt32") -> Expr:
        """An SGPR, or two for a 64-bit type such as `Bool64`, until it is freed."""
        size = max(1, register("s", type).data_type.registers)
        return register(self._emitter.scalars.allocate(size), type, wave=self._emitter.wave)

    def free(self, value: Expr) -> None:
        if any(value is kept for kept in (self.lane, self.out, self.workgroup, *self._inputs)):
            raise InputError(f"{_spelt(value)} belongs to the kernel, and cannot be freed")
        self._emitter.free(_spelt(value))

    def instruction(self, mnemonic: str, *operands: Expr | int | str, comment: str = "") -> str:
        """A line of assembly. CDNA's mnemonics are respelt for the target."""
        spelt = [_spelt(each) if isinstance(each, Expr) else each for each in operands]
        return self._emitter.instruction(mnemonic, *spelt, comment=comment)

    def assign(self, result: Expr, value: Expr | int) -> Iterator[str]:
        """Instructions that put a value in a register, in the active lanes."""
        term, place = as_term(as_expr(value), self._emitter.wave)[0], _spelt(result)
        if result.data_type.kind == "mask":
            return self._emitter.compute(steps.truth(invert(equals(term, 0)), as_mask=True), place)
        step = steps.number(term)
        if step.varying and not place.startswith("v"):
            raise InputError(f"{place} is scalar, but the value differs by lane")
        return self._emitter.compute(step, place)

    def conditional(
        self, condition: Expr, label: str, then: Body, otherwise: Body | None = None, mode: str = "exec"
    ) -> Iterator[str]:
        """Instructions for an if. The bodies are called in turn, as the result is iterated over."""
        mode = mode_named(mode)
        term, is_varying = as_term(as_expr(condition), self._emitter.wave)
        if as_expr(condition).data_type.kind not in ("boolean", "mask"):
            raise InputError(
                f"{condition!r} is {condition.data_type.name}, not a condition; compare it with 0"
            )
        truth = steps.truth(term, as_mask=is_varying)
        if mode != "branch" and not truth.is_mask:
            raise InputError(
                f"mode {mode} needs a condition for each lane, but {condition!r} is scalar; use mode branch"
            )
        return self._frame.conditionals.generate(truth, label, then, otherwise, mode)

    def emit(self, instructions: Iterable[str] | str) -> None:
        """Add to the kernel. If that fails, no instruction is added."""
        self._frame.emit(instructions)

    def assembly(self) -> str:
        """The whole file, with the waits and nops that the check rules ask for."""
        return self._frame.assembly()


def _spelt(value: Expr) -> str:
    if value.kind not in ("Register", "Literal"):
        raise InputError(f"{value!r} is not a register; compute it into one with assign()")
    return str(value.attributes["name" if value.kind == "Register" else "value"])

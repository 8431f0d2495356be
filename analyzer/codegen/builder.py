"""Builds a kernel from Python: conditions are expressions, and bodies are callbacks that yield lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from analyzer.codegen.conditionals import Body, Conditionals
from analyzer.codegen.emitter import Emitter
from analyzer.codegen.from_expr import as_tree
from analyzer.codegen.modes import mode_named
from analyzer.codegen.packaging import GROUP_SIZE_OFFSET, POINTER_BYTES, whole_kernel
from analyzer.codegen.program import MAX_INPUTS
from analyzer.codegen.repairs import with_waits_and_nops
from analyzer.codegen.steps import Steps
from analyzer.errors import InputError
from analyzer.expr import Expr, register
from analyzer.expr.nodes import as_expr
from analyzer.isa.targets import DEFAULT_TARGET, Target, find_target
from analyzer.knowledge.folders import open_knowledge
from analyzer.sema.nodes import allow_deep_trees
from analyzer.sema.types import condition as as_condition
from analyzer.support.files import PathLike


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
        name: str = "conditional",
        overlays: Sequence[PathLike] = (),
    ) -> None:
        knowledge = open_knowledge(overlays)
        target = find_target(isa or DEFAULT_TARGET, knowledge)
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise InputError(f"a kernel's name is letters, digits and _, not {name!r}")
        if inputs not in range(MAX_INPUTS + 1):
            raise InputError(f"a kernel has from 0 to {MAX_INPUTS} inputs, not {inputs}")
        allow_deep_trees()
        self._name = name
        self._emitter = emitter = Emitter(target, knowledge, checked_wave(target, wave))
        self._conditionals = Conditionals(emitter, compat)
        self._code: list[str] = []
        self._read: set[int] = set()
        self.lane, self.out, self._offset = self.vector(), self.vector(), self.vector()
        self._inputs = [self.vector() for _ in range(inputs)]
        self._arguments = emitter.scalars.allocate(2)
        first_free = emitter.scalars.allocate()
        is_in_ttmp = any(
            row["register"] == "ttmp9" for row in target.rows(knowledge, "entry_registers", ("register",))
        )
        self.workgroup = register(first_free, wave=emitter.wave)
        self._start = [self.instruction("s_mov_b32", first_free, "ttmp9")] if is_in_ttmp else []
        self._result = emitter.scalars.allocate(2)
        self._start_scalars = emitter.scalars.high_water

    def input(self, number: int) -> Expr:
        """This work-item's element of an input buffer."""
        if number not in range(len(self._inputs)):
            raise InputError(f"there is no input {number}: the kernel has {len(self._inputs)}")
        self._read.add(number)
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
        tree, registers = as_tree(as_expr(value), self._emitter.wave)
        steps, place = Steps(registers), _spelt(result)
        if result.data_type.kind == "mask":
            return self._emitter.compute(steps.mask(steps.truth(as_condition(tree))), place)
        step = steps.number(tree)
        if step.varying and not place.startswith("v"):
            raise InputError(f"{place} is scalar, but the value differs by lane")
        return self._emitter.compute(step, place)

    def conditional(
        self, condition: Expr, label: str, then: Body, otherwise: Body | None = None, mode: str = "exec"
    ) -> Iterator[str]:
        """Instructions for an if. The bodies are called in turn, as the result is iterated over."""
        mode = mode_named(mode)
        tree, registers = as_tree(as_expr(condition), self._emitter.wave)
        if as_expr(condition).data_type.kind not in ("boolean", "mask"):
            raise InputError(
                f"{condition!r} is {condition.data_type.name}, not a condition; compare it with 0"
            )
        truth = Steps(registers).truth(tree)
        if mode != "branch" and not truth.is_mask:
            raise InputError(
                f"mode {mode} needs a condition for each lane, but {condition!r} is scalar; use mode branch"
            )
        return self._conditionals.generate(truth, label, then, otherwise, mode)

    def emit(self, instructions: Iterable[str] | str) -> None:
        """Add to the kernel. If that fails, no instruction is added."""
        lines = [instructions] if isinstance(instructions, str) else list(instructions)
        for line in lines:
            if not isinstance(line, str):
                raise InputError(
                    f"a body yielded a {type(line).__name__}, not a line; use `yield from` for several"
                )
        self._code += [part.strip() for line in lines for part in line.splitlines()]

    def assembly(self) -> str:
        """The whole file, with the waits and nops that the check rules ask for."""
        end = [self.instruction("global_store_dword", self._offset, self.out, self._result), "s_endpgm"]
        code = [*self._prologue(), *self._code, *end]
        lines = whole_kernel(self._name, code, len(self._inputs), self._emitter)
        return "\n".join(with_waits_and_nops(lines, self._emitter.knowledge)) + "\n"

    def _prologue(self) -> Iterator[str]:
        """Its temporaries are dead before any other code starts, so it may use whatever that code does."""
        emit, scalars = self.instruction, self._emitter.scalars
        size, first = "s3", self._start_scalars
        pointers = {
            n: f"s[{first + 2 * turn}:{first + 2 * turn + 1}]" for turn, n in enumerate(sorted(self._read))
        }
        scalars.high_water = max(scalars.high_water, first + 2 * len(pointers))
        yield from self._start
        yield emit(
            "s_load_dword", size, self._arguments, POINTER_BYTES * (len(self._inputs) + 1) + GROUP_SIZE_OFFSET
        )
        yield emit("s_load_dwordx2", self._result, self._arguments, 0)
        for number, pointer in pointers.items():
            yield emit("s_load_dwordx2", pointer, self._arguments, POINTER_BYTES * (number + 1))
        yield emit("v_mov_b32", self.out, 0, comment="out")
        yield emit("v_and_b32", self.lane, "0x3ff", self.lane)
        yield emit("s_and_b32", size, size, "0xffff")
        yield emit("s_mul_i32", size, size, self.workgroup)
        yield emit("v_add_u32", self.lane, size, self.lane, comment="lane")
        yield emit("v_lshlrev_b32", self._offset, 2, self.lane)
        for number, pointer in pointers.items():
            yield emit(
                "global_load_dword", self._inputs[number], self._offset, pointer, comment=f"in{number}"
            )


def checked_wave(target: Target, wave: int | None) -> int:
    if wave is not None and wave not in target.waves:
        sizes = " or ".join(map(str, target.waves))
        raise InputError(f"{target.name} has no wave size {wave!r}: its waves have {sizes} lanes")
    return wave or target.default_wave


def _spelt(value: Expr) -> str:
    if value.kind not in ("Register", "Literal"):
        raise InputError(f"{value!r} is not a register; compute it into one with assign()")
    return str(value.attributes["name" if value.kind == "Register" else "value"])

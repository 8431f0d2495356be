"""What every generated kernel has around its code: arguments, the work-item's number, and the last store."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from analyzer.codegen.conditionals import Conditionals
from analyzer.codegen.emitter import Emitter
from analyzer.codegen.packaging import GROUP_SIZE_OFFSET, POINTER_BYTES, whole_kernel
from analyzer.codegen.program import MAX_INPUTS
from analyzer.errors import InputError, LimitError
from analyzer.isa.loading import load_isa
from analyzer.isa.targets import Target
from analyzer.repair.fixer import with_waits_and_nops
from analyzer.support.files import PathLike
from analyzer.trees.nodes import allow_deep_trees

DEFAULT_NAME = "conditional"

_GROUP_SIZE, _FIRST_POINTER = "s3", 4
_MOST_POINTERS = 4  # That one load brings.


class KernelFrame:
    """`lane`, `out`, `workgroup` and `inputs` name registers, as `KernelBuilder` describes them."""

    def __init__(
        self,
        isa: str | None,
        wave: int | None,
        inputs: int,
        compat: bool,
        name: str,
        overlays: Sequence[PathLike],
    ) -> None:
        instruction_set = load_isa(isa or None, overlays=overlays)
        target, knowledge = instruction_set.target, instruction_set.knowledge
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise InputError(f"a kernel's name is letters, digits and _, not {name!r}")
        if inputs not in range(MAX_INPUTS + 1):
            raise InputError(f"a kernel has from 0 to {MAX_INPUTS} inputs, not {inputs}")
        allow_deep_trees()
        self._name, self._overlays = name, overlays
        self.emitter = emitter = Emitter(instruction_set, checked_wave(target, wave))
        self.conditionals = Conditionals(emitter, compat)
        self._code: list[str] = []
        self.read: set[int] = set()  # The inputs to load.
        self.lane, self.out, self._offset = (emitter.vectors.allocate() for _ in range(3))
        self.inputs = [emitter.vectors.allocate() for _ in range(inputs)]
        self._arguments = emitter.scalars.allocate(2)
        self.workgroup = emitter.scalars.allocate()
        rows = target.rows(knowledge, "entry_registers", ("register", "holds"))
        places = [row["register"] for row in rows if row["holds"] == "workgroup_id_x"]
        self._given_workgroup = self.workgroup if "system" in places else places[0]
        emitter.scalars.allocate()  # For the size of a workgroup, so that the pointers after it are aligned.
        self._result = emitter.scalars.allocate(2)
        emitter.free(_GROUP_SIZE)

    def emit(self, instructions: Iterable[str] | str) -> None:
        lines = [instructions] if isinstance(instructions, str) else list(instructions)
        for line in lines:
            if not isinstance(line, str):
                raise InputError(
                    f"a body yielded a {type(line).__name__}, not a line; use `yield from` for several"
                )
        self._code += [part.strip() for line in lines for part in line.splitlines()]

    def assembly(self, result: str | None = None) -> str:
        """With a `result` to store in place of `out`, neither that nor `workgroup` is set."""
        emit = self.emitter.instruction
        start = [] if result else [emit("v_mov_b32", self.out, 0, comment="out")]
        if not result and self._given_workgroup != self.workgroup:
            start.append(emit("s_mov_b32", self.workgroup, self._given_workgroup))
        end = [emit("global_store_dword", self._offset, result or self.out, self._result), "s_endpgm"]
        code = [*self._prologue(), *start, *self._code, *end]
        text = "\n".join(whole_kernel(self._name, code, len(self.inputs), self.emitter)) + "\n"
        try:
            return with_waits_and_nops(text, "<generated>", self._overlays)
        except InputError as error:
            if "too far away" in error.cause:
                raise LimitError("an arm is too long for a branch to jump over; use mode exec") from None
            raise

    def _prologue(self) -> Iterator[str]:
        """Its temporaries are dead before any other code starts, so it may use whatever that code does."""
        emit, size = self.emitter.instruction, _GROUP_SIZE
        buffers = [0, *(number + 1 for number in sorted(self.read))]
        yield emit(
            "s_load_dword", size, self._arguments, POINTER_BYTES * (len(self.inputs) + 1) + GROUP_SIZE_OFFSET
        )
        for _, group in groupby(buffers, lambda number: number // _MOST_POINTERS):
            first, *others = group
            count = 1 << (first ^ max(others, default=first)).bit_length()
            first -= first % count
            yield emit(
                f"s_load_dwordx{2 * count}",
                self._pointers(first, count),
                self._arguments,
                POINTER_BYTES * first,
            )
        yield emit("s_and_b32", size, size, "0xffff")
        yield emit("s_mul_i32", size, size, self._given_workgroup)
        yield emit("v_add_u32", self.lane, size, self.lane, comment="lane")
        yield emit("v_lshlrev_b32", self._offset, 2, self.lane)
        for number in buffers[1:]:
            places = self.inputs[number - 1], self._offset, self._pointers(number, 1)
            yield emit("global_load_dword", *places, comment=f"in{number - 1}")

    def _pointers(self, first: int, count: int) -> str:
        start, scalars = _FIRST_POINTER + 2 * first, self.emitter.scalars
        scalars.high_water = max(scalars.high_water, start + 2 * count)
        return f"s[{start}:{start + 2 * count - 1}]"


def checked_wave(target: Target, wave: int | None) -> int:
    if wave is not None and wave not in target.waves:
        sizes = " or ".join(map(str, target.waves))
        raise InputError(f"{target.name} has no wave size {wave!r}: its waves have {sizes} lanes")
    return wave or target.default_wave

"""What every generated kernel has around its code: arguments, the work-item's number, and the last store."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from analyzer.codegen.conditionals import Conditionals
from analyzer.codegen.emitter import Emitter
from analyzer.codegen.packaging import GROUP_SIZE_OFFSET, POINTER_BYTES, whole_kernel
from analyzer.codegen.program import MAX_INPUTS
from analyzer.codegen.repairs import with_waits_and_nops
from analyzer.errors import InputError
from analyzer.isa.targets import DEFAULT_TARGET, Target, find_target
from analyzer.knowledge.folders import open_knowledge
from analyzer.support.files import PathLike
from analyzer.trees.nodes import allow_deep_trees

DEFAULT_NAME = "conditional"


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
        knowledge = open_knowledge(overlays)
        target = find_target(isa or DEFAULT_TARGET, knowledge)
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise InputError(f"a kernel's name is letters, digits and _, not {name!r}")
        if inputs not in range(MAX_INPUTS + 1):
            raise InputError(f"a kernel has from 0 to {MAX_INPUTS} inputs, not {inputs}")
        allow_deep_trees()
        self._name = name
        self.emitter = emitter = Emitter(target, knowledge, checked_wave(target, wave))
        self.conditionals = Conditionals(emitter, compat)
        self._code: list[str] = []
        self.read: set[int] = set()  # The inputs to load.
        self.lane, self.out, self._offset = (emitter.vectors.allocate() for _ in range(3))
        self.inputs = [emitter.vectors.allocate() for _ in range(inputs)]
        self._arguments = emitter.scalars.allocate(2)
        self.workgroup = emitter.scalars.allocate()
        rows = target.rows(knowledge, "entry_registers", ("register", "holds"))
        places = [row["register"] for row in rows if row["holds"] == "workgroup_id_x"]
        self._start = (
            [] if "system" in places else [emitter.instruction("s_mov_b32", self.workgroup, places[0])]
        )
        self._result = emitter.scalars.allocate(2)
        self._start_scalars = emitter.scalars.high_water

    def emit(self, instructions: Iterable[str] | str) -> None:
        lines = [instructions] if isinstance(instructions, str) else list(instructions)
        for line in lines:
            if not isinstance(line, str):
                raise InputError(
                    f"a body yielded a {type(line).__name__}, not a line; use `yield from` for several"
                )
        self._code += [part.strip() for line in lines for part in line.splitlines()]

    def assembly(self) -> str:
        end = [
            self.emitter.instruction("global_store_dword", self._offset, self.out, self._result),
            "s_endpgm",
        ]
        code = [*self._prologue(), *self._code, *end]
        lines = whole_kernel(self._name, code, len(self.inputs), self.emitter)
        return "\n".join(with_waits_and_nops(lines, self.emitter.knowledge)) + "\n"

    def _prologue(self) -> Iterator[str]:
        """Its temporaries are dead before any other code starts, so it may use whatever that code does."""
        emit, scalars = self.emitter.instruction, self.emitter.scalars
        size, first = "s3", self._start_scalars
        pointers = {
            n: f"s[{first + 2 * turn}:{first + 2 * turn + 1}]" for turn, n in enumerate(sorted(self.read))
        }
        scalars.high_water = max(scalars.high_water, first + 2 * len(pointers))
        yield from self._start
        yield emit(
            "s_load_dword", size, self._arguments, POINTER_BYTES * (len(self.inputs) + 1) + GROUP_SIZE_OFFSET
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
            yield emit("global_load_dword", self.inputs[number], self._offset, pointer, comment=f"in{number}")


def checked_wave(target: Target, wave: int | None) -> int:
    if wave is not None and wave not in target.waves:
        sizes = " or ".join(map(str, target.waves))
        raise InputError(f"{target.name} has no wave size {wave!r}: its waves have {sizes} lanes")
    return wave or target.default_wave

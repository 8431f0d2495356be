"""Runs a few instructions on given registers of several waves, and gives back all their state."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analyzer.asm.model import Module
from analyzer.isa.semantics import Semantics, load_semantics
from analyzer.knowledge.folders import NO_OVERLAYS
from analyzer.machine.compile.program import Program
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort, Registers, is_vector_register, merged
from analyzer.machine.runtime.memory import Memory, Region
from analyzer.support.defaults import MAX_STEPS


@dataclass(frozen=True)
class Waves:
    """`waves["v3"]` is (waves, lanes) and a scalar register (waves,). `vcc` and `exec` have 64 bits."""

    registers: Registers
    shape: tuple[int, int]
    lds: Value  # (workgroups, bytes)
    scratch: Value  # (waves, lanes, bytes)

    def __getitem__(self, name: str) -> Value:
        if name in ("vcc", "exec"):
            return self[f"{name}_hi"].astype(np.uint64) << np.uint64(32) | self[f"{name}_lo"]
        if is_vector_register(name):
            return spread(self.registers[name], self.shape)
        return spread(self.registers[name], (self.shape[0], 1))[:, 0]


def run_waves(
    module: Module,
    registers: Mapping[str, Value] | None = None,
    *,
    waves: int = 1,
    waves_in_group: int = 1,
    buffers: Mapping[int, Value] | None = None,
    lds: int | Value = 65536,
    scratch: int = 1024,
    semantics: Semantics | None = None,
    max_steps: int = MAX_STEPS,
    scheduling: Callable[..., Scheduler] = Scheduler,
) -> Waves:
    """Run from the module's first instruction until each wave ends or passes the last.

    `registers` has values that broadcast to the shapes in `Waves`. The rest start at 0, but `exec` is
    full and `mode` is DEFAULT_MODE. `buffers` maps addresses to contiguous arrays, updated in place.
    `lds` is a size, or the bytes that each workgroup starts with.
    """
    given = {"exec": (1 << module.wave) - 1, "mode": DEFAULT_MODE, **(registers or {})}
    start = Registers()
    for name, value in given.items():
        bits = np.asarray(value, np.uint64) if isinstance(value, int | list) else np.asarray(value)
        words = {name: bits}
        if name in ("vcc", "exec"):
            words = {f"{name}_lo": bits, f"{name}_hi": bits.astype(np.uint64) >> np.uint64(32)}
        for word, part in words.items():
            part = part.astype(np.uint32)
            if part.ndim and is_vector_register(word):
                start[word] = spread(part, (waves, module.wave))
            else:
                start[word] = spread(part, (waves,))[:, None] if part.ndim else part[()]
    regions = [
        Region(f"the buffer at {at:#x}", at, data.reshape(-1).view(np.uint8))
        for at, data in (buffers or {}).items()
    ]
    regions += section_regions(module)
    chip_lds = module.target.size(NO_OVERLAYS, "chip_lds_bytes")
    memory = Memory(regions, lds if isinstance(lds, int) else lds.shape[-1], scratch, chip_lds)
    memory.start_batch(waves // waves_in_group, waves_in_group, module.wave)
    shared = memory.local["LDS"].rows
    if not isinstance(lds, int):
        shared[...] = lds

    finished: list[Cohort] = []
    program = Program(module, semantics or load_semantics(module.target, NO_OVERLAYS))
    scheduler = scheduling(
        program, memory, "wave {}".format, max_steps=max_steps, on_end=finished.append, stops_at_end=True
    )
    scheduler.run(Cohort(np.arange(waves), module.wave, start), 0)
    whole = merged(finished)
    whole.settle()
    order = np.argsort(whole.waves)
    final = Registers(
        {
            name: value[order] if value.ndim and len(value) > 1 else value
            for name, value in whole.registers.items()
        }
    )
    return Waves(
        final, whole.shape, shared, memory.local["SCRATCH"].rows.reshape(waves, module.wave, scratch)
    )


def section_regions(module: Module) -> list[Region]:
    """The module's data, copied so that each run starts with it as written.

    Instructions are left out: they may lie at address 0, where they would hide a null pointer.
    """
    regions, addresses, ends = [], module.addresses, module.stretch_ends
    for section in module.sections:
        start, end = section.address, section.address + len(section.data)
        first, last = bisect_left(addresses, start), bisect_left(addresses, end)
        cuts = sorted({first, last, *ends[bisect_left(ends, first) : bisect_left(ends, last)]})
        stretches = [(addresses[one], module.instructions[after - 1]) for one, after in pairwise(cuts)]
        for address, after in [*[(at, each.address + each.size) for at, each in stretches], (end, end)]:
            if start < address:
                data = np.frombuffer(section.data, np.uint8)[
                    start - section.address : address - section.address
                ]
                regions.append(Region(f"section {section.name}", start, data.copy(), section.writable))
            start = after
    return regions

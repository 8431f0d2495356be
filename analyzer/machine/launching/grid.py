"""Runs a kernel over a grid, a batch of workgroups at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from analyzer.asm import model
from analyzer.asm.abi.descriptors import entry_registers, named_barriers
from analyzer.asm.code import Code
from analyzer.errors import InputError, LimitError
from analyzer.isa.semantics import Semantics, load_semantics
from analyzer.machine.compile.program import Program
from analyzer.machine.launching.arguments import Arguments
from analyzer.machine.launching.backends import Backend, Runner, check_backend
from analyzer.machine.launching.doubts import warn
from analyzer.machine.launching.geometry import Extent, Geometry, checked_geometry
from analyzer.machine.launching.matching import Given
from analyzer.machine.launching.monitor import Monitor, Setup
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.launching.shuffle import ShuffledScheduler
from analyzer.machine.launching.start import first_cohort, hardware_registers, unwritten_registers
from analyzer.machine.launching.watchers import Stop, Watcher
from analyzer.machine.launching.waves import section_regions
from analyzer.machine.runtime.arrays import ALL_ONES
from analyzer.machine.runtime.memory import Memory
from analyzer.machine.runtime.watched import WatchedMemory
from analyzer.support.defaults import MAX_STEPS

MAX_LDS_BYTES = 160 * 2**10  # On any target, unless it has more.
MAX_SCRATCH_BYTES = 256 * 2**10  # For each lane.
DYNAMIC_STACK_BYTES = 8 * 2**10

# A register of this many lanes takes 256 KiB, so an instruction's operands stay in the cache.
BATCH_LANES = 65536
_BATCH_LOCAL_BYTES = 128 * 2**20
_MONITORED_LDS_BYTES = 16 * 2**20  # A record of who used each byte is many times as large.
# In a loop around a compare-and-swap, one lane succeeds in each round and all the batch's others try again.
_RETRYING_BATCH_LANES = 4096


@dataclass(frozen=True)
class Run:
    """What a launch did. `instructions` counts each once for every wave that ran it.

    `backend` ran it, and `fallbacks` says in words what native code left to NumPy or to one core.
    """

    workgroups: int
    waves: int
    instructions: int
    written: tuple[int, ...]  # The arguments that were stored to, by number.
    stopped: bool = False  # By a `Trace`. The counts then leave out the workgroups that were running.
    backend: Backend = field(default="numpy", compare=False, repr=False, kw_only=True)
    fallbacks: tuple[str, ...] = field(default=(), compare=False, repr=False, kw_only=True)


def launch(
    kernel: Code,
    grid: Extent | None = None,
    block: Extent | None = None,
    args: Given = (),
    *,
    work_items: Extent | None = None,
    workgroups: Iterable[Extent] | None = None,
    lds: int = 0,
    stack: int | None = None,
    max_steps: int = MAX_STEPS,
    watch: Watcher | None = None,
    progress: Callable[[int], object] | None = None,
    semantics: Semantics | None = None,
    allow_lds_overrun: bool = False,
    fast_matrices: bool = False,
    shuffle: int | None = None,
    poison: bool = False,
    backend: Backend | None = None,
    monitor: Monitor | None = None,
    scheduling: Callable[..., Scheduler] = Scheduler,
) -> Run:
    """Run `grid` workgroups of `block` work-items. Arrays in `args` are updated in place.

    `args` may also map names, or offsets in the block of arguments, to values. `work_items` gives the grid in
    work-items, so that its last workgroups may be partly filled. `workgroups` lists the only ones to run.
    `lds` and `stack` are bytes beyond what the descriptor asks for: for each workgroup, and for each lane.
    `max_steps` limits each wave's instructions. `progress` is told how many more workgroups have finished,
    which during a long batch is 0. `allow_lds_overrun` lets an access past the workgroup's LDS read 0 or do
    nothing, as on hardware, where otherwise it is a fault. `fast_matrices` sums matrix products in f64, which
    is quicker than rounding as the hardware does. `shuffle` is a seed for the order of the waves. `poison`
    fills LDS, scratch and unwritten registers with ones, which are a NaN in most float formats. `backend` is
    by default chosen by the size of the work.
    """
    module, entry = kernel.module, kernel.entry
    descriptor = entry.descriptor
    shape = checked_geometry(entry, grid, block, module.wave, work_items, workgroups)
    stack = DYNAMIC_STACK_BYTES * descriptor["uses_dynamic_stack"] if stack is None else stack
    counts = {
        "lds": lds,
        "stack": stack,
        "max_steps": max_steps,
        "shuffle": 0 if shuffle is None else shuffle,
    }
    for name, value in counts.items():
        if not isinstance(value, int | np.integer) or value < 0:
            raise InputError(f"{name} needs a whole number that is not negative, not {value!r:.40}")
    check_backend(backend)
    _require("watch", watch, isinstance(watch, Watcher), "a Trace or Paths")
    _require("progress", progress, callable(progress), "a function")
    _require("semantics", semantics, isinstance(semantics, Semantics), "those of an instruction set")
    lds_bytes = descriptor["group_segment_fixed_size"] + max(int(lds), entry.dynamic_lds)
    arguments = Arguments(entry, args, lds_bytes)
    scratch_bytes = descriptor["private_segment_fixed_size"] + int(stack)
    target_lds = module.target.size(kernel.knowledge, "lds_bytes")
    for what, size, limit in (
        ("LDS", arguments.lds_bytes, max(MAX_LDS_BYTES, target_lds)),
        ("scratch", scratch_bytes, MAX_SCRATCH_BYTES),
    ):
        if size > limit:
            raise LimitError(f"{size:,} bytes of {what} is more than the limit of {limit:,}", entry.location)
    if arguments.lds_bytes > target_lds:
        most = f"a workgroup on {module.target.name} has at most {target_lds:,}"
        warn(entry, f"{arguments.lds_bytes:,} bytes of LDS would not launch on a GPU: {most}")
    regions = arguments.regions(shape, scratch_bytes) + section_regions(module)
    ignored_from = 0 if allow_lds_overrun else module.target.size(kernel.knowledge, "chip_lds_bytes")
    sizes = (regions, arguments.lds_bytes, scratch_bytes, ignored_from)
    semantics = _semantics(kernel, semantics)
    if monitor:
        memory, program = monitor.parts(Setup(shape, sizes, semantics, bool(fast_matrices)))
    else:
        memory, program = WatchedMemory(*sizes), Program(module, semantics, bool(fast_matrices))
    first_instruction = _first_instruction(module, entry)
    registers = entry_registers(entry, module.target, kernel.knowledge)
    unwritten = unwritten_registers(module, entry, registers) if poison or monitor else []
    hardware = hardware_registers(kernel.target, kernel.knowledge)
    named = named_barriers(entry, module.target, kernel.knowledge)
    if watch:
        watch.start(module, shape, memory)

    _keep_freed_arrays()
    make = scheduling if shuffle is None else partial(ShuffledScheduler, seed=int(shuffle))
    scheduler = make(program, memory, shape.describe, max_steps=max_steps)
    scheduler.on_turn = progress and partial(progress, 0)
    is_plain = make is Scheduler and not (watch or monitor)
    if backend == "native" and not is_plain:
        warn(entry, "NumPy runs this launch: native code cannot trace, profile, sanitize or shuffle")
    runner = Runner(scheduler, shape, backend if is_plain else "numpy")
    size, started, instructions = _batch_size(shape, memory, module, bool(monitor)), 0, 0
    with closing(runner):
        for first in range(0, shape.groups, size):
            groups = range(first, min(first + size, shape.groups))
            waves = range(groups.start * shape.waves_in_group, groups.stop * shape.waves_in_group)
            scheduler.first_wave = waves.start
            scheduler.observer = watch if watch and watch.follows(waves) else None
            memory.start_batch(len(groups), shape.waves_in_group, shape.lanes)
            start = first_cohort(groups, shape, registers, descriptor, bytes(arguments.block), scratch_bytes)
            start.registers.update(hardware)
            if poison:
                start.registers.update(dict.fromkeys(unwritten, ALL_ONES))
                for space in ("LDS", "SCRATCH"):
                    memory.local[space].data.fill(0xFF)
            if monitor:
                monitor.start_batch(groups, start, unwritten)
            memory.barriers.named.allocated = named
            if len(start.waves) < len(waves):
                memory.barriers.end(np.setdiff1d(np.arange(len(waves)), start.waves))
            try:
                instructions += int(runner.run(start, first_instruction).sum())
            except Stop:
                arguments.write_back()
                return Run(first, started, instructions, arguments.written(), stopped=True)
            except InputError as error:
                if not monitor:
                    raise
                monitor.stopped(error)
                break
            started += len(start.waves)
            if progress:
                progress(len(groups))
    arguments.write_back()
    for cause in runner.fallbacks if backend == "native" else ():
        warn(entry, cause)
    written = arguments.written()
    return Run(
        shape.groups, started, instructions, written, backend=runner.backend, fallbacks=runner.fallbacks
    )


def _require(name: str, value: object, is_suited: bool, wanted: str) -> None:
    """False stands for None, as in `progress=is_verbose and show`."""
    if not (is_suited or value is None or value is False):
        raise InputError(f"{name} needs {wanted}, not {value!r:.40}")


def _semantics(kernel: Code, given: Semantics | None) -> Semantics:
    """A kernel that a GPU could load gets the chip's setting of a feature that its target id leaves open."""
    target, knowledge = kernel.target, kernel.knowledge
    if kernel.entry.has_descriptor:
        features = {**target.features_on_chips(knowledge), **kernel.module.features}
        target = target.with_features(features, knowledge)
    if given:
        return given.on(given.target.with_features(target.features, given.knowledge))
    return load_semantics(target, knowledge)


def _first_instruction(module: model.Module, entry: model.KernelEntry) -> int:
    starts = module.starts(entry)
    if not starts:
        raise InputError(f"{entry.name} has no instruction at its start", entry.location)
    if entry.preloaded_entry is not None and len(starts) == 1:
        where = f"{entry.preloaded_entry - entry.entry} bytes in, where it has no instruction"
        raise InputError(f"{entry.name} has preloaded arguments, so its waves start {where}", entry.location)
    return starts[-1]


def _batch_size(shape: Geometry, memory: Memory, module: model.Module, is_monitored: bool) -> int:
    may_retry = any("atomic_cmpswap" in each.mnemonic for each in module.instructions)
    most_lanes = _RETRYING_BATCH_LANES if may_retry else BATCH_LANES
    lanes = shape.waves_in_group * shape.lanes
    local_bytes = memory.lds_bytes + lanes * memory.scratch_bytes
    most = min(most_lanes // lanes, _BATCH_LOCAL_BYTES // max(local_bytes, 1))
    return max(min(most, _MONITORED_LDS_BYTES // max(memory.lds_bytes, 1)) if is_monitored else most, 1)


@cache
def _keep_freed_arrays() -> None:
    """Once it has freed a large block, glibc stops giving smaller ones back to the system after each use."""
    np.empty(30 * 2**20, np.uint8)

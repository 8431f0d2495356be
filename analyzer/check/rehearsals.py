"""Rehearses each kernel as rules/checks/lib/rehearsal.dl asks, and gives what it saw as rows."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from analyzer.asm.model import KernelEntry, Module, Operation
from analyzer.check.kernel_flow import Rows
from analyzer.isa.semantics import Semantics
from analyzer.machine.launching.geometry import MAX_WORKGROUP_SIZE
from analyzer.machine.order.guidance import Guidance
from analyzer.machine.order.rehearsal import Rehearsal, Script, Trial

Block = tuple[int, ...]


def rehearse(
    module: Module,
    semantics: Semantics,
    kernels: Mapping[int, KernelEntry],
    numbers: Mapping[Operation, int],
    derived: Callable[[str], Rows],
) -> dict[str, list[tuple[Any, ...]]]:
    """`kernels` are by the block at which they start."""
    runs, ends = ({at for (at,) in derived(name)} for name in ("rehearsal_runs", "rehearsal_ends"))
    watched = {at for _, at in derived("rehearsal_wants")}
    reads, writes = (_registers(derived(name), numbers) for name in ("op_reads", "op_writes"))
    (most,) = (value for name, value in derived("cutoff") if name == "rehearsal_meetings")
    script = Script(runs, watched, ends, reads, writes, most)
    rehearsal = Rehearsal(module, semantics, Guidance(derived, len(module.instructions)), script)
    guesses = [guess for _, guess in sorted(derived("rehearsal_guess"))]
    wanted = _grouped(derived("rehearsal_wants"))
    blocks = _grouped(derived("rehearsal_block"))
    rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for entry, lds_bytes, steps in sorted(derived("rehearsal_limits")):
        lds_bytes = min(lds_bytes, module.target.size(semantics.knowledge, "lds_bytes"))
        sizes = sorted([each for each in blocks[entry] if math.prod(each) <= MAX_WORKGROUP_SIZE])
        trials: list[Trial] = []
        while sizes and not trials:
            block, left = sizes.pop(), {at for (at,) in wanted[entry]}
            for guess in guesses:
                trial = rehearsal.trial(kernels[entry], block, lds_bytes, guess, steps)
                if trial.has_overrun and sizes:
                    trials.clear()
                    break
                if not trial.has_overrun:
                    trials.append(trial)
                    if not (left := left - trial.seen):
                        break
        for trial in trials:
            rows["rehearsed"] += [(entry, math.prod(block), position) for position in trial.seen]
            rows["rehearsed_meeting"] += [(entry, *meeting) for meeting in _meetings(trial)]
    return rows


def _registers(rows: Rows, numbers: Mapping[Operation, int]) -> Callable[[Operation], list[str]]:
    found = defaultdict(list)
    for number, _, register in rows:
        found[number].append(register)
    return lambda whole: [name for half in (whole, whole.partner) if half for name in found[numbers[half]]]


def _grouped(rows: Rows) -> dict[int, list[Block]]:
    grouped = defaultdict(list)
    for entry, *rest in rows:
        grouped[entry].append(tuple(rest))
    return grouped


def _meetings(trial: Trial) -> Iterable[tuple[Any, ...]]:
    order, witness, same, unused = (
        {event: rest for event, *rest in trial.rows[name]}
        for name in ("order", "witness", "same_value", "value_unused")
    )
    for event, _, first, _, second, _, distance in trial.rows["meeting"]:
        stage, _, barrier, _ = order[event]
        values = "same" if event in same else "unused" if event in unused else "other"
        yield first, second, distance, stage, barrier, values, *witness[event][1:]

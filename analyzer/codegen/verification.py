"""Holds a kernel to a program's meaning: by the check rules, by sanitized runs, and then by a proof."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analyzer.asm.model import Instruction
from analyzer.asm.reader import read_assembly
from analyzer.check import Finding
from analyzer.codegen.meaning import Outcome, evaluate
from analyzer.codegen.modes import mode_named
from analyzer.codegen.program import Program, parse_program
from analyzer.codegen.proving import doubtful_inputs
from analyzer.codegen.trials import Trial, Trials, given_trial
from analyzer.errors import InputError, LimitError
from analyzer.kernel import Kernel
from analyzer.machine import Paths, RunError, UnsupportedError
from analyzer.prove.solver import Undecided
from analyzer.support.signatures import checked

# A program has no loops, so a kernel that goes on this many times longer than its own length is stuck.
_STEPS_PER_INSTRUCTION = 200
_FULL_BLOCK = 256
_RAGGED_LANES = 5
_PROVED_GROUPS = 2


@dataclass(frozen=True)
class Witness:
    """One lane for which the kernel is wrong. `what` is "out", "EXEC" at the end of its wave, or an input."""

    what: str
    lane: int
    inputs: dict[str, int]
    expected: int
    got: int
    case: str  # What the wave's inputs were chosen for.
    block: int
    program_path: list[str]
    kernel_path: list[str]


@dataclass
class Verdict:
    """`unreached` lists the arms that no lane took, as (line, "then" or "else")."""

    findings: list[Finding]
    witness: Witness | None = None
    fault: str = ""  # Why a run stopped.
    waves: int = 0
    lanes: int = 0
    partial_waves: int = 0
    arms: int = 0
    unreached: list[tuple[int, str]] = field(default_factory=list)
    proved_for: tuple[int, int] | None = None  # The workgroups and their size, if all inputs are covered.
    reason: str = ""  # Why they are not.

    @property
    def passed(self) -> bool:
        return not (self.findings or self.witness or self.fault)

    @property
    def verdict(self) -> str:
        return "proved" if self.proved_for else "tested" if self.passed else "failed"


@checked
def verify(program: Program | str, kernel: Kernel | str, mode: str = "exec", *, seed: int = 0) -> Verdict:
    """`kernel` may be assembly text. A proof is for one launch, and the tests try others."""
    program = parse_program(program) if isinstance(program, str) else program
    kernel = Kernel(read_assembly(kernel, "<generated>")) if isinstance(kernel, str) else kernel
    mode = mode_named(mode)
    buffers = _buffer_count(program, kernel)
    verdict = Verdict([finding for finding in kernel.check() if finding.severity != "note"])
    arms = [(each, "then") for each in program.conditionals]
    arms += [(each, "else") for each in program.conditionals if each.otherwise is not None]
    missed = set(arms)
    trials = Trials(program, kernel.module.wave, seed)
    for block, is_thorough in _blocks(kernel):
        trial = trials.launch(block, is_thorough)
        meant = evaluate(program, mode, trial.lane, trial.inputs, trial.active)
        missed = {(each, arm) for each, arm in missed if not meant.arms[each][arm == "else"].any()}
        filled = trial.active.sum(axis=1)
        verdict.waves += len(filled)
        verdict.lanes += int(filled.sum())
        verdict.partial_waves += int((filled < kernel.module.wave).sum())
        try:
            verdict.witness = _run(kernel, trial, meant, buffers, verdict.findings)
        except UnsupportedError:
            raise
        except (RunError, LimitError) as error:
            verdict.fault = str(error)
        if verdict.witness or verdict.fault:
            break
    verdict.arms = len(arms)
    verdict.unreached = sorted(
        ((each.line, arm) for each, arm in missed), key=lambda arm: (arm[0], arm[1] == "else")
    )
    if verdict.passed:
        _prove(program, kernel, mode, buffers, verdict)
    return verdict


def _prove(program: Program, kernel: Kernel, mode: str, buffers: int, verdict: Verdict) -> None:
    wave, block = kernel.module.wave, _blocks(kernel)[0][0]
    if not kernel.entry.metadata.get(".reqd_workgroup_size"):
        block = min(block, wave + _RAGGED_LANES)
    shape = _PROVED_GROUPS, block, wave
    try:
        for contents in doubtful_inputs(program, mode, kernel, given_trial(*shape), buffers):
            trial = given_trial(*shape, contents[1:])
            meant = evaluate(program, mode, trial.lane, trial.inputs, trial.active)
            verdict.witness = _run(kernel, trial, meant, buffers, verdict.findings)
            if not verdict.passed:
                return
        verdict.proved_for = _PROVED_GROUPS, block
    except Undecided as undecided:
        verdict.reason = str(undecided)
    except (RunError, LimitError) as error:
        verdict.fault = str(error)


def _buffer_count(program: Program, kernel: Kernel) -> int:
    """A kernel may take more inputs than the program names."""
    if kernel.entry.arguments is None:
        return program.inputs + 1
    kinds = [argument.kind for argument in kernel.entry.arguments if not argument.hidden]
    if len(kinds) <= program.inputs or set(kinds) != {"global_buffer"}:
        wanted = ", ".join(["out", *(f"in{number}" for number in range(program.inputs))])
        cause = f"the kernel's arguments must be the buffers {wanted}; it has {', '.join(kinds) or 'none'}"
        raise InputError(cause, kernel.entry.location)
    return len(kinds)


def _blocks(kernel: Kernel) -> list[tuple[int, bool]]:
    """Whole waves, then partly filled ones, as far as the kernel allows."""
    metadata, wave = kernel.entry.metadata, kernel.module.wave
    if required := metadata.get(".reqd_workgroup_size"):
        return [(int(required[0]), True)]
    most = int(metadata.get(".max_flat_workgroup_size") or _FULL_BLOCK)
    return [(min(_FULL_BLOCK, most), True), (min(wave // 2 + _RAGGED_LANES, most), False)]


def _run(
    kernel: Kernel, trial: Trial, meant: Outcome, buffers: int, findings: list[Finding]
) -> Witness | None:
    """Adds to `findings` those of the sanitizer that the checks did not make."""
    active = trial.active
    given = [np.zeros(active.shape, np.int64), *trial.inputs]
    given += [given[0]] * (buffers - len(given))
    arrays = [values[active].astype(np.uint32) for values in given]
    paths = Paths()
    steps = _STEPS_PER_INSTRUCTION * len(kernel.module.instructions)
    run = kernel.launch(trial.groups, trial.block, arrays, watch=paths, max_steps=steps, sanitize=True)
    known = {(each.rule, each.position) for each in findings}
    findings += [each for each in run.findings if (each.rule, each.position) not in known]
    if any(each.rule == "not-sanitized" for each in run.findings):
        return None  # The run did not end.

    def witness(what: str, wave: int, column: int, expected: int, got: int) -> Witness:
        return Witness(
            what,
            int(trial.lane[wave, column]),
            {f"in{number}": int(values[wave, column]) for number, values in enumerate(trial.inputs)},
            expected,
            got,
            trial.purposes[wave],
            trial.block,
            list(_program_path(meant, wave, column)),
            list(_kernel_path(paths.instructions[wave])),
        )

    for number, (array, wanted) in enumerate(zip(arrays, [meant.values["out"], *given[1:]], strict=True)):
        found = np.zeros_like(wanted)
        found[active] = array
        if len(wrong := np.argwhere((found != wanted) & active)):
            wave, column = min(wrong[:1000].tolist(), key=lambda at: sum(each[tuple(at)] for each in given))
            what = f"in{number - 1}" if number else "out"
            return witness(what, wave, column, int(wanted[wave, column]), int(found[wave, column]))
    start = _as_masks(active)
    for wave in np.flatnonzero(paths.final_exec != start).tolist():
        expected, got = int(start[wave]), int(paths.final_exec[wave])
        lowest = ((expected ^ got) & -(expected ^ got)).bit_length() - 1
        return witness("EXEC", wave, min(lowest, kernel.module.wave - 1), expected, got)
    return None


def _as_masks(lanes: NDArray[np.bool_]) -> NDArray[np.uint64]:
    masks: NDArray[np.uint64] = (lanes << np.arange(lanes.shape[1], dtype=np.uint64)).sum(
        axis=1, dtype=np.uint64
    )
    return masks


def _program_path(meant: Outcome, wave: int, column: int) -> Iterator[str]:
    for conditional, (then, otherwise) in meant.arms.items():
        if then[wave, column] or otherwise[wave, column]:
            arm = "then" if then[wave, column] else "else" if conditional.otherwise is not None else "skipped"
            share = f"{then[wave].sum()} of {(then | otherwise)[wave].sum()} lanes take the true arm"
            yield f"line {conditional.line}: if {conditional.text}: {arm} ({share})"


def _kernel_path(ran: list[Instruction]) -> Iterator[str]:
    """The branches that the wave met."""
    for instruction, following in pairwise(ran):
        is_taken = following.address != instruction.address + instruction.size
        operands = instruction.operation.variant.operands if instruction.operation else ()
        if is_taken or any("label" in operand.kinds for operand in operands):
            place = f"line {instruction.location.line}" if instruction.location.line else instruction.location
            yield f"{place}: {instruction.text}: {'jumps' if is_taken else 'goes on'}"

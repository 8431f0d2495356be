"""Watches one launch, and turns what it saw into findings."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from analyzer.asm.code import Code
from analyzer.check.checker import Analysis
from analyzer.check.findings import Finding, RunCollector
from analyzer.check.kernel_flow import Rows
from analyzer.check.run import CheckOptions, Outcome, add_outcome, empty_result
from analyzer.check.selection import UNREAD
from analyzer.datalog import Database
from analyzer.errors import InputError
from analyzer.machine import Run, RunError
from analyzer.machine.compile.program import Program
from analyzer.machine.launching.arguments import ARGUMENTS_ADDRESS
from analyzer.machine.launching.monitor import Setup
from analyzer.machine.order.events import RELATIONS
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory, Region
from analyzer.sanitize.guidance import RunGuidance
from analyzer.sanitize.state import State
from analyzer.sanitize.step import WatchedProgram
from analyzer.sanitize.values.shadows import Plane
from analyzer.support.collector import collector_paused
from analyzer.support.files import PathLike, listed
from analyzer.support.signatures import checked

# To load this far past the arguments is no fault, since compilers round loads up. To use what it brings is.
_PAST_ARGUMENTS = 4096


@dataclass(frozen=True)
class SanitizedRun(Run):
    """`findings` are in address order, and none is a pass. `database` has the run's relations, to query."""

    findings: list[Finding] = field(default_factory=list, kw_only=True)
    database: Database = field(kw_only=True, repr=False, compare=False)

    def assert_clean(self) -> None:
        """For tests: fails with every error and warning."""
        __tracebackhide__ = True
        if faults := [each for each in self.findings if each.severity != "note"]:
            raise AssertionError(
                "\n".join(f"{each}\n  fix: {each.fix}" if each.fix else str(each) for each in faults)
            )


class Sanitizer:
    """The monitor of one launch. Unless it `judges`, it is only there to make loads late."""

    def __init__(
        self, kernel: Code, options: CheckOptions, late_loads: bool = False, judges: bool = True
    ) -> None:
        self._kernel, self._options, self._late_loads, self._judges = kernel, options, late_loads, judges
        self.checker = options.checker(kernel, for_runs=True)
        self._enabled = self.checker.enabled(options.select, options.ignore, options.notes)
        self._error: InputError | None = None
        self._seen: dict[str, Rows] | None = None

    def parts(self, setup: Setup) -> tuple[Memory, Program]:
        kernel, entry = self._kernel, self._kernel.entry
        regions = setup.memory[0]
        given = next(each for each in regions if each.address == ARGUMENTS_ADDRESS)
        declared = entry.descriptor["kernarg_size"] if entry.has_descriptor else 0
        argument_bytes = min(declared or len(given.data), len(given.data))
        arguments = Region(given.name, given.address, np.pad(given.data, (0, _PAST_ARGUMENTS)), False)
        inputs: dict[str, Callable[[], Rows]] = {
            **{name: partial(self._rows_seen, name) for name in (*RELATIONS, "ran", "stopped")},
            "launched": lambda: [(self.analysis.facts.flow.block_of[kernel.module.starts(entry)[0]],)],
            "launched_with": entry.descriptor.items,
            "argument_bytes": lambda: [(argument_bytes,)],
        }
        with collector_paused():
            self.analysis: Analysis = self.checker.analyse(kernel, self._enabled, more=inputs)
            guidance = RunGuidance(self.analysis.database.rows, len(kernel.module.instructions))
        regions = [arguments if each is given else each for each in regions]
        self._state = state = State(guidance, setup.shape, (regions, *setup.memory[1:]), self._late_loads)
        state.shadows.planes[arguments] = plane = Plane("arguments", arguments)
        plane.written.data[:argument_bytes] = 0xFF
        program = WatchedProgram(kernel.module, setup.semantics, setup.fast_matrices)
        program.state = state
        return state.memory, program

    def start_batch(self, groups: range, cohort: Cohort, unwritten: list[str]) -> None:
        self._state.start_batch(groups, cohort, unwritten)

    def stopped(self, error: InputError) -> None:
        if not self._judges:
            raise error
        self._error = error

    def _rows_seen(self, name: str) -> Rows:
        if self._seen is None:
            raise InputError(
                f"what the machine asks before a run cannot depend on {name}, which the run gives"
            )
        return self._seen.get(name, [])

    @property
    def has_faulted(self) -> bool:
        """Whether a plain run would have stopped, and left no results."""
        return self._fault() is not None

    def _fault(self) -> InputError | None:
        """The first that a plain run would have raised."""
        if not self._state.left_out:
            return self._error
        position, who, fault = self._state.left_out
        instruction = self._kernel.module.instructions[position]
        return RunError(f"{instruction.mnemonic} in {who} {fault}", instruction.location)

    def _position_of(self, error: InputError) -> int:
        """The last instruction that ran, unless the error is of one that could not."""
        last, instructions = self._state.shadows.position, self._kernel.module.instructions
        places = (
            at for at in (last, *range(len(instructions))) if instructions[at].location == error.location
        )
        return next(places, last)

    def finish(self, run: Run) -> Run:
        """Call this once the launch has returned. A fault that no finding can have caused is raised."""
        fault = self._fault()
        if not self._judges:
            if fault:
                raise fault
            return run
        if run.stopped:
            self._error = InputError("the trace asked for it")
        if fault and all(each.rule in UNREAD or each.severity == "note" for each in self.outcome.findings):
            raise fault
        return SanitizedRun(**vars(run), findings=self.outcome.findings, database=self.analysis.database)

    @cached_property
    def outcome(self) -> Outcome:
        state, options = self._state, self._options
        self._seen = {
            **state.order.rows(),
            "ran": [(position, times) for position, times in enumerate(state.executed) if times],
            "stopped": [(self._position_of(self._error), self._error.cause)] if self._error else [],
        }
        state.release()
        with collector_paused():
            collector = RunCollector(self.analysis)
            findings = collector.findings(options.select, options.ignore, options.notes)
        return Outcome(self.analysis, findings, collector.waived, collector.waivers)

    def result(self, file: str) -> dict[str, Any]:
        """As `check_file` gives it. Another launch may need any waiver, so none counts as unused."""
        result = empty_result(file)
        add_outcome(result, self._kernel, self.outcome, self.checker, ())
        return result


@checked
def sanitizer_for(
    kernel: Code,
    rules: PathLike | Iterable[PathLike],
    select: str | Iterable[str],
    ignore: str | Iterable[str],
    late_loads: bool,
    judges: bool,
) -> Sanitizer:
    options = CheckOptions(rules=listed(rules), select=listed(select), ignore=listed(ignore))
    return Sanitizer(kernel, options, late_loads, judges)

"""Holds the checks to assembly files whose faulty lines are marked `// expect: RULE`.

Known gaps are marked too: `expect-false-alarm` on a right line, and `expect-miss` on a faulty one.
A file with a comment `// launch: --grid 2 --block 64 --arg u32[64]` is run under the sanitizer instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from analyzer.asm.code import Code
from analyzer.asm.reader import read_modules
from analyzer.authoring.examples import Outcome
from analyzer.authoring.workspace import Workspace
from analyzer.check.places import Places
from analyzer.check.run import CheckOptions, examine
from analyzer.check.selection import UNREVIEWED_TARGET
from analyzer.datalog import Value
from analyzer.datalog.language.syntax import TOOL_QUERY, Constant, quote
from analyzer.errors import InputError, Location, did_you_mean
from analyzer.knowledge.folders import display_path
from analyzer.support.files import read_text

_MARK = re.compile(
    r"(?://|;|/\*).*?\bexpect(?:s|ed|(-miss|-false-alarm))?\s*:\s*([\w-]*(?:\s*,\s*[\w-]+)*)", re.IGNORECASE
)
_LAUNCH = re.compile(r"(?://|;)[ \t]*launch:[ \t]*(--.*)", re.IGNORECASE)
_CLEAN = "none"
_MISS = "-miss"

_Marks = dict[tuple[int, str], str]  # By line and rule, what follows "expect".


def run_expectations(workspace: Workspace) -> Iterator[Outcome]:
    for path in workspace.assembly:
        if marks := _marks(path):
            yield from _run(workspace, path, marks)
        elif path in workspace.named_files:
            advice = f"mark each faulty line with // expect: RULE, or the file with // expect: {_CLEAN}"
            yield Outcome(Location(str(path)), "the file expects nothing", advice)


def lacking_expectations(workspace: Workspace) -> Iterator[tuple[Location, str]]:
    """The checks that no line expects."""
    seen = {rule for path in workspace.assembly for (_, rule), kind in _marks(path).items() if not kind}
    seen.add(UNREVIEWED_TARGET)  # No assembly for a shipped target can show it.
    for rule_set in (each for each in workspace.rule_sets if each.kind in ("checks", "sanitizer")):
        for rule in rule_set.rules():
            first = rule.head.arguments[0] if rule.head.relation in ("check", "finding") else None
            if isinstance(first, Constant) and (name := str(first.value)) not in seen:
                seen.add(name)
                yield rule.location, f"no assembly file has a line marked // expect: {name}"


def kernels(workspace: Workspace, path: Path) -> tuple[CheckOptions, list[Code]]:
    options = CheckOptions(
        isa=workspace.target.id if workspace.target else None,
        rules=workspace.loose_files("checks"),
        overlays=workspace.knowledge.overlays,
        notes=True,
        engine=workspace.engine,
    )
    return options, [Code(module, workspace.knowledge) for module in read_modules(path, options.reading())]


def _marks(path: Path) -> _Marks:
    lines = enumerate(read_text(path, errors="replace").split("\n"), start=1)
    found = ((number, _MARK.search(line)) for number, line in lines)
    return {
        (number, name.strip()): (mark[1] or "").lower()
        for number, mark in found
        if mark
        for name in mark[2].split(",")
    }


def _run(workspace: Workspace, path: Path, marks: _Marks) -> Iterator[Outcome]:
    options, (kernel, *_) = kernels(workspace, path)
    if launch := _LAUNCH.search(text := read_text(path, errors="replace")):
        from analyzer.authoring.launches import sanitized

        options = options._replace(rules=workspace.loose_files("sanitizer"))
        place = Location(display_path(path), text.count("\n", 0, launch.start()) + 1)
        analysis, findings, *_ = sanitized(kernel, options, launch[1], place)
    else:
        analysis, findings, *_ = examine(kernel, options)
    checker = options.checker(kernel, for_runs=bool(launch))
    instructions, known = kernel.module.instructions, checker.checks
    named = {rule for _, rule in marks}
    # Notes count only in a file that is about them.
    found = {
        (each.line, each.rule): each for each in findings if each.severity != "note" or each.rule in named
    }

    def describe(type: str, value: Value) -> str | None:
        return Places(analysis.facts).describe(type, value) or checker.isa.describe(type, value)

    def failed(outcome: Outcome, failure: str, rule: str, position: int) -> Outcome:
        why = analysis.database.why(f"finding({quote(rule)}, _, {position}, _, _, _)", TOOL_QUERY)
        return outcome._replace(failure=failure, why=why, describe=describe)

    for line, rule in sorted({*marks, *found}):
        kind = marks.get((line, rule), "")
        outcome = Outcome(Location(display_path(path), line), f"expect{kind}: {rule}")
        position = next((n for n, each in enumerate(instructions) if each.location.line == line), None)
        if (line, rule) not in marks:
            finding = found[line, rule]
            yield failed(
                outcome._replace(text=f"{rule} is not expected"), finding.message, rule, finding.position
            )
        elif (line, rule) in found and kind == _MISS:
            yield outcome._replace(failure="it is found now; make the mark a plain expect")
        elif (line, rule) in found or (rule == _CLEAN and not found):
            yield outcome
        elif rule == _CLEAN:
            continue
        elif rule not in known:
            yield outcome._replace(failure=f"there is no rule {rule!r}{did_you_mean(rule, known)}")
        elif position is None:
            yield outcome._replace(failure="the mark must be on the line of the instruction at fault")
        elif kind == _MISS:
            yield outcome
        elif kind:
            yield outcome._replace(failure="the false alarm is gone; remove the mark")
        else:
            yield failed(outcome, "there is no such finding", rule, position)
    for problem in kernel.module.problems:
        if problem.location is None or (problem.location.line, "unknown-instruction") not in found:
            raise InputError(problem.cause, problem.location)

"""What `gen --verify` found, as text and as data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from analyzer.report import findings

if TYPE_CHECKING:
    from analyzer.codegen import Verdict, Witness

_MAX_STEPS_SHOWN = 20


def as_data(verdict: Verdict) -> dict[str, Any]:
    return {
        "passed": verdict.passed,
        "verdict": verdict.verdict,
        "reason": verdict.reason or None,
        "findings": [finding.as_data() for finding in verdict.findings],
        "witness": asdict(verdict.witness) if verdict.witness else None,
        "fault": verdict.fault or None,
        "waves": verdict.waves,
        "lanes": verdict.lanes,
        "unreached": [{"line": line, "arm": arm} for line, arm in verdict.unreached],
    }


def render(verdict: Verdict) -> str:
    lines = [findings.render(finding.as_data()) for finding in verdict.findings]
    if verdict.fault:
        lines.append(f"the run stopped: {verdict.fault}")
    if verdict.witness:
        lines += _witness(verdict.witness)
    ran = (
        f"{verdict.lanes:,} lanes in {verdict.waves:,} waves, {verdict.partial_waves:,} of them partly filled"
    )
    if verdict.witness or verdict.fault:
        return "\n".join([*lines, "FAILED: the kernel does not do what the program says."])
    if verdict.findings:
        lines.append(f"FAILED by the checks. The results were right for {ran}.")
    else:
        lines.append(f"Passed: no findings, and the right results for {ran}.")
    missed = ", ".join(f"the {arm} of line {line}" for line, arm in verdict.unreached)
    lines.append(f"Never reached: {missed}." if missed else f"Every arm was reached ({verdict.arms} in all).")
    if verdict.proved_for:
        groups, block = verdict.proved_for
        lines.append(f"proved: `out` is right for all inputs, in {groups} workgroups of {block}.")
    elif verdict.passed:
        lines.append(f"tested: this is not a proof, since {verdict.reason}.")
    return "\n".join(lines)


def _witness(witness: Witness) -> Iterator[str]:
    spell = "{:#x}" if witness.what == "EXEC" else "{}"
    what = "EXEC at the end of its wave" if witness.what == "EXEC" else witness.what
    yield f"witness: lane {witness.lane} (workgroups of {witness.block}; {witness.case})"
    yield f"  inputs:   {', '.join(f'{name} = {value}' for name, value in witness.inputs.items()) or 'none'}"
    yield f"  expected: {what} = {spell.format(witness.expected)}"
    yield f"  got:      {what} = {spell.format(witness.got)}"
    for title, path in (("the program", witness.program_path), ("the kernel", witness.kernel_path)):
        yield f"  path in {title}:{'' if path else ' straight through'}"
        yield from (f"    {step}" for step in path[:_MAX_STEPS_SHOWN])
        if len(path) > _MAX_STEPS_SHOWN:
            yield f"    and {len(path) - _MAX_STEPS_SHOWN} more, which --format json gives"

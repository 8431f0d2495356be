"""The figures of `stats` and of a profiled run, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from analyzer.errors import counted, first_few, printable
from analyzer.report import tables
from analyzer.tuning.lines import Data
from analyzer.tuning.thresholds import slowest_loop, spills

BOUND = "Cycles are lower bounds for one wave whose loads all hit. They are no run time."

_SHOWN = 3  # Of a loop's stalls and of its matrix instructions.
_SHOWN_ACCESSES = 8
_NAMES = {"vgprs": "VGPR", "agprs": "AGPR", "sgprs": "SGPR"}
_LIMITS = {"vgprs": "VGPRs", "sgprs": "SGPRs", "lds": "LDS", "workgroups": "the number of workgroups"}
_AMOUNTS = {"vgprs": "VGPRs", "sgprs": "SGPRs", "lds": "bytes of LDS"}


def where(place: Data) -> str:
    if "symbol" in place:
        return f"{place['line']:#x}"
    is_elsewhere = "file" in place and "name" not in place
    return f"{place['file']}:{place['line']}" if is_elsewhere else f"line {place['line']}"


def details(kernel: Data) -> str:
    lines = [f"{kernel['name']}: {kernel['file']}, {kernel['target']}, wave{kernel['wave']}"]
    lines += [f"  {label:11}{text}" for label, text in _figures(kernel)]
    for loop in kernel["loops"]:
        inside = (
            "" if loop["inside"] is None else f", inside that at {where({**loop, 'line': loop['inside']})}"
        )
        lines.append(f"  loop at {where(loop)}{inside}")
        lines += [f"    {label:9}{text}" for label, text in _loop(loop)]
    lines += [f"  {'assumed':11}{text}" for text in kernel["assumptions"]]
    if "lines" in kernel:
        names = {key: f"{name}s" for key, name in _NAMES.items() if kernel[key]}
        rows = [
            {"line": _number(each), "instruction": each["instruction"]}
            | {name: each["live"][key] for key, name in names.items()}
            for each in kernel["lines"]
        ]
        lines += ["", *tables.render(rows, ["line", *names.values(), "instruction"], "table").splitlines()]
    return "\n".join(map(printable, lines))


def _number(place: Data) -> int | str:
    return where(place) if "symbol" in place or "file" in place else int(place["line"])


def _figures(kernel: Data) -> Iterator[tuple[str, str]]:
    used = ", ".join(
        counted(kernel[key], name) for key, name in _NAMES.items() if kernel[key] or key != "agprs"
    )
    held = kernel["allocated_vgprs"] or 0
    yield (
        "registers",
        used + f"; the descriptor asks for {held} VGPRs" * (held > max(kernel["total_vgprs"], 1)),
    )
    peaks = [
        f"{counted(kernel[f'peak_live_{key}'], _NAMES[key])} at {where(at)}"
        for key, at in kernel["peak_at"].items()
    ]
    yield "live", "at most " + ", ".join(peaks) if peaks else "none"
    if free := kernel.get("free"):
        yield "free", f"at {where(free)}: {' '.join(each for key in _NAMES for each in free[key]) or 'none'}"
    yield "spills", _spills(kernel)
    yield from _occupancy(kernel)
    yield "mix", _mix(kernel)
    yield from zip_longest(
        ["LDS"] * bool(kernel["lds_accesses"]), _banks(kernel["lds_accesses"]), fillvalue=""
    )


def _mix(code: Data) -> str:
    parts = ", ".join(f"{count:,} {category}" for category, count in code["mix"].items())
    return f"{counted(code['instructions'], 'instruction')}: {parts}"


def _spills(kernel: Data) -> str:
    found = kernel["spills"]
    parts = []
    if found["scratch_bytes"] or spills(kernel):
        accesses = f"{counted(found['stores'], 'store')} and {counted(found['loads'], 'load')}"
        parts.append(f"{found['scratch_bytes']:,} bytes of scratch, with {accesses}")
    parts += [f"{counted(found['to_lanes'], 'SGPR')} put in lanes"] * bool(found["to_lanes"])
    parts += [f"{found['in_loops']:,} of these in loops"] * bool(found["in_loops"])
    if stated := [counted(found[key], _NAMES[key]) for key in ("vgprs", "sgprs") if found[key]]:
        parts.append(f"the compiler spilt {' and '.join(stated)}")
    return "; ".join(parts) or "none"


def _occupancy(kernel: Data) -> Iterator[tuple[str, str]]:
    if kernel["occupancy"] is None:
        reason = "this is a function" if kernel["work_items"] is None else "this target has no numbers for it"
        yield "occupancy", f"not known: {reason}"
        return
    groups = f"{counted(kernel['workgroups'], 'workgroup')} of {kernel['work_items']:,}"
    groups += f" with {kernel['lds']:,} bytes of LDS" * bool(kernel["lds"])
    waves = f"{kernel['occupancy']:g} wave{'s' * (kernel['occupancy'] != 1)} a SIMD"
    yield "occupancy", f"{waves} (LLVM says {kernel['llvm_occupancy']}): {groups}"
    limits = " and ".join(_LIMITS[each] for each in kernel["limits"] if each in _LIMITS)
    limit = f"{'limited' if kernel['workgroups'] else 'it cannot launch: limited'} by {limits}"
    if step := kernel["next_step"]:
        needs = (
            f"{most:,} {_AMOUNTS[key]} ({step['fewer'][key]:,} fewer)" for key, most in step["most"].items()
        )
        limit += f"; {step['occupancy']:g} would need at most {' and '.join(needs)}"
    yield "", limit if limits else "the most that the hardware holds of such workgroups"


def _banks(accesses: Sequence[Data]) -> Iterator[str]:
    alike: dict[object, list[Data]] = {}
    for each in sorted(accesses, key=lambda each: -(each["lds_conflicts"] or 0)):
        if each["lds_conflicts"]:
            cost = [each["lds_worst"][key] for key in ("cycles", "least", "misaligned")]
            alike.setdefault((each["lds_evidence"], *cost), []).append(each)
    losing = list(alike.values())
    for first, *others in losing[:_SHOWN_ACCESSES]:
        yield f"{where(first)}: {conflict(first)}"
        if others:
            yield f"as many cycles at {first_few([where(each) for each in others], _SHOWN)}"
    if more := sum(map(len, losing[_SHOWN_ACCESSES:])):
        yield f"and conflicts on {counted(more, 'more line')}"
    if clear := [each for each in accesses if each["lds_conflicts"] == 0]:
        assumed = sum(each.get("lds_evidence") == "assumed" for each in clear)
        yield f"no conflict on {counted(len(clear), 'line')}" + f" (assumed for {assumed:,})" * bool(assumed)
    for cause in dict.fromkeys(each["lds_unknown"] for each in accesses if "lds_unknown" in each):
        places = [where(each) for each in accesses if each.get("lds_unknown") == cause]
        yield f"not known at {first_few(places, _SHOWN)}: {cause}"


def conflict(line: Data) -> str:
    worst = line["lds_worst"]
    lanes = list(map(str, dict.fromkeys(worst["lanes"])))
    cause = (
        "its address is misaligned"
        if worst["misaligned"]
        else f"lanes {first_few(lanes, 4)} meet in bank {worst['bank']}"
    )
    doubt = " (assumed)" if line["lds_evidence"] == "assumed" else ""
    return f"{worst['cycles']} cycles where {worst['least']} would do; {cause}{doubt}"


def _loop(loop: Data) -> Iterator[tuple[str, str]]:
    yield "mix", _mix(loop)
    if loop["cycles"] is None:
        return
    yield "cycles", f"at least {loop['cycles']:,} a trip, bound by {loop['bound_by']}"
    if loop["shortest_trip"] is not None:
        yield "", f"that is by its longest way round; the shortest takes at least {loop['shortest_trip']:,}"
    if loop["trips"]:
        yield "", f"the loop around it counts {loop['trips']:,} trips of it"
    if shared := loop["workgroup"]:
        reason = f"as they share the {shared['bound_by']} unit"
        yield "", f"a workgroup's waves together need {shared['cycles']:,}, {reason}"
    yield "spent on", ", ".join(f"{what} {cycles:,}" for what, cycles in loop["load"].items())
    if loop["matrix"]:
        idle = sorted((each for each in loop["matrix"] if each["unused"]), key=lambda each: -each["unused"])
        most = ", ".join(f"{each['unused']} at {where(each)}" for each in idle[:_SHOWN])
        slots = f"{loop['unused_slots']:,} of the {loop['slots']:,} slots behind it are unused"
        yield "matrix", f"busy for {loop['matrix_share']:.0%}; {slots}" + f", such as {most}" * bool(idle)
    stalls = sorted(
        (each for each in loop["stalls"] if each["cause"] != "matrix"), key=lambda each: -each["cycles"]
    )
    for number, each in enumerate(stalls[:_SHOWN]):
        waits = f"{where(each)} waits {each['cycles']:,} for {where(each['waits_for'])} ({each['cause']})"
        yield "stalls" * (not number), waits


def _row(kernel: Data) -> dict[str, Any]:
    return {
        **{key: kernel[key] for key in ("vgprs", "agprs", "sgprs", "peak_live_vgprs", "lds")},
        "spills": spills(kernel),
        **{key: kernel[key] for key in ("occupancy", "llvm_occupancy", "limited_by", "instructions")},
        "longest_loop": slowest_loop(kernel),
        "worst_lds_conflict": kernel["worst_lds_conflict"],
    }


def overview(kernels: Sequence[Data], format: str) -> str:
    """A row for each kernel."""
    rows = [
        {"file": each["file"], "kernel": each["name"], "target": each["target"], **_row(each)}
        for each in kernels
    ]
    return tables.render(rows, list(rows[0]), format)


def changes(before: Data, after: Data) -> list[dict[str, Any]]:
    """Each figure of two builds of a kernel. Loops go together in their order."""
    sides = [_row(each) | each["mix"] for each in (before, after)]
    for side, kernel in zip(sides, (before, after), strict=True):
        side |= {category: 0 for each in (before, after) for category in each["mix"] if category not in side}
        for number, loop in enumerate(kernel["loops"], 1):
            keys = (
                "line",
                "instructions",
                "cycles",
                "bound_by",
                *["matrix_share", "unused_slots"] * bool(loop["matrix"]),
            )
            side |= {f"loop {number} {key}": loop[key] for key in keys}
    rows = []
    for figure in sides[0] | sides[1]:
        old, new = (side.get(figure) for side in sides)
        is_amount = (
            isinstance(old, int | float) and isinstance(new, int | float) and not figure.endswith("line")
        )
        change = round(sides[1][figure] - sides[0][figure], 3) if is_amount else None
        rows.append({"figure": figure, "before": old, "after": new, "change": change})
    return rows


def side_by_side(before: Data, after: Data, format: str) -> str:
    names = " and ".join(dict.fromkeys([before["name"], after["name"]]))
    rows = [
        row | {"change": f"{row['change']:+g}" if row["change"] else ""} for row in changes(before, after)
    ]
    heading = printable(f"{names}: {before['file']}, then {after['file']}")
    heading = "`" + heading.replace("`", "'") + "`" if format == "md" else heading
    return f"{heading}\n\n{tables.render(rows, list(rows[0]), format)}"


def profile(lines: Sequence[Data]) -> str:
    """The lines that ran, then those that lost most to LDS's banks."""
    rows = [
        {
            "line": _number(each),
            "runs": each["executed"],
            "lanes": f"{each['active_lanes']:.3g}",
            "LDS conflicts": "?"
            if each["lds_conflicts"] is None
            else each["lds_conflicts"]
            if "lds_cycles" in each
            else "",
            "cache lines": f"{each['cache_lines']} / {each['fewest_cache_lines']}"
            if "cache_lines" in each
            else "",
            "instruction": each["instruction"],
        }
        for each in lines
        if each["executed"]
    ]
    columns = [name for name in rows[0] if any(row[name] != "" for row in rows)] if rows else ["line"]
    notes = [f"{counted(len(lines) - len(rows), 'line')} did not run"] * (len(rows) < len(lines))
    notes += ["cache lines: those touched / the fewest that would hold the bytes"] * (
        "cache lines" in columns
    )
    notes += [
        f"LDS: {text}"
        for text in _banks([each for each in lines if "lds_cycles" in each or "lds_unknown" in each])
    ]
    return "\n".join([tables.render(rows, columns, "table"), *map(printable, notes)])

"""The bound on a loop's cycles against what others measured, beside llvm-mca and a count of instructions.

    python -m benchmarks.loop_cycles TRACES [--loops FOLDER] [--ranked FILE...] [--part tuning|held-out]

TRACES is projects/rocprof-trace-decoder/test/control of ROCm/rocm-systems. Every innermost loop in it
counts whose instructions all ran about equally often, and at least 16 times. Its cycles are the latency and
idle time of its instructions over its trips, so other waves and cache misses are in them. Of traces with
the same loop, the quickest counts. FOLDER has more loops, each in a file with a line `// measured: CYCLES`,
and with `// held out` if it is. `--ranked` prints the bound of each file's largest loop.

Take no number for facts/tuning/ from a loop that is held out.
Exits 1 if a bound is above its measurement, or the median error is more than half of llvm-mca's.
"""

from __future__ import annotations

import argparse
import csv
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from analyzer.asm.code import Code
from analyzer.asm.reader import read_assembly
from analyzer.check import CheckOptions
from analyzer.errors import InputError
from analyzer.tuning.facts import Choices, Tuning

CHIPS = {"mi300": "gfx942", "mi350": "gfx950", "navi2": "gfx1030", "navi3": "gfx1100", "navi4": "gfx1201"}
HELD_OUT = ("mi300_pcs", "mi300_perf", "mi300_sgemm", "mi350_histo0", "navi4_float")
LEAST_TRIPS, SPREAD, MCA_TRIPS = 16, 0.1, 100
HINT = re.compile(r"s_\w+_alu")
BRANCH = re.compile(r"(s_c?branch\w*) (\d+)")


class Loop(NamedTuple):
    name: str
    is_held_out: bool
    chip: str
    trip: tuple[str, ...]
    slot: int
    bound: int
    measured: float


def innermost(text: str, chip: str | None) -> Iterator[tuple[list[int], Loop]]:
    """The lines of each one's trip, and all but its name and measurement."""
    module = read_assembly(text, isa=chip)
    rows = Tuning(Code(module), CheckOptions(), Choices()).database.rows
    outer, slot = {row[1] for row in rows("loop_parent")}, dict(rows("wave_timing"))["slot"]
    for header, cycles in sorted(rows("loop_cycles")):
        issued = sorted((cycle, at) for loop, at, cycle, _ in rows("issued_at") if loop == header)
        trip = [module.instructions[at] for _, at in issued]
        if header not in outer:
            texts = tuple(re.sub(r"(s_c?branch\w*) .*", r"\1 top", each.text) for each in trip)
            yield (
                [each.location.line for each in trip],
                Loop("", False, module.target.alias, texts, slot, cycles, 0),
            )


def target_of(row: dict[str, str]) -> int | None:
    found = BRANCH.match(row["Instruction"])
    return found and int(row["Vaddr"]) + 4 + 4 * ((int(found[2]) + 2**15) % 2**16 - 2**15)


def traced_loops(path: Path, chip: str) -> Iterator[Loop]:
    with path.open() as stream:
        rows = [row for row in csv.DictReader(stream) if not row["Instruction"].startswith(";")]
    spans: list[list[int]] = []
    for target, row in sorted(((target_of(row) or 2**64, row) for row in rows), key=lambda pair: pair[0]):
        if target <= (address := int(row["Vaddr"])) and int(row["Hitcount"]):
            if not spans or spans[-1][1] < target:
                spans.append([target, address])
            spans[-1][1] = max(spans[-1][1], address)
    for first, last in spans:
        own = [row for row in rows if first <= int(row["Vaddr"]) <= last]
        lines, has_run = [], False
        for row in reversed(own):
            text, target = row["Instruction"], target_of(row)
            if target is not None:
                text = f"{text.split()[0]} {f'at{target}' if first <= target <= last else 'end'}"
            has_run = has_run if HINT.match(text) else bool(int(row["Hitcount"]))
            lines.insert(0, f"at{row['Vaddr']}: {text * has_run}")
        for numbers, loop in innermost("\n".join([*lines, "end: s_endpgm"]), chip):
            trip = [own[number - 1] for number in numbers]
            # Hints are not traced, and a barrier is traced twice.
            hits = [
                int(row["Hitcount"])
                for row in trip
                if not re.match(r"s_barrier|s_\w+_alu", row["Instruction"])
            ]
            if min(hits) >= max(LEAST_TRIPS, (1 - SPREAD) * max(hits)):
                cycles = sum(int(row["Latency"]) + int(row["Idle"]) for row in trip) / max(hits)
                name = f"{path.parent.name}@{trip[0]['Vaddr']}"
                yield loop._replace(name=name, is_held_out=path.parent.name in HELD_OUT, measured=cycles)


def listed_loops(folder: Path) -> Iterator[Loop]:
    for path in sorted(folder.glob("*.s")):
        text = path.read_text()
        loop = max((loop for _, loop in innermost(text, None)), key=lambda loop: len(loop.trip))
        measured = float(re.findall(r"// measured: ([\d.]+)", text)[0])
        yield loop._replace(name=path.stem, is_held_out="// held out" in text, measured=measured)


def mca_cycles(loop: Loop) -> float:
    """Its cycles are slots, which on CDNA are four cycles each."""
    command = ["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={loop.chip}", f"-iterations={MCA_TRIPS}"]
    source = "\n".join(["top:", *loop.trip, ""])
    output = subprocess.run(command, input=source, capture_output=True, text=True, check=True, timeout=600)
    return int(re.findall(r"Total Cycles: +(\d+)", output.stdout)[0]) * loop.slot / MCA_TRIPS


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("traces", type=Path)
    parser.add_argument("--loops", type=Path)
    parser.add_argument("--ranked", type=Path, nargs="+", default=[])
    parser.add_argument("--part", choices=("tuning", "held-out"))
    arguments = parser.parse_args()
    found = [*listed_loops(arguments.loops)] if arguments.loops else []
    for path in sorted(arguments.traces.glob("*/compare_ui_output*.csv")):
        try:
            found += traced_loops(path, CHIPS.get(path.parent.name[:5], "gfx1151"))
        except InputError as error:
            print(f"left out {path.parent.name}: {error}"[:160])
    quickest = {loop.trip: loop for loop in sorted(found, key=lambda loop: -loop.measured)}
    loops = sorted(quickest.values(), key=lambda loop: (loop.is_held_out, loop.name))
    loops = [loop for loop in loops if arguments.part != ("tuning" if loop.is_held_out else "held-out")]
    print(f"{'':34}{'measured':>14}{'bound':>10}{'llvm-mca':>10}{'count':>10}")
    errors = {}
    for loop in loops:
        figures = (loop.bound, mca_cycles(loop), len(loop.trip) * loop.slot)
        errors[loop] = [abs(each - loop.measured) / loop.measured for each in figures]
        cells = "".join(f"{each:10,.0f}" for each in figures)
        print(f"{loop.name + ' *' * loop.is_held_out:34}{loop.measured:14,.0f}{cells}")
    parts = {"* held out": [each for each in loops if each.is_held_out], "all": loops}
    for name, part in ((name, part) for name, part in parts.items() if part):
        medians = [statistics.median(column) for column in zip(*map(errors.get, part), strict=True)]
        print(f"{f'median error, {name} ({len(part)})':48}" + "".join(f"{each:10.0%}" for each in medians))
    above = [loop.name for loop in loops if loop.bound > loop.measured]
    print(f"above the measurement: {', '.join(above) or 'none'}")
    for path in arguments.ranked:
        rows = Tuning(Code(read_assembly(path.read_text())), CheckOptions(), Choices()).database.rows
        print(f"{path.name}: {max(cycles for _, cycles in rows('loop_cycles')):,}")
    sys.exit(bool(above) or medians[0] > medians[1] / 2)


if __name__ == "__main__":
    main()

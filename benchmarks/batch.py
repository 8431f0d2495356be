"""Checking a folder of code objects: two jobs against one, a repeated run, memory, and the whole run.

    python -m benchmarks.batch FOLDER [scaling] [whole] [--every 20] [--save findings.json]

FOLDER is the `aiter` folder that fetch_shipped.py makes, or any other with .co files. `scaling` takes every
20th file; `whole` takes them all, with every core, and saves the findings. Times are wall-clock seconds, so
use a quiet machine. Each run starts with the instruction sets in its cache, but no results.
"""

import argparse
import json
import os
import resource
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from tabulate import tabulate

MEGABYTE = 2**20
SAMPLE_SECONDS = 0.2


class Run(NamedTuple):
    seconds: float
    cpu: float
    command_peak: float  # Megabytes, as are the rest.
    worker_peak: float
    workers: int  # How many were started.
    output: Path


def peak_of(process):
    """Linux keeps the true peak; elsewhere it is that of the samples."""
    with suppress(OSError, StopIteration):
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM:"))
    return process.memory_info().rss / MEGABYTE


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def check(paths, cache, output, *options):
    command = [sys.executable, "-m", "analyzer", "check", "--format", "json", *options, *map(str, paths)]
    peaks, cpu, start = {}, cpu_of_children(), time.perf_counter()
    with output.open("w") as stream:
        process = psutil.Popen(command, stdout=stream, env=os.environ | {"ISA_ANALYZER_CACHE": str(cache)})
        while process.poll() is None:
            with suppress(psutil.Error):
                for each in (process, *process.children()):
                    peaks[each.pid] = max(peaks.get(each.pid, 0), peak_of(each))
                process.wait(SAMPLE_SECONDS)
    seconds = time.perf_counter() - start
    if not output.stat().st_size:
        sys.exit("the check gave no output")
    own = peaks.pop(process.pid)
    return Run(seconds, cpu_of_children() - cpu, own, max(peaks.values(), default=0), len(peaks), output)


class Bench:
    def __init__(self, folder, work):
        self.folder, self.work = folder, work
        self.files = sorted(folder.rglob("*.co"))
        if not self.files:
            sys.exit(f"{folder} has no .co files")
        # One file for each processor, which byte 48 names. -D keeps their results from being reused.
        examples = {path.read_bytes()[48:49]: path for path in self.files}
        cold = check(examples.values(), work / "warm", work / "warm.json", "-q", "-j1", "-DWARMING")
        peak = max(cold.command_peak, cold.worker_peak)
        print(f"Deriving {len(examples)} targets, once: {cold.seconds:.1f} s, {peak:.0f} MB\n")

    def run(self, name, paths, *options):
        """Runs of one name share a cache."""
        if not (cache := self.work / name).exists():
            shutil.copytree(self.work / "warm", cache)
        return check(paths, cache, self.work / f"{name}.json", *options)


def show(runs):
    rows = [(name, *run[:5]) for name, run in runs.items()]
    headers = ("run", "seconds", "CPU seconds", "command MB", "worker MB", "workers")
    print(tabulate(rows, headers, floatfmt=".1f"), end="\n\n")


def verdicts(*rows):
    table = [
        (name, f"{value:.3g}", target, "met" if is_met else "MISSED") for name, value, target, is_met in rows
    ]
    print(tabulate(table, ("figure", "measured", "target", ""), disable_numparse=True), end="\n\n")


def repeated(first, again):
    share = 100 * again.seconds / first.seconds
    return "repeated run, % of the first", share, "at most 5", share <= 5


def memory(run):
    return "worker's peak, GB", run.worker_peak / 1024, "under 2", run.worker_peak < 2048


def scaling(bench, every):
    sample = bench.files[::every]
    one = bench.run("one", sample, "-q", "-j1")
    two = bench.run("two", sample, "-q", "-j2")
    again = bench.run("two", sample, "-q", "-j2")
    if one.output.read_bytes() != again.output.read_bytes():
        sys.exit("the runs' outputs differ")
    # The largest files are in both runs, so that only the number of files differs.
    largest = set(sorted(sample, key=lambda path: path.stat().st_size)[-max(2, len(sample) // 4) :])
    few = bench.run("few", sorted(largest), "-q", "-j1")
    print(f"{len(sample):,} of {len(bench.files):,} files")
    show({"1 job": one, "2 jobs": two, "2 jobs, again": again, f"1 job, largest {len(largest)}": few})
    speedup, growth = one.seconds / two.seconds, one.worker_peak / few.worker_peak
    verdicts(
        ("two jobs against one", speedup, "at least 1.7", speedup >= 1.7),
        repeated(two, again),
        memory(one),
        (f"worker's peak, {len(sample)} files against {len(largest)}", growth, "about 1", growth < 1.15),
    )
    print(f"All files would take about {one.cpu * len(bench.files) / len(sample):,.0f} CPU seconds\n")


def whole(bench, save):
    first = bench.run("whole", [bench.folder])
    shutil.copy(first.output, save)
    again = bench.run("whole", [bench.folder], "-q")
    data = json.loads(save.read_text())
    summary = data["summary"]
    print(
        f"{summary['files']:,} files, {summary['kernels']:,} kernels, {data['instructions']:,} instructions, "
        f"{len(data['findings']):,} findings, {len(data['errors']):,} errors; saved in {save}\n"
    )
    print(tabulate(summary["by_rule"], "keys"), end="\n\n")
    show({"first": first, "again": again})
    verdicts(repeated(first, again), memory(first))
    if save.read_bytes() != again.output.read_bytes():
        sys.exit("the runs' outputs differ")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="scaling|whole")
    parser.add_argument("--every", type=int, default=20)
    parser.add_argument("--save", type=Path, default=Path(tempfile.gettempdir(), "batch-findings.json"))
    arguments = parser.parse_args()
    parts = set(arguments.parts) or {"scaling", "whole"}
    if parts - {"scaling", "whole"}:
        parser.error("the parts are scaling and whole")
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(arguments.folder, Path(work))
        if "scaling" in parts:
            scaling(bench, arguments.every)
        if "whole" in parts:
            whole(bench, arguments.save)


if __name__ == "__main__":
    main()

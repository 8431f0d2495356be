"""`fix` on compiled kernels whose waits and nops were all taken out, and its speed against `check`.

    python -m benchmarks.fix [FOLDER/triton-cache [EVERY]]

With no folder it takes the example kernels. Each result is assembled by llvm-mc, checked, fixed again, run
under the sanitizer and held to NumPy. Exits 1 if one of those fails.
"""

from __future__ import annotations

import gc
import re
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from analyzer import load_kernel
from analyzer.check import CheckOptions, check_file
from analyzer.repair import fix_file
from benchmarks import run_triton
from examples.kernels import cases
from tests.helpers.project import SECONDS
from tests.helpers.stripping import idle_count, stripped

Runner = Callable[[Path], str]  # Gives what is wrong with the kernel's run.


def examples(folder: Path) -> Iterator[tuple[Path, Runner]]:
    for target in cases.WAVE:
        for case in (cases.make(name, target) for name in cases.KERNELS):

            def run(path: Path, case: cases.Case = case) -> str:
                found = load_kernel(path).launch(case.grid, case.block, case.args, sanitize=True).findings
                case.check(case.args)
                return "; ".join(map(str, found))

            yield Path(shutil.copy(case.asm_path, folder / f"{target}-{case.name}.s")), run


def triton(folder: Path, cache: str, every: str = "1") -> Iterator[tuple[Path, Runner]]:
    def run(path: Path) -> str:
        runs = []
        told = run_triton.verdict(
            path.parent,
            lambda kernel, *given, **more: runs.append(kernel.launch(*given, **more, sanitize=True)),
        )
        return "; ".join(map(str, runs[0].findings)) if told == "matches" else told

    built = [
        each for each in sorted(Path(cache).glob("gfx*")) if each.name.partition("-")[2] in run_triton.CASES
    ]
    for each in built[:: int(every)]:
        copy = shutil.copytree(each, folder / each.name, ignore=shutil.ignore_patterns("*.hsaco"))
        yield next(copy.glob("*.amdgcn")), run


def assembler_errors(text: str, processor: str) -> Counter[str]:
    """Triton's output is newer than LLVM 22, which refuses a few of its lines as they stand."""
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-filetype=null"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=SECONDS)
    return Counter(re.findall(r"error: .*", done.stderr))


def seconds(action: Callable[[], object]) -> float:
    """The better of two runs, since one may fill a cache or meet a scan for garbage."""
    return min(timeit.repeat(action, "gc.enable()", time.process_time, 2, 1, {"gc": gc}))


def measure(path: Path, run: Runner) -> Counter[str]:
    original = path.read_text()
    processor = load_kernel(path).target.processor
    path.write_text(stripped(original))
    fixed = fix_file(path)
    fix_time = seconds(lambda: fix_file(path))
    stripped_time = seconds(lambda: check_file(path))
    path.write_bytes(fixed.data)
    left = check_file(path, CheckOptions(strict=True))["findings"]
    clean_time = seconds(lambda: check_file(path))
    faults = [each["message"] for each in left] + [run(path)]
    faults += assembler_errors(fixed.data.decode(), processor) - assembler_errors(original, processor)
    faults += ["a second fix changes it"] * (fix_file(path).data != fixed.data)
    ours, theirs = idle_count(fixed.data.decode()), idle_count(original)
    name = path.stem if path.suffix == ".s" else path.parent.name
    times = f"{fix_time / stripped_time:4.1f} and {fix_time / clean_time:4.1f} times check"
    print(f"{name:32} {ours:4} of {theirs:4}  {times}  {'; '.join(filter(None, faults)):.300}", flush=True)
    counts = {"kernels": 1, "ours": ours, "LLVM's": theirs, "over a tenth more": ours > 1.1 * theirs}
    times = {"fix": fix_time, "check before": stripped_time, "check after": clean_time}
    return Counter({**counts, "faulty": any(faults), **times})


def main() -> int:
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for path, run in triton(Path(folder), *sys.argv[1:]) if sys.argv[1:] else examples(Path(folder)):
            total.update(measure(path, run))
    print(", ".join(f"{name}: {value:.5g}" for name, value in total.items()))
    return int(total["faulty"] > 0)


if __name__ == "__main__":
    sys.exit(main())

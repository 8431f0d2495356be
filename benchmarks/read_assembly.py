"""Time to read 100,000 instructions, against llvm-mc's time to assemble them.

python -m benchmarks.read_assembly            two generated kernels, as text and as an object
python -m benchmarks.read_assembly FOLDER     every code object under FOLDER
"""

import random
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from analyzer import load_kernel, load_kernels

ROOT = Path(__file__).parent.parent

INSTRUCTIONS = 100_000


def cpu_seconds():
    """Of this process and of the programs that it has run."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def best_time(*command):
    times = []
    for _ in range(3):
        start = cpu_seconds()
        subprocess.run(command, check=True, cwd=ROOT)
        times.append(cpu_seconds() - start)
    return min(times)


def large_kernel(processor):
    """The examples' instructions with their vector registers moved, so that few lines repeat."""
    generator = random.Random(0)
    lines = [
        instruction.text
        for path in sorted((ROOT / "examples" / "kernels" / processor).glob("*.s"))
        for instruction in load_kernel(path).module.instructions
        if not re.search("branch|endpgm|@", instruction.text)
    ]

    def moved(found):
        step = 4 * generator.randrange(16)
        return re.sub(r"\d+", lambda number: str(int(number[0]) + step), found[0])

    body = [re.sub(r"\bv(\d+|\[\d+:\d+\])", moved, line) for line in generator.choices(lines, k=INSTRUCTIONS)]
    return "\n".join([f"// isa: {processor}", "large:", *body, "s_endpgm", ""])


def compare(processor, folder):
    source, binary = Path(folder, "large.s"), Path(folder, "large.o")
    source.write_text(large_kernel(processor))
    options = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-filetype=obj"]
    llvm = best_time("llvm-mc-22", *options, source, "-o", binary)
    distinct = len(set(source.read_text().split("\n")))
    print(f"{processor}: {distinct:,} distinct lines; llvm-mc takes {llvm:.2f} s")
    for kind, path in (("text", source), ("object", binary)):
        ours = best_time(
            sys.executable, "-c", "import analyzer, sys; analyzer.load_kernel(sys.argv[1])", path
        )
        print(f"  {kind}: {ours:.2f} s with start-up, {ours / llvm:.1f} times llvm-mc")


def read_all(folder):
    paths = sorted(path for path in Path(folder).rglob("*") if path.suffix in (".co", ".hsaco", ".o"))
    kernels = instructions = 0
    start = cpu_seconds()
    for path in paths:
        for kernel in load_kernels(path):
            kernels += len(kernel.entries)
            instructions += len(kernel.module.instructions)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{len(paths):,} files, {kernels:,} kernels, {instructions:,} instructions")
    print(f"{cpu_seconds() - start:.0f} s of CPU, the disassembler's included; peak memory {peak} MB")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        read_all(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            for name in ("gfx950", "gfx1201"):
                compare(name, scratch)

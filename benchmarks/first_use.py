"""Commands with an empty cache, as ratios of CPU time to `python -c "import numpy, networkx"`.

python -m benchmarks.first_use [COMMAND]...
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile

from tabulate import tabulate

from tests.helpers.project import ROOT, SECONDS

ROUNDS = 3
COMMANDS = {
    "check": ["check", ROOT / "examples/kernels/gfx1201/saxpy.s"],
    "show": ["show", "v_add_f32"],
    "report": ["report", "--isa", "rdna4"],
    "diff": ["diff", "cdna4", "rdna4"],
    "explore": ["explore", "--isa", "rdna4", "-o", "page.html"],
}


def cpu_seconds(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "ISA_ANALYZER_CACHE": folder, "PYTHONPATH": str(ROOT)}
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=SECONDS)
        assert done.returncode < 2, done.stderr
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measured(name):
    imports, times = [], []
    for _ in range(ROUNDS):
        imports += [cpu_seconds("-c", "import numpy, networkx") for _ in range(2)]
        times.append(cpu_seconds("-m", "analyzer", *COMMANDS[name]))
    seconds = statistics.median(times)
    return {"command": name, "seconds": seconds, "ratio to imports": seconds / statistics.median(imports)}


if __name__ == "__main__":
    print(tabulate(map(measured, sys.argv[1:] or COMMANDS), headers="keys", floatfmt=".1f"))

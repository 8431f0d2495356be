import subprocess
import sys

from tests.helpers.project import ROOT


def test_reading_a_kernel_loads_neither_the_checks_nor_the_interpreter():
    script = "import sys, analyzer; analyzer.load_kernel(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "examples/kernels/gfx950/collatz.s"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True, timeout=120)
    loaded = set(done.stdout.split())
    assert "analyzer.kernel" in loaded
    assert not loaded & {"networkx", "numpy", "analyzer.check", "analyzer.machine"}

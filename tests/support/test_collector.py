import subprocess
import sys

from tests.helpers.project import ROOT, SECONDS

MAKES_CYCLES = """
import gc
from analyzer.support.collector import collector_paused
for _ in range(60):
    with collector_paused():
        cycle = [[] for _ in range(100_000)]
        cycle.append(cycle)
print(len(gc.get_objects()))
"""


def test_cycles_do_not_pile_up_in_a_long_program():
    command = [sys.executable, "-c", MAKES_CYCLES]
    left = subprocess.run(command, cwd=ROOT, capture_output=True, check=True, timeout=SECONDS).stdout
    assert int(left) < 3_000_000

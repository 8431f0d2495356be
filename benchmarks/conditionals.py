"""The generator: what it emits against --compat, its speed, and a sweep of random programs.

Run from the checkout: python -m benchmarks.conditionals [size] [speed] [sweep]
"""

import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tabulate import tabulate

from analyzer.codegen import generate
from benchmarks.isa import YARDSTICK, process
from tests.codegen.support import mnemonics, try_random_program
from tests.helpers.random_conditionals import MODES, random_case

SIZED_PROGRAMS = 240
SWEPT_PROGRAMS = 1000


def size():
    totals, worse = {mode: Counter() for mode in MODES}, 0
    for case in map(random_case, range(SIZED_PROGRAMS)):
        waits = {}
        for name, compat in (("default", False), ("compat", True)):
            names = mnemonics(generate(case.text, case.target, case.mode, wave=case.wave, compat=compat))
            waits[name] = sum(each.startswith("s_wait") for each in names)
            totals[case.mode].update({f"{name} instructions": len(names), f"{name} waits": waits[name]})
        worse += waits["default"] > waits["compat"]
    print(tabulate([{"mode": mode, **counts} for mode, counts in totals.items()], headers="keys"))
    print(f"Of {SIZED_PROGRAMS} random programs, {worse} have more waits by default than with --compat.\n")


def fifty_conditionals():
    """Ten groups, each three deep."""
    rng = random.Random(50)

    def conditional(then, otherwise):
        test = f"(in{rng.randrange(3)} + lane) % {rng.randrange(2, 9)}U {rng.choice(['==', '<', '>'])} 1U"
        return f"if {test} then\n{then}\nelse\n{otherwise}\nendif"

    def change():
        return f"out = out * 3U + in{rng.randrange(3)} {rng.choice('+^&/')} {rng.randrange(1, 999)}U"

    def nested():
        return conditional(conditional(change(), change()), change())

    return ";\n".join(conditional(nested(), nested()) for _ in range(10))


def speed():
    yardstick = min(process("-c", "import numpy, networkx")[0] for _ in range(5))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        (program := Path(folder, "fifty.pseudo")).write_text(fifty_conditionals())
        for target in ("cdna4", "rdna4"):
            for mode in MODES:
                command = ("-m", "analyzer", "gen", program, "--isa", target, "--mode", mode)
                seconds = min(process(*command, "--verify", "--format", "json")[0] for _ in range(3))
                rows.append((target, mode, seconds, seconds / yardstick))
    print(tabulate(rows, ("target", "mode", "CPU seconds", f"times {YARDSTICK}"), floatfmt=".2f"), "\n")


def sweep():
    with ProcessPoolExecutor() as pool:
        passed = len(list(pool.map(try_random_program, range(SWEPT_PROGRAMS), chunksize=8)))
    print(f"{passed:,} random programs assemble, check clean and compute the right values.")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("size", "speed", "sweep"):
        {"size": size, "speed": speed, "sweep": sweep}[name]()

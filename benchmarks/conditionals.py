"""The generator: what it emits against --compat and clang, its speed, and a sweep of random programs.

Run from the checkout: python -m benchmarks.conditionals [size] [clang] [speed] [sweep]
"""

import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tabulate import tabulate

from analyzer.codegen import generate, parse_program
from analyzer.isa.targets import find_target
from benchmarks.isa import YARDSTICK, process
from tests.codegen.support import mnemonics, try_random_program
from tests.helpers.compiled_kernels import compile_kernel
from tests.helpers.opencl_programs import as_opencl
from tests.helpers.random_conditionals import MODES, random_case

SIZED_PROGRAMS = 240
SWEPT_PROGRAMS = 1000
CLANG_SEEDS = range(1000, 1072)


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


def clang():
    """Clang's delays are hints that no result depends on, so they are also counted apart."""
    totals = {mode: Counter() for mode in (*MODES, "all")}
    with tempfile.TemporaryDirectory() as folder:
        for case in map(random_case, CLANG_SEEDS):
            (source := Path(folder, "program.cl")).write_text(as_opencl(parse_program(case.text), case.mode))
            built = compile_kernel(source, find_target(case.target).processor, case.wave, 2, Path(folder))
            texts = generate(case.text, case.target, case.mode, wave=case.wave), built.read_text()
            ours, theirs = ([each for each in mnemonics(text) if each != "s_code_end"] for text in texts)
            for total in (totals[case.mode], totals["all"]):
                total.update(ours=len(ours), clang=len(theirs), delays=theirs.count("s_delay_alu"))
    rows = [
        (mode, n["ours"], n["clang"], n["ours"] / n["clang"], n["ours"] / (n["clang"] - n["delays"]))
        for mode, n in totals.items()
    ]
    print(tabulate(rows, ("mode", "ours", "clang -O2", "ratio", "without s_delay_alu"), floatfmt=".2f"), "\n")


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
    for name in sys.argv[1:] or ("size", "clang", "speed", "sweep"):
        {"size": size, "clang": clang, "speed": speed, "sweep": sweep}[name]()

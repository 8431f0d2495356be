"""The speed of deriving and querying an instruction set, each figure against its yardstick.

Run from the checkout: python -m benchmarks.isa [engine] [commands] [questions] [scaling] [xml]
Times are CPU seconds, the least of a few runs. Every run uses a cache folder of its own.
"""

import functools
import gc
import itertools
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import clingo
from lxml import etree
from tabulate import tabulate

from analyzer import load_isa
from analyzer.datalog import Database
from analyzer.isa.facts import RELATIONS, SPEC_RELATIONS
from analyzer.isa.origin import GROUPS
from analyzer.isa.targets import find_target
from tests.helpers.clingo_oracle import Callbacks, translate
from tests.helpers.spec_files import spec_of

TARGETS = ("cdna4", "rdna4")
QUERY = "writes_scc(I), !reads_scc(I)"
ACROSS = "cdna3.instruction(I), rdna4.instruction(I), !rdna3.instruction(I)"
YARDSTICK = 'python -c "import numpy, networkx"'

# A parent's own size counts in the peak memory of its children, so a small process starts them.
LAUNCHER = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def seconds(work, runs=3):
    def once():
        gc.collect()
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(runs))


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def process(*arguments):
    """The CPU seconds and peak megabytes of a Python process."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    return tuple(map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()))


def empty_cache(folder):
    os.environ["ISA_ANALYZER_CACHE"] = tempfile.mkdtemp(dir=folder)


def program_and_facts(target):
    isa = load_isa(target)
    return isa.database.program, {
        name: list(isa.inputs[name]()) for name in RELATIONS if name not in GROUPS["behaviours"]
    }


def derive(program, facts, target):
    return Database(program, facts, target=find_target(target)).rows("property")


def engine(folder):
    for target in TARGETS:
        program, facts = program_and_facts(target)
        text = translate(program, facts, ["property"], wide=False, target=find_target(target))

        def ground(text=text):
            control = clingo.Control(["--warn=none"])
            control.add("base", [], text)
            control.ground([("base", [])], context=Callbacks(False))
            atoms = control.symbolic_atoms.by_signature("r_property", 2)
            return {tuple(value.string for value in atom.symbol.arguments) for atom in atoms}

        def native(program=program, facts=facts, target=target):
            return derive(program, facts, target)

        assert native() == ground()
        yield f"{target}: derive properties, s", seconds(native), "clingo", seconds(ground), 1


def commands(folder):
    def least(*arguments, before=lambda: None, runs=7):
        return min((before(), process(*arguments))[1] for _ in range(runs))

    imports = least("-c", "import numpy, networkx")[0]
    for target in TARGETS:
        report = ("-m", "analyzer", "report", "--isa", target)
        cold, memory = least(*report, before=lambda: empty_cache(folder), runs=2)
        yield f"{target}: first report, s", cold, YARDSTICK, imports, 20
        yield f"{target}: first report, MB", memory, "1 GB", 1024, 1
        query = ("-m", "analyzer", "query", QUERY, "--isa", target)
        yield f"{target}: repeated query, s", least(*query)[0], YARDSTICK, imports, 1


def questions(folder):
    def least(*arguments):
        return min(process(*arguments)[0] for _ in range(9))

    imports = least("-c", "import numpy, networkx")
    find = ("-m", "analyzer", "find")
    yield "repeated find, s", least(*find, "(a << b) + c"), YARDSTICK, imports, 3
    fresh = min(process(*find, f"(a << b) + c{number}")[0] for number in range(3))
    yield "find of a new expression, s", fresh, YARDSTICK, imports, 10
    yield (
        "repeated query over three targets, s",
        least("-m", "analyzer", "query", ACROSS),
        YARDSTICK,
        imports,
        1,
    )


def copies(program, facts, count):
    """The facts `count` times over, each copy with nodes, mnemonics and variants of its own."""
    step = len(facts["node"])

    @functools.cache  # Equal values are one object, as in the facts that a target exports.
    def moved(value, type, copy):
        if type == "Node":
            return value + copy * step
        return f"{value}_{copy}" if copy and type in ("Instruction", "Variant") else value

    return {
        name: [
            tuple(moved(value, column.type, copy) for value, column in zip(row, columns, strict=True))
            for copy, row in itertools.product(range(count), rows)
        ]
        for name, rows in facts.items()
        if (columns := program.relations[name].columns)
    }


def scaling(folder):
    program, facts = program_and_facts("cdna4")
    one, ten = (copies(program, facts, count) for count in (1, 10))
    assert len(derive(program, ten, "cdna4")) > 9.5 * len(derive(program, one, "cdna4"))
    for unit, measure in (("s", seconds), ("MB", peak_megabytes)):
        large, small = (measure(lambda each=each: derive(program, each, "cdna4")) for each in (ten, one))
        yield f"cdna4: ten times the facts, {unit}", large, "the facts once", small, 12


def xml(folder):
    path = folder / "isa.xml"
    path.write_bytes(spec_of("rdna4", "AMD DEMO 1", 20 * 10**6))

    def load():
        empty_cache(folder)
        isa = load_isa(isa_xml=path)
        assert all(isa.database.rows(name) is not None for name in SPEC_RELATIONS)
        assert len(isa.database.rows("spec_operand")) > 10_000

    bare = seconds(lambda: etree.parse(path), 5)
    yield (
        f"load {path.stat().st_size / 10**6:.0f} MB of ISA XML, s",
        seconds(load, 5),
        "lxml's parse",
        bare,
        5,
    )


def main():
    parts = {part.__name__: part for part in (engine, commands, questions, scaling, xml)}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        empty_cache(folder)
        for name in sys.argv[1:] or parts:
            for what, figure, against, theirs, most in parts[name](Path(folder)):
                verdict = "met" if figure <= most * theirs else "MISSED"
                rows.append((what, figure, against, theirs, figure / theirs, most, verdict))
    print(tabulate(rows, ("measure", "figure", "against", "figure", "ratio", "target", ""), floatfmt=".2f"))


if __name__ == "__main__":
    main()

"""Coverage-guided fuzzing, with `pip install atheris`: python -m tests.fuzz HARNESS [SECONDS] [FOLDER]

SECONDS is CPU time. FOLDER keeps the corpus between runs, and the smallest input of each kind of crash.
The status is 1 if there was one. With a file in place of SECONDS, that input is replayed.
"""

import contextlib
import os
import random
import resource
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import atheris

from tests import conftest  # noqa: F401 (chooses the cache)
from tests.fuzz import guard
from tests.fuzz.mutation import mutate

MEMORY = 3 * 2**30
# Instrumenting is slow, so only what a harness is aimed at is.
WATCHED = {
    "rules queries fact_files": "datalog knowledge report.proofs isa.spelling",
    "tables": "knowledge isa.opcodes isa.targets isa.binding.names asm.instruction.syntax_tables",
    "pseudocode semantics_xml": "sema terms isa.binding isa.sources machine.compile",
    "isa_xml": "support.xmlfiles isa.sources.spec_reader",
    "programs": "codegen trees.parser trees.expressions",
    "expressions": "expr",
    "assembly objects": "asm",
    "checker": "check flow",
    "interpreter arguments": "machine",
    "baselines": "batch.baseline",
}


def load(name):
    import pkgutil
    from importlib import import_module

    import analyzer

    watched = next(modules for names, modules in WATCHED.items() if name in names.split())
    prefixes = tuple(f"analyzer.{module}." for module in watched.split())
    modules = ["analyzer"]
    for package in modules:  # It grows. `walk_packages` would import them before they are instrumented.
        folder = Path(analyzer.__path__[0], *package.split(".")[1:])
        modules += [each.name for each in pkgutil.iter_modules([str(folder)], f"{package}.")]
    wanted = [module for module in modules if f"{module}.".startswith(prefixes)]
    with atheris.instrument_imports(include=["analyzer"], exclude=sorted({*modules} - {*wanted})):
        for module in wanted:
            import_module(module)
        return import_module("tests.fuzz.harnesses").HARNESSES[name]


def cpu_time():
    return sum(os.times()[:4])


def fuzz(name, seconds, folder):
    harness, counts, crashes = load(name), Counter(), {}
    samples = harness.samples()
    (corpus := folder / name).mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(dict.fromkeys(samples)):
        (corpus / f"sample{number}").write_bytes(sample)
    with contextlib.suppress(Exception):
        harness.feed(samples[0])
    sys.modules["analyzer.support.cache"].write_atomically = lambda *_: None
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    deadline = cpu_time() + seconds

    def try_one(data):
        try:
            counts["accepted" if guard.feed(harness, data) else "refused"] += 1
        except (Exception, guard.Hang) as error:
            counts["crashed"] += 1
            kind = guard.kind_of(error)
            if kind not in crashes or len(data) < crashes[kind][0]:
                crashes[kind] = (len(data), traceback.format_exception_only(error)[-1].strip()[:150])
                (folder / f"{name}-{kind}").write_bytes(data)
        if cpu_time() > deadline:
            print(f"{name}: {counts.total():,} executions, {dict(counts)}", flush=True)
            for kind, (_, cause) in crashes.items():
                print(f"  {folder}/{name}-{kind}: {cause}", flush=True)
            os._exit(bool(crashes))

    def change(data, most, seed):
        chance = random.Random(seed)
        if chance.random() < 0.2:
            return atheris.Mutate(data, most)
        return mutate(chance.choice(samples) if chance.random() < 0.4 else data, samples, chance)[:most]

    options = ["-max_len=30000", "-len_control=0", "-verbosity=0", "-timeout=600", "-rss_limit_mb=0"]
    atheris.Setup(["fuzz", *options, str(corpus)], try_one, custom_mutator=change)
    atheris.Fuzz()


def main(name, seconds="60", folder=None):
    folder = Path(folder or tempfile.mkdtemp(prefix="fuzz-")).resolve()
    replayed = None if seconds.isdigit() else Path(seconds).read_bytes()
    (folder / "scratch").mkdir(parents=True, exist_ok=True)
    os.chdir(folder / "scratch")
    if replayed is None:
        fuzz(name, int(seconds), folder)
    else:
        from tests.fuzz.harnesses import HARNESSES

        guard.feed(HARNESSES[name], replayed)


if len(sys.argv) < 2:
    sys.exit(f"{__doc__}\nHarnesses: {' '.join(WATCHED)}")
main(*sys.argv[1:])

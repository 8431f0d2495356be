"""Runs Soufflé's own test programs, and compares each output with the answer that comes with it.

    python -m benchmarks.souffle_suite CHECKOUT/tests/evaluation [NAME]...

The programs are not part of this project: clone github.com/souffle-lang/souffle for them.
"""

import math
import re
import signal
import sys
from collections import Counter
from pathlib import Path

from analyzer.authoring.standalone import Standalone
from analyzer.datalog import Program
from analyzer.datalog.language.syntax import as_written
from analyzer.errors import AnalyzerError

SECONDS = 20


def differences(folder, engine):
    program = Program.load([folder / f"{folder.name}.dl"])
    facts = [each for each in (folder / "facts", folder) if each.is_dir()][:1]
    database = (alone := Standalone(program, facts, engine)).database
    printed = "".join(each.read_text() for each in folder.glob("*.out"))
    expected = {path.stem: path.read_text() for path in folder.glob("*.csv")}
    expected.update(re.findall(r"^-{15}\n(.*)\n={15}\n((?:.*\n)*?)={15}$", printed, re.MULTILINE))
    sizes = dict(re.findall(r"^(\S+)\t(\d+)$", printed, re.MULTILINE))
    compared = 0
    for key, declaration in program.relations.items():
        name = as_written(key)
        if declaration.is_output and (name in expected or name in sizes):
            alone.require(key)
            rows, compared = database.rows(key), compared + 1
            if name in sizes and int(sizes[name]) != len(rows):
                yield f"{name} has {len(rows)} rows, not {sizes[name]}"
            if name in expected and not is_same(rows, expected[name], program.base_types(key)):
                yield f"{name} differs"
    if not compared and any(each.is_output for each in program.relations.values()):
        raise LookupError


def is_same(rows, text, bases):
    lines = set(text.split("\n")[:-1] if text.endswith("\n") else filter(None, text.split("\n")))
    if "float" not in bases:
        ours = ("\t".join(map(str, row)) if row else "()" for row in rows)
        return lines == {line for each in ours for line in each.split("\n")}
    kinds = [{"float": float, "number": int, "unsigned": int}.get(base, str) for base in bases]
    theirs = sorted(
        tuple(kind(cell) for kind, cell in zip(kinds, line.split("\t"), strict=True)) for line in lines
    )
    # Soufflé's floats have 32 bits.
    return len(theirs) == len(rows) and all(
        math.isclose(a, b, rel_tol=1e-6) if isinstance(a, float) else a == b
        for one, other in zip(sorted(rows), theirs, strict=True)
        for a, b in zip(one, other, strict=True)
    )


def verdict(folder, engine="native"):
    signal.alarm(SECONDS)
    try:
        found = list(differences(folder, engine))
        return "different" if found else "same", "; ".join(found)
    except AnalyzerError as error:
        return "refused", " ".join(str(error).replace(f"{folder}/", "").split("\n")[:2])
    except TimeoutError:
        return "slow", f"over {SECONDS} s"
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        return "no answer to compare", ""
    finally:
        signal.alarm(0)


def time_out(*_):
    raise TimeoutError


def main(suite, *names):
    signal.signal(signal.SIGALRM, time_out)
    totals = Counter()
    for folder in sorted(Path(suite).iterdir()):
        if (folder / f"{folder.name}.dl").is_file() and (not names or folder.name in names):
            kind, detail = verdict(folder)
            totals[kind] += 1
            if kind != "same":
                print(f"{folder.name}: {kind}: {detail[:220]}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in totals.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The core cases of the datalog-conformance package, which come from Soufflé, Nemo and Crepe.

Its programs have no types, so each column's type is inferred here. Its two files of several megabytes
take minutes to read, and are left out.
"""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from analyzer.datalog import Database, Program
from analyzer.errors import InputError

SUITE = Path(find_spec("datalog_conformance").origin).parent / "_tests"
FILES = [
    path
    for folder in ("basic", "negation", "recursion", "errors")
    for path in sorted((SUITE / folder).glob("*.yaml"))
    if path.stat().st_size < 10**6
]
# These compare the string "6" with the number 6, which a typed language refuses.
ILL_TYPED = ("souffle_evaluation_minmax", "souffle_example_equal")
ATOM = re.compile(r"(\w+)\(([^()]*)\)")
CAUSES = {
    "arity": "does not fit",
    "cyclic": "negation in a cycle",
    "unbound": "not bound|head",
    "safety": "not bound|head",
}


def load(case):
    facts, rules = case["program"]["facts"], case["program"]["rules"]
    rules = [re.sub(r"\bnot\s+", "!", rule).rstrip(".") + "." for rule in rules]
    if "nemo" in case["source"]:  # There, a variable seen only under a negation is local to it.
        rules = [re.sub(r"!(\w+\([^)]*\bP\b[^)]*\))", r"0 = count : \1", rule) for rule in rules]
    rows = {**case.get("expect", {}), **{name: rows for name, rows in facts.items() if rows}}
    arities = {name: len(each[0]) for name, each in rows.items() if each}
    numeric = {
        (name, c) for name in arities for c, value in enumerate(rows[name][0]) if isinstance(value, int)
    }
    linked = []
    for rule in rules:
        places = {}
        for name, arguments in ATOM.findall(rule):
            terms = re.findall(r'(?:"[^"]*"|[^,\s]|\s(?!$))+', arguments)
            arities.setdefault(name, len(terms))
            for column, term in enumerate(map(str.strip, terms)):
                if term.isidentifier() and term != "_":
                    places.setdefault(term, set()).add((name, column))
                elif term[0] not in '"_':
                    numeric.add((name, column))
        linked += places.values()
    while spread := [group for group in linked if group & numeric and group - numeric]:
        numeric.update(*spread)
    lines = []
    for name, arity in arities.items():
        columns = [f"C{c}: {'number' if (name, c) in numeric else 'symbol'}" for c in range(arity)]
        lines.append(f".decl {name}({', '.join(columns)}) .input {name}")
    return Program.parse("\n".join(lines + rules)), {name: facts.get(name, []) for name in arities}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_file(path):
    document = yaml.load(path.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    for case in document.get("tests", [document]):
        case.setdefault("source", document["source"])
        if "expect_error" in case:
            cause = next(cause for kind, cause in CAUSES.items() if kind in case["expect_error"].lower())
            with pytest.raises(InputError, match=cause):
                program, inputs = load(case)
                for name in program.relations:
                    Database(program, inputs).rows(name)
            continue
        if path.stem in ILL_TYPED:
            with pytest.raises(InputError, match="has type symbol"):
                load(case)
            continue
        program, inputs = load(case)
        for engine in ["native", "pydatalog"] if path.stat().st_size < 10**5 else ["native"]:
            database = Database(program, inputs, engine=engine)
            for name, rows in case["expect"].items():
                assert database.rows(name) == set(map(tuple, rows)), f"{case['name']}, {engine}"


def test_the_suite_was_found():
    assert len(FILES) > 40

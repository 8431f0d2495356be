"""What LLVM says of each kernel in the comments of its assembly, beside what `stats` says."""

import re

import analyzer
from analyzer.check import CheckOptions
from analyzer.tuning.facts import Choices, Tuning

COMMENTS = {"v": "NumVgprs", "a": "NumAgprs", "s": "TotalNumSgprs", "llvm_occupancy": "Occupancy"}


def stated(text):
    """By kernel. Where a call leaves the file, LLVM writes an expression, and there is no figure."""
    found = {}
    for name, comments in re.findall(
        r"\.amdhsa_kernel (\S+)\n.*?; Kernel info:\n((?:;[^\n]*\n)+)", text, re.S
    ):
        numbers = dict(re.findall(r"^; (\w+): (\d+)$", comments, re.M))
        found[name] = {key: int(numbers[comment]) for key, comment in COMMENTS.items() if comment in numbers}
    return found


def differences(path):
    """How many kernels there are, and for each figure that differs its kernel, its name, LLVM's and ours."""
    theirs = stated(path.read_text())
    kernel = analyzer.load_kernel(path, tolerant=True)
    rows = Tuning(kernel, CheckOptions(), Choices()).database.rows
    ours = {(entry, file): count for entry, file, count in rows("registers_used")}
    ours |= {(entry, "llvm_occupancy"): waves for entry, waves in rows("llvm_occupancy")}
    entries = {name: entry for entry, name in rows("reported")}
    return len(theirs), [
        (name, key, value, ours.get((entries[name], key)))
        for name, figures in theirs.items()
        for key, value in figures.items()
        if ours.get((entries[name], key)) != value
    ]

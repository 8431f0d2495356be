"""Short programs as kernels, and seeded random ones."""

import random

from analyzer.asm.reader import read_assembly
from analyzer.check import kernel_database
from analyzer.kernel import Kernel

WAITS = ("wait-missing",)


def kernel(text, isa="cdna4", **options):
    return Kernel(read_assembly(text if isinstance(text, str) else "\n".join(text), isa=isa, **options))


def database(text, isa="cdna4", rules=(), **options):
    return kernel_database(kernel(text, isa, **options), rules)


def lines_found(text, rule, isa="cdna4"):
    return [finding.line for finding in kernel(text, isa).check(select=rule)]


def random_program(seed, statement, size=40, jumps=0.2):
    """One instruction a line, each with a label, and branches to anywhere."""
    choose = random.Random(seed)
    lines = []
    for number in range(size):
        if choose.random() < jumps:
            branch = choose.choice(["s_cbranch_scc1"] * 4 + ["s_branch"])
            target = choose.randrange(size + 1) if branch != "s_branch" else choose.randint(number, size)
            lines.append(f"{branch} .L{target}")
        else:
            lines.append(statement(choose))
    return [f".L{number}: {line}" for number, line in enumerate([*lines, "s_endpgm"])]


def successors(lines, position):
    _, mnemonic, *operands = lines[position].split()
    following = [] if mnemonic in ("s_branch", "s_endpgm") else [position + 1]
    return following + ([int(operands[0][2:])] if "branch" in mnemonic else [])


def reached(start, step):
    seen, pending = set(start), list(start)
    while pending:
        new = set(step(pending.pop())) - seen
        seen |= new
        pending += new
    return seen

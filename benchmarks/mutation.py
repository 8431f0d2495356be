"""Delete or weaken each memory wait and s_nop of correct kernels, one at a time, and count what is caught.

    python -m benchmarks.mutation [FILE]...

With no files it takes examples/kernels. A mutant is caught if it has an error or a warning. It is legal, and
counts for nothing, if it only lacks what LLVM alone asks for and AMD's own code goes without. Each survivor
is listed with the instructions on either side of it. RDNA's ALU waits are deleted too, and counted apart.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from analyzer.asm.reader import read_assembly
from analyzer.kernel import Kernel

ROOT = Path(__file__).parent.parent

LEAST_SHARE = 0.95
_WAIT = re.compile(
    r"\s*(s_nop|s_waitcnt|s_waitcnt_vscnt|s_wait_[a-z_]*cnt|s_wait_alu|s_waitcnt_depctr)\s([^;/]*)"
)
ALU_WAIT = "deleted ALU wait"
_NUMBER = re.compile(r"\b(?:0x[\da-f]+|\d+)\b")


class Mutant(NamedTuple):
    path: Path
    index: int
    mnemonic: str
    replacement: str  # Empty for a deletion.

    @property
    def kind(self) -> str:
        if self.mnemonic in ("s_wait_alu", "s_waitcnt_depctr"):
            return ALU_WAIT
        change = "weakened" if self.replacement else "deleted"
        return f"{change} {'s_nop' if self.mnemonic == 's_nop' else 'wait'}"

    def text(self) -> str:
        lines = self.path.read_text().split("\n")
        lines[self.index] = self.replacement
        return "\n".join(lines)


def weakened(mnemonic: str, operands: str) -> Iterator[str]:
    """The operands with one count made one step weaker."""
    for number in _NUMBER.finditer(operands):
        # RDNA4's double waits hold a count in each byte.
        steps = (-1,) if mnemonic == "s_nop" else (1, 256) if mnemonic.endswith("cnt_dscnt") else (1,)
        for step in steps:
            if (value := int(number[0], 0) + step) >= 0:
                yield f"{operands[: number.start()]}{value}{operands[number.end() :]}"


def mutants(path: Path) -> Iterator[Mutant]:
    for index, line in enumerate(path.read_text().split("\n")):
        if wait := _WAIT.match(line):
            yield (deletion := Mutant(path, index, wait[1], ""))
            for operands in weakened(wait[1], wait[2]) if deletion.kind != ALU_WAIT else ():
                yield Mutant(path, index, wait[1], f"\t{wait[1]} {operands}")


def faults(text: str, name: str, strict: bool = False) -> set[str]:
    """The rules that give an error or a warning."""
    findings = Kernel(read_assembly(text, name)).check(strict=strict)
    return {finding.rule for finding in findings if finding.severity != "note"}


def is_caught(mutant: Mutant, strict: bool = False) -> bool:
    return bool(faults(mutant.text(), str(mutant.path), strict) & {"wait-missing", "hazard", "lds-race"})


def describe(mutant: Mutant) -> str:
    lines = [" ".join(line.partition(";")[0].split()) for line in mutant.path.read_text().split("\n")]
    before = next(line for line in reversed(lines[: mutant.index]) if line)
    after = next(line for line in lines[mutant.index + 1 :] if line)
    place = f"{mutant.path.parent.name}/{mutant.path.name}:{mutant.index + 1}"
    return f"{place}: {before} | {lines[mutant.index]} -> {mutant.replacement.strip() or 'deleted'} | {after}"


def main(paths: list[Path]) -> int:
    made: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    legal = 0
    for path in paths:
        if found := faults(path.read_text(), str(path), strict=True):
            sys.exit(f"{path} has findings before any mutation: {', '.join(sorted(found))}")
        for mutant in mutants(path):
            if is_caught(mutant):
                caught[mutant.kind] += 1
            elif is_caught(mutant, strict=True):
                legal += 1
                continue
            else:
                print("survived", describe(mutant), flush=True)
            made[mutant.kind] += 1
    for kind in sorted(made):
        print(f"{kind:20} {caught[kind]:5} of {made[kind]:5}")
    print(f"{'legal':20} {legal:5}")
    del made[ALU_WAIT], caught[ALU_WAIT]
    share = caught.total() / made.total()
    print(f"{'waits and s_nop':20} {caught.total():5} of {made.total():5}  {share:.1%}")
    return share < LEAST_SHARE


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or sorted(ROOT.glob("examples/kernels/gfx*/*.s"))))

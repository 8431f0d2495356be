"""What a finding is known by once lines and addresses have moved.

Baselines store these values: to change how they are made, raise the baseline's version.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cache, cached_property
from typing import Any

from analyzer.asm.model import Constant, Label, Module, Operation, Register
from analyzer.check.findings import Finding
from analyzer.check.selection import related_checks
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge
from analyzer.support.cache import digest

_NEIGHBOURS = 3
# A branch's target is a distance or a numbered label, and a long literal in a scalar sum is often a distance.
_MOVING = re.compile(r"^(s_c?branch\w*|s_call\w*) .*|^(s_(?:add|sub)\w* .*) (?:0x\w{2,}|-?\d{3,})$")
# Mending a fault adds and changes these, so they say nothing of where an instruction stands.
_WAITS = ("s_nop", "v_nop", "s_wait", "s_delay_alu")
_PADDING = ("s_nop", "s_code_end")


class Identities:
    """An instruction's *twins* are those of its kernel that read the same, itself included."""

    def __init__(self, module: Module, knowledge: Knowledge = NO_OVERLAYS) -> None:
        self._module = module
        self._main_checks = related_checks(knowledge)
        names = {module.symbols[name]: name for name in sorted(module.functions) if name in module.symbols}
        names |= {kernel.entry: kernel.name for kernel in module.kernels}
        self._starts = sorted(names)
        self._names = ["", *(names[start] for start in self._starts)]
        self._code = cache(self._code_in)
        self._twins, self._surroundings = cache(self._twins_in), cache(self._twins_surroundings)

    def of(self, finding: Finding) -> dict[str, Any]:
        """Findings that are alike share a `fingerprint`; the `context` tells them apart while it lasts."""
        instructions, position = self._module.instructions, finding.position
        part = bisect_right(self._starts, instructions[position].address)
        kernel, target, text = self._names[part], self._module.target.name, self._texts[position]
        causes = [instructions[each.position].mnemonic for each in finding.related] or [""]
        main = self._main_checks.get(finding.rule, finding.rule)
        twins = self._twins(part)[text]
        alike, after_waits = self._surroundings(part, text)
        neighbours = self._neighbours(position)
        return {
            "kernel": kernel,
            "fingerprint": fingerprint(
                target, kernel, finding.rule, finding.severity, finding.text, causes[0]
            ),
            "context": digest(*self._texts[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS + 1])[:8],
            "identity": {
                "target": target,
                "code": self._code(part),
                "rules": [main, *(milder for milder, check in self._main_checks.items() if check == main)],
                "causes": list(dict.fromkeys(causes)),
                "neighbours": neighbours,
                "occurrence": bisect_left(twins, position) + 1,
                "twins": len(twins),
                "twins_with_these_neighbours": alike[neighbours],
                "other_twins_after_waits": after_waits - self._follows_wait(position),
            },
        }

    def codes(self) -> list[str]:
        """A digest of each kernel and function, which is the same for its source and its machine code."""
        return [self._code(part) for part in range(len(self._names)) if self._positions(part)]

    def _code_in(self, part: int) -> str:
        positions = self._positions(part)
        body = list(self._module.instructions[positions.start : positions.stop])
        while body and body[-1].mnemonic in _PADDING:
            body.pop()
        meanings = map(cache(_meaning), (each.operation for each in body))
        return digest(self._module.target.name, self._names[part], "\n".join(meanings))[:16]

    @cached_property
    def _texts(self) -> list[str]:
        steady = cache(steady_text)
        return [steady(each.text) for each in self._module.instructions]

    @cached_property
    def _landmarks(self) -> list[int]:
        return [position for position, text in enumerate(self._texts) if not text.startswith(_WAITS)]

    def _positions(self, part: int) -> range:
        addresses = self._module.addresses
        first = bisect_left(addresses, self._starts[part - 1]) if part else 0
        return range(
            first, bisect_left(addresses, self._starts[part]) if self._starts[part:] else len(addresses)
        )

    def _twins_in(self, part: int) -> dict[str, list[int]]:
        twins: dict[str, list[int]] = {}
        for position in self._positions(part):
            twins.setdefault(self._texts[position], []).append(position)
        return twins

    def _twins_surroundings(self, part: int, text: str) -> tuple[Counter[str], int]:
        twins = self._twins(part)[text]
        return Counter(map(self._neighbours, twins)), sum(map(self._follows_wait, twins))

    def _follows_wait(self, position: int) -> bool:
        return position > 0 and self._texts[position - 1].startswith(_WAITS)

    def _neighbours(self, position: int) -> str:
        marks = self._landmarks
        below, above = bisect_left(marks, position), bisect_right(marks, position)
        before, after = marks[max(0, below - _NEIGHBOURS) : below], marks[above : above + _NEIGHBOURS]
        return digest(*("\n".join([self._texts[each] for each in side]) for side in (before, after)))[:8]


def fingerprint(target: str, kernel: str, rule: str, severity: str, instruction: str, cause: str) -> str:
    """`cause` is a mnemonic, or empty."""
    return digest(target, kernel, rule, severity, steady_text(instruction), cause)[:16]


def _meaning(operation: Operation | None) -> str:
    """Without what a linker fills in, which is the literal of a scalar sum."""
    if operation is None:
        return ""
    is_linked = operation.variant.mnemonic.startswith("s_add")
    operands = [
        value[:3] if isinstance(value, Register) else value.words if isinstance(value, Label) else value[0]
        for _, value in sorted(operation.operands.items())
        if not (is_linked and isinstance(value, Constant) and value.kind == "literal")
    ]
    modifiers = sorted(each for each in operation.modifiers.items() if each[1])
    return f"{operation.variant.name} {operands} {modifiers} {_meaning(operation.partner)}"


def steady_text(text: str) -> str:
    mnemonic, *operands = text.lower().replace(",", " ").split() or [""]
    plain = " ".join([mnemonic.removesuffix("_e32").removesuffix("_e64"), *operands])
    return _MOVING.sub(r"\1\2", plain)

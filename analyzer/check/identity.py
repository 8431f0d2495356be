"""What a finding is known by once lines and addresses have moved."""

from __future__ import annotations

import re
from bisect import bisect_right

from analyzer.asm.model import Module
from analyzer.check.findings import Finding
from analyzer.support.cache import digest

_NEIGHBOURS = 3
# A branch's target is a distance or a numbered label, and a long literal in a scalar sum is often a distance.
_MOVING = re.compile(r"^(s_c?branch\w*|s_call\w*) .*|^(s_(?:add|sub)\w* .*) (?:0x\w{2,}|-?\d{3,})$")


class Identities:
    """Baselines store these values: to change how they are made, raise the baseline's version."""

    def __init__(self, module: Module) -> None:
        self._module = module
        names = {module.symbols[name]: name for name in sorted(module.functions) if name in module.symbols}
        names |= {kernel.entry: kernel.name for kernel in module.kernels}
        self._starts = sorted(names)
        self._names = ["", *(names[start] for start in self._starts)]

    def of(self, finding: Finding) -> dict[str, str]:
        """Findings that are alike share a `fingerprint`; the `context` tells them apart while it lasts."""
        instructions, position = self._module.instructions, finding.position
        kernel = self._names[bisect_right(self._starts, instructions[position].address)]
        cause = instructions[finding.related[0].position].mnemonic if finding.related else ""
        parts = (
            self._module.target.name,
            kernel,
            finding.rule,
            finding.severity,
            _steady(finding.text),
            cause,
        )
        around = instructions[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS + 1]
        context = digest(*(_steady(each.text) for each in around))
        return {"kernel": kernel, "fingerprint": digest(*parts)[:16], "context": context[:8]}


def _steady(text: str) -> str:
    mnemonic, *operands = text.lower().replace(",", " ").split() or [""]
    plain = " ".join([mnemonic.removesuffix("_e32").removesuffix("_e64"), *operands])
    return _MOVING.sub(r"\1\2", plain)

"""Registers by name, and the calling convention, from `facts/checks/calling_convention.tsv`."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from analyzer.asm.model import Register
from analyzer.knowledge.folders import Knowledge

_NAMED = re.compile(
    r"\b([vas])(?:(\d{1,3})\b|\[\s*(\d{1,3})\s*(?::\s*(\d{1,3})\s*)?\])|\b((?:vcc|exec)_(?:lo|hi)|m0|scc)"
)


class Convention(NamedTuple):
    return_address: str  # The register of its low word.
    stack_pointer: str
    untouched: frozenset[str]
    restored: frozenset[str]


@lru_cache(maxsize=8192)
def register_names(register: Register) -> tuple[str, ...]:
    return tuple(str(Register(register.file, register.first + index)) for index in range(register.size))


def registers_in(text: str) -> list[str]:
    """The 32-bit registers that a text names."""
    names = []
    for file, single, first, last, special in _NAMED.findall(text.lower()):
        if special:
            names.append(special)
        else:
            names += [f"{file}{n}" for n in range(int(single or first), int(single or last or first) + 1)]
    return names


def calling_convention(knowledge: Knowledge) -> Convention:
    roles: dict[str, list[str]] = {role: [] for role in (*Convention._fields, "private_buffer")}
    for row in knowledge.table("calling_convention", ("role", "registers")):
        if row["role"] not in roles:
            raise row.error(f"the role must be one of {', '.join(roles)}")
        for word in row.words("registers"):
            if not _NAMED.fullmatch(word.lower()) or not registers_in(word):
                raise row.error(f"expected a register such as s4 or v[40:47], found {word}")
            roles[row["role"]] += registers_in(word)
    link, stack, untouched, restored, _ = roles.values()
    return Convention(next(iter(link), ""), next(iter(stack), ""), frozenset(untouched), frozenset(restored))

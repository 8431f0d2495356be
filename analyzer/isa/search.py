"""Finds the instruction set that has a name, for commands that were given none."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from analyzer.errors import did_you_mean
from analyzer.isa.instruction_set import Isa

_MAX_HINTS = 50  # Each compares a name with every mnemonic.


class IsaSearch:
    """Instruction sets in the order to try them. Each is loaded only if those before it lack a name."""

    def __init__(self, loaders: Sequence[Callable[[], Isa]]) -> None:
        self._loaders = [cache(load) for load in loaders]
        self._hints = 0

    def __iter__(self) -> Iterator[Isa]:
        return (load() for load in self._loaders)

    def find(self, name: str) -> tuple[Isa, str] | None:
        """A set in which the name is a mnemonic comes before one in which it is only an alias."""
        aliased = None
        for isa in self:
            if mnemonic := isa.resolve(name, aliases=False):
                return isa, mnemonic
            if not aliased and (mnemonic := isa.resolve(name)):
                aliased = isa, mnemonic
        return aliased

    def complaint(self, name: str) -> str:
        """What to say of a name that `find` does not know."""
        first, *others = self
        self._hints += 1
        known = sorted({each for isa in self for each in isa.mnemonics}) if self._hints <= _MAX_HINTS else []
        lack = "no target has an" if others else f"{first.name} has no"
        return f"{lack} instruction {name[:100]!r}{did_you_mean(name, known)}"

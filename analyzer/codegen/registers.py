"""Hands out registers, lowest first, and takes them back."""

from __future__ import annotations

from analyzer.errors import InputError, LimitError

_NAMES = {"v": "vector", "s": "scalar"}


class RegisterFile:
    def __init__(self, prefix: str, count: int) -> None:
        self.prefix = prefix
        self.high_water = 0
        self._is_free = [True] * count
        self._held: dict[str, range] = {}

    def allocate(self, size: int = 1) -> str:
        """A run of registers starts at a multiple of its size."""
        for first in range(0, len(self._is_free) - size + 1, size):
            if all(self._is_free[first : first + size]):
                self._is_free[first : first + size] = [False] * size
                self.high_water = max(self.high_water, first + size)
                name = self.prefix + (str(first) if size == 1 else f"[{first}:{first + size - 1}]")
                self._held[name] = range(first, first + size)
                return name
        raise LimitError(
            f"out of {_NAMES[self.prefix]} registers: all {len(self._is_free)} are in use; "
            "nest less deeply, or keep fewer values"
        )

    def free(self, name: str) -> None:
        if name not in self._held:
            raise InputError(f"{name} is not allocated")
        for number in self._held.pop(name):
            self._is_free[number] = True

"""Holds a mended file to its original: the same instructions, and every jump to the same one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from analyzer.check.checker import Analysis
from analyzer.errors import InputError, Location


class Outline:
    """A file less its waits, nops and clauses. A place in it counts the other instructions before that."""

    def __init__(self, analysis: Analysis, locate: Callable[[Location], Location]) -> None:
        module, flow = analysis.facts.module, analysis.facts.flow
        rows: Callable[[str], Iterable[Any]] = analysis.database.rows
        idle = {operation for (operation,) in rows("op_only_idles")}
        skipped = {position for position, operation in rows("at") if operation in idle}
        self._texts: list[str] = []
        self._locations: list[Location] = []
        places: list[int] = []
        for position, instruction in enumerate(module.instructions):
            places.append(len(self._texts))
            if position not in skipped:
                self._texts.append(instruction.text)
                self._locations.append(instruction.location)
        self._locate = locate

        def start(block: int) -> int:
            return places[flow.blocks[block].first]

        self._jumps = {
            (places[flow.blocks[source].last], start(target))
            for source, target, kind in rows("edge")
            if kind == "taken"
        }
        self._jumps |= {(places[position], start(target)) for position, target in rows("calls")}
        self._jumps |= {(start(block), -1) for block, kind, _ in rows("entry") if kind == "kernel"}

    def require_same(self, mended: Outline, name: str) -> None:
        """Raises with a line of `mended`, which is the text that is current."""
        if self._texts != mended._texts:
            raise InputError(
                "with waits added, the file assembles to other instructions; it is left alone", Location(name)
            )
        for place, target in sorted(self._jumps ^ mended._jumps)[:1]:
            what = (
                "its kernel would start elsewhere"
                if target < 0
                else "this jump counts bytes and would miss; give it a label"
            )
            location = mended._locate(mended._locations[min(place, len(self._texts) - 1)])
            raise InputError(f"with waits added, {what}; the file is left alone", location)

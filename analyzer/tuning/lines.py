"""The relations that are about single instructions, gathered by the user's lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from analyzer.asm.model import Instruction
from analyzer.tuning.facts import Tuning

Data = dict[str, Any]

FILE_NAMES = {"v": "vgprs", "a": "agprs", "s": "sgprs"}


def line_of(instruction: Instruction) -> int:
    """Machine code has no lines, so there it is the address."""
    return instruction.location.line or instruction.address


class Lines:
    """A line with a macro stands for all of its instructions."""

    def __init__(self, tuning: Tuning) -> None:
        self._database, self._module = tuning.database, tuning.kernel.module
        self._flow = tuning.facts.flow
        self._indexes: dict[str, dict[int, list[tuple[Any, ...]]]] = {}

    def of(self, relation: str, key: int) -> list[tuple[Any, ...]]:
        """The other columns of the rows that start with `key`, in order."""
        if relation not in self._indexes:
            index = self._indexes[relation] = defaultdict(list)
            for row in self._database.rows(relation):
                index[int(row[0])].append(row[1:])
        return sorted(self._indexes[relation].get(key, ()))

    def place(self, position: int) -> Data:
        instruction = self._module.instructions[position]
        location = instruction.location
        place: Data = {"line": line_of(instruction)}
        if location.symbol:
            place |= {"symbol": location.symbol, "offset": location.offset}
        elif location.file != self._module.name:
            place["file"] = location.file
        return place

    def positions(self, entry: int) -> list[int]:
        blocks = (self._flow.blocks[block] for (block,) in self.of("runs_block", entry))
        return [position for first, last in blocks for position in range(first, last + 1)]

    def grouped(self, positions: Iterable[int]) -> list[tuple[Data, list[int]]]:
        """Each line's place and first instruction, and all its positions."""
        groups: dict[tuple[str, int], list[int]] = defaultdict(list)
        instructions = self._module.instructions
        for position in positions:
            groups[instructions[position].location.file, line_of(instructions[position])].append(position)
        return [
            (self.place(own[0]) | {"instruction": instructions[own[0]].text}, own) for own in groups.values()
        ]

    def live(self, positions: list[int]) -> Data:
        rows = [row for position in positions for row in self.of("live_count", position)]
        return {name: max(count for own, count in rows if own == file) for file, name in FILE_NAMES.items()}

    @cached_property
    def accessing(self) -> set[int]:
        """The positions of which `banks` has something to say."""
        return {int(row[0]) for name in ("lds_conflicts", "lds_unknown") for row in self._database.rows(name)}

    def banks(self, positions: list[int]) -> Data:
        """`lds_conflicts` is None if that is not known for any of the line's accesses."""
        counts = [row for position in positions for row in self.of("lds_conflicts", position)]
        causes = [cause for position in positions for (cause,) in self.of("lds_unknown", position)]
        data: Data = {"lds_unknown": causes[0]} if causes else {}
        if not counts:
            return data | {"lds_conflicts": None if causes else 0}
        times, cycles, lost = map(sum, zip(*counts, strict=True))
        ways = {at: row for at in positions for row in self.of("worst_lds_access", at)}
        worst = max(ways, key=lambda at: ways[at][0] - ways[at][1])
        collision = self.of("bank_collision", worst)
        return data | {
            "lds_conflicts": lost,
            "lds_accesses": times,
            "lds_cycles": cycles,
            "lds_worst": {
                "cycles": ways[worst][0],
                "least": ways[worst][1],
                "misaligned": any(is_misaligned for _, is_misaligned, _ in self.of("bank_turns", worst)),
                "bank": collision[0][0] if collision else None,
                "lanes": [lane for _, lane, _ in collision],
                "addresses": [address for _, _, address in collision],
            },
            "lds_evidence": min(each for at in ways for (each,) in self.of("bank_evidence", at)),
        }


def profile_lines(tuning: Tuning) -> list[Data]:
    lines, name = Lines(tuning), tuning.kernel.entry.name
    rows = tuning.database.rows
    ran = {int(row[0]) for row in rows("executed")}
    own = {at for entry, kernel in rows("reported") if kernel == name for at in lines.positions(int(entry))}
    profile = []
    for data, positions in lines.grouped(sorted(own | ran)):
        executed = [row for position in positions for row in lines.of("executed", position)]
        times, lanes = sum(row[0] for row in executed), sum(row[1] for row in executed)
        data |= {"executed": times, "active_lanes": round(lanes / times, 2) if times else 0}
        data |= lines.banks(positions)
        if touched := [row for position in positions for row in lines.of("cache_lines", position)]:
            data["cache_lines"], data["fewest_cache_lines"] = map(sum, zip(*touched, strict=True))
        profile.append(data)
    return profile

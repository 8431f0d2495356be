"""From the rows of `finding` to what a user reads: places, causes, paths and fixes."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from analyzer.check.checker import Analysis
from analyzer.check.selection import is_reported, related_checks
from analyzer.check.waivers import Waivers
from analyzer.datalog.engine.relation import Relation
from analyzer.errors import InputError, Location
from analyzer.support.defaults import SEVERITIES

MAX_RELATED = 8
# The search for a path gives up after this many blocks, so that a file of faults is still reported quickly.
MAX_PATH_BLOCKS = 5000


def reaches(severity: str, least: str) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(least)


class Remark(NamedTuple):
    """Something said about another instruction."""

    position: int
    location: Location
    text: str
    message: str

    @property
    def line(self) -> int:
        return self.location.line

    def as_data(self) -> dict[str, Any]:
        return {**_place(self.location), "message": self.message, "instruction": self.text}


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    message: str
    location: Location
    position: int = field(repr=False)  # In `Module.instructions`.
    text: str = field(repr=False)  # The instruction, after macro expansion.
    fix: str = field(default="", repr=False)
    repair: tuple[str, ...] = field(default=(), repr=False)  # Assembly to put just before the instruction.
    related: tuple[Remark, ...] = field(default=(), repr=False)  # The cause comes first.
    path: tuple[Remark, ...] = field(default=(), repr=False)  # The branches between the cause and here.
    expansion: tuple[Location, ...] = field(default=(), repr=False)
    blocks: tuple[int, ...] = field(default=(), repr=False)  # Those of the path, if it leaves its block.
    distance: int = field(default=0, repr=False)  # Instructions from the cause to here, along the path.

    @property
    def file(self) -> str:
        return self.location.file

    @property
    def line(self) -> int:
        return self.location.line

    def as_data(self) -> dict[str, Any]:
        return {
            **_place(self.location),
            "rule": self.rule,
            "severity": self.severity,
            "message": self.message,
            "instruction": self.text,
            "fix": self.fix,
            "repair": list(self.repair),
            "related": [each.as_data() for each in self.related],
            "path": [each.as_data() for each in self.path],
            "expansion": [_place(each) for each in self.expansion],
            "distance": self.distance,
        }

    def __str__(self) -> str:
        return f"{self.location}: {self.severity}: {self.message} [{self.rule}]"


def _place(location: Location) -> dict[str, Any]:
    code = {"symbol": location.symbol, "offset": location.offset} if location.symbol else {}
    return {"file": location.file, "line": location.line, **code}


class _Row(NamedTuple):
    severity: str
    cause: int
    message: str
    fix: str


class Collector:
    """One finding for each rule and position. `waived` counts those that comments have waived."""

    def __init__(self, analysis: Analysis) -> None:
        self._database = analysis.database
        self._facts = analysis.facts
        self._instructions = analysis.facts.module.instructions
        self.waivers = Waivers(related_checks(analysis.facts.knowledge))
        self.waived = 0
        self._parts: dict[tuple[str | int, ...], Relation] = {}

    def findings(self, wanted: Collection[str], unwanted: Collection[str], notes: bool) -> list[Finding]:
        """`wanted` is empty for every rule."""
        groups: dict[tuple[int, str, int], list[_Row]] = {}

        def may_be_reported(head: Sequence[object]) -> bool:
            rule, severity, *_ = head
            if rule is None:
                return True
            is_wanted = is_reported(str(rule), str(severity or "error"), wanted, unwanted, notes)
            return is_wanted and (rule,) in self._database.rows("enabled")

        rows: Collection[Any] = self._database.selected("finding", may_be_reported).rows
        for rule, severity, position, cause, message, fix in rows:
            if severity not in SEVERITIES:
                raise InputError(
                    f"a finding of {rule} has the severity {severity!r}; use error, warning or note"
                )
            if not self._exists(position):
                raise InputError(f"a finding of {rule} is at position {position}, which is no instruction")
            if is_reported(rule, severity, wanted, unwanted, notes):
                row = _Row(severity, cause if self._exists(cause) else position, message, fix)
                groups.setdefault((position, rule, self._apart(row)), []).append(row)
        findings = []
        for (position, rule, _), rows in sorted(groups.items()):
            if kept := [row for row in rows if not self._waives(rule, position, row.cause)]:
                findings.append(self._finding(rule, position, kept))
            else:
                self.waived += 1
        for rule, severity, number, message, fix in sorted(
            self._lookup("line_finding"), key=lambda row: row[2]
        ):
            if is_reported(rule, severity, wanted, unwanted, notes):
                _, line, address, _ = self._facts.module.unread[number]
                position = min(
                    bisect_left(self._facts.module.addresses, address), len(self._instructions) - 1
                )
                if self.waivers.covers(rule, line):
                    self.waived += 1
                else:
                    findings.append(Finding(rule, severity, message, line.location, position, line.text, fix))
        return sorted(findings, key=lambda finding: finding.position)

    def _apart(self, row: _Row) -> int:
        """Rows of one rule and position that differ in this are findings of their own."""
        return 0

    def _labels(self, rule: str, position: int, cause: int) -> list[tuple[int, str]]:
        return sorted(row[2:] for row in self._lookup("related", rule, position))

    def _lookup(self, relation: str, *key: str | int) -> Collection[Any]:
        """The first of the `key` is a rule. Only what may be about that one is derived."""
        if (relation, *key[:1]) not in self._parts:
            part = self._database.selected(relation, lambda head: not key or head[0] in (None, key[0]))
            self._parts[relation, *key[:1]] = part
        return self._parts[relation, *key[:1]].lookup(tuple(range(len(key))), key)

    def _exists(self, position: int) -> bool:
        return 0 <= position < len(self._instructions)

    def _waives(self, rule: str, *positions: int) -> bool:
        covering = [self.waivers.covers(rule, self._instructions[position]) for position in positions]
        return any(covering)  # Each is asked, so that none counts as unused.

    def _finding(self, rule: str, position: int, rows: list[_Row]) -> Finding:
        count = len(self._instructions)
        rows.sort(
            key=lambda row: (SEVERITIES.index(row.severity), (position - row.cause) % count, _natural(row))
        )
        severity, cause, message, fix = rows[0]
        instruction = self._instructions[position]
        repair = tuple(
            sorted(
                line for *_, text in self._lookup("repair", rule, position) for line in str(text).split("\n")
            )
        )
        fix = fix or self._advice(rule, position, repair)
        blocks = self._path(rule, cause, position)
        where = self._where(cause, instruction.location)
        return Finding(
            rule,
            severity,
            message.replace("{cause}", where),
            instruction.location,
            position,
            instruction.text,
            fix.replace("{cause}", where),
            repair,
            self._related(rule, position, rows),
            tuple(self._branches(blocks)),
            instruction.expansion,
            tuple(blocks),
            self._distance(cause, position, blocks),
        )

    def _advice(self, rule: str, position: int, repair: Iterable[str]) -> str:
        here = self._instructions[position].location
        changes = {
            text: f"change `{old}` to `{new}` in the wait at {self._where(other, here)}"
            for _, _, text, other, old, new in sorted(self._lookup("amendment", rule, position))
        }
        inserted = " and ".join(
            f"{count} of " * (count > 1) + f"`{text}`"
            for text, count in Counter(repair).items()
            if text not in changes
        )
        return ", and ".join(
            [
                *dict.fromkeys(changes.values()),
                *[f"insert {inserted} before this instruction"] * bool(inserted),
            ]
        )

    def _distance(self, cause: int, position: int, path: list[int]) -> int:
        if not path:
            return abs(position - cause)
        first, *between, last = (self._facts.flow.blocks[block] for block in path)
        passed = sum(block.last - block.first + 1 for block in between)
        return first.last - cause + passed + position - last.first + 1

    def _where(self, position: int, seen_from: Location) -> str:
        location = self._instructions[position].location
        if location.symbol:
            return f"{location.symbol if location.symbol != seen_from.symbol else ''}+{location.offset:#x}"
        return (
            f"line {location.line}" if location.file == seen_from.file else f"{location.file}:{location.line}"
        )

    def _remark(self, position: int, message: str) -> Remark:
        instruction = self._instructions[position]
        return Remark(position, instruction.location, instruction.text, message)

    def _related(self, rule: str, position: int, rows: list[_Row]) -> tuple[Remark, ...]:
        labels: dict[int, str] = {}
        for other, message in self._labels(rule, position, rows[0].cause):
            if self._exists(other) and not self._waives(rule, other):
                labels.setdefault(other, message)
        causes = {row.cause: labels.get(row.cause, "the cause") for row in rows if row.cause != position}
        return tuple(self._remark(*each) for each in list((causes | labels).items())[:MAX_RELATED])

    def _path(self, rule: str, cause: int, position: int) -> list[int]:
        flow = self._facts.flow
        trail: dict[int, list[int]] = {}
        for _, _, source, target in sorted(self._lookup("trail", rule, cause)):
            trail.setdefault(source, []).append(target)
        start, goal = flow.block_of[cause], flow.block_of[position]
        if start == goal and cause <= position:
            return []
        return _shortest(lambda block: trail.get(block, ()), start, goal) or _shortest(
            lambda block: trail.get(block) or flow.successors[block], start, goal
        )

    def _branches(self, blocks: list[int]) -> Iterator[Remark]:
        flow = self._facts.flow
        for source, target in pairwise(blocks):
            last = flow.blocks[source].last
            kind = flow.jumps.kinds.get(last)
            to = flow.name(target) or self._where(
                flow.blocks[target].first, self._instructions[last].location
            )
            if target != source + 1 or kind == "jump":
                verb = (
                    "returns" if last in flow.jumps.returns else "jumps back" if target <= source else "jumps"
                )
                yield self._remark(last, f"calls {to}" if kind and "call" in kind else f"{verb} to {to}")
            elif kind == "conditional":
                yield self._remark(last, "falls through")


def _natural(row: _Row) -> tuple[int, str, str]:
    """So that v9 comes before v10."""
    return len(row.message), row.message, row.fix


def _shortest(successors: Callable[[int], Iterable[int]], start: int, goal: int) -> list[int]:
    """A path of at least one edge, or none."""
    came_from: dict[int, int] = {}
    pending = deque([start])
    while pending and goal not in came_from and len(came_from) < MAX_PATH_BLOCKS:
        block = pending.popleft()
        for following in successors(block):
            if following not in came_from:
                came_from[following] = block
                pending.append(following)
    if goal not in came_from:
        return []
    blocks = [goal, came_from[goal]]
    while blocks[-1] != start:
        blocks.append(came_from[blocks[-1]])
    return blocks[::-1]


class RunCollector(Collector):
    """One finding for each pair of instructions. It has no path: the graph's might not be the one taken."""

    def _apart(self, row: _Row) -> int:
        return row.cause

    def _labels(self, rule: str, position: int, cause: int) -> list[tuple[int, str]]:
        own = sorted(row[3:] for row in self._lookup("related_to_pair", rule, position, cause))
        return [each for each in own if each[0] != position] + super()._labels(rule, position, cause)

    def _path(self, rule: str, cause: int, position: int) -> list[int]:
        return []

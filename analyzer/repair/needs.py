"""From the rules' rows to the fewest waits and nops.

Each finding has a repair, but one repair often serves the next too. Those that seem to be served are left
out, and the checks are then run again, so a wrong guess here costs only another round.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from analyzer.check import Finding
from analyzer.check.checker import Analysis
from analyzer.repair import spelling

WAIT_RULES = ("wait-missing", "lds-race")
_LOOK_BACK = 200  # Waits.


@dataclass
class Need:
    """What must come just before the instruction at `position`.

    `findings` has the places of those that it mends.
    """

    position: int
    counts: dict[str, int] = field(default_factory=dict)
    states: int = 0
    others: list[str] = field(default_factory=list)
    fillers: Counter[str] = field(default_factory=Counter)  # Instructions of which so many must pass.
    findings: set[int] = field(default_factory=set)
    is_served: bool = False

    @property
    def length(self) -> int:
        """The wait states that all but its counts give."""
        return self.states + len(self.others) + self.fillers.total()

    def absorb(self, other: Need) -> None:
        for counter, count in other.counts.items():
            self.counts[counter] = min(count, self.counts.get(counter, count))
        self.states = max(self.states, other.states)
        self.others = spelling.merged_fields([*self.others, *other.others])
        self.fillers |= other.fillers
        self.findings |= other.findings


@dataclass
class _Wait:
    position: int
    counter: str
    count: int
    causes: set[tuple[int, str]] = field(default_factory=set)  # Each with its queue.
    findings: set[int] = field(default_factory=set)


class Needs:
    def __init__(self, analysis: Analysis, findings: Iterable[Finding]) -> None:
        self._database, self._flow = analysis.database, analysis.facts.flow
        self._size = len(analysis.facts.module.instructions)
        self._findings = list(findings)

    def rows(self, name: str) -> Collection[Any]:
        return self._database.rows(name)

    @cached_property
    def _spans(self) -> dict[int, range]:
        return {block: range(enter, leave + 1) for block, enter, leave in self.rows("dominator_span")}

    def _dominates(self, first: int, second: int) -> bool:
        above, below = (self._spans.get(self._flow.block_of[each], range(0)) for each in (first, second))
        return first <= second if above is below else below.start in above

    def waits(self, cautious: Collection[str]) -> Iterator[Need]:
        """One for each position and counter.

        `cautious` names the kernels that also get the waits that order memory.
        """
        found = {each.position for each in self._findings if each.rule in WAIT_RULES}
        rows = [row for row in self.rows("mending_wait") if row[0] in found]
        rows += [
            (-1, *row) for name, *row in (self.rows("cautious_wait") if cautious else ()) if name in cautious
        ]
        waits: dict[tuple[int, str], _Wait] = {}
        for finding, position, counter, count, issue, queue in sorted(rows):
            wait = waits.setdefault((position, counter), _Wait(position, counter, count))
            wait.count = min(wait.count, count)
            wait.causes.add((issue, queue))
            wait.findings.add(position if finding < 0 else finding)
        kept: dict[str, list[_Wait]] = defaultdict(list)
        # What a loop carries round may be served by a wait further down, so those are judged last.
        for wait in sorted(
            waits.values(), key=lambda each: (max(each.causes)[0] >= each.position, each.position)
        ):
            others = kept[wait.counter]
            is_served = all(self._is_served(cause, wait.position, others) for cause in wait.causes)
            if not is_served:
                others.insert(bisect_right(others, wait.position, key=lambda each: each.position), wait)
            yield Need(wait.position, {wait.counter: wait.count}, findings=wait.findings, is_served=is_served)

    def _is_served(self, cause: tuple[int, str], position: int, waits: list[_Wait]) -> bool:
        issue, queue = cause
        after, before = (
            bisect_right(waits, each, key=lambda wait: wait.position) for each in (issue, position)
        )
        ahead = waits[max(after if issue < position else 0, before - _LOOK_BACK) : before]
        behind = waits[after : after + _LOOK_BACK] if issue >= position else []
        loop = self._loop_start(position, issue) if issue >= position else 0
        passed = [
            each for each in ahead if each.position >= loop and self._dominates(each.position, position)
        ]
        passed += [
            each for each in behind if self._flow.block_of[each.position] == self._flow.block_of[issue]
        ]

        def age(other: int, wait: _Wait) -> int:
            return (wait.position - other - 1) % self._size

        return any(
            not wait.count
            or any(own == queue and age(other, wait) <= age(issue, wait) for other, own in wait.causes)
            for wait in passed
        )

    @cached_property
    def _loops(self) -> tuple[dict[int, int], dict[int, int]]:
        return dict(self.rows("in_loop")), dict(self.rows("loop_parent"))

    def _loop_start(self, *positions: int) -> int:
        """Of the innermost loop that has them all."""
        innermost, parents = self._loops
        nests = []
        for position in positions:
            nests.append(nest := [innermost.get(self._flow.block_of[position])])
            while nest[-1] is not None:
                nest.append(parents.get(nest[-1]))
        header = next(each for each in nests[0] if all(each in nest for nest in nests))
        return 0 if header is None else self._flow.blocks[header].first

    def delays(self) -> list[Need]:
        """For hazards. What is put in for one gives wait states to the next as well."""
        causes: dict[int, list[int]] = defaultdict(list)
        rows: Collection[Any] = self._database.selected(
            "finding", lambda head: head[0] in (None, "hazard")
        ).rows
        for rule, _, position, cause, *_ in rows:
            if rule == "hazard":
                causes[position].append(cause)
        hazards = [each for each in self._findings if each.rule == "hazard" and each.repair]
        kept: list[Need] = []
        needs = [self._delay(finding, causes[finding.position], kept) for finding in hazards]
        # What a loop carries round may be served by a delay further down, which is known only now.
        for index, finding in enumerate(hazards):
            if max(causes[finding.position]) >= finding.position and not needs[index].is_served:
                kept.remove(needs[index])
                needs[index] = self._delay(finding, causes[finding.position], kept)
        return needs

    def _delay(self, finding: Finding, causes: list[int], kept: list[Need]) -> Need:
        """What those `kept` leave to be done. It joins them, unless that is nothing."""
        position, states = finding.position, sum(spelling.nop_states(text) or 0 for text in finding.repair)
        fillers = Counter(text for text in finding.repair if (text,) in self.rows("hazard.fills_slot"))
        others = [text for text in finding.repair if not spelling.nop_states(text) and text not in fillers]
        need = Need(position, findings={position})
        for cause in causes:
            between = self._passed(cause, position, kept)
            left = Need(position, fillers=fillers - sum((each.fillers for each in between), Counter()))
            left.others = [text for text in others if not any(_covers(each, text) for each in between)]
            left.states = max(states - sum(each.length for each in (*between, left)), 0)
            need.absorb(left)
        if not need.length:
            return Need(position, states=states, others=others, fillers=fillers, is_served=True)
        insort(kept, need, key=lambda each: each.position)
        return need

    def _passed(self, cause: int, position: int, kept: list[Need]) -> list[Need]:
        """Those that lie on every path from `cause` to `position`, as far as that is plain to see."""
        own, other = (self._flow.blocks[self._flow.block_of[each]] for each in (position, cause))

        def within(after: int, last: int) -> list[Need]:
            start, end = (bisect_right(kept, at, key=lambda each: each.position) for at in (after, last))
            return kept[max(start, end - _LOOK_BACK) : end]

        if cause >= position:
            return within(cause, other.last) + within(own.first - 1, position)
        passed = within(cause, position)
        return [
            each for each in passed if each.position <= other.last or self._dominates(each.position, position)
        ]


def _covers(need: Need, statement: str) -> bool:
    return spelling.merged_fields([*need.others, statement]) == need.others

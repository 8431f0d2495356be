"""Finds the line of the user's text for each edit, and makes it there if that suits every use of the line."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from analyzer.asm.model import Constant
from analyzer.check.checker import Analysis
from analyzer.errors import Location
from analyzer.repair import spelling
from analyzer.repair.needs import Need
from analyzer.repair.sources import SourceLine, Sources

_REACH = 8  # How soon after it the address that an instruction takes is added to.
_SELF_ADJUSTING = re.compile(r"[A-Za-z_.$][\w.$]*\s*-\s*[A-Za-z_.$]")

_SHARED = "this line is assembled more than once, and not every use needs that: put it where it is needed"
_INCLUDED = "this line is in an included file, which only --in-place and --diff change"
_IN_CLAUSE = "this is inside an s_clause that a macro or an included file gives: end the clause before it"
_ANCHORED = (
    "that would move code which is counted in bytes from the s_getpc_b64 above: correct those counts too"
)


class Editor:
    """For one round. `obstacles` says, by the position of a finding, why it was left."""

    def __init__(self, sources: Sources, analysis: Analysis, edits_includes: bool) -> None:
        self._sources, self._edits_includes = sources, edits_includes
        self._database, self._flow = analysis.database, analysis.facts.flow
        self._instructions = analysis.facts.module.instructions
        self.waits = spelling.Waits(self._rows)
        self._recounts: dict[int, dict[str, int]] = defaultdict(dict)
        self._ended: set[int] = set()  # Clauses.
        self.obstacles: dict[int, str] = {}
        self.edit_count = 0

    def _rows(self, name: str) -> Any:
        return self._database.rows(name)

    # Where instructions come from

    def _chain(self, position: int) -> tuple[Location, ...]:
        instruction = self._instructions[position]
        return (instruction.location, *instruction.expansion)

    def line(self, position: int) -> SourceLine:
        return self._sources.line(self._chain(position)[-1])

    def _openings(self, position: int) -> list[SourceLine]:
        """The lines whose first instruction this is: its own, and then the calls of macros around it."""
        chain = self._chain(position)
        if len(chain) == 1 or self._may_be_jumped_to(position):
            return [self.line(position)]
        earlier = self._chain(position - 1) if position else ()
        depths = [depth for depth in range(len(chain) - 1) if chain[: depth + 1] != earlier[: depth + 1]]
        return [self._sources.line(chain[depth]) for depth in (-1, *reversed(depths))]

    def _may_be_jumped_to(self, position: int) -> bool:
        block = self._flow.block_of[position]
        return self._flow.blocks[block].first == position and block in self._jumped_to

    @cached_property
    def _jumped_to(self) -> set[int]:
        return {target for _, target, kind in self._rows("edge") if kind == "taken"}

    @cached_property
    def _uses(self) -> dict[SourceLine, list[int]]:
        """The first instruction of each time that a line is assembled."""
        uses = defaultdict(list)
        earlier: tuple[Location, ...] = ()
        for position in range(len(self._instructions)):
            chain = self._chain(position)
            for depth, location in enumerate(chain, 1):
                if depth == len(chain) or chain[:depth] != earlier[:depth]:
                    uses[self._sources.line(location)].append(position)
            earlier = chain
        return uses

    def _may_edit(self, line: SourceLine) -> bool:
        return self._edits_includes or line.file == self._sources.main.name

    @cached_property
    def _anchored(self) -> dict[int, int]:
        """The positions before which nothing may come or go, each with the instruction that took
        the address.
        """
        anchored = {}
        for (start,) in self._rows("takes_address"):
            end = min(start + _REACH, self._flow.blocks[self._flow.block_of[start]].last)
            users = [each for each in range(start + 1, end + 1) if self._counts_from_itself(each)]
            anchored.update(dict.fromkeys(range(start + 1, max(users, default=start) + 1), start))
        return anchored

    def _counts_from_itself(self, position: int) -> bool:
        instruction = self._instructions[position]
        values = instruction.operation.operands.values() if instruction.operation else ()
        has_label = (
            any(isinstance(each, Constant) and each.symbol for each in values) or "@" in instruction.text
        )
        return has_label and not _SELF_ADJUSTING.search(instruction.text)

    @cached_property
    def _leading(self) -> set[int]:
        return {position for (position,) in self._rows("leads_next")}

    def _place(self, need: Need) -> int:
        position = self._anchored.get(need.position, need.position) if need.counts else need.position
        while position - 1 in self._leading:
            position -= 1
        return position

    # Edits

    def counts_at(self, position: int) -> dict[str, int]:
        """What the instruction waits for, if that is all that it does."""
        return self._counts.get(position, {})

    @cached_property
    def _counts(self) -> dict[int, dict[str, int]]:
        by_operation: dict[int, dict[str, int]] = defaultdict(dict)
        for operation, counter, count in self._rows("op_waits"):
            by_operation[operation][counter] = count
        at = self._database.relation("at")
        return {
            int(position): counts
            for operation, counts in by_operation.items()
            for position, _ in at.lookup((1,), (operation,))
        }

    def _can_recount(self, wait: int, changes: Mapping[str, int]) -> bool:
        line, changes = self.line(wait), {**self._recounts.get(wait, {}), **changes}
        is_wait = self._instructions[wait].mnemonic.startswith("s_wait") and self.counts_at(wait)
        return (
            bool(is_wait)
            and self._may_edit(line)
            and self.waits.changed(line.statement, self.counts_at(wait), changes) is not None
        )

    def mend(self, needs: Iterable[Need]) -> None:
        """A wait that is there already is made stronger, if it can be."""
        needs = list(needs)
        amendments = {(position, counter): rest for position, counter, *rest in self._rows("mending_count")}
        wanted: dict[int, list[tuple[Need, str, int]]] = defaultdict(list)
        for need in needs:
            for counter, count in need.counts.items():
                place = self._place(need)
                wait, enough = amendments.get((need.position, counter), (place - 1, count))
                is_near = place > 0 and self._flow.block_of[place - 1] == self._flow.block_of[place]
                if wait != place - 1 or is_near or (need.position, counter) in amendments:
                    wanted[wait].append((need, counter, min(enough, count)))
        for wait, asked in list(wanted.items()):
            for need, counter, count in asked:
                count = min(count, self._recounts.get(wait, {}).get(counter, count))
                is_new = count < self.counts_at(wait).get(counter, count + 1)
                if (
                    not need.is_served
                    and is_new
                    and self._can_recount(wait, {counter: count})
                    and all(
                        any(each[1] == counter for each in wanted.get(use, ()))
                        for use in self._uses[self.line(wait)]
                    )
                ):
                    self._recounts[wait][counter], need.is_served = count, True
        self._apply_recounts()
        self._insert(needs)

    def _apply_recounts(self) -> None:
        by_line: dict[SourceLine, tuple[int, dict[str, int]]] = {}
        for wait, changes in self._recounts.items():
            counts = by_line.setdefault(self.line(wait), (wait, {}))[1]
            counts.update(
                {counter: min(count, counts.get(counter, count)) for counter, count in changes.items()}
            )
        for line, (wait, changes) in by_line.items():
            self.replace(line, self.waits.changed(line.statement, self.counts_at(wait), changes))
        self._recounts.clear()

    def _insert(self, needs: list[Need]) -> None:
        placed: dict[int, list[Need]] = defaultdict(list)
        for need in needs:
            placed[self._place(need)].append(need)
        done: set[int] = set()
        for position, own in sorted(placed.items()):
            if position in done or all(each.is_served for each in own):
                continue
            lines = [line for line in self._openings(position) if self._suits(line, position, placed)]
            line = next(filter(self._may_edit, lines), None)
            if line is None or not self._anchored.keys().isdisjoint(self._uses[line]):
                obstacle = _ANCHORED if line else _INCLUDED if lines else _SHARED
                self.obstacles.update({finding: obstacle for need in own for finding in need.findings})
                continue
            if not self._end_clauses(self._uses[line]):
                self.obstacles.update({finding: _IN_CLAUSE for need in own for finding in need.findings})
                continue
            whole = Need(position)
            for need in (need for use in self._uses[line] for need in placed[use] if not need.is_served):
                whole.absorb(need)
            done.update(self._uses[line])
            self._write(line, whole)

    def _end_clauses(self, positions: list[int]) -> bool:
        """Whether no clause now runs on into these. The earliest end of a clause must be asked for first."""
        lookup = self._database.relation("continues_clause").lookup
        rows = [row for position in positions for row in lookup((0,), (position,))]
        ends = {int(clause): int(shorter) for _, clause, shorter in sorted(rows, reverse=True)}
        if not all(map(self.is_loose, ends)):
            return False
        for clause in ends.keys() - self._ended:
            line = self.line(clause)
            self.replace(line, spelling.clause(ends[clause], line.statement))
        self._ended |= ends.keys()
        return True

    def _suits(self, line: SourceLine, position: int, placed: Mapping[int, list[Need]]) -> bool:
        def kinds(use: int) -> set[str]:
            return {
                kind
                for need in placed.get(use, ())
                for kind in (*need.counts, *["delay"] * (not need.counts))
            }

        return all(kinds(use) >= kinds(position) for use in self._uses[line])

    def _write(self, line: SourceLine, need: Need) -> None:
        states, position = need.states, need.position
        if states and position and self._flow.block_of[position - 1] == self._flow.block_of[position]:
            before = self.line(position - 1)
            had = spelling.nop_states(before.statement) or spelling.LONGEST_NOP
            if len(self._uses[before]) == len(self._uses[line]) == 1 and self._may_edit(before):
                more = max(min(states, spelling.LONGEST_NOP - had), 0)
                self.replace(before, spelling.nop(had + more, before.statement) if more else None)
                states -= more
        nops = [
            spelling.nop(min(left, spelling.LONGEST_NOP)) for left in range(states, 0, -spelling.LONGEST_NOP)
        ]
        for statement in (*self.waits.spelt(need.counts), *need.others, *need.fillers.elements(), *nops):
            self._sources[line.file].insert(line, statement)
            self.edit_count += 1

    def replace(self, line: SourceLine, statement: str | None) -> None:
        if statement is not None and statement != line.statement:
            self._sources[line.file].replace(line, statement)
            self.edit_count += 1

    def is_loose(self, position: int) -> bool:
        """Whether the instruction can be changed or removed by itself."""
        line = self.line(position)
        return (
            len(self._uses[line]) == 1
            and line.file == self._sources.main.name
            and position not in self._anchored
        )

    def weaken(self, rows: Iterable[tuple[int, str, int]]) -> None:
        for wait, counter, count in sorted(rows):
            if self.is_loose(wait) and self._can_recount(wait, {counter: count}):
                self._recounts[wait][counter] = count
        self._apply_recounts()

    def set_field(self, kernel: str, name: str, value: int) -> bool:
        """In the descriptor, if the file gives the field as a plain number."""
        is_inside = False
        for line in self._sources.main.lines:
            if ".amdhsa_" not in line.text.lower() or (line.is_in_comment and "*/" not in line.text):
                continue
            words = line.statement.split()
            if words and words[0].lower() == ".amdhsa_kernel":
                is_inside = "".join(words[1:]).strip('"') == kernel
            elif is_inside and (
                found := re.fullmatch(rf"(\.amdhsa_{name}\s+)(0x[\da-f]+|\d+)", line.statement, re.IGNORECASE)
            ):
                self.replace(line, found[1] + (hex(value) if "x" in found[2].lower() else str(value)))
                return True
        return False

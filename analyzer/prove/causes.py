"""Why each instruction of a diff changed: the rules' words, each with an input that shows it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from analyzer.datalog import Database, Row
from analyzer.diff.isa_diff import Diff, Entry
from analyzer.support import cache

if TYPE_CHECKING:
    from analyzer.prove.differences import Side


class Cause(NamedTuple):
    cause: str
    witness: dict[str, Any] | None


class Causes:
    """Only the changed ones among `entries` are run, and only once `database` needs them.

    With `is_brief`, a cause that the rules find without a run gets a witness for one instruction only.
    """

    def __init__(self, diff: Diff, entries: Iterable[Entry] | None = None, is_brief: bool = False) -> None:
        self._diff, self._entries, self._is_brief = diff, entries, is_brief
        inputs: dict[str, Callable[[], list[Row]]] = {
            "ends_apart": lambda: [(*pair, number) for number, (pair, _) in enumerate(self._cases)],
            "case_trait": lambda: [
                (n, trait) for n, (_, case) in enumerate(self._cases) for trait in case["traits"]
            ],
            "case_modifier": lambda: [
                (n, name) for n, (_, case) in enumerate(self._cases) for name in case["witness"]["modifiers"]
            ],
        }
        under = diff.database
        self.database = Database(under.program, inputs, engine=under.engine, parent=under)

    def of(self, entry: Entry) -> list[Cause]:
        """The one that shows on the plainest input first."""
        if entry.verdict != "changed":
            return []
        rows = sorted(
            self.database.relation("cause").lookup((0, 1), tuple(map(str, entry[:2]))),
            key=lambda row: row[:1:-1],
        )
        return [
            Cause(str(row[2]), None if row[3] == -1 else self._cases[int(row[3])][1]["witness"])
            for row in rows
        ]

    @cached_property
    def _cases(self) -> list[tuple[Row, dict[str, Any]]]:
        database = self._diff.database
        wanted = {each[:2] for each in self._entries or self._diff.entries if each.verdict == "changed"}
        shown: set[object] = set()
        code = cache.code_digest("prove", "machine", "flow")
        found = []
        for row in sorted(row for row in database.rows("first_difference") if row[:2] in wanted):
            ignored = sorted(str(each[1]) for each in database.relation("set_aside").lookup((0,), row[2:3]))
            plain = {each[2] for each in database.relation("plain_cause").lookup((0, 1), row[:2])}
            if self._is_brief and plain and plain <= shown:
                continue
            job = (row, ignored, bool(plain))
            cases = cache.remember(cache.digest(self._diff.key, code, repr(job)), partial(self._run, *job))
            found += [(row[:2], case) for case in cases]
            shown.update(plain if cases else ())
        return found

    def _run(self, row: Row, ignored: list[str], only_one: bool) -> list[dict[str, Any]]:
        from analyzer.prove.differences import Trial

        variants = [
            variant
            for isa, mnemonic, name in zip((self._diff.left, self._diff.right), row[:2], row[2:], strict=True)
            for variant in isa.facts.exporter.variants(str(mnemonic))
            if variant.name == name
        ]
        # A tree with no forms has no operands to run it on.
        return Trial(self._sides, variants, ignored).cases(only_one) if len(variants) == 2 else []

    @cached_property
    def _sides(self) -> list[Side]:
        from analyzer.prove.differences import Side

        return [Side(self._diff.left), Side(self._diff.right)]

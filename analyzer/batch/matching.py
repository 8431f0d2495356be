"""Which findings of a file the entries of a baseline stand for."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from analyzer.check.identity import fingerprint
from analyzer.support.defaults import SEVERITIES

Found = Mapping[str, Any]  # A finding, as `check_file` gives it.


class Entry(NamedTuple):
    kernel: str
    rule: str
    severity: str
    instruction: str  # For those who review the file; it is not compared.
    fingerprint: str
    context: str
    # As analyzer/check/identity.py makes them. An entry that version 1 wrote has none.
    neighbours: str = ""
    occurrence: int = 0
    twins: int = 0

    @classmethod
    def of(cls, finding: Found) -> Entry:
        fields = {**finding, **finding["identity"]}
        return cls(*(fields[name] for name in cls._fields))


class Matching:
    """`excused` has the numbers of the findings that an entry stands for, and `used` those of such entries.

    An entry must have a finding's fingerprint, but for the severity and a related id. That leaves twins, of
    which an entry excuses one. Each round pairs those that some sign shows to be in one place, surest first.
    """

    def __init__(self, entries: Sequence[Entry], findings: Sequence[Found]) -> None:
        self.excused: set[int] = set()
        self.used: set[int] = set()
        self._entries, self._findings = entries, findings
        self._listed = Counter(entry.fingerprint for entry in entries)
        kinds = sorted({(entry.rule, entry.severity) for entry in entries})
        self._fingerprints = [self._former_fingerprints(finding, kinds) for finding in findings]
        self._found = Counter(each for fingerprints in self._fingerprints for each in fingerprints)
        self._partners: dict[Hashable, Entry] = {}
        self._pair(("context", "neighbours", "occurrence", "twins"))
        self._pair(("neighbours", "occurrence", "twins"))
        self._pair(("neighbours",), lambda entry, now: now["twins_with_these_neighbours"] == 1)
        self._pair(("occurrence", "twins"))
        self._pair(("context",), lambda entry, now: entry.twins != now["twins"])
        self._pair(("neighbours",), lambda entry, now: entry.twins != now["twins"])
        self._pair((), self._has_no_other_place)
        self._excuse_parts()

    def _former_fingerprints(self, finding: Found, kinds: Sequence[tuple[str, str]]) -> list[str]:
        """A change of severity can also change which cause comes first."""
        now = finding["identity"]
        possible = (
            fingerprint(now["target"], finding["kernel"], rule, severity, finding["instruction"], cause)
            for rule, severity in kinds
            if rule in now["rules"]
            for cause in now["causes"]
        )
        known = [each for each in possible if each in self._listed]
        return sorted(known, key=lambda each: each != finding["fingerprint"])

    def _pair(self, same: Sequence[str], fits: Callable[[Entry, Found], bool] = lambda *_: True) -> None:
        """Entries that share a fingerprint and the fields `same` are taken in order."""
        waiting: dict[Hashable, deque[int]] = {}
        for number, entry in enumerate(self._entries):
            if number not in self.used:
                key = (entry.fingerprint, *(getattr(entry, field) for field in same))
                waiting.setdefault(key, deque()).append(number)
        # A finding that kept its id and severity has the first claim on an entry.
        unexcused = [number for number in range(len(self._findings)) if number not in self.excused]
        for number in sorted(unexcused, key=lambda at: self._findings[at]["fingerprint"] not in self._listed):
            finding = self._findings[number]
            now = {**finding, **finding["identity"]}
            for former in self._fingerprints[number]:
                queue = waiting.get((former, *(now[field] for field in same)))
                if queue and fits(entry := self._entries[queue[0]], now):
                    self.used.add(queue.popleft())
                    self.excused.add(number)
                    self._partners[_fault(finding)] = entry
                    break

    def _has_no_other_place(self, entry: Entry, now: Found) -> bool:
        """Whether no twin can be the entry's own instruction, mended since."""
        are_all_at_fault = self._found[entry.fingerprint] >= now["twins"]
        if not entry.twins:
            return bool(are_all_at_fault or not now["other_twins_after_waits"])
        return bool(are_all_at_fault and self._listed[entry.fingerprint] >= entry.twins)

    def _excuse_parts(self) -> None:
        """One finding with several causes becomes two when only some of them move to a related id."""
        for number, finding in enumerate(self._findings):
            entry = self._partners.get(_fault(finding))
            if entry and entry.severity in SEVERITIES[: SEVERITIES.index(finding["severity"]) + 1]:
                self.excused.add(number)


def _fault(finding: Found) -> Hashable:
    """The same for the findings of related ids at one instruction."""
    now = finding["identity"]
    place = (finding[field] for field in ("file", "line", "kernel", "instruction"))
    return now["rules"][0], now["occurrence"], *place

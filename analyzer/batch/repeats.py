"""A compiler's folder holds each kernel several times: as assembly, as an object and in a bundle."""

from __future__ import annotations

from collections.abc import Collection

from analyzer.batch.task import Result
from analyzer.check.selection import UNREAD


class Repeats:
    """Of the `files` that a compiler left, only the first that has a kernel reports its findings."""

    def __init__(self, files: Collection[str]) -> None:
        self.dropped = 0
        self._files = files
        self._seen: set[str] = set()

    def drop(self, result: Result) -> None:
        if result["file"] not in self._files:
            return
        findings = result["findings"]
        result["findings"] = [
            each for each in findings if each["identity"]["code"] not in self._seen or each["rule"] in UNREAD
        ]
        self.dropped += len(findings) - len(result["findings"])
        self._seen.update(result["code"])

"""What `analyze run` adds with --profile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from analyzer.asm.code import Code
from analyzer.check import CheckOptions, Finding
from analyzer.check.checker import Analysis
from analyzer.cli.run_questions import answer
from analyzer.cli.tuning_page import refuse_unwritable, write_profile_page
from analyzer.report import stats
from analyzer.tuning.lines import Data
from analyzer.tuning.profile import Profile


class Profiling:
    """With --sanitize too, the user's rules and questions are the sanitizer's."""

    def __init__(self, kernel: Code, settings: dict[str, Any]) -> None:
        self._settings, is_alone = settings, not settings["sanitize"]
        self._options = CheckOptions(
            rules=settings["rules"] if is_alone else (), semantics=settings["semantics"]
        )
        self.profile = Profile(kernel, self._options)
        self.is_asked = is_alone and bool(settings["query"] or settings["why"])
        if self.is_asked:
            self.profile.tuning.database.program.query(settings["query"] or settings["why"], "<query>")
        if settings["html"]:
            refuse_unwritable(settings["html"], kernel.module.name)

    def answer(self, format: str) -> None:
        tuning = self.profile.tuning
        answer(Analysis(tuning.database, tuning.facts), tuning.isa, self._settings, format)

    def finish(self, findings: Sequence[Finding]) -> list[Data]:
        """`findings` are the sanitizer's."""
        self._lines = self.profile.lines
        if self._settings["html"]:
            write_profile_page(
                self._settings["html"], self.profile.tuning, self._options, self._lines, findings
            )
        return self._lines

    def text(self) -> str:
        return stats.profile(self._lines)

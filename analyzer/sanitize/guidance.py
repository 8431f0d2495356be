"""What the rules tell the sanitizer before a run: see rules/sanitizer/lib/guidance.dl."""

from __future__ import annotations

from analyzer.datalog import Database
from analyzer.machine.order.guidance import CACHES, Guidance


class RunGuidance(Guidance):
    def __init__(self, database: Database, instructions: int) -> None:
        super().__init__(database, instructions)
        for position, cache in self._placed("op_invalidates"):
            self.invalidates[position].append(CACHES.index(cache))
        self.shared_caches = [CACHES.index(str(cache)) for (cache,) in database.rows("shared_cache")]
        self.writes_back = {position for (position,) in self._placed("op_writes_back")}
        self.safe_atomics = set(self._placed("op_safe_atomic"))
        self.observers = set(database.rows("observes"))
        self.observed_spaces = {str(space) for _, space in self.observers}
        self.carries_offset, self.may_wrap, self.accepts_wrap = (
            {position for (position,) in database.rows(name)}
            for name in ("carries_offset", "may_wrap", "accepts_wrap")
        )

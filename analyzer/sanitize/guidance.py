"""What the rules tell the sanitizer before a run: see rules/sanitizer/lib/guidance.dl."""

from __future__ import annotations

from analyzer.machine.order.guidance import CACHES, Guidance, Relations


class RunGuidance(Guidance):
    def __init__(self, rows: Relations, instructions: int) -> None:
        super().__init__(rows, instructions)
        for position, cache in self._placed("op_invalidates"):
            self.invalidates[position].append(CACHES.index(cache))
        self.shared_caches = [CACHES.index(str(cache)) for (cache,) in rows("shared_cache")]
        self.released_by_others = [self.queues.index(str(queue)) for (queue,) in rows("released_by_others")]
        self.follows = {position: self.queues.index(queue) for position, queue in self._placed("op_follows")}
        self.writes_back = {position for (position,) in self._placed("op_writes_back")}
        self.safe_atomics = set(self._placed("op_safe_atomic"))
        self.observers = set(rows("observes"))
        self.observed_spaces = {str(space) for _, space in self.observers}
        self.carries_offset, self.may_wrap, self.accepts_wrap = (
            {position for (position,) in rows(name)}
            for name in ("carries_offset", "may_wrap", "accepts_wrap")
        )

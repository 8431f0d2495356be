"""Each wave's outstanding operations. Time counts the memory instructions and barriers that cohorts run."""

from __future__ import annotations

import numpy as np

from analyzer.errors import LimitError
from analyzer.machine.runtime.arrays import Value

NEVER = 2**28 - 1


class Clock:
    """`positions[time]` is the instruction that ran then."""

    def __init__(self) -> None:
        self.now = 0
        self.positions = np.zeros(1024, np.int32)

    def tick(self, position: int) -> None:
        self.now += 1
        if self.now == len(self.positions):
            if self.now > NEVER // 2:
                raise LimitError(
                    f"the sanitizer follows at most {NEVER // 2:,} rounds of memory instructions;"
                    " run fewer workgroups (workgroups, --workgroup)"
                )
            self.positions = np.pad(self.positions, (0, self.now))
        self.positions[self.now] = position


class Counters:
    """What a wave put into a queue is complete exactly if it did so before `oldest[queue, wave]`."""

    def __init__(self, queues: int, depth: int, waves: int) -> None:
        self.oldest = np.full((queues, waves), NEVER, np.int32)
        self.earliest = [NEVER] * queues  # The least of each row of `oldest`.
        self.last_wait = np.zeros((2, queues, waves), np.int32)  # Its time and its position.
        self._joined = np.zeros((queues, waves), np.intp)
        self._times = np.zeros((queues, depth, waves), np.int32)  # The latest, as a ring.
        self._most = [0] * queues  # No wave has more outstanding.

    def join(self, queue: int, waves: Value, time: int) -> None:
        joined, oldest = self._joined[queue], self.oldest[queue]
        counts = joined[waves]
        self._times[queue][counts % self._times.shape[1], waves] = time
        if len(waves) == len(joined):
            joined += 1
            np.minimum(oldest, time, out=oldest)
        else:
            joined[waves] = counts + 1
            oldest[waves] = np.minimum(oldest[waves], time)
        self.earliest[queue] = min(self.earliest[queue], time)
        self._most[queue] += 1

    def drain(self, queue: int, waves: Value, limit: int) -> None:
        """All but the latest `limit` are complete."""
        if self._most[queue] <= limit:
            return
        oldest = self.oldest[queue]
        if limit:
            kept = self._times[queue, (self._joined[queue, waves] - limit) % self._times.shape[1], waves]
            oldest[waves] = np.maximum(oldest[waves], kept)
        else:
            oldest[waves] = NEVER
        self.earliest[queue] = int(oldest.min()) if limit or len(waves) < len(oldest) else NEVER
        if self.earliest[queue] == NEVER or len(waves) == len(oldest):
            self._most[queue] = 0 if self.earliest[queue] == NEVER else limit

    def note_wait(self, queue: int, waves: Value, time: int, position: int) -> None:
        if self._most[queue]:
            self.last_wait[0, queue, waves], self.last_wait[1, queue, waves] = time, position

    def end(self, waves: Value) -> None:
        for queue in range(len(self.oldest)):
            self.drain(queue, waves, 0)

    def since(self, queue: int, wave: int, time: int) -> tuple[int, int]:
        """How many operations the wave has put behind that of this time, and its last wait since, or -1."""
        younger = int(np.count_nonzero(self._times[queue, :, wave] > time))
        waited, position = self.last_wait[:, queue, wave].tolist()
        return younger, position if waited >= time else -1

"""The marks that show whether workgroups share memory, and the copies that undo a batch if they do."""

from __future__ import annotations

import numpy as np

from analyzer.machine.native.program import NativeProgram
from analyzer.machine.native.tables import TAG_STEP, Batch, Span, Use, Wave
from analyzer.machine.runtime.arrays import Value

_BATCHES_BEFORE_RENEWAL = 64  # New marks give back the pages of the old.


class Marks:
    """Only regions that a wave has asked to write have them. Pages that no wave reaches take no memory.

    Each batch has higher tags than those before, whose marks then count as none.
    """

    def __init__(self, native: NativeProgram) -> None:
        self._native, self._next_tag, self._batches = native, TAG_STEP, 0
        self._kept: dict[int, tuple[Value, Value]] = {}  # Marks and saved bytes, by the region's number.

    def start_batch(self) -> None:
        native = self._native
        tags = np.arange(len(native.waves)) // native.memory.barriers.size * TAG_STEP
        self._batches += 1
        if self._batches % _BATCHES_BEFORE_RENEWAL == 0:
            self._next_tag = TAG_STEP
            for number in self._kept:
                self.add(number)
        native.waves[:, Wave.TAG], native.batch[Batch.FIRST_TAG] = self._next_tag + tags, self._next_tag
        self._next_tag += int(tags[-1]) + TAG_STEP

    def wanted(self) -> list[int]:
        spans = self._native.spans
        return list(np.flatnonzero((spans[:, Span.WAS_WRITTEN] != 0) & (spans[:, Span.MARKS] == 0)).tolist())

    def has_alias(self, number: int) -> bool:
        regions = self._native.memory.regions
        return sum(np.may_share_memory(regions[number].data, each.data) for each in regions) > 1

    def add(self, number: int) -> None:
        span = self._native.spans[number]
        count = -(-int(span[Span.SIZE]) // 4)
        marks, saved = self._kept[number] = np.zeros(count, np.uint32), np.zeros(4 * count, np.uint8)
        span[Span.MARKS], span[Span.SAVED] = marks.ctypes.data, saved.ctypes.data

    def undo_batch(self) -> None:
        first_tag = int(self._native.batch[Batch.FIRST_TAG])
        for number, (marks, saved) in self._kept.items():
            data = self._native.memory.regions[number].data
            is_changed = (marks >= first_tag) & (marks & TAG_STEP - 1 == int(Use.WRITTEN))
            np.copyto(data, saved[: len(data)], where=is_changed.repeat(4)[: len(data)])

    def switch_off(self) -> None:
        self._native.spans[:, Span.MARKS] = self._native.batch[Batch.FIRST_TAG] = 0
        self._kept.clear()

"""Whether the order of the waves can matter, for the accesses that the sanitizer's run does not speak for.

That run settles every access that is made on all inputs and meets no other. The rest are *doubtful*: those
under a condition on data, atomics, and those whose meeting it excused by the values that it happened to see.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from analyzer.machine.runtime.arrays import Value

READ, WRITE, EXCHANGE = 0, 1, 2  # Above these, each kind is that of updates which can be made in any order.


class Contact(NamedTuple):
    """An access by some lanes. `waves` count through the whole launch, and `epochs` are barriers passed."""

    offsets: Value
    size: int
    waves: Value
    lanes: Value
    epochs: Value
    values: Value
    kind: int
    is_doubtful: Value
    position: int


class Meeting(NamedTuple):
    """`clash` is the position of an access whose order is left open.

    Else barriers may be what gives order.
    """

    clash: int | None = None
    needs_barriers: bool = False


def meeting(contacts: list[Contact], waves_in_group: int) -> Meeting:
    if all(each.kind == READ for each in contacts) or not any(each.is_doubtful.any() for each in contacts):
        return Meeting()
    step = 4 if all(each.size % 4 == 0 and not (each.offsets & 3).any() for each in contacts) else 1
    rows = [
        np.broadcast_arrays(each.offsets + byte, *each[2:])
        for each in contacts
        for byte in range(0, each.size, step)
    ]
    table = np.array([np.concatenate(column) for column in zip(*rows, strict=True)])
    place, *_, kind, is_doubtful, _ = table
    table = table[:, np.isin(place, place[kind != READ]) & np.isin(place, place[is_doubtful != 0])]
    if not table.size:
        return Meeting()
    place, wave, lane, epoch, value, kind, _, position = table
    whole = _Sets(place)
    # Barriers do not order workgroups, so a place that several of them touch has only one epoch.
    together = _Sets(place, np.where(whole.vary(wave // waves_in_group), 0, epoch))
    is_exchange = together.most(kind == EXCHANGE) > 0
    is_shared = together.vary(wave) | (is_exchange & together.vary(lane))
    any_order = (kind > EXCHANGE) & ~together.vary(kind)
    # Waves may all store one value, and read it once they have stored it themselves.
    reads_first = _Sets(together.labels, wave).first(kind) == READ
    agree = ~together.vary(value) & (together.most(kind) == WRITE) & (together.most(reads_first) == 0)
    clashes = is_shared & (together.most(kind) != READ) & ~any_order & ~agree
    if clashes.any():
        return Meeting(int(position[clashes].max()))
    return Meeting(None, bool((whole.vary(wave) & whole.vary(together.labels)).any()))


class _Sets:
    """The rows that agree in some columns. Each method gives every row the answer for its set."""

    def __init__(self, *columns: Value) -> None:
        key = columns[0] if len(columns) == 1 else columns[0] * (int(columns[1].max()) + 1) + columns[1]
        _, self._firsts, self.labels = np.unique(key, return_index=True, return_inverse=True)

    def first(self, column: Value) -> Value:
        return column[self._firsts][self.labels]

    def most(self, column: Value) -> Value:
        highest = np.zeros(len(self._firsts), np.int64)
        np.maximum.at(highest, self.labels, column.astype(np.int64))
        return highest[self.labels]

    def vary(self, column: Value) -> Value:
        return self.most(column != self.first(column)) > 0

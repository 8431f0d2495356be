"""The best row for each key of a relation with `keep`. A round costs what it offers, and not what is held."""

from __future__ import annotations

import numpy as np

from analyzer.datalog.engine.packing import UnfitError
from analyzer.datalog.engine.packing.keys import Array, Keys, changes, fingerprints, ranks, sort
from analyzer.datalog.engine.packing.table import CODED, Table, is_small
from analyzer.datalog.language.syntax import Declaration


class BestRows:
    """Each row has a slot, in which a better one takes its place."""

    def __init__(self, declaration: Declaration) -> None:
        self._keep, width = declaration.keep, len(declaration.columns)
        self._others = sorted(set(range(width)) - {each.column for each in self._keep})
        self._columns = [np.zeros(0, np.int64)] * width
        self.size = 0
        # The fingerprints of the keys in order, with their slots. Each run is less than half the last.
        self._runs: list[tuple[Array, Array]] = []
        self._indexed = 0

    def table(self) -> Table:
        return Table([column[: self.size].copy() for column in self._columns], self.size)

    def improvements(self, rows: Table) -> tuple[Table, Array]:
        """The best of these that are better than those held, and the slot of each, or -1 for a new key."""
        if not all(is_small(rows.columns[each.column], CODED) for each in self._keep):
            raise UnfitError  # Codes have no order.
        key = Keys([rows.columns[each] for each in self._others], rows.size).take()
        numbering = Keys([key, *self._costs(rows)], rows.size)
        _, places = sort(numbering.take(), numbering.span)
        rows = rows.taken(places[changes(key[places])])
        slots = self._slots_of(rows)
        if not len(known := (slots >= 0).nonzero()[0]):
            return rows, slots
        new, old = rows.taken(known), Table(self._columns, self.size).taken(slots[known])
        if any((new.columns[each] != old.columns[each]).any() for each in self._others):
            raise UnfitError  # Two keys have one fingerprint.
        is_better = np.zeros(len(known), bool)
        for ours, theirs in reversed([*zip(self._costs(new), self._costs(old), strict=True)]):
            is_better = (ours < theirs) | (is_better & (ours == theirs))
        places = np.delete(np.arange(rows.size), known[~is_better])
        return rows.taken(places), slots[places]

    def put(self, rows: Table, slots: Array) -> None:
        """What `improvements` gave."""
        is_new = slots < 0
        slots = np.where(is_new, self.size - 1 + is_new.cumsum(), slots)
        self.size += int(is_new.sum())
        for number, cells in enumerate(rows.columns):
            if len(column := self._columns[number]) < self.size:
                room = np.empty(max(self.size - len(column), len(column)), np.int64)
                self._columns[number] = np.concatenate([column, room])
            self._columns[number][slots] = cells

    def _costs(self, rows: Table) -> list[Array]:
        return [
            rows.columns[column] if best == "min" else -rows.columns[column] for best, column in self._keep
        ]

    def _slots_of(self, rows: Table) -> Array:
        slots = np.full(rows.size, -1)
        if self.size:  # Most relations take rows only once, and need no index.
            self._index()
            wanted = fingerprints([rows.columns[each] for each in self._others], rows.size)
            for prints, held in self._runs:
                places, is_found = ranks(prints, wanted)
                slots[is_found] = held[places[is_found]]
        return slots

    def _index(self) -> None:
        if self._indexed == self.size:
            return
        slots = np.arange(self._indexed, self.size)
        prints = fingerprints([self._columns[each][slots] for each in self._others], len(slots))
        while self._runs and len(self._runs[-1][0]) < 2 * len(slots):
            older = self._runs.pop()
            prints, slots = np.concatenate([older[0], prints]), np.concatenate([older[1], slots])
        order = prints.argsort(kind="stable")
        self._runs.append((prints[order], slots[order]))
        self._indexed = self.size

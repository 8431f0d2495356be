"""Rows that are held as a list for each column, which is far smaller and quicker to make than tuples."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, repeat
from typing import Any


class _Made(Collection[Any]):
    """A column whose cells are made only as they are read. Arrays are made from its parts, with no cells."""

    def __contains__(self, cell: object) -> bool:
        return cell in iter(self)


class Repeated(_Made):
    """Each of `values` as often as `counts` says."""

    def __init__(self, values: Sequence[Any], counts: Sequence[int]) -> None:
        self.values, self.counts, self._size = values, counts, sum(counts)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(map(repeat, self.values, self.counts))


class Chained(_Made):
    """The cells of each group in turn. Most groups are the same few objects."""

    def __init__(self, groups: Sequence[Collection[Any]]) -> None:
        self.groups, self.counts = groups, list(map(len, groups))

    def __len__(self) -> int:
        return sum(self.counts)

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.groups)


class Columns(Collection[tuple[Any, ...]]):
    """Its maker vouches that the rows differ, and that each column holds only integers or only strings."""

    def __init__(self, *columns: Collection[Any]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns, strict=True)

    def __contains__(self, row: object) -> bool:
        return row in list(self)

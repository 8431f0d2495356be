"""Rows that are held as a list for each column, which is far smaller and quicker to make than tuples."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any


class Columns(Collection[tuple[Any, ...]]):
    """Its maker vouches that the rows differ, and that each column holds only integers or only strings."""

    def __init__(self, *columns: Sequence[Any]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns, strict=True)

    def __contains__(self, row: object) -> bool:
        return row in list(self)

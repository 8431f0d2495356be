"""Rows held in arrays. This file needs no NumPy, so that a small program never imports it."""

from abc import abstractmethod
from collections.abc import Collection

from analyzer.datalog.language.syntax import Row


class UnfitError(Exception):
    """This cannot be done in columns, or not well."""


class Packed(Collection[Row]):
    """Rows that are not held as tuples."""

    @abstractmethod
    def __getitem__(self, place: int) -> Row: ...

    @abstractmethod
    def matching(self, columns: tuple[int, ...], key: Row) -> list[Row]:
        """The rows that have `key` in `columns`."""

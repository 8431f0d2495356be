"""Keeps one object for each key, for as long as something else holds it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar
from weakref import ref

T = TypeVar("T")


class _Reference(ref[T], Generic[T]):
    __slots__ = ("key",)
    key: Hashable


class Interned(dict[Hashable, ref[T]]):
    """Its values are references to call. WeakValueDictionary's `get` is too slow for trees and terms."""

    def __init__(self) -> None:
        self._on_death = self._forget  # Bound once, and not for each reference.

    def add(self, key: Hashable, value: T) -> T:
        self[key] = reference = _Reference(value, self._on_death)
        reference.key = key
        return value

    def _forget(self, reference: _Reference[T]) -> None:
        if self.get(reference.key) is reference:
            del self[reference.key]

"""Mistakes in single instructions, which do not stop the rest of a file from being read."""

from __future__ import annotations

from analyzer.errors import InputError, InputErrors, LimitError

MOST_SHOWN = 20
MAX_PROBLEMS = 10_000


class Problems:
    def __init__(self, tolerant: bool) -> None:
        self._tolerant = tolerant
        self._errors: list[InputError] = []

    def add(self, error: InputError) -> None:
        if isinstance(error, LimitError):
            raise error
        self._errors.append(error)
        if len(self._errors) >= (MAX_PROBLEMS if self._tolerant else MOST_SHOWN):
            raise self._failure()

    def finish(self) -> tuple[InputError, ...]:
        if self._errors and not self._tolerant:
            raise self._failure()
        return tuple(self._errors)

    def _failure(self) -> InputError:
        return InputErrors(self._errors[:MOST_SHOWN]) if len(self._errors) > 1 else self._errors[0]

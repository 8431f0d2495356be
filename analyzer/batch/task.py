"""The check or the figures of one file, as plain data that goes to a worker and comes back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from analyzer.asm.text.includes import find_on_disk
from analyzer.check import CheckOptions, check_file
from analyzer.check.run import empty_result
from analyzer.errors import AnalyzerError, InputError, Location
from analyzer.support.cache import digest

Result = dict[str, Any]  # As `check_file` gives it.

# One of: {"result", "included"}; {"needs": paths to try for an include}; {"refusal": a fault of the run}.
Reply = dict[str, Any]


class Task(NamedTuple):
    name: str
    data: bytes | None  # None: read the file where it lies.
    options: dict[str, Any]  # The fields of CheckOptions.
    seconds: float  # The time limit for each module; 0 is none.
    # Far from the user's disk: each search for an include so far, as its paths and its outcome.
    includes: list[Any] | None = None
    wishes: dict[str, Any] | None = None  # For `stats` in place of `check`: the fields of its Wishes.


class _Needed(BaseException):
    """Not an Exception, so that no reader takes it for a fault of the file."""


def perform(task: Task, on_module: Callable[[], object]) -> Reply:
    included: dict[tuple[str, ...], str] = {}

    def find(paths: Sequence[str]) -> tuple[str, bytes] | None:
        found = find_on_disk(paths) if task.includes is None else _sent(task.includes, list(paths))
        included[tuple(paths)] = include_digest(found)
        return found

    try:
        options = CheckOptions(**task.options)
        if task.wishes is None:
            result = check_file(task.name, options, task.data, find, on_module)
        else:
            from analyzer.tuning.files import Wishes, file_stats

            result = file_stats(task.name, options, Wishes(**task.wishes), task.data, find, on_module)
    except _Needed as needed:
        return {"needs": needed.args[0]}
    except AnalyzerError as error:
        return {"refusal": str(error)}
    except MemoryError:
        return failure(task.name, "not checked: there is not enough memory")
    except Exception as error:  # One file must not cost a long run its report.
        return failure(task.name, f"not checked: a fault in isa-analyzer ({error!r:.200})")
    return {"result": result, "included": [[list(paths), outcome] for paths, outcome in included.items()]}


def include_digest(found: tuple[str, bytes] | None) -> str:
    return digest(*found or ())


def failed_result(name: str, cause: str) -> Result:
    return empty_result(name) | {"errors": [{"file": name, "line": 0, "message": f"{name}: {cause}"}]}


def failure(name: str, cause: str) -> Reply:
    return {"result": failed_result(name, cause), "included": []}


def timed_out(task: Task) -> Reply:
    return failure(task.name, f"not checked within the time limit of {task.seconds:g} s (--time-limit)")


def _sent(includes: list[Any], paths: list[str]) -> tuple[str, bytes] | None:
    for asked, outcome in includes:
        if asked == paths:
            if isinstance(outcome, dict):
                raise InputError(outcome["cause"], Location(outcome["file"]))
            return (outcome[0], outcome[1]) if outcome else None
    raise _Needed(paths)

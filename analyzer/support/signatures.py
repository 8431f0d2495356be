"""Names the argument at fault when a public function is given a value of the wrong type.

The manual promises that every failure is an `AnalyzerError`. That needs each item of an `Iterable` looked at,
where typeguard looks at none and beartype at one.
"""

from __future__ import annotations

import functools
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar

from analyzer.errors import AnalyzerError

P = ParamSpec("P")
T = TypeVar("T")


class ArgumentTypeError(AnalyzerError, TypeError):
    """A call from Python has an argument of a type that the function does not take."""


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Annotations are looked at only once a call has failed, so one that works pays nothing."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        def guarded(results: Iterator[Any]) -> Any:
            try:
                yield from results
            except (TypeError, AttributeError):
                _blame(function, args, kwargs)
                raise

        try:
            result = function(*args, **kwargs)
        except (TypeError, AttributeError):
            _blame(function, args, kwargs)
            raise
        return guarded(result) if isinstance(result, types.GeneratorType) else result

    return call


def _blame(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    import inspect

    try:
        given = inspect.signature(function).bind(*args, **kwargs).arguments
    except TypeError as error:
        raise ArgumentTypeError(f"{function.__name__}(): {error}") from None
    try:
        hints = typing.get_type_hints(function)
    except NameError:  # A type that is imported only for checking.
        return
    for name, value in given.items():
        if name in hints and not _fits(value, hints[name]):
            wanted = function.__annotations__[name]
            cause = f"{function.__name__}() needs {name} to be {wanted}, not {value!r:.60}"
            raise ArgumentTypeError(cause) from None


def _fits(value: object, hint: Any) -> bool:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (typing.Union, types.UnionType):
        return any(_fits(value, part) for part in parts)
    if kind in (Iterable, Sequence) and isinstance(value, list | tuple):
        return all(_fits(item, parts[0]) for item in value)
    return kind is Any or not isinstance(kind, type) or isinstance(value, kind)

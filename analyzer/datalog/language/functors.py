"""What operators, functors, tests and aggregates mean. Both engines and the proofs share these."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from analyzer.datalog.language.regexes import matcher
from analyzer.datalog.language.syntax import Source, Value, quote
from analyzer.errors import InputError, LimitError

MAX_INTEGER_BITS = 8192
MAX_STRING_LENGTH = 10_000
MAX_RANGE_LENGTH = 10_000_000

# A prime with no pattern: under one near a power of two, repeated doubling would meet a small multiple.
_BAG_MODULUS = 0xC018019B6A8B01AB5868CF4BE8DB327A7549AE03202548B9FFCD2671C4C2B691
_NUMBER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|([0-9]+))")


class Site(NamedTuple):
    """Where a functor is called, for its errors."""

    source: Source
    at: int

    def error(self, cause: str, kind: type[InputError] = InputError) -> InputError:
        return self.source.error(cause, self.at, kind)


class Functor(NamedTuple):
    """`apply` takes a `Site`, then the arguments. A last parameter of "..." repeats the one before it."""

    parameters: tuple[str, ...]
    result: str
    apply: Callable[..., Any]


def _too_wide(site: Site) -> InputError:
    return site.error(f"the number is wider than the limit of {MAX_INTEGER_BITS:,} bits", LimitError)


def _bounded(operation: Callable[[int, int], int]) -> Callable[[Site, int, int], int]:
    def apply(site: Site, left: int, right: int) -> int:
        result = operation(left, right)
        if result.bit_length() > MAX_INTEGER_BITS:
            raise _too_wide(site)
        return result

    return apply


def _divide(site: Site, left: int, right: int) -> int:
    if right == 0:
        raise site.error("division by zero")
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def _shift_left(site: Site, value: int, amount: int) -> int:
    if amount < 0:
        raise site.error("a shift by a negative amount")
    if value and value.bit_length() + amount > MAX_INTEGER_BITS:
        raise _too_wide(site)
    return value and value << amount


def _shift_right(site: Site, value: int, amount: int) -> int:
    if amount < 0:
        raise site.error("a shift by a negative amount")
    return value >> amount


def _cat(site: Site, *parts: str) -> str:
    text = "".join(parts)
    if len(text) > MAX_STRING_LENGTH:
        raise site.error(
            f"the string is longer than the limit of {MAX_STRING_LENGTH:,} characters", LimitError
        )
    return text


def _substr(site: Site, text: str, start: int, length: int) -> str:
    return text[max(start, 0) : max(start + length, 0)]


def to_number(site: Site, text: str) -> int:
    if not (found := _NUMBER.fullmatch(text)):
        raise site.error(f"{quote(text[:60])} is not a whole number")
    try:
        value = int(text, 10 if found[1] else 0)
    except ValueError:  # Python refuses thousands of decimal digits.
        raise _too_wide(site) from None
    if value.bit_length() > MAX_INTEGER_BITS:
        raise _too_wide(site)
    return value


def _range(site: Site, low: int, high: int) -> range:
    if high - low > MAX_RANGE_LENGTH:
        raise site.error(f"the range is longer than the limit of {MAX_RANGE_LENGTH:,}", LimitError)
    return range(low, high)


def _term(site: Site, *parts: Value) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=20).digest())


def _bag(site: Site, element: Value) -> int:
    return int.from_bytes(blake2b(ascii(element).encode(), digest_size=40).digest()) % _BAG_MODULUS


def _total(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda site, *arguments: function(*arguments)


_ONE, _TWO = ("number",), ("number", "number")

FUNCTORS = {
    "+": Functor(_TWO, "number", _bounded(operator.add)),
    "-": Functor(_TWO, "number", _bounded(operator.sub)),
    "*": Functor(_TWO, "number", _bounded(operator.mul)),
    "/": Functor(_TWO, "number", _divide),
    "%": Functor(_TWO, "number", lambda site, left, right: left - right * _divide(site, left, right)),
    "band": Functor(_TWO, "number", _total(operator.and_)),
    "bor": Functor(_TWO, "number", _total(operator.or_)),
    "bxor": Functor(_TWO, "number", _total(operator.xor)),
    "bnot": Functor(_ONE, "number", _total(operator.invert)),
    "bshl": Functor(_TWO, "number", _shift_left),
    "bshr": Functor(_TWO, "number", _shift_right),
    "min": Functor(("same", "same", "..."), "same", _total(min)),
    "max": Functor(("same", "same", "..."), "same", _total(max)),
    "cat": Functor(("symbol", "..."), "symbol", _cat),
    "strlen": Functor(("symbol",), "number", _total(len)),
    "substr": Functor(("symbol", "number", "number"), "symbol", _substr),
    "to_string": Functor(("any",), "symbol", _total(str)),
    "to_number": Functor(("symbol",), "number", to_number),
    "range": Functor(_TWO, "number", _range),
    "term": Functor(("any", "..."), "number", _term),
    "bag": Functor(("any",), "number", _bag),
    "bag_union": Functor(("number", "number", "..."), "number", lambda site, *bags: sum(bags) % _BAG_MODULUS),
}

# How tightly each infix operator binds.
PRECEDENCE = {"bor": 1, "bxor": 2, "band": 3, "bshl": 4, "bshr": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}

COMPARISONS = {
    "=": _total(operator.eq),
    "!=": _total(operator.ne),
    "<": _total(operator.lt),
    "<=": _total(operator.le),
    ">": _total(operator.gt),
    ">=": _total(operator.ge),
}

STRING_TESTS: dict[str, Callable[..., bool]] = {
    "match": lambda site, pattern, text: matcher(site.source, site.at, pattern)(text) is not None,
    "contains": lambda site, part, text: part in text,
    "starts_with": lambda site, prefix, text: text.startswith(prefix),
    "ends_with": lambda site, suffix, text: text.endswith(suffix),
}

TESTS = COMPARISONS | STRING_TESTS


def _sum(site: Site, values: Iterable[int]) -> int:
    total = sum(values)
    if total.bit_length() > MAX_INTEGER_BITS:
        raise _too_wide(site)
    return total


# Each takes one value for each match. None means that the group has no result.
AGGREGATES: dict[str, Callable[[Site, Iterable[Any]], Value | None]] = {
    "count": _sum,
    "sum": _sum,
    "min": lambda site, values: min(values, default=None),
    "max": lambda site, values: max(values, default=None),
}

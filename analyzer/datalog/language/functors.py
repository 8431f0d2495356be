"""What operators, functors, tests and aggregates mean. Both engines and the proofs share these."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from analyzer.datalog.language.regexes import matcher
from analyzer.datalog.language.syntax import Call, Record, Source, Value, quote
from analyzer.errors import InputError, LimitError

MAX_INTEGER_BITS = 8192
MAX_STRING_LENGTH = 10_000
MAX_RECORD_LENGTH = 30_000
MAX_RANGE_LENGTH = 10_000_000

CAST = "as"
ROW = ","  # Makes a tuple of its arguments, so that whole rows can be compared. No rule can spell it.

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
    """`apply` takes a `Site`, then the arguments. A last parameter of "..." repeats the one before it.

    One of "?" makes the one before it optional.
    """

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


def _shift_right_unsigned(site: Site, value: int, amount: int) -> int:
    if value < 0:
        raise site.error("bshru of a negative number, which has no width here; mask it with band first")
    return _shift_right(site, value, amount)


def _power(site: Site, base: int, exponent: int) -> int:
    if exponent < 0:
        return _divide(site, 1, base if exponent % 2 else abs(base))
    if (abs(base).bit_length() - 1) * exponent > MAX_INTEGER_BITS:
        raise _too_wide(site)
    return _bounded(operator.pow)(site, base, exponent)


def _cat(site: Site, *parts: str) -> str:
    text = "".join(parts)
    if len(text) > MAX_STRING_LENGTH:
        raise site.error(
            f"the string is longer than the limit of {MAX_STRING_LENGTH:,} characters", LimitError
        )
    return text


def _substr(site: Site, text: str, start: int, length: int) -> str:
    return text[max(start, 0) : max(start + length, 0)]


def to_number(site: Site, text: Value) -> int:
    if not isinstance(text, str):
        return int(text)
    if not (found := _NUMBER.fullmatch(text)):
        raise site.error(f"{quote(text[:60])} is not a whole number")
    try:
        value = int(text, 10 if found[1] else 0)
    except ValueError:  # Python refuses thousands of decimal digits.
        raise _too_wide(site) from None
    if value.bit_length() > MAX_INTEGER_BITS:
        raise _too_wide(site)
    return value


def _range(site: Site, low: Any, high: Any, step: Any = 1) -> range | list[float]:
    if not step:
        return [low] * (low != high)
    if (high - low) * (1 if step > 0 else -1) > MAX_RANGE_LENGTH * abs(step):
        raise site.error(f"the range is longer than the limit of {MAX_RANGE_LENGTH:,}", LimitError)
    if isinstance(low, int):
        return range(low, high, step)
    count = _float(operator.truediv)(site, high - low, step)
    values = (low + index * step for index in range(math.ceil(count)))
    return list(dict.fromkeys(each for each in values if (each < high if step > 0 else each > high)))


def _range_either_way(site: Site, low: Any, high: Any, *step: Any) -> range | list[float]:
    return _range(site, low, high, *(step or [1 if low <= high else -1]))


def _float(operation: Callable[..., float]) -> Callable[..., float]:
    """A NaN equals nothing, so no relation can hold one. Adding 0.0 makes the two zeros one."""

    def apply(site: Site, *arguments: Any) -> float:
        try:
            if math.isfinite(result := operation(*arguments)):
                return result + 0.0
        except ZeroDivisionError:
            raise site.error("division by zero") from None
        except (OverflowError, ValueError):
            pass
        raise site.error(
            f"this gives no finite float for {', '.join(quote(each)[:40] for each in arguments)}"
        )

    return apply


def _unsigned(operation: Callable[..., int]) -> Callable[..., int]:
    def apply(site: Site, *arguments: Value) -> int:
        if (result := operation(site, *arguments)) < 0:
            raise site.error("an unsigned value would fall below zero, and integers do not wrap here")
        return result

    return apply


def _to_string(site: Site, value: Value) -> str:
    return f"{value:f}" if isinstance(value, float) else str(value)


def _record(tag: str) -> Callable[..., Record]:
    def apply(site: Site, *fields: Value) -> Record:
        if len(record := Record.of(tag, fields)) > MAX_RECORD_LENGTH:
            cause = f"the record is longer than the limit of {MAX_RECORD_LENGTH:,} characters"
            raise site.error(cause, LimitError)
        return record

    return apply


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
    "bshru": Functor(_TWO, "number", _shift_right_unsigned),
    "^": Functor(_TWO, "number", _power),
    "land": Functor(_TWO, "number", lambda site, left, right: int(bool(left and right))),
    "lor": Functor(_TWO, "number", lambda site, left, right: int(bool(left or right))),
    "lxor": Functor(_TWO, "number", lambda site, left, right: int(bool(left) != bool(right))),
    "lnot": Functor(_ONE, "number", lambda site, value: int(not value)),
    "min": Functor(("same", "same", "..."), "same", _total(min)),
    "max": Functor(("same", "same", "..."), "same", _total(max)),
    "cat": Functor(("symbol", "..."), "symbol", _cat),
    "strlen": Functor(("symbol",), "number", _total(len)),
    "substr": Functor(("symbol", "number", "number"), "symbol", _substr),
    "to_string": Functor(("any",), "symbol", _to_string),
    "to_number": Functor(("any",), "number", to_number),
    "to_unsigned": Functor(("any",), "unsigned", _unsigned(to_number)),
    "to_float": Functor(("any",), "float", _float(float)),
    "range": Functor((*_TWO, "number", "?"), "number", _range),
    "term": Functor(("any", "..."), "number", _term),
    "bag": Functor(("any",), "number", _bag),
    "bag_union": Functor(("number", "number", "..."), "number", lambda site, *bags: sum(bags) % _BAG_MODULUS),
}

_LEVELS = ("lor", "lxor", "land", "bor", "bxor", "band", "bshl bshr bshru", "+ -", "* / %", "^")
# How tightly each infix operator binds.
PRECEDENCE = {name: level for level, names in enumerate(_LEVELS, start=1) for name in names.split()}

# What the functors of numbers do to other types. Arguments and result then all have that type.
OVERLOADS: dict[str, dict[str, Callable[..., Any]]] = {
    "unsigned": {
        **{name: _unsigned(FUNCTORS[name].apply) for name in (*PRECEDENCE, "bnot", "lnot")},
        "range": _range_either_way,
    },
    "float": {
        "+": _float(operator.add),
        "-": _float(operator.sub),
        "*": _float(operator.mul),
        "/": _float(operator.truediv),
        "^": _float(math.pow),
        "range": _range_either_way,
    },
    "symbol": {"+": _cat},
}


def function_of(call: Call) -> Callable[..., Any]:
    """It takes a `Site`, then the arguments."""
    if call.functor == ROW:
        return lambda site, *values: values
    if not call.type:
        return FUNCTORS[call.functor].apply
    if call.is_record:
        return _record(call.functor)
    return (lambda site, value: value) if call.functor == CAST else OVERLOADS[call.type][call.functor]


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


def _mean(site: Site, values: Iterable[float]) -> float | None:
    listed = list(values)
    return _float_sum(site, listed) / len(listed) if listed else None


def _float_sum(site: Site, values: Iterable[float]) -> float:
    """Rounded once, so that the order of the rows does not matter."""
    try:
        return math.fsum(values) + 0.0
    except OverflowError:
        raise site.error("the sum is too large for a float") from None


# Each takes one value for each match. None means that the group has no result.
AGGREGATES: dict[str, Callable[[Site, Iterable[Any]], Value | None]] = {
    "count": _sum,
    "sum": _sum,
    "mean": _mean,
    "min": lambda site, values: min(values, default=None),
    "max": lambda site, values: max(values, default=None),
}


def aggregator(function: str, type: str) -> Callable[[Site, Iterable[Any]], Value | None]:
    return _float_sum if (function, type) == ("sum", "float") else AGGREGATES[function]

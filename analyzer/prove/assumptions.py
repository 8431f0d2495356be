"""What a proof may take for granted: a MODE, freedom from NaNs and signed zeros, and conditions on inputs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple

from analyzer.errors import InputError, did_you_mean
from analyzer.expr import literal, node, parse
from analyzer.expr.evaluation import has_meaning
from analyzer.expr.nodes import Expr, postorder
from analyzer.expr.printer import input_name
from analyzer.knowledge.folders import Knowledge

NO_NANS, NO_SIGNED_ZEROS = "no-nans", "no-signed-zeros"

# The names that `reads_mode` gives, each for the fields of all widths.
_FIELD_GROUPS = {
    "round": ("float_round_mode_32", "float_round_mode_16_64"),
    "denormal": ("float_denorm_mode_32", "float_denorm_mode_16_64"),
    "ieee": ("ieee_mode",),
}
_VALUE_WORDS = {"off": 0, "on": 1, "flush": 0, "keep": 3, "nearest": 0, "up": 1, "down": 2, "zero": 3}
_SETTING = re.compile(r"(?:mode\.)?(\w+)\s*=\s*(\w+)", re.IGNORECASE)
_WORD = re.compile(r"no[-_ ][a-z][-\w ]*", re.IGNORECASE)


class Assumptions(NamedTuple):
    fields: Mapping[str, int] = {}  # Of MODE.
    no_nans: bool = False
    no_signed_zeros: bool = False
    conditions: tuple[Expr, ...] = ()

    def on_expressions(self, left: Expr, right: Expr) -> tuple[Expr, Expr]:
        """Two expressions that are equal everywhere, if these are wherever the assumptions hold."""
        if self.fields:
            raise InputError("expressions have no MODE; that can be assumed only of instructions")
        floats = [part for part in postorder(left, right) if part.data_type.kind == "float"]
        tests = [*self.conditions, *(node("Equal", part, part) for part in floats if self.no_nans)]
        names = {input_name(part) for part in postorder(left, right)}
        for name in filter(None, map(input_name, postorder(*self.conditions))):
            if name not in names:
                raise InputError(
                    f"neither side uses the assumed {name}{did_you_mean(name, filter(None, names))}"
                )

        def guarded(side: Expr) -> Expr:
            if self.no_signed_zeros and side.data_type.kind == "float":
                side = side + literal(0.0, side.data_type)
            return node("Conditional", all_of(tests), side, literal(0, side.data_type)) if tests else side

        return guarded(left), guarded(right)


def all_of(tests: Iterable[Expr]) -> Expr:
    return reduce(lambda one, other: node("LogicalAnd", one, other), tests)


def read_assumptions(texts: Iterable[str]) -> Assumptions:
    """Each text is a condition, or words and settings apart by commas."""
    fields: dict[str, int] = {}
    words, conditions = set(), []
    for text in [texts] if isinstance(texts, str) else texts:
        items = [each.strip() for each in text.split(",")]
        if not all(_WORD.fullmatch(each) or _SETTING.fullmatch(each) for each in items):
            conditions.append(_condition(text))
            continue
        for item in items:
            if setting := _SETTING.fullmatch(item.lower()):
                fields.update(_settings(*setting.groups()))
            elif (word := re.sub("[_ ]", "-", item.lower()).removesuffix("s") + "s") in (
                NO_NANS,
                NO_SIGNED_ZEROS,
            ):
                words.add(word)
            else:
                raise InputError(
                    f"unknown assumption {item[:60]!r}; the words are {NO_NANS} and {NO_SIGNED_ZEROS}"
                )
    return Assumptions(fields, NO_NANS in words, NO_SIGNED_ZEROS in words, tuple(conditions))


def _condition(text: str) -> Expr:
    condition = parse(text, "<assumption>")
    if condition.data_type.kind not in ("boolean", "mask"):
        raise InputError(
            f"the assumption {text[:60]!r} is no test; write one such as 'v1 < 16', or {NO_NANS}"
        )
    if not all(input_name(part) is not None or has_meaning(part) for part in postorder(condition)):
        raise InputError(f"the assumption {text[:60]!r} cannot be evaluated")
    return condition


def _settings(name: str, text: str) -> dict[str, int]:
    rows = Knowledge().table("mode_fields", ("field", "first", "bits"))
    sizes = {row["field"]: row.number("bits") for row in rows}
    try:
        value = _VALUE_WORDS[text] if text in _VALUE_WORDS else int(text, 0)
    except ValueError:
        raise InputError(
            f"{name} takes a number, or one of {', '.join(_VALUE_WORDS)}; not {text[:40]!r}"
        ) from None
    if name == "mode":
        return {row["field"]: (value >> row.number("first")) % (1 << row.number("bits")) for row in rows}
    if name not in sizes and name not in _FIELD_GROUPS:
        hint = did_you_mean(name, [*_FIELD_GROUPS, *sizes]) or "; a condition on an input is written with =="
        raise InputError(f"MODE has no field {name[:40]}{hint}")
    fields = _FIELD_GROUPS.get(name, (name,))
    if value >> sizes[fields[0]]:
        raise InputError(f"{name} takes a number below {1 << sizes[fields[0]]}, not {text[:40]}")
    return dict.fromkeys(fields, value)

"""Builds an opcode's variants from the pattern rows in facts/opcodes/."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from analyzer.errors import did_you_mean
from analyzer.isa.opcodes.variants import DIRECTIONS, FLAVOURS, KINDS, Operand, Variant
from analyzer.isa.patterns import matcher
from analyzer.isa.sources.tinygrad_source import Field
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge, Row

_EXTENSION_BYTES = {"dpp": 4, "dpp8": 4, "sdwa": 4, "short": -4}
_ORDER_WORD = re.compile(r"(\w+)(?:=(\w+))?(\?)?")
_FORMAT = re.compile(r"(?:pk(\d{1,3})_)?[a-z]+(\d{1,4})")


class Opcode(NamedTuple):
    mnemonic: str
    form: str
    encoding: str
    number: int
    size: int
    fields: tuple[Field, ...]


class _Table:
    """Rows that apply to the variants and mnemonics named in their first columns."""

    def __init__(self, rows: list[Row], known_tags: frozenset[str]) -> None:
        self._rows = rows
        self._by_tags: dict[frozenset[str], Callable[[str], tuple[int, ...]]] = {}
        self._among = cache(self._search)  # Most rows do not tell wave sizes or flavours apart.
        self._choices = [_tag_choices(row, known_tags) for row in rows]

    def matching(self, tags: frozenset[str], mnemonic: str) -> tuple[int, ...]:
        if tags not in self._by_tags:
            rows = enumerate(self._choices)
            numbers = (number for number, choices in rows if any(choice <= tags for choice in choices))
            self._by_tags[tags] = self._among(tuple(numbers))
        return self._by_tags[tags](mnemonic)

    def _search(self, numbers: tuple[int, ...]) -> Callable[[str], tuple[int, ...]]:
        tests = [(number, matcher(self._rows[number], "mnemonics")) for number in numbers]
        return cache(lambda mnemonic: tuple([number for number, matches in tests if matches(mnemonic)]))

    def __getitem__(self, number: int) -> Row:
        return self._rows[number]


class VariantTables:
    def __init__(self, target: Target, knowledge: Knowledge, encodings: Sequence[str]) -> None:
        tags = frozenset({*encodings, *FLAVOURS, "basic", "e32", "e64", "plain", "w32", "w64"})

        def table(name: str, *columns: str) -> _Table:
            return _Table(target.rows(knowledge, name, ("variants", "mnemonics", *columns)), tags)

        self._waves = target.waves
        self._flavours = table("opcode_flavours", "flavours")
        self._order = table("operand_order", "operands")
        self._details = table("operand_details", "operands", "set")
        self._modifiers = table("opcode_modifiers", "modifiers")
        # Opcodes by the hundred share a shape, so each is worked out once.
        self._shapes: dict[tuple[object, ...], tuple[tuple[Operand, ...], frozenset[str]]] = {}
        self._operand_test = cache(lambda number: matcher(self._details[number], "operands"))
        self._with_settings = cache(lambda operand, number: _with_settings(operand, self._details[number]))

    def variants(self, opcode: Opcode) -> Iterator[Variant]:
        mnemonic = opcode.mnemonic
        for wave in self._waves:
            tags = frozenset({opcode.encoding, opcode.form, f"w{wave}"})
            chosen = _edited({"basic"}, self._flavours, self._flavours.matching(tags, mnemonic), "flavours")
            for flavour in ("basic", *FLAVOURS):
                if flavour in chosen:
                    operands, modifiers = self._shape(opcode, tags | {flavour}, wave)
                    yield Variant(
                        mnemonic=mnemonic,
                        form=opcode.form,
                        encoding=opcode.encoding,
                        opcode=opcode.number,
                        wave=wave,
                        flavour="" if flavour == "basic" else flavour,
                        size=opcode.size + _EXTENSION_BYTES.get(flavour, 0),
                        operands=operands,
                        modifiers=modifiers,
                    )

    def _shape(
        self, opcode: Opcode, tags: frozenset[str], wave: int
    ) -> tuple[tuple[Operand, ...], frozenset[str]]:
        order = self._order.matching(tags, opcode.mnemonic)[-1:]
        details = self._details.matching(tags, opcode.mnemonic)
        edits = self._modifiers.matching(tags, opcode.mnemonic)
        key = (order, details, edits, opcode.fields, wave)
        if key not in self._shapes:
            listed = _in_order(self._order[order[0]], opcode.fields) if order else []
            operands = tuple(self._detailed(operand, details, wave) for operand in listed)
            own = {name for operand in operands for name in operand.modifiers}
            self._shapes[key] = operands, frozenset(_edited(own, self._modifiers, edits, "modifiers"))
        return self._shapes[key]

    def _detailed(self, operand: Operand, details: tuple[int, ...], wave: int) -> Operand:
        for number in details:
            matches = self._operand_test(number)
            if matches(operand.name) or matches(f"{operand.name}:{operand.format}"):
                operand = self._with_settings(operand, number)
        return operand._replace(bits=wave) if operand.format == "mask" else operand


def format_bits(format: str) -> int | None:
    """The width that a format such as `f32` or `pk2_bf16` implies."""
    found = _FORMAT.fullmatch(format)
    return int(found[1] or 1) * int(found[2]) if found else None


def _tag_choices(row: Row, known: frozenset[str]) -> list[frozenset[str]]:
    choices = [frozenset(word.split(".")) - {"*"} for word in row["variants"].lower().split()]
    for tag in frozenset().union(*choices) - known:
        raise row.error(f"{tag} is no encoding, form, flavour or wave size{did_you_mean(tag, known)}")
    return choices


def _edited(names: set[str], table: _Table, rows: tuple[int, ...], column: str) -> set[str]:
    for number in rows:
        for word in table[number][column].lower().split():
            if word.startswith("-"):
                names.discard(word[1:])
            else:
                names.add(word)
    return names


def _in_order(row: Row, fields: tuple[Field, ...]) -> Iterator[Operand]:
    by_name = {field.name: field for field in fields}
    for word in row.words("operands"):
        found = _ORDER_WORD.fullmatch(word.lower())
        if not found:
            raise row.error(f"cannot read the operand {word}: write ROLE or ROLE=FIELD, and ? if optional")
        role, name, optional = found.groups()
        field = by_name.get(name or role)
        if field:
            yield Operand(role, "in", field.bits, field.format, frozenset())
        elif not optional:
            yield Operand(role, "in", 32, "any", frozenset())


def _with_settings(operand: Operand, row: Row) -> Operand:
    changes: dict[str, Any] = {}
    for setting in row["set"].lower().split():
        key, _, value = setting.partition("=")
        values = [] if value == "-" else value.split(",")
        if key == "direction" and value in DIRECTIONS:
            changes[key] = value
        elif key == "format":
            changes.update(format=value, bits=format_bits(value) or operand.bits)
        elif key == "bits" and value == "half":
            changes[key] = max(32, operand.bits // 2)
        elif key == "bits" and values and all(re.fullmatch("[0-9]{1,4}", width) for width in values):
            widths = tuple(map(int, values))
            changes.update(bits=max(widths), widths=widths if len(widths) > 1 else ())
        elif (key == "kinds" and set(values) <= set(KINDS)) or key == "modifiers":
            changes[key] = frozenset(values)
        elif key == "also" and set(values) <= {*KINDS, "op_sel"}:
            changes["kinds"] = operand.kinds | (set(values) & set(KINDS))
            changes["modifiers"] = operand.modifiers | (set(values) - set(KINDS))
        elif key == "fixed":
            changes[key] = value if values else None
        else:
            raise row.error(f"cannot read the setting {setting}; the head of operand_details.tsv lists them")
    return operand._replace(**changes)

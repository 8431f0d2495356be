"""One target's assembly syntax, from the tables in facts/asm/."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from analyzer.asm.model import Register
from analyzer.isa.patterns import expand_braces, matcher, pattern_words
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge, Row

_MOST_REGISTERS = 4096  # Of one file, that can be chosen by number.


class ModifierField(NamedTuple):
    lowest: int
    highest: int
    default: int


class ImmediateField(NamedTuple):
    """A named part of an immediate, such as vmcnt in s_waitcnt's."""

    positions: tuple[int, ...]  # The immediate's bit for each bit of the field.
    default: int

    @property
    def highest(self) -> int:
        return (1 << len(self.positions)) - 1

    def pack(self, value: int) -> int:
        return sum((value >> bit & 1) << position for bit, position in enumerate(self.positions))

    def unpack(self, immediate: int) -> int:
        return sum((immediate >> position & 1) << bit for bit, position in enumerate(self.positions))


class SyntaxTables:
    def __init__(self, target: Target, knowledge: Knowledge) -> None:
        def rows(table: str, columns: str) -> list[Row]:
            return target.rows(knowledge, table, columns.split())

        self.target = target
        self.register_files: dict[str, tuple[str, int]] = {}  # By prefix: the file, and its count.
        self.special_registers: dict[str, Register] = {}
        self.read_only: set[str] = set()
        self.numbers: dict[Register, int] = {}  # Of single registers, as instructions encode them.
        for row in rows("register_names", "names file first size count writable"):
            self._add_registers(row)

        self.names: dict[str, dict[str, int]] = {}  # By context, in lower case.
        for row in rows("named_values", "contexts first step names"):
            names = [name for word in pattern_words(row, "names") for name in expand_braces(word)]
            first, step = row.number("first"), row.number("step")
            for context in row.words("contexts"):
                known = self.names.setdefault(context, {})
                known.update((name, first + step * number) for number, name in enumerate(names))

        self.immediate_fields: dict[str, dict[str, ImmediateField]] = {}  # By mnemonic, then by name.
        for row in rows("immediate_fields", "mnemonics field bits default"):
            for mnemonic in row.words("mnemonics"):
                field = ImmediateField(_positions(row), row.number("default"))
                self.immediate_fields.setdefault(mnemonic, {})[row["field"]] = field

        self.dpp_controls: dict[str, dict[int | None, int]] = {}  # The code for each value.
        for row in rows("dpp_controls", "control lowest highest code"):
            codes, code = self.dpp_controls.setdefault(row["control"], {}), row.number("code")
            if row["lowest"] == "-":
                codes[None] = code
            else:
                values = range(row.number("lowest"), row.number("highest") + 1)[:512]
                codes.update((value, code + number) for number, value in enumerate(values))

        self.boundaries = {
            mnemonic: row["kind"]
            for row in rows("code_boundaries", "mnemonics kind")
            for mnemonic in row.words("mnemonics")
        }

        harmless = [
            matcher(row, "directives") for row in knowledge.table("harmless_directives", ["directives"])
        ]
        self.is_harmless = cache(lambda directive: any(matches(directive) for matches in harmless))

        modifier_rows = rows("modifier_fields", "mnemonics modifiers lowest highest default")
        self._limit_rows = [
            (matcher(row, "mnemonics"), row)
            for table in ("operand_limits", "operand_readings")
            for row in rows(table, "mnemonics limit value")
        ]
        self._source_rows = [
            (matcher(row, "mnemonics"), row) for row in rows("source_limits", "mnemonics limit value")
        ]
        self.source_limits = cache(partial(_limits, self._source_rows))
        self.modifier_fields, self.limits = (
            cache(self._modifier_fields),
            cache(partial(_limits, self._limit_rows)),
        )
        self._modifier_groups = [(matcher(row, "mnemonics"), _fields(row)) for row in modifier_rows]
        self.flags = frozenset(
            name
            for _, fields in self._modifier_groups
            for name, field in fields.items()
            if field.highest == 1
            and name.rstrip("0123456789") not in self.register_files  # On CDNA, a16 is a register.
        )

    def _modifier_fields(self, mnemonic: str) -> dict[str, ModifierField]:
        groups = (fields for matches, fields in self._modifier_groups if matches(mnemonic))
        return {name: field for fields in groups for name, field in fields.items()}

    def _add_registers(self, row: Row) -> None:
        for name in row.words("names"):
            if row.number("count"):
                self.register_files[name] = row["file"], row.number("count")
            else:
                self.special_registers[name] = Register(row["file"], row.number("first"), row.number("size"))
        first = Register(row["file"], row.number("first"))
        # A table without the column keeps the numbers that are known.
        start = self.numbers.get(first) if row.cells.get("number", "-") == "-" else row.number("number")
        if start is not None and row.number("size") == 1:
            for step in range(min(row.number("count"), _MOST_REGISTERS) or 1):
                self.numbers[first._replace(first=first.first + step)] = start + step
        if row["writable"] == "no":
            self.read_only.add(row["file"])


@lru_cache(maxsize=16)
def syntax_tables(target: Target, knowledge: Knowledge) -> SyntaxTables:
    return SyntaxTables(target, knowledge)


def _limits(rows: list[tuple[Callable[[str], object], Row]], mnemonic: str) -> dict[str, int]:
    return {row["limit"]: row.number("value") for matches, row in rows if matches(mnemonic)}


def _fields(row: Row) -> dict[str, ModifierField]:
    field = ModifierField(row.number("lowest"), row.number("highest"), row.number("default"))
    return dict.fromkeys(row.words("modifiers"), field)


def _positions(row: Row) -> tuple[int, ...]:
    try:
        ranges = [[int(end) for end in word.split(":")] for word in row.words("bits")]
        return tuple(position for low, high in ranges for position in range(low, high + 1)[:32])
    except ValueError:
        raise row.error("column bits lists ranges such as 0:3") from None

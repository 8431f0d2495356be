"""Kernel descriptors, and the registers that they make live when a wave starts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from analyzer.asm.model import KernelEntry, Register
from analyzer.errors import InputError
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge, Row

DESCRIPTOR_BYTES = 64
ITEM_BITS = 10  # For each axis, in the register that holds a work-item's number.
_REGISTER = re.compile(r"(s|v|ttmp)([0-9]{1,3})")


class EntryValue(NamedTuple):
    register: Register
    holds: str  # A name from facts/asm/entry_registers.tsv, which explains the packed ones.


def entry_registers(
    kernel: KernelEntry, target: Target, knowledge: Knowledge = NO_OVERLAYS
) -> list[EntryValue]:
    """What a wave of this kernel finds in its registers. EXEC and MODE are always set, and are not listed."""
    fields = {**kernel.descriptor, "always": 1, "bare": not kernel.has_descriptor}
    next_free = {"user": 0, "system": fields["user_sgpr_count"]}
    values = []
    for row, size in _enabled(fields, target, knowledge):
        place = row["register"]
        if place in next_free:
            register = Register("s", next_free[place], size)
            next_free[place] += size
        elif found := _REGISTER.fullmatch(place):
            register = Register(found[1], int(found[2]), size)
        else:
            raise row.error(f"expected user, system or a register, found {place}")
        values.append(EntryValue(register, row["holds"]))
    return values


def named_barriers(kernel: KernelEntry, target: Target, knowledge: Knowledge) -> int:
    """How many each workgroup has."""
    return kernel.descriptor.get("named_barrier_count", 0) * target.size(knowledge, "barrier_block")


def wave_values(number: Any, count: Any, has_rows: bool) -> dict[str, Any]:
    """The entry values that place a wave among the `count` of its workgroup. Arrays give arrays."""
    return {
        "workgroup_info": (number == 0) << 31 | number << 20 | count,
        "waves_in_workgroup": count,
        "wave_number": number,
        "wave_in_workgroup": number << 25 | has_rows << 30,
    }


def item_values(x: Any, y: Any = 0, z: Any = 0) -> dict[str, Any]:
    """The entry values that place a work-item in its workgroup."""
    packed = x | y << ITEM_BITS | z << 2 * ITEM_BITS
    return {"workitem_id": packed, "workitem_id_x": x, "workitem_id_y": y, "workitem_id_z": z}


def complete_descriptor(
    written: Mapping[str, int] | None, target: Target, wave: int, knowledge: Knowledge
) -> dict[str, int]:
    """Every field. `written` is None for code that has no descriptor."""
    column = "assumed" if written is None else "default"
    fields = dict(_field_numbers(target, knowledge, column))
    if "wavefront_size32" in fields:
        fields["wavefront_size32"] = int(wave == 32)
    fields.update(written or {})
    implied = sum(size for row, size in _enabled(fields, target, knowledge) if row["register"] == "user")
    if written is not None and "user_sgpr_count" not in written:
        fields["user_sgpr_count"] = implied
    for field, bits in _field_numbers(target, knowledge, "width"):
        if not 0 <= fields[field] < 1 << bits:
            raise InputError(f".amdhsa_{field} cannot be {fields[field]}")
    return fields


@lru_cache(maxsize=32)
def _field_numbers(target: Target, knowledge: Knowledge, column: str) -> list[tuple[str, int]]:
    """A field with no width has a whole word."""
    rows = _field_rows(target, knowledge)
    return [
        (row["field"], 32 if (column, row[column]) == ("width", "-") else row.number(column)) for row in rows
    ]


def decode_descriptor(data: bytes, target: Target, knowledge: Knowledge) -> dict[str, int]:
    """The fields of a descriptor in an object file. Its register counts are rounded up to whole blocks."""
    bits = int.from_bytes(data, "little")

    def field(position: int, width: int) -> int:
        return bits >> position & (1 << width) - 1

    fields = {
        row["field"]: field(row.number("bit"), row.number("width"))
        for row in _field_rows(target, knowledge)
        if row["bit"] != "-"
    }
    wave = "wave32" if fields.get("wavefront_size32") else "wave64"
    for name, row in register_blocks(target, knowledge).items():
        blocks = field(row.number("bit"), row.number("width")) + 1
        fields[name] = min(blocks * row.number(wave), row.number("most"))
    return fields


def register_blocks(target: Target, knowledge: Knowledge) -> dict[str, Row]:
    """The fields that count registers in blocks."""
    rows = _rows(target, knowledge, "register_blocks", "field bit width wave32 wave64 most")
    return {row["field"]: row for row in rows}


def _field_rows(target: Target, knowledge: Knowledge) -> list[Row]:
    return _rows(target, knowledge, "descriptor_fields", "field default assumed bit width")


@lru_cache(maxsize=32)
def _rows(target: Target, knowledge: Knowledge, table: str, columns: str) -> list[Row]:
    return target.rows(knowledge, table, columns.split())


def _enabled(fields: Mapping[str, int], target: Target, knowledge: Knowledge) -> list[tuple[Row, int]]:
    return [
        (row, fields[row["size"]] if row["size"] in fields else row.number("size"))
        for row, field, least in _conditions(target, knowledge)
        if fields.get(field, 0) > least
    ]


@lru_cache(maxsize=32)
def _conditions(target: Target, knowledge: Knowledge) -> list[tuple[Row, str, int]]:
    """Each row of entry registers, with the field that must be above some number for it to count."""
    rows = _rows(target, knowledge, "entry_registers", "register size when holds")
    parts = [(row, *row["when"].partition(">")) for row in rows]
    return [(row, field, int(least) if least.isdecimal() else 0) for row, field, _, least in parts]

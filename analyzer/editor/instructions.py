"""An instruction in Markdown, for hovers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analyzer.datalog.language.syntax import TOOL_QUERY
from analyzer.editor.language import fenced, prose
from analyzer.report import instruction, tables

if TYPE_CHECKING:
    from analyzer.asm.code import Code
    from analyzer.asm.model import Instruction, Operation, Value
    from analyzer.check.checker import Checker
    from analyzer.datalog import Database
    from analyzer.isa.instruction_set import Isa

_MAX_LINES = 40  # Of pseudocode.


def summary(isa: Isa, mnemonic: str) -> str:
    """With the operands of each form."""
    data = instruction.describe(isa, mnemonic)
    forms = {
        each["form"]: ", ".join(map(instruction.operand_text, each["operands"]))
        for each in reversed(data["forms"])
        if not each["flavour"]
    }
    lines = [f"- {form}: `{operands}`" for form, operands in sorted(forms.items()) if operands]
    return _joined(*_meaning(data), "\n".join(["**Operands**\n", *lines]) * bool(lines), _properties(data))


def in_place(code: Code, chosen: Instruction, checker: Checker) -> str:
    """With its own operands, and the hazards that it can take part in."""
    assert chosen.operation
    parts = []
    for operation in filter(None, (chosen.operation, chosen.operation.partner)):
        variant = operation.variant
        data = instruction.describe(checker.isa, variant.mnemonic, variant.name)
        parts += [*_meaning(data, variant.name), _operands(operation, data["forms"][0]), _properties(data)]
    alone = replace(code, module=replace(code.module, instructions=[chosen], kernels=(), unread=()))
    database = checker.analyse(alone, ["hazard"]).database
    counted = database.query("op_joins(_, _Queue), queue(_Queue, Counter, _, _)", TOOL_QUERY)
    parts.append(f"**Counted by** {_codes([row['Counter'] for row in counted])}" * bool(counted))
    hazards = list({str(each): each for each in _hazards(database)}.values())
    table = (
        tables.render(hazards, list(hazards[0]), "md") if hazards else "None in the tables of this target."
    )
    return _joined(*parts, "**Hazards**", table)


def _meaning(data: Mapping[str, Any], name: str = "") -> list[str]:
    lines = (data["pseudocode"] or "").expandtabs(2).split("\n")
    more = [f"// {len(lines) - _MAX_LINES} more lines: analyze show {data['mnemonic']}"] * (
        len(lines) > _MAX_LINES
    )
    text = fenced("\n".join(lines[:_MAX_LINES] + more), "c") if data["pseudocode"] else ""
    lack = f"It has no pseudocode: {prose(data['no_tree'])}" if data["no_tree"] else ""
    return [f"**`{name or data['mnemonic']}`** on {data['isa']}", prose(data["description"]), text or lack]


def _operands(operation: Operation, form: Mapping[str, Any]) -> str:
    rows = [
        {
            "Operand": each["role"],
            "Here": _value_text(operation.operands[each["role"]]),
            "Use": {"in": "read", "out": "written", "inout": "read and written"}[each["direction"]],
            "Type": f"b{each['bits']}" if each["format"] == "any" else each["format"],
        }
        for each in form["operands"]
    ]
    implicit = (
        f"Also {key}s {_codes(named)}." for key in ("read", "write") if (named := form[f"implicit_{key}s"])
    )
    return _joined(tables.render(rows, list(rows[0]), "md") if rows else "", " ".join(implicit))


def _value_text(value: Value) -> str:
    from analyzer.asm.model import Constant, Label, RegisterList

    if isinstance(value, RegisterList):
        return ", ".join(map(str, value.registers))
    if isinstance(value, Label):
        return value.name or f"{value.address:#x}"
    if isinstance(value, Constant):
        return "off" if value.kind == "off" else f"{value.value:#x} ({value.kind})"
    return str(value)


def _properties(data: Mapping[str, Any]) -> str:
    named = {
        "Properties": data["properties"],
        "Classes": data["classes"],
        "Category": [data["coexec"]] * bool(data["coexec"]),
    }
    return _joined(*(f"**{title}** {_codes(values)}" for title, values in named.items() if values))


def _hazards(database: Database) -> Iterator[dict[str, str]]:
    """The rows of the tables that name one of its classes, with a place that it has."""
    classes = {row[1] for name in ("variant_class", "operation_class") for row in database.rows(name)}
    places = {"-", "hwreg", *(row[1] for row in database.rows("place_role"))}
    passes = {row[2] for row in database.rows("op_passes")}
    rows = [(*row[:4], f"{row[4]} wait states", row[5]) for row in database.rows("wait_states") if row[4]]
    rows += [(*row[:4], row[7], row[8]) for row in database.rows("alu_hazard")]
    for row in database.rows("matrix_wait_states"):
        by_passes = dict(zip((2, 4, 8, 16), row[4:8], strict=True))
        own = [wait for count, wait in by_passes.items() if count in passes and row[0] in classes]
        if any(waits := own or list(by_passes.values())):
            span = " to ".join(map(str, sorted({min(waits), max(waits)})))
            rows.append((*row[:4], f"{span} wait states", row[8]))
    for is_first in (True, False):
        for first, first_place, second, second_place, needs, severity in sorted(rows):
            own_class, own_place = (first, first_place) if is_first else (second, second_place)
            other, other_place = (second, second_place) if is_first else (first, first_place)
            if own_class in classes and own_place in places:
                yield {
                    "With": f"{'a later' if is_first else 'an earlier'} {other}",
                    "If": "always" if own_place == "-" else f"this {own_place} overlaps its {other_place}",
                    "Put between": re.sub("^1 wait states", "1 wait state", str(needs)),
                    "Severity": str(severity),
                }


def _codes(values: Sequence[object]) -> str:
    return ", ".join(f"`{each}`" for each in values)


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))

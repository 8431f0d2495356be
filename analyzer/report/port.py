"""The entries of a diff that bear on one kernel."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from analyzer.asm.model import Module, Operation
from analyzer.diff.isa_diff import Diff, Entry

_OUTPUT_MODIFIERS = ("clamp", "omod")


class Use(NamedTuple):
    """The lines that need attention, and what they use that does not carry over."""

    lines: list[int]
    notes: list[str]


def uses_in(module: Module, diff: Diff) -> dict[Entry, Use]:
    """An instruction that is the same counts only where it is written with something that is not."""
    entries = {entry.left: entry for entry in diff.entries}
    found: dict[Entry, tuple[set[int], set[str]]] = {}
    for instruction in module.instructions:
        first = instruction.operation
        for operation in filter(None, (first, first and first.partner)):
            if entry := entries.get(operation.variant.mnemonic):
                notes = list(_obstacles(operation, entry, diff))
                if notes or (entry.verdict != "same" and not _is_spared(operation, entry, diff)):
                    lines, known = found.setdefault(entry, (set(), set()))
                    lines.add(instruction.location.line)
                    known.update(notes)
    return {
        entry: Use(sorted(found[entry][0]), sorted(found[entry][1]))
        for entry in diff.entries
        if entry in found
    }


def _is_spared(operation: Operation, entry: Entry, diff: Diff) -> bool:
    """Whether the instruction keeps its name, and changed only in other variants than this."""
    if entry.verdict != "changed" or entry.left != entry.right:
        return False
    key = (str(entry.left), str(entry.right), operation.variant.name)
    compared, differing = (
        diff.database.relation(name).lookup((0, 1, 2), key) for name in ("faces", "differs")
    )
    return bool(compared) and not differing


def _obstacles(operation: Operation, entry: Entry, diff: Diff) -> Iterator[str]:
    variant = operation.variant
    if not entry.right or not (theirs := diff.right.facts.exporter.variants(entry.right)):
        return
    written = sorted(name for name, value in operation.modifiers.items() if value)
    alike = [each for each in theirs if each.flavour == variant.flavour]
    if not alike:
        yield f"the right has no {variant.flavour} form"
    elif lacking := [name for name in written if not any(name in each.modifiers for each in alike)]:
        yield f"the right has no modifier {', '.join(lacking)}"
    if variant.flavour in ("dpp", "dpp8") and alike and diff.left.target.family != diff.right.target.family:
        yield "DPP's controls are not compared"
    if entry[:2] in diff.database.rows("output_modifiers_differ"):
        yield from (f"{name} acts differently" for name in _OUTPUT_MODIFIERS if name in written)

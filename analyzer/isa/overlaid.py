"""Refuses what overlays say of instructions where it is not consistent."""

from __future__ import annotations

from collections.abc import Sequence

from analyzer.errors import InputError, did_you_mean
from analyzer.isa.opcodes.catalog import Catalog, load_catalog
from analyzer.isa.sources.pseudocode_files import Entry
from analyzer.isa.targets import all_targets
from analyzer.knowledge.folders import Knowledge, Row, display_path, is_shipped


def check_entries(entries: Sequence[Entry], catalog: Catalog, knowledge: Knowledge) -> None:
    """Refuse an overlay's pseudocode if it names no instruction, or if more of a user's hides it."""
    files = {display_path(path) for path in knowledge.files("facts/**/*.pseudo") if not is_shipped(path)}
    earlier: dict[tuple[str, str, str], Entry] = {}
    for entry in (each for each in entries if each.location.file in files):
        names = [entry.heading.partition("(")[0].strip()]
        if entry.kind == "instruction":
            names = [name for name in catalog.mnemonics if entry.applied_to(name)]
            _refuse_unknown(entry, bool(names), catalog, knowledge)
        for name in names:
            other = earlier.setdefault((entry.kind, name, entry.tags.get("flavour", "")), entry)
            is_refinement = other.location.file == entry.location.file and other.heading != entry.heading
            if other is not entry and not is_refinement and _meaning(other) != _meaning(entry):
                cause = (
                    f"this text of {name} for {catalog.target.name} conflicts with that at {other.location}"
                )
                raise InputError(cause, entry.location)


def _meaning(entry: Entry) -> tuple[list[str], str | None]:
    return entry.source.text.split(), entry.tags.get("same")


def _refuse_unknown(entry: Entry, applies_here: bool, catalog: Catalog, knowledge: Knowledge) -> None:
    """An entry for several targets need only fit one of them."""
    unknown = [name for name in entry.exact_names() if name not in catalog]
    if applies_here and not unknown:
        return
    row = Row({"targets": entry.tags.get("targets", "all")}, entry.location)
    catalogs = [load_catalog(target, knowledge) for target in all_targets(knowledge) if target.selects(row)]
    for name in unknown:
        if not any(name in each for each in catalogs):
            meant = catalog.resolve(name)
            hint = (
                f"; {catalog.target.name} calls it {meant}"
                if meant
                else did_you_mean(name, catalog.mnemonics)
            )
            advice = "" if meant else " A new one needs a row in facts/extra_opcodes.tsv"
            raise InputError(f"there is no instruction {name}{hint or '.'}{advice}", entry.location)
    if not any(entry.applied_to(name) for each in catalogs for name in each.mnemonics):
        raise InputError(f"no instruction matches {entry.heading}", entry.location)

"""The instruction sets that the tool knows, from facts/opcodes/targets.tsv."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from analyzer.errors import InputError, did_you_mean
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge, Row

DEFAULT_TARGET = "cdna4"

_COLUMNS = ("name", "aliases", "base", "tinygrad", "family", "waves", "processor")


@dataclass(frozen=True)
class Target:
    name: str
    aliases: tuple[str, ...]
    base: str | None  # The target that this one is derived from.
    tinygrad: str
    family: str
    waves: tuple[int, ...]  # The default first.
    processor: str  # LLVM's -mcpu.
    labels: tuple[str, ...]  # Its name, its bases, its family and `all`: the most specific first.
    known_labels: frozenset[str] = field(compare=False, repr=False)

    @property
    def default_wave(self) -> int:
        return self.waves[0]

    def selects(self, row: Row) -> bool:
        """Whether a row is for this target. In `cdna4 -cdna3`, the most specific label decides."""
        words = row["targets"].lower().split()
        for word in words:
            if word.removeprefix("-") not in self.known_labels:
                raise row.error(f"unknown target {word}{did_you_mean(word, self.known_labels)}")
        for label in self.labels:
            if "-" + label in words:
                return False
            if label in words:
                return True
        return False

    def rows(self, knowledge: Knowledge, table: str, columns: Sequence[str]) -> list[Row]:
        """The rows of a table that apply to this target."""
        return knowledge.selected(table, ("targets", *columns), self.selects)

    def size(self, knowledge: Knowledge, quantity: str) -> int:
        """A number from facts/isa/hardware_sizes.tsv."""
        rows = self.rows(knowledge, "hardware_sizes", ("quantity", "value"))
        return [row.number("value") for row in rows if row["quantity"] == quantity][-1]


def find_target(name: str, knowledge: Knowledge = NO_OVERLAYS) -> Target:
    """The target with this name or alias, in any letter case."""
    by_name = {known: target for target in all_targets(knowledge) for known in (target.name, *target.aliases)}
    wanted = name.strip().lower()
    if wanted not in by_name:
        names = ", ".join(target.name for target in all_targets(knowledge))
        raise InputError(f"unknown ISA {name!r} (known: {names}){did_you_mean(wanted, by_name)}")
    return by_name[wanted]


@lru_cache(maxsize=8)
def all_targets(knowledge: Knowledge = NO_OVERLAYS) -> tuple[Target, ...]:
    """In the order of the table, shipped ones first."""
    rows = knowledge.table("targets", _COLUMNS)
    known = frozenset(
        {"all", *(row[column].lower() for row in rows for column in ("name", "family"))} - {"-"}
    )
    targets: dict[str, Target] = {}
    owners: dict[str, Row] = {}
    for row in rows:
        target = _target(row, targets, known)
        for name in (target.name, *target.aliases):
            if owners.setdefault(name, row) is not row:
                raise row.error(f"{name} is already a target, at {owners[name].location}")
        targets[target.name] = target
    return tuple(targets.values())


def _target(row: Row, earlier: dict[str, Target], known: frozenset[str]) -> Target:
    name, base_name = row["name"].lower(), row["base"].lower()
    base = earlier.get(base_name)
    if base is None and base_name != "-":
        raise row.error(f"the base {base_name} is not an earlier target{did_you_mean(base_name, earlier)}")

    def cell(column: str) -> str:
        """A derived target has its base's value where its own cell is `-`."""
        if row[column] != "-":
            return row[column].lower()
        if base is None:
            raise row.error(f"a target with no base needs a value in column {column}")
        return " ".join(map(str, base.waves)) if column == "waves" else str(getattr(base, column))

    waves = cell("waves").split()
    if not waves or not set(waves) <= {"32", "64"}:
        raise row.error("column waves lists the wave sizes, 32 or 64, the default first")
    return Target(
        name=name,
        aliases=tuple(alias.lower() for alias in row.words("aliases")),
        base=base.name if base else None,
        tinygrad=cell("tinygrad"),
        family=cell("family"),
        waves=tuple(map(int, waves)),
        processor=cell("processor"),
        labels=(name, *base.labels) if base else (name, cell("family"), "all"),
        known_labels=known,
    )

"""The instruction sets that the tool knows, from facts/opcodes/targets.tsv."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from analyzer.errors import InputError, ProcessorError, did_you_mean
from analyzer.knowledge.folders import NO_OVERLAYS, SHIPPED, Knowledge, Row, read_table
from analyzer.knowledge.overlays import warn_once

DEFAULT_TARGET = next(read_table(SHIPPED / "facts/opcodes/targets.tsv", ("name",)))["name"]

_COLUMNS = ("name", "aliases", "base", "tinygrad", "family", "waves", "processor")
_FEATURES = "target_id_features", ("feature", "changes_instructions", "on_chips")
_TRIPLE = re.compile(r"^amdg[\w.]+-amd-\w+-\w*-")
_CHIP = re.compile(r"gfx[\w-]+|[cr]dna\d(\.\d)?")


@dataclass(frozen=True)
class Target:
    name: str
    aliases: tuple[str, ...]
    base: str | None  # The target that this one is derived from.
    tinygrad: str  # Its lists. Only the first gives opcodes; the rest lend operands and text.
    family: str
    waves: tuple[int, ...]  # The default first.
    processor: str  # LLVM's -mcpu.
    # The most specific first: features such as `sramecc+`, a generic processor, its name, its bases, its
    # family and `all`.
    labels: tuple[str, ...]
    known_labels: frozenset[str] = field(compare=False, repr=False)
    # Those that its id turned on or off. Only the ones in `labels` make it another instruction set.
    features: Mapping[str, bool] = field(default_factory=dict, compare=False)
    alias: str = field(default="", compare=False)  # The one that it was found by, such as gfx1151.
    # Its labels that an overlay has taken from a shipped target, whose rows are therefore not for it.
    taken: frozenset[str] = frozenset()
    takes_all_examples: bool = field(default=True, compare=False)

    @property
    def root(self) -> str:
        """The target with no base that it is derived from, or its own name."""
        return self.labels[-3]

    @property
    def id(self) -> str:
        """The shortest name that `find_target` takes for this instruction set."""
        own = self.labels[: self.labels.index(self.name)]
        name = next(filter(_is_generic, own), self.name)
        return ":".join([name, *(label for label in own if label != name)])

    @property
    def settings(self) -> str:
        """Its features as the end of a target id."""
        return "".join(f":{name}{'-+'[is_on]}" for name, is_on in sorted(self.features.items()))

    def features_on_chips(self, knowledge: Knowledge) -> dict[str, bool]:
        rows = self.rows(knowledge, *_FEATURES)
        return {row["feature"]: row["on_chips"] == "on" for row in rows if row["on_chips"] != "-"}

    def with_features(self, features: Mapping[str, bool], knowledge: Knowledge) -> Target:
        """Where this target already sets a feature, that stands."""
        features = {**features, **self.features}
        labels = [
            f"{row['feature']}+"
            for row in self.rows(knowledge, *_FEATURES)
            if features.get(row["feature"]) and row["changes_instructions"] == "yes"
        ]
        return replace(self, features=features, labels=tuple(dict.fromkeys([*labels, *self.labels])))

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
            if row.is_shipped and label in self.taken:
                continue
            if "-" + label in words:
                return False
            if label in words:
                return True
        return False

    def rows(self, knowledge: Knowledge, table: str, columns: Sequence[str]) -> list[Row]:
        """The rows of a table that apply to this target."""
        return knowledge.selected(table, ("targets", *columns), self.selects)

    @lru_cache(maxsize=256)  # noqa: B019 - there are few targets.
    def size(self, knowledge: Knowledge, quantity: str) -> int:
        """A number from facts/isa/hardware_sizes.tsv."""
        rows = self.rows(knowledge, "hardware_sizes", ("quantity", "value"))
        return [row.number("value") for row in rows if row["quantity"] == quantity][-1]


def find_target(name: str, knowledge: Knowledge = NO_OVERLAYS) -> Target:
    """The target with this name, alias or target id, such as `gfx942:xnack-`, in any letter case."""
    by_name = {known: target for target in all_targets(knowledge) for known in (target.name, *target.aliases)}
    wanted, *settings = _TRIPLE.sub("", name.strip().lower()).split(":")
    if wanted not in by_name:
        names = ", ".join(target.name for target in all_targets(knowledge))
        if wanted in processors(knowledge).values():
            raise ProcessorError(
                f"unknown ISA {name!r}: the processor {wanted} is not supported (known: {names})"
            )
        # A chip with a similar name has other hazards.
        hint = "" if names_a_chip(wanted) else did_you_mean(wanted, by_name)
        raise InputError(f"unknown ISA {name!r} (known: {names}){hint}")
    target, features = by_name[wanted], dict[str, bool]()
    if wanted in target.aliases:
        target = replace(target, alias=wanted)
    if _is_generic(wanted):
        target = replace(target, labels=(wanted, *target.labels))
    if not settings:
        return target
    known = [row["feature"] + sign for row in target.rows(knowledge, *_FEATURES) for sign in "+-"]
    for setting in settings:
        if setting not in known:
            raise InputError(f"{wanted} has no feature {setting!r:.40} (known: {', '.join(known) or 'none'})")
        if features.setdefault(setting[:-1], setting[-1] == "+") != (setting[-1] == "+"):
            raise InputError(f"the target id turns {setting[:-1]} both on and off")
    return target.with_features(features, knowledge)


@lru_cache(maxsize=8)
def all_targets(knowledge: Knowledge = NO_OVERLAYS) -> tuple[Target, ...]:
    """In the order of the table, shipped ones first."""
    rows = knowledge.table("targets", _COLUMNS)
    known = frozenset(
        {"all", *(row[column].lower() for row in rows for column in ("name", "family"))} - {"-"}
    )
    known |= {
        f"{row['feature']}+" for row in knowledge.table(*_FEATURES) if row["changes_instructions"] == "yes"
    }
    known |= {alias for row in rows for alias in row["aliases"].lower().split() if _is_generic(alias)}
    targets: dict[str, Target] = {}
    owners: dict[str, Row] = {}
    for row in rows:
        target = _target(row, targets, known)
        for name in (target.name, *target.aliases):
            if (owner := owners.get(name, row)) is not row:
                if row.is_shipped or not owner.is_shipped or not _give_up(targets, owner, name, target):
                    raise row.error(f"{name} is already a target, at {owner.location}")
                warn_once(f"{row.location}: this {name} hides the one that is shipped; remove it to use that")
                target = replace(target, taken=target.taken | {name})
            owners[name] = row
        targets[target.name] = target
    return tuple(targets.values())


def _give_up(targets: dict[str, Target], owner: Row, name: str, taker: Target) -> bool:
    """An overlay may be older than a shipped target. It keeps its own, unless others are built on ours."""
    ours = targets.get(owner["name"])
    if any(each.base == owner["name"] for each in (*targets.values(), taker)):
        return False
    if ours and name == ours.name:
        del targets[name]
    elif ours:
        targets[ours.name] = replace(ours, aliases=tuple(each for each in ours.aliases if each != name))
    return True


@lru_cache(maxsize=4)
def processors(knowledge: Knowledge) -> dict[int, str]:
    """All of LLVM's, by their code in an ELF header."""
    rows = knowledge.table("elf_processors", ("code", "processor"))
    return {row.number("code"): row["processor"] for row in rows}


def names_a_chip(name: str) -> bool:
    return bool(_CHIP.fullmatch(name))


def _is_generic(name: str) -> bool:
    """Code for such a processor runs on several chips, so tables can give it the hazards of all."""
    return name.endswith("-generic")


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
        takes_all_examples=row.cells.get("examples") != "named",
        taken=base.taken if base else frozenset(),
    )

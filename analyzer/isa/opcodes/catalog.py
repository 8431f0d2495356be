"""Which opcodes a target has: AMD's list, as changed by the tables in facts/opcodes/."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from analyzer.errors import did_you_mean
from analyzer.isa.opcodes.variant_tables import Opcode, VariantTables, format_bits
from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.patterns import expand_braces, matcher, pattern_words
from analyzer.isa.sources.tinygrad_source import Field, Listed, load_source
from analyzer.isa.targets import Target, find_target
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge, Row

# What the assembler takes after a mnemonic to choose a form, the longest first.
SUFFIXES = ("_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa")

_SHORT_ENCODINGS = ("vop1", "vop2", "vopc", "vintrp")
_AS_LISTED = "="


class _Entry(NamedTuple):
    opcode: int
    size: int
    listed: Sequence[Listed]  # The forms of it in AMD's lists, the nearest first.
    fields: tuple[Field, ...] | None = None  # None where they are those of AMD's list.


class Catalog:
    def __init__(self, target: Target, knowledge: Knowledge) -> None:
        self.target = target
        self._knowledge = knowledge
        self._alias_rows = target.rows(knowledge, "opcode_aliases", ("alias", "mnemonic", "used_by"))
        self._groups = {
            group: (row["encoding"], row.number("bytes"))
            for row in target.rows(knowledge, "encodings", ("encoding", "groups", "bytes"))
            for group in row.words("groups")
        }
        spellings = knowledge.table("field_names", ("field", "names"))
        self._field_names = tuple((name, row["field"]) for row in spellings for name in row.words("names"))
        self._entries: dict[str, dict[str, _Entry]] = {}
        self.variants = cache(self._variants)
        self._add_listed()
        self._add_extra()
        self._remove_absent()
        self.mnemonics: tuple[str, ...] = tuple(sorted(self._entries))

    def __contains__(self, mnemonic: object) -> bool:
        return mnemonic in self._entries

    def resolve(self, name: str) -> str | None:
        """The mnemonic that the assembler takes `name` for: any case, with a suffix, or an alias."""
        stem = split_suffix(name.strip().lower())[0]
        return stem if stem in self._entries else self.aliases.get(stem)

    def manual_text(self, mnemonic: str) -> str | None:
        """AMD's pseudocode, from any form that has it."""
        listed = (each for entry in self._entries[mnemonic].values() for each in entry.listed)
        return next(filter(None, (each.source.pseudocode(each) for each in listed)), None)

    def group_of(self, variant: Variant) -> str:
        """AMD's name for the variant's encoding on this target, such as `vbuffer`, in lower case."""
        entry = self._entries[variant.mnemonic][variant.encoding]
        groups = [group for group, kind in self._groups.items() if kind == (variant.encoding, entry.size)]
        listed = [each.group for each in entry.listed[:1] if each.group in self._groups]
        is_typed = variant.encoding == "mtbuf"
        return next(iter([each for each in listed if is_typed or each in groups] or groups)).lower()

    def _variants(self, mnemonic: str) -> tuple[Variant, ...]:
        """Short forms first, then by wave size (the default first), then by flavour (none first)."""
        return tuple(each for opcode in self._opcodes(mnemonic) for each in self._tables.variants(opcode))

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Other names, each with its mnemonic. A row can name an alias made by the rows above it."""
        names = {mnemonic: mnemonic for mnemonic in self._entries}
        for row in self._alias_rows:
            for alias, meant in _alias_pairs(row):
                head, star, tail = meant.partition("*")
                for name in (
                    [n for n in names if n.endswith(tail) and n.startswith(head)] if star else [meant]
                ):
                    if name in names:
                        stem = name[len(head) : len(name) - len(tail)]
                        names.setdefault(alias.replace("*", stem), names[name])
        return {name: mnemonic for name, mnemonic in names.items() if name != mnemonic}

    @cached_property
    def _tables(self) -> VariantTables:
        encodings = [row["encoding"] for row in self._knowledge.table("encodings", ("encoding",))]
        return VariantTables(self.target, self._knowledge, encodings)

    def _opcodes(self, mnemonic: str) -> Iterator[Opcode]:
        entries = self._entries[mnemonic]
        for encoding, entry in sorted(entries.items(), key=lambda item: item[0] == "vop3"):
            form = "plain" if len(entries) == 1 else "e64" if encoding == "vop3" else "e32"
            fields = entry.fields or next(
                (each.source.fields(each, self._field_names) for each in entry.listed), ()
            )
            yield Opcode(mnemonic, form, encoding, entry.opcode, entry.size, fields)

    def _add_listed(self) -> None:
        runs = self.target.rows(self._knowledge, "opcode_lists", ("encoding", "first", "long", "mnemonics"))
        for row in runs:
            for step, mnemonic in enumerate(_names(row, "mnemonics")):
                self._add(row, mnemonic, row["encoding"].lower(), row.number("first") + step)
                if row["long"] != "-":
                    self._add(row, mnemonic, "vop3", row.number("long") + step)
        for name, encoding, listed in () if runs else self._amds(self.target.tinygrad.split()[0]):
            entry = _Entry(listed.opcode, self._groups[listed.group][1], (listed,))
            self._entries.setdefault(name, {})[encoding] = entry

    def _amds(self, source: str) -> Iterator[tuple[str, str, Listed]]:
        """Each opcode of one of AMD's lists, with our names for it and for its encoding."""
        renamed = {
            alias: meant
            for row in self._alias_rows
            if row["used_by"] == "manual"
            for alias, meant in _alias_pairs(row)
        }
        rows = self._knowledge.table("encodings", ("encoding", "groups"))
        encodings = {group: row["encoding"] for row in rows for group in row.words("groups")}
        encodings |= {group: encoding for group, (encoding, _) in self._groups.items()}
        for listed in load_source(source).opcodes():
            # RDNA4 lists typed and untyped buffer opcodes as one group.
            encoding = "mtbuf" if listed.name.startswith("tbuffer_") else encodings[listed.group]
            yield renamed.get(listed.name, listed.name), encoding, listed

    @cached_property
    def _lendable(self) -> dict[str, dict[str, Listed]]:
        """By name and encoding, from the first of the target's lists that has the name."""
        found: dict[str, dict[str, Listed]] = {}
        for source in self.target.tinygrad.split():
            own: dict[str, dict[str, Listed]] = {}
            for name, encoding, listed in self._amds(source):
                own.setdefault(name, {})[encoding] = listed
            found = own | found
        return found

    def _borrowed(self, mnemonic: str, encoding: str) -> list[Listed]:
        """Failing its own name, by that which it has on the target that this one is derived from."""
        if mnemonic not in self._lendable and self.target.base:
            root = load_catalog(find_target(self.target.root, self._knowledge), self._knowledge)
            mnemonic = root.resolve(mnemonic) or mnemonic
        forms = self._lendable.get(mnemonic, {})
        return [forms[name] for name in sorted(forms, key=lambda name: name != encoding)]

    def _add_extra(self) -> None:
        columns = ("mnemonic", "encoding", "opcode", "fields")
        for row in self.target.rows(self._knowledge, "extra_opcodes", columns):
            fields = None if row["fields"] == _AS_LISTED else tuple(_fields(row))
            names = _names(row, "mnemonic") if set(row["mnemonic"]) & set(" {") else [row["mnemonic"].lower()]
            for step, mnemonic in enumerate(names):
                self._add(row, mnemonic, row["encoding"].lower(), row.number("opcode") + step, fields)

    def _add(
        self, row: Row, mnemonic: str, kind: str, number: int, fields: tuple[Field, ...] | None = None
    ) -> None:
        """`kind` is an encoding or one of its groups. With no `fields`, AMD's lists must have the opcode."""
        if kind not in self._kinds:
            raise row.error(f"{self.target.name} has no encoding {kind}{did_you_mean(kind, self._kinds)}")
        if not mnemonic.isidentifier() or split_suffix(mnemonic)[1]:
            raise row.error(f"{mnemonic!r} cannot be a mnemonic")
        encoding, size = self._kinds[kind]
        entries = self._entries.setdefault(mnemonic, {})
        listed = entries[encoding].listed if encoding in entries else ()
        if fields is None and not (listed := self._borrowed(mnemonic, encoding)):
            raise row.error(f"AMD's lists have no {mnemonic}, so it needs its fields in extra_opcodes")
        entries[encoding] = _Entry(number, size, listed, fields)
        if len(entries) > 1 and not any(set(entries) == {short, "vop3"} for short in _SHORT_ENCODINGS):
            raise row.error(f"{mnemonic} cannot have all of the encodings {', '.join(entries)}")

    @cached_property
    def _kinds(self) -> dict[str, tuple[str, int]]:
        by_group = {group.lower(): kind for group, kind in self._groups.items()}
        return by_group | {kind[0]: kind for kind in reversed(self._groups.values())}

    def _remove_absent(self) -> None:
        for row in self.target.rows(self._knowledge, "absent_opcodes", ("encodings", "mnemonics")):
            is_absent = matcher(row, "encodings")
            for mnemonic in list(filter(matcher(row, "mnemonics"), self._entries)):
                entries = self._entries.pop(mnemonic)
                if kept := {name: entry for name, entry in entries.items() if not is_absent(name)}:
                    self._entries[mnemonic] = kept


@lru_cache(maxsize=16)
def load_catalog(target: Target, knowledge: Knowledge = NO_OVERLAYS) -> Catalog:
    return Catalog(target, knowledge)


def split_suffix(name: str) -> tuple[str, str]:
    """`v_mov_b32_e32` as `v_mov_b32` and `_e32`."""
    suffix = next((suffix for suffix in SUFFIXES if name.endswith(suffix)), "")
    return name.removesuffix(suffix), suffix


def _names(row: Row, column: str) -> list[str]:
    return [name for word in pattern_words(row, column) for name in expand_braces(word)]


def _alias_pairs(row: Row) -> list[tuple[str, str]]:
    aliases, meant = _names(row, "alias"), _names(row, "mnemonic")
    if len(aliases) != len(meant):
        raise row.error(f"the row has {len(aliases)} aliases for {len(meant)} mnemonics")
    return list(zip(aliases, meant, strict=True))


def _fields(row: Row) -> Iterator[Field]:
    for word in row.words("fields"):
        name, _, format = word.lower().partition(":")
        bits = 64 if format == "mask" else format_bits(format)
        if not bits:
            raise row.error(f"cannot read the field {word}: write NAME:FORMAT, as in src0:f32")
        yield Field(name, format, bits)

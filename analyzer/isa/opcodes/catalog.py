"""Which opcodes a target has: AMD's list, as changed by the tables in facts/opcodes/."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from analyzer.errors import did_you_mean
from analyzer.isa.opcodes.variant_tables import Opcode, VariantTables, format_bits
from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.patterns import expand_braces, matcher, pattern_words
from analyzer.isa.sources.tinygrad_source import Field, Listed, load_source
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge, Row

# What the assembler takes after a mnemonic to choose a form, the longest first.
SUFFIXES = ("_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa")

_SHORT_ENCODINGS = ("vop1", "vop2", "vopc")


class _Entry(NamedTuple):
    opcode: int
    size: int
    listed: Listed | None
    fields: tuple[Field, ...] | None = None  # None where they are those of AMD's list.


class Catalog:
    def __init__(self, target: Target, knowledge: Knowledge) -> None:
        self.target = target
        self._knowledge = knowledge
        self._source = load_source(target.tinygrad)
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
        listed = (entry.listed for entry in self._entries[mnemonic].values() if entry.listed)
        return next(filter(None, map(self._source.pseudocode, listed)), None)

    def group_of(self, variant: Variant) -> str:
        """AMD's name for the variant's encoding on this target, such as `vbuffer`, in lower case."""
        listed = self._entries[variant.mnemonic][variant.encoding].listed
        groups = (group for group, (encoding, _) in self._groups.items() if encoding == variant.encoding)
        return (listed.group if listed else next(groups)).lower()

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
            fields = entry.fields or (entry.listed and self._source.fields(entry.listed, self._field_names))
            yield Opcode(mnemonic, form, encoding, entry.opcode, entry.size, fields or ())

    def _add_listed(self) -> None:
        renamed = {
            alias: meant
            for row in self._alias_rows
            if row["used_by"] == "manual"
            for alias, meant in _alias_pairs(row)
        }
        for listed in self._source.opcodes():
            encoding, size = self._groups[listed.group]
            name = listed.name
            if name.startswith("tbuffer_"):  # RDNA4 lists typed and untyped buffer opcodes as one group.
                encoding = "mtbuf"
            entry = _Entry(listed.opcode, size, listed)
            self._entries.setdefault(renamed.get(name, name), {})[encoding] = entry

    def _add_extra(self) -> None:
        sizes = dict(reversed(self._groups.values()))
        columns = ("mnemonic", "encoding", "opcode", "fields")
        for row in self.target.rows(self._knowledge, "extra_opcodes", columns):
            mnemonic, encoding = row["mnemonic"].lower(), row["encoding"].lower()
            if encoding not in sizes:
                raise row.error(
                    f"{self.target.name} has no encoding {encoding}{did_you_mean(encoding, sizes)}"
                )
            if not mnemonic.isidentifier() or split_suffix(mnemonic)[1]:
                raise row.error(f"{mnemonic!r} cannot be a mnemonic")
            entries = self._entries.setdefault(mnemonic, {})
            listed = entries[encoding].listed if encoding in entries else None
            entries[encoding] = _Entry(row.number("opcode"), sizes[encoding], listed, tuple(_fields(row)))
            if len(entries) > 1 and not any(set(entries) == {short, "vop3"} for short in _SHORT_ENCODINGS):
                raise row.error(f"{mnemonic} cannot have all of the encodings {', '.join(entries)}")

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


def _alias_pairs(row: Row) -> list[tuple[str, str]]:
    aliases, meant = (
        [name for word in pattern_words(row, column) for name in expand_braces(word)]
        for column in ("alias", "mnemonic")
    )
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

"""What each instruction of a target does: its text, its raw tree, and its bound tree for each variant."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from analyzer.errors import AnalyzerError, InputError, Location, did_you_mean
from analyzer.isa.binding.binder import Binder
from analyzer.isa.binding.enrichment import Enrichment
from analyzer.isa.binding.vocabulary import Vocabulary
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.overlaid import check_entries
from analyzer.isa.patterns import matcher
from analyzer.isa.sources.pseudocode_files import STEM, Entry, read_entries
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge
from analyzer.trees.desugar import desugar
from analyzer.trees.nodes import Block, Node, allow_deep_trees, assigns_pc
from analyzer.trees.parser import Source, parse
from analyzer.trees.printer import to_text
from analyzer.trees.typer import MAX_CALL_DEPTH, type_body
from analyzer.trees.types import TreeError


class NoSemanticsError(AnalyzerError):
    """The instruction has no tree."""


@dataclass(frozen=True)
class Text:
    """An instruction's pseudocode, and where it is from."""

    source: Source | None
    origin: str  # `manual`, `xml`, `added`, or one of pseudocode_files.REASONS.
    note: str = ""
    location: Location | None = None


@dataclass(frozen=True)
class Bound:
    variant: Variant | None
    body: Node
    is_vector: bool


class Semantics:
    """Trees in `given` take the place of the target's own, which then only supplies forms and functions."""

    def __init__(
        self, target: Target, knowledge: Knowledge, given: Mapping[str, Block] | None = None
    ) -> None:
        allow_deep_trees()
        self.target = target
        self.knowledge = knowledge
        self.catalog = load_catalog(target, knowledge)
        self._given = given or {}
        self._entries = read_entries(target, knowledge)
        if knowledge.overlays:
            check_entries(self._entries, self.catalog, knowledge)
        self._instructions = [entry for entry in reversed(self._entries) if entry.kind == "instruction"]
        self._models = {
            row["encoding"]: row["model"] for row in knowledge.table("encoding_units", ("encoding", "model"))
        }
        self._texts: dict[tuple[str, str], Text] = {}
        self._by_stem: dict[tuple[str | None, str], list[Entry]] = {}  # The last entry first.
        self._parsed: dict[str, Node] = {}
        self._desugared: dict[Node, Node] = {}
        self._typed: dict[tuple[Node, bool], Node] = {}
        self._bound: dict[Variant, Bound] = {}
        self._issued: dict[tuple[str, ...], Node | None] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.target, self.knowledge, self._entries, self._called_body)

    def on(self, target: Target) -> Semantics:
        """The same, for a target with other features."""
        return self if target == self.target else Semantics(target, self.knowledge, self._given)

    def giving(self, given: Mapping[str, Block]) -> Semantics:
        """The same with these trees given, sharing the work on functions. So they cannot call each other."""
        other = copy.copy(self)
        other.vocabulary, other._given = self.vocabulary, given
        other._texts, other._desugared, other._typed, other._bound = {}, {}, {}, {}
        return other

    def text(self, mnemonic: str, flavour: str = "") -> Text:
        if (mnemonic, flavour) not in self._texts:
            self._texts[mnemonic, flavour] = self._find_text(mnemonic, flavour, 0)
        return self._texts[mnemonic, flavour]

    def raw(self, mnemonic: str) -> Block | None:
        if given := self._given.get(mnemonic):
            return None if given.is_empty else given
        if not (source := self.text(mnemonic).source):
            return None
        body = self._parse(source)
        model = self._models.get(self.catalog.variants(mnemonic)[0].encoding, "unknown")
        return Block(mnemonic, "branch" if model == "scalar" and assigns_pc(body) else model, body)

    def bound(self, variant: Variant) -> Bound:
        if variant not in self._bound:
            is_vector = self._models.get(variant.encoding) == "vector"
            self._bound[variant] = Bound(variant, self._bind(variant.mnemonic, variant), is_vector)
        return self._bound[variant]

    def bound_without_form(self, mnemonic: str) -> Bound:
        """A given tree with its operands left generic."""
        return Bound(None, self._bind(mnemonic, None), self._given[mnemonic].model == "vector")

    def issue(self, variant: Variant) -> Node | None:
        """The tree of the last `@issue` entry that names the variant's mnemonic, encoding or model."""
        names = (variant.mnemonic, variant.encoding, self._models.get(variant.encoding, ""))
        if names not in self._issued:
            trees = (tree for pattern, tree in self.issue_trees[::-1] if any(map(pattern.fullmatch, names)))
            self._issued[names] = next(trees, None)
        return self._issued[names]

    @cached_property
    def issue_trees(self) -> list[tuple[re.Pattern[str], Node]]:
        trees = []
        for entry in (each for each in self._entries if each.kind == "issue"):
            try:
                body = Binder(self.vocabulary.names, None).bind(desugar(parse(entry.source)))
                tree = type_body(body, self.vocabulary)
            except TreeError as error:
                raise entry.source.error_at(error.node, str(error)) from None
            trees += [(pattern, tree) for pattern in entry.patterns]
        return trees

    def _find_text(self, mnemonic: str, flavour: str, depth: int) -> Text:
        if flavour:
            entry = self._entry_for(mnemonic, flavour)
            return self._entry_text(entry, depth) if entry else self.text(mnemonic)
        if given := self._given.get(mnemonic):
            if given.is_empty:
                return Text(None, "none", "the semantics file has only a stub", given.location)
            return Text(Source(to_text(given.body), given.location.file), "xml", "", given.location)
        if entry := self._entry_for(mnemonic, None):
            return self._entry_text(entry, depth)
        if text := self.catalog.manual_text(mnemonic):
            return Text(Source(text, f"<AMD's text of {mnemonic}>"), "manual")
        return Text(None, "none", "neither AMD's manual nor facts/ has pseudocode for it")

    def _entry_for(self, mnemonic: str, flavour: str | None) -> Entry | None:
        key = (flavour, mnemonic[:STEM])
        if key not in self._by_stem:
            # A mistake in a pattern shows, whichever instruction is asked for.
            entries = (each for each in self._instructions if each.patterns and key[1].startswith(each.stems))
            self._by_stem[key] = [each for each in entries if each.tags.get("flavour") == flavour]
        return next(filter(None, (each.applied_to(mnemonic) for each in self._by_stem[key])), None)

    def _entry_text(self, entry: Entry, depth: int) -> Text:
        origin, note = entry.reason
        source = None if origin == "none" else entry.source
        if other := entry.tags.get("same", "").lower():
            if other not in self.catalog or depth == MAX_CALL_DEPTH:
                cause = "leads back to itself" if other in self.catalog else "is not an instruction"
                raise InputError(
                    f"{other} {cause}{did_you_mean(other, self.catalog.mnemonics)}", entry.location
                )
            source = self._find_text(other, "", depth + 1).source
        elif source and not source.text.strip():
            raise InputError("this entry needs pseudocode, @same or @none", entry.location)
        return Text(source, origin, note, entry.location)

    def _parse(self, source: Source) -> Node:
        if source.text not in self._parsed:
            self._parsed[source.text] = parse(source)
        return self._parsed[source.text]

    def _called_body(self, name: str) -> Node | None:
        block = self.raw(name) if name in self.catalog or name in self._given else None
        return block.body if block else None

    def _bind(self, mnemonic: str, variant: Variant | None) -> Node:
        text = self.text(mnemonic, variant.flavour if variant else "")
        if not text.source:
            raise NoSemanticsError(f"{mnemonic} has no semantics: {text.note}")
        is_foreign = text.origin == "xml"
        raw = self._given[mnemonic].body if is_foreign else self._parse(text.source)
        if raw not in self._desugared:
            self._desugared[raw] = desugar(raw)
        body, names = self._desugared[raw], self.vocabulary.names
        try:
            if variant:
                body = self._enrichment.bind(body, variant, self.unmodified(mnemonic))
            else:
                body = Binder(names, None).bind_body(body)
            if (body, is_foreign) not in self._typed:
                self._typed[body, is_foreign] = type_body(body, self.vocabulary, lenient=is_foreign)
        except TreeError as error:
            if is_foreign:
                raise InputError(f"in {mnemonic}: {error}", text.location) from None
            raise text.source.error_at(error.node, str(error)) from None
        return self._typed[body, is_foreign]

    @cached_property
    def _enrichment(self) -> Enrichment:
        wrappers = (entry for entry in self._entries if entry.kind == "wrapper")
        return Enrichment(
            self.vocabulary.names, {each.heading: desugar(parse(each.source)) for each in wrappers}
        )

    @cached_property
    def _exceptions(self) -> list[tuple[Callable[[str], object], list[str]]]:
        rows = self.target.rows(self.knowledge, "unmodified", ("mnemonics", "modifiers"))
        return [(matcher(row, "mnemonics"), row.words("modifiers")) for row in rows]

    def unmodified(self, mnemonic: str) -> frozenset[str]:
        return frozenset(name for matches, names in self._exceptions if matches(mnemonic) for name in names)


@lru_cache(maxsize=8)
def load_semantics(target: Target, knowledge: Knowledge = NO_OVERLAYS) -> Semantics:
    return Semantics(target, knowledge)

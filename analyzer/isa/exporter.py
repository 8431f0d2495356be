"""Makes the facts that facts/isa.dl declares. Only a run that finds nothing in the cache imports this."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from analyzer.errors import AnalyzerError, InputError, first_few
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.opcodes.variants import Variant, formless_name
from analyzer.isa.origin import GROUPS, Origin
from analyzer.trees.nodes import Block, Node
from analyzer.trees.tree_facts import TreeFacts

if TYPE_CHECKING:
    from analyzer.isa.semantics import Semantics
    from analyzer.trees.xml_reader import SemanticsFile

Tables = dict[str, list[Any]]

# How the names of shipped pseudocode start, in an error's location.
_SHIPPED = ("facts/", "<AMD")


class Exporter:
    """Has a method for each of `GROUPS`. `blocks` stand in for a semantics file."""

    def __init__(self, origin: Origin, blocks: Mapping[str, Block] | None = None) -> None:
        self.origin = origin
        self._blocks = blocks
        self.catalog = load_catalog(origin.target, origin.knowledge)

    @cached_property
    def semantics(self) -> Semantics:
        from analyzer.isa.semantics import Semantics, load_semantics

        if not self._file:
            return load_semantics(self.origin.target, self.origin.knowledge)
        given = {mnemonic: self._file.blocks[name] for mnemonic, name in self.given_names.items()}
        if self._blocks is not None:
            return load_semantics(self.origin.target, self.origin.knowledge).giving(given)
        return Semantics(self.origin.target, self.origin.knowledge, given)

    @cached_property
    def mnemonics(self) -> Sequence[str]:
        return sorted(self.given_names) if self._file else self.catalog.mnemonics

    def variants(self, mnemonic: str) -> Sequence[Variant]:
        return self.catalog.variants(mnemonic) if self.origin.has_forms and mnemonic in self.catalog else ()

    def names(self) -> Tables:
        target, known = self.origin.target, set(self.mnemonics)
        aliases = self.catalog.aliases if self.origin.has_forms else {}
        warnings = [str(warning) for warning in self._file.warnings] if self._file else []
        formless = [name for name in self.mnemonics if name not in self.catalog]
        if formless and self.origin.has_forms:
            names = first_few(formless, 5)
            warnings.append(f"{target.name} has no forms for {names}: only the trees are judged")
        return {
            "target": [(target.name,)] * self.origin.has_forms,
            "target_family": [(target.family,)] * self.origin.has_forms,
            "instruction": [(mnemonic,) for mnemonic in self.mnemonics],
            "alias": [pair for pair in aliases.items() if pair[1] in known and pair[0] not in known],
            "warnings": [(warning,) for warning in warnings],
        }

    def forms(self) -> Tables:
        tables: Tables = {name: [] for name in GROUPS["forms"]}
        for mnemonic in self.mnemonics:
            if not self.variants(mnemonic):
                tables["variant"].append((formless_name(mnemonic), mnemonic))
                tables["variant_flavour"].append((formless_name(mnemonic), ""))
            for variant in self.variants(mnemonic):
                name = variant.name
                tables["variant"].append((name, mnemonic))
                tables["variant_form"].append((name, variant.form))
                tables["variant_flavour"].append((name, variant.flavour))
                tables["variant_encoding"].append((name, variant.encoding))
                tables["variant_wave"].append((name, variant.wave))
        return tables

    def operands(self) -> Tables:
        operands = [(each.name, operand) for each in self._all_variants() for operand in each.operands]
        return {
            "variant_operand": [
                (name, each.name, each.direction, each.bits, each.format) for name, each in operands
            ],
            "operand_kind": [(name, each.name, kind) for name, each in operands for kind in each.kinds],
            "operand_fixed": [(name, each.name, each.fixed) for name, each in operands if each.fixed],
        }

    def modifiers(self) -> Tables:
        return {
            "variant_modifier": [
                (each.name, name) for each in self._all_variants() for name in each.modifiers
            ]
        }

    def codes(self) -> Tables:
        variants = self._all_variants()
        group_of = self.catalog.group_of
        return {"variant_code": [(each.name, group_of(each), each.opcode, each.size) for each in variants]}

    def behaviours(self) -> Tables:
        from analyzer.isa.behaviours.cases import export_cases

        return export_cases(self.semantics, filter(None, map(self.variants, self.mnemonics)))

    def trees(self) -> Tables:
        facts = TreeFacts()
        tables: Tables = {name: [] for name in GROUPS["trees"]}
        mnemonics = self.mnemonics if self.origin.only is None else self.origin.only
        for mnemonic in mnemonics:
            text = self.semantics.text(mnemonic)
            tables["text_origin"].append((mnemonic, text.origin))
            try:
                if not (block := self.semantics.raw(mnemonic)):
                    tables["no_tree"].append((mnemonic, text.note))
                    continue
                tables["tree"].append((mnemonic, facts.add(block.body)))
                tables["model"].append((mnemonic, block.model))
                if not self.origin.compat:
                    tables["variant_tree"] += [
                        (name, facts.add(body)) for name, body in self._bound(mnemonic)
                    ]
            except InputError as error:
                # A mistake in an overlay is the user's to mend. Others cost one instruction, which is listed.
                if text.origin != "xml" and not (error.location and error.location.file.startswith(_SHIPPED)):
                    raise
                tables["no_tree"].append((mnemonic, f"{error.location}: {error.cause}"))
                if text.origin == "xml":
                    tables["tree_warnings"].append((f"{error.location}: {error.cause}; it is not judged",))
            except AnalyzerError as error:
                tables["no_tree"].append((mnemonic, str(error)))
        if not self.origin.compat:
            variants = (variant for mnemonic in mnemonics for variant in self.variants(mnemonic))
            issued = ((each.name, self.semantics.issue(each)) for each in variants)
            tables["variant_issue"] = [(name, facts.add(tree)) for name, tree in issued if tree]
        return {**tables, **facts.rows, "nodes": list(_node_records(facts.nodes))}

    def _bound(self, mnemonic: str) -> list[tuple[str, Node]]:
        if variants := self.variants(mnemonic):
            return [(variant.name, self.semantics.bound(variant).body) for variant in variants]
        return [(formless_name(mnemonic), self.semantics.bound_without_form(mnemonic).body)]

    def _all_variants(self) -> list[Variant]:
        return [variant for mnemonic in self.mnemonics for variant in self.variants(mnemonic)]

    @cached_property
    def _file(self) -> SemanticsFile | None:
        if self.origin.semantics is None and self._blocks is None:
            return None
        from analyzer.trees.xml_reader import SemanticsFile, read_semantics

        path = self.origin.semantics
        return read_semantics(path) if path else SemanticsFile(dict(self._blocks or {}))

    @cached_property
    def given_names(self) -> dict[str, str]:
        """The file's name for each mnemonic, which may be an alias."""
        assert self._file
        aliases = self.catalog.aliases if self.origin.has_forms and not self.origin.compat else {}
        names = {name: name for name in self._file.blocks if name not in aliases}
        for name in self._file.blocks:
            if name in aliases:
                names[name if aliases[name] in names else aliases[name]] = name
        return names


def _node_records(nodes: Sequence[Node]) -> Iterator[tuple[object, ...]]:
    """Enough to make each node again, in the order of their numbers."""
    numbers = {node: number for number, node in enumerate(nodes)}
    for node in nodes:
        yield node.kind.value, [numbers[child] for child in node.children], node.value, node.type

"""amdisa's functions that add an encoding's modifiers to a block."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from analyzer.errors import InputError
from analyzer.isa.binding.binder import written_name
from analyzer.isa.binding.enrichment import Enrichment
from analyzer.isa.instruction_set import Isa
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.opcodes.variants import Operand, Variant
from analyzer.isa.targets import all_targets
from analyzer.sema.blocks import SemaBlock, inner_block, outer_node
from analyzer.sema.properties import chosen_isa
from analyzer.support.signatures import checked
from analyzer.trees.desugar import desugar
from analyzer.trees.nodes import Block, Kind, Node, Type, sequence
from analyzer.trees.types import TreeError
from analyzer.trees.upstream_enrich import enrich_as_upstream, is_named_to_return_nothing

_OF_SOURCES = frozenset({"neg", "abs"})
_MODIFIERS = _OF_SOURCES | {"omod", "clamp"}
_ROLES = {"D0": "dst", "D1": "sdst", "S0": "src0", "S1": "src1", "S2": "src2"}


@checked
def enrich_block(
    block: SemaBlock,
    enc_field_names: Collection[str] | None = None,
    *,
    compat: bool = False,
    isa: Isa | str | None = None,
) -> SemaBlock:
    """A new block that applies the modifiers among these fields, and drops data that is not returned."""
    inner, loaded = inner_block(block), chosen_isa(isa, compat)
    fields = frozenset([enc_field_names] if isinstance(enc_field_names, str) else enc_field_names or ())
    if block.is_empty or (block.enriched and not loaded.compat):
        return replace(block, enriched=True)
    if loaded.compat:
        body = enrich_as_upstream(inner, fields, loaded.knowledge).body
    else:
        body = _modified(inner, fields & _MODIFIERS, loaded)
    return replace(block, body=block.body if body is inner.body else outer_node(body), enriched=True)


@checked
def build_sema_block(
    instruction_name: str,
    xml_sema: SemaBlock | None,
    enc_field_names: Collection[str] | None = None,
    *,
    compat: bool = False,
    isa: Isa | str | None = None,
) -> SemaBlock | None:
    """The enriched block, or None for none or an empty one. As in amdisa, the block's own name counts."""
    if xml_sema is None or xml_sema.is_empty:
        return None
    return enrich_block(xml_sema, enc_field_names, compat=compat, isa=isa)


def _modified(block: Block, fields: frozenset[str], isa: Isa) -> Node:
    body = block.body
    if _returns_nothing(block.name, isa):
        body = _without_returned_data(body)
    if not fields:
        return body
    operands = tuple(_operands(body, fields))
    variant = Variant(block.name, "e64", "vop3", 0, isa.target.default_wave, "", 8, operands, fields)
    semantics = isa.semantics
    try:
        enrichment = Enrichment(semantics.vocabulary.names, {})
        return enrichment.bind(desugar(body), variant, semantics.unmodified(block.name))
    except TreeError as error:
        raise InputError(str(error), block.location) from None


def _returns_nothing(name: str, isa: Isa) -> bool:
    """By its operands on the first target that has it. Of another, only its name can tell."""
    for target in (isa.target, *all_targets(isa.knowledge)) if name.startswith("ds_") else ():
        if name in (catalog := load_catalog(target, isa.knowledge)):
            return catalog.variants(name)[0].operand("dst") is None
    return is_named_to_return_nothing(name.upper(), isa.knowledge)


def _without_returned_data(node: Node) -> Node:
    def returns(statement: Node) -> bool:
        return statement.kind is Kind.ASSIGN and any(
            each.value == "RETURN_DATA" for each in statement.children[0].walk()
        )

    if returns(node):
        return sequence()
    kept = (each for each in node.children if not (node.kind is Kind.SEQ and returns(each)))
    is_statement = node.kind in (Kind.SEQ, Kind.IF, Kind.FOR, Kind.WHILE, Kind.PRAGMA)
    return node.with_children(tuple(map(_without_returned_data, kept))) if is_statement else node


def _operands(body: Node, fields: frozenset[str]) -> Iterator[Operand]:
    """Each has the type that the text first gives to the whole of it. Only floats take `neg` and `abs`."""
    nodes = list(body.walk())
    written = {written_name(node) for node in nodes if node.kind is Kind.INSTOPERAND}
    casts = [node for node in nodes if node.kind is Kind.CAST]
    for name, role in _ROLES.items():
        if name in written or role != "sdst":  # A text may also name one by its register's number.
            types = (each.type for each in casts if written_name(each.children[0]) == name)
            type = next(filter(None, types), Type("B", 32))
            is_source = name[0] == "S"
            modifiers = fields & _OF_SOURCES if is_source and type.is_float else frozenset()
            direction = "in" if is_source else "out"
            yield Operand(role, direction, type.bits, str(type), frozenset({"vgpr"}), modifiers=modifiers)

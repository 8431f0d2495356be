"""Writes raw trees as semantics XML that reads back to the same trees."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from lxml import etree

from analyzer.errors import InputError
from analyzer.support.xmlfiles import Element
from analyzer.trees.nodes import STRING, Block, Kind, Node, allow_deep_trees, literal, sequence
from analyzer.trees.xml_types import write_type

SCHEMA_VERSION = "1.0.0"


def semantics_to_xml(blocks: Iterable[Block] | Mapping[str, Block]) -> bytes:
    allow_deep_trees()
    root = etree.Element("Spec")
    etree.SubElement(etree.SubElement(root, "Document"), "SchemaVersion").text = SCHEMA_VERSION
    instructions = etree.SubElement(etree.SubElement(root, "ISASemanticsExtension"), "Instructions")
    for block in blocks.values() if isinstance(blocks, Mapping) else blocks:
        instruction = etree.SubElement(instructions, "Instruction")
        try:
            etree.SubElement(instruction, "InstructionName").text = block.name.upper()
            _write_block(etree.SubElement(instruction, "InstructionSemantics"), block)
        except ValueError:
            raise InputError(f"{block.name!r} has a control character, which XML cannot hold") from None
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _write_block(parent: Element, block: Block) -> None:
    if block.model == "unknown" and block.body is sequence():
        etree.SubElement(parent, "op", type="")
    else:
        _write_node(parent, Node(Kind.PRAGMA, (literal(block.model, STRING), block.body)))


def _write_node(parent: Element, node: Node) -> None:
    if node.kind in (Kind.LIT, Kind.ID):
        element = etree.SubElement(parent, node.kind.value, val=node.value)
    elif node.kind is Kind.SEQ and node.value:
        element = etree.SubElement(parent, "op", type=node.value)
    else:
        element = etree.SubElement(parent, "op", type=node.kind.value)
    if node.kind is Kind.INSTOPERAND and node.value:
        element.set("role", node.value)
    for child in node.children:
        _write_node(element, child)
    if node.type:
        for holder in ("type", "ty") if node.kind is Kind.CAST else ("ty",):
            write_type(etree.SubElement(element, holder), node.type)

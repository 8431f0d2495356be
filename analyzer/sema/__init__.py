"""One instruction's tree as users hold it, and what the rules derive from it. The names are amdisa's."""

from analyzer.sema.blocks import ExecModel, SemaBlock, SemaNode, SemaNodeKind, SemaType, parse_block
from analyzer.sema.enrichment import build_sema_block, enrich_block
from analyzer.sema.properties import (
    InstructionProperty,
    PropertySummary,
    derive_properties,
    summarize_properties,
)

__all__ = [
    "ExecModel",
    "InstructionProperty",
    "PropertySummary",
    "SemaBlock",
    "SemaNode",
    "SemaNodeKind",
    "SemaType",
    "build_sema_block",
    "derive_properties",
    "enrich_block",
    "parse_block",
    "summarize_properties",
]

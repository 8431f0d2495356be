"""The SemaAST: its nodes, its two written forms (pseudocode and XML), and its types.

The public names are amdisa's. Those that need rules live in `analyzer.isa`, and load only when they are used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analyzer.isa.block_enrichment import build_sema_block, enrich_block
    from analyzer.isa.block_properties import (
        InstructionProperty,
        PropertySummary,
        derive_properties,
        summarize_properties,
    )
    from analyzer.sema.blocks import ExecModel, SemaBlock, SemaNode, SemaNodeKind, SemaType, parse_block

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

_MODULES = ("analyzer.sema.blocks", "analyzer.isa.block_properties", "analyzer.isa.block_enrichment")


def __getattr__(name: str) -> Any:
    for module in map(import_module, _MODULES if name in __all__ else ()):
        if hasattr(module, name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Datalog analysis of AMD GPU instruction sets and assembly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from analyzer.errors import AnalyzerError

if TYPE_CHECKING:
    from analyzer.diff.isa_diff import diff_isas
    from analyzer.isa.instruction_set import Isa
    from analyzer.isa.loading import load_isa
    from analyzer.kernel import Kernel, load_kernel, load_kernels

__all__ = ["AnalyzerError", "Isa", "Kernel", "diff_isas", "load_isa", "load_kernel", "load_kernels"]

# Imported on first use, so that each command loads only what it needs.
_MODULES = {
    "diff_isas": "analyzer.diff.isa_diff",
    "Isa": "analyzer.isa.instruction_set",
    "load_isa": "analyzer.isa.loading",
    "Kernel": "analyzer.kernel",
    "load_kernel": "analyzer.kernel",
    "load_kernels": "analyzer.kernel",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)

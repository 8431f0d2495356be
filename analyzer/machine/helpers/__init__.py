"""The arithmetic that pseudocode calls on and does not define, as functions of NumPy arrays.

Lanes are the last axis. Arguments broadcast, may be scalars, and are never changed. Callers silence NumPy's
floating-point warnings.
"""

from __future__ import annotations

from functools import lru_cache

from analyzer.machine.helpers.arithmetic import float_operation
from analyzer.machine.helpers.conversions import conversion
from analyzer.machine.helpers.formats import FloatMode, Function, dtype_of
from analyzer.machine.helpers.integers import integer_operation
from analyzer.machine.helpers.matrices import matrix_operation, string_positions
from analyzer.trees.nodes import Type

__all__ = ["FloatMode", "dtype_of", "implementation"]


@lru_cache(maxsize=4096)
def implementation(
    name: str, argument_types: tuple[Type, ...], result_type: Type, mode: FloatMode
) -> Function | None:
    """The function for a built-in helper, or for a node kind whose operands are floats."""
    strings = tuple(position for position, type in enumerate(argument_types) if type.base == "S")
    if not argument_types or strings != string_positions(name):
        return None
    return (
        conversion(name, argument_types, result_type, mode)
        or float_operation(name, argument_types, mode)
        or integer_operation(name, argument_types, result_type)
        or matrix_operation(name, argument_types, mode)
    )

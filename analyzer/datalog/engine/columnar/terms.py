"""Terms and tests over many bindings at once. What NumPy cannot do is done once for each value."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from analyzer.datalog.engine.packing import UnfitError
from analyzer.datalog.engine.packing.keys import Array, Mask, groups
from analyzer.datalog.engine.packing.table import CODED, Codes, is_small
from analyzer.datalog.language.functors import CAST, TESTS, Site, function_of
from analyzer.datalog.language.syntax import Call, Comparison, Constant, Source, Term, Variable

# Each with the bound on its arguments under which the result needs no code.
_OPERATORS: dict[str, tuple[Callable[..., Any], int]] = {
    "+": (np.add, CODED // 2),
    "-": (np.subtract, CODED // 2),
    "*": (np.multiply, 2**20),
    "band": (np.bitwise_and, CODED // 2),
    "bor": (np.bitwise_or, CODED // 2),
    "bxor": (np.bitwise_xor, CODED // 2),
    "min": (np.minimum, CODED),
    "max": (np.maximum, CODED),
}
_ORDERS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


class Bindings(NamedTuple):
    size: int
    cells: Mapping[str, Array]  # By variable.

    def taken(self, places: Array, wanted: set[str]) -> Bindings:
        return Bindings(
            len(places), {name: each[places] for name, each in self.cells.items() if name in wanted}
        )

    def having(self, name: str, cells: Array) -> Bindings:
        return Bindings(self.size, {**self.cells, name: cells})


class Terms:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.codes = Codes.shared()

    def value(self, term: Term, bindings: Bindings) -> Array:
        if isinstance(term, Variable):
            return bindings.cells[term.name]
        if isinstance(term, Constant):
            return np.full(bindings.size, self.codes.cell(term.value))
        assert isinstance(term, Call)
        if term.is_record or term.type == "float":
            raise UnfitError
        arguments = [self.value(each, bindings) for each in term.arguments]
        if term.functor == CAST:
            return arguments[0]
        if term.functor in _OPERATORS and not term.type:
            operator, bound = _OPERATORS[term.functor]
            if all(is_small(each, bound) for each in arguments):
                return reduce(operator, arguments)
        results, kinds = self._each(function_of(term), term.at, arguments)
        return self.codes.cells(results)[kinds]

    def holds(self, test: Comparison, bindings: Bindings) -> Mask:
        left, right = self.value(test.left, bindings), self.value(test.right, bindings)
        holds: Mask
        if test.operator in ("=", "!="):
            holds = left == right if test.operator == "=" else left != right
        elif test.operator in _ORDERS and max(left.max(), right.max()) < CODED:
            holds = _ORDERS[test.operator](left, right)
        else:
            results, kinds = self._each(TESTS[test.operator], test.at, [left, right])
            holds = np.array(results, bool)[kinds]
        return ~holds if test.negated else holds

    def _each(
        self, function: Callable[..., Any], at: int, arguments: Sequence[Array]
    ) -> tuple[list[Any], Array]:
        places, kinds = groups(arguments, len(arguments[0]))
        values = [self.codes.values_of(each[places]) for each in arguments]
        return list(map(partial(function, Site(self._source, at)), *values)), kinds

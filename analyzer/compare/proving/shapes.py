"""One pair of values as terms, and which other pairs are the same terms of other inputs."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from analyzer.compare.proving.sums import as_sums, dot_as_sum
from analyzer.compare.values.graph import Graph, Head, Kind, is_constant, placeholder
from analyzer.compare.values.logic import table_term
from analyzer.compare.values.matrices import Dot
from analyzer.compare.values.primitives import operation_of, widths
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.solver import Undecided
from analyzer.support.graphs import children_first
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

MAX_SHAPE_SIZE = 100_000
_MOST_LISTED = 1024
_CHUNK = 2**23  # Numbers that matching holds at once.

Slot = tuple[int, int]  # A value, and which of its operands. The value is -1 for the pair itself.


def cone(graph: Graph, roots: Sequence[int], leaves: Collection[int] = ()) -> list[int]:
    """The values that these are made from, each after its operands."""
    found = []
    for number in children_first(roots, lambda each: () if each in leaves else graph.children(each)):
        found.append(number)
        if len(found) > MAX_SHAPE_SIZE:
            raise Undecided(f"the results are computed differently, each from over {MAX_SHAPE_SIZE:,} values")
    return [number for number in found if not is_constant(number)]


def shared_parts(graph: Graph, left: int, right: int) -> set[int]:
    """The computed words that both have. It is often enough to know that these are the same on both sides."""
    heads = {
        number: graph.heads[number >> 32] for number in set(cone(graph, [left])) & set(cone(graph, [right]))
    }
    return {
        number
        for number, head in heads.items()
        if head.kind is Kind.OPERATION and head.template and 8 < head.template.bits <= 64
    }


class Shape:
    """That of the first of `pairs`, down to `leaves`. `instances` says which of the pairs have it.

    Constants may differ between instances. A proof for one shape holds for them all, by substitution.
    """

    def __init__(self, graph: Graph, pairs: Value, leaves: Collection[int]) -> None:
        self._graph, self._roots = graph, pairs[:, 0].tolist()
        self._values = cone(graph, self._roots, leaves)
        self._operands = {each: graph.children(each) for each in self._values if each not in leaves}
        self._operands = {number: each for number, each in self._operands.items() if each}
        self.variables: dict[Term, int] = {}  # Each, with the value that it stands for in the first pair.
        step = max(_CHUNK // (len(self._values) + 1), 1)
        matches = [self._match(pairs[:, start : start + step]) for start in range(0, pairs.shape[1], step)]
        self.instances = np.flatnonzero(np.concatenate([fits for fits, _, _ in matches]))
        self._pairs = pairs
        self._constants = {
            slot: np.concatenate([constants[slot] for _, constants, _ in matches])[self.instances]
            for slot in matches[0][1]
        }
        self._varying = {slot: each for slot, each in self._constants.items() if (each != each[0]).any()}

    @property
    def has_varying_constants(self) -> bool:
        return bool(self._varying)

    def _match(self, pairs: Value) -> tuple[Value, dict[Slot, Value], dict[int, Value]]:
        """Which pairs fit, the constants that each has, and what each has in place of the first pair's
        values.
        """
        fits = np.ones(pairs.shape[1], np.bool_)
        constants: dict[Slot, Value] = {}
        bound: dict[int, Value] = {}

        def bind(parent: int, operands: Sequence[int], found: Value) -> None:
            for place, (ours, theirs) in enumerate(zip(operands, found, strict=True)):
                if is_constant(ours):
                    constants[parent, place] = theirs
                    fits[~is_constant(theirs)] = False
                else:
                    fits[bound.setdefault(ours, theirs) != theirs] = False

        bind(-1, self._roots, pairs)
        for number in reversed(self._values):
            if number in self._operands:
                fits &= bound[number] >> 32 == number >> 32
                found = self._graph.operands(number >> 32, np.where(fits, bound.pop(number), number))
                bind(number, self._operands[number], found)
        return fits, constants, bound

    def leaves_of(self, instance: int) -> dict[Term, int]:
        """The value that each variable stands for in one of the instances."""
        _, _, bound = self._match(self._pairs[:, self.instances[instance], None])
        return {variable: int(bound[number][0]) for variable, number in self.variables.items()}

    def listed(self) -> tuple[Term, Value]:
        """Keeps only so many instances that their constants can be listed.

        Gives a variable that picks a row of that list, and the instance for each row.
        """
        table = np.array(list(self._varying.values()))
        _, firsts, rows = np.unique(table, axis=1, return_index=True, return_inverse=True)
        chosen = np.sort(firsts)[:_MOST_LISTED]
        is_kept = np.isin(firsts[rows.ravel()], chosen)
        self.instances, chosen = self.instances[is_kept], np.cumsum(is_kept)[chosen] - 1
        bits = (len(chosen) - 1).bit_length()
        chosen = np.resize(chosen, 1 << bits)
        self._varying = {slot: each[is_kept][chosen] for slot, each in self._varying.items()}
        return t.operand("instance", bits, False), chosen

    def terms(self, mode: FloatMode, regroups: bool, row: Term | None = None) -> tuple[Term, Term]:
        """Constants that vary are variables, or with `row` are picked from their list.

        Floats that were computed under another MODE than `mode` are unknown functions.
        """
        made: dict[int, Term] = {}
        names: dict[bytes, int] = {}

        def operand(slot: Slot, number: int, bits: int) -> Term:
            if slot in self._varying:
                if row:
                    return _picked(self._graph.constants(self._varying[slot], bits).tolist(), row, bits)
                return t.operand(
                    f"constant {names.setdefault(self._varying[slot].tobytes(), len(names))}", bits, False
                )
            if is_constant(number):
                return t.constant(int(self._graph.constants(np.int64(number), bits)), bits)
            if number not in made:
                made[number] = t.operand(f"value {len(self.variables)}", bits, False)
                self.variables[made[number]] = number
            return made[number]

        self.variables.clear()
        for number in filter(self._operands.__contains__, self._values):
            head, operands = self._graph.heads[number >> 32], self._operands[number]
            sizes = [1] * len(operands) if head.kind is Kind.LOGIC else widths(head.template)
            given = [operand((number, place), each, sizes[place]) for place, each in enumerate(operands)]
            made[number] = _applied(head, given, mode, regroups)
        left, right = (operand((-1, place), each, 32) for place, each in enumerate(self._roots))
        return left, right


def _picked(values: list[int], row: Term, bits: int) -> Term:
    options = [t.constant(each, bits) for each in values]
    for bit in range(row.bits):
        options = [
            t.select(t.extract(row, bit, 1), *pair) for pair in zip(options[1::2], options[::2], strict=True)
        ]
    return options[0]


def _applied(head: Head, operands: list[Term], mode: FloatMode, regroups: bool) -> Term:
    template = table_term(head.detail) if head.kind is Kind.LOGIC else head.template
    assert template
    is_usual = head.mode in (None, mode)
    if not is_usual:
        inner = operation_of(template)
        signature = inner.value._replace(name=f"{inner.value.name} under {head.mode}")
        template = t.raw(Term(Op.CALL, inner.type, inner.args, signature))
    if (
        regroups
        and is_usual
        and isinstance(head.detail, Dot)
        and (total := dot_as_sum(head.detail, *operands))
    ):
        return total
    term = t.substitute(
        template, {placeholder(number, each.bits): each for number, each in enumerate(operands)}
    )
    return as_sums(term) if regroups and is_usual and head.mode else term

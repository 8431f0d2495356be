"""Works through the words whose value numbers differ."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from analyzer.compare.proving.laws import Laws
from analyzer.compare.proving.shapes import Shape, shared_parts
from analyzer.compare.proving.sweeping import Example, Sweeper
from analyzer.compare.values.graph import INDEX, Graph, Kind
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.solver import TERM_UNITS, Deadline, Undecided

MAX_SHAPES = 2000
_MOST_OPEN_SHAPES = 8

Changes = dict[tuple[int, int], int]  # By the number of a buffer and of a word in it, what that word holds.

_UNCONFIRMED = "the results are computed differently, and no input that was tried tells them apart"
_NO_Z3 = "the results are computed differently, and Z3 is not installed: pip install 'isa-analyzer[prove]'"


class _Answer(NamedTuple):
    """`instances` are equal, unless there is a `doubt`."""

    instances: Value
    doubt: str = ""
    changes: Changes | None = None


class Pairs:
    """Once `suspects` has run to its end, all the pairs are equal if `doubt` is empty."""

    def __init__(
        self, graph: Graph, laws: Laws, left: Value, right: Value, regroups: bool, seconds: float
    ) -> None:
        self._graph, self._laws, self._may_regroup = graph, laws, regroups
        self._pairs = np.stack([left, right])[:, left != right]
        self._mode = next((head.mode for head in graph.heads if head.mode), FloatMode())
        self._deadline = Deadline(seconds)
        self._sweeper = Sweeper(self._mode, self._deadline)
        self.doubt, self.has_regrouped, self.shapes = "", False, 0

    def __bool__(self) -> bool:
        return bool(self._pairs.size)

    def suspects(self) -> Iterator[Changes]:
        """Inputs that may tell the kernels apart. Each is only a guess until it has been replayed."""
        left_open = 0
        try:
            while self and left_open < _MOST_OPEN_SHAPES:
                if self.shapes == MAX_SHAPES:
                    raise Undecided(f"the results are computed differently, in over {MAX_SHAPES:,} ways")
                self.shapes += 1
                instances, doubt, changes = self._decide()
                self._pairs = np.delete(self._pairs, instances, axis=1)
                self.doubt, left_open = self.doubt or doubt, left_open + bool(doubt)
                if changes is not None:
                    yield changes
        except Undecided as undecided:
            self.doubt = self.doubt or str(undecided)

    def _decide(self) -> _Answer:
        """For the first pair and those like it: from the most general claim to the most exact."""
        if shared := shared_parts(self._graph, *self._pairs[:, 0].tolist()):
            answer = self._attempt(Shape(self._graph, self._pairs, shared), 1 / 4)
            if not answer.doubt:
                return answer
        shape = Shape(self._graph, self._pairs, ())
        if shape.has_varying_constants and not (answer := self._attempt(shape, 1 / 4)).doubt:
            return answer
        return self._attempt(shape, 1 / 2, is_exact=True)

    def _attempt(self, shape: Shape, share: float, is_exact: bool = False) -> _Answer:
        row, instances = shape.listed() if is_exact and shape.has_varying_constants else (None, [0])
        self._deadline.spend(TERM_UNITS * len(shape.instances) // 64)
        left, right = shape.terms(self._mode, False, row)
        if left is right:
            return _Answer(shape.instances)
        values, example = self._sweeper.samples(left, right)
        if example is None and self._laws.equate(left, right, False):
            return _Answer(shape.instances)
        if self._may_regroup and self._laws.equate(*shape.terms(self._mode, True, row), True):
            self.has_regrouped = True
            return _Answer(shape.instances)
        if example is None:
            if not find_spec("z3"):
                return _Answer(shape.instances, _NO_Z3)
            try:
                example = self._sweeper.apart(left, right, values, share)
            except Undecided as undecided:
                return _Answer(shape.instances, f"the results are computed differently, and {undecided}")
            if example is None:
                return _Answer(shape.instances)
        return (
            self._suspect(shape, example, instances[example.get(row, 0) if row else 0])
            if is_exact
            else _Answer(shape.instances, _UNCONFIRMED)
        )

    def _suspect(self, shape: Shape, example: Example, instance: int) -> _Answer:
        changes, doubt = {}, _UNCONFIRMED
        for variable, number in shape.leaves_of(instance).items():
            head = self._graph.heads[number >> 32]
            if head.kind is Kind.INPUT and variable in example:
                changes[head.detail, number & INDEX] = example[variable]
            elif head.kind is Kind.JUNK and variable in example:
                doubt = "on some path a result may be made from a register or LDS that nothing wrote"
        return _Answer(shape.instances, doubt, changes)

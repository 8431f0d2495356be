"""Chooses inputs that drive each conditional of a program every way that a wave can meet it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analyzer.codegen.meaning import Mask, Numbers, Outcome, evaluate
from analyzer.codegen.program import Assignment, Conditional, Program, Statement
from analyzer.trees.types import constant

MAX_AIMED_WAVES = 512

_BOUNDARIES = (
    0,
    1,
    2,
    3,
    31,
    32,
    33,
    63,
    64,
    255,
    256,
    2**16 - 1,
    2**16,
    2**31 - 1,
    2**31,
    2**32 - 2,
    2**32 - 1,
)
_POOL = 8192
_TRIES = 4
_UNAIMED_WAVES = 4


@dataclass(frozen=True)
class Trial:
    """One launch. The arrays have a row for each wave, and a column for each of its lanes."""

    groups: int
    block: int
    purposes: list[str]
    lane: Numbers
    active: Mask
    inputs: list[Numbers]


def _lanes(groups: int, block: int, wave: int) -> tuple[Numbers, Mask]:
    within = np.arange(block + -block % wave)
    lane = (np.arange(groups)[:, None] * block + within).reshape(-1, wave)
    return lane, np.tile(within < block, groups).reshape(lane.shape)


def given_trial(groups: int, block: int, wave: int, buffers: Sequence[Numbers] = ()) -> Trial:
    """With these input buffers."""
    lane, active = _lanes(groups, block, wave)
    inputs = [each.astype(np.int64)[lane * active] for each in buffers]
    return Trial(groups, block, ["found in the search for a proof"] * len(lane), lane, active, inputs)


class Trials:
    def __init__(self, program: Program, wave: int, seed: int) -> None:
        self._program = replace(program, statements=[_lane_by_lane(each) for each in program.statements])
        self._conditionals = self._program.conditionals
        self._wave = wave
        self._random = np.random.default_rng(seed)
        written = {value for tree in program.expressions for node in tree.walk() if (value := constant(node))}
        self._notable = np.array(
            sorted({*_BOUNDARIES, *(value + near for value in written for near in (-1, 0, 1))})
        )
        self._pool = self._mixed()
        lanes = np.arange(_POOL) % 1024
        self._pool_arms = self._outcome(lanes, self._pool).arms

    def launch(self, block: int, thorough: bool) -> Trial:
        """Workgroups of `block` work-items, with a wave for each aim."""
        aims = list(self._aims(thorough))
        if len(aims) > MAX_AIMED_WAVES:
            aims = [aims[index] for index in np.sort(self._random.permutation(len(aims))[:MAX_AIMED_WAVES])]
        groups = -(-(len(aims) + 2 * _UNAIMED_WAVES) // -(-block // self._wave))
        lane, active = _lanes(groups, block, self._wave)
        inputs = self._random.integers(2**32, size=(self._program.inputs, *lane.shape))
        edges = slice(len(aims), len(aims) + _UNAIMED_WAVES)
        inputs[:, edges] = self._random.choice(self._notable, inputs[:, edges].shape) % 2**32
        if aims and len(inputs):
            inputs[:, : len(aims)] = self._aimed(aims, lane[: len(aims)])
        purposes = [f"{pattern} at line {conditional.line}" for conditional, pattern, _ in aims]
        purposes += ["boundary values"] * _UNAIMED_WAVES
        purposes += ["random values"] * (len(lane) - len(purposes))
        return Trial(groups, block, purposes, lane, active, list(inputs))

    def _aims(self, thorough: bool) -> Iterator[tuple[Conditional, str, Mask]]:
        lanes = np.arange(self._wave)
        patterns = {"alternating lanes true": lanes % 2 == 0, "no lane true": lanes < 0}
        if thorough:
            patterns |= {
                "all lanes true": lanes >= 0,
                "only the first lane true": lanes == 0,
                "only the last lane true": lanes == self._wave - 1,
                "only one lane false": lanes != self._wave // 2,
            }
        return ((each, name, wanted) for each in self._conditionals for name, wanted in patterns.items())

    def _aimed(self, aims: list[tuple[Conditional, str, Mask]], lane: Numbers) -> Numbers:
        """Each lane tries a few inputs that took its arm elsewhere, as the test may depend on `lane`."""
        shape = (_TRIES, self._wave)
        drawn = np.empty((len(aims), *shape), np.int64)
        for row, (conditional, _, wanted) in enumerate(aims):
            sides = [
                np.flatnonzero(arm) if arm.any() else np.arange(_POOL) for arm in self._pool_arms[conditional]
            ]
            drawn[row] = np.where(wanted, *(self._random.choice(side, shape) for side in sides))
        arms = self._outcome(lane[:, None, :], self._pool[:, drawn]).arms
        hits = [
            np.where(wanted, *(arm[row] for arm in arms[each])) for row, (each, _, wanted) in enumerate(aims)
        ]
        best = np.argmax(hits, axis=1)[:, None, :]
        return self._pool[:, np.take_along_axis(drawn, best, axis=1)[:, 0]]

    def _mixed(self) -> Numbers:
        """Notable, small and random numbers of every length, and inputs that equal their neighbour."""
        random, shape = self._random, (self._program.inputs, _POOL)
        kinds = [
            random.choice(self._notable, shape),
            random.integers(16, size=shape),
            random.integers(2**32, size=shape) >> random.integers(32, size=shape),
            random.integers(2**32, size=shape),
        ]
        pool: Numbers = np.choose(random.integers(len(kinds), size=shape), kinds) % 2**32
        return np.where(random.random(shape) < 0.1, np.roll(pool, 1, axis=0), pool)

    def _outcome(self, lane: Numbers, inputs: Numbers) -> Outcome:
        active = np.ones(np.broadcast_shapes(lane.shape, inputs.shape[1:]), bool)
        return evaluate(self._program, "exec", lane, list(inputs), active)


def _lane_by_lane(statement: Statement) -> Statement:
    """Inputs are chosen lane by lane: if every lane would take an arm, so does a wave that branches."""
    if isinstance(statement, Assignment):
        return statement
    then, otherwise = ([*map(_lane_by_lane, arm)] for arm in (statement.then, statement.otherwise or ()))
    return replace(statement, then=then, otherwise=otherwise, mode=None)

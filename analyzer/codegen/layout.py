"""Puts each step of a program in the innermost arm that has all its uses, and gives it a register."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from analyzer.codegen.conditionals import Conditionals
from analyzer.codegen.dataflow import Arm, Dataflow, Fork
from analyzer.codegen.emitter import Emitter, leaf_text, remark, steps_in_order
from analyzer.codegen.steps import Step


class _Move(NamedTuple):
    result: Step
    source: Step


class _Branch(NamedTuple):
    """With `is_inverted`, the arm that is called true here is the program's else."""

    fork: Fork
    then: list[_Item]
    otherwise: list[_Item]
    is_inverted: bool


_Item = Step | _Move | _Branch


class Layout:
    """`result` is the VGPR that holds `out` after `code`."""

    def __init__(self, flow: Dataflow, emitter: Emitter, conditionals: Conditionals) -> None:
        self._flow, self._emitter, self._conditionals = flow, emitter, conditionals
        root = flow.result
        self._mask_jumps(root)
        emitter.selector.select(root, owns_vcc=True)
        order = steps_in_order(root)
        self._uses = Counter(operand for step in order for operand in step.operands)
        self._arms = self._placed(order)
        self._members: dict[Arm, list[Step]] = defaultdict(list)
        for step in order:
            if step.operands and step.name != "merge":
                self._members[self._arms[step]].append(step)
        last = Step("merge", varying=True)
        self._items = [*self._block(()), _Move(last, root)]
        self._places = _Colouring(self._items, last, emitter).registers
        self.result = self._places[last]

    def _mask_jumps(self, root: Step) -> None:
        """A mask that is shared may be made outside, and so have bits for lanes that are idle at the jump."""
        uses = Counter(operand for step in steps_in_order(root) for operand in step.operands)

        def is_own(mask: Step) -> bool:
            return uses[mask] == 1 and all(is_own(each) for each in mask.operands if each.is_mask)

        for step, fork in self._flow.forks.items():
            test, *values = step.operands
            if fork.mode == "branch" and not test.is_mask:
                step.operands = (Step(test.name, test.operands), *values)
            elif fork.mode == "branch" and not is_own(test):
                step.operands = (Step("mask_active", (test,), varying=True, is_mask=True), *values)

    def _placed(self, order: Sequence[Step]) -> dict[Step, Arm]:
        arms: dict[Step, Arm] = {order[-1]: ()}
        for step in reversed(order):
            if fork := self._flow.forks.get(step):
                arms[step] = fork.arm  # Which lanes are active there decides a jump.
            for number, operand in enumerate(step.operands):
                arm = (*fork.arm, (fork, number % 2 == 1)) if fork and number else arms[step]
                pairs = zip(arm, arms.get(operand, arm), strict=False)
                arms[operand] = tuple(turn for turn, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        return arms

    def _block(self, arm: Arm) -> list[_Item]:
        items: list[_Item] = []
        for step in self._members[arm]:
            if not (fork := self._flow.forks.get(step)):
                items.append(step)
                continue
            then, otherwise = (self._block((*arm, (fork, is_true))) for is_true in (True, False))
            moves = [[*map(_Move, fork.merges, step.operands[first::2])] for first in (1, 2)]
            # An arm that computes nothing need not be one: its values are set first, for all lanes.
            if not otherwise:
                items += [*moves[1], _Branch(fork, [*then, *moves[0]], [], False)]
            elif not then:
                items += [*moves[0], _Branch(fork, [*otherwise, *moves[1]], [], True)]
            else:
                items.append(_Branch(fork, [*then, *moves[0]], [*otherwise, *moves[1]], False))
        return items

    def code(self) -> Iterator[str]:
        return self._spelt(self._items, False)

    def _spelt(self, items: Sequence[_Item], is_restored_next: bool) -> Iterator[str]:
        items = [each for each in items if not self._is_idle(each)]
        for item in items:
            if isinstance(item, _Move):
                yield self._emitter.instruction(
                    "v_mov_b32", self._places[item.result], self._take(item.source)
                )
            elif isinstance(item, _Branch):
                yield from self._branch(item, is_restored_next and item is items[-1])
            else:
                sources = [self._take(each) for each in item.operands]
                if item not in self._places:
                    self._places[item] = self._emitter.place_for(item)
                yield from self._emitter.spelt(
                    item.template, [self._places[item], *sources], self._flow.remarks.get(item, "")
                )

    def _is_idle(self, item: _Item) -> bool:
        return isinstance(item, _Move) and self._places[item.result] == self._places.get(item.source)

    def _take(self, step: Step) -> str:
        """Where its value is. Scalar registers are free again after their last use."""
        self._uses[step] -= 1
        if step.operands and not (self._uses[step] or step.is_vector or step.is_flag):
            self._emitter.free(self._places[step])
        return self._places.get(step) or leaf_text(step)

    def _branch(self, branch: _Branch, is_restored_next: bool) -> Iterator[str]:
        fork, then, otherwise, is_inverted = branch
        restores = fork.mode != "branch" or is_restored_next
        yield remark(f"if {fork.source.text}")
        yield from self._conditionals.shortest(
            self._take(fork.step.operands[0]),
            f"line{fork.source.line}",
            self._spelt(then, restores and not (otherwise and fork.mode != "branch")),
            self._spelt(otherwise, restores) if otherwise else None,
            fork.mode,
            is_inverted,
            is_restored_next,
        )


class _Colouring:
    """Each lane takes one way through the arms, so values that no way needs together may share a VGPR."""

    def __init__(self, items: Sequence[_Item], result: Step, emitter: Emitter) -> None:
        self._clashes: dict[Step, set[Step]] = defaultdict(set)
        self._moves: list[_Move] = []
        self._defined: dict[Step, None] = {}
        given = sorted(self._live_before(items, {result}), key=lambda step: str(step.value))
        for step in given:
            self._clash(step, set(given))
        groups = self._coalesced()
        self.registers = {member: str(step.value) for step in given for member in groups.get(step, [step])}
        pool = [str(step.value) for step in given]
        for step in reversed(self._defined):
            if step not in self.registers:
                group = groups.get(step, [step])
                taken = {self.registers.get(other) for member in group for other in self._clashes[member]}
                if taken.issuperset(pool):
                    pool.append(emitter.vectors.allocate())
                self.registers |= dict.fromkeys(group, next(each for each in pool if each not in taken))

    def _clash(self, step: Step, others: set[Step]) -> None:
        for other in others - {step}:
            self._clashes[step].add(other)
            self._clashes[other].add(step)

    def _live_before(self, items: Sequence[_Item], after: set[Step]) -> set[Step]:
        live = set(after)
        for item in reversed(items):
            if isinstance(item, _Branch):
                live = self._live_before(item.otherwise, live) | self._live_before(item.then, live)
                continue
            result, sources = (
                (item.result, (item.source,)) if isinstance(item, _Move) else (item, item.operands)
            )
            if result.is_vector:
                self._defined[result] = None
                live.discard(result)
                self._clash(result, live.difference(sources) if isinstance(item, _Move) else live)
            live.update(each for each in sources if each.is_vector)
            if isinstance(item, _Move) and item.source.is_vector:
                self._moves.append(item)
        return live

    def _coalesced(self) -> dict[Step, list[Step]]:
        """The two ends of a move share a register if they can, and the move then goes."""
        groups: dict[Step, list[Step]] = {}
        for move in self._moves:
            first, second = (groups.get(each, [each]) for each in move)
            if first is not second and all(self._clashes[each].isdisjoint(second) for each in first):
                groups |= dict.fromkeys(joined := [*first, *second], joined)
        return groups

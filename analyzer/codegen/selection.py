"""Gives each step the instruction that does most of the work, and copies the sources that it cannot take."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from analyzer.asm.reader import read_assembly
from analyzer.codegen.shapes import Shape, instruction_shapes
from analyzer.codegen.steps import COMMUTING, Step
from analyzer.errors import InputError
from analyzer.isa.instruction_set import Isa
from analyzer.knowledge.folders import Knowledge
from analyzer.support.graphs import children_first

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_LITERAL = 0x1230  # And those after it: no target has them inline.
_VECTOR_COPY, _SCALAR_COPY = "vector", "scalar"


class _Choice(NamedTuple):
    """`absorbed` are the steps, other than the one it is for, whose work the instruction does."""

    template: str
    sources: tuple[Step, ...]
    absorbed: tuple[Step, ...] = ()


class Selector:
    """`spell` gives the lines for a template and its operands."""

    def __init__(self, isa: Isa, wave: int, spell: Callable[[str, Sequence[str]], Iterable[str]]) -> None:
        self._isa, self._wave, self._spell = isa, wave, spell
        self._rows = {
            row["step"]: row for row in Knowledge().table("step_instructions", ("step", "vector", "scalar"))
        }
        self._shapes: dict[str, list[tuple[str, Shape]]] = defaultdict(list)
        for template, shape in instruction_shapes(isa):
            self._shapes[shape[0]].append((template, shape))
        self._assembles = cache(self._try_to_assemble)

    def select(self, root: Step, owns_vcc: bool = False) -> None:
        """Changes the steps in place. Unless it `owns_vcc`, the user may have something there."""
        order = list(children_first([root], lambda step: step.operands))
        uses = Counter([root, *(operand for step in order for operand in step.operands)])
        copies: dict[tuple[object, str], Step] = {}

        def copied(source: Step, file: str) -> Step:
            step = Step("copy", (source,), varying=file == _VECTOR_COPY, template=self._rows["copy"][file])
            return copies.setdefault((source.value if source.name == "constant" else source, file), step)

        # A step is chosen for before its operands, which it may absorb.
        for step in reversed(order):
            if step.operands and uses[step] and step.name not in ("fork", "merge"):
                choices = [each for each in self._choices(step) if _is_alone(step, each.absorbed, uses)]
                _, _, choice, files = min(
                    (sum(map(bool, files)) - len(each.absorbed), number, each, files)
                    for number, each in enumerate(choices)
                    for files in [self._copies_needed(step, each)]
                )
                uses.subtract(operand for each in (step, *choice.absorbed) for operand in each.operands)
                uses.update(choice.sources)
                step.template = choice.template
                step.operands = tuple(
                    copied(source, file) if file else source
                    for source, file in zip(choice.sources, files, strict=True)
                )
            if owns_vcc and (step.template == self._rows["select"]["vector"] or step.name == "fork"):
                step.operands[0].is_flag = uses[step.operands[0]] == 1

    def _choices(self, step: Step) -> Iterator[_Choice]:
        """The plainest first."""
        operands, unit = step.operands, "vector" if step.varying else "scalar"
        if not step.name.startswith("cmp_"):
            yield _Choice(self._rows[step.name][unit], operands)
            if step.name in COMMUTING:
                yield _Choice(self._rows[step.name][unit], operands[::-1])
        elif step.varying:
            _, test, type = step.name.split("_")
            yield _Choice(f"v_{step.name} {{0}}, {{1}}, {{2}}", operands)
            yield _Choice(f"v_cmp_{_MIRRORED.get(test, test)}_{type} {{0}}, {{1}}, {{2}}", operands[::-1])
        else:
            keep = "" if step.is_flag else "; s_cselect_b32 {0}, 1, 0"
            yield _Choice(f"s_{step.name.replace('_ne_', '_lg_')} {{1}}, {{2}}{keep}", operands)
        for template, shape in self._shapes[step.name] if step.varying else ():
            for bound, covered in _matches(shape, step, {}):
                sources = tuple(bound[number] for number in sorted(bound))
                if set(covered).isdisjoint(sources):
                    yield _Choice(template, sources, tuple(dict.fromkeys(covered[1:])))

    def _copies_needed(self, step: Step, choice: _Choice) -> tuple[str, ...]:
        """For each source, the file that it must be copied to, if any. The assembler says what it takes."""

        def options(source: Step) -> Sequence[str]:
            if source.varying or source.is_inline:
                return [""]
            return ["", *[_SCALAR_COPY] * (source.name == "constant"), *[_VECTOR_COPY] * step.varying]

        result = ("vcc" if self._wave == 64 else "vcc_lo") if step.is_flag else self._sample(step, "", 8)
        for files in sorted(
            itertools.product(*map(options, choice.sources)), key=lambda each: -each.count("")
        ):
            numbers = map(choice.sources.index, choice.sources)
            if self._assembles(choice.template, result, *map(self._sample, choice.sources, files, numbers)):
                return files
        raise InputError(
            f"{self._isa.target.name} has no form of {choice.template.split()[0]} for its sources"
        )

    def _sample(self, step: Step, file: str, number: int) -> str:
        """An operand of the same kind. Different numbers give different ones."""
        if step.name == "constant" and not file:
            return "1" if step.is_inline else hex(_LITERAL + number)
        if step.is_mask and self._wave == 64:
            return f"s[{2 * number}:{2 * number + 1}]"
        return f"{'v' if file == _VECTOR_COPY or step.is_vector else 's'}{2 * number}"

    def _try_to_assemble(self, template: str, *operands: str) -> bool:
        isa, text = self._isa, "\n".join(self._spell(template, operands))
        try:
            read_assembly(text, "", isa.target.id, knowledge=isa.knowledge, wave=self._wave)
        except InputError:
            return False
        return True


def _is_alone(step: Step, absorbed: Sequence[Step], uses: Counter[Step]) -> bool:
    """Whether nothing else needs the absorbed steps."""
    inside = Counter(operand for each in (step, *absorbed) for operand in each.operands)
    return all(inside[each] == uses[each] for each in absorbed)


def _matches(
    shape: Shape, step: Step, bound: dict[int, Step]
) -> Iterator[tuple[dict[int, Step], list[Step]]]:
    """Each way in which the step has the shape: the sources, and the steps that the shape covers."""
    if isinstance(shape, int):
        earlier = bound.get(shape, step)
        if earlier is step or (earlier.name == step.name == "constant" and earlier.value == step.value):
            yield {shape: step, **bound}, []
        return
    name, parts, constants = shape
    if step.name == "constant" and (given := constants.get(str(step.value))) is not None:
        yield from _matches(given[0], Step("constant", value=given[1]), bound) if given else [(bound, [])]
    elif step.name == name and parts and step.varying:
        for operands in (step.operands, step.operands[::-1])[: 1 + (name in COMMUTING)]:
            found = [(bound, [step])]
            for part, operand in zip(parts, operands, strict=True):
                found = [
                    (more, [*covered, *own])
                    for known, covered in found
                    for more, own in _matches(part, operand, known)
                ]
            yield from found

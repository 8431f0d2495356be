"""What each vector instruction computes, as steps. The instructions are those that `find` tries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from analyzer.asm.reader import read_assembly
from analyzer.codegen.steps import Step, Steps
from analyzer.isa.behaviours.cases import fullest
from analyzer.isa.instruction_set import Isa
from analyzer.isa.opcodes.variants import Variant
from analyzer.prove.computation import Computation, sample_text
from analyzer.support import cache
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

# As JSON keeps it: the number of a source; or a step's name, its operands' shapes, and the constants that
# it can also stand for, each with the source and value that give it. A constant has only those.
Shape = Any

_MOST_TERMS = 16
_COUNTS = range(32)
_UNDERSTOOD = frozenset(
    {*t.BINARY, Op.OPERAND, Op.CONSTANT, Op.NOT, Op.SELECT, Op.CONCAT, Op.EXTRACT, Op.SEXT}
)


def instruction_shapes(isa: Isa) -> Sequence[tuple[str, Shape]]:
    """Each with the text of its instruction, in which {0} is the result and {1} the first source."""
    rows = isa.database.rows
    names = sorted(str(name) for (name,) in rows("is_plain_computation") if (name, "valu") in rows("unit"))
    key = cache.digest(cache.code_digest("codegen", "prove", "flow", "asm"), isa.facts.key, repr(names))
    return cache.remember(key, lambda: [each for name in names for each in _shaped(isa, name)])


def _shaped(isa: Isa, mnemonic: str) -> Iterator[Any]:
    variants = isa.facts.exporter.variants(mnemonic)
    if not variants or not _is_on_words(variant := fullest(variants)) or not (text := sample_text(variant)):
        return
    module = read_assembly(text, "<gen>", isa.target.id, knowledge=isa.knowledge, wave=variant.wave)
    code = Computation(module, isa.semantics)
    if code.composition.doubt or code.changes(code.results[0]):
        return
    sources = [slot.words[0] for slot in code.operands]
    terms = list(t.in_order([whole := code.term(code.results[0], 32)]))
    is_simple = len(terms) <= _MOST_TERMS and all(
        each.op in _UNDERSTOOD and each.bits <= 32 for each in terms
    )
    if is_simple and whole.args and {each.value for each in terms if each.op is Op.OPERAND} == set(sources):
        lowering = Steps()
        root = lowering.of(whole)
        constants = {lowering.of(each): _constants(each, sources) for each in terms if each.bits == 32}
        places = ", ".join(f"{{{number}}}" for number in range(len(sources) + 1))
        yield [f"{mnemonic} {places}", _shape(root, sources, constants)]


def _is_on_words(variant: Variant) -> bool:
    directions = [each.direction for each in variant.operands]
    is_integer = all(each.bits == 32 and each.format[0] in "uib" for each in variant.operands)
    return is_integer and directions == ["out", *["in"] * (len(directions) - 1)]


def _constants(term: Term, sources: list[str]) -> dict[str, list[int]]:
    """A part that is made from one small source, such as the mask for a width, may be given as a constant."""
    leaves = [each for each in t.in_order([term]) if each.op is Op.OPERAND]
    if len(leaves) != 1:
        return {}
    values = {count: t.substitute(term, {leaves[0]: t.constant(count, 32)}).value for count in _COUNTS}
    return {str(value): [sources.index(leaves[0].value), count] for count, value in values.items()}


def _shape(step: Step, sources: list[str], constants: dict[Step, dict[str, list[int]]]) -> Shape:
    if step.name == "register":
        return sources.index(str(step.value))
    if step.name == "constant":
        return [step.name, [], {str(step.value): []}]
    return [step.name, [_shape(each, sources, constants) for each in step.operands], constants.get(step, {})]

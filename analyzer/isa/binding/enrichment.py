"""Adds what the manuals' text leaves unsaid: the modifiers of a variant's sources and result."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from analyzer.isa.binding.binder import WAVE_SIZE, Binder, Shared, written_name
from analyzer.isa.binding.names import Names
from analyzer.isa.opcodes.variants import Operand, Variant
from analyzer.trees.dialect import named_type
from analyzer.trees.nodes import STRING, Kind, Node, Type, literal, sequence
from analyzer.trees.parser import parse, parse_expression
from analyzer.trees.typer import SATURATING

_SOURCES = ("src0", "src1", "src2")
_FORMAT = re.compile(r"(?:pk(\d+)_)?(\w*)")
_ALU = frozenset({"vop1", "vop2", "vopc", "vop3", "vop3p", "vinterp"})
_CAN_OVERFLOW = frozenset({Kind.ADD, Kind.SUB, Kind.MUL})

_expression = cache(parse_expression)
_statements = cache(parse)


@lru_cache(maxsize=4096)
def _mentions(body: Node) -> frozenset[str]:
    """The names and the kinds of node in a text."""
    return frozenset(written_name(node) or node.kind for node in body.walk())


class Enrichment:
    """Binds bodies to a target's variants. Most differ only in name or wave size, and share the work."""

    def __init__(self, names: Names, wrappers: Mapping[str, Node]) -> None:
        self._names, self._wrappers = names, wrappers
        self._work: dict[Hashable, _Work] = defaultdict(lambda: _Work({}, {}, {}, {}))
        self._sized: dict[int, dict[Node, Node]] = {}

    def bind(self, body: Node, variant: Variant, unmodified: frozenset[str]) -> Node:
        """With all of the variant's modifiers but those in `unmodified`."""
        form = (variant.encoding, variant.flavour, variant.operands, variant.modifiers, unmodified)
        work = self._work[form, self._names.kind_of(variant.mnemonic), "OPSEL" in _mentions(body)]
        if body not in work.bodies:
            work.bodies[body] = _Enricher(body, variant, self._names, unmodified, work).enrich(self._wrappers)
        sized = self._sized.setdefault(variant.wave, {WAVE_SIZE: literal(variant.wave)})
        return work.bodies[body].rewrite(lambda _: None, sized)


class _Work(NamedTuple):
    bodies: dict[Node, Node]
    views: dict[str, Node]
    plain: Shared
    viewed: Shared


class _Enricher:
    def __init__(
        self, body: Node, variant: Variant, names: Names, unmodified: frozenset[str], work: _Work
    ) -> None:
        self.body = body
        self.variant = variant
        self.work = work
        self.names = names
        self.modifiers = variant.modifiers - unmodified if variant.encoding in _ALU else frozenset()
        self.unmodified = unmodified
        self.mentions = _mentions(body)
        self.plain = Binder(names, variant, None, work.plain)
        self.views = work.views

    def enrich(self, wrappers: Mapping[str, Node]) -> Node:
        body = Binder(self.names, self.variant, self.view, self.work.viewed).bind_body(self.body)
        result = self.variant.operand("dst")
        if result and result.format != "mask" and self.variant.encoding in _ALU:
            body = sequence(self.saturated(body, result), *self.result_steps(result))
        wrapper = wrappers.get(self.variant.flavour)
        if not wrapper or (self.variant.flavour == "sdwa" and "dst_sel" not in self.modifiers):
            return body
        if self.variant.encoding in _ALU and not self.variant.operand("src0"):
            return body
        return _with_part(self.plain.bind(wrapper), "body", body)

    def view(self, role: str, bits: Node) -> Node:
        if role not in self.views:
            operand = self.variant.operand(role)
            if operand and role in _SOURCES:
                for step in self.source_steps(operand, _SOURCES.index(role)):
                    bits = self.applied(step, bits)
            elif operand and role == "dst" and self.selects_half(operand) and "OPSEL" not in self.mentions:
                bits = self.applied("VALUE[INST.op_sel[3] * 16 +: 16]", bits)
            self.views[role] = bits
        return self.views[role]

    def applied(self, step: str, value: Node) -> Node:
        return _with_part(self.plain.bind(_expression(step)), "VALUE", value)

    def selects_half(self, operand: Operand) -> bool:
        if "op_sel" in self.unmodified or self.variant.encoding == "vop3p":
            return False
        return "op_sel" in operand.modifiers or ("op_sel" in self.modifiers and operand.bits == 16)

    def source_steps(self, operand: Operand, number: int) -> list[str]:
        count, element = _layout(operand)
        steps = []
        if number == 0 and self.variant.flavour in ("dpp", "dpp8"):
            steps.append("dpp_value")
        if f"src{number}_sel" in self.modifiers:
            steps.append(f"apply_sdwa(VALUE, INST.src{number}_sel, INST.sext[{number}])")
        if self.selects_half(operand) and (count == 1 or "OPSEL" not in self.mentions):
            steps.append(f"apply_op_sel(VALUE, INST.op_sel[{number}])")
        if self.variant.encoding == "vop3p" and count == 2 and element and element.bits >= 16:
            if "op_sel_hi" in self.modifiers:
                steps.append(
                    f"apply_op_sel_{element.bits}x2(VALUE, INST.op_sel[{number}], INST.op_sel_hi[{number}])"
                )
            if "neg_lo" in self.modifiers and element.is_float:
                low, high = _sign(element.bits, operand), _sign(2 * element.bits, operand)
                steps.append(f"apply_neg(VALUE, INST.neg_lo[{number}], {low})")
                steps.append(f"apply_neg(VALUE, INST.neg_hi[{number}], {high})")
        elif self.variant.encoding == "vop3p" and "neg_lo" in self.modifiers and operand.format == "f32":
            steps.append(f"apply_neg(VALUE, INST.neg_lo[{number}], {_sign(32, operand)})")
        sign = _sign(element.bits * count if element else operand.bits, operand)
        wanted = operand.modifiers - self.unmodified if operand.bits <= 64 else frozenset()
        steps += [
            f"apply_{name}(VALUE, INST.{name}[{number}], {sign})" for name in ("abs", "neg") if name in wanted
        ]
        return steps

    def saturated(self, body: Node, result: Operand) -> Node:
        element = _layout(result)[1]
        is_narrow_integer = element and not element.is_float and element.bits <= 32
        if "clamp" not in self.modifiers or not is_narrow_integer or self.mentions.isdisjoint(_CAN_OVERFLOW):
            return body
        exact = Node(Kind.PRAGMA, (literal(SATURATING, STRING), body))
        return Node(Kind.IF, (self.plain.bind(_expression("INST.clamp")), exact, body))

    def result_steps(self, result: Operand) -> list[Node]:
        count, element = _layout(result)
        steps = []
        if element and element.is_float and element.bits >= 16 and count <= 2:
            for start in range(0, count * element.bits, element.bits):
                place = value = f"D0.{element}" if count == 1 else f"D0[{start} +: {element.bits}].{element}"
                for name in ("omod", "clamp"):
                    value = f"apply_{name}({value}, INST.{name})" if name in self.modifiers else value
                steps += [f"{place} = {value}"] if value != place else []
        if result.bits == 16 and "op_sel" not in self.variant.modifiers and "UNUSED_HALF" in self.names:
            steps.append("$dst[31 : 16] = UNUSED_HALF")
        binder = Binder(self.names, self.variant, self.view, self.work.viewed)
        return [binder.bind(_statements(step)) for step in steps]


def _with_part(whole: Node, name: str, part: Node) -> Node:
    return whole.rewrite(lambda node: part if node.value == name else None if name in _values(node) else node)


@lru_cache(maxsize=1024)
def _values(tree: Node) -> frozenset[str]:
    return frozenset(node.value for node in tree.walk())


def _layout(operand: Operand) -> tuple[int, Type | None]:
    """How many elements the operand packs, and their type."""
    match = _FORMAT.match(operand.format)
    return (int(match[1] or 1), named_type(match[2])) if match else (1, None)


def _sign(bits: int, operand: Operand) -> str:
    return f"{1 << bits - 1:#x}{'ULL' if operand.bits > 32 else 'U'}"

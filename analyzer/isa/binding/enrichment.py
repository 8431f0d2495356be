"""Adds what the manuals' text leaves unsaid: the modifiers of a variant's sources and result."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, lru_cache

from analyzer.isa.binding.binder import Binder, written_name
from analyzer.isa.binding.names import Names
from analyzer.isa.opcodes.variants import Operand, Variant
from analyzer.trees.dialect import named_type
from analyzer.trees.nodes import STRING, Kind, Node, Type, identifier, literal, sequence
from analyzer.trees.parser import parse, parse_expression
from analyzer.trees.typer import SATURATING

_SOURCES = ("src0", "src1", "src2")
_FORMAT = re.compile(r"(?:pk(\d+)_)?(\w*)")
_ALU = frozenset({"vop1", "vop2", "vopc", "vop3", "vop3p", "vinterp"})
_CAN_OVERFLOW = frozenset({Kind.ADD, Kind.SUB, Kind.MUL})
_VALUE = identifier("VALUE")

_expression = cache(parse_expression)
_statements = cache(parse)


@lru_cache(maxsize=4096)
def _mentions(body: Node) -> frozenset[str]:
    """The names and the kinds of node in a text."""
    return frozenset(written_name(node) or node.kind for node in body.walk())


class Enricher:
    """Binds a body to one variant, with all of its modifiers but those in `unmodified`."""

    def __init__(self, body: Node, variant: Variant, names: Names, unmodified: frozenset[str]) -> None:
        self.body = body
        self.variant = variant
        self.names = names
        self.modifiers = variant.modifiers - unmodified if variant.encoding in _ALU else frozenset()
        self.unmodified = unmodified
        self.mentions = _mentions(body)
        self.plain = Binder(names, variant)
        self.views: dict[str, Node] = {}

    def enrich(self, wrappers: Mapping[str, Node]) -> Node:
        body = Binder(self.names, self.variant, self.view).bind_body(self.body)
        result = self.variant.operand("dst")
        if result and result.format != "mask" and self.variant.encoding in _ALU:
            body = sequence(self.saturated(body, result), *self.result_steps(result))
        wrapper = wrappers.get(self.variant.flavour)
        if not wrapper or (self.variant.flavour == "sdwa" and "dst_sel" not in self.modifiers):
            return body
        if self.variant.encoding in _ALU and not self.variant.operand("src0"):
            return body
        return self.plain.bind(wrapper).rewrite(lambda node: body if node.value == "body" else None)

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
        return self.plain.bind(_expression(step)).rewrite(lambda node: value if node is _VALUE else None)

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
        return [Binder(self.names, self.variant, self.view).bind(_statements(step)) for step in steps]


def _layout(operand: Operand) -> tuple[int, Type | None]:
    """How many elements the operand packs, and their type."""
    match = _FORMAT.match(operand.format)
    return (int(match[1] or 1), named_type(match[2])) if match else (1, None)


def _sign(bits: int, operand: Operand) -> str:
    return f"{1 << bits - 1:#x}{'ULL' if operand.bits > 32 else 'U'}"

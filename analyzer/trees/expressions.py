"""Types the expressions of a tree whose operands are bound, making every conversion explicit."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, Protocol

from analyzer.errors import did_you_mean
from analyzer.trees.nodes import BOOL, COMPARISONS, F64, I32, I64, Kind, Node, Type, identifier, literal
from analyzer.trees.types import (
    MAX_ARITHMETIC_BITS,
    MAX_VALUE_BITS,
    TreeError,
    condition,
    constant,
    convert,
    distance,
    integer,
    operation,
    promoted,
    type_of,
    unified,
    within_limits,
)

B32 = Type("B", 32)

_ARITHMETIC = frozenset({Kind.ADD, Kind.SUB, Kind.MUL, Kind.DIV, Kind.MOD})
_CAN_OVERFLOW = frozenset({Kind.ADD, Kind.SUB, Kind.MUL})
_BITWISE = frozenset({Kind.AND, Kind.OR, Kind.XOR})
_FLOAT_FUNCTIONS = frozenset(
    {Kind.SQRT, Kind.SIN, Kind.COS, Kind.LOG2, Kind.FLOOR, Kind.TRUNC, Kind.FRACT, Kind.MANTISSA, Kind.FMA}
)
_INTEGER = re.compile(r"-?(0x[0-9a-f]{1,400}|[0-9]{1,400})", re.IGNORECASE)
_FLOAT = re.compile(r"-?([0-9]+\.?[0-9]*(e[-+]?[0-9]+)?|inf|nan)", re.IGNORECASE)


class Helper(NamedTuple):
    """A built-in function. A result of `first` has the type of the first argument."""

    arity: int | None
    result: Type | str | None
    effect: str = ""
    ignores_widening: bool = False  # Tests of a float's kind, which AMD's text calls on `64'F(x)`.


class Environment(Protocol):
    """What the names in a tree mean."""

    @property
    def state(self) -> Mapping[str, Type]: ...

    @property
    def spaces(self) -> Mapping[str, Type]:
        """Memories and register files, with the type of their addresses."""

    @property
    def helpers(self) -> Mapping[str, Helper]: ...

    @property
    def typed(self) -> dict[Hashable, Node]:
        """Where typers keep expressions for each other."""

    def function(self, name: str, arguments: tuple[Type, ...]) -> Node | None:
        """The typed `lambda` of a function written in pseudocode."""

    def function_names(self) -> Iterable[str]: ...


class ExpressionTyper:
    def __init__(self, environment: Environment, lenient: bool) -> None:
        self.environment = environment
        self.lenient = lenient  # Undefined names are let through as opaque, for trees written elsewhere.
        self.locals: dict[str, Node] = {}
        self.exact = False  # Integer arithmetic does not wrap, and saturates when it is narrowed.
        self.functions: dict[str, Node] = {}
        self._typed = {} if lenient else environment.typed

    def local_function(self, node: Node, arguments: tuple[Type, ...]) -> Node | None:
        raise NotImplementedError

    def value(self, node: Node) -> Node:
        typed = self.expression(node)
        if typed.type is None or typed.type.length:
            raise TreeError(f"{node.value or 'this'} is not a single value", node)
        return typed

    def expression(self, node: Node) -> Node:
        if not node.children:
            return self._expression(node)
        functions = tuple(self.functions.items()) if self.functions else None
        key = (node, self.exact, functions, *map(self.locals.get, _names_in(node)))
        if not (typed := self._typed.get(key)):
            typed = self._typed[key] = within_limits(self._expression(node), node)
        return typed

    def _expression(self, node: Node) -> Node:
        match node.kind:
            case Kind.LIT:
                return _literal(node)
            case Kind.ID:
                return self.name(node)
            case Kind.INSTOPERAND | Kind.FIELDDEREF if node.type:
                return node
            case Kind.FIELDDEREF:
                return self.field(node)
            case Kind.CAST:
                return self.cast(node)
            case Kind.ARRAYDEREF:
                return self.access(node, None) or self.element(node)
            case Kind.ARRAYSLICE | Kind.ARRAYSLICESIZE:
                return self.slice(node, self.bits_of(node.children[0]))
            case Kind.CALL:
                return self.call(node)
            case Kind.TERNARY:
                return self.choice(node)
            case Kind.WITHIN:
                return self.within(node)
        return self.operator(node, tuple([self.value(child) for child in node.children]))

    def name(self, node: Node) -> Node:
        if local := self.locals.get(node.value):
            return local
        if type := self.environment.state.get(node.value):
            return identifier(node.value, type)
        if self.lenient:
            return identifier(node.value, node.type if node.type and node.type.bits else B32)
        hint = did_you_mean(node.value, [*self.locals, *self.environment.state])
        raise TreeError(f"{node.value} is read before anything gives it a value{hint}", node)

    def field(self, node: Node) -> Node:
        """A field of wave state is a name of its own, such as `WAVE_STATUS.PRIV`."""
        record, field = node.children
        owner = record.children[0] if record.kind is Kind.ARRAYDEREF else record
        try:
            whole = self.name(identifier(f"{owner.value}.{field.value}"))
        except TreeError as error:
            raise TreeError(str(error), node) from None
        return whole if owner is record else self.indexed(whole, self.index(record.children[1]))

    def cast(self, node: Node) -> Node:
        type = type_of(node)
        if not 0 < type.bits <= MAX_VALUE_BITS:
            raise TreeError(f"a value has from 1 to {MAX_VALUE_BITS} bits", node)
        return self.access(node.children[0], type) or self.narrowed(self.value(node.children[0]), type)

    def narrowed(self, value: Node, type: Type) -> Node:
        if self.exact and value.type == I64 and type.base in ("U", "I") and 1 < type.bits < 64:
            low = -(1 << type.bits - 1) if type.is_signed else 0
            bounds = (integer(low, I64), integer(low + (1 << type.bits) - 1, I64))
            value = self.typed_call(Node(Kind.CALL, (), "saturate"), (value, *bounds))
        return convert(value, type)

    def access(self, node: Node, viewed_as: Type | None) -> Node | None:
        """Memory or a register file: as wide as the cast around it, else as the operand, else 32 bits."""
        if node.kind is not Kind.ARRAYDEREF:
            return None
        base, address = node.children
        type = viewed_as or B32
        if base.kind is Kind.ARRAYDEREF and base.children[0].value == "VGPR":
            lane = Node(Kind.ARRAYDEREF, (identifier("VGPR"), self.index(base.children[1])))
            if address.kind is Kind.INSTOPERAND:
                return Node(Kind.ARRAYDEREF, (lane, address), "", viewed_as or address.type)
            return Node(Kind.ARRAYDEREF, (lane, self.index(address)), "", type)
        if base.kind is Kind.ID and (address_type := self.environment.spaces.get(base.value)):
            address = convert(self.value(address), address_type)
            return Node(Kind.ARRAYDEREF, (identifier(base.value), address), "", type)
        return None

    def bits_of(self, node: Node) -> Node:
        """What is being sliced. AMD's text slices through views, as in `S0.u32[63 : 32]`."""
        if node.kind is Kind.CAST and node.children[0].kind is not Kind.ARRAYDEREF:
            inner = self.value(node.children[0])
            if type_of(inner).base == "B":
                return inner
        value = self.expression(node)
        return convert(value, Type("B", type_of(value).bits)) if type_of(value).is_float else value

    def index(self, node: Node) -> Node:
        index = self.value(node)
        if type_of(index).base not in ("B", "U", "I") or type_of(index).bits > MAX_ARITHMETIC_BITS:
            raise TreeError(f"an index cannot have type {index.type}", node)
        return index

    def element(self, node: Node) -> Node:
        return self.indexed(self.bits_of(node.children[0]), self.index(node.children[1]))

    def indexed(self, base: Node, index: Node) -> Node:
        type = type_of(base)
        if type.length:
            return Node(Kind.ARRAYDEREF, (base, index), "", Type(type.base, type.bits))
        return _known_bits(base, index, 1) or Node(Kind.ARRAYDEREF, (base, index), "", BOOL)

    def slice(self, node: Node, base: Node) -> Node:
        first, second = map(self.index, node.children[1:])
        if node.kind is Kind.ARRAYSLICESIZE:
            start, count = first, constant(second)
        elif (span := distance(first, second)) is not None and span < 0:
            forward = self.slice(Node(Kind.ARRAYSLICE, (base, node.children[2], node.children[1])), base)
            return self.typed_call(Node(Kind.CALL, (), "reverse_bits"), (forward,))
        else:
            start, count = second, None if span is None else span + 1
        if count is None or not 0 < count <= MAX_VALUE_BITS or type_of(base).length:
            raise TreeError(
                f"a slice takes a fixed number of bits of one value, at most {MAX_VALUE_BITS}", node
            )
        type = Type("U" if count <= MAX_ARITHMETIC_BITS else "B", count)
        return _known_bits(base, start, count) or Node(
            Kind.ARRAYSLICESIZE, (base, start, integer(count)), "", type
        )

    def choice(self, node: Node) -> Node:
        test = condition(self.value(node.children[0]))
        if (known := constant(test)) is not None:
            return self.value(node.children[1 if known else 2])
        arms = unified(self.value(node.children[1]), self.value(node.children[2]))
        return Node(Kind.TERNARY, (test, *arms), "", arms[0].type)

    def within(self, node: Node) -> Node:
        """Membership of a list, or of an inclusive range."""
        value, *limits = node.children
        if len(limits) == 2:
            tests = (Node(Kind.GE, (value, limits[0])), Node(Kind.LE, (value, limits[1])))
            return self.expression(Node(Kind.LAND, tests))
        result = literal(0, BOOL)
        for member in limits[0].children if limits[0].kind is Kind.CONS_ARRAY else limits:
            result = Node(Kind.LOR, (result, Node(Kind.EQ, (value, member))))
            within_limits(result, node)
        return self.expression(result)

    def call(self, node: Node) -> Node:
        return self.typed_call(node, tuple([self.value(argument) for argument in node.children[1:]]))

    def typed_call(self, node: Node, arguments: tuple[Node, ...]) -> Node:
        name, environment = node.value, self.environment
        types = tuple([type_of(argument) for argument in arguments])
        function = self.local_function(node, types)
        if not function and (helper := environment.helpers.get(name)):
            return self.builtin(node, helper, arguments)
        if function := function or environment.function(name, types):
            if len(function.children) - 1 != len(arguments):
                raise _wrong_count(node, len(function.children) - 1, len(arguments))
            return Node(Kind.CALL, (function, *arguments), name, function.type)
        if not self.lenient:
            hint = did_you_mean(name, [*environment.helpers, *environment.function_names()])
            raise TreeError(f"there is no function {name}{hint}", node)
        declared = node.type or node.children[0].type
        result = Type(declared.base, declared.bits) if declared and declared.bits else B32
        return Node(Kind.CALL, (identifier(name), *arguments), name, result)

    def builtin(self, node: Node, helper: Helper, arguments: tuple[Node, ...]) -> Node:
        if helper.arity is not None and helper.arity != len(arguments) and not self.lenient:
            raise _wrong_count(node, helper.arity, len(arguments))
        if helper.ignores_widening:
            arguments = tuple([_unwidened(argument) for argument in arguments])
        result = (
            (arguments[0].type if arguments else B32) if isinstance(helper.result, str) else helper.result
        )
        return Node(Kind.CALL, (identifier(node.value), *arguments), node.value, result)

    def operator(self, node: Node, operands: tuple[Node, ...]) -> Node:
        kind = node.kind
        types = [type_of(operand) for operand in operands]
        if any(type.base == "S" for type in types):
            raise TreeError("a string can only be given to a helper", node)
        if kind is Kind.BITCAT:
            bits = sum(type.bits for type in types)
            if bits > MAX_VALUE_BITS:
                raise TreeError(f"a value has at most {MAX_VALUE_BITS} bits", node)
            parts = [
                convert(part, Type("B", type.bits)) if type.is_float else part
                for part, type in zip(operands, types, strict=True)
            ]
            return Node(kind, tuple(parts), "", Type("U" if bits <= MAX_ARITHMETIC_BITS else "B", bits))
        if any(type.bits > MAX_ARITHMETIC_BITS for type in types) and not self.lenient:
            raise TreeError(f"arithmetic is at most {MAX_ARITHMETIC_BITS} bits wide", node)
        if kind in (Kind.LAND, Kind.LOR, Kind.BOOLNEG):
            tests = tuple([condition(operand) for operand in operands])
            if kind is Kind.BOOLNEG and (known := constant(tests[0])) is not None:
                return integer(not known, BOOL)
            return Node(kind, tests, "", BOOL)
        if kind in COMPARISONS:
            return operation(kind, unified(*operands, promote=len(set(types)) > 1), BOOL)
        if operands and types[0].is_float and (typed := _float_operator(kind, operands)):
            return typed
        if kind in _ARITHMETIC:
            if self.exact and kind in _CAN_OVERFLOW and not any(type.is_float for type in types):
                operands = tuple([convert(operand, I64) for operand in operands])
            operands = unified(*operands, promote=True)
            return operation(kind, operands, type_of(operands[0]))
        if not any(type.is_float for type in types) and (typed := _integer_operator(kind, operands)):
            return typed
        if self.lenient:
            name = (node.value or kind).lstrip(".:")
            return Node(Kind.CALL, (identifier(name), *operands), name, types[0] if types else B32)
        raise TreeError(
            f"{kind.lstrip('.:')} cannot be applied to {', '.join(map(str, types)) or 'nothing'}", node
        )


@lru_cache(maxsize=2**16)
def _names_in(node: Node) -> tuple[str, ...]:
    if node.kind is Kind.ID:
        return (node.value,)
    return tuple(sorted({name for child in node.children for name in _names_in(child)}))


def _float_operator(kind: Kind, operands: tuple[Node, ...]) -> Node | None:
    first = operands[0]
    if kind is Kind.UPLUS:
        return first
    if kind is Kind.UMINUS and first.kind is Kind.LIT:
        return literal(first.value[1:] if first.value.startswith("-") else f"-{first.value}", first.type)
    if kind in (Kind.UMINUS, Kind.ABS, Kind.LDEXP):
        return Node(kind, operands, "", first.type)
    if kind in (Kind.SIGN, Kind.EXPONENT):
        return Node(kind, operands, "", BOOL if kind is Kind.SIGN else I32)
    if kind is Kind.POW and not type_of(operands[1]).is_float:
        return Node(kind, operands, "", first.type)
    if kind in _FLOAT_FUNCTIONS or kind in (Kind.POW, Kind.FPOW):
        operands = unified(*operands)
        return Node(kind, operands, "", operands[0].type)
    return None


def _integer_operator(kind: Kind, operands: tuple[Node, ...]) -> Node | None:
    if not operands:
        return None
    first, type = operands[0], type_of(operands[0])
    if kind in _BITWISE:
        operands = unified(*operands)
        return operation(kind, operands, type_of(operands[0]))
    if kind in (Kind.SHL, Kind.SHR):
        type = promoted(type) if kind is Kind.SHL else type
        return Node(kind, (convert(first, type), operands[1]), "", type)
    if kind is Kind.UMINUS and (value := constant(first)) is not None:
        return integer(-value, type)
    if kind in (Kind.BITNEG, Kind.UMINUS, Kind.ABS):
        return Node(kind, operands, "", type)
    if kind is Kind.UPLUS:
        return first
    if kind is Kind.SIGNEXT_FROM_BIT and len(operands) == 2:
        return Node(kind, operands, "", type)
    if kind in (Kind.SIGNEXT, Kind.SIGNEXT_FROM_BIT):
        return convert(convert(first, Type("I", type.bits)), I64)
    return None


def _literal(node: Node) -> Node:
    type = node.type if node.type and (node.type.bits or node.type.base == "S") else None
    if type and type.base == "S":
        return node
    if _INTEGER.fullmatch(node.value) and not (type and type.is_float):
        value = int(node.value, 16 if "x" in node.value.lower() else 10)
        if type in (None, I32) and value >> 32 > 0:
            type = I64
        if type and type.bits > MAX_VALUE_BITS:
            raise TreeError(f"a value has at most {MAX_VALUE_BITS} bits", node)
        return integer(value, type or I32)
    if _FLOAT.fullmatch(node.value):
        return literal(node.value, type if type and type.is_float else F64)
    raise TreeError(f"{node.value[:40]!r} is not a number", node)


def _known_bits(base: Node, start: Node, count: int) -> Node | None:
    value, shift = constant(base), constant(start)
    if value is None or shift is None or shift < 0:
        return None
    return integer(value >> shift, Type("U", count))


def _unwidened(node: Node) -> Node:
    if node.kind is Kind.CAST and (inner := type_of(node.children[0])).is_float:
        return node.children[0] if inner.bits < type_of(node).bits else node
    return node


def _wrong_count(node: Node, wanted: int, given: int) -> TreeError:
    return TreeError(f"{node.value} takes {wanted} arguments, not {given}", node)

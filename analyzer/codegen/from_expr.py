"""Turns one of rocRoller's expressions into a typed tree over registers, with the same value."""

from __future__ import annotations

from analyzer.codegen.integer_trees import typed
from analyzer.codegen.steps import Step
from analyzer.errors import InputError, LimitError
from analyzer.expr import Expr, RegisterType
from analyzer.expr.leaves import REGISTER
from analyzer.expr.nodes import postorder
from analyzer.sema.nodes import BOOL, F32, MAX_DEPTH, U32, Kind, Node, Type, cast, identifier, literal
from analyzer.sema.types import TreeError

MAX_NODES = 10_000

_OPERATORS = {
    "Add": Kind.ADD,
    "Subtract": Kind.SUB,
    "Multiply": Kind.MUL,
    "BitwiseAnd": Kind.AND,
    "BitwiseOr": Kind.OR,
    "BitwiseXor": Kind.XOR,
    "Equal": Kind.EQ,
    "NotEqual": Kind.NE,
    "LessThan": Kind.LT,
    "LessThanEqual": Kind.LE,
    "GreaterThan": Kind.GT,
    "GreaterThanEqual": Kind.GE,
    "LogicalAnd": Kind.LAND,
    "LogicalOr": Kind.LOR,
    "LogicalNot": Kind.BOOLNEG,
    "Negate": Kind.UMINUS,
    "BitwiseNegate": Kind.BITNEG,
    "Conditional": Kind.TERNARY,
}
_ZERO = literal(0)


def as_tree(expression: Expr, wave: int) -> tuple[Node, dict[str, Step]]:
    """The tree, and the register that each of its names stands for."""
    trees: dict[Expr, Node] = {}
    sizes: dict[Expr, int] = {}
    registers: dict[str, Step] = {}
    types: dict[str, Type] = {}
    for part in postorder(expression):
        type = _type(part)
        if part.kind == "Literal":
            value = part.attributes["value"]
            trees[part] = literal(int(value) if isinstance(value, bool) else str(value), type)
        elif part.is_leaf:
            step = _register(part, wave)
            name = f"{step.value}:{type}"
            registers[name], types[name], trees[part] = step, type, identifier(name)
        else:
            trees[part] = cast(_operation(part, type, *(trees[operand] for operand in part.operands)), type)
        # A divisor is written three times, and a shared part counts each time.
        sizes[part] = 1 + sum(map(sizes.__getitem__, part.operands)) * (
            3 if part.kind in ("Divide", "Modulo") else 1
        )
        if sizes[part] > MAX_NODES or trees[part].depth > MAX_DEPTH:
            raise LimitError(
                f"code is generated for at most {MAX_NODES:,} nodes, {MAX_DEPTH // 4} levels deep"
            )
    try:
        return typed(trees[expression], types), registers
    except TreeError as error:
        raise InputError(f"cannot generate {expression!r}: {error}") from None


def _type(part: Expr) -> Type:
    type = part.data_type
    if type.kind in ("boolean", "mask"):
        return BOOL
    if type.name == "Float":
        return F32
    if type.kind != "integer" or type.bits != 32 or part.result_type.value_count > 1:
        raise InputError(f"cannot generate {part!r}: it is {type.name}, and not one 32-bit integer")
    return Type("I", 32) if type.signed else U32


def _register(leaf: Expr, wave: int) -> Step:
    name, place = str(leaf.attributes.get("name")), leaf.result_type.register_type
    if leaf.kind != "Register" or not REGISTER.fullmatch(name) or place is RegisterType.ACCUMULATOR:
        raise InputError(f"cannot generate {leaf!r}: a leaf must be a number, a VGPR or an SGPR")
    is_mask = leaf.data_type.kind == "mask"
    if is_mask and (leaf.data_type.bits != wave or place is not RegisterType.SCALAR):
        raise InputError(f"{name} is not a mask of {wave} lanes in scalar registers")
    return Step("register", varying=is_mask or place is RegisterType.VECTOR, is_mask=is_mask, value=name)


def _operation(part: Expr, type: Type, *operands: Node) -> Node:
    if kind := _OPERATORS.get(part.kind):
        return Node(kind, operands)
    match part.kind, operands:
        case "Convert", (value,) if not type.is_float:
            return Node(Kind.NE, (value, _ZERO)) if type == BOOL else value
        case "ShiftL", (value, count):
            return _shifted(Kind.SHL, value, count)
        case "ArithmeticShiftR", (value, count):
            return _shifted(Kind.SHR, value, count)
        case "LogicalShiftR", (value, count):
            return _shifted(Kind.SHR, cast(value, U32), count)
        case "MultiplyAdd", (left, right, addend):
            return Node(Kind.ADD, (Node(Kind.MUL, (left, right)), addend))
        case "AddShiftL", (left, right, count):
            return _shifted(Kind.SHL, Node(Kind.ADD, (left, right)), count)
        case "ShiftLAdd", (value, count, addend):
            return Node(Kind.ADD, (_shifted(Kind.SHL, value, count), addend))
        case "Divide" | "Modulo", (dividend, divisor):
            dividend, divisor = cast(dividend, type), cast(divisor, type)
            unbounded = Node(Kind.TERNARY, (Node(Kind.LT, (dividend, _ZERO)), literal(1), literal(-1)))
            kind, by_zero = (Kind.DIV, unbounded) if part.kind == "Divide" else (Kind.MOD, dividend)
            return Node(
                Kind.TERNARY, (Node(Kind.EQ, (divisor, _ZERO)), by_zero, Node(kind, (dividend, divisor)))
            )
    raise InputError(f"cannot generate {part.kind} of {part.operands[0].data_type.name}")


def _shifted(kind: Kind, value: Node, count: Node) -> Node:
    return Node(kind, (value, Node(Kind.AND, (cast(count, U32), literal(31, U32)))))

"""Expressions as graphs of typed nodes, built with `node` or with Python's operators."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NoReturn, TypeAlias

from analyzer.errors import InputError, LimitError
from analyzer.expr import numbers
from analyzer.expr.datatypes import DataType, RegisterType, ResultType, data_type
from analyzer.expr.inference import infer
from analyzer.expr.operators import Attribute, Operator, operator_named, operators
from analyzer.expr.printer import printed, sketch
from analyzer.support.graphs import children_first

MAX_DEPTH = 50_000
DEFAULT_WAVE = 64

Operand: TypeAlias = "Expr | int | float | None"


def _infix(kind: str) -> Callable[[Expr, Operand], Expr]:
    return lambda left, right: node(kind, left, right)


def _reflected(kind: str) -> Callable[[Expr, Operand], Expr]:
    return lambda right, left: node(kind, left, right)


class Expr:
    """A node or a leaf. Only its comment can change, so expressions may share parts freely."""

    __slots__ = ("_comment", "_depth", "_wave", "attributes", "kind", "operands", "result_type")

    def __init__(
        self,
        kind: str,
        result_type: ResultType,
        attributes: Mapping[str, Attribute],
        operands: Sequence[Expr] = (),
        wave: int | None = None,
        comment: str = "",
    ) -> None:
        self.kind = kind
        self.result_type = result_type
        self.attributes = attributes
        self.operands = tuple(operands)
        self._wave = wave
        self._comment = comment
        self._depth: int = max([operand._depth + 1 for operand in operands], default=0)
        if self._depth > MAX_DEPTH:
            raise LimitError(f"the expression is deeper than the limit of {MAX_DEPTH:,} levels")

    @property
    def data_type(self) -> DataType:
        return self.result_type.data_type

    @property
    def is_leaf(self) -> bool:
        """A kernel argument is a leaf, though it holds its definition, if it has one, as an operand."""
        return self.kind not in operators()

    @property
    def complexity(self) -> int:
        """The sum of the nodes' costs over the tree: a shared part counts each time."""
        totals: dict[Expr, int] = {}
        for part in postorder(self):
            if part.is_leaf:
                totals[part] = 0
            else:
                totals[part] = operators()[part.kind].complexity + sum(map(totals.__getitem__, part.operands))
        return totals[self]

    def get_comment(self, include_registers: bool = True) -> str:
        """A register's comment is its name; other leaves have none."""
        return self._comment if include_registers or not self.is_leaf else ""

    def set_comment(self, comment: str) -> None:
        if self.kind == "Null":
            raise InputError("Cannot set the comment for a null expression pointer.")
        if self.is_leaf:
            raise InputError("Cannot set a comment for a base expression.")
        self._comment = comment

    def append_comment(self, comment: str) -> None:
        self.set_comment(self._comment + comment)

    def copy_comment(self, source: Expr | None) -> None:
        """Add the comment of `source` to this one's. A leaf or null is left as it is."""
        if source is not None and source is not self and not self.is_leaf:
            self.append_comment(source.get_comment())

    def __str__(self) -> str:
        return printed(self)

    def __repr__(self) -> str:
        return f"<Expr {sketch(self)}>"

    def __bool__(self) -> NoReturn:
        raise InputError(
            "an expression is neither true nor false; use identical(), equivalent() or evaluate()"
        )

    def __neg__(self) -> Expr:
        return node("Negate", self)

    def __invert__(self) -> Expr:
        return node("BitwiseNegate", self)

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        return node("Equal", self, other)

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return node("NotEqual", self, other)

    # No two live objects share this hash, so dictionaries never reach `==`.
    __hash__ = object.__hash__

    __add__, __radd__ = _infix("Add"), _reflected("Add")
    __sub__, __rsub__ = _infix("Subtract"), _reflected("Subtract")
    __mul__, __rmul__ = _infix("Multiply"), _reflected("Multiply")
    __truediv__, __rtruediv__ = _infix("Divide"), _reflected("Divide")
    __mod__, __rmod__ = _infix("Modulo"), _reflected("Modulo")
    __lshift__, __rlshift__ = _infix("ShiftL"), _reflected("ShiftL")
    __rshift__, __rrshift__ = _infix("ArithmeticShiftR"), _reflected("ArithmeticShiftR")
    __and__, __rand__ = _infix("BitwiseAnd"), _reflected("BitwiseAnd")
    __or__, __ror__ = _infix("BitwiseOr"), _reflected("BitwiseOr")
    __xor__, __rxor__ = _infix("BitwiseXor"), _reflected("BitwiseXor")
    __lt__, __le__ = _infix("LessThan"), _infix("LessThanEqual")
    __gt__, __ge__ = _infix("GreaterThan"), _infix("GreaterThanEqual")


NULL = Expr("Null", ResultType(RegisterType.NONE, data_type("Invalid"), 0), {})


def literal(value: int | float, type: DataType | str | None = None) -> Expr:
    """Without a type, a float is a Double and an integer is an Int32, or wider if it must be."""
    if type is None:
        type = (
            "Bool" if isinstance(value, bool) else integer_type(value) if isinstance(value, int) else "Double"
        )
    chosen = data_type(type)
    return Expr(
        "Literal", ResultType(RegisterType.LITERAL, chosen), {"value": numbers.checked(value, chosen)}
    )


def integer_type(value: int, choices: Sequence[str] = ("Int32", "UInt32", "Int64", "UInt64")) -> str:
    return next((name for name in choices if value in numbers.integer_range(data_type(name))), choices[-1])


def as_expr(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else NULL if operand is None else literal(operand)


def node(kind: str, *operands: Operand, **attributes: Attribute) -> Expr:
    """Any of the nodes by rocRoller's name, such as `node("Convert", x, destinationType="Float")`."""
    return build(operator_named(kind), [as_expr(operand) for operand in operands], attributes)


def build(operator: Operator, operands: Sequence[Expr], attributes: Mapping[str, Attribute]) -> Expr:
    if len(operands) != (operator.arity or max(len(operands), 1)):
        wanted = {None: "at least one operand", 1: "one operand"}.get(operator.arity)
        raise InputError(
            f"{operator.name} takes {wanted or f'{operator.arity} operands'}, not {len(operands)}"
        )
    attributes = operator.checked(attributes)
    target = attributes.get(operator.target_attribute or "")
    wave = next((operand._wave for operand in operands if operand._wave), None)
    result_type = infer(
        operator,
        [operand.result_type for operand in operands],
        target if isinstance(target, DataType) else None,
        wave or DEFAULT_WAVE,
    )
    return Expr(operator.name, result_type, attributes, operands, wave)


def postorder(*roots: Expr) -> Iterator[Expr]:
    """Each part once, after its operands, from left to right."""
    return children_first(roots, lambda part: part.operands)

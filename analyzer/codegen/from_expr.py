"""One of rocRoller's expressions as a term over registers, if it is one that code is generated for."""

from __future__ import annotations

from analyzer.errors import InputError, LimitError
from analyzer.expr import Expr, RegisterType, literal, node
from analyzer.expr.evaluation import BITWISE, COMPARISONS, RING, SHIFTS, has_meaning
from analyzer.expr.leaves import REGISTER
from analyzer.expr.lowering import from_bits, lowered
from analyzer.expr.nodes import postorder
from analyzer.expr.numbers import lane_bits
from analyzer.terms import term as t
from analyzer.terms.term import Term

MAX_NODES = 10_000

# These also take a lane mask or a Bool for the number 0 or 1.
_ON_TRUTHS = frozenset(
    {*BITWISE, *COMPARISONS, *RING, *SHIFTS}
    | {"Conditional", "Divide", "Modulo", "MultiplyAdd", "AddShiftL", "ShiftLAdd"}
)


def as_term(expression: Expr, wave: int) -> tuple[Term, bool]:
    """The term, and whether any register that the expression names differs by lane."""
    terms: dict[Expr, Term] = {}
    for part in postorder(expression):
        if len(terms) == MAX_NODES:
            raise LimitError(f"code is generated for at most {MAX_NODES:,} nodes")
        _check_type(part, may_be_float=part.is_leaf and part is not expression)
        if part.kind == "KernelArgument" or (part.is_leaf and part.kind != "Literal"):
            terms[part] = from_bits(_register(part, wave), part.data_type)
        else:
            terms[part] = _operation(part, [terms[operand] for operand in part.operands])
    return terms[expression], any(term.varying for term in terms.values())


def _operation(part: Expr, operands: list[Term]) -> Term:
    if part.kind in COMPARISONS or not any(each.type.is_float for each in operands):
        if has_meaning(part) or part.kind in ("Literal", "Convert"):
            return lowered(part, operands)
        if part.kind in _ON_TRUTHS:
            if part.kind in ("Divide", "Modulo"):
                operands = [t.resize(each, lane_bits(part.data_type)) for each in operands]
            types = ["Int32" if lane_bits(each.data_type) == 1 else each.data_type for each in part.operands]
            on_numbers = node(part.kind, *(literal(0, type) for type in types))
            result = lowered(on_numbers, [t.resize(each, 32) for each in operands])
            return t.resize(result, lane_bits(part.data_type))
    raise InputError(f"cannot generate {part.kind} of {part.operands[0].data_type.name}")


def _check_type(part: Expr, may_be_float: bool) -> None:
    type = part.data_type
    is_word = type.kind == "integer" and type.bits == 32 and part.result_type.value_count == 1
    if not (is_word or type.kind in ("boolean", "mask") or (may_be_float and type.name == "Float")):
        raise InputError(f"cannot generate {part!r}: it is {type.name}, and not one 32-bit integer")


def _register(leaf: Expr, wave: int) -> Term:
    name, place = str(leaf.attributes.get("name")), leaf.result_type.register_type
    if leaf.kind != "Register" or not REGISTER.fullmatch(name) or place is RegisterType.ACCUMULATOR:
        raise InputError(f"cannot generate {leaf!r}: a leaf must be a number, a VGPR or an SGPR")
    is_mask = leaf.data_type.kind == "mask"
    if is_mask and (leaf.data_type.bits != wave or place is not RegisterType.SCALAR):
        raise InputError(f"{name} is not a mask of {wave} lanes in scalar registers")
    return t.operand(name, lane_bits(leaf.data_type), is_mask or place is RegisterType.VECTOR)

"""Seeded random expressions, inputs for them, and copies rewritten by the laws."""

from analyzer import AnalyzerError
from analyzer.expr import kernel_argument, literal, node
from analyzer.expr.datatypes import data_type
from analyzer.expr.nodes import postorder
from analyzer.expr.numbers import encode, lane_bits
from analyzer.expr.printer import input_name

INTEGERS = ["u32", "i32", "u64", "i64", "u8", "i16"]
FLOATS = ["f32", "f64", "f16", "bf16"]
ASSOCIATIVE = ["Add", "Multiply", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "LogicalAnd", "LogicalOr"]
COMMUTATIVE = [*ASSOCIATIVE, "Equal", "NotEqual", "MultiplyHigh", "MultiplyAdd", "AddShiftL"]
MIRRORS = {"LessThan": "GreaterThan", "LessThanEqual": "GreaterThanEqual"}
MIRRORS |= {mirror: kind for kind, mirror in MIRRORS.items()}
FLOAT_KINDS = ["Add", "Subtract", "Multiply", "Divide", "Negate", "MultiplyAdd", "Conditional", "Convert"]
FLOAT_KINDS += ["Equal", "NotEqual", *MIRRORS, "Reinterpret"]
KINDS = [*FLOAT_KINDS, *COMMUTATIVE, "Modulo", "ShiftL", "LogicalShiftR", "ArithmeticShiftR", "ShiftLAdd"]
KINDS += ["BitwiseNegate", "LogicalNot", "BitFieldExtract", "BitfieldCombine", "Concatenate"]
ARITY = dict.fromkeys(
    ["Negate", "BitwiseNegate", "LogicalNot", "Convert", "Reinterpret", "BitFieldExtract"], 1
)
ARITY |= dict.fromkeys(["MultiplyAdd", "AddShiftL", "ShiftLAdd", "Conditional"], 3)


def leaf(chooser, types):
    type = chooser.choice(types)
    if chooser.random() < 0.2:
        return literal(chooser.choice([0, 1, 2, 100]), type)
    return kernel_argument(f"{chooser.choice('xyz')}_{type}", type)


def expression(chooser, depth, types=("u32",), kinds=KINDS):
    """Tries again until the types fit."""
    while depth:
        kind = chooser.choice(kinds)
        below = [chooser.choice([depth - 1, depth - 1, 0]) for _ in range(ARITY.get(kind, 2))]
        operands = [expression(chooser, each, types, kinds) for each in below]
        try:
            return node(kind, *operands, **attributes(chooser, kind, types))
        except AnalyzerError:
            continue
    return leaf(chooser, types)


def attributes(chooser, kind, types):
    offset, width = chooser.randrange(4), chooser.randrange(1, 5)
    if kind == "BitFieldExtract":
        return {"offset": offset, "width": width, "outputDataType": chooser.choice(types)}
    if kind == "BitfieldCombine":
        return {"srcOffset": offset, "dstOffset": chooser.randrange(4), "width": width}
    if kind == "Concatenate":
        return {"destinationType": "u64"}
    return {"destinationType": chooser.choice(types)} if kind in ("Convert", "Reinterpret") else {}


def rearranged(chooser, part, careless=False):
    """A copy with operands swapped, comparisons mirrored and runs regrouped.

    A careless copy also regroups floats and mixed types, and swaps what does not commute.
    """
    if part.is_leaf:
        return part
    kind, operands = part.kind, _run(part, careless)
    operands = [rearranged(chooser, operand, careless) for operand in operands]
    if len(operands) > len(part.operands):
        chooser.shuffle(operands)
        while len(operands) > 1:
            at = chooser.randrange(len(operands) - 1)
            operands[at : at + 2] = [node(kind, *operands[at : at + 2])]
        return operands[0]
    if chooser.random() < 0.5 and (
        kind in COMMUTATIVE or kind in MIRRORS or (careless and chooser.random() < 0.3)
    ):
        operands[:2] = operands[1::-1]
        kind = MIRRORS.get(kind, kind)
    return node(kind, *operands, **part.attributes)


def _run(part, careless):
    if part.kind not in ASSOCIATIVE:
        return list(part.operands)
    operands = list(_flattened(part, part.kind))
    one_type = part.data_type.kind != "float" and all(each.data_type == part.data_type for each in operands)
    return operands if careless or one_type else list(part.operands)


def _flattened(part, kind):
    if part.kind != kind:
        yield part
    else:
        for operand in part.operands:
            yield from _flattened(operand, kind)


def input_bits(chooser, *expressions):
    """Edge values and random bits for every input."""
    found = {}
    for part in postorder(*expressions):
        if name := input_name(part):
            type, size = data_type(part.data_type), lane_bits(part.data_type)
            edges = [0, 1, 2, -1, -3, 31, 32, 1 << size - 1, (1 << size - 1) - 1]
            if type.kind == "float":
                edges += [-0.0, 0.1, 2.0**31, -(2.0**63), 1e-7, float("inf"), float("-inf"), float("nan")]
            found[name] = chooser.choice([encode(chooser.choice(edges), type), chooser.getrandbits(size)])
    return found

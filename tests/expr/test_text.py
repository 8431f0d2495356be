import random

import pytest

from analyzer import AnalyzerError
from analyzer.errors import InputError, LimitError
from analyzer.expr import NULL, identical, kernel_argument, literal, node, parse, register
from analyzer.expr.equivalence import export
from analyzer.expr.nodes import MAX_DEPTH
from analyzer.expr.operators import operators
from analyzer.expr.printer import sketch
from tests.helpers import random_expressions


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("a + b * c", "a + (b * c)"),
        ("a - b - c", "(a - b) - c"),
        ("a << b + 1", "a << (b + 1)"),
        ("a | b ^ c & d", "a | (b ^ (c & d))"),
        ("a < b || c == d && !e", "(a < b) || ((c == d) && !e)"),
        ("-a * ~b", "-a * ~b"),
        ("a -1", "a - 1"),
        ("a - -1", "a - -1"),
        ("-1u", "-(1u)"),
        ("a >>> 1 >> 2", "(a >>> 1) >> 2"),
        ("a?b:c?d:e", "a ? b : (c ? d : e)"),
        ("a ? b ? 1:2 : 3", "a ? (b ? 1 : 2) : 3"),
        ("c ? x:i32 : y:I", "c ? x:I : y:I"),
        ("c?a:b:U32", "c ? a : b"),
        ("\t a\n+ 0X1F ", "a + 31"),
        ("convert (FLOAT, c)", "Convert(Float, c)"),
        ("info + nan + vector + s1x", "((info + nan) + vector) + s1x"),
    ],
)
def test_infix_text_binds_as_in_c(text, grouped):
    assert sketch(parse(text)) == grouped


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1", "1:I"),
        ("1U", "1:U32"),
        ("0xffffffff", "4294967295:U32"),
        ("-2147483648", "-2147483648:I"),
        ("1l", "1:I64"),
        ("1ull", "1:U64"),
        ("5000000000u", "5000000000:U64"),
        ("0.0f", "0.00000:S"),
        ("1.5", "1.50000:D"),
        ("1e6f", "1.00000e+06:S"),
        ("0.1234567f", "0.1234567:S"),
        ("-0:S", "-0.00000:S"),
        ("true", "true:BL"),
        ("null", "nullptr"),
        ("a", "a:U32"),
        ("v[2:2]", "v2:U32"),
        ("Convert(Float, 1u)", "Convert(1:U32)S"),
        ("BitFieldExtract(u8, a, offset=3, width=4)", "BitFieldExtract(a:U32, width:4, offset:3)U8"),
        ("v0 < 1", "LessThan(v0:U32, 1:I)BL64"),
    ],
)
def test_printed_form(text, printed):
    assert str(parse(text)) == printed


@pytest.mark.parametrize(
    "text",
    [
        "{Tile: Add({Workitem Index X: v1:U32}, {op 3: part: ShiftL(s[2:3]:U64, 2:I)U64})U64}",
        "{step{0}: Negate(-inf:H)H}",
        "Concatenate(base:PG, BitFieldExtract(size:I64, width:32, offset:0)R, 131072:R)PB",
        "BitfieldCombine(v0:U32, UNALLOCATED:U32, dstOffset:8, srcOffset:0, width:4)U32",
        "LogicalAnd(LessThan(v0:I, 1:I)BL32, Equal(DataFlowTag(4)I, 0:I)BL)BL32",
        "Add(DataFlowTag(4)NA, PositionalArgument(2)I64)NA",
        "MatrixMultiply(WaveTileH, WaveTileH, a[0:15]:S)S",
        "Multiply(CommandArgument(user_Float_Value_0)S, nan:S)S",
        "Convert(v0:2xH)2xB",
        "Add(nullptr, CommandArgument(nullptr)Invalid)NA",
    ],
)
def test_printed_text_is_read_and_printed_unchanged(text):
    assert str(parse(text)) == text


def test_every_node_survives_printing():
    for operator in operators().values():
        operands = [kernel_argument(name) for name in "abcde"[: operator.arity or 1]]
        built = node(
            operator.name,
            *operands,
            **random_expressions.attributes(random.Random(1), operator.name, ["u32"])
            | ({"destinationType": "u32"} if operator.name == "Concatenate" else {}),
        )
        assert identical(parse(str(built)), built), operator.name


def test_random_expressions_survive_printing_and_sketching():
    chooser = random.Random(2)
    for _ in range(300):
        built = random_expressions.expression(
            chooser, 3, random_expressions.INTEGERS + random_expressions.FLOATS
        )
        texts = [str(built), *([] if "..." in sketch(built) else [sketch(built)])]
        assert len(set(export([built, *map(parse, texts)]).roots)) == 1, texts


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "expected an operand, found the end"),
        ("a + * b", 5, "expected an operand, found '*'"),
        ("(a + b", 7, "')'"),
        ("a + b)", 6, "found ')'"),
        ("a b", 3, "expected an operator"),
        ("a ? b", 6, "':'"),
        ("(a, b)", 3, "found ','"),
        ("a + 12abc", 5, "cannot read the number"),
        ("a + 300:U8", 5, "300 is not a value of type UInt8"),
        ("1e60f", 1, "too large for Float"),
        ("9" * 5000, 1, "longer than"),
        ("a:Flaot", 3, "did you mean float"),
        ("1 + Multipy(a, b)", 5, "did you mean Multiply"),
        ("Add(a)", 1, "takes 2 operands, not 1"),
        ("Convert(a)", 1, "needs a type"),
        ("BitFieldExtract(a, width:4)U8", 1, "needs offset"),
        ("BitFieldExtract(a, width:4, width:4)U8", 29, "given twice"),
        ("v[3:1]", 1, "backwards"),
        ("DataFlowTag(x)I", 1, "whole number"),
        ("{note: 1}", 1, "base expression"),
        ("{note a}", 1, "{comment: expression}"),
        ("a + 1.5f", 3, "between UInt32 and Float"),
        ("a < b:i64", 3, "between UInt32 and Int64"),
        ("c ? a : x:f32", 3, "between UInt32 and Float"),
        ("Add(1:I, 2:I)S", 1, "between Int32 and Float"),
        ("Reinterpret(Double, a)", 1, "between UInt32 and Double"),
        ("Concatenate(a)U64", 1, "UInt64 takes 2 registers, but UInt32 fill 1"),
        ("v[0:1] + v[2:4]", 8, "2 values and another has 3"),
    ],
)
def test_mistakes_point_at_their_column(text, column, cause):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert cause in caught.value.cause
    assert caught.value.location.column == column


def test_damaged_text_is_read_or_refused_cleanly():
    chooser = random.Random(3)
    pieces = [
        *"(){}:,?-+<![]. \n\0é٣",
        "0x",
        "1e9",
        "nan:",
        "v[",
        "Convert(",
        "width:",
        "BL32",
        "NA",
        ":PG",
        ":FP8",
    ]
    refused = 0
    for _ in range(1500):
        text = chooser.choice([str, sketch])(random_expressions.expression(chooser, 2, ["u32", "f32"]))
        at = chooser.randrange(len(text))
        try:
            str(parse(text[:at] + chooser.choice(pieces) + text[at + chooser.randrange(4) :]))
        except AnalyzerError as error:
            assert error.location.column > 0
            refused += 1
    assert 500 < refused < 1500


def test_deep_text_is_read_and_printed():
    text = "Negate(" * 10_000 + "a:U32" + ")U32" * 10_000
    assert str(parse(text)) == text


def test_depth_has_a_limit():
    with pytest.raises(LimitError, match="50,000 levels"):
        parse("~" * (MAX_DEPTH + 1) + "a")


def test_an_exponential_tree_is_sketched_but_not_printed():
    doubled = register("v0")
    for _ in range(100):
        doubled = doubled + doubled
    assert len(repr(doubled)) < 120
    assert doubled.complexity == 2 * (2**100 - 1)
    with pytest.raises(LimitError):
        str(doubled)


def test_null_and_numbers_are_operands():
    assert str(NULL + literal(1, "u32")) == str(None + literal(1, "u32")) == "Add(nullptr, 1:U32)NA"

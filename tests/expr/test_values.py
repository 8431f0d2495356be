"""The evaluator against NumPy and worked cases, and the lowering to terms and Z3 against the evaluator."""

import math
import random

import ml_dtypes
import numpy as np
import pytest
import z3

from analyzer import AnalyzerError
from analyzer.expr import evaluate, parse
from analyzer.expr.datatypes import data_type
from analyzer.expr.evaluation import evaluate_bits, has_meaning
from analyzer.expr.lowering import from_bits, lowered
from analyzer.expr.nodes import postorder
from analyzer.expr.numbers import decode, float_format, lane_bits
from analyzer.expr.printer import input_name
from analyzer.knowledge.folders import Knowledge
from analyzer.prove import prove
from analyzer.prove.formulas import Formulas
from analyzer.prove.solver import Deadline
from analyzer.terms import term as t
from tests.helpers import random_expressions


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0u - 1", 2**32 - 1),
        ("2147483647 + 1", -(2**31)),
        ("-1 < 0u", False),
        ("-1 < 0l", True),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("7u / 0u", 2**32 - 1),
        ("7u % 0u", 7),
        ("-8 >> 1", -4),
        ("-8 >>> 28", 15),
        ("0x80000000 >> 31", 1),
        ("1 << 33", 2),
        ("MultiplyHigh(-2, 3)", -1),
        ("MultiplyHigh(0xffffffff, 0xffffffff)", 2**32 - 2),
        ("ShiftLAdd(0x80000001, 1, 1ul)", 3),
        ("AddShiftL(1, 2, 4)", 48),
        ("BitFieldExtract(0xf0, width:4, offset:4)I", -1),
        ("BitFieldExtract(0xf0u, width:4, offset:4)I", 15),
        ("BitfieldCombine(0xab, 0xffff, dstOffset:8, srcOffset:4, width:4)", 0xFAFF),
        ("Concatenate(1u, 2u)U64", 2**33 + 1),
        ("Reinterpret(1.0f)U32", 0x3F800000),
        ("Convert(-2.9f)I", -2),
        ("Convert(1e20f)I", 2**31 - 1),
        ("Convert(nan:S)I", 0),
        ("Convert(0x8000008000000001)S", float(0x8000010000000000)),
        ("MultiplyAdd(0.1, 10.0, -1.0)", 2.0**-54),
        ("-1.0 / 0.0", -math.inf),
        ("nan:S != nan:S", True),
        ("2 && !0", True),
    ],
)
def test_worked_cases(text, value):
    assert evaluate(parse(text)) == value


@pytest.mark.parametrize(
    ("type", "dtype"),
    [("f16", np.float16), ("bf16", ml_dtypes.bfloat16), ("f32", np.float32), ("f64", np.float64)],
)
def test_float_arithmetic_agrees_with_numpy(type, dtype):
    chooser = random.Random(7)
    unsigned = np.dtype(f"u{np.dtype(dtype).itemsize}")
    for symbol, function in {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}.items():
        expression = parse(f"x:{type} {symbol} y:{type}")
        for _ in range(150):
            bits = random_expressions.input_bits(chooser, expression)
            with np.errstate(all="ignore"):
                expected = function(*np.array([bits["x"], bits["y"]], unsigned).view(dtype))
            assert repr(decode(evaluate_bits(expression, bits), expression.data_type)) == repr(
                float(expected)
            )


@pytest.mark.parametrize(
    ("text", "inputs", "cause"),
    [
        ("a + b", {"a": 1}, "no value is given for b"),
        ("a", {"a": -1}, "not a value of type UInt32"),
        ("RandomNumber(a)", {"a": 1}, "cannot be evaluated"),
        ("Convert(UInt64, v0 < 1)", {"v0": 1}, "cannot be evaluated"),
    ],
)
def test_evaluation_says_what_it_lacks(text, inputs, cause):
    with pytest.raises(AnalyzerError, match=cause):
        evaluate(parse(text), inputs)


def as_term(expression, leaf):
    terms = {}
    for part in postorder(expression):
        if name := input_name(part):
            terms[part] = from_bits(leaf(name, lane_bits(part.data_type)), part.data_type)
        else:
            terms[part] = lowered(part, [terms[operand] for operand in part.operands])
    return t.raw(terms[expression])


def test_terms_and_their_formulas_compute_what_the_evaluator_does():
    chooser = random.Random(8)
    checked = set()
    for types in [
        random_expressions.INTEGERS,
        random_expressions.FLOATS,
        ["u32", "i32", "i64", "u16", "f32", "f16"],
    ] * 200:
        kinds = (
            random_expressions.FLOAT_KINDS if types is random_expressions.FLOATS else random_expressions.KINDS
        )
        expression = random_expressions.expression(chooser, chooser.choice([1, 2]), types, kinds)
        if not all(input_name(part) or has_meaning(part) for part in postorder(expression)):
            continue
        general = as_term(expression, lambda name, size: t.operand(name, size, False))
        for _ in range(4):
            bits = random_expressions.input_bits(chooser, expression)
            expected, formulas = evaluate_bits(expression, bits), Formulas(64, Deadline(60))
            folded = as_term(expression, lambda name, size, bits=bits: t.constant(bits[name], size))
            values = [
                (formulas.at(leaf, formulas.lane), z3.BitVecVal(bits[leaf.value], leaf.bits))
                for leaf in t.in_order([general])
                if leaf.op is t.Op.OPERAND
            ]
            for term in (general, folded):
                agrees = z3.substitute(formulas.holds_with_plain_nans(t.equals(term, expected)), *values)
                assert z3.is_true(z3.simplify(agrees)), (str(expression), bits)
            assert types is not random_expressions.INTEGERS or folded.known == expected
            checked.add(expression.kind)
    assert checked == set(random_expressions.KINDS)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("a * 2", "a << 1"),
        ("a / 8", "a >> 3"),
        ("a - a", "0"),
        ("a * (b + c)", "a * b + a * c"),
        ("a * b * c", "c * (a * b)"),
        ("a * (b * (c * d))", "(d * b) * (c * a)"),
        ("(a ^ b) + 2 * (a & b)", "a + b"),
        ("v0 < v1 || v0 >= v1", "true"),
        ("x:f64 * y:f64", "y:f64 * x:f64"),
        ("x:f64 - y:f64", "x:f64 + (-y:f64)"),
        ("-(-x:f64) * y:f64", "x:f64 * y:f64"),
        ("x:f16 * 2:H", "x:f16 + x:f16"),
        ("Reinterpret(UInt32, Reinterpret(Float, a))", "a"),
        ("RandomNumber(a + b) * 2", "RandomNumber(b + a) << 1"),
    ],
)
def test_true_claims_are_proved(left, right):
    assert prove(parse(left), parse(right), seconds=60).proved is True


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("a - b", "b - a"),
        ("a:i32 / 8", "a:i32 >> 3"),
        ("Convert(Int32, a)", "a"),
        ("a * 7 == 123456789", "false"),
        ("x:f32 + 0.0f", "x:f32"),
        ("x:f32 == x:f32", "true"),
        ("x:f32 == 1234.5f ? 0f : x:f32", "x:f32"),
        ("(x:f32 + y:f32) + z:f32", "x:f32 + (y:f32 + z:f32)"),
        ("MultiplyAdd(x:f32, y:f32, z:f32)", "x:f32 * y:f32 + z:f32"),
        ("1", "2"),
    ],
)
def test_counterexamples_give_the_reported_values(left, right):
    sides = parse(left), parse(right)
    verdict = prove(*sides, seconds=60)
    assert verdict.proved is False
    values = [repr(evaluate(side, verdict.counterexample)) for side in sides]
    assert values == list(map(repr, verdict.values)) and values[0] != values[1]


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        ("a / b * b + a % b", "a", "time limit of 0.3 s"),
        ("Exponential2(x:f32)", "Exponential(x:f32)", "cannot be evaluated"),
        ("v0 == v1 ? ToScalar(v0) : ToScalar(v1)", "ToScalar(v1)", "cannot be evaluated"),
        ("null", "null", "no meaning"),
    ],
)
def test_unknown_comes_with_its_reason(left, right, reason):
    verdict = prove(parse(left), parse(right), seconds=0.3)
    assert verdict.proved is None and verdict.counterexample is None
    assert reason in verdict.reason or "time limit" in verdict.reason


def test_a_model_that_does_not_replay_is_no_counterexample(monkeypatch):
    monkeypatch.setattr("analyzer.prove.expressions.evaluate_bits", lambda expression, inputs: 0)
    verdict = prove(parse("a"), parse("a + 1"))
    assert verdict.proved is None and "does not confirm" in verdict.reason


@pytest.mark.parametrize(("left", "right"), [("a", "x:f32"), ("a + 1", "Convert(UInt32, a:f32)")])
def test_proofs_refuse_mismatched_types(left, right):
    with pytest.raises(AnalyzerError, match="between UInt32 and Float"):
        prove(parse(left), parse(right))


def test_a_deep_sum_is_proved():
    names = [f"x{number}" for number in range(3000)]
    assert prove(parse("+".join(names)), parse("+".join(reversed(names))), seconds=60).proved is True


def test_the_table_of_types_repeats_that_of_float_formats():
    for row in Knowledge().table("expr_types", ("type", "bits", "exponent_bits")):
        type = data_type(row["type"])
        assert type.exponent_bits == row.number("exponent_bits")
        assert type.kind != "float" or float_format(type).bits == row.number("bits")

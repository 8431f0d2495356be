import subprocess
import sys

import pytest

from analyzer import AnalyzerError
from analyzer.expr import NULL, identical, kernel_argument, literal, node, parse, register
from tests.helpers.project import ROOT

a, b = kernel_argument("a"), kernel_argument("b")


def test_python_operators_build_the_same_nodes_as_text():
    built = [a + 1, 1 - a, a * b / 2 % 3, 1 << a >> 2, ~a & -b | a ^ 1, a < b, a >= 1, a == b, a != 0]
    texts = [
        "a + 1",
        "1 - a",
        "a * b / 2 % 3",
        "1 << a >> 2",
        "~a & -b | a ^ 1",
        "a < b",
        "a >= 1",
        "a == b",
        "a != 0",
    ]
    assert list(map(str, built)) == [str(parse(text)) for text in texts]


def test_an_expression_is_no_python_condition():
    with pytest.raises(AnalyzerError, match="identical"):
        bool(a == b)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("1 + 2", "{Literal, Value: Int32, 1}"),
        ("1 + 2u", "{Literal, Value: UInt32, 1}"),
        ("s0 + x:i64", "{SGPR, Value: Int64, 1}"),
        ("s0:R + v0:I8", "{VGPR, Value: Int8, 1}"),
        ("v0:S * a0:D", "{ACCVGPR, Value: Double, 1}"),
        ("v[0:3]:S * 2.0f", "{VGPR, Value: Float, 4}"),
        ("v0:2xH + s0:H", "{VGPR, Value: Half, 2}"),
        ("s0:I << x:u64", "{SGPR, Value: Int32, 1}"),
        ("p:PG + v0", "{VGPR, PointerGlobal: None, 1}"),
        ("p:PG - q:PG", "{SGPR, Value: Int64, 1}"),
        ("1 < 2", "{Literal, Value: Bool, 1}"),
        ("s0 < 2", "{SGPR, Value: Bool, 1}"),
        ("s0 < s1 && v0 < 2", "{SGPR, Value: Bool64, 1}"),
        ("v0 < 2 ? 1 : 2", "{VGPR, Value: Int32, 1}"),
        ("1 < 2 ? 1 : 2", "{SGPR, Value: Int32, 1}"),
        ("AddShiftL(s0, 1, v[0:1]:I64)", "{SGPR, Value: UInt32, 1}"),
        ("ShiftLAdd(s0, v0, x:u64)", "{SGPR, Value: UInt64, 1}"),
        ("MatrixMultiply(v[0:1]:H, v[2:3]:H, a[0:15]:S)", "{ACCVGPR, Value: Float, 16}"),
        ("SRConvert_BF8(v0:S, s0)", "{VGPR, Value: BF8, 1}"),
        ("MagicShifts(x)", "{SGPR, Value: Int32, 1}"),
        ("ToScalar(v0)", "{SGPR, Value: UInt32, 1}"),
        ("Concatenate(s0, v0)U64", "{VGPR, Value: UInt64, 1}"),
        ("nullptr", "{Count, Value: Invalid, 0}"),
    ],
)
def test_result_types(text, result):
    assert str(parse(text).result_type) == result


def test_the_wave_size_of_a_register_reaches_comparisons():
    assert str((register("v0", wave=32) + 1 < 2).result_type) == "{SGPR, Value: Bool32, 1}"


def test_a_pointer_keeps_what_it_points_to():
    assert str((kernel_argument("p", "PointerGlobal: Float") + 4).data_type) == "PointerGlobal: Float"


def test_comments_are_set_appended_and_copied():
    total, other = a + b, a * b
    total.set_comment("sum")
    total.append_comment(" of both")
    other.set_comment("twice the ")
    for source in (total, other, None, NULL, literal(1)):
        other.copy_comment(source)
    assert other.get_comment() == "twice the sum of both"
    assert str(total) == "{sum of both: Add(a:U32, b:U32)U32}"
    assert identical(total, a + b)


def test_the_comment_of_a_register_is_its_name():
    lane, total = register("v0", name="lane"), a + b
    assert (lane.get_comment(), lane.get_comment(include_registers=False)) == ("lane", "")
    total.copy_comment(lane)
    lane.copy_comment(total)
    assert (total.get_comment(include_registers=False), str(lane)) == ("lane", "{lane: v0:U32}")


@pytest.mark.parametrize("method", ["set_comment", "append_comment"])
@pytest.mark.parametrize(
    ("leaf", "message"),
    [
        (literal(1), "Cannot set a comment for a base expression."),
        (register("v0"), "Cannot set a comment for a base expression."),
        (kernel_argument("k", definition=a + b), "Cannot set a comment for a base expression."),
        (NULL, "Cannot set the comment for a null expression pointer."),
    ],
)
def test_leaves_refuse_comments(method, leaf, message):
    with pytest.raises(AnalyzerError) as caught:
        getattr(leaf, method)("note")
    assert str(caught.value) == message


def test_complexity_does_not_look_into_a_definition():
    assert (kernel_argument("k", definition=a / b) + 1).complexity == 2


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: a + "b",
        lambda: literal(2**64),
        lambda: literal(0.5, "u32"),
        lambda: register("x0"),
        lambda: register("v0", wave=16),
        lambda: node("Add", a, b, width=1),
        lambda: node("Concatenate", destinationType="u32"),
        lambda: node("BitfieldCombine", a, b, width=1, srcOffset=0, dstOffset=0, srcIsZero="maybe"),
    ],
)
def test_mistakes_in_python_are_our_errors(mistake):
    with pytest.raises(AnalyzerError):
        mistake()


def test_packages_load_only_when_asked_for():
    check = (
        "import sys, analyzer; assert 'analyzer.expr' not in sys.modules;"
        "import analyzer.expr, analyzer.prove; assert not {'z3', 'numpy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0

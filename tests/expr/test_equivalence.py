import random

import pytest

from analyzer import AnalyzerError
from analyzer.expr import compare, equivalent, group, identical, kernel_argument, node, parse, wave_tile
from analyzer.expr.equivalence import shipped_program
from analyzer.expr.evaluation import NoMeaning, evaluate_bits
from analyzer.expr.printer import sketch
from analyzer.prove import prove
from tests.helpers import random_expressions

a, b, c = map(kernel_argument, "abc")


def documented_examples():
    for relation in ("identical", "equivalent", "compat_identical", "compat_equivalent"):
        tags = shipped_program().relations[relation].doc.tags
        assert {"holds", "fails"} <= {tag.name for tag in tags}
        yield from ((relation, tag.name, tag.value) for tag in tags if tag.name in ("holds", "fails"))


@pytest.mark.parametrize(("relation", "expected", "example"), list(documented_examples()))
def test_the_examples_beside_the_rules(relation, expected, example):
    left, right = map(parse, example.split(" ~ "))
    comparison = compare(left, right, compat=relation.startswith("compat_"))
    assert getattr(comparison, relation.removeprefix("compat_")) == (expected == "holds")


@pytest.mark.parametrize(
    ("left", "right", "needs"),
    [
        ("a + b", "b + a", {"commutative"}),
        ("a <= b", "b >= a", {"commutative"}),
        ("(a + b) + c", "a + (b + c)", {"associative"}),
        ("(a < b && b < c) && c < d", "a < b && (b < c && c < d)", {"associative"}),
        ("(a * b) * (c * d)", "a * ((b * c) * d)", {"associative"}),
        ("(a + b) + c", "(a + c) + b", {"commutative", "associative"}),
    ],
)
@pytest.mark.parametrize("laws", [[], ["commutative"], ["associative"], ["commutative", "associative"]])
def test_each_law_works_only_when_selected(left, right, needs, laws):
    assert equivalent(parse(left), parse(right), laws) == (needs <= set(laws))


def test_an_unknown_property_is_refused():
    with pytest.raises(AnalyzerError, match="did you mean commutative"):
        equivalent(a, b, ["comutative"])


@pytest.mark.parametrize("compat", [False, True])
@pytest.mark.parametrize(
    "texts",
    [
        ("a << 1", "a << 2"),
        ("UNALLOCATED:I", "UNALLOCATED:I"),
        ("WaveTileS", "WaveTileS"),
        ("DataFlowTag(1)I", "DataFlowTag(1, regType:SGPR)I"),
        ("DataFlowTag(1)I", "PositionalArgument(1)I"),
        ("CommandArgument(e)S", "CommandArgument(e, offset:8)S"),
        ("Reinterpret(a)S", "Reinterpret(a)I"),
        ("BitFieldExtract(a, width:1, offset:2)I", "BitFieldExtract(a, width:2, offset:1)I"),
        ("MatrixMultiply(a, b, c)", "MatrixMultiply(a, b, c, accumulationPrecision:Half)"),
        ("MatrixMultiply(a, b, c)", "MatrixMultiply(b, a, c)"),
        ("ScaledMatrixMultiply(a, b, c, d, e)", "ScaledMatrixMultiply(a, b, c, d, f)"),
        ("Concatenate(a, b)U64", "Concatenate(c:u64)U64"),
        (
            "BitfieldCombine(a, b, dstOffset:0, srcOffset:0, width:1)",
            "BitfieldCombine(a, b, dstOffset:0, srcOffset:0, width:1, srcIsZero:false)",
        ),
    ],
)
def test_every_attribute_tells_expressions_apart(texts, compat):
    left, right = map(parse, texts)
    comparison = compare(left, right, compat=compat)
    assert not comparison.identical and not comparison.equivalent and comparison.difference()
    assert identical(left, left, compat=compat)


def test_a_tile_is_the_same_as_itself():
    tile = wave_tile()
    assert identical(-tile, -tile)


def test_kernel_arguments_match_by_definition_and_in_compat_also_by_name():
    first = kernel_argument("first", definition=a + b)
    renamed = kernel_argument("second", definition=b + a)
    redefined = kernel_argument("second", definition=a - b)
    for compat in (False, True):
        assert equivalent(first, renamed, compat=compat) and not identical(first, renamed, compat=compat)
        assert not equivalent(first, redefined, compat=compat)
        assert equivalent(renamed, redefined, compat=compat) == compat
        assert [step.law for step in compare(first, renamed, compat=compat).steps()] == ["match", "commute"]


def test_steps_name_each_law():
    steps = compare(parse("(a + b * c) + d < e"), parse("e > a + (d + c * b)")).steps()
    assert [(law, sketch(left), sketch(right)) for law, left, right in steps] == [
        ("mirror", "((a + (b * c)) + d) < e", "e > (a + (d + (c * b)))"),
        ("regroup", "(a + (b * c)) + d", "a + (d + (c * b))"),
        ("commute", "b * c", "c * b"),
    ]


@pytest.mark.parametrize(
    ("left", "right", "reason", "parts", "within"),
    [
        ("a + b + (c << 1)", "(c << 2) + b + a", "different values", ("1", "2"), ("Add", "ShiftL")),
        ("a * 1", "1u * a", "Int32 against UInt32", ("1", "1u"), ("Multiply",)),
        ("a == b - 1", "b + 1 == a", "Subtract against Add", ("b - 1", "b + 1"), ("Equal",)),
        ("a < b", "c > a", "different values", ("b", "c"), ("LessThan",)),
        ("a + b + a", "b + a", "more operands on the left", ("(a + b) + a", "b + a"), ()),
        ("~(a - b)", "~(b - a)", "order or grouping", ("a - b", "b - a"), ("BitwiseNegate",)),
        ("x:S + 1f + 2f", "x:S + (1f + 2f)", "grouping", ("(x:S + 1.0f) + 2.0f", "x:S + (1.0f + 2.0f)"), ()),
        (
            "Convert(a)S",
            "Convert(a)D",
            "Float against Double",
            ("Convert(Float, a)", "Convert(Double, a)"),
            (),
        ),
    ],
)
def test_the_first_difference_is_found_behind_the_laws(left, right, reason, parts, within):
    difference = compare(parse(left), parse(right)).difference()
    assert reason in difference.reason
    assert (sketch(difference.left), sketch(difference.right)) == parts
    assert difference.within == within


def test_shuffled_and_regrouped_copies_are_always_found():
    chooser = random.Random(4)
    kinds = random_expressions.KINDS + random_expressions.ASSOCIATIVE * 6
    originals = [
        random_expressions.expression(chooser, 4, types, kinds)
        for types in (["u32"], ["i64"], ["u8", "f32"]) * 100
    ]
    copies = [random_expressions.rearranged(chooser, original) for original in originals]
    assert sum(str(one) != str(other) for one, other in zip(originals, copies, strict=True)) > 200
    class_of = {member: members[0] for members in group(originals + copies) for member in members}
    assert all(class_of[number] == class_of[number + len(originals)] for number in range(len(originals)))


@pytest.mark.parametrize("laws", [["commutative", "associative"], ["associative"], ["commutative"]])
def test_what_the_rules_call_equivalent_evaluates_equally_and_is_never_refuted(laws):
    chooser = random.Random(5)
    kinds = random_expressions.KINDS + ["Add", "Multiply"] * 12
    pairs = []
    while len(pairs) < 300:
        types = chooser.choice(
            [["u32"], ["u8", "i16", "u64"], ["i32", "u32"], ["f16"], ["f16", "bf16", "f32"]]
        )
        original = random_expressions.expression(
            chooser, 3, types, random_expressions.FLOAT_KINDS if "f16" in types else kinds
        )
        try:
            pairs.append((original, random_expressions.rearranged(chooser, original, careless=True)))
        except AnalyzerError:
            continue
    class_of = {member: members[0] for members in group(sum(pairs, ()), laws) for member in members}
    same = [pair for number, pair in enumerate(pairs) if class_of[2 * number] == class_of[2 * number + 1]]
    changed = [(left, right) for left, right in same if str(left) != str(right)]
    assert changed and len(same) < 280
    for left, right in changed:
        for _ in range(8):
            bits = random_expressions.input_bits(chooser, left)
            try:
                assert evaluate_bits(left, bits) == evaluate_bits(right, bits), (str(left), str(right), bits)
            except NoMeaning:
                break
    for left, right in changed[:25]:
        assert prove(left, right, seconds=0.1).proved is not False


@pytest.mark.parametrize("compat", [False, True])
def test_every_answer_has_an_explanation(compat):
    chooser = random.Random(6)
    for _ in range(40):
        left = random_expressions.expression(
            chooser, 3, ["u32"], [*random_expressions.ASSOCIATIVE[:3], "Subtract", "Convert"]
        )
        right = random_expressions.rearranged(chooser, left, careless=True)
        comparison = compare(left, right, compat=compat)
        assert bool(list(comparison.steps())) == (comparison.equivalent and not comparison.identical)
        assert (comparison.difference() is None) == comparison.equivalent


def test_a_sum_of_ten_thousand_is_regrouped():
    names = [kernel_argument(f"x{number}") for number in range(10_001)]
    forwards, backwards = sum(names[1:], names[0]), sum(names[-2::-1], names[-1])
    assert [step.law for step in compare(forwards, backwards).steps()] == ["regroup"]


@pytest.mark.parametrize("compat", [False, True])
def test_a_difference_is_found_ten_thousand_levels_down(compat):
    left, right = a, b
    for _ in range(10_000):
        left, right = ~left, ~right
    difference = compare(left, right, compat=compat).difference()
    assert (sketch(difference.left), sketch(difference.right), len(difference.within)) == ("a", "b", 10_000)


@pytest.mark.parametrize("laws", [["commutative", "associative"], ["associative"]])
def test_shared_parts_are_never_expanded(laws):
    def doubled(part, times):
        for _ in range(times):
            part = part + part
        return part

    half = doubled(a, 299)
    assert [step.law for step in compare(half + (half + b), doubled(a, 300) + b, laws).steps()] == ["regroup"]
    assert compare(doubled(a, 300), doubled(a, 301), laws).difference().reason == "more operands on the right"
    assert equivalent(doubled(a * b, 300), doubled(b * a, 300), compat=True)


def test_a_rule_file_can_add_a_law(tmp_path):
    rules = tmp_path / "mine.dl"
    rules.write_text('commutative_operator("MatrixMultiply").')
    left, right = node("MatrixMultiply", a, b, c), node("MatrixMultiply", b, a, c)
    assert compare(left, right, rules=[rules]).equivalent
    assert not compare(left, right).equivalent

"""The diff of small instruction sets that the tests write, where each verdict is known beforehand."""

import json
import random

import pytest

from analyzer import diff_isas, load_isa
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat, Write
from analyzer.terms.normal import Normaliser
from analyzer.terms.term import Op
from analyzer.trees.nodes import Block, Kind, Node, sequence
from analyzer.trees.parser import parse
from analyzer.trees.xml_writer import semantics_to_xml
from tests.helpers.commands import analyze

STORE = "if S0.u32 < 4U then X = 1U elsif S0.u32 < 8U then X = 2U else X = 3U endif".replace(
    "X", "LDS[S1.u32].u32"
)
PAIRS = {
    "temporaries": ("a = S0.u32; b = S1.u32; D0.u32 = a - b", "y = S0.u32; D0.u32 = y - S1.u32", "same"),
    "comments": ("// Add.\nD0.u32 = S0.u32 + S1.u32", "D0.u32 = S0.u32 + S1.u32", "same"),
    "regrouped": ("D0.u32 = (S0.u32 + S1.u32) + S2.u32", "D0.u32 = S2.u32 + S1.u32 + S0.u32", "same"),
    "mirrored": ("SCC = S0.f32 < S1.f32", "SCC = S1.f32 > S0.f32", "same"),
    "signs": ("D0.i32 = S0.i32 * S1.i32", "D0.u32 = S0.u32 * S1.u32", "same"),
    "widened": ("D0.u32 = 32'U(64'U(S0.u32) + 64'U(S1.u32))", "D0.u32 = S0.u32 + S1.u32", "same"),
    "compared_wide": ("SCC = 64'I(S0.i32) < 64'I(S1.i32)", "SCC = S0.i32 < S1.i32", "same"),
    "branches": ("if SCC then D0.u32 = 7U else D0.u32 = S0.u32 endif", "D0.u32 = !SCC ? S0.u32 : 7U", "same"),
    "order": ("D0.u32 = S0.u32; SCC = S1[0]", "SCC = S1[0]; D0.u32 = S0.u32", "same"),
    "stores": (STORE, "LDS[S1.u32].u32 = S0.u32 < 4U ? 1U : S0.u32 < 8U ? 2U : 3U", "same"),
    "literal": ("D0.u32 = S0.u32 << 1U", "D0.u32 = S0.u32 << 2U", "changed"),
    "swapped": (
        "a = S0.u32; b = S1.u32; D0.u32 = a - b",
        "a = S0.u32; b = S1.u32; D0.u32 = b - a",
        "changed",
    ),
    "floats": ("D0.f32 = (S0.f32 + S1.f32) + S2.f32", "D0.f32 = S0.f32 + (S1.f32 + S2.f32)", "changed"),
    "signed": ("SCC = S0.i32 < S1.i32", "SCC = S0.u32 < S1.u32", "changed"),
    "flag": ("D0.u32 = S0.u32", "D0.u32 = S0.u32; SCC = 1'0U", "changed"),
    "two_stores": (
        "LDS[S0.u32].u32 = 1U; LDS[S1.u32].u32 = 2U",
        "LDS[S1.u32].u32 = 2U; LDS[S0.u32].u32 = 1U",
        "changed",
    ),
    "stubs": (None, None, "unknown"),
    "one_stub": ("D0.u32 = S0.u32", None, "unknown"),
    "idle": ("tmp = S0.u32", "tmp = S0.u32", "unknown"),
    "opaque": ('D0.u32 = opaque_value("x").u32',) * 2 + ("unknown",),
    "undefined_call": ("D0.u32 = Mystery(S0.u32)",) * 2 + ("unknown",),
    "undefined_effect": ("D0.u32 = 1U; Flush()", "D0.u32 = 1U", "unknown"),
    "undefined_read": ("D0.u32 = WAVE_ID", "D0.u32 = GROUP_ID", "unknown"),
    "undefined_write": ("D0.u32 = 1U; HALTED = 1U", "D0.u32 = 1U", "unknown"),
}


def written(path, texts):
    blocks = [
        Block(name, "scalar", parse(text)) if text else Block(name, "unknown", sequence())
        for name, text in texts.items()
    ]
    path.write_bytes(semantics_to_xml(blocks))
    return path


def rows(*arguments):
    result = analyze("diff", *arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return [(row["left"], row["right"], row["verdict"]) for row in json.loads(result.stdout)]


def test_verdicts_on_pairs_of_texts(tmp_path):
    files = [
        written(tmp_path / f"{side}.xml", {name: pair[side] for name, pair in PAIRS.items()})
        for side in (0, 1)
    ]
    assert any(node.kind is Kind.COMMENT for node in Node.walk(parse(PAIRS["comments"][0])))
    expected = {name: pair[2] for name, pair in PAIRS.items()}
    for order in (files, files[::-1]):
        assert {left: verdict for left, _, verdict in rows(*order)} == expected
    assert rows(*files, "--engine", "pydatalog", "--only", "changed") == rows(*files, "--only", "changed")


def test_partners_are_chosen_by_name_first(tmp_path):
    double, triple, negate = (f"D0.u32 = S0.u32 * {factor}U" for factor in (2, 3, 0xFFFFFFFF))
    left = {"b_double": double, "s_triple": triple, "s_gone": negate, "s_stub": None, "s_was_double": double}
    right = {"a_double": double, "b_double": double, "a_thrice": triple, "s_triple_nc": triple}
    right |= {"s_other_stub": None, "s_was_double": triple}
    assert rows(written(tmp_path / "a.xml", left), written(tmp_path / "b.xml", right)) == [
        (None, "a_double", "added"),
        (None, "a_thrice", "added"),
        ("b_double", "b_double", "same"),
        ("s_gone", None, "removed"),
        (None, "s_other_stub", "added"),
        ("s_stub", None, "removed"),
        ("s_triple", "s_triple_nc", "renamed"),
        ("s_was_double", "s_was_double", "changed"),
    ]


def test_a_semantics_file_takes_the_forms_of_its_target(tmp_path):
    texts = {"s_mul_i32": "D0.i32 = S1.i32 * S0.i32", "s_mov_b32": "D0.b32 = ~S0.b32"}
    new, old = written(tmp_path / "new.xml", texts), tmp_path / "old.xml"
    assert analyze("xml", *texts, "-o", old).exit_code == 0
    expected = [("s_mov_b32", "s_mov_b32", "changed"), ("s_mul_i32", "s_mul_i32", "same")]
    assert rows("cdna4", "rdna4", "--semantics", old, "--semantics", new) == expected
    assert rows("cdna4", new, *texts) == expected[::-1]


def test_an_overlay_changes_one_side_and_a_later_edit_is_seen(tmp_path):
    file, overlay = tmp_path / "few.xml", tmp_path / "mine/facts/mine.pseudo"
    written(file, {"v_mul_f32": "D0.f32 = S0.f32 * S1.f32", "s_twice": "D0.u32 = twice(S0.u32)"})
    overlay.parent.mkdir(parents=True)
    plain = load_isa(semantics=written(tmp_path / "plain.xml", {"s_twice": "D0.u32 = S0.u32 + S0.u32"}))
    for body, verdict in (("x + x", "same"), ("x + 1U", "changed")):
        overlay.write_text(f"@version 1\n@function twice(x)\nreturn {body}\n")
        difference = diff_isas(plain, load_isa(semantics=file, overlays=[tmp_path / "mine"]))
        assert [entry.verdict for entry in difference.find("s_twice")] == [verdict]


def random_term(chooser, leaves, bits, depth):
    def part(size):
        return random_term(chooser, leaves, size, depth - 1)

    if not depth:
        number = chooser.choice([0, 1, -1, 127, 128, chooser.getrandbits(bits)])
        return t.resize(chooser.choice([*leaves, t.constant(number, bits)]), bits, chooser.random() < 0.5)
    size, low = chooser.choice([8, 16, 32]), chooser.choice([0, 0, 7, 15])
    makers = [
        lambda: t.binary(
            chooser.choice([Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.XOR, Op.LSHR]), part(bits), part(bits)
        ),
        lambda: t.resize(t.binary(chooser.choice(sorted(t.TESTS)), part(size), part(size)), bits),
        lambda: t.extract(part(32), low, bits),
        lambda: t.resize(part(size), bits, signed=True),
        lambda: t.select(t.extract(part(8), 0, 1), part(bits), part(bits)),
        lambda: t.concat([part(bits // 2), part(bits - bits // 2)]) if bits > 1 else part(1),
    ]
    return chooser.choice(makers)()


@pytest.mark.parametrize("seed", range(2))
def test_the_normal_form_keeps_every_value(seed):
    chooser, rewritten = random.Random(seed), 0
    leaves = [t.operand("a", 8, False), t.operand("b", 8, False), t.operand("c", 32, False)]
    for _ in range(400):
        term = random_term(chooser, leaves, 16, chooser.randint(1, 3))
        normal = Normaliser().flat(Flat((Write(leaves[0], term, t.TRUE),), (), ())).writes[0].value
        rewritten += normal is not term
        for _ in range(8 * (normal is not term)):
            numbers = [0, 1, -1, 127, 128, chooser.getrandbits(32)]
            inputs = {leaf: t.constant(chooser.choice(numbers), leaf.bits) for leaf in leaves}
            assert t.substitute(term, inputs) is t.substitute(normal, inputs), term
    assert rewritten > 100

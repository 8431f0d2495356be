import pytest

import analyzer
from analyzer.errors import InputError
from analyzer.isa.semantics import load_semantics
from analyzer.isa.targets import all_targets, find_target
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge
from analyzer.trees.nodes import Block, Kind
from analyzer.trees.parser import parse
from analyzer.trees.xml_writer import semantics_to_xml

TARGETS = [target.name for target in all_targets()]


def bound(name, target="cdna4", knowledge=NO_OVERLAYS):
    semantics = load_semantics(find_target(target), knowledge)
    variants = semantics.catalog.variants(name.partition(".")[0])
    return semantics.bound(next(variant for variant in variants if variant.name.startswith(name))).body


def calls_around(body, role):
    """The names of the calls that an operand passes through, innermost first, at its deepest use."""

    def chain(node):
        if node.kind is Kind.INSTOPERAND:
            return [] if node.value == role else None
        found = [each for each in map(chain, node.children) if each is not None]
        return max(found, key=len) + [node.value] * (node.kind is Kind.CALL) if found else None

    return chain(body)


def rows(target, query):
    return analyzer.load_isa(target).query(query)


@pytest.mark.parametrize("target", TARGETS)
def test_every_variant_has_a_tree(target):
    assert rows(target, "no_tree(I, Reason)") == []
    assert rows(target, "variant(V, _), !variant_tree(V, _)") == []


# In wave32 it has no other half to swap with, and does nothing.
IDLE = '!match("v_permlane64_b32.*w32", V)'


@pytest.mark.parametrize("target", TARGETS)
def test_trees_agree_with_the_directions_of_operands(target):
    unwritten = f"""
        variant_operand(V, R, D, _, _), D != "in", {IDLE},
        !variant_writes_operand(V, R), !operand_fixed(V, R, _)"""
    assert rows(target, unwritten) == []
    assert rows(target, 'variant_writes_operand(V, R), variant_operand(V, R, "in", _, _)') == []


@pytest.mark.parametrize("target", TARGETS)
def test_every_register_source_is_read(target):
    unread = f"""
        variant_operand(V, R, "in", _, _), (operand_kind(V, R, "vgpr"); operand_kind(V, R, "sgpr")), {IDLE},
        !variant_reads_operand(V, R), !operand_fixed(V, R, _), !match("v_cmpx?_(f|t|tru)_.*", V)"""
    assert rows(target, unread) == []


def test_sources_take_abs_then_neg():
    assert calls_around(bound("v_add_f32.e64"), "src1") == ["apply_abs", "apply_neg"]
    assert calls_around(bound("v_add_f32.e32"), "src1") == []
    assert calls_around(bound("v_and_b32.e64"), "src1") == []


def test_results_take_omod_then_clamp():
    assert calls_around(bound("v_add_f32.e64"), "dst") == ["apply_omod", "apply_clamp"]
    assert calls_around(bound("v_cmp_lt_f32.e64"), "dst") == []
    assert calls_around(bound("v_cvt_i32_f32.e64"), "dst") == []


@pytest.mark.parametrize(
    ("target", "mnemonic", "returns"),
    [
        ("cdna4", "ds_add_u32", False),
        ("cdna4", "ds_cmpst_b32", False),
        ("cdna4", "ds_pk_add_bf16", False),
        ("cdna4", "ds_add_rtn_u32", True),
        ("cdna4", "ds_read_addtid_b32", True),
        ("rdna3.5", "ds_load_addtid_b32", True),
        ("rdna4", "ds_load_addtid_b32", True),
        ("rdna4", "ds_cond_sub_u32", False),
    ],
)
def test_only_returning_lds_instructions_keep_a_result(target, mnemonic, returns):
    assert bool(rows(target, f'variant(V, "{mnemonic}"), variant_writes_operand(V, _)')) == returns


@pytest.mark.parametrize("target", TARGETS)
def test_each_opcode_has_one_category(target):
    assert rows(target, "instruction(I), N = count : { coexec(I, _) }, N != 1") == []


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("@instruction s_mov_b32\nD0.b32 = S0.b32;\nSCC = reverse_bit(S0)", 3, "did you mean reverse_bits"),
        ("@instruction s_mov_b32\nD0.b32 = $scr0", 2, "has no operand scr0"),
        ("@instruction s_mov_b32\nD0.b32 = EXCE", 2, "did you mean EXEC"),
        ("@instruction s_mov_b32\n@same s_mov_b32", 1, "leads back to itself"),
        ("@function f(x)\nreturn f(x)\n@instruction s_mov_b32\nD0.b32 = f(S0)", 2, "calls itself"),
        ("@instructon s_mov_b32\nD0 = S0", 1, "did you mean instruction"),
        ("@version 2", 1, "version 1"),
    ],
)
def test_a_mistake_in_pseudocode_has_its_line(tmp_path, text, line, cause):
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts" / "mine.pseudo").write_text(text)
    with pytest.raises(InputError, match=cause) as caught:
        bound("s_mov_b32", knowledge=Knowledge((tmp_path,)))
    assert caught.value.location.file.endswith("mine.pseudo")
    assert caught.value.location.line == line


@pytest.mark.parametrize(
    ("model", "text", "properties"),
    [
        ("scalar", "D0.u32 = addc(S0.u32, S1.u32)", "ignores_exec reads_scc writes_scc"),
        ("scalar", "EXEC_RAW = S0.u64", "ignores_exec writes_exec"),
        ("vector", "D0.u32 = ds_swizzle(S0.u32)", "cross_lane exec_masked"),
        ("vector", "D0.f32 = mfma_compute(S0, S1, S2)", "cross_lane is_matrix ignores_exec"),
        ("branch", "jump(S0)", "ignores_exec is_branch"),
    ],
)
def test_the_names_of_amdisas_trees_are_understood(tmp_path, model, text, properties):
    (tmp_path / "one.xml").write_bytes(semantics_to_xml([Block("s_demo", model, parse(text))]))
    found = analyzer.load_isa(semantics=tmp_path / "one.xml").query("property(_, P)")
    assert {row["P"] for row in found} == set(properties.split())

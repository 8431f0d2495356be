import pytest

from analyzer.errors import InputError, Location
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import all_targets, find_target
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge, Row


def variant(target, name, knowledge=NO_OVERLAYS):
    catalog = load_catalog(find_target(target, knowledge), knowledge)
    [found] = [v for v in catalog.variants(name.split(".")[0]) if v.name == name]
    return found


def shape(target, name):
    return " ".join(f"{o.name}:{o.direction}:{o.bits}" for o in variant(target, name).operands)


def overlay(folder, **tables):
    (folder / "facts").mkdir()
    for name, text in tables.items():
        (folder / "facts" / f"{name}.tsv").write_text(text.replace(" | ", "\t"))
    return Knowledge((folder,))


def test_targets_go_by_any_of_their_names():
    assert find_target(" GFX942").name == "cdna3"
    assert find_target("RDNA3").labels == ("rdna3", "rdna3.5", "rdna", "all")
    assert (find_target("rdna3").waves, find_target("rdna3").processor) == ((32, 64), "gfx1100")
    with pytest.raises(InputError, match="did you mean cdna4"):
        find_target("cdn4")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("cdna4", "cdna4 cdna3 cdna2"),
        ("cdna4 -cdna3", "cdna4"),
        ("all -rdna3.5 rdna3", "cdna4 cdna3 rdna3 rdna4 cdna2 rdna2 cdna5"),
        ("rdna", "rdna3.5 rdna3 rdna4 rdna2 cdna5"),
    ],
)
def test_the_most_specific_label_decides(words, expected):
    row = Row({"targets": words}, Location("table.tsv"))
    assert [target.name for target in all_targets() if target.selects(row)] == expected.split()


@pytest.mark.parametrize(
    ("target", "name", "mnemonic"),
    [
        ("cdna4", "V_ADD_F32_e64", "v_add_f32"),
        ("cdna4", "v_mov_b32_sdwa", "v_mov_b32"),
        ("cdna4", "ds_load_b32", None),
        ("cdna4", "v_mfma_f32_16x16x8_xf32", None),
        ("cdna3", "v_mfma_f32_16x16x8xf32", "v_mfma_f32_16x16x8_xf32"),
        ("rdna4", "ds_read_b32", "ds_load_b32"),
        ("rdna4", "global_atomic_fmax", "global_atomic_max_num_f32"),
        ("rdna3", "s_add_f32", None),
    ],
)
def test_resolve(target, name, mnemonic):
    assert load_catalog(find_target(target)).resolve(name) == mnemonic


@pytest.mark.parametrize(
    ("target", "name", "expected"),
    [
        ("cdna4", "v_cmpx_eq_u32.e32.w64", "dst:out:64 src0:in:32 src1:in:32"),
        ("rdna4", "v_cmpx_eq_u32.e32.w32", "src0:in:32 src1:in:32"),
        ("rdna4", "v_add_co_ci_u32.e64.w32", "dst:out:32 sdst:out:32 src0:in:32 src1:in:32 mask:in:32"),
        ("rdna4", "v_fmamk_f16.plain.w64", "dst:out:16 src0:in:16 literal:in:16 src1:in:16"),
        ("cdna4", "s_cmpk_eq_u32.plain.w64", "src0:in:32 imm:in:16"),
        ("cdna4", "flat_atomic_cmpswap.plain.w64.returning", "dst:out:32 addr:in:64 data:in:64"),
        ("cdna4", "s_atomic_add.plain.w64.returning", "data:inout:32 sbase:in:64 soffset:in:32"),
        ("cdna4", "buffer_load_dword.plain.w64.lds", "addr:in:64 rsrc:in:128 soffset:in:32"),
    ],
)
def test_roles(target, name, expected):
    assert shape(target, name) == expected


def test_only_short_forms_fix_the_mask():
    masks = {
        v.name: v.operand("dst").fixed for v in load_catalog(find_target("cdna4")).variants("v_cmp_lt_f32")
    }
    assert masks == {
        "v_cmp_lt_f32.e32.w64": "vcc",
        "v_cmp_lt_f32.e32.w64.sdwa": None,
        "v_cmp_lt_f32.e64.w64": None,
    }


def test_text_comes_from_any_form_and_follows_a_renaming():
    catalog = load_catalog(find_target("cdna4"))
    assert "S0" in catalog.manual_text("v_mov_b32")
    assert "D0" in catalog.manual_text("v_fma_mix_f32")
    assert catalog.manual_text("s_endpgm") is None


def test_an_overlay_adds_a_target_and_an_instruction(tmp_path):
    knowledge = overlay(
        tmp_path,
        targets="name | aliases | base | tinygrad | family | waves | processor\n"
        "mine | - | cdna3 | - | - | - | -",
        extra_opcodes="targets | mnemonic | encoding | opcode | fields\n"
        "mine | v_avg_f32 | vop3 | 900 | dst:f32 src0:f32 src1:f32",
    )
    added = variant("mine", "v_avg_f32.plain.w64", knowledge)
    assert added.operands == variant("cdna4", "v_add_f32.e64.w64").operands
    assert added.modifiers == {"neg", "abs", "clamp", "omod"}
    assert "v_prng_b32" not in load_catalog(find_target("mine", knowledge), knowledge)
    assert "v_avg_f32" not in load_catalog(find_target("cdna3", knowledge), knowledge)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("cdan4 | vop3 | * | dst | bits=32", "unknown target cdan4; did you mean cdna4"),
        ("all | vpo3 | * | dst | bits=32", "vpo3 is no encoding"),
        ("all | vop3 | v_(a | dst | bits=32", "cannot read the pattern"),
        ("all | vop3 | * | dst | bits=many", "cannot read the setting"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    knowledge = overlay(tmp_path, operand_details=f"targets | variants | mnemonics | operands | set\n{row}")
    with pytest.raises(InputError, match=rf"operand_details.tsv:2: {cause}"):
        variant("cdna4", "v_add_f32.e64.w64", knowledge)

"""The catalog against LLVM's opcode tables and its assembler."""

import re

import pytest

from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import find_target
from tests.helpers.llvm import ORACLE_TARGETS, TARGETS, assemble, oracle_opcode, oracle_rows, sample_line

ENCODINGS = {
    **{"vbuffer": "mubuf", "vflat": "flat", "vglobal": "global", "vscratch": "scratch", "vexport": "exp"},
    **{"vimage": "mimg", "vsample": "mimg", "vdsdir": "ldsdir", "vop3px2": "vop3p", "vopd3": "vopd"},
}
# LLVM counts a register as a use where M0 moves the write elsewhere, and leaves out s_subvector_loop's.
RESULT_NOT_COUNTED = re.compile(r"[sv]_movrel(d|sd)_.*|s_subvector_loop_.*")


def catalog_of(name):
    return load_catalog(find_target(name))


def all_variants(name):
    catalog = catalog_of(name)
    return [variant for mnemonic in catalog.mnemonics for variant in catalog.variants(mnemonic)]


def known_to_llvm(variant):
    """AMD lists these, but LLVM 22 has no such opcode."""
    return not re.fullmatch(
        r"s_set_valu_coexec_mode|\w+_load_lds_([uib]\d+|format_x|addtid_b32)", variant.mnemonic
    )


def full_size(variant):
    literal = variant.operand("literal")
    return variant.size + (4 * literal.registers if literal else 0)


def rows_with_variants(name):
    catalog = catalog_of(name)
    for row in oracle_rows(name):
        flavour = "returning" if row["mnemonic"].startswith("image_atomic") else ""
        wanted = (row["form"], catalog.target.default_wave, flavour)
        [variant] = [v for v in catalog.variants(row["mnemonic"]) if (v.form, v.wave, v.flavour) == wanted]
        yield row, variant


@pytest.mark.parametrize("name", ORACLE_TARGETS)
def test_the_opcodes_are_llvms_and_a_few_of_amds(name):
    ours = {(v.mnemonic, v.form) for v in all_variants(name) if known_to_llvm(v)}
    theirs = {(row["mnemonic"], row["form"]) for row in oracle_rows(name)}
    needs_true16 = {("v_mov_b16", "e32"), ("v_mov_b16", "e64"), ("v_swap_b16", "plain")}
    assert ours == theirs | (needs_true16 if name in ("rdna4", "cdna5") else set())


@pytest.mark.parametrize("name", ORACLE_TARGETS)
def test_encoding_size_and_results_of_every_row(name):
    wrong = []
    for row, variant in rows_with_variants(name):
        encoding = ENCODINGS.get(row["encoding"].lower(), row["encoding"].lower())
        if row["mnemonic"].startswith("tbuffer"):
            encoding = "mtbuf"
        if row["mnemonic"].endswith(("_to_lds", "_from_lds")):
            encoding = "tensor"
        size = full_size(variant)
        if (variant.encoding, variant.opcode, size) != (
            encoding,
            oracle_opcode(name, row),
            len(row["bytes"]) // 2,
        ):
            wrong.append((row["asm"], variant.encoding, variant.opcode, size))
        results = sum(operand.direction != "in" and not operand.fixed for operand in variant.operands)
        results += variant.encoding == "vopd"
        results += bool(re.match("image_bvh(8|_dual)", variant.mnemonic))  # Two parts of the address.
        if results != int(row["num_defs"]) and not RESULT_NOT_COUNTED.fullmatch(variant.mnemonic):
            wrong.append((row["asm"], results))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("name", TARGETS)
def test_llvm_assembles_every_variant_to_its_size(name):
    """A line is made from the operands' kinds and widths alone, so this checks order, width and flavour."""
    wrong = []
    for wave in find_target(name).waves:
        variants = [
            v for v in all_variants(name) if v.wave == wave and known_to_llvm(v) and v.encoding != "mimg"
        ]
        lines = [sample_line(variant, name) for variant in variants]
        for variant, line, result in zip(variants, lines, assemble(name, lines, wave), strict=True):
            if result is None or len(result.code) != full_size(variant):
                wrong.append(line)
    assert not wrong, "\n".join(map(str, wrong))


def test_rdna3_lacks_exactly_what_llvm_rejects_for_gfx1100():
    rows = oracle_rows("rdna3.5")
    results = assemble("rdna3", [row["asm"] for row in rows])
    rejected = {row["mnemonic"] for row, result in zip(rows, results, strict=True) if result is None}
    assert rejected == set(catalog_of("rdna3.5").mnemonics) - set(catalog_of("rdna3").mnemonics)


@pytest.mark.parametrize("name", TARGETS)
def test_llvm_takes_each_alias_for_the_same_opcode(name):
    catalog = catalog_of(name)
    pairs = []
    for alias, mnemonic in catalog.aliases.items():
        variant = catalog.variants(mnemonic)[0]
        if variant.encoding != "mimg":
            line = sample_line(variant, name).replace("_e32", "").replace("_e64", "")
            pairs.append((line.replace(mnemonic, alias), line))
    results = assemble(name, [line for pair in pairs for line in pair])
    differ = {
        pair[0].split(":: ")[-1].split()[0]
        for pair, one, other in zip(pairs, results[::2], results[1::2], strict=True)
        if not one or one.code != other.code
    }
    only_amds = {"v_mad_mix_f32", "v_mad_mixlo_f16", "v_mad_mixhi_f16"}
    of_other_chips = {"v_add_u32", "v_sub_u32", "v_subrev_u32", "v_add_i32", "v_sub_i32"}
    assert differ == (
        only_amds if catalog.target.family == "cdna" else of_other_chips if name == "rdna2" else set()
    )

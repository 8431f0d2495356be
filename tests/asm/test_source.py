"""Directives, macros, expressions and the choice of target, with no LLVM."""

import random
import re

import pytest

import analyzer
from analyzer.asm.abi.descriptors import entry_registers
from analyzer.asm.model import Constant, Label, Register
from analyzer.asm.reader import parse_definitions
from analyzer.errors import InputError, LimitError
from tests.asm.support import KERNELS, code, failure, operation, read, texts

GENERATED = r"""
.set base, 4
count = 3
.macro load dst:req, offset=0, flags:vararg
    global_load_dword v[\dst], v[0:1], off offset:\offset \flags
.endm
.macro pair first second
    .if \first == \second
        .exitm
    .endif
    v_mov_b32 v[\first], v[\second]
.endm
.macro wait_for n
  again\@: s_sub_u32 s0, s0, \n
    s_cbranch_scc0 again\@
.endm
start:
    load base
    load base + 1, 8, sc0 nt   /* a block
       comment */
    load offset=16, dst=7
    pair 1 1
    pair base+1 base * 2
    wait_for 1
    wait_for 2
.rept count
    v_mov_b32 v[base], base
    .set base, base + 1
.endr
.irp register, s1, m0
    s_mov_b32 \register, 1 + 2 | 4 << 1
.endr
.irpc digit, 12
    s_nop \digit
.endr
.ifdef absent
    not_assembled
.elseif count > 2 && base != 0
    s_mov_b32 s0, -7 / 2
.else
    not_assembled
.endif
.altmacro
.macro named number
    s_mov_b32 s\number, 'a'
.endm
    named %count * 2
.noaltmacro
1:  s_cbranch_vccz 1f
    s_branch 1b
    .p2align 4
1:  s_mov_b32 s0, last - start
    .p2align 5
last:
    s_endpgm
"""


def test_generated_source_expands():
    module = read(GENERATED)
    operands = [list(item.operation.operands.values()) for item in module.instructions]
    assert [operands[n][0].first for n in range(3)] == [4, 5, 7]
    assert [item.operation.modifiers["offset"] for item in module.instructions[:3]] == [0, 8, 16]
    assert module.instructions[1].operation.modifiers["nt"] == 1
    assert operands[3] == [Register("v", 5), Register("v", 8)]
    assert [(row[0].first, row[1].value) for row in operands[8:11]] == [(4, 4), (5, 5), (6, 6)]
    assert operands[12] == [Register("m0"), Constant(11, "inline")]
    assert operands[15][1].value == 2**32 - 3
    assert operands[16] == [Register("s", 6), Constant(97, "literal")]
    assert [kernel.name for kernel in module.kernels] == ["start"]


def test_an_instruction_keeps_the_users_line_and_comment(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "macros.inc").write_text("s_nop 1\n.macro m\n\n s_nop N ; inner\n.endm\n")
    (tmp_path / "k.s").write_text('// isa: gfx942\n.include "macros.inc"\nm // outer\n')
    define = parse_definitions(["N=2+3", "FLAG"])
    kernel = analyzer.load_kernel(tmp_path / "k.s", include=[tmp_path / "lib"], define=define)
    included, expanded = kernel.module.instructions
    assert str(included.location).endswith("macros.inc:1")
    assert (expanded.location.line, expanded.expansion[0].line, expanded.comment) == (3, 4, "outer; inner")
    assert expanded.operation.operands["imm"].value == 5
    assert define["FLAG"] == "1"


def test_a_symbol_can_be_set_from_one_that_is_set_later():
    text = "pair = first + 1\nfirst = 4\nv_mov_b32 v[pair], pair"
    assert operation(text).operands == {"dst": Register("v", 5), "src0": Constant(5, "inline")}


def test_a_macro_can_take_the_name_of_an_instruction_already_seen():
    assert texts(read("s_nop 0\n.macro s_nop n\ns_sleep \\n\n.endm\ns_nop 1")) == ["s_nop 0", "s_sleep 1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ordinary_files_just_work(tmp_path, encoding):
    text = "; isa: GFX942\r\n\r\n\tV_MOV_B32\tV1 ,\tS2 ; größe\r\n\tS_ENDPGM"
    (tmp_path / "k.s").write_bytes(text.encode(encoding))
    assert code(analyzer.load_kernel(tmp_path / "k.s").module) == code(read("v_mov_b32 v1, s2\ns_endpgm"))


@pytest.mark.parametrize(
    ("head", "isa", "target"),
    [
        ('.amdgcn_target "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"', None, "cdna3"),
        ('.amdgcn_target "amdgpu9.42-amd-amdhsa-unknown-gfx942"', None, "cdna3"),
        ('.amdgcn_target "amdgcn-amd-amdhsa--gfx11-generic"', None, "rdna3"),
        ('.amdgcn_target "amdgcn-amd-amdhsa--gfx908"', "rdna4", "rdna4"),
        ("// isa: rdna3.5", None, "rdna3.5"),
        ("// isa: rdna3.5.", None, "rdna3.5"),
        ("// isa: gfx11-generic", None, "rdna3"),
        ("// isa: gfx942-only, as tested", None, "cdna3"),
        ('.if 0\n.amdgcn_target "gfx942"\n.else\n.amdgcn_target "gfx1201"\n.endif', None, "rdna4"),
        ('.macro t name\n.amdgcn_target "\\name"\n.endm\nt gfx1100', None, "rdna3"),
    ],
)
def test_the_target(head, isa, target):
    assert read(f"{head}\ns_endpgm", isa).target.name == target


@pytest.mark.parametrize(
    ("text", "wave"),
    [
        ("s_endpgm", 32),
        ("// wave: 64\ns_endpgm", 64),
        ("v_wmma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]", 64),
        ("v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]", 32),
        ("v_cmp_eq_u32 vcc, 0, v0", 64),
        ("v_cmp_eq_u32 vcc_lo, 0, v0", 32),
        ("w = 0\nk: s_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_wavefront_size32 w\n.end_amdhsa_kernel", 64),
    ],
)
def test_the_wave_size(text, wave):
    assert read(text, "rdna4").wave == wave


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("s_endpgm", ["test"]),
        ("a: s_endpgm\nb: s_endpgm", ["a", "b"]),
        ("a: s_cbranch_scc0 b\ns_endpgm\nb: s_endpgm", ["a"]),
        ("a: s_nop 0\ns_sleep 1\nb: s_endpgm", ["a"]),
        ("a: s_branch c\ndead: s_sleep 1\nc: s_endpgm", ["a"]),
        (".globl a\na: s_endpgm\ndead: s_endpgm", ["a"]),
        ("helper: s_setpc_b64 s[30:31]\na: s_endpgm", ["a"]),
    ],
)
def test_kernels_without_descriptors(text, names):
    assert [kernel.name for kernel in read(text).kernels] == names


def test_descriptor_arguments_and_entry_registers():
    kernel = analyzer.load_kernel(KERNELS / "gfx1201" / "saxpy.s")
    assert [(item.offset, item.size) for item in kernel.entry.arguments] == [(0, 8), (8, 8), (16, 4), (20, 4)]
    live = {str(register): holds for register, holds in entry_registers(kernel.entry, kernel.target)}
    assert (live["s[0:1]"], live["ttmp9"], live["v0"]) == (
        "kernarg_segment_ptr",
        "workgroup_id_x",
        "workitem_id",
    )
    with pytest.raises(analyzer.AnalyzerError, match="did you mean saxpy"):
        analyzer.load_kernel(KERNELS / "gfx1201" / "saxpy.s", name="saxpi")


def test_preloaded_arguments_and_counted_registers():
    module = read("""
        k:  v_mov_b32 v9, s20
            s_endpgm
        .rodata
        .amdhsa_kernel k
            .amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_user_sgpr_kernarg_preload_length 3
            .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
            .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
            .amdhsa_inst_pref_size instprefsize(later - k)
            .amdhsa_of_a_later_release 1
        .end_amdhsa_kernel
        .unknown_directive 1, 2
        .text
        later:""")
    [kernel] = module.kernels
    assert (kernel.descriptor["next_free_vgpr"], kernel.descriptor["next_free_sgpr"]) == (10, 21)
    assert [str(value.register) for value in entry_registers(kernel, module.target)] == [
        "s[0:1]",
        "s[2:4]",
        "s5",
        *("ttmp[4:5]", "ttmp[6:7]", "ttmp8", "ttmp9", "ttmp10", "ttmp11"),
        "v0",
    ]


def test_padding_is_code_only_where_it_is_run(monkeypatch):
    monkeypatch.setenv("ISA_ANALYZER_LLVM", "/no/such/program")
    module = read("s_sleep 1\n.p2align 4\ns_branch on\n.p2align 6\n.long 7\non: s_endpgm\n.fill 8, 4, 1")
    assert [item.address for item in module.instructions] == [0, 4, 8, 12, 16, 68]
    assert module.instructions[4].operation.operands["imm"] == Label(68, 12, "on")


@pytest.mark.parametrize(
    ("isa", "line", "expected"),
    [
        ("cdna4", "v_add_f32 v0, -|v1|, v2 clamp div:2", {"neg": 1, "abs": 1, "clamp": 1, "omod": 3}),
        ("cdna4", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", {"dpp_ctrl": 0x111, "bound_ctrl": 1}),
        ("rdna4", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", {"dpp_ctrl": 0x111, "bound_ctrl": 0}),
        ("cdna4", "v_or_b32 v0, sext(v1), v2 src1_sel:WORD_1", {"sext": 1, "src0_sel": 6, "src1_sel": 5}),
        ("cdna4", "v_add_i16 v0, v1, v2 op_sel:[0,1,1]", {"op_sel": 0b1010}),
        ("rdna4", "v_add_f16 v0.h, v1.l, v2.h", {"op_sel": 0b1010}),
        ("rdna4", "v_alignbit_b32 v0, v1, v2, v3.h", {"op_sel": 0b100}),
        ("rdna4", "s_load_b32 s0, s[0:1], -8", {"offset": -8}),
        ("cdna4", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP, 4)", {"offset": 0x101F}),
    ],
)
def test_modifiers(isa, line, expected):
    assert expected.items() <= operation(line, isa).modifiers.items()


def test_a_matrix_of_two_registers_takes_one_elements_constant():
    line = "v_wmma_bf16_16x16x16_bf16 v[0:1], v[2:3], v[4:5], 1.0"
    assert operation(line, "rdna4", wave=64).operands["src2"] == Constant(0x3F80, "inline")


def test_a16_is_a_register_on_cdna():
    assert operation("v_accvgpr_write_b32 a16, 0").operands["dst"] == Register("a", 16)


def test_a_dual_pair_shares_its_literal():
    [pair] = read("v_dual_mov_b32 v0, 0x99 :: v_dual_and_b32 v1, 0x99, v2", "rdna4").instructions
    assert (pair.size, pair.operation.partner.variant.mnemonic) == (12, "v_dual_and_b32")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("s_nop 0\nv_ad_f32 v0, v1, v2", 2, "unknown instruction v_ad_f32 for cdna4; did you mean v_add_f32"),
        ("v_add_f32 v0, v1", 1, "takes 3 operands"),
        ("s_mov_b32 s0, v1", 1, "operand 2 of s_mov_b32: expected a scalar register"),
        ("s_mov_b64 s[1:2], 0", 1, "must start at a multiple of 2"),
        ("v_mov_b32 v256, 0", 1, "out of range"),
        ("v_add_f32 v0, s1, s2", 1, "1 scalar value at most"),
        ("ds_add_rtn_u32 a0, v1, v2", 1, "registers of one kind"),
        ("s_buffer_load_dword s0, s[0:3], -4", 1, "must be from 0"),
        ("loop: s_nop 0\ns_branch lop", 2, "undefined label or symbol lop; did you mean loop"),
        ("s_add_u32 s0, s0, .Lnowhere@rel32@lo", 1, "undefined label"),
        ("a: s_nop 0\na: s_nop 0", 2, "already defined"),
        (".if 1\ns_nop 0", 1, "no .endif"),
        (".macro m\ns_nop 0", 1, "no .endm"),
        (".macro m a:req\n.endm\nm", 3, "needs a value for a"),
        (".macro m\nbad\n.endm\n\nm", 5, "unknown instruction"),
        ('.include "absent.inc"', 1, "give its folder with -I"),
        ("s_nop 1 / 0", 1, "division by zero"),
        ("s_nop 0\n/* open", 2, "never closed"),
        (".set a, b\n.set b, a\ns_mov_b32 s0, a", 3, "in terms of itself"),
        ("s_nop 0\n.amdhsa_kernel k\n.end_amdhsa_kernel", 2, "no label"),
        ("s_endpgm\n.amdgpu_metadata\na: [\n.end_amdgpu_metadata", 3, "cannot read the metadata"),
        ("; nothing", 0, "no instructions"),
    ],
)
def test_a_mistake_names_its_line_and_cause(text, line, cause):
    error = failure(text)
    assert (error.location.file, error.location.line) == ("test.s", line)
    assert cause in error.cause


def test_a_file_must_have_one_known_target():
    assert "--isa" in failure("s_endpgm", None).cause
    assert "unknown ISA 'gfx908'" in failure('.amdgcn_target "amdgcn-amd-amdhsa--gfx908"', None).cause
    assert "mixes" in failure('.amdgcn_target "gfx942"\n.amdgcn_target "gfx950"', None).cause


def test_source_for_the_c_preprocessor_is_refused(tmp_path):
    (tmp_path / "k.S").write_text("#if 0\ns_nop 0\n#endif\n")
    with pytest.raises(InputError, match="C preprocessor"):
        analyzer.load_kernel(tmp_path / "k.S", "cdna4")


def test_all_wrong_instructions_are_reported_and_tolerant_reads_on():
    text = "bad_one\ns_nop 0\ns_branch nowhere"
    assert [error.location.line for error in failure(text).errors] == [1, 3]
    module = read(text, tolerant=True)
    assert [item.operation is None for item in module.instructions] == [True, False, True]
    assert len(module.problems) == 2


@pytest.mark.parametrize(
    "text",
    [
        ".rept 1000000000\ns_nop 0\n.endr",
        ".macro m\nm\n.endm\nm",
        ".macro m x\nm \\x\\x\n.endm\nm 1",
        ".zero 1 << 40",
        "s_nop 0\n.p2align 23\ns_nop 0",
        "s_nop " + "(" * 500 + "0" + ")" * 500,
        "s_nop 0" + " " * 200_000 + "+ 0",
        ".amdgpu_metadata\n" + "[" * 60 + "]" * 60 + "\n.end_amdgpu_metadata",
    ],
    ids=["repeat", "recursion", "growth", "data", "padding", "brackets", "line", "metadata"],
)
def test_limits(text):
    assert isinstance(failure(text), LimitError)


def test_a_file_that_includes_itself_stops(tmp_path):
    (tmp_path / "k.s").write_text('.include "k.s"')
    with pytest.raises(LimitError, match="nested"):
        analyzer.load_kernel(tmp_path / "k.s", "cdna4")


def test_damaged_source_is_read_or_refused_with_a_place():
    generator = random.Random(0)
    parts = re.findall(r"[\w.]+|\s+|.", GENERATED)
    refused = 0
    for _ in range(200):
        changed = parts.copy()
        changed[generator.randrange(len(parts))] = generator.choice([*parts, '"', "[", "1.5", "²", "::"])
        try:
            read("".join(changed))
        except InputError as error:
            assert error.location.file == "test.s"
            refused += 1
    assert 50 < refused < 200

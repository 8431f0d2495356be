"""The cookbook's queries, as the page has them, against answers from the manuals and LLVM."""

import re
import shlex
from functools import cache

import pytest

import analyzer
from analyzer.isa.patterns import expand_braces
from tests.helpers.project import ROOT

SECTION = re.compile(r"^### (\d+)\..*?^\$ analyze (.*?) --format csv$", re.MULTILINE | re.DOTALL)
PAGE = (ROOT / "docs/reference/cookbook.md").read_text()
COMMANDS = {int(n): shlex.split(text) for n, text in SECTION.findall(PAGE)}
CDNA, RDNA, WITH_TEXT = "cdna3 cdna4", "rdna3.5 rdna4", "cdna4 rdna3.5 rdna4"
SCC_READERS = "s_cselect_b{32,64} s_cmov_b{32,64} s_cmovk_i32 s_cbranch_scc{0,1}"
LANE_MOVES = "v_{read,readfirst,write}lane_b32 ds_{swizzle,permute,bpermute}_b32"

# Question, targets, and rows with `:` between cells. A row after `!` is absent; `=` says that is all.
ANSWERS = [
    (1, "cdna4", "v_cmpx_eq_u32 !v_cmp_eq_u32 s_cbranch_{g_fork,i_fork,join} s_andn{1,2}_wrexec_b64"),
    (1, "cdna4", "s_{and,or,xor,nand,nor,xnor,andn1,andn2,orn1,orn2}_saveexec_b64 !s_mov_b64"),
    (1, RDNA, "s_{and,or,xor,nand,nor,xnor}_saveexec_b{32,64} s_{and,or}_not{0,1}_saveexec_b{32,64}"),
    (1, RDNA, "s_and_not{0,1}_wrexec_b{32,64} v_cmpx_lt_f32"),
    (2, CDNA, "= e32:exec e32:vcc e64:exec"),
    (2, RDNA, "= e32:exec e64:exec"),
    (3, "cdna4 rdna3.5", f"= {SCC_READERS} s_addc_u32 s_subb_u32"),
    (3, "rdna4", f"= {SCC_READERS} s_add_co_ci_u32 s_sub_co_ci_u32"),
    (4, WITH_TEXT, "s_{mov,cselect,bfm,brev,bitset0}_b32 s_{mul,mul_hi,mulk}_i32 s_sext_i32_i8 s_getpc_b64"),
    (4, WITH_TEXT, "s_pack_ll_b32_b16 !s_{lshl,and}_b32 !s_{bfe,min,max}_u32 !s_and_saveexec_b64"),
    (4, "cdna4", "s_ff1_i32_b32 !s_addk_i32"),
    (4, "rdna4", "s_{add_nc,sub_nc,mul}_u64"),
    (5, "cdna4 rdna3.5", "s_add_u32:carry s_{add,addk}_i32:signed_overflow !s_add_i32:carry"),
    (5, WITH_TEXT, "s_or_saveexec_b64:exec_nonzero"),
    (6, WITH_TEXT, "v_{add,sub,subrev}_co_u32:writes v_div_scale_f{32,64}:writes !v_cmp_eq_u32:writes"),
    (6, WITH_TEXT, "v_cndmask_b32:reads v_div_fmas_f{32,64}:reads"),
    (6, "cdna4", "v_mad_{u64_u32,i64_i32}:writes v_{addc,subb,subbrev}_co_u32:reads"),
    (7, CDNA, "= exec:src0:s_andn1_saveexec_b64 src0:exec:s_andn2_saveexec_b64"),
    (7, RDNA, "= exec:src0:s_and_not0_saveexec_b{32,64} src0:exec:s_and_not1_saveexec_b{32,64}"),
    (8, "cdna4", "v_{fmac_f32,mac_f16,pk_fmac_f16,dot2c_f32_f16,smfmac_f32_16x16x32_f16}:reads"),
    (8, "cdna4", "s_{addk,mulk}_i32:reads {s_cmov_b32,s_bitset1_b32,v_writelane_b32,ds_read_u16_d16}:keeps"),
    (8, "rdna4", "v_swmmac_f32_16x16x32_f16:reads !v_add_f32:{reads,keeps}"),
    (9, "cdna4", f"{LANE_MOVES} v_permlane{{16,32}}_swap_b32 v_mfma_f32_16x16x4_f32 !v_add_f32 !s_nop"),
    (9, RDNA, f"{LANE_MOVES} v_permlane{{16,x16,64}}_b32 v_wmma_f32_16x16x16_f16"),
    (9, "rdna4", "v_permlane{16,x16}_var_b32 ds_bpermute_fi_b32"),
    (10, WITH_TEXT, "s_branch:jump s_cbranch_{scc0,scc1,vccz,vccnz,execz,execnz}:conditional s_trap:trap"),
    (
        10,
        WITH_TEXT,
        "s_{setpc,rfe}_b64:indirect_jump s_swappc_b64:indirect_call s_call_b64:call s_endpgm:end",
    ),
    (10, "cdna4 rdna3.5", "s_cbranch_cdbg{sys,user,sys_or_user,sys_and_user}:conditional"),
    (10, "cdna4", "s_cbranch_i_fork:conditional s_cbranch_{g_fork,join}:indirect_jump"),
    (11, CDNA, "global_load_lds_dword:vmcnt !global_load_lds_dword:lgkmcnt buffer_{wbl2,inv}:vmcnt"),
    (12, "cdna4", "!s_load_dword:lgkmcnt ds_{read,write}_b32:lgkmcnt global_{load,store}_dword:vmcnt"),
    (13, CDNA, "= vmcnt:63 lgkmcnt:15"),
    (13, "rdna3.5", "vmcnt:63 lgkmcnt:63"),
    (14, CDNA, "v_mfma_f32_{4x4x4_16b_f16:5,16x16x4_f32:10}"),
    (14, "cdna3", "v_mfma_f32_{16x16x16_f16:7,32x32x8_f16:11,32x32x4_2b_f16:19} v_mfma_f64_16x16x4_f64:11"),
    (14, "cdna4", "v_mfma_f32_{16x16x16_f16:8,32x32x8_f16:12,32x32x4_2b_f16:20} v_mfma_f64_16x16x4_f64:19"),
    (
        15,
        CDNA,
        "scalar_result:{vmem:read:5,lane_access:src1:4,div_fmas:vcc:4,valu:constant:2} !scalar_result:salu",
    ),
    (15, CDNA, "vector_result:{matrix:read:2,dpp:src0:2,lane_access:src0:1} scalar_result:valu:carry:2"),
    (15, "cdna4", "vector_result:permlane:read:2"),
    (16, CDNA, "= wide_store:2 wide_store_sgpr_offset:1"),
    (17, "-", "v_{mfma_f32_16x16x32_f16,mfma_f32_16x16x128_f8f6f4,permlane16_swap_b32,cvt_pk_bf16_f32}:new"),
    (17, "-", "{ds_read_b64_tr_b16,v_bitop3_b32,v_prng_b32,global_load_lds_dwordx4}:new !v_add_f32"),
    (17, "-", "v_mfma_f32_16x16x8_xf32:gone"),
    (18, "-", "s_add_u32:s_add_co_u32 v_add_u32:v_add_nc_u32 ds_read_b32:ds_load_b32"),
    (18, "-", "global_load_dword:global_load_b32 {s_barrier,s_store_dword,global_load_lds_dword}::removed"),
    (19, CDNA, "src0:64:{vgpr,sgpr,inline} !src0:64:literal"),
    (19, RDNA, "src0:64:{vgpr,sgpr,inline,literal}"),
    (
        20,
        "cdna4",
        "s_{buffer_load_dword,atomic_add,dcache_inv}:smem {scratch_load_dword,tbuffer_load_format_x}:vmem",
    ),
    (20, "cdna4", "v_smfmac_f32_16x16x32_f16:mfma s_{setpc,swappc,call}_b64:scontrol"),
    (20, "cdna4", "ds_{bpermute_b32,add_rtn_u32}:ldsread !s_load_dword:smem"),
    (
        21,
        "cdna4",
        "v_{add,mul,fma,max}_f32 s_{and_b32,add_u32,cmp_eq_u32} !v_{sub_f32,lshl_add_u32} !s_min_u32",
    ),
    (22, "cdna4", "v_sub_f32:v_subrev_f32 v_cmp_nge_f64:v_cmp_nle_f64 s_cmp_lt_i32:s_cmp_gt_i32 !v_add_f32"),
    (23, "cdna4", "v_cmp_{lt_f32:v_cmp_nlt_f32,lt_u32:v_cmp_ge_u32} s_cbranch_execz:s_cbranch_execnz"),
    (23, "cdna4", "v_cmp_eq_f32:v_cmp_neq_f32 !v_cmp_eq_f32:v_cmp_lg_f32 !v_cmp_lt_f32:v_cmp_ge_f32"),
    (24, "cdna4", "v_{add_f32:2147483648,mul_f32:1065353216,and_b32:4294967295,max_u32:0} !v_add_f32:0"),
    (25, "cdna4", "v_{add_f32,fma_f64,cvt_f32_i32} !v_{add_u32,mov_b32,cmp_lt_f32,cvt_i32_f32}"),
    (26, "cdna4", "v_lshlrev_b64:src0:0:6 s_bfe_u32:src1:{0:5,16:7} v_cvt_f32_ubyte2:src0:16:8 !v_add_u32"),
    (27, "cdna4", "v_{add_f32,cvt_i32_f32} !v_{mov_b32,cmp_class_f32,mfma_f32_16x16x4_f32} !ds_add_f32"),
    (28, "cdna4", "v_mfma_{f32_32x32x1_2b_f32:32:32:1:2:32,f64_16x16x4_f64:16:16:4:1:8}"),
    (29, "cdna4", "v_{fmac_f32,mov_b32}:{x,y} v_lshlrev_b32:y !v_lshlrev_b32:x !v_fma_f32"),
    (30, "cdna4", "s_buffer_load_b32:plain:8:16 !v_add_f32"),
]

load = cache(analyzer.load_isa)


@cache
def answer(number, target):
    command, *arguments = COMMANDS[number]
    asked = load(target) if command == "query" else analyzer.diff_isas(*map(load, arguments[:2]))
    return {":".join(map(str, row.values())) for row in asked.query(arguments[-1])}


@pytest.mark.parametrize(("number", "targets", "rows"), ANSWERS, ids=[str(each[0]) for each in ANSWERS])
def test_answers(number, targets, rows):
    wanted = [row for word in rows.removeprefix("=").split() for row in expand_braces(word)]
    for target in targets.split():
        found = answer(number, target)
        if rows[0] == "=":
            assert found == set(wanted), target
        for row in wanted:
            is_there = any(f"{each}:".startswith(f"{row.removeprefix('!')}:") for each in found)
            assert is_there == (row[0] != "!"), (target, row)


def test_every_question_is_asked_and_checked():
    assert sorted(COMMANDS) == sorted({each[0] for each in ANSWERS}) == list(range(1, 31))


@pytest.mark.parametrize(("target", "scalars", "pair"), [("cdna4", 1, 2), ("rdna4", 2, 1)])
def test_limits_on_a_whole_instruction(target, scalars, pair):
    limits = {row["L"]: row["V"] for row in load(target).query('operand_limit("*", L, V)')}
    assert (limits["scalar_values"], limits["vector_alignment"], limits["scalar_alignment"]) == (
        scalars,
        pair,
        4,
    )


@pytest.mark.parametrize(("target", "registers"), [("rdna3.5", 8), ("rdna4", 4)])
def test_the_width_of_a_matrix_factor(target, registers):
    rows = load(target).query('variant_operand("v_wmma_f32_16x16x16_f16.plain.w32", "src0", _, Bits, _)')
    assert rows == [{"Bits": 32 * registers}]

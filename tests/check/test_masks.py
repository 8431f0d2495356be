"""The mask, flag and barrier checks, on every target and wave size."""

import pytest

import analyzer
from analyzer.asm.reader import read_assembly
from analyzer.check import CheckOptions
from analyzer.kernel import Kernel
from tests.helpers.compiled_kernels import BUILDS, DIVERGENT, compile_kernel

RULES = ["scc-clobbered", "vcc-clobbered", "exec-not-restored", "barrier-divergent"]

IF_ELSE = """
v_mov_b32 v2, 0
v_cmp_gt_u32 {vcc}, 20, v0
s_mov_{b} {condition}, {vcc}
s_and_saveexec_{b} {saved}, {vcc} // then
s_cbranch_execz .Lelse // skip
v_mov_b32 v2, 1
.Lelse:
s_mov_{b} {exec}, {saved} // between
s_andn1_saveexec_{b} {saved}, {condition} // else
s_cbranch_execz .Lend // skip
v_mov_b32 v2, 2
.Lend:
s_mov_{b} {exec}, {saved} // after
global_store_dword v0, v2, s[0:1] // store
s_endpgm
"""


def kernel(text, processor, wave):
    if wave == 64:
        names = {"b": "b64", "vcc": "vcc", "exec": "exec", "saved": "s[16:17]", "condition": "s[18:19]"}
    else:
        names = {"b": "b32", "vcc": "vcc_lo", "exec": "exec_lo", "saved": "s16", "condition": "s18"}
    barrier = "s_barrier_signal -1" if processor == "gfx1201" else "s_barrier"
    return Kernel(read_assembly(text.format(**names, barrier=barrier), isa=processor, wave=wave))


def found(text, processor, wave):
    """Each finding's rule, with the word that marks its line."""
    findings = kernel(text, processor, wave).check(select=RULES)
    return [(each.rule, text.split("\n")[each.line - 1].partition("// ")[2]) for each in findings]


def without(mark, text):
    return "\n".join(line for line in text.split("\n") if not line.endswith(f"// {mark}"))


@pytest.mark.parametrize(("processor", "wave"), BUILDS)
@pytest.mark.parametrize("skips", [False, True])
def test_faults_planted_in_a_conditional(processor, wave, skips):
    text = IF_ELSE if skips else without("skip", IF_ELSE)
    assert found(text, processor, wave) == []
    assert found(without("between", text), processor, wave)[0] == ("exec-not-restored", "else")
    assert found(without("after", text), processor, wave) == [("exec-not-restored", "store")]
    assert found(text.replace("andn1", "andn2"), processor, wave) == [("exec-not-restored", "else")]
    barriers = found(
        text.replace("v_mov_b32 v2, 1", "v_mov_b32 v2, 1\n{barrier} // barrier"), processor, wave
    )
    assert barriers == [("barrier-divergent", "barrier")] * skips


@pytest.mark.parametrize(("processor", "wave"), BUILDS)
def test_flags_replaced_before_their_readers(processor, wave):
    text = """
    s_add_u32 s2, s2, 4
    v_cmp_gt_u32 {vcc}, 20, v0
    s_or_b32 s4, s4, 1 // unrelated
    v_add_co_u32 v1, {vcc}, 1, v0 // unrelated
    s_addc_u32 s3, s3, 0 // carry
    v_cndmask_b32 v2, 0, v0, {vcc} // select
    s_endpgm
    """
    assert found(text, processor, wave) == [("scc-clobbered", "carry"), ("vcc-clobbered", "select")]
    assert found(without("unrelated", text), processor, wave) == []


@pytest.mark.parametrize(
    ("processor", "wave", "level"),
    [(*build, level) for build, level in zip(BUILDS, (0, 3, 2, 1, 1, 2, 3, 0), strict=True)],
)
def test_clang_output_has_no_findings(processor, wave, level, tmp_path):
    assert analyzer.load_kernel(compile_kernel(DIVERGENT, processor, wave, level, tmp_path)).check() == []


LOOP = """
s_cmp_eq_u32 s2, NUMBER
s_cbranch_scc1 .LendNUMBER
s_mov_{b} {saved}, {exec}
.LloopNUMBER:
v_cmpx_gt_u32 {vcc}, v1, v0
v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], v[4:7]
v_add_u32 v1, -1, v1
s_cbranch_execnz .LloopNUMBER
s_or_{b} {exec}, {exec}, {condition}
{barrier}
s_cbranch_vccz .Lexit
.LendNUMBER:
"""


def test_derived_rows_grow_in_step_with_the_file():
    def rows(loops):
        text = "".join(LOOP.replace("NUMBER", str(number)) for number in range(loops)) + ".Lexit: s_endpgm"
        subject = kernel(text, "gfx950", 64)
        database = CheckOptions().checker(subject).analyse(subject, [*RULES, "hazard"]).database
        assert database.selected("finding", lambda head: head[0] in (None, *RULES, "hazard"))
        # Unlike the rows that remain, this counts those that were later bettered.
        return database._deriver._derived

    assert rows(500) <= 12 * rows(50)

"""Where a wave starts, and what it finds in its registers."""

import numpy as np
import pytest

from analyzer.errors import InputError
from analyzer.machine import Trace
from tests.machine.building import from_text, gpu_kernel

DESCRIPTOR = """
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 16
    {}
.end_amdhsa_kernel
"""
PRELOADING = DESCRIPTOR.format(".amdhsa_accum_offset 8\n.amdhsa_user_sgpr_kernarg_preload_length 2")
LOADS = "s_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt lgkmcnt(0)"
# Older versions of LLVM give up where the firmware cannot preload, and newer ones load the arguments.
HEADERS = ("s_endpgm", "s_trap 2", f"{LOADS}\ns_branch .Lbody", LOADS)


def preloading(header, value="7"):
    body = f"v_mul_lo_u32 v1, {value}, 1\nv_mov_b32 v2, 0\nglobal_store_dword v2, v1, s[2:3]\ns_endpgm"
    return from_text(f"k:\n{header}\n.p2align 8\n.Lbody:\n{body}{PRELOADING}", "gfx942")


@pytest.mark.parametrize("header", HEADERS)
def test_preloaded_arguments_skip_the_header(header):
    out = np.zeros(1, np.uint32)
    assert preloading(header).launch(1, 1, [out]).instructions == 4
    assert out[0] == 7


@pytest.mark.parametrize("header", HEADERS)
def test_the_code_after_the_header_is_checked(header):
    assert preloading(header).check() == []
    assert [finding.rule for finding in preloading(header, "s9").check()] == ["undefined-register"]


def test_the_header_is_checked_too():
    kernel = preloading("s_load_dwordx2 s[2:3], s[0:1], 0\ns_branch .Lbody")
    assert [finding.rule for finding in kernel.check()] == ["wait-missing"]


@pytest.mark.parametrize("following", ["", ".p2align 8\n.type f,@function\nf: s_setpc_b64 s[30:31]"])
def test_a_kernel_with_no_header_does_not_run(following):
    with pytest.raises(InputError, match="start 256 bytes in, where it has no instruction"):
        from_text(f"k: s_endpgm\n{following}{PRELOADING}", "gfx942").launch(1, 1, [None])


def reading(register, isa, *fields):
    """Each wave of the last workgroup stores the register."""
    wait = "s_wait_kmcnt 0" if isa == "gfx1201" else "s_waitcnt lgkmcnt(0)"
    code = f"""k: v_mul_lo_u32 v2, {register}, 1
        s_load_dwordx2 s[8:9], s[0:1], 0
        v_lshrrev_b32 v1, 6, v0
        v_lshlrev_b32 v1, 2, v1
        {wait}
        global_store_dword v1, v2, s[8:9]
        s_endpgm"""
    last = ".amdhsa_accum_offset 8" if isa in ("gfx942", "gfx950") else ".amdhsa_wavefront_size32 0"
    return from_text(code + DESCRIPTOR.format("\n".join([last, *fields])), isa)


def stored(kernel):
    out = np.full(2, 99, np.uint32)
    kernel.launch((3, 4, 5), 128, [out])
    return out.tolist()


@pytest.mark.parametrize("isa", ["gfx942", "gfx950", "gfx1150"])
@pytest.mark.parametrize(
    ("register", "wanted"),
    [
        ("s2", [2, 2]),
        ("ttmp4", [0, 0]),
        ("ttmp8", [2, 2]),
        ("ttmp9", [3, 3]),
        ("ttmp10", [4, 4]),
        ("ttmp11", [0, 1]),
    ],
)
def test_ids_before_rdna4(isa, register, wanted):
    kernel = reading(register, isa)
    assert stored(kernel) == wanted
    assert kernel.check(select="undefined-register") == []


def test_rdna4_has_its_workgroup_ids_only_in_ttmp():
    asked = ".amdhsa_system_sgpr_workgroup_id_x 1"
    assert stored(reading("ttmp9", "gfx1201", asked)) == [2, 2]
    assert stored(reading("s2", "gfx1201", asked)) == [0, 0]
    assert [finding.rule for finding in reading("s2", "gfx1201", asked).check()] == ["undefined-register"]
    assert stored(reading("s2", "gfx1201", asked, ".amdhsa_system_sgpr_workgroup_info 1")) == [2, 2]


def test_pointers_to_lds_are_aligned_as_the_metadata_says(tmp_path):
    source = tmp_path / "k.cl"
    source.write_text(
        "kernel void k(global uint *out, local char *a, local short *b, local double16 *c) {"
        " out[0] = (uint)a; out[1] = (uint)b; out[2] = (uint)c; }"
    )
    out = np.zeros(3, np.uint32)
    gpu_kernel(source, "k", "gfx942", "-O2").launch(1, 1, [out, 3, 2, 128])
    assert out.tolist() == [0, 4, 128]


@pytest.mark.parametrize("isa", ["gfx942", "gfx1150", "gfx1201"])
def test_code_with_no_descriptor_may_use_16_sgprs(isa):
    text = "".join(f"s_mul_i32 s20, s{number}, 3\n" for number in range(17)) + "s_endpgm"
    assert [finding.position for finding in from_text(text, isa).check()] == [16]


@pytest.mark.parametrize("isa", ["gfx942", "gfx1100"])
def test_the_register_of_apertures_agrees_with_the_operands(isa):
    text = """s_getreg_b32 s20, hwreg(HW_REG_SH_MEM_BASES)
        s_mov_b64 s[22:23], src_shared_base
        s_mov_b64 s[24:25], src_private_base
        s_endpgm"""
    from_text(text, isa).launch(1, 1, watch=(trace := Trace(stop_at=4)))
    state = {result.register: result.values[None][-1] for result in trace.state if None in result.values}
    assert state["s20"] == state["s[22:23]"] | state["s[24:25]"] >> 16 != 0


@pytest.mark.parametrize(("isa", "name"), [("gfx1100", "CYCLES"), ("gfx1201", "CYCLES_LO")])
def test_a_loop_that_waits_for_the_cycle_counter_ends(isa, name):
    text = f"a: s_getreg_b32 s20, hwreg(HW_REG_SHADER_{name})\ns_cmp_lt_u32 s20, 500\ns_cbranch_scc1 a"
    assert from_text(f"{text}\ns_endpgm", isa).launch(1, 1, max_steps=100).instructions > 4

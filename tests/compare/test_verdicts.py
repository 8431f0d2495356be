import numpy as np
import pytest

from analyzer import load_kernel
from analyzer.errors import InputError
from examples.kernels import cases
from tests.compare.support import FIRST_LINE, compared, kernel_of, text_of
from tests.helpers.kernel_mutants import results

COPY = "v_mov_b32 v3, v1"
RARE = "v_cmp_eq_u32 vcc, 0x6301100, v4"
# No constant of the code is near the one input for which this holds.
RARELY = f"v_mul_u32_u24 v4, 0x10101, v1; v_xor_b32 v4, v4, v1; {RARE}; s_nop 1"
SWAP = (
    "ds_write_b32 v9, v1; s_waitcnt lgkmcnt(0); s_barrier; "
    "v_xor_b32 v8, 256, v9; ds_read_b32 v3, v8; s_waitcnt lgkmcnt(0)"
)
ADDS = "v_add_f32 v3, v1, v2; v_add_f32 v3, v3, v1", "v_add_f32 v3, v1, v1; v_add_f32 v3, v3, v2"


def rarely(body):
    return f"{RARELY}; s_and_saveexec_b64 s[10:11], vcc; {body}; s_mov_b64 exec, s[10:11]"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("v_add_u32 v3, v1, v2", "v_add_u32 v7, v2, v1; v_mov_b32 v3, v7"),
        ("v_mul_lo_u32 v3, v1, 4", "v_lshlrev_b32 v3, 2, v1"),
        ("v_add3_u32 v3, v1, v2, v0", "v_add_u32 v3, v0, v2; v_add_u32 v3, v3, v1"),
        ("v_xor_b32 v3, v1, v2", "v_or_b32 v4, v1, v2; v_and_b32 v5, v1, v2; v_sub_u32 v3, v4, v5"),
        (
            "v_min_u32 v3, v1, v2",
            f"{COPY}; v_cmp_lt_u32 vcc, v2, v1; s_and_saveexec_b64 s[10:11], vcc; s_cbranch_execz done; "
            "v_mov_b32 v3, v2; done: s_mov_b64 exec, s[10:11]",
        ),
        (SWAP, "v_xor_b32 v8, 256, v9; global_load_dword v3, v8, s[4:5]; s_waitcnt vmcnt(0)"),
    ],
)
def test_other_ways_to_one_result_are_proved(first, second):
    result = compared(first, second, block=128)
    assert (result.verdict, result.witness, result.allowed) == ("proved", None, ()), result.reason


@pytest.mark.parametrize(
    "second",
    [
        f"{RARELY}; v_cndmask_b32 v3, v1, 0, vcc",
        f"{COPY}; {rarely('v_mov_b32 v3, 0')}",
        f"{COPY}; {RARELY}; s_cbranch_vccz done; v_mov_b32 v3, 0; done:",
        f"{COPY}; {rarely('global_store_dword v9, v1, s[6:7]')}",
        f"{COPY}; {RARELY}; s_cbranch_vccz done; s_endpgm; done:",
    ],
)
def test_a_difference_on_one_input_is_found_and_replays(second):
    witness = compared(COPY, second).witness
    kernels = kernel_of(text_of(COPY)), kernel_of(text_of(second))
    assert results(kernels[0], 1, 64, witness.args) != results(kernels[1], 1, 64, witness.args)


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (f"{COPY}; {rarely('v_mov_b32 v3, v12')}", ""),
        (f"{COPY}; {rarely('global_load_dword v4, v9, s[4:5] offset:4092; s_waitcnt vmcnt(0)')}", "fault"),
        (f"{COPY}; {rarely('global_load_dword v3, v9, s[4:5]')}", "not clean under the checks"),
        (f"{COPY}; {rarely('v_xor_b32 v8, 256, v9; global_store_dword v8, v1, s[8:9]')}", "order"),
        (f"{COPY}; {RARELY}; s_cbranch_vccz done; s_barrier; done:", "depends on the data"),
        (f"{COPY}; {RARELY}; again: s_cbranch_vccnz again", "whether this loop ends"),
        ("v_mov_b32 v20, v1; v_mov_b32 v3, v20", "not clean"),
        ("v_mov_b32 v4, v1; v_mov_b32_dpp v3, v4 quad_perm:[0,1,2,3]", "not clean under the checks"),
        ("s_memtime s[10:11]; s_waitcnt lgkmcnt(0); v_mov_b32 v3, v1", "timing"),
    ],
)
def test_a_fault_that_the_given_inputs_hide_is_never_proved(second, words):
    result = compared(COPY, second, block=128, tests=2)
    assert result.verdict != "proved"
    assert words in result.reason


def test_a_witness_names_the_element_and_where_the_two_part():
    bodies = (f"v_add_u32 v4, v1, v2; v_{name}_b32 v4, v4, v1; v_add_u32 v3, 1, v4" for name in ("and", "or"))
    witness = compared(*bodies).witness
    a, b = (int(each[witness.element]) for each in witness.args[:2])
    assert (witness.argument, witness.lines) == (2, (FIRST_LINE + 1, FIRST_LINE + 1))
    assert witness.values == ((((a + b) & a) + 1) % 2**32, (((a + b) | a) + 1) % 2**32)


def test_a_use_above_its_wait_is_different():
    load, use, wait = "global_load_dword v2, v9, s[4:5]", "v_mov_b32 v3, v2", "s_waitcnt vmcnt(0)"
    result = compared(f"{load}; {wait}; {use}", f"{load}; {use}; {wait}")
    assert (result.verdict, result.witness.options) == ("different", {"late_loads": True})
    assert [each.rule for each in result.findings] == ["wait-missing"]
    assert compared(f"{load}; {wait}; {use}", f"{load}; {use} // waive: wait-missing; {wait}").allowed == (
        "waivers",
    )


def test_a_lost_barrier_is_never_proved():
    result = compared(SWAP, SWAP.replace("s_barrier", "s_nop 0"), block=128, tests=2)
    assert result.verdict == "different"
    assert "lds-race" in {each.rule for each in result.findings}


def test_a_kernel_that_faults_or_never_ends_is_different():
    assert "global_store_dword" in compared(COPY, "v_add_u32 v9, 4, v9").witness.fault
    assert "still running" in compared(COPY, "again: s_branch again", max_steps=6000).witness.fault
    with pytest.raises(InputError, match="still running"):
        compared(COPY, "s_nop 0; " * 80 + COPY, max_steps=20)


def test_floats_are_exact_unless_a_licence_is_given():
    assert compared(*ADDS, np.float32).verdict == "different"
    regrouped, close = (
        compared(*ADDS, np.float32, **each) for each in ({"regroup": True}, {"tolerance": 1e-5})
    )
    assert (regrouped.verdict, regrouped.allowed) == ("proved", ("regrouped sums",))
    assert (close.verdict, close.allowed) == ("tested", ("tolerance",))
    assert compared(ADDS[0], ADDS[0], np.float32, regroup=True).allowed == ()


@pytest.mark.parametrize("licence", [{"regroup": True}, {"tolerance": 1e-5}])
def test_a_licence_does_not_excuse_a_lost_term(licence):
    assert compared(ADDS[0], "v_add_f32 v3, v1, v2", np.float32, **licence).verdict == "different"


def test_the_payload_of_a_nan_counts_only_where_its_bits_are_used():
    sums = "v_add_f32 v3, v1, v2", "v_add_f32 v3, v2, v1"
    assert compared(*sums, np.float32).verdict == "proved"
    assert compared(*(f"{each}; v_and_b32 v3, 255, v3" for each in sums), np.float32).verdict == "different"


def test_another_mode_is_another_kernel():
    text = text_of("v_mul_f32 v3, v1, v2")
    flushing = kernel_of(text.replace("denorm_mode_32 3", "denorm_mode_32 0"))
    assert kernel_of(text).compare(flushing, 1, 64, [*np.zeros((3, 64), np.float32)]).verdict == "different"


def test_indexes_can_be_kept_as_given():
    gather = "v_and_b32 v8, 0xfc, v1; global_load_dword v3, v8, s[6:7]; s_waitcnt vmcnt(0)"
    args = [np.arange(64, dtype=np.uint32) * 4, *np.zeros((2, 64), np.uint32)]
    free, kept = (compared(gather, gather, args=args, keep=keep) for keep in ((), 0))
    assert (free.verdict, kept.verdict, kept.kept) == ("tested", "proved", (0,))
    assert f"k.s:{FIRST_LINE + 1}: global_load_dword: its address depends on the data" in free.reason
    assert compared(gather, "v_mov_b32 v3, v2", args=args, keep=[0]).verdict == "proved"
    assert not args[2].any()


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("running.step.MAX_SYMBOLIC_STEPS", "instructions run on symbols"),
        ("running.run.MAX_SYMBOLIC_BYTES", "buffers take more"),
        ("values.graph.MAX_VALUES", "distinct values"),
        ("proving.shapes.MAX_SHAPE_SIZE", "each from over"),
    ],
)
def test_past_a_limit_it_falls_back_on_tests(monkeypatch, limit, words):
    monkeypatch.setattr(f"analyzer.compare.{limit}", 2)
    result = compared(
        "v_xad_u32 v3, v1, v2, v1", "v_xor_b32 v3, v1, v2; v_sub_u32 v3, 0, v3; v_sub_u32 v3, v1, v3", tests=3
    )
    assert (result.verdict, result.tests) == ("tested", 4)
    assert words in result.reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": 3}, "no buffer"),
        ({"keep": "table"}, "no argument 'table'"),
        ({"tolerance": -1.0}, "not negative"),
        ({"tests": 1.5}, "whole number"),
        ({"timeout": 0}, "time limit"),
        ({"args": [np.zeros(1, np.uint32)] * 3}, "global_load_dword"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(InputError, match=cause):
        compared(COPY, COPY, **options)


def test_different_arguments_are_an_error_that_names_both():
    saxpy, other = cases.make("saxpy", "gfx950"), cases.make("hash_loop", "gfx950")
    with pytest.raises(InputError, match=r"different arguments: saxpy in .* but hash_loop in "):
        load_kernel(saxpy.asm_path).compare(load_kernel(other.asm_path), saxpy.grid, args=saxpy.args)

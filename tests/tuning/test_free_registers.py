"""Overwriting a register that is called free never changes a result, and dead registers are called free."""

import random

import numpy as np
import pytest

import analyzer
from analyzer.flow.registers import registers_in
from examples.kernels import cases
from tests.helpers.compiled_kernels import BUILDS, DIVERGENT, compile_kernel
from tests.helpers.project import sampled
from tests.tuning.spoiling import JUNK, Spoiler, launch_both_ways
from tests.tuning.writing import kernel, stats


def free(body, line, isa="gfx942", **described):
    found = stats(kernel(body, isa, **described), free_at=line + 1)["free"]
    return set(registers_in(" ".join(found["vgprs"] + found["agprs"] + found["sgprs"])))


@pytest.mark.parametrize("chosen", sampled([(n, cpu) for cpu in cases.WAVE for n in cases.KERNELS], 11))
def test_examples_keep_their_results(chosen):
    case = cases.make(*chosen)
    assert launch_both_ways(analyzer.load_kernel(case.asm_path), case.grid, case.block, case.args)
    case.check(case.args)


def test_spoiling_a_live_register_shows():
    case = cases.make("saxpy", "gfx950")
    code = analyzer.load_kernel(case.asm_path)
    spoiler = Spoiler(code)
    store = next(at for at, each in enumerate(code.module.instructions) if "store" in each.mnemonic)
    spoiler.free[store][str(code.module.instructions[store].operation.operands["data"])] = JUNK
    code.launch(case.grid, case.block, case.args, watch=spoiler)
    with pytest.raises(AssertionError):
        case.check(case.args)


@pytest.mark.sweep
@pytest.mark.parametrize(("build", "level"), list(zip(BUILDS, "20312021", strict=False)))
def test_divergent_code_keeps_its_results(build, level, tmp_path):
    path = compile_kernel(DIVERGENT, *build, level, tmp_path)
    numbers = np.random.default_rng(0).integers(-9, 120, 4096, np.int32)
    for name, more in {"early_exits": [200], "switches": [3], "indexed": [], "with_calls": []}.items():
        given = abs(numbers) if name == "with_calls" else numbers
        args = [np.zeros(4096, np.int32), given, *map(np.int32, more)]
        assert launch_both_ways(analyzer.load_kernel(path, name=name), 1, args=args)


class Program:
    """Random code for gfx942 whose lanes part and meet. It works on v1 to v7, and keeps masks from s10 on."""

    def __init__(self, seed):
        self.random, self.labels = random.Random(seed), 0

    def any(self):
        return f"v{self.random.randint(1, 7)}"

    def plain(self):
        result, one, other, number = self.any(), self.any(), self.any(), self.random.randint(1, 63)
        return self.random.choice(
            [
                *[f"v_mad_u32_u24 {result}, v0, {number}, {number}"] * 5,
                *[f"v_mad_u32_u24 {result}, {one}, {number}, {other}"] * 4,
                f"v_readlane_b32 s4, {one}, {number}\nv_mov_b32 {result}, s4",
                f"v_writelane_b32 {result}, 7, {number}",
                f"v_mov_b32_dpp {result}, {one} row_shr:1",
                f"v_mov_b32_sdwa {result}, {one} dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE",
                self.random.choice(
                    [
                        "s_call_b64 s[6:7], routine",
                        f"s_set_gpr_idx_on 1, gpr_idx(SRC0)\nv_mov_b32 {result}, v2\ns_set_gpr_idx_off",
                        f"s_set_gpr_idx_on 1, gpr_idx(DST)\nv_mov_b32 v3, {one}\ns_set_gpr_idx_off",
                        f"s_setvskip 1, 0\nv_mov_b32 {result}, 3\ns_setvskip 0, 0",
                        f"s_or_saveexec_b64 s[4:5], -1\nv_add_u32 {result}, 1, {one}\ns_mov_b64 exec, s[4:5]",
                        f"s_not_b64 exec, exec\nv_add_u32 {result}, 1, {one}\ns_not_b64 exec, exec",
                    ]
                ),
            ]
        )

    def block(self, depth):
        count = self.random.randint(1, 3) if depth else 7
        is_nested = (depth < 3 and self.random.random() < 0.4 for _ in range(count))
        return "\n".join(self.nested(depth) if each else self.plain() for each in is_nested)

    def nested(self, depth):
        self.labels += 1
        label, saved, count = f"l{self.labels}", f"s[{10 + 2 * depth}:{11 + 2 * depth}]", f"s{20 + depth}"
        test = f"v_and_b32 v8, {self.random.choice([1, 2, 4])}, {self.any()}\nv_cmp_ne_u32 vcc, 0, v8"
        body, other, turns = self.block(depth + 1), self.block(depth + 1), f"v{10 + depth}"
        enter, leave = f"{test}\ns_and_saveexec_b64 {saved}, vcc", f"s_or_b64 exec, exec, {saved}"
        return self.random.choice(
            [
                f"{enter}\n{body}\n{leave}",
                f"{enter}\ns_cbranch_execz {label}\n{body}\n{label}:\n{leave}",
                f"{enter}\ns_xor_b64 {saved}, exec, {saved}\n{body}\ns_or_saveexec_b64 {saved}, {saved}\n"
                f"s_xor_b64 exec, exec, {saved}\n{other}\n{leave}",
                f"s_mov_b64 {saved}, exec\n{test.replace('cmp', 'cmpx')}\n{body}\ns_mov_b64 exec, {saved}",
                f"s_mov_b32 {count}, 3\n{label}:\n{body}\ns_sub_u32 {count}, {count}, 1\n"
                f"s_cmp_lg_u32 {count}, 0\ns_cbranch_scc1 {label}",
                f"s_mov_b64 {saved}, exec\nv_and_b32 {turns}, 3, v0\n{label}:\n{body}\n"
                f"v_add_u32 {turns}, -1, {turns}\nv_cmp_lt_i32 vcc, 0, {turns}\ns_and_b64 exec, exec, vcc\n"
                f"s_cbranch_execnz {label}\ns_mov_b64 exec, {saved}",
            ]
        )

    def text(self):
        lines = [f"v_mad_u32_u24 v{number}, v0, {2 * number + 1}, {number}" for number in range(1, 8)]
        lines += [self.block(0), "s_load_dwordx2 s[0:1], s[0:1], 0", "v_lshlrev_b32 v0, 3, v0", "s_waitcnt 0"]
        lines += [f"global_store_dword v0, {self.any()}, s[0:1] offset:{offset}" for offset in (0, 4)]
        return "\n".join(
            [
                *lines,
                "s_endpgm",
                "routine:",
                f"v_mov_b32 v9, {self.any()}",
                f"v_add_u32 {self.any()}, 1, v9",
                "s_setpc_b64 s[6:7]",
            ]
        )


@pytest.mark.parametrize("seed", sampled(range(120), 12))
def test_random_masks_keep_their_results(seed):
    assert launch_both_ways(kernel(Program(seed).text(), vgprs=16), 1, 64, [np.zeros(128, np.uint32)])


STORE = "global_store_dword v0, v1, s[0:1]"


def test_a_register_is_free_from_its_last_use_to_its_next_write():
    body = f"v_mov_b32 v1, 1\n{STORE}\ns_nop 0\nv_mov_b32 v1, 2\n{STORE}"
    assert ["v1" in free(body, line) for line in range(1, 7)] == [True, False, True, True, False, True]
    assert free(body, 2, vgprs=4, sgprs=3) == {"v2", "v3", "s2"}


@pytest.mark.parametrize(
    ("reader", "is_free"),
    [(f"{STORE}\ns_mov_b64 exec, s[4:5]", True), (f"s_mov_b64 exec, s[4:5]\n{STORE}", False)],
)
def test_a_masked_write_frees_only_for_readers_under_its_mask(reader, is_free):
    masked = "v_cmp_eq_u32 vcc, v1, v0\ns_and_saveexec_b64 s[4:5], vcc\nv_mov_b32 v1, 2"
    body = f"v_mov_b32 v1, 1\n{masked}\n{reader}"
    assert ("v1" in free(body, 4)) == is_free


def test_a_mask_that_is_made_in_a_loop_has_other_lanes_on_the_next_trip():
    masked = f"v_cmp_eq_u32 vcc, s2, v0\ns_and_saveexec_b64 s[4:5], vcc\n{STORE}\nv_mov_b32 v1, 2"
    body = f"v_mov_b32 v1, 1\ntop:\n{masked}\ns_mov_b64 exec, s[4:5]\ns_sub_u32 s2, s2, 1\ns_cbranch_scc0 top"
    assert "v1" not in free(body, 6)


def test_a_load_that_nothing_reads_holds_its_register_until_it_lands():
    body = "global_load_dword v1, v0, s[0:1]\ns_waitcnt lgkmcnt(0)\ns_waitcnt vmcnt(0)\ns_nop 0"
    assert ["v1" in free(body, line) for line in (1, 2, 3, 4)] == [True, False, False, True]


def test_nothing_is_free_before_code_that_cannot_be_followed():
    for line in ("s_setpc_b64 s[0:1]", "s_swappc_b64 s[30:31], s[0:1]"):
        assert "v1" not in free(f"v_mov_b32 v1, 1\ns_nop 0\n{line}", 2)


def test_the_peak_is_where_most_are_live():
    figures = stats(kernel(f"v_mov_b32 v1, 1\nv_mov_b32 v9, 2\nv_add_u32 v1, v1, v9\n{STORE}"), by_line=True)
    assert [each["live"]["vgprs"] for each in figures["lines"]] == [1, 2, 3, 2, 0]
    assert (figures["vgprs"], figures["peak_live_vgprs"], figures["peak_at"]["vgprs"]) == (10, 3, {"line": 4})

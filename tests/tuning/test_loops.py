"""The bound on a loop's cycles. The numbers are those of the sources that facts/tuning/ names."""

import random

import pytest

from tests.tuning.writing import kernel, loop, stats

SLOT = 4
BRANCH = 20  # On CDNA, from a taken branch to its target.


def mfmas(opcode, count=4, between="", operands="v[8:9], v[10:11]", size=4, more=""):
    results = [f"v[{64 + size * each}:{63 + size * (each + 1)}]" for each in range(count)]
    return "\n".join(f"{opcode} {result}, {operands}, {result} {more}\n{between}" for result in results)


@pytest.mark.parametrize(
    ("isa", "body", "busy"),
    [
        ("gfx90a", mfmas("v_mfma_f32_16x16x16f16"), 128),
        ("gfx942", mfmas("v_mfma_f32_16x16x16_f16"), 64),
        ("gfx950", mfmas("v_mfma_f32_32x32x16_f16", operands="v[8:11], v[12:15]", size=16), 128),
        ("gfx950", mfmas("v_mfma_f32_16x16x128_f8f6f4", operands="v[8:15], v[16:23]"), 128),
        ("gfx950", mfmas("v_mfma_f32_16x16x128_f8f6f4", 4, "", "v[8:11], v[12:15]", 4, "cbsz:4 blgp:4"), 64),
        ("gfx1100", mfmas("v_wmma_f32_16x16x16_f16", 2, "", "v[8:15], v[16:23]", 8), 64),
        ("gfx1250", mfmas("v_wmma_f32_16x16x32_f16", 2, "", "v[8:15], v[16:23]", 8), 16),
        ("gfx1201", mfmas("v_wmma_f32_16x16x16_f16", 2, "", "v[8:11], v[12:15]", 8), 32),
    ],
    ids=lambda value: str(value).split()[0],
)
def test_matrix_instructions_take_the_cycles_of_their_shape_and_format(isa, body, busy):
    found = loop(body, isa)
    assert (found["load"]["matrix"], found["bound_by"]) == (busy, "matrix")
    assert busy <= found["cycles"] <= busy + BRANCH
    assert found["matrix_share"] == round(busy / found["cycles"], 3)


@pytest.mark.parametrize(("filler", "hidden"), [("s_mov_b32 s4, 0", 3), ("v_mov_b32 v1, 0", 2)])
def test_what_hides_behind_a_matrix_instruction(filler, hidden):
    def found(count):
        between = f"{filler}\n" * count
        return loop(mfmas("v_mfma_f32_16x16x32_f16", 8, between, "v[8:11], v[12:15]"), "gfx950")

    empty, full, over = found(0), found(hidden), found(hidden + 1)
    assert [each["unused"] for each in empty["matrix"][:-1]] == [3] * 7
    assert [each["unused"] for each in full["matrix"][:-1]] == [3 - hidden] * 7
    assert (full["cycles"], over["cycles"]) == (8 * 16 + BRANCH, 8 * (16 + SLOT) + BRANCH)
    assert over["mix"]["XDL"] == 8 and over["instructions"] == 8 * (hidden + 2) + 1


def test_a_nop_takes_its_count():
    assert loop("s_nop 15")["cycles"] == 16 * SLOT + BRANCH


def test_a_wait_takes_longer_for_a_wide_read():
    narrow, wide = (
        loop(f"{read}, v1\ns_waitcnt lgkmcnt(0)", before="v_mov_b32 v1, 0", lds=64)
        for read in ("ds_read_b32 v4", "ds_read_b128 v[4:7]")
    )
    assert (wide["cycles"] - narrow["cycles"], wide["bound_by"]) == (8 - 2, "lds_latency")
    assert max(wide["stalls"], key=lambda each: each["cycles"])["waits_for"] == {"line": 4}


def test_a_load_for_the_next_trip_is_hidden():
    load, wait, work = "global_load_dword v1, v0, s[0:1]", "s_waitcnt vmcnt(0)", "v_mov_b32 v2, 0\n" * 30
    late, early = loop(f"{load}\n{wait}\n{work}"), loop(f"{wait}\n{load}\n{work}")
    assert (early["cycles"], early["bound_by"]) == (32 * SLOT + BRANCH, "issue")
    assert late["cycles"] - early["cycles"] == late["load"]["memory_latency"] == 80 - SLOT


def test_a_chain_of_results_holds_rdna_up():
    chained = loop("v_add_f32 v1, v1, v2\n" * 20, "gfx1100")
    apart = loop("".join(f"v_add_f32 v{n}, v{n}, v40\n" for n in range(1, 21)), "gfx1100")
    assert (chained["cycles"], chained["bound_by"]) == (100, "dependency")
    assert apart["cycles"] == 20 + 8


def test_a_block_that_can_be_skipped_counts_and_the_short_way_is_given():
    found = loop("s_cbranch_scc1 skip\n" + "s_nop 0\n" * 10 + "skip:")
    assert (found["cycles"], found["shortest_trip"]) == (11 * SLOT + BRANCH, 2 * SLOT)


@pytest.mark.parametrize(("first", "trips"), [("0", 8), ("s9", None)])
def test_an_inner_loop_counts_as_often_as_its_constants_say(first, trips):
    inner = "inner:\ns_nop 15\ns_add_i32 s4, s4, 2\ns_cmp_lt_i32 s4, 16\ns_cbranch_scc1 inner"
    body = f"top:\ns_mov_b32 s4, {first}\n{inner}\ns_cbranch_vccnz top"
    outer, within = stats(kernel(body))["loops"]
    assert (within["inside"], within["trips"]) == (outer["line"], trips)
    once = outer["cycles"] - ((trips or 1) - 1) * within["cycles"]
    assert once == within["cycles"] - BRANCH + 2 * SLOT + BRANCH


def test_what_is_not_timed_or_not_measured_is_said():
    twice = "s_cbranch_scc1 b\na:\ns_nop 0\nb:\ns_nop 0\ns_cbranch_vccnz a"
    assert "entered at two places" in str(stats(kernel(twice))["assumptions"])
    said = {
        isa: str(stats(kernel("top:\ns_cbranch_scc1 top", isa))["assumptions"])
        for isa in ("gfx90a", "gfx942")
    }
    assert [isa for isa, text in said.items() if "no loop has been measured" in text] == ["gfx90a"]


@pytest.mark.parametrize("seed", range(10))
def test_the_bound_of_a_loop_holds_when_it_is_written_out(seed):
    """Three trips stand for all, so eight in a row cannot be quicker. Each branch becomes a taken one."""
    pick = random.Random(seed)
    choices = [
        *("v_add_f32 v1, v1, v2", "v_exp_f32 v3, v1", "s_add_u32 s4, s4, s5", "v_cmp_eq_u32 s[6:7], v1, v2"),
        *("ds_read_b64 v[4:5], v0", "ds_write_b32 v0, v1", "global_load_dwordx4 v[12:15], v0, s[0:1]"),
        *(
            "s_waitcnt lgkmcnt(1)",
            "s_waitcnt vmcnt(2)",
            "s_waitcnt 0",
            mfmas("v_mfma_f32_32x32x8_f16", 1, size=16),
        ),
    ]
    body = "\n".join(pick.choices(choices, k=pick.randint(3, 14)))
    eight = "".join(f"{body}\ns_branch l{n}\ns_nop 0\nl{n}:\n" for n in range(7)) + body
    one = loop(body, lds=64)
    assert max(one["load"].values()) <= one["cycles"] <= loop(eight, lds=64)["cycles"] / 8

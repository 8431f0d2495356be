"""Races in LDS that a rehearsal finds with no launch, and the correct kernels that it must leave alone."""

import pytest

import analyzer
from tests.asm.support import PROCESSORS
from tests.helpers.project import shared
from tests.helpers.races import FOLDER, INTERNALIZE, LAUNCHES, random_lds_kernel
from tests.machine.building import from_text, gpu_kernel

LDS_RULES = ["lds-race", "wait-missing"]
# Data decides the address in one, and in the other whether the store is made.
UP_TO_DATA = {"hist_increment", "same_value_flag"}
BUILDS = [
    pytest.param(processor, level, marks=[] if (processor, level) == ("gfx950", "-O2") else pytest.mark.sweep)
    for processor in PROCESSORS
    for level in ("-O0", "-O1", "-O2")
]


def kernel(body, size=128, lds=0, required=False, axes=1):
    stated = f".reqd_workgroup_size: [{size}, 1, 1]" if required else f".max_flat_workgroup_size: {size}"
    return from_text(
        f"k:\n{body}\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 32\n.amdhsa_next_free_sgpr 32\n"
        f".amdhsa_accum_offset 32\n.amdhsa_group_segment_fixed_size {lds}\n.amdhsa_kernarg_size 32\n"
        f".amdhsa_system_vgpr_workitem_id {axes - 1}\n"
        ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n.amdgpu_metadata\n---\n"
        f"amdhsa.version: [1, 2]\namdhsa.kernels:\n  - .name: k\n    .symbol: k.kd\n    {stated}\n"
        "...\n.end_amdgpu_metadata\n",
        "cdna4",
    )


def verdicts(body, start="s_nop 0", **options):
    prologue = f"{start}; s_load_dwordx4 s[4:7], s[0:1], 0; v_lshlrev_b32 v1, 2, v0; v_xor_b32 v2, 256, v1"
    epilogue = "s_waitcnt vmcnt(0) lgkmcnt(0); global_store_dword v1, v3, s[4:5]"
    lines = f"{prologue}; s_waitcnt lgkmcnt(0); {body}; {epilogue}".replace("; ", "\n")
    return [(each.rule, each.severity) for each in kernel(lines, **options).check(select=LDS_RULES)]


@pytest.mark.parametrize(("processor", "level"), BUILDS)
def test_the_example_kernels(processor, level):
    def is_flagged(name, *flags):
        built = gpu_kernel(FOLDER / f"src/{name}.cl", name, processor, *INTERNALIZE, level, *flags)
        return bool(built.check(select=LDS_RULES))

    racing = {name for name, launch in LAUNCHES.items() if launch["fault"] == "lds-race"}
    assert [name for name in LAUNCHES if is_flagged(name)] == []
    # Unoptimised code keeps its addresses on the stack.
    if level != "-O0":
        assert {name for name in LAUNCHES if is_flagged(name, "-DFAULT")} == racing - UP_TO_DATA


def test_the_reference_cases():
    names = [
        "dma-count-too-high",
        "read-outstanding-at-barrier",
        "reused-without-barrier",
        "store-below-barrier",
    ]
    for folder in [shared(f"cases/lds-{name}") for name in names]:
        lines = enumerate((folder / "bad.s").read_text().splitlines(), 1)
        marked = [(line.split("expect: ")[1].strip(), number) for number, line in lines if "expect: " in line]
        assert [(each.rule, each.line) for each in analyzer.load_kernel(folder / "bad.s").check()] == marked
        assert analyzer.load_kernel(folder / "good.s").check() == []


def test_random_kernels_race_where_the_definition_says():
    racing = 0
    for seed in range(40):
        text, races = random_lds_kernel(seed)
        findings = kernel(text, 192, required=True).check(select=LDS_RULES)
        rehearsed = [each for each in findings if "work-items" in each.message]
        pairs = {tuple(sorted(((each.related or [each])[0].line - 1, each.line - 1))) for each in rehearsed}
        assert pairs <= races, seed
        assert findings or not races, seed
        racing += bool(pairs)
    assert racing > 8


RACE = [("lds-race", "error")]
DOUBT = [("lds-race", "warning")]
EXCHANGE = "ds_write_b32 v1, v0; ds_read_b32 v3, v2"
LOAD = "global_load_dword v4, v1, s[4:5]; s_waitcnt vmcnt(0)"
LOOP = (
    "s_mov_b32 s8, 0; .Lround:; v_add_u32 v4, s8, v1; v_add_u32 v5, s8, v2; ds_write_b32 v4, v0;"
    " s_waitcnt lgkmcnt(0); s_barrier; ds_read_b32 v3, v5; s_waitcnt lgkmcnt(0); v_add_u32 v0, v3, v0;"
    " s_xor_b32 s8, s8, {}; s_sub_u32 s6, s6, 64; s_cmp_gt_i32 s6, 0; s_cbranch_scc1 .Lround"
)
PREFETCH = "ds_read_b32 v3, v2; s_waitcnt lgkmcnt(0); {}; ds_write_b32 v1, v0"
BODIES = {
    "no barrier": (EXCHANGE, RACE),
    "a wave's own bytes": ("ds_write_b32 v1, v0; v_xor_b32 v2, 4, v1; ds_read_b32 v3, v2", []),
    "one buffer in a loop": (LOOP.format(0), RACE),
    "alternating buffers": (LOOP.format(512), []),
    "an address from an argument": ("ds_write_b32 v1, v0; v_xor_b32 v2, s6, v1; ds_read_b32 v3, v2", []),
    "an address from data": (f"{LOAD}; ds_write_b32 v1, v0; ds_read_b32 v3, v4", []),
    "a mask from data": (f"{LOAD}; v_cmpx_ne_u32 vcc, 0, v4; {EXCHANGE}", []),
    "a mask from an argument": (f"v_cmpx_gt_u32 vcc, s6, v0; {EXCHANGE}", DOUBT),
    "a mask that has been restored": (
        f"{LOAD}; v_cmp_ne_u32 vcc, 0, v4; s_and_saveexec_b64 s[8:9], vcc; v_mov_b32 v0, 1;"
        f" s_or_b64 exec, exec, s[8:9]; {EXCHANGE}",
        RACE,
    ),
    "an address that data changed in some lanes": (
        f"{LOAD}; v_cmp_ne_u32 vcc, 0, v4; v_mov_b32 v2, v1; s_and_saveexec_b64 s[8:9], vcc;"
        f" v_xor_b32 v2, 256, v1; s_or_b64 exec, exec, s[8:9]; {EXCHANGE}",
        [],
    ),
    "an address in a register that held data": (
        f"{LOAD}; v_cmpx_gt_u32 vcc, 100, v0; v_mov_b32 v4, v2; ds_write_b32 v1, v0; ds_read_b32 v3, v4",
        RACE,
    ),
    "a branch on data": (f"{LOAD}; v_cmp_eq_u32 vcc, 0, v4; s_cbranch_vccnz .Lend; {EXCHANGE}; .Lend:", []),
    "a branch on an argument": (f"s_cmp_lg_u32 s6, 0; s_cbranch_scc1 .Lend; {EXCHANGE}; .Lend:", RACE),
    "stores of one value": ("v_mov_b32 v3, 0; ds_write_b32 v3, v3", []),
    "stores of several values": ("v_mov_b32 v3, 0; ds_write_b32 v3, v0", RACE),
    "stores of data": (f"{LOAD}; v_mov_b32 v3, 0; ds_write_b32 v3, v4", []),
    "a store of data over zeros": (
        f"{LOAD}; v_mov_b32 v3, 0; ds_write_b32 v2, v3; ds_write_b32 v1, v4",
        RACE,
    ),
    "an option that is on": (f"s_bitcmp0_b32 s6, 0; s_cbranch_scc1 .Lend; {EXCHANGE}; .Lend:", RACE),
    "an address that one path leaves unwritten": (
        "s_cmp_eq_u32 s6, 0; s_cbranch_scc1 .Lon; v_mov_b32 v9, v2; .Lon:;"
        " ds_write_b32 v1, v0; ds_read_b32 v3, v9",
        RACE,
    ),
    "atomics": ("v_mov_b32 v3, 0; ds_add_u32 v3, v0; ds_max_u32 v3, v0", []),
    "an atomic and a read": ("v_mov_b32 v3, 0; ds_add_u32 v3, v0; ds_read_b32 v3, v3", RACE),
    "a prefetch that is used": (PREFETCH.format("v_add_u32 v3, 1, v3"), RACE),
    "a prefetch that is not": (
        PREFETCH.format("s_cmp_lg_u32 s6, s6; s_cbranch_scc1 .Lon; v_mov_b32 v3, 1; .Lon:"),
        [],
    ),
    "a load that no path uses": (PREFETCH.format("v_mov_b32 v3, 1"), RACE),
    "a flag that is polled": (
        "ds_write_b32 v1, v0; ds_write_b32 v1, v0 offset:512; .Lpoll:; ds_read_b32 v4, v2 offset:512;"
        " s_waitcnt lgkmcnt(0); v_cmp_eq_u32 vcc, 0, v4; s_cbranch_vccnz .Lpoll; ds_read_b32 v3, v2",
        [],
    ),
    "flat accesses": (
        "s_mov_b64 s[8:9], src_shared_base; v_mov_b32 v5, s9; v_mov_b32 v4, v1; flat_store_dword v[4:5], v0;"
        " ds_read_b32 v3, v2",
        RACE,
    ),
    "a loop that never ends": (
        f"{EXCHANGE}; s_waitcnt lgkmcnt(0); v_mov_b32 v4, v3; .Lx:; s_branch .Lx",
        RACE,
    ),
}


@pytest.mark.parametrize("name", BODIES)
def test_only_what_is_sure_counts(name):
    body, expected = BODIES[name]
    assert verdicts(body) == expected


def test_a_size_that_is_not_stated_is_the_largest_that_fits():
    assert verdicts(EXCHANGE, size=1024, lds=512) == DOUBT
    own_row = "ds_write_b32 v1, v0; ds_write_b32 v1, v0 offset:256; ds_read_b32 v3, v1 offset:256"
    assert verdicts(own_row, size=1024, lds=512) == []
    wrapped = "v_and_b32 v1, 255, v1; ds_write_b32 v1, v0; ds_read_b32 v3, v1"
    assert verdicts(wrapped, size=1024, lds=256) == []
    assert verdicts(wrapped, size=128, lds=256) == RACE * 2


def test_ids_along_y_and_z_do_not_count_if_they_are_masked_away():
    assert verdicts(EXCHANGE, "v_and_b32 v0, 0x3ff, v0", axes=3) == RACE
    assert verdicts(EXCHANGE, "v_and_b32 v0, 0x7ff, v0", axes=3) == []
    assert verdicts(EXCHANGE, axes=3) == []


def test_the_zeros_of_a_masked_load_cross_a_barrier_with_it():
    body = (
        "v_mov_b32 v4, 0; ds_write_b32 v1, v0; s_waitcnt lgkmcnt(0); v_readfirstlane_b32 s9, v1;"
        " v_cmp_gt_u32 vcc, s6, v0; s_and_saveexec_b64 s[10:11], vcc; s_add_u32 m0, s9, 512; s_nop 0; {load};"
        " s_xor_b64 exec, exec, s[10:11]; ds_write_b32 v1, {data} offset:512; s_mov_b64 exec, s[10:11];"
        " s_barrier; ds_read_b32 v3, v2 offset:{read}"
    )
    right = {"load": "global_load_lds_dword v1, s[4:5]", "data": "v4", "read": 0}
    assert verdicts(body.format(**right)) == []
    for change in ({"load": "s_nop 0"}, {"data": "v5"}, {"read": 512}):
        wrong = "v_mov_b32 v5, s7; " + body.format(**right | change)
        assert {rule for rule, _ in verdicts(wrong)} == {"wait-missing"}, change


def test_races_that_one_barrier_would_mend_are_one_finding():
    reads = "; ".join(f"ds_read_b32 v{3 + n}, v2 offset:{512 * n}" for n in range(4))
    writes = "; ".join(f"ds_write_b32 v1, v0 offset:{512 * n}" for n in range(4))
    uses = "s_waitcnt lgkmcnt(0); v_add3_u32 v3, v3, v4, v5; v_add_u32 v3, v3, v6"
    assert verdicts(f"{writes}; {reads}; {uses}") == RACE
    assert verdicts(f"{writes}; {reads}; {uses}; {writes}") == RACE * 2


def test_a_counted_wait_excuses_another_barrier_only_if_the_addresses_stay_apart():
    counted = (
        "ds_write_b32 v1, v0 offset:4096; ds_write_b32 v1, v0 offset:8192; s_waitcnt lgkmcnt(1); s_barrier"
    )
    body = "ds_write_b32 v1, v0; s_barrier; {}; s_waitcnt lgkmcnt(0); s_barrier; " + counted
    fault = [("wait-missing", "error")]
    assert verdicts(body.format("ds_read_b32 v3, v2 offset:512")) == []
    assert verdicts(body.format("ds_read_b32 v3, v2")) == fault
    assert verdicts(body.format("v_xor_b32 v2, s6, v1; ds_read_b32 v3, v2")) == fault


TWO_BUFFERS = (
    "s_cmp_eq_u32 s6, 0; s_cbranch_scc1 .Lend;"
    " v_readfirstlane_b32 s9, v1; s_mov_b32 s8, 0; .Lround:; s_add_u32 m0, s9, 0; s_waitcnt vmcnt(0);"
    " global_load_lds_dword v1, s[4:5]; s_add_u32 s8, s8, 1; s_cmp_lt_u32 s8, s6; s_cbranch_scc0 .Ltail;"
    " s_add_u32 m0, s9, 512; s_waitcnt vmcnt(0); global_load_lds_dword v1, s[4:5]; s_add_u32 s8, s8, 1;"
    " s_cmp_lt_u32 s8, s6; s_cbranch_scc1 .Lround; .Ltail:; {}; s_cbranch_scc1 .Lodd;"
    " ds_read_b32 v3, v1 offset:{}; s_branch .Lend; .Lodd:; ds_read_b32 v3, v1 offset:{}; .Lend:"
)


@pytest.mark.parametrize("test", ["s_and_b32 s10, s6, 1; s_cmp_eq_u32 s10, 1", "s_bitcmp1_b32 s6, 0"])
def test_a_buffer_that_is_chosen_by_the_parity_of_the_count(test):
    fault = {("wait-missing", "error")}
    assert verdicts(TWO_BUFFERS.format(test, 0, 512)) == []
    assert set(verdicts(TWO_BUFFERS.format(test, 512, 0))) == fault
    assert set(verdicts(TWO_BUFFERS.format(test.replace("s6", "s7"), 0, 512))) == fault


@pytest.mark.parametrize(("most", "expected"), [(0, [6]), (100, [6, 8])])
def test_a_rehearsal_stops_once_many_pairs_have_met(tmp_path, most, expected):
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts/cutoffs.tsv").write_text(f"name\tvalue\treason\nrehearsal_meetings\t{most}\tfew\n")
    lines = "// isa: cdna4; v_lshlrev_b32 v1, 2, v0; v_xor_b32 v2, 256, v1; s_barrier"
    lines += f"; {EXCHANGE}; ds_read_b32 v4, v2 offset:512; ds_write_b32 v1, v0 offset:512; s_endpgm"
    (tmp_path / "k.s").write_text(lines.replace("; ", "\n"))
    found = analyzer.load_kernel(tmp_path / "k.s", overlays=tmp_path).check(select=["lds-race"])
    assert [each.line for each in found] == expected

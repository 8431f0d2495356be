"""Jumps and calls through registers, against the labels that they are written to reach."""

import subprocess

import pytest

from analyzer import load_kernel
from analyzer.check import kernel_database
from analyzer.errors import InputError, LimitError
from analyzer.machine.launching.waves import run_waves
from tests.check.support import database, kernel, random_program
from tests.helpers.project import tool

FAR = """
    s_getpc_b64 s[4:5]
    {}
    s_setpc_b64 s[4:5]
    s_endpgm
far:
    s_endpgm
"""


@pytest.mark.parametrize(
    ("isa", "steps"),
    [
        ("cdna4", "here: s_add_u32 s4, s4, (far-here)&4294967295\ns_addc_u32 s5, s5, (far-here)>>32"),
        ("cdna3", "s_add_i32 s6, far, 4\ns_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0"),
        ("cdna3", "s_add_u32 s4, s4, 16\ns_addc_u32 s5, s5, 0"),
        ("rdna4", "s_sext_i32_i16 s5, s5\ns_add_nc_u64 s[4:5], s[4:5], 16"),
    ],
)
def test_a_long_branch_is_followed(isa, steps):
    facts = database(FAR.format(steps), isa)
    assert set(facts.rows("edge")) == {(0, 2, "taken")}
    assert not facts.rows("unresolved")


def test_a_long_branch_back_subtracts_a_magnitude():
    steps = "s_add_i32 s6, top, 4\ns_abs_i32 s6, s6\ns_sub_u32 s4, s4, s6\ns_subb_u32 s5, s5, 0"
    assert (1, 1, "taken") in database("s_branch top\ntop:" + FAR.format(steps)).rows("edge")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("s_add_u32 s4, s4, s2", "not built from s_getpc_b64"),
        ("s_mov_b64 s[4:5], 12", "not built from s_getpc_b64"),
        ("s_add_u32 s4, s4, 12\ns_add_u32 s5, s5, 1", "no instruction starts at"),
        ("s_add_u32 s4, s4, 12\ns_mov_b32 s5, 0", "not built from s_getpc_b64"),
        ("s_add_u32 s4, s4, 12\ns_load_dword s4, s[0:1], 0\ns_waitcnt 0", "not built from s_getpc_b64"),
        ("s_add_u32 s4, s4, 10", "no instruction starts at"),
        (".globl elsewhere\ns_add_u32 s4, s4, elsewhere@rel32@lo+4", "elsewhere is not in this file"),
    ],
)
def test_a_jump_that_cannot_be_followed_is_reported(steps, cause):
    (finding,) = kernel(FAR.format(steps)).check(notes=True, ignore="value-clobbered")
    assert (finding.rule, finding.severity) == ("unresolved-jump", "warning")
    assert cause in finding.message


def test_a_call_can_have_several_targets():
    facts = database("""
        s_getpc_b64 s[4:5]
    here:
        s_add_u32 s6, s4, first - here
        s_cbranch_scc1 call
        s_add_u32 s6, s4, second - here
    call:
        s_swappc_b64 s[20:21], s[6:7]
        s_endpgm
    first:
        s_setpc_b64 s[20:21]
    second:
        s_setpc_b64 s[20:21]
    """)
    assert facts.query('calls(4, _Entry), entry(_Entry, "function", Name)') == [
        {"Name": "first"},
        {"Name": "second"},
    ]
    assert set(facts.rows("returns")) == {(6,), (7,)}
    assert not facts.rows("unresolved")


def test_an_address_that_grows_in_a_loop_is_given_up():
    text = "s_getpc_b64 s[4:5]\ntop: s_add_u32 s4, s4, 4\ns_cbranch_scc1 top\ns_setpc_b64 s[4:5]\ns_endpgm"
    assert [position for position, _ in database(text).rows("unresolved")] == [3]


CALLS = """
static __attribute__((noinline)) int leaf(int x, global int *p) { return p[x] + 1; }
static __attribute__((noinline)) int middle(int x, global int *p) { return x > 3 ? leaf(x, p) * x : x; }
kernel void k(global int *p, int n) {
    int i = __builtin_amdgcn_workitem_id_x();
    for (int j = 0; j < n; j++) p[i] += middle(p[j], p) / (p[i + 1] | 1);
}
"""


@pytest.mark.parametrize("processor", ["gfx942", "gfx1150", "gfx1201"])
@pytest.mark.parametrize(("level", "output"), [(0, "-S"), (2, "-S"), (2, "-c")])
def test_compiled_calls_and_long_branches(processor, level, output, tmp_path):
    flags = (
        f"-target amdgcn-amd-amdhsa -mcpu={processor} -nogpulib -O{level} {output} -x cl - -o {tmp_path}/k"
    )
    flags += " -mllvm -amdgpu-s-branch-bits=5"
    subprocess.run([tool("clang-22"), *flags.split()], input=CALLS, text=True, check=True, timeout=60)
    compiled = load_kernel(tmp_path / "k")
    facts = kernel_database(compiled)
    assert {"leaf", "middle"} <= {row["Name"] for row in facts.query("calls(_, _E), entry(_E, _, Name)")}
    assert facts.query('mnemonic_at(P, "s_setpc_b64"), block(_B, _, P), edge(_B, _, "taken")')
    assert compiled.check(select=["unresolved-jump", "wait-missing", "undefined-register"]) == []


def jumps_to(text, isa="cdna4"):
    """The labels that each jump through registers reaches, in order, with "?" if it is unresolved."""
    facts = database(text, isa)
    module = kernel(text, isa).module
    names = {module.index_at(address): name for name, address in module.symbols.items()}
    blocks = {block: (first, last) for block, first, last in facts.rows("block")}
    ways = [(blocks[source][1], target) for source, target, kind in facts.rows("edge") if kind == "taken"]
    ways = [(at, names.get(blocks[block][0], "astray")) for at, block in (*ways, *facts.rows("calls"))]
    ways += [(at, "?") for at, _ in facts.rows("unresolved")]
    ways += [(at, "return") for (at,) in facts.rows("returns")]
    computed = [
        at
        for at, each in enumerate(module.instructions)
        if each.mnemonic.endswith(("setpc_b64", "swappc_b64"))
    ]
    return [" ".join(sorted(name for at, name in ways if at == position)) for position in computed]


def far(steps, after=""):
    return f"""
        s_getpc_b64 s[4:5]
    here:
        {steps.replace("; ", chr(10))}
        s_setpc_b64 s[4:5]
    near: s_endpgm
    .p2align 7
    far: s_endpgm
    other: s_endpgm
    {after.replace("; ", chr(10))}
    """


TO_FAR = "s_add_u32 s4, s4, far-here; s_addc_u32 s5, s5, 0"
SPILL = "v_writelane_b32 v1, s4, 3; v_writelane_b32 v1, s5, 4; s_mov_b64 s[4:5], 0"
RELOAD = "v_readlane_b32 s4, v1, 3; v_readlane_b32 s5, v1, 4"


@pytest.mark.parametrize(
    ("isa", "steps"),
    [
        ("cdna4", "s_addk_i32 s4, 124; s_addc_u32 s5, s5, 0"),
        ("cdna4", "s_sub_u32 s4, s4, -124; s_subb_u32 s5, s5, -1"),
        ("cdna4", "s_xor_b32 s4, s4, 0x84"),
        ("cdna4", "s_andn2_b32 s4, s4, 0xff; s_or_b32 s4, s4, 0x80"),
        ("cdna4", "s_lshr_b64 s[4:5], s[4:5], 8; s_lshl_b64 s[4:5], s[4:5], 8; s_bitset1_b32 s4, 7"),
        ("cdna4", "s_movk_i32 s6, 31; s_lshl2_add_u32 s4, s6, s4"),
        ("cdna4", "s_mov_b32 s6, 31; s_mul_i32 s6, s6, 4; s_add_u32 s4, s6, s4"),
        ("cdna4", "s_not_b32 s4, s4; s_sub_u32 s4, s4, 124; s_not_b32 s4, s4"),
        ("rdna4", "s_mov_b64 s[6:7], 124; s_add_nc_u64 s[4:5], s[6:7], s[4:5]"),
        ("rdna4", "s_mov_b32 s5, s9; s_add_nc_u64 s[4:5], s[4:5], 124"),
        ("cdna4", f"{TO_FAR}; {SPILL}; {RELOAD}"),
        ("cdna4", f"{TO_FAR}; {SPILL}; {RELOAD}; s_mov_b32 s7, 67; v_readlane_b32 s4, v1, s7"),
        ("cdna4", f"{TO_FAR}; {SPILL}; v_accvgpr_write_b32 a1, v1; v_mov_b32 v1, 0; "
                  f"v_accvgpr_read_b32 v1, a1; {RELOAD}"),
        ("cdna4", f"{TO_FAR}; {SPILL}; s_mov_b32 s33, 0; scratch_store_dword off, v1, s33 offset:8; "
                  "v_mov_b32 v1, 0; scratch_store_dword off, v1, s33 offset:4; "
                  f"scratch_load_dword v1, off, s33 offset:8; {RELOAD}"),
        ("rdna3.5", "v_mov_b32 v1, s4; v_add_nc_u32 v1, 124, v1; v_readfirstlane_b32 s4, v1"),
        ("cdna4", "v_mbcnt_lo_u32_b32 v1, -1, 0; v_lshl_add_u32 v1, v1, 2, s4; v_readlane_b32 s4, v1, 31"),
        ("cdna4", "s_cmp_eq_u32 1, 1; s_cselect_b32 s6, 124, 0; s_add_u32 s4, s4, s6"),
        ("cdna4", "s_add_u32 s4, s4, far@gotpcrel32@lo+4; s_addc_u32 s5, s5, far@gotpcrel32@hi+12; "
                  "s_load_dwordx2 s[4:5], s[4:5], 0"),
    ],
)  # fmt: skip
def test_any_arithmetic_can_build_a_target(isa, steps):
    assert jumps_to(far(steps), isa) == ["far"]


@pytest.mark.parametrize(("section", "reached"), [(".rodata", "other"), (".data", "?")])
def test_a_table_of_distances_is_read_unless_it_can_change(section, reached):
    steps = "s_add_u32 s6, s4, table@rel32@lo+4; s_addc_u32 s7, s5, table@rel32@hi+12; "
    steps += "s_load_dword s6, s[6:7], 4; s_add_u32 s4, s4, s6"
    assert jumps_to(far(steps, f".section {section}; table: .long far-here, other-here")) == [reached]


@pytest.mark.parametrize("bit", range(8, 32))
@pytest.mark.parametrize("step", ["s_bitset0_b32", "s_bitset1_b32"])
def test_a_target_that_depends_on_where_the_code_is_loaded_is_unresolved(step, bit):
    assert jumps_to(far(f"{TO_FAR}; {step} s4, {bit}", ".fill 300, 4, 0xbf810000")) == ["?"]


@pytest.mark.parametrize(
    ("steps", "reached"),
    [
        (f"{TO_FAR}; {SPILL}; v_mov_b32 v1, v2; {RELOAD}", "?"),
        (f"{TO_FAR}; {SPILL}; v_writelane_b32 v1, s9, m0; {RELOAD}", "?"),
        (f"{TO_FAR}; {SPILL}; s_mov_b64 exec, s[8:9]; v_mov_b32 v1, v2; {RELOAD}", "?"),
        (f"{TO_FAR}; {SPILL}; s_mov_b64 exec, 7; v_mov_b32 v1, v2; {RELOAD}", "far"),
        (f"{TO_FAR}; {SPILL}; s_mov_b32 s33, 0; scratch_store_dword off, v1, s33; "
         f"scratch_store_byte off, v2, s33 offset:1; scratch_load_dword v1, off, s33; {RELOAD}", "?"),
        ("s_cmp_eq_u32 s9, 0; s_cselect_b32 s6, 64, 60; s_addk_i32 s6, 64; s_add_u32 s4, s4, s6",
         "far other"),
        ("s_abs_i32 s6, 124; s_add_u32 s4, s4, s6", "far"),
        # Both paths lead to `far`, and a mixture of the two would lead to `other`.
        ("s_movk_i32 s6, 124; s_cbranch_vccz join; s_add_u32 s4, s4, 4; s_movk_i32 s6, 120; "
         "join: s_add_u32 s4, s4, s6", "?"),
    ],
)  # fmt: skip
def test_no_target_is_made_up(steps, reached):
    assert jumps_to(far(steps)) == [reached]


@pytest.mark.parametrize("label", ["before", "after"])
def test_both_jumps_of_a_branch_in_either_direction_reach_the_label(label):
    text = f"""
        s_nop 0
    before:
        s_getpc_b64 s[4:5]
        s_add_i32 s6, {label}, 4
        s_cmp_ge_i32 s6, 0
        s_cbranch_scc1 forward
        s_abs_i32 s6, s6
        s_sub_u32 s4, s4, s6
        s_subb_u32 s5, s5, 0
        s_setpc_b64 s[4:5]
    forward:
        s_add_u32 s4, s4, s6
        s_addc_u32 s5, s5, 0
        s_setpc_b64 s[4:5]
    after:
        s_endpgm
    """
    assert jumps_to(text) == [label, label]


def across_a_call(link, kept, changed):
    return f"""
        s_getpc_b64 s[{kept}:{kept + 1}]
    here:
        s_add_u32 s{kept}, s{kept}, far-here
        s_call_b64 s[{link}:{link + 1}], routine
        s_setpc_b64 s[{kept}:{kept + 1}]
    far: s_endpgm
    routine:
        s_mov_b32 s{changed}, s9
        s_setpc_b64 s[{link}:{link + 1}]
    """


@pytest.mark.parametrize(
    ("link", "kept", "changed", "reached"),
    [(30, 4, 6, "far"), (30, 4, 4, "?"), (30, 40, 40, "far"), (20, 40, 40, "?")],
)
def test_a_call_changes_what_its_function_writes_and_need_not_restore(link, kept, changed, reached):
    assert jumps_to(across_a_call(link, kept, changed)) == [reached, "return"]


@pytest.mark.parametrize(
    ("row", "cause"), [("restored\ts[4:5]", ""), ("saved\ts4", "the role"), ("restored\tq4", "q4")]
)
def test_an_overlay_can_change_the_calling_convention(row, cause, tmp_path):
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts/calling_convention.tsv").write_text(f"role\tregisters\n{row}\n")
    (tmp_path / "k.s").write_text(across_a_call(30, 4, 4))
    overlaid = load_kernel(tmp_path / "k.s", isa="cdna4", overlays=[tmp_path])
    if cause:
        with pytest.raises(InputError, match=f"calling_convention.tsv:2.*{cause}"):
            overlaid.check(select="unresolved-jump")
    else:
        assert overlaid.check(select="unresolved-jump") == []


def test_each_handler_can_choose_the_next():
    count = 40
    handlers = "".join(f"h{n}: s_mov_b32 s6, h{n + 1}-here\ns_branch dispatch\n" for n in range(count))
    text = f"""
        s_getpc_b64 s[8:9]
    here:
        s_mov_b32 s6, h0-here
    dispatch:
        s_add_u32 s4, s8, s6
        s_addc_u32 s5, s9, 0
        s_setpc_b64 s[4:5]
    {handlers}h{count}: s_endpgm
    """
    assert jumps_to(text) == [" ".join(sorted(f"h{n}" for n in range(count + 1)))]


MOVES = [
    "s_add_u32 s4, s4, 8",
    "s_sub_u32 s4, s4, 8",
    "s_xor_b32 s4, s4, 16",
    "s_add_u32 s4, s8, s6",
    "s_cselect_b32 s6, 24, s6",
    "s_mov_b32 s6, 16",
    "s_mov_b32 s4, s8",
    "s_bitcmp1_b32 s9, 0",
    "s_lshr_b32 s9, s9, 1",
    "v_writelane_b32 v1, s4, 2",
    "v_readlane_b32 s4, v1, 2",
]


@pytest.mark.parametrize("seed", range(25))
def test_a_run_goes_to_one_of_the_targets_of_a_resolved_jump(seed):
    start = ["s_getpc_b64 s[4:5]", "here: s_add_u32 s4, s4, pad + 512 - here", "s_mov_b32 s8, s4"]
    start += ["s_mov_b32 s6, 8", "v_writelane_b32 v1, s4, 2"]
    middle = random_program(seed, lambda choose: choose.choice(MOVES), 12)
    middle[-1] = middle[-1].replace("s_endpgm", "s_setpc_b64 s[4:5]")
    landings = [f"t{number}: s_movk_i32 s20, {number}\ns_endpgm" for number in range(128)]
    text = "\n".join([*start, *middle, ".p2align 8\npad:", *landings])
    reached = jumps_to(text)[0].split()
    module = kernel(text).module
    for bits in range(8):
        try:
            landed = run_waves(module, {"s9": bits, "scc": bits & 1}, max_steps=200)["s20"][0]
        except LimitError:  # It loops for ever.
            continue
        assert "?" in reached or f"t{landed}" in reached, text

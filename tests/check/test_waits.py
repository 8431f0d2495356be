"""wait-missing against its simple definition, a model of the counters, and LLVM's own waits."""

import operator
import random
import re

import pytest

from analyzer import load_kernel
from analyzer.check import kernel_database
from tests.check.definitions import by_definition
from tests.check.support import WAITS, database, kernel, lines_found, random_program, reached, successors
from tests.helpers.project import ROOT, sampled

_SHARED = [
    "s_load_dword s2{d}, s[0:1], 0",
    "global_load_dword v1{d}, v1{s}, s[0:1]",
    "global_load_dword v1{d}, v0, s[0:1]",
    "global_store_dword v0, v1{s}, s[0:1]",
    "ds_read_b32 v1{d}, v0",
    "ds_write_b32 v0, v1{s}",
    "flat_load_dword v1{d}, v[2:3]",
    "v_add_f32 v1{d}, s2{s}, v1{s}",
]
_COUNTS = ["s_waitcnt vmcnt({n})", "s_waitcnt lgkmcnt({n})", "s_waitcnt vmcnt({n}) lgkmcnt(0)"] * 2
LINES = {
    "cdna4": [*_SHARED, *_COUNTS, "s_barrier", "global_load_lds_dword v0, s[0:1]"],
    "rdna3.5": [*_SHARED, *_COUNTS, "s_barrier", "exp mrt0 v1{s}, off, off, off", "s_waitcnt expcnt({n})"],
    "rdna4": [
        *_SHARED,
        *[f"s_wait_{name}cnt {{n}}" for name in ("load", "ds", "km")] * 2,
        "s_barrier_signal -1",
    ],
}


def statements(lines):
    def statement(choose):
        values = {"d": choose.randrange(8), "s": choose.randrange(8), "n": choose.choice([0, 0, 1, 2, 3])}
        return choose.choice(lines).format(**values)

    return statement


@pytest.mark.parametrize("isa", LINES)
@pytest.mark.parametrize("seed", sampled(range(20), 10))
def test_block_summaries_agree_with_following_every_operation(isa, seed):
    program = kernel(random_program(seed, statements(LINES[isa]), 60, jumps=0.12), isa)
    rules = (*WAITS, "lds-in-flight", "wait-redundant")
    findings, plain = by_definition(program, *rules)
    assert program.check(select=rules) == findings
    fast = kernel_database(program)
    for name in ("lds_exposed", "lds_completed", "read_after"):
        assert fast.rows(f"wait_missing.{name}") == plain.rows(f"wait_missing.{name}")


@pytest.mark.parametrize("seed", range(20))
def test_trials_by_blocks_agree_with_their_definition(seed):
    choose = random.Random(seed)
    statement, lines = statements([*_SHARED * 2, *_COUNTS[:3]]), []
    for number in range(10):
        lines += [f".L{number}: {statement(choose)}", statement(choose), statement(choose)]
        lines.append(f"s_cmp_{choose.choice(['eq', 'lt'])}_u32 s2, {choose.randrange(2)}")
        lines.append(
            f"s_cbranch_scc{choose.randrange(2)} .L{min(number + choose.choice([-1, 2, 2, 3]), 10) % 11}"
        )
    program = kernel(["s_nop 0", *lines, ".L10: s_endpgm"])
    findings, plain = by_definition(program, *WAITS)
    assert program.check(select=WAITS) == findings
    trials = "wait_missing.early_in_trial"
    assert kernel_database(program).rows(trials) == plain.rows(trials) != set()


def test_correct_code_has_no_operation_followed():
    for path in sorted((ROOT / "examples" / "kernels").glob("gfx*/*.s"))[::3]:
        assert not kernel_database(load_kernel(path)).rows("wait_missing.followed")


def model(lines):
    """The lines that can read a register too early, if each queue of loads drains as late as it may."""
    faults = set()

    def step(state):
        position, vector, lds, scalar = state
        _, mnemonic, *operands = lines[position].replace(",", "").split()
        if mnemonic == "s_waitcnt":
            counter, count = operands[0][:-3], int(operands[0][-2])
            if counter == "vmcnt":
                vector = vector[max(0, len(vector) - count) :]
            else:
                lds, scalar = lds[max(0, len(lds) - count) :], scalar if count else frozenset()
        elif mnemonic == "global_load_dword":
            vector = (*vector, operands[0])
        elif mnemonic == "ds_read_b32":
            lds = (*lds, operands[0])
        elif mnemonic == "s_load_dword":
            scalar |= {operands[0]}
        elif mnemonic == "v_cmp_eq_u32" and {*operands} & {*vector, *lds, *scalar}:
            faults.add(position + 1)
        return [(following, vector, lds, scalar) for following in successors(lines, position)]

    reached([(0, (), (), frozenset())], step)
    return faults


@pytest.mark.parametrize("seed", range(40))
def test_the_first_early_read_on_each_path_is_found(seed):
    choices = [
        "global_load_dword v1{d}, v0, s[0:1]",
        "ds_read_b32 v2{d}, v0",
        "v_cmp_eq_u32 vcc, v1{s}, v2{d}",
        "v_cmp_eq_u32 vcc, s20, v0",
        *["s_waitcnt vmcnt({n})", "s_waitcnt lgkmcnt({n})"],
    ]
    lines = random_program(seed, statements(choices), 36)
    lines[0] = ".L0: s_load_dword s20, s[0:1], 0"
    # Jumps only go ahead, so that the model's queues stay short, and each leaves the next line reachable.
    lines = [re.sub(r"s_c?branch\w* \.L(\d+)", rf"s_cbranch_scc1 .L{min(at + 2 + at % 5, 36)}", line)
             for at, line in enumerate(lines)]  # fmt: skip
    faults, findings = model(lines), kernel(lines).check(select=WAITS)
    assert {finding.line for finding in findings} <= faults
    assert min((finding.line for finding in findings), default=0) == min(faults, default=0)


def repaired(lines, findings):
    lines = list(lines)
    for finding in reversed(findings):
        label, _, text = lines[finding.line - 1].rpartition(": ")
        lines[finding.line - 1 : finding.line] = [label + ":" * bool(label), *finding.repair, text]
    return lines


@pytest.mark.parametrize("isa", LINES)
@pytest.mark.parametrize("seed", range(8))
def test_repairs_mend_every_finding(isa, seed):
    lines = random_program(seed, statements([each for each in LINES[isa] if "_lds_" not in each]), 80, 0.06)
    findings = kernel(lines, isa).check(select=WAITS)
    assert findings
    assert kernel(repaired(lines, findings), isa).check(select=WAITS) == []


@pytest.mark.parametrize("name", ["gfx950/matmul_tiled", "gfx1150/reduce_lds", "gfx1201/matrix_tile"])
def test_each_wait_that_llvm_wrote_is_missed(name):
    lines = (ROOT / "examples" / "kernels" / f"{name}.s").read_text().split("\n")
    waits = [at for at, line in enumerate(lines) if re.match(r"\ts_wait(cnt |_(load|ds|km)cnt)", line)]
    caught = [at for at in waits if lines_found([*lines[:at], *lines[at + 1 :]], WAITS, None)]
    assert len(caught) >= 0.9 * len(waits) > 0


@pytest.mark.parametrize(
    ("isa", "younger", "is_complete"),
    [
        ("cdna3", 14, False),
        ("cdna3", 15, True),
        ("rdna3", 15, False),
        ("rdna4", 62, False),
        ("rdna4", 63, True),
    ],
)
def test_a_full_counter_completes_the_oldest(isa, younger, is_complete):
    writes = ["ds_write_b32 v0, v0"] * younger
    lines = ["ds_read_b32 v1, v0", *writes[:5], "s_cbranch_scc1 on", "on:", *writes[5:], "v_mov_b32 v2, v1"]
    assert bool(lines_found(lines, WAITS, isa)) != is_complete


def test_the_repair_is_the_weakest_wait_that_will_do():
    loads = [f"global_load_dword v{number}, v0, s[0:1]" for number in range(1, 5)]
    (finding,) = kernel([*loads, "ds_read_b32 v5, v0", "v_add3_u32 v6, v1, v2, v5"]).check(select=WAITS)
    assert finding.repair == ("s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(2)")
    assert [remark.line for remark in finding.related] == [5, 2, 1]


def test_the_path_shown_is_the_one_without_the_wait():
    (finding,) = kernel("""ds_read_b32 v1, v0
        s_cbranch_scc1 long
        s_waitcnt lgkmcnt(0)
    use: v_mov_b32 v2, v1
        s_endpgm
    long: s_cbranch_scc0 on
    on: s_branch use
    """).check(select=WAITS)
    assert [(step.line, step.message) for step in finding.path] == [
        (2, "jumps to long"),
        (6, "falls through"),
        (7, "jumps back to use"),
    ]


@pytest.mark.parametrize(("body", "lines"), [("s_nop 0", [3]), ("s_waitcnt lgkmcnt(0)", [])])
def test_a_load_outlives_a_call_that_does_not_wait(body, lines):
    text = ["ds_read_b32 v1, v0", "s_call_b64 s[20:21], f", "v_mov_b32 v2, v1", "s_endpgm"]
    text += [f"f: {body}", "s_setpc_b64 s[20:21]"]
    assert lines_found(text, WAITS) == lines


def test_lds_addresses_come_from_the_semantics(tmp_path):
    (tmp_path / "all.dl").write_text("lds_address_wanted(P) :- at(P, _).")
    lines = [
        "v_mbcnt_lo_u32_b32 v1, -1, 0",
        "v_lshrrev_b32 v2, 6, v0",
        "v_readfirstlane_b32 s20, v2",
        "s_lshl_b32 s20, s20, 8",
        "s_add_u32 m0, s20, 0x400",
        "global_load_lds_dwordx4 v1, s[0:1] offset:16",
        "v_mad_u32_u24 v3, v1, 4, 64",
        "ds_read2_b64 v[4:7], v3 offset0:1 offset1:3",
        "v_add_u32 v3, s2, v3",
        "ds_write_b32 v3, v0",
    ]
    rows = database(lines, rules=tmp_path / "all.dl").rows("lds_address")
    assert set(rows) == {(5, 0x410, 16), (7, 72, 8), (7, 88, 8)}


def test_a_fill_must_land_before_the_barrier_that_publishes_it():
    lines = [
        "s_mov_b32 m0, s2",
        "s_nop 0",
        "global_load_lds_dword v0, s[0:1]",
        "s_barrier",
        "s_waitcnt vmcnt(0)",
    ]
    assert lines_found([*lines, "ds_read_b32 v1, v0"], WAITS) == [4]
    assert lines_found([*lines, "s_barrier", "ds_read_b32 v1, v0"], WAITS) == []


@pytest.mark.parametrize("seed", range(15))
def test_a_redundant_wait_can_be_removed(seed):
    lines = random_program(seed, statements([*_SHARED[:6], *_COUNTS * 2]), 50)
    notes = lines_found(lines, "wait-redundant")
    without = [f".L{at}: s_nop 0" if at + 1 in notes else line for at, line in enumerate(lines)]
    assert notes
    assert lines_found(without, WAITS) == lines_found(lines, WAITS)


@pytest.mark.parametrize(("wait", "found"), [("s_nop 0", 2), ("s_waitcnt lgkmcnt(0)", 0)])
def test_distance_hides_nothing(wait, found):
    skips = [f"s_cbranch_scc1 .L{number}\n.L{number}:" for number in range(80)]
    lines = ["ds_read_b32 v1, v0", "ds_write_b32 v0, v0", *skips[:60], wait, *skips[60:]]
    assert len(lines_found([*lines, "s_barrier", "ds_read_b32 v2, v1"], WAITS)) == found


@pytest.mark.parametrize("seed", range(40))
def test_only_paths_that_no_count_takes_are_ruled_out(seed):
    choose = random.Random(seed)
    kinds = {"eq": operator.eq, "lg": operator.ne, "lt": operator.lt, "ge": operator.ge, "gt": operator.gt}
    tests = [
        (choose.choice(list(kinds)), choose.choice("iu"), choose.randrange(3), choose.randrange(2))
        for _ in "abc"
    ]
    guarded = ["ds_read_b32 v1, v0", "s_waitcnt lgkmcnt(0)", "v_mov_b32 v2, v1"]
    lines = []
    for number, (kind, base, constant, bit) in enumerate(tests):
        lines += [f"s_cmp_{kind}_{base}32 s2, {constant}", f"s_cbranch_scc{bit} .L{number}"]
        lines += [guarded[number], f".L{number}:"]

    def runs(count):
        return [
            kinds[kind](count % 2**32 if base == "u" else count, n) != bit for kind, base, n, bit in tests
        ]

    is_faulty = any(runs(count) == [True, False, True] for count in range(-3, 6))
    assert lines_found([*lines, "s_endpgm"], WAITS) == [11] * is_faulty


def test_a_choice_by_parity_excuses_only_a_wait_that_serves_one_exit():
    text = (ROOT / "rules/checks/wait-missing/examples/parity_cdna3.s").read_text()
    findings = kernel(text, "cdna3").check(select="wait-missing")
    assert [finding.severity for finding in findings] == ["note", "error"]

"""Advice on waits and nops is right: following it mends a fault, and makes none."""

import random
import re
from pathlib import Path

import pytest

from analyzer import load_kernel
from benchmarks.check_growth import SHAPES
from tests.check.definitions import by_definition
from tests.check.support import kernel, random_program

FAULTS = Path(__file__).parent / "faults"
CHANGE = re.compile(r"change `(.*?)` to `(.*?)`(?: in the wait at line (\d+))?")


def memory_statement(choose):
    register = choose.randrange(1, 7)
    return choose.choice(
        [f"global_load_dword v{register}, v0, s[0:1]"] * 4
        + [f"ds_read_b32 v{register}, v0", "s_load_dword s4, s[0:1], 0", "global_store_dword v0, v0, s[0:1]"]
        + [f"v_add_u32 v9, s4, v{register}"] * 3
        + [f"s_waitcnt vmcnt({choose.randrange(3)})", f"s_waitcnt lgkmcnt({choose.randrange(2)})"] * 2
    )


def changed(lines, findings):
    lines = list(lines)
    for finding in findings:
        for old, new, line in CHANGE.findall(finding.fix):
            at = int(line or finding.line) - 1
            lines[at] = lines[at].replace(old, new)
    return lines


def places(lines, rule):
    return {each.line for each in kernel(lines).check(select=rule)}


def test_a_weak_wait_is_shown_with_its_change():
    (finding,) = load_kernel(FAULTS / "weak-wait.s").check()
    assert finding.fix == "change `vmcnt(1)` to `vmcnt(0)` in the wait at line 9"
    assert [each.line for each in finding.related] == [8, 9]


def test_one_counter_is_changed_and_another_added():
    lines = [
        "global_load_b32 v1, v0, s[0:1]",
        "ds_load_b32 v2, v0",
        "s_wait_loadcnt 1",
        "v_add_f32 v1, v1, v2",
    ]
    (finding,) = kernel(lines, "rdna4").check()
    assert finding.fix == (
        "change `s_wait_loadcnt 1` to `s_wait_loadcnt 0` in the wait at line 3,"
        " and insert `s_wait_dscnt 0` before this instruction"
    )


def test_changing_a_weak_wait_mends_its_finding():
    tried = 0
    for seed in range(25):
        lines = random_program(seed, memory_statement, size=25, jumps=0.12)
        findings = kernel(lines).check(select="wait-missing")
        for finding in [each for each in findings if "insert" not in each.fix][:2]:
            tried += 1
            causes = {each.line for each in finding.related}
            later = kernel(changed(lines, [finding])).check(select="wait-missing")
            assert not [
                each for each in later if each.line == finding.line and each.related[0].line in causes
            ]
    assert tried > 5


def test_waits_and_nops_that_are_too_strong():
    notes = {each.line: each.fix for each in load_kernel(FAULTS / "strong-wait.s").check(notes=True)}
    assert (notes[8], notes[10], 12 in notes) == ("change `vmcnt(0)` to `vmcnt(2)`", "remove it", False)


def test_weakening_every_strong_wait_makes_no_fault():
    tried = 0
    for seed in range(40):
        choose = random.Random(seed)
        lines = [memory_statement(choose) for _ in range(40)] + ["s_endpgm"]
        lines = [line for line in lines if "store" not in line or choose.random() < 0.3]
        faulty = places(lines, "wait-missing")
        lines = [line for number, line in enumerate(lines, 1) if number not in faulty]
        notes = kernel(lines).check(select="wait-too-strong")
        tried += len(notes)
        assert places(changed(lines, notes), "wait-missing") == places(lines, "wait-missing")
    assert tried > 10


def test_following_every_note_on_nops_makes_no_hazard():
    def statement(choose):
        first, second = choose.randrange(1, 4), choose.randrange(1, 4)
        work = [f"v_exp_f32 v{first}, v{second}", f"v_mov_b32 v{first}, v{second} row_shr:1"]
        work += [f"v_mfma_f32_16x16x4_f32 v[0:3], v{first + 4}, v5, 0", f"v_readlane_b32 s4, v{first}, s4"]
        return choose.choice([*work, *[f"s_nop {choose.randrange(12)}"] * 3])

    def lacks(lines):
        return {
            (each.line, each.repair) for each in kernel(lines).check(select=("hazard", "hazard-disputed"))
        }

    tried = 0
    for seed in range(12):
        lines = random_program(seed, statement, size=30, jumps=0.1)
        shorter = list(lines)
        for note in kernel(lines).check(select="nop-too-long"):
            tried += 1
            new = re.search("`(.*)`", note.fix)
            shorter[note.line - 1] = f".L{note.line - 1}: {new[1] if new else ''}"
        assert lacks(shorter) == lacks(lines)
    assert tried > 30


@pytest.mark.parametrize("seed", range(4))
def test_results_that_stay_outstanding_far_are_found_as_by_the_definition(seed):
    choose = random.Random(seed)
    lines = []
    for number in range(40):
        register = choose.randrange(1, 30)
        rare = [f"v_mov_b32 v0, v{register}", f"ds_read_b32 v{register}, v0", "s_waitcnt vmcnt(2)"]
        body = choose.choice(rare) if number > 25 else f"global_load_dword v{register}, v0, s[0:1]"
        lines += [f"s_cbranch_scc1 .L{number}", body, f".L{number}:"]
    code = kernel([*lines, "s_endpgm"])
    assert code.check(select="wait-missing") == by_definition(code, "wait-missing")[0] != []


def test_of_very_many_outstanding_results_each_register_is_reported():
    assert len(kernel(SHAPES["unwaited"](260)).check(select="wait-missing")) == 200


@pytest.mark.parametrize(("counts", "old"), [("0x100", "0x100"), ("257", "0x101")])
def test_a_wait_for_two_counters_is_changed_as_a_whole(counts, old):
    lines = ["global_load_b32 v1, v0, s[0:1]", "ds_load_b32 v2, v0", f"s_wait_loadcnt_dscnt {counts}"]
    (finding,) = kernel([*lines, "v_add_f32 v3, v1, v2", "s_endpgm"], "rdna4").check()
    wait = "s_wait_loadcnt_dscnt"
    assert finding.fix == f"change `{wait} {old}` to `{wait} 0x0` in the wait at line 3"

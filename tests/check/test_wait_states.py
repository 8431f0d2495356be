"""The `hazard` rule: its definition, its repairs, and rows that users add."""

import json
import random
import re

import pytest

from analyzer.asm.reader import read_assembly
from analyzer.check import kernel_database
from analyzer.kernel import Kernel
from benchmarks import mutation
from tests.check.definitions import by_definition
from tests.check.hazard_samples import CDNA, CDNA4
from tests.helpers.project import ROOT, analyze

KERNELS = ROOT / "examples" / "kernels"
WIDE_STORE = """// isa: cdna4
    buffer_store_dwordx4 v[0:3], v0, s[4:7], s8 offen
    s_nop 0
    v_mov_b32 v2, 0
    s_endpgm
"""


def random_program(seed):
    chance = random.Random(seed)
    lines = []
    for label in range(12):
        lines.append(f".L{label}:")
        for _ in range(chance.randrange(12)):
            is_nop = chance.random() < 0.2
            lines.append(f"s_nop {chance.randrange(6)}" if is_nop else chance.choice(CDNA + CDNA4))
        lines.append(f"s_cbranch_scc0 .L{chance.randrange(12)}" * chance.randrange(2))
    return "\n".join([*lines, "s_endpgm"])


def hazards(text, isa=None, strict=False):
    return Kernel(read_assembly(text, isa=isa)).check(select="hazard", strict=strict)


def repaired(text, isa=None, strict=False):
    lines = text.split("\n")
    for finding in reversed(hazards(text, isa, strict)):
        lines[finding.line - 1 : finding.line - 1] = finding.repair
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_the_search_finds_what_the_simple_definition_does(seed):
    kernel = Kernel(read_assembly(random_program(seed), isa="cdna4"))
    findings, plain = by_definition(kernel, "hazard", "hazard-disputed")
    assert kernel.check(select=("hazard", "hazard-disputed")) == findings
    assert kernel_database(kernel).rows("hazard.short_pair") == plain.rows("hazard.short_pair")
    assert len(findings) > 10


@pytest.mark.parametrize("seed", range(8))
def test_one_round_of_repairs_mends_every_hazard(seed):
    text = random_program(seed)
    strict = bool(seed % 2)
    assert hazards(text, "cdna4", strict)
    assert hazards(repaired(text, "cdna4", strict), "cdna4", strict) == []


def test_a_project_can_be_strict(tmp_path):
    (tmp_path / "k.s").write_text((ROOT / "tests/check/faults/check/carry-chain.s").read_text())
    (tmp_path / "pyproject.toml").write_text("[tool.isa-analyzer]\nstrict = true\n")
    assert "warning: v_addc_co_u32 needs 2" in analyze("check", "k.s", cwd=tmp_path).stdout
    assert "no findings" in analyze("check", "k.s", "--no-strict", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("opcode", "result", "factor", "waits"),
    [
        ("f32_4x4x4_16b_f16", "v[0:3]", "v[40:41]", (5, 5)),
        ("f32_16x16x16_f16", "v[0:3]", "v[40:41]", (7, 8)),
        ("f32_32x32x8_f16", "v[0:15]", "v[40:41]", (11, 12)),
        ("f32_32x32x4_2b_f16", "v[0:31]", "v[40:41]", (19, 20)),
        ("f32_16x16x4_f32", "v[0:3]", "v40", (10, 10)),
        ("f64_16x16x4_f64", "v[0:7]", "v[40:41]", (11, 19)),
    ],
)
def test_a_matrix_result_is_ready_after_exactly_its_wait(opcode, result, factor, waits):
    for isa, wait in zip(("cdna3", "cdna4"), waits, strict=True):
        first = f"v_mfma_{opcode} {result}, {factor}, {factor}, 0\n"
        early, in_time = (
            first + "s_nop 0\n" * count + "v_mov_b32 v50, v1\ns_endpgm" for count in (wait - 1, wait)
        )
        assert [finding.repair for finding in hazards(early, isa)] == [("s_nop 0",)]
        assert hazards(in_time, isa) == []


@pytest.mark.parametrize(
    "name", ["gfx950/div_int", "gfx950/matrix_tile", "gfx1201/div_int", "gfx1201/collatz"]
)
def test_repairs_stand_in_for_the_waits_of_a_compiled_kernel(name):
    text = (KERNELS / f"{name}.s").read_text()
    stripped = re.sub(r"\t(s_nop|s_wait_alu) .*", "", text)
    assert hazards(stripped)
    assert hazards(repaired(stripped)) == []


@pytest.mark.parametrize(
    "name",
    ["gfx950/matrix_tile", "gfx950/shuffle", "gfx1150/histogram", "gfx1201/saxpy", "gfx1201/nested_if"],
)
def test_every_mutant_of_a_kernel_is_caught(name):
    mutants = list(mutation.mutants(KERNELS / f"{name}.s"))
    assert len(mutants) >= 4
    assert [mutation.describe(each) for each in mutants if not mutation.is_caught(each)] == []


def check_wide_store(folder, *options):
    (folder / "k.s").write_text(WIDE_STORE)
    result = analyze("check", "k.s", "--select", "hazard", "--format", "json", *options, cwd=folder)
    return [(each["line"], each["repair"]) for each in json.loads(result.stdout)["findings"]]


def test_a_rule_file_adds_a_row(tmp_path):
    row = 'wait_states("wide_store_sgpr_offset", "data", "valu", "written", 2, "error", "measured").'
    (tmp_path / "mine.dl").write_text(row)
    assert check_wide_store(tmp_path) == []
    assert check_wide_store(tmp_path, "--rules", "mine.dl") == [(4, ["s_nop 0"])]


def test_an_overlay_corrects_a_row(tmp_path):
    table = tmp_path / "mine" / "facts" / "hazards" / "wait_states.tsv"
    table.parent.mkdir(parents=True)
    header = "targets first first_place second second_place wait severity source"
    table.write_text(
        f"{header}\ncdna4 wide_store_sgpr_offset data valu written 3 error measured\n".replace(" ", "\t")
    )
    assert check_wide_store(tmp_path, "--overlay", "mine") == [(4, ["s_nop 1"])]


@pytest.mark.parametrize(
    ("row", "word"),
    [
        ('"wide_stor", "data", "valu", "written", 1, "error"', "wide_stor"),
        ('"wide_store", "data", "valu", "writen", 1, "error"', "writen"),
        ('"wide_store", "data", "valu", "written", 1, "fatal"', "fatal"),
    ],
)
def test_a_misspelt_row_is_reported(row, word, tmp_path):
    (tmp_path / "mine.dl").write_text(f'wait_states({row}, "measured").')
    (finding,) = Kernel(read_assembly(WIDE_STORE)).check(tmp_path / "mine.dl", select="hazard")
    assert word in finding.message


def random_rdna4_program(seed):
    chance = random.Random(seed)
    choices = [
        *(f"{start} s{number}" for number in range(4) for start in ("v_mov_b32 v1,", "s_cmp_eq_u32 0,")),
        *(f"v_readfirstlane_b32 s{number}, v0" for number in range(4)),
        *(f"s_mov_b32 s{number}, 0" for number in range(4)),
        *(f"s_wait_alu depctr_{counter}(0)" for counter in ("sa_sdst", "va_sdst", "va_vcc")),
        "v_cmp_eq_u32 vcc_lo, 0, v0",
        "v_cndmask_b32 v1, v0, v0, vcc_lo",
    ]
    blocks = [
        [f".L{label}:", *chance.choices(choices, k=4), f"s_cbranch_scc0 .L{chance.randrange(label // 2, 12)}"]
        for label in range(12)
    ]
    return "\n".join([*(line for block in blocks for line in block), "s_endpgm"])


@pytest.mark.parametrize("seed", range(8))
def test_scalar_hazards_over_blocks_agree_with_the_simple_definition(seed):
    text = random_rdna4_program(seed)
    kernel = Kernel(read_assembly(text, isa="rdna4"))
    unwaited = by_definition(kernel, "hazard")[1].rows("hazard.unwaited_read")
    assert kernel_database(kernel).rows("hazard.unwaited_read") == unwaited != set()
    assert hazards(repaired(text, "rdna4"), "rdna4") == []


def test_a_mnemonic_is_a_class(tmp_path):
    (tmp_path / "mine.dl").write_text(
        'wait_states("s_setprio", "-", "s_sleep", "-", 3, "warning", "measured").'
    )
    kernel = Kernel(read_assembly("s_setprio 1\ns_sleep 1\ns_endpgm", isa="rdna3"))
    assert [finding.repair for finding in kernel.check(rules=tmp_path / "mine.dl")] == [("s_nop 2",)]


def test_the_path_shown_has_the_fewest_wait_states():
    lines = ["v_readfirstlane_b32 s4, v0", "s_cbranch_scc1 long", "s_cbranch_execz last", "s_endpgm"]
    lines += ["last: s_cbranch_vccz use", "s_endpgm"]
    lines += ["long: s_nop 7", "use: global_load_dword v1, v0, s[4:5]", "s_endpgm"]
    (finding,) = hazards("\n".join(lines), "cdna4")
    assert ([each.line for each in finding.path], finding.distance) == ([2, 3, 5], 4)

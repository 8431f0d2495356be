import json

import pytest

from analyzer.codegen import generate, verify
from analyzer.errors import InputError
from tests.codegen import faults
from tests.helpers.project import ROOT, analyze

NESTED = ROOT / "examples" / "programs" / "nested.pseudo"


@pytest.mark.parametrize("target", ["cdna4", "rdna4"])
@pytest.mark.parametrize("mode", ["exec", "branch-and-exec"])
@pytest.mark.parametrize(
    ("fault", "by_rules", "by_running"),
    [
        (faults.no_restore, {"exec-not-restored"}, True),
        (faults.condition_saved_late, set(), True),
        (faults.wrong_saveexec, set(), True),
        (faults.dropped_wait, {"wait-missing"}, False),
    ],
)
def test_planted_faults_are_caught(target, mode, fault, by_rules, by_running):
    lines = faults.generated(target, mode).splitlines()
    verdict = verify(faults.PROGRAM, "\n".join(fault(lines)), mode)
    assert not verdict.passed
    assert {finding.rule for finding in verdict.findings} >= by_rules
    assert bool(verdict.witness) == by_running


def test_exec_must_end_as_it_started():
    text = generate("out = in0").replace("s_endpgm", "s_mov_b32 exec_hi, 0\ns_endpgm")
    witness = verify("out = in0", text).witness
    assert (witness.what, witness.expected, witness.got) == ("EXEC", 2**64 - 1, 2**32 - 1)


def test_a_restore_to_all_lanes_shows_in_a_partly_filled_wave():
    text = generate("out = 1U").replace("s_endpgm", "s_mov_b64 exec, -1\ns_endpgm")
    assert verify("out = 1U", text).witness.block == 37


@pytest.mark.parametrize(
    ("program", "other"),
    [
        ("if in0 == 123456789U then out = 1U endif", "if in0 == 123456788U then out = 1U endif"),
        ("if in0 <= in1 then out = 1U endif", "if in0 < in1 then out = 1U endif"),
        ("if in0 > 5U then out = 1U endif", "if 32'I(in0) > 5 then out = 1U endif"),
        ("if in0 > 5U then out = 1U endif", "pragma branch do if in0 > 5U then out = 1U endif endpragma"),
        ("out = lane", "out = lane & 255U"),
    ],
)
def test_near_misses_get_a_witness(program, other):
    assert verify(program, generate(other)).witness


@pytest.mark.parametrize("mode", ["exec", "branch-and-exec"])
def test_a_kernel_is_proved(mode):
    assert verify(faults.PROGRAM, faults.generated("cdna4", mode), mode).verdict == "proved"
    assert verify(faults.PROGRAM, generate(faults.PROGRAM, "rdna4", mode), mode).verdict == "proved"


def test_a_division_is_only_tested():
    verdict = verify("out = in0 / 7U", generate("out = in0 / 7U"))
    assert (verdict.passed, verdict.verdict) == (True, "tested")
    assert "divides" in verdict.reason


def test_the_proof_finds_an_input_that_the_tests_miss():
    verdict = verify("out = in0", generate("out = in0 * 77U == 0x12345678U ? 0U : in0"))
    assert verdict.witness.inputs["in0"] * 77 % 2**32 == 0x12345678


def test_arms_that_no_input_reaches_are_named():
    program = "if in0 == 77777U then\nif in0 == 5U then out = 1U else out = 2U endif\nendif"
    verdict = verify(program, generate(program))
    assert verdict.passed
    assert verdict.unreached == [(2, "then")]


def test_a_kernel_that_never_ends_or_strays_fails():
    text = generate("out = 1U")
    assert verify("out = 1U", text.replace("s_endpgm", "again: s_branch again")).fault
    assert verify("out = 1U", text.replace("v_lshlrev_b32 v2, 2", "v_lshlrev_b32 v2, 9")).fault


def test_the_kernel_must_take_the_programs_buffers():
    with pytest.raises(InputError, match="out, in0, in1"):
        verify("out = in1", generate("out = in0"))


@pytest.mark.sweep
def test_command_finds_the_lost_lanes_and_writes_nothing(tmp_path):
    arguments = ("gen", NESTED, "--mode", "branch-and-exec", "--verify", "-o", tmp_path / "k.s")
    result = analyze(*arguments, "--compat", "--format", "json")
    witness = json.loads(result.stdout)["witness"]
    assert result.returncode == 1
    assert witness["got"] != witness["expected"]
    assert any("s_branch EXIT_" in step and step.endswith("jumps") for step in witness["kernel_path"])
    assert list(tmp_path.iterdir()) == []
    assert analyze(*arguments).returncode == 0
    assert analyze("gen", NESTED, "--verify", "--asm", tmp_path / "k.s").returncode == 0
    assert analyze("gen", NESTED, "--verify", "--asm", tmp_path / "k.s", "--mode", "branch").returncode == 1


def test_command_keeps_the_verdict_out_of_the_assembly():
    result = analyze("gen", "-", "--verify", stdin="\ufeffout = in0\r\n")
    assert result.stdout == generate("out = in0")
    assert "proved" in result.stderr


def test_command_leaves_the_old_file_after_an_error(tmp_path):
    (tmp_path / "k.s").write_text("old")
    result = analyze("gen", "-", "-o", tmp_path / "k.s", stdin="out = in0 +")
    assert (result.returncode, (tmp_path / "k.s").read_text()) == (2, "old")
    assert "<stdin>:1:" in result.stderr

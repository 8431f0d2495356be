import json
import random

import pytest

from tests.batch.support import FAULT, check, code_object, kernel, report, write

BASELINE = ("--baseline", "known.json")
OTHER_FAULT = FAULT.replace("v2", "v3")


def accept(*arguments):
    assert check(*arguments, *BASELINE, "--update-baseline").exit_code == 0


def states(*arguments):
    status, data = report(*arguments, *BASELINE)
    return status, [finding["baseline"] for finding in data["findings"]]


def entries(here):
    return [(row["file"], row["rule"]) for row in json.loads((here / "known.json").read_text())["findings"]]


@pytest.fixture(params=["k.s", "k.co"])
def build(request, here):
    def build(body, name="main"):
        path = here / request.param
        return write(path, kernel(body, name)) if path.suffix == ".s" else code_object(path, body, name)

    return build


def test_findings_that_move_stay_known(build):
    accept(build(FAULT + OTHER_FAULT))
    chance = random.Random(8)
    for _ in range(4):
        pieces = [FAULT.replace(", ", ",\t"), OTHER_FAULT, *["s_nop 3\n\n"] * chance.randrange(9)]
        chance.shuffle(pieces)
        assert states(build("".join(pieces))) == (0, ["unchanged", "unchanged"])


def test_a_second_identical_finding_is_new_and_is_the_one_shown(build):
    apart = "s_nop 1\n" * 4
    accept(build(apart + FAULT))
    assert states(build(FAULT + apart + FAULT)) == (1, ["new", "unchanged"])
    assert states(build(apart + FAULT + apart + FAULT))[1].count("new") == 1


def test_a_mended_finding_excuses_no_other(build):
    accept(build(FAULT))
    assert states(build(FAULT, "elsewhere")) == (1, ["new"])
    result = check(build(OTHER_FAULT), *BASELINE)
    assert result.exit_code == 1
    assert "0 known from the baseline, and 1 gone" in result.stdout


def test_a_finding_on_a_branch_survives_a_longer_jump(build, here):
    write(here / "my.dl", 'finding("b", "error", P, P, "b", "") :- at(P, Op), op_mnemonic(Op, "s_branch").')
    accept(build("s_branch .L1\ns_nop 0\n.L1:\n"), "--rules", "my.dl")
    assert states(build("s_branch .L7\ns_nop 0\ns_nop 0\n.L7:\n"), "--rules", "my.dl") == (0, ["unchanged"])


def test_any_spelling_of_the_path_will_do(here, monkeypatch):
    accept(write(here / "sub/k.s", kernel(FAULT)))
    assert entries(here) == [("sub/k.s", "hazard")]
    monkeypatch.chdir("sub")
    assert check("./k.s", "--baseline", "../known.json").exit_code == 0


def test_an_update_keeps_what_it_did_not_check(here):
    for name in "abc":
        accept(write(here / f"{name}.s", kernel(FAULT)))
    accept("a.s", "--ignore", "hazard")
    write(here / "b.s", "\0")
    assert check("b.s", *BASELINE, "--update-baseline").exit_code == 2
    assert entries(here) == [("a.s", "hazard"), ("b.s", "hazard"), ("c.s", "hazard")]
    (here / "c.s").unlink()
    accept(write(here / "a.s", kernel()))
    assert entries(here) == [("b.s", "hazard")]
    assert check("b.s", *BASELINE).exit_code == 2


def test_an_unreadable_instruction_cannot_be_accepted(here):
    write(here / "k.s", kernel("v_not_an_instruction v0\n"))
    assert check("k.s", *BASELINE, "--update-baseline").exit_code == 1
    assert states("k.s") == (1, ["new"])


def test_sarif_has_fingerprints_and_states(here):
    def results(*options):
        return json.loads(check("k.s", "--format", "sarif", *options).stdout)["runs"][0]["results"]

    accept(write(here / "k.s", kernel(FAULT)))
    (before,) = results()
    write(here / "k.s", kernel("s_nop 0\n" + FAULT * 2))
    after = results(*BASELINE)
    assert "baselineState" not in before
    assert [each["baselineState"] for each in after] == ["unchanged", "new"]
    assert before["partialFingerprints"] == after[0]["partialFingerprints"] != after[1]["partialFingerprints"]


def test_a_baseline_of_version_1_stays_valid(here):
    row = {"file": "k.s", "kernel": "main", "rule": "hazard", "severity": "error", "instruction": ""}
    row |= {"fingerprint": "d7e70b4dc6a7a8ea", "context": ""}
    text = json.dumps({"format": "isa-analyzer-baseline", "version": 1, "findings": [row]}, indent=1)
    (here / "known.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert states(write(here / "k.s", kernel(FAULT))) == (0, ["unchanged"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format":\n<<<<<<< HEAD', "known.json:2: the baseline is not JSON"),
        ("[" * 100_000, "not a baseline"),
        ('{"findings": []}', "not a baseline"),
        ('{"format": "isa-analyzer-baseline", "version": 3}', "has version 3"),
        ('{"format": "isa-analyzer-baseline", "version": 1, "findings": [3]}', "finding 1 of the baseline"),
    ],
    ids=["conflict", "deep", "foreign", "newer", "row"],
)
def test_a_bad_baseline_is_refused_and_kept(here, text, cause):
    write(here / "known.json", text)
    result = check(write(here / "k.s", kernel()), *BASELINE, "--update-baseline")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert (here / "known.json").read_text() == text


def test_only_the_explicit_option_writes(here):
    result = check(write(here / "k.s", kernel(FAULT)), *BASELINE)
    assert result.exit_code == 2
    assert "--update-baseline" in result.stderr
    assert not (here / "known.json").exists()


def test_in_unrolled_code_an_entry_stays_with_its_own_copy(here):
    chance = random.Random(14)

    def unrolled(faulty, extra=None):
        copies = [FAULT if number in faulty else FAULT.replace("\n", "\ns_nop 0\n", 1) for number in range(8)]
        if extra is not None:
            copies[extra] += "s_mov_b32 s20, 0\n"
        return write(here / "k.s", kernel("".join(copies)))

    for _ in range(8):
        before, after = (sorted(chance.sample(range(8), 3)) for _ in range(2))
        accept(unrolled(before))
        expected = ["unchanged" if number in before else "new" for number in after]
        assert states(unrolled(after))[1] == expected
        assert states(unrolled(before, chance.randrange(8))) == (0, ["unchanged"] * 3)

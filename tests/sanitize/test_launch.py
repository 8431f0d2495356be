"""The sanitizer as Python and the command offer it."""

import json

import numpy as np
import pytest

import analyzer
from analyzer.errors import LimitError
from analyzer.machine import RunError
from tests.helpers.commands import analyze
from tests.helpers.races import FOLDER
from tests.machine.building import from_text

RACE = FOLDER / "lds-reused.s"
LAUNCH = ("--grid", 1, "--block", 64, "--arg", "u32[64]", "--sanitize")
# Work-item n of workgroup g copies word 64 g + n from the first buffer to the second.
COPY = """
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_lshl_add_u32 v1, s2, 6, v0
    v_lshlrev_b32 v1, 2, v1
    s_waitcnt lgkmcnt(0)
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0)
    global_store_dword v1, v2, s[6:7]
    s_endpgm
"""


def copy(source, target, text=COPY, **options):
    return from_text(text, "cdna4").launch(2, 64, [source, target], **options)


def test_a_finding_has_both_lines_and_fails_an_assertion():
    run = analyzer.load_kernel(RACE).launch(1, 64, [np.zeros(64, np.uint32)], sanitize=True)
    assert [(each.rule, each.line, each.related[0].line) for each in run.findings] == [("lds-race", 20, 17)]
    with pytest.raises(AssertionError, match=r"(?s)lds-reused.s:20.*wave 1.*fix: put"):
        run.assert_clean()


@pytest.mark.parametrize("words", [256, 2**24])
def test_two_views_of_one_array_are_one_memory(words):
    data = np.arange(words, dtype=np.uint32)
    assert copy(data, data[128:], sanitize=True).findings == []
    assert [each.rule for each in copy(data, data[64:], sanitize=True).findings] == ["global-race"]


def test_late_loads_show_a_missing_wait_as_wrong_numbers():
    source, hasty = np.arange(1, 129, dtype=np.uint32), COPY.replace("vmcnt(0)", "vmcnt(1)")
    for text, is_late, is_right in ((hasty, False, True), (hasty, True, False), (COPY, True, True)):
        copy(source, target := np.zeros_like(source), text, late_loads=is_late)
        assert np.array_equal(source, target) == is_right


def test_a_fault_is_still_an_error_unless_a_finding_came_first():
    source, short = np.zeros(128, np.uint32), np.zeros(8, np.uint32)
    with pytest.raises(RunError, match="global_store_dword"):
        copy(source, short, sanitize=True)
    run = copy(source, short, COPY.replace("s_waitcnt vmcnt(0)", ""), sanitize=True)
    assert {each.rule for each in run.findings} == {"wait-missing", "not-sanitized"}


def test_the_limit_of_shadow_memory_comes_with_advice(monkeypatch):
    monkeypatch.setattr("analyzer.machine.order.cells.MAX_SHADOW_BYTES", 100)
    with pytest.raises(LimitError, match="run fewer workgroups"):
        copy(np.zeros(128, np.uint32), np.zeros(128, np.uint32), sanitize=True)


def test_options_for_findings_need_the_sanitizer():
    with pytest.raises(analyzer.AnalyzerError, match="sanitize=True"):
        copy(np.zeros(128, np.uint32), np.zeros(128, np.uint32), select="lds-race")


def test_json_and_sarif():
    result = analyze("run", RACE, *LAUNCH, "--format", "json")
    assert result.exit_code == 1
    assert [each["rule"] for each in json.loads(result.stdout)["findings"]] == ["lds-race"]
    (run,) = json.loads(analyze("run", RACE, *LAUNCH, "--format", "sarif").stdout)["runs"]
    assert [each["ruleId"] for each in run["results"]] == ["lds-race"]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--select lds-race --trace 0", 1),
        ("--select global-race", 0),
        ("--ignore lds-race", 0),
        ("--select x", 2),
    ],
)
def test_selections(options, status):
    assert analyze("run", RACE, *LAUNCH, *options.split()).exit_code == status


def test_a_waiver_and_a_baseline_excuse_a_race(tmp_path):
    lines = RACE.read_text().splitlines()
    lines[19] = lines[19].partition("//")[0] + "// waive: lds-race"
    (waived := tmp_path / "waived.s").write_text("\n".join(lines))
    assert analyze("run", waived, *LAUNCH).exit_code == 0
    baseline = ("--baseline", tmp_path / "baseline.json")
    analyze("run", RACE, *LAUNCH, *baseline, "--update-baseline")
    assert analyze("run", RACE, *LAUNCH, *baseline).exit_code == 0

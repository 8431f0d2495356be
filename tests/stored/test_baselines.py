"""Baselines as each release wrote them: `v1/baselines/` is from the first."""

import json
import shutil
from pathlib import Path

import pytest

from tests.batch.support import check, report, write
from tests.helpers.fixtures import in_empty_folder  # noqa: F401

HERE = Path(__file__).parent
TWINS = HERE.parent / "check" / "faults" / "baseline"


@pytest.fixture(params=["v1/baselines/kernel.json", "v2/baseline.json"])
def stored(request):
    baseline = HERE / request.param
    shutil.copy(baseline.with_name("kernel.s"), "kernel.s")
    return shutil.copy(baseline, "known.json")


def states(file, baseline, *options):
    status, data = report(file, "--baseline", baseline, *options)
    return status, {(each["rule"], each["severity"]): each["baseline"] for each in data["findings"]}


@pytest.mark.parametrize(("rule", "severity"), [("hazard", "warning"), ("hazard-disputed", "note")])
def test_a_finding_stays_accepted_when_its_severity_and_wording_change(stored, rule, severity):
    header = "targets,first,first_place,second,second_place,wait,severity,source\n"
    write(
        Path("o/facts/wait_states.csv"),
        f"{header}cdna,trans,vector_result,non_trans_valu,read,2,{severity},new",
    )
    status, found = states("kernel.s", stored, "--overlay", "o", "--notes")
    assert (status, found[rule, severity]) == (0, "unchanged")


@pytest.mark.parametrize(
    ("former", "rule", "position", "cause", "state"),
    [
        ("wait-missing", "lds-in-flight", 1, 0, "unchanged"),
        ("undefined-register", "maybe-undefined", 4, 4, "unchanged"),
        ("wait-missing", "lds-in-flight", 1, 2, "new"),
        ("wait-missing", "maybe-undefined", 1, 0, "new"),
    ],
)
def test_a_finding_stays_accepted_under_a_related_id(stored, former, rule, position, cause, state):
    write(Path("my.dl"), f'finding("{rule}", "warning", {position}, {cause}, "other words", "").')
    assert states("kernel.s", stored, "--rules", "my.dl", "--ignore", former)[1][rule, "warning"] == state


def test_an_accepted_finding_that_splits_in_two_stays_accepted(stored):
    write(Path("my.dl"), 'finding("hazard-disputed", "warning", 3, 1, "another cause", "").')
    assert set(states("kernel.s", stored, "--rules", "my.dl")[1].values()) == {"unchanged"}


def test_an_update_keeps_the_older_entries_of_other_files(stored):
    write(Path("other.s"), "// isa: gfx950\ns_endpgm\n")
    assert check("other.s", "--baseline", stored, "--update-baseline").exit_code == 0
    assert json.loads(Path(stored).read_text())["version"] == 2
    assert set(states("kernel.s", stored)[1].values()) == {"unchanged"}


@pytest.mark.parametrize("version", [1, 2])
def test_an_entry_does_not_excuse_a_twin(version):
    shutil.copy(HERE / "v1/baselines/twins.json", "known.json")
    shutil.copy(TWINS / "old.s", "twins.s")
    assert check("twins.s", "--baseline", "known.json", *["--update-baseline"] * (version - 1)).exit_code == 0
    shutil.copy(TWINS / "new.s", "twins.s")
    assert states("twins.s", "known.json") == (1, {("hazard", "error"): "new"})

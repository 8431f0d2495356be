"""The commands in examples/ci, run as their hosts would run them."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.batch.support import FAULT, check, kernel, write
from tests.helpers.project import ROOT

EXAMPLES = ROOT / "examples" / "ci"


@pytest.fixture
def project(here):
    write(here / "kernels/old.s", kernel(FAULT))
    assert check("kernels", "--baseline", "isa-baseline.json", "--update-baseline").exit_code == 0
    return here


def arguments(command):
    words = shlex.split(command)
    assert words[:2] == ["analyze", "check"]
    return words[2:]


def test_the_hooks_stop_only_a_new_fault(project):
    (local,) = yaml.safe_load((EXAMPLES / "pre-commit-config.yaml").read_text())["repos"][0]["hooks"]
    (published,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    write(project / "kernels/new.s", kernel(FAULT))
    for hook in (local, published):
        for name, status in {"kernels/old.s": 0, "kernels/new.s": 1}.items():
            staged = [each for each in (name, "kernels/build.sh") if re.search(hook["files"], each)]
            assert check(*arguments(hook["entry"]), *local["args"], *staged).exit_code == status


def test_the_workflow_writes_the_file_that_it_uploads(project):
    steps = yaml.safe_load((EXAMPLES / "github-workflow.yml").read_text())["jobs"]["check"]["steps"]
    command, output = next(step["run"] for step in steps if step.get("id") == "check").split(" > ")
    write(project / "kernels/new.s", kernel(FAULT))
    result = check(*arguments(command))
    assert (result.exit_code, output) == (1, steps[-1]["with"]["sarif_file"])
    results = json.loads(result.stdout)["runs"][0]["results"]
    assert [each["baselineState"] for each in results] == ["new", "unchanged"]


def test_the_pytest_example_passes_and_can_fail(here):
    shutil.copytree(EXAMPLES, here / "ci")
    for target in ("gfx950", "gfx1201"):
        text = (ROOT / "examples/kernels" / target / "saxpy.s").read_text()
        if target == "gfx950":
            text = re.sub(r"\ts_waitcnt vmcnt.*\n", "", text).replace("v_fmac_f32", "v_mul_f32")
        write(here / "kernels" / target / "saxpy.s", text)
    command = [sys.executable, "-m", "pytest", "ci", "-rA", "-o", f"pythonpath={ROOT}"]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    verdicts = re.findall(r"^(PASSED|FAILED) \S+\[(\w+)\]", output, re.MULTILINE)
    assert verdicts == [("PASSED", "gfx1201")] * 2 + [("FAILED", "gfx950")] * 2, output

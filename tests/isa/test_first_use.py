"""With an empty cache, only the instructions in question are derived, and the answers are the same."""

import os
import pty
import random
import re
import subprocess
import sys

import pytest

import analyzer
from analyzer.check import CheckOptions
from analyzer.check.run import examine
from analyzer.isa.facts import Facts
from analyzer.isa.targets import all_targets
from analyzer.knowledge.folders import NO_OVERLAYS
from analyzer.report.instruction import describe
from tests.helpers.project import ROOT, SECONDS, sampled

EXAMPLES = sorted([*ROOT.glob("rules/checks/*/examples/*.s"), *ROOT.glob("examples/kernels/gfx1201/*.s")])


def always_in_part(monkeypatch):
    def part_for(facts, mnemonics):
        return Facts(facts.origin._replace(only=tuple(sorted(set(mnemonics)))))

    monkeypatch.setattr(Facts, "part_for", part_for)


@pytest.mark.parametrize("target", sampled([each.name for each in all_targets(NO_OVERLAYS)], 8))
def test_what_is_shown_of_an_instruction_depends_on_no_other(target, monkeypatch):
    isa = analyzer.load_isa(target)
    chosen = random.Random(target).sample(isa.mnemonics, 60)
    whole = [describe(isa, name) for name in chosen]
    always_in_part(monkeypatch)
    part = isa.about(chosen)
    assert {row[0] for row in part.database.rows("text_origin")} == set(chosen)
    assert [describe(part, name) for name in chosen] == whole


@pytest.mark.parametrize("path", sampled(EXAMPLES, 40), ids=lambda path: str(path.relative_to(ROOT)))
def test_findings_depend_only_on_the_kernels_own_instructions(path, monkeypatch):
    kernel, options = analyzer.load_kernel(path, tolerant=True), CheckOptions(notes=True)
    monkeypatch.setattr(Facts, "part_for", lambda *_: None)
    whole = examine(kernel, options)
    always_in_part(monkeypatch)
    part = examine(kernel, options)
    assert len(part.analysis.database.rows("text_origin")) < len(whole.analysis.database.rows("text_origin"))
    assert part.findings == whole.findings


def test_after_a_few_parts_the_whole_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("ISA_ANALYZER_CACHE", str(tmp_path))
    isas = [analyzer.load_isa("cdna4") for _ in range(7)]
    asked = ["s_nop", "s_nop", *isas[0].mnemonics[:5]]
    assert [isa.about([name]) is isa for isa, name in zip(isas, asked, strict=True)] == [0, 0, 0, 0, 0, 1, 1]


def test_a_users_rule_sees_every_instruction(tmp_path, monkeypatch):
    monkeypatch.setenv("ISA_ANALYZER_CACHE", str(tmp_path))
    isa = analyzer.load_isa("cdna4").with_rules(".decl mine() mine() :- writes_scc(_).")
    assert isa.about(["s_nop"]) is isa


SLOW = """
import time, click
from analyzer import cli
from analyzer.cli import heartbeat
heartbeat.QUIET_SECONDS = 0.1
def work(**_):
    while time.process_time() < START + 0.8:
        pass
    click.echo("done")
START, cli.analyze = time.process_time(), work
cli.main()
"""


def test_long_work_shows_on_a_terminal_and_leaves_nothing_behind():
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", SLOW], stdout=theirs, stderr=theirs, cwd=ROOT, timeout=SECONDS)
    assert re.fullmatch(rb"((\rworking: \d+ s *\r)+\r {12,}\r)+done\r\n", os.read(ours, 2**16))
    os.close(ours)
    os.close(theirs)

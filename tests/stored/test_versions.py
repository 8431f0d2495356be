"""What users stored with each format version. The samples are never edited: add a folder instead."""

import json
from pathlib import Path

import analyzer
from tests.helpers.project import analyze

V1 = Path(__file__).parent / "v1"


def test_rules_with_facts_from_csv():
    isa = analyzer.load_isa(rules=[V1 / "rules.dl"], facts=V1 / "cost.csv")
    assert isa.query('chained("s_subb_u32", N), dearest(T)') == [{"N": 2, "T": 16}]
    assert analyze("rules", "test", V1 / "rules.dl").stdout.startswith("2 passed")


def test_exported_facts():
    assert analyzer.load_isa(facts=V1 / "facts").query('target(T), reads_scc("s_add_co_ci_u32")') == [
        {"T": "rdna4"}
    ]


def test_overlay_baseline_and_waiver():
    assert analyzer.load_isa(overlays=[V1 / "overlay"]).query('writes_scc("s_mul_i32")') == [{}]
    options = ("--overlay", "overlay", "--baseline", "baseline.json", "--format", "json")
    findings = json.loads(analyze("check", "kernel.s", *options, cwd=V1).stdout)["findings"]
    assert [(each["line"], each["baseline"]) for each in findings] == [(3, "unchanged"), (9, "new")]

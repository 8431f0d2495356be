"""report, show, query, why, classify and xml, as users run them."""

import csv
import json
import re
import subprocess
import sys

import pytest

from analyzer import load_isa
from tests.helpers.project import ROOT, analyze

SEMANTICS = ROOT / "examples/xml/semantics.xml"


def data(*arguments, status=0, **options):
    result = analyze(*arguments, "--format", "json", **options)
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


def test_report_counts_mnemonics():
    report, isa = data("report"), load_isa()
    assert (report["isa"], report["instructions"]) == ("cdna4", len(isa.mnemonics))
    assert len(report["properties"]) == 17
    assert report["properties"]["reads_scc"] == 9
    assert sum(report["coexec"].values()) == report["instructions"]
    share = report["interpreter"]
    assert share["runs"] == len(isa.query("is_compute(I), !cannot_run(I, _)"))
    assert 0.95 < share["share"] == share["runs"] / share["compute"] < 1
    assert {"section": "properties", "name": "reads_scc", "instructions": "9", "note": ""} in csv.DictReader(
        analyze("report", "--format", "csv").stdout.splitlines()
    )


def test_report_under_compat_keeps_zeros_and_lists_what_has_no_category():
    report = data("report", "--compat")
    assert report["properties"]["uses_accvgpr"] == 0
    assert "scratch_load_dword" in report["no_category"]
    assert "derived from cdna4" in analyze("report", "--compat", "--isa", "gfx942").stdout


def test_report_of_a_semantics_file_says_what_is_unavailable():
    text = analyze("report", "--semantics", SEMANTICS).stdout
    assert "Unavailable: coexec, classes, uses_accvgpr" in text
    assert re.search(r"s_ponder +the semantics file has only a stub", text)


def test_differences():
    rows = [tuple(row.values()) for row in data("report", "--differences")["differences"]]
    assert ("s_min_i32", "property", "", "reads_scc") in rows
    assert ("scratch_load_dword", "coexec", "VMEM", "error") in rows
    assert not [row for row in rows if row[:2] == ("v_add_f32", "property")]


def test_show():
    shown = data("show", "V_CMP_EQ_U32_e32")
    assert (shown["mnemonic"], shown["coexec"], shown["origin"]) == ("v_cmp_eq_u32", "VALU", "manual")
    assert "writes_vcc" in shown["properties"]
    assert "S0.u32 == S1.u32" in shown["pseudocode"]
    assert shown["tree"]["children"][0]["kind"] == "assign"
    assert {form["form"]: form["implicit_writes"] for form in shown["forms"]} == {"e32": ["vcc"], "e64": []}


def test_show_marks_an_erratum_with_its_evidence():
    mnemonic = load_isa().query('text_origin(I, "erratum")')[0]["I"]
    note = load_isa().semantics.text(mnemonic).note
    text = analyze("show", mnemonic).stdout
    assert re.search(r"erratum.*facts/isa/pseudocode/\w+\.pseudo:\d+", text)
    assert note and note in text


def test_show_a_variant():
    assert "VCC[" in data("show", "v_cmp_eq_u32", "--variant", "e32")["bound"]
    assert data("show", "v_add_f32", "--variant", "dpp")["variant"] == "v_add_f32.e32.w64.dpp"
    assert "apply_src_mod" in data("show", "v_add_f32", "--variant", "e64", "--compat")["bound"]
    refused = analyze("show", "s_add_u32", "--variant", "e64")
    assert (refused.returncode, "it has plain.w64" in refused.stderr) == (2, True)


def test_query_formats_and_statuses():
    assert data("query", 'reads_scc(I), starts_with("s_addc", I)') == [{"I": "s_addc_u32"}]
    assert analyze("query", 'writes_scc("s_add_u32")').stdout == "true\n"
    misspelt = analyze("query", 'property("s_ad_u32", P)', "--format", "json")
    assert (misspelt.returncode, json.loads(misspelt.stdout)) == (0, [])
    assert "did you mean s_add_u32" in misspelt.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("query", "writes_scc(I"), "<query>:1:13"),
        (("query", "writes_scc(I)", "--isa", "rnda4"), "did you mean"),
        (("query", "writes_scc(I)", "--rules", "absent.dl"), "absent.dl: cannot read"),
        (("why", "writes_scc(I), reads_scc(I)"), "atom"),
        (("show", "v_addd_f32"), "did you mean v_add_f32"),
        (("classify", "s_halve_u32", "--semantics", SEMANTICS), "needs forms"),
        (("xml", "s_nop", "-o", "absent/out.xml"), "cannot write"),
    ],
)
def test_bad_input(arguments, message):
    result = analyze(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_why_cites_rules_and_reaches_the_pseudocode():
    result = analyze("why", 'writes_scc("S_ADD_U32")')
    assert result.returncode == 0
    assert "SCC = " in result.stdout
    cited = re.findall(r"(\w+)\(.*\[rule (rules/isa/\w+\.dl):(\d+)\]", result.stdout)
    assert len(cited) > 2
    for relation, file, line in cited:
        assert (ROOT / file).read_text().split("\n")[int(line) - 1].startswith(f"{relation}(")


def test_why_not():
    answer = data("why", 'reads_scc("s_min_i32")', status=1)
    assert not answer["holds"]
    assert any(
        step["kind"] == "attempt" and step["file"].startswith("rules/isa/") for step in answer["steps"]
    )


def test_classify_takes_the_first_target_that_has_a_name():
    rows = data("classify", "V_RCP_F32_e64", "-", stdin="\ufeffds_load_b32\r\n\r\n s_wait_loadcnt\n")
    assert [(row["mnemonic"], row["coexec"], row["isa"]) for row in rows] == [
        ("v_rcp_f32", "VALU_Trans", "cdna4"),
        ("ds_load_b32", "LDS", "rdna3.5"),
        ("s_wait_loadcnt", "Scalar", "rdna4"),
    ]
    assert rows[0]["classes"] == ["valu", "valutrans", "vector"]


@pytest.mark.parametrize("mode", [("--isa", "cdna4"), ("--compat",)])
def test_classify_gives_every_row_before_it_fails(mode):
    assert [row["coexec"] for row in data("classify", "nonsense", "s_nop", *mode, status=2)] == [
        "error",
        "Scalar",
    ]
    allowed = data("classify", "nonsense", "--allow-unknown", *mode)
    assert (allowed[0]["coexec"], "error" in allowed[0]) == ("NotAnInstruction", False)


def test_compat_classifies_the_string_as_typed():
    rows = data("classify", "--compat", "S_NOP", "s_made_up", "", status=2)
    assert [row["coexec"] for row in rows] == ["error", "Scalar", "NotAnInstruction"]


@pytest.mark.parametrize("arguments", [("query", "variant(V, I)", "--format", "json"), ("xml",)])
def test_a_closed_pipe_is_quiet(arguments):
    command = [sys.executable, "-m", "analyzer", *arguments]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(1)
        process.stdout.close()
        assert process.stderr.read() == b""

"""Assembly, through the server."""

import pytest

import analyzer
from tests.editor.client import Refused, covered, edited
from tests.helpers.pages import save
from tests.helpers.project import ROOT

KERNEL = """\
// isa: gfx942
.include "macros.inc"
.set offset, 16
start:
    s_load_dword s2, s[0:1], offset
loop: v_mov_b32 v1, s2 // loop
    twice v1
    ds_write_b32 v0, v1 offset:offset
1:  s_cbranch_scc1 1b
    s_cbranch_vccz loop
    s_endpgm
"""
MACROS = ".macro twice reg\n    v_add_u32 \\reg, \\reg, \\reg\n.endm\n"


@pytest.fixture
def kernel(client):
    save(client.folder / "macros.inc", MACROS)
    return client.check("k.s", KERNEL)


def test_a_finding_has_its_span_and_cause(kernel):
    (wait,) = [each for each in kernel if each["code"] == "wait-missing"]
    assert covered(KERNEL, wait["range"]) == "v_mov_b32 v1, s2"
    assert covered(KERNEL, wait["relatedInformation"][0]["location"]["range"]).startswith("s_load_dword")


@pytest.mark.sweep
def test_findings_are_those_of_check(client):
    for path in sorted((ROOT / "examples/cases").glob("[lm]*/*.s")):
        shown = client.check("case.s", path.read_text())
        findings = analyzer.load_kernel(path).check()
        assert [(e["range"]["start"]["line"] + 1, e["code"]) for e in shown] == [
            (e.line, e.rule) for e in findings
        ]


def test_hover_tells_meaning_operands_properties_and_hazards(client, kernel):
    hover = client.at("hover", "k.s", "v_mov§_b32")["contents"]["value"]
    for part in ("D0.b32 = S0.b32", "| s2", "`VALU`", "a later dpp", "2 wait states"):
        assert part in hover
    assert "`lgkmcnt`" in client.at("hover", "k.s", "s_load§_dword")["contents"]["value"]
    assert "v_add_u32" in client.at("hover", "k.s", "§twice")["contents"]["value"]
    assert "offset, 16" in client.at("hover", "k.s", "offset:§offset")["contents"]["value"]
    client.send("k.s", f"{KERNEL}.if\ns_addc_u32")
    assert "`reads_scc`" in client.at("hover", "k.s", "s_addc§_u32")["contents"]["value"]


def test_labels_symbols_and_macros(client, kernel):
    for marked, name, line in (("vccz §loop", "k.s", 5), ("§twice", "macros.inc", 0), ("§1b", "k.s", 8)):
        (place,) = client.at("definition", "k.s", marked)
        assert (place["uri"], place["range"]["start"]["line"]) == (client.uri(name), line)
    renamed = edited(KERNEL, *client.at("rename", "k.s", ".set §offset", newName="at")["changes"].values())
    assert "offset:at" in renamed and renamed.count("offset") == 1
    assert len(client.at("rename", "k.s", "§twice", newName="double")["changes"]) == 2
    for name in ("v7", "start"):
        with pytest.raises(Refused):
            client.at("rename", "k.s", "§loop:", newName=name)
    assert {"twice", "v_mov_b32"} <= {each["label"] for each in client.at("completion", "k.s", "s_end§pgm")}
    assert {each["label"] for each in client.at("completion", "k.s", "vccz §loop")} == {
        "offset",
        "start",
        "loop",
    }


def test_renaming_a_kernel_takes_its_descriptor_and_metadata_along(client):
    text = (ROOT / "examples/kernels/gfx950/saxpy.s").read_text()
    client.send("k.s", text)
    renamed = edited(text, *client.at("rename", "k.s", "\n§saxpy:", newName="other")["changes"].values())
    save(client.folder / "other.s", renamed)
    assert analyzer.load_kernel(client.folder / "other.s", name="other").entry.arguments


def test_an_unsaved_include_counts(client, kernel):
    shown = client.check("macros.inc", MACROS.replace("v_add_u32", "v_add_u33"), "asm")
    assert [(each["code"], each["range"]["start"]["line"]) for each in shown] == [("unknown-instruction", 1)]
    assert "unknown-instruction" in [each["code"] for each in client.diagnostics("k.s")]


def test_a_file_that_cannot_be_checked_is_not_clean(client):
    (shown,) = client.check("untitled:1", "s_endpgm\n", "asm")
    assert "does not name its target" in shown["message"]
    client.notify("workspace/didChangeConfiguration", settings={"isaAnalyzer": {"isa": "gfx942"}})
    assert client.diagnostics("untitled:1") == []
    client.notify("workspace/didChangeConfiguration", settings=None)

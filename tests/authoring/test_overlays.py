"""One correction in an overlay shows everywhere. docs/guide/correct-the-isa.md runs the additions."""

import json
from pathlib import Path

import numpy as np
import pytest

import analyzer
from analyzer.errors import InputError
from analyzer.isa.semantics import load_semantics
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import open_knowledge
from tests.helpers.project import ROOT

SAXPY = ROOT / "examples/kernels/gfx950/saxpy.s"
ERRATA = """
@instruction v_fmac_f32
@targets cdna4 -cdna3
D0.f32 = S0.f32 * S1.f32 - D0.f32

@instruction s_mul_i32
@targets cdna4 -cdna3
D0.i32 = S0.i32 * S1.i32;
SCC = D0.i32 != 0
"""
CHAIN = "// isa: cdna4\ns_add_u32 s0, s0, s2\ns_mul_i32 s4, s4, s5\ns_addc_u32 s1, s1, s3\ns_endpgm\n"


def test_corrected_pseudocode_reaches_every_part(run, write):
    write({"mine/facts/errata.pseudo": ERRATA, "chain.s": CHAIN})
    assert analyzer.load_kernel("chain.s").check() == []
    write({"pyproject.toml": '[tool.isa-analyzer]\noverlays = ["mine"]'})

    assert "[overlay mine/facts/errata.pseudo:6]" in run("why", 'writes_scc("s_mul_i32")').stdout
    assert [finding.line for finding in analyzer.load_kernel("chain.s").check()] == [4]
    (entry,) = json.loads(run("diff", "cdna3", "cdna4", "v_fmac_f32", "--format", "json").stdout)
    assert entry["verdict"] == "changed"
    x, y = np.float32([1, 2]), np.float32([10, 20])
    analyzer.load_kernel(SAXPY).launch((1, 1, 1), (256, 1, 1), [x, y, np.float32(3), np.uint32(2)])
    assert list(y) == [-7, -14]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("@instruction s_mul_i32\nD0 = 1", "\n@instruction s_mul_*\nD0 = 2", r"b.pseudo:2: .*a.pseudo:1"),
        ("@function f(a)\nreturn a", "@function f(b)\nreturn 1", "text of f for cdna4 conflicts"),
        ("", "@instruction s_mul_i33\nD0 = 1", "b.pseudo:1: there is no instruction s_mul_i33; did you mean"),
        ("", "@instruction s_brand_new\nD0 = 1", "needs a row in facts/extra_opcodes.tsv"),
        ("", "@instruction s_mull_*\nD0 = 1", "no instruction matches"),
    ],
)
def test_pseudocode_that_would_be_lost_is_refused(write, first, second, message):
    write({"a/facts/a.pseudo": first, "b/facts/b.pseudo": second})
    with pytest.raises(InputError, match=message):
        load_semantics(find_target("cdna4"), open_knowledge(["a", "b"]))


def test_an_edit_to_a_hazard_table_keeps_what_is_derived_from_trees(write):
    header = "targets,first,first_place,second,second_place,wait,severity,source\n"
    keys = set()
    for wait in (1, 3):
        write(
            {"mine/facts/wait_states.csv": f"{header}cdna,wide_store,data,valu,written,{wait},error,a test"}
        )
        isa = analyzer.load_isa(overlays="mine")
        assert isa.query('wait_states("wide_store", _, "valu", _, Wait, _, _)') == [{"Wait": wait}]
        keys.add(isa.facts.key)
    assert keys == {analyzer.load_isa().facts.key}


def test_the_tables_of_the_checks_need_no_kernel(run):
    assert "did you mean wait_states" in run("query", "wait_stats(A)", status=2).stderr
    run("facts", "export", "out", "--relation", "wait_states")
    assert "wide_store\tdata\tvalu\twritten\t2" in Path("out/derived/wait_states.facts").read_text()


def test_queries_reach_a_kernel(run, write):
    assert "name one with --asm" in run("query", "at(P, _)", status=2).stderr
    write({"chain.s": CHAIN.replace("s_mul_i32", "s_and_b32")})
    script = 'kernel chain.s\nat_fault(L) :- finding(_, "error", P, _, _, _), line(P, L).\nat_fault(L)'
    assert run("repl", "--format", "csv", stdin=script).stdout == "L\n4\n"


@pytest.mark.parametrize("name", ["cdna4-lite", "gfx950x"])
def test_a_comment_names_a_target_that_starts_like_another(write, name):
    header = "name,aliases,base,tinygrad,family,waves,processor"
    write(
        {"o/facts/targets.csv": f"{header}\n{name},-,cdna4,-,-,-,-\n", "k.s": f"// isa: {name}\ns_endpgm\n"}
    )
    assert analyzer.load_kernel("k.s", overlays=["o"]).target.name == name

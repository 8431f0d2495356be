"""`find`, and `equiv` of code with an expression. The expected instructions are from the manuals."""

import json

import pytest
from click.testing import CliRunner

from analyzer.asm.reader import read_assembly
from analyzer.cli import analyze
from analyzer.expr import parse
from analyzer.isa.behaviours.cases import fullest
from analyzer.prove import finder
from analyzer.prove.computation import sample_text
from analyzer.prove.finder import find
from analyzer.prove.search import Search
from tests.isa.experiments import load, rows


def run(*arguments, status=0):
    result = CliRunner().invoke(analyze, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def sweep(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


def spelt(row):
    text = f"{row['mnemonic']}({','.join(row['sources'].values())}){row['modifiers']}"
    return (
        text + f">{row['result']}" * (row["result"] != "dst") + "".join(f"+{each}" for each in row["changes"])
    )


@pytest.mark.parametrize(
    ("target", "expression", "expected"),
    [
        ("cdna4", "(a << b) + c", "v_lshl_add_u32(a,b,c)"),
        ("cdna4", "a:i32 >> b", "s_ashr_i32(a,b)+scc v_ashrrev_i32(b,a)"),
        ("cdna4", "a * b", "s_mul_i32(a,b) v_mul_lo_u32(a,b)"),
        ("cdna4", "c:bool ? a : b", "s_cmov_b32(a,b,c) s_cselect_b32(a,b,c) v_cndmask_b32(b,a,c)"),
        ("cdna4", "Convert(u64, a) * Convert(u64, b) + c:u64", "v_mad_u64_u32(a,b,c)+sdst"),
        sweep("cdna4", "a * 4 + b", "s_lshl2_add_u32(a,b)+scc v_lshl_add_u32(a,2,b)"),
        sweep("cdna4", "(a >> 4) & 255", "v_bfe_u32(a,4,8)"),
        sweep("cdna4", "(a & b) ^ c", "v_bitop3_b32(a,b,c)bitop3:0x6a"),
        sweep("cdna4", "a:u64 + b:u64", "v_lshl_add_u64(a,0,b)"),
        sweep("cdna4", "p:u64 + Convert(u64, i)", "v_mad_u64_u32(i,1,p)+sdst"),
        sweep("cdna4", "a:f32 - b:f32", "v_sub_f32(a,b) v_subrev_f32(b,a)"),
        sweep(
            "cdna4",
            "MultiplyAdd(-a:f64, b:f64, c:f64)",
            "v_fma_f64(-a,b,c) v_fmac_f64(-a,b,c) v_div_fmas_f64(-a,b,c,0)",
        ),
        sweep("rdna4", "a:u64 + b:u64", "s_add_nc_u64(a,b)"),
        sweep(
            "rdna4",
            "a:i32 < b:i32",
            "s_cmp_gt_i32(b,a)>scc s_cmp_lt_i32(a,b)>scc v_cmp_gt_i32(b,a) v_cmp_lt_i32(a,b)",
        ),
        # These differ from a minimum in zeros and NaNs, and from a fused product in rounding.
        sweep("rdna4", "a:f32 < b:f32 ? a:f32 : b:f32", ""),
        sweep("cdna4", "a:f32 * b:f32 + c:f32", ""),
    ],
)
def test_what_is_found(target, expression, expected, monkeypatch):
    monkeypatch.setattr(finder, "PROOF_SECONDS", 1)
    assert set(map(spelt, find(parse(expression), load(target)))) == set(expected.split())


def test_a_negated_factor_is_proved():
    assert equiv("v_fma_f32 v0, v1, -v2, v3", "MultiplyAdd(-v2:f32, v1:f32, v3:f32)", status=0)["proved"]


def test_the_command_names_the_operands_and_the_other_changes():
    found = {row["mnemonic"]: row for row in json.loads(run("find", "x - y", "--format", "json").stdout)}
    assert found["v_subrev_u32"]["operands"] == {"x": "src1", "y": "src0"}
    assert [found[name]["changes"] for name in ("s_sub_u32", "v_sub_co_u32", "v_sub_u32")] == [
        ["scc"],
        ["sdst"],
        [],
    ]
    assert {row["verdict"] for row in found.values()} == {"proved"}
    assert "v_subrev_u32,src0=y src1=x,dst,,proved" in run("find", "x - y", "--format", "csv").stdout


def test_z3_refutes_what_samples_let_pass():
    nearly = parse("a * 7 == 0x3579bdf1 ? 0 : ~a")
    tested, proved = (Search(load("cdna4"), nearly, seconds) for seconds in (None, 5))
    variant = fullest(load("cdna4").semantics.catalog.variants("v_not_b32"))
    assert tested.match(variant, True)["verdict"] == "tested"
    assert proved.match(variant, True) is None


@pytest.mark.sweep
def test_roundabout_ways_are_listed_on_request():
    everything = set(map(spelt, find("a + b", load("cdna4"), everything=True)))
    assert everything - set(map(spelt, find("a + b", load("cdna4")))) >= {
        "v_add3_u32(a,b,0)",
        "v_xad_u32(a,0,b)",
    }


@pytest.mark.sweep
def test_a_corrected_instruction_is_found_by_what_it_now_does(tmp_path):
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts/a.pseudo").write_text(
        "@instruction v_xad_u32\n@erratum a test\nD0.u32 = S2.u32 - S0.u32 * S1.u32\n"
    )
    (row,) = json.loads(run("find", "a - b * c", "--overlay", str(tmp_path), "--format", "json").stdout)
    assert spelt(row) == "v_xad_u32(b,c,a)"


@pytest.mark.parametrize("target", ["cdna4", sweep("rdna4")])
def test_every_candidate_can_be_written_down(target):
    variants = [
        fullest(load(target).semantics.catalog.variants(name))
        for (name,) in rows(target, "is_plain_computation")
    ]
    lines = list(filter(None, map(sample_text, variants)))
    assert (
        len(read_assembly("\n".join(lines), isa=target, wave=variants[0].wave).instructions)
        == len(lines)
        > 550
    )


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("7", "is a constant"),
        ("a +", "<expression>:1:"),
        ("Exponential2(a:f32)", "cannot be evaluated"),
        ("v[0:1]", "one value"),
    ],
)
def test_what_cannot_be_looked_for(expression, cause):
    assert cause in run("find", expression, status=2).stderr


def equiv(left, right, status):
    return json.loads(run("equiv", left, right, "--format", "json", status=status).stdout)


@pytest.mark.parametrize(
    ("code", "expression", "operands"),
    [
        ("v_lshl_add_u32 v0, v1, v2, v3", "(v1 << v2) + v3", {"v1": "v1", "v2": "v2", "v3": "v3"}),
        ("v_lshl_add_u32", "c + (b << a)", {"b": "src0", "a": "src1", "c": "src2"}),
        ("v_subrev_u32", "src1 - src0", {"src0": "src0", "src1": "src1"}),
        ("s_lshl_b32 s0, s1, 2; s_add_u32 s0, s0, s2", "a * 4 + b", {"a": "s1", "b": "s2"}),
        ("v_cmp_lt_f32 vcc, s0, v1", "v1:f32 > x:f32", {"x": "s0", "v1": "v1"}),
        ("v_addc_co_u32 v0, vcc, v1, v1, vcc", "2 * v1 + vcc:bool", {"v1": "v1", "vcc": "vcc"}),
        ("s_lshl_b64 s[0:1], s[2:3], 1", "s[2:3]:u64 * 2", {"s[2:3]": "s[2:3]"}),
    ],
)
def test_code_equals_an_expression(code, expression, operands):
    for sides in ((code, expression), (expression, code)):
        report = equiv(*sides, status=0)
        assert (report["proved"], report["operands"]) == (True, operands)


@pytest.mark.parametrize(
    ("code", "expression"),
    [
        ("v_lshl_add_u32 v0, v1, v2, v3", "(v2 << v1) + v3"),
        ("v_mul_u32_u24 v0, s1, v2", "a * b"),
        ("v_not_b32 v0, v1", "v1 * 7 == 0x3579bdf1 ? 0 : ~v1"),
        ("v_add_u32 v0, v1, v2", "v1"),
        ("s_add_u32 s0, s1, s2", "a + b + c"),
        ("v_mov_b32 v0, v1", "Convert(u32, v1:u16)"),
        ("v_fma_f32", "a:f32 * b:f32 + c:f32"),
    ],
)
def test_a_difference_comes_with_values(code, expression):
    report = equiv(code, expression, status=1)
    assert report["proved"] is False
    assert report["values"][0] != report["values"][1]
    assert equiv(expression, code, status=1)["values"] == report["values"][::-1]


@pytest.mark.parametrize("code", ["ds_read_b32 v0, v1", "v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2]"])
def test_memory_and_other_lanes_are_never_proved(code):
    assert not equiv(code, "v1", status=1)["proved"]


def test_a_result_of_another_kind_is_refused():
    assert "cannot hold a Bool" in run("equiv", "v_add_u32 v0, v1, v2", "a == b", status=2).stderr


def test_a_name_that_looks_like_a_mnemonic_may_still_be_a_name():
    assert equiv("s_add_u32", "s_add_u32", status=0)["identical"]
    assert "steps" in equiv("v_offset", "a + b", status=1)

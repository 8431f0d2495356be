"""The causes of changes, their witnesses, and the part of a diff that bears on a kernel."""

import json
import re
import struct

import pytest

from analyzer.report.isa_diff import grouped
from tests.helpers.commands import analyze

# Each is a text of the overlay, with the cause that it was written to have.
PLANTED = {
    "v_add_f32": ("D0.f32 = isNAN(S0.f32) ? S1.f32 : S0.f32 + S1.f32", "NaN handling differs"),
    "v_sub_f32": (
        "D0.f32 = S0.f32 == S1.f32 && abs(S0.f32) < INF ? -0.0F : S0.f32 - S1.f32",
        "the sign of a zero differs",
    ),
    "v_mul_f32": ("D0.f32 = without_denormal(S0.f32 * S1.f32)", "denormal handling differs"),
    "v_fma_f32": ("D0.f32 = S0.f32 * S1.f32 + S2.f32", "rounding differs"),
    "v_xor_b32": ("D0.u32 = S0.u32 | S1.u32", "the results differ"),
    "s_mul_i32": ("D0.i32 = S0.i32 * S1.i32; SCC = 1'1U", "only the right writes SCC"),
    "v_or_b32": ("D0.u32 = ~(~S0.u32 & ~S1.u32)", "the texts differ, but no input that was tried shows it"),
}
KERNEL = """\
v_add_f32 v0, v1, v2
v_mul_f32_e64 v0, v1, v2 clamp
ds_read_b32 v0, v1
v_add_f16 v0, v1, v2
v_mov_b32_sdwa v0, v1 src0_sel:BYTE_1
v_mov_b32 v0, v1
v_add_f16 v3, v1, v2
s_barrier
s_endpgm
"""


def rows(*arguments):
    return {row["left"]: row for row in json.loads(analyze("diff", *arguments, "--format", "json").stdout)}


def causes(row):
    return {each["cause"]: each["witness"] for each in row["causes"]}


def single(bits):
    return struct.unpack("f", struct.pack("I", int(bits, 16)))[0]


@pytest.mark.sweep
def test_planted_changes_are_named_and_their_witnesses_are_true(tmp_path):
    (tmp_path / "facts").mkdir()
    entries = (f"@instruction {name}\n@erratum a test\n{text}\n" for name, (text, _) in PLANTED.items())
    (tmp_path / "facts/planted.pseudo").write_text("".join(entries))
    found = rows("cdna4", "cdna4", *PLANTED, "--right-overlay", tmp_path)
    assert [name for name, (_, cause) in PLANTED.items() if cause not in causes(found[name])] == []
    assert [name for name in PLANTED if len(causes(found[name])) > 1] == ["v_fma_f32"]
    witness = causes(found["v_xor_b32"])["the results differ"]
    a, b = (int(witness["inputs"][role], 16) for role in ("src0", "src1"))
    assert (witness["left"], witness["right"]) == (hex(a ^ b), hex(a | b))
    witness = causes(found["v_mul_f32"])["denormal handling differs"]
    assert 0 < abs(single(witness["left"])) < 2**-126
    assert single(witness["right"]) == 0


def test_known_changes_have_their_causes():
    expected = {
        "v_max_f32": "NaN handling differs",
        "ds_min_f32": "NaN handling differs",
        "v_cmpx_eq_u32": "only the left writes VCC",
        "buffer_load_dword": "the buffer descriptor is read differently",
        "ds_append": "only the left reads M0",
    }
    for name, row in rows("cdna4", "rdna4", *expected).items():
        ((cause, witness),) = causes(row).items()
        assert cause == expected[name]
        assert witness["left"] != witness["right"]


@pytest.mark.sweep
def test_the_listing_groups_every_change_and_cuts_nothing_short():
    text, found = analyze("diff", "cdna4", "rdna4").stdout, rows("cdna4", "rdna4")
    assert "..." not in text
    assert all(row["causes"] for row in found.values() if row["verdict"] == "changed")
    assert {name for name, row in found.items() if name and row["verdict"] != "same"} <= set(
        re.findall(r"\w+", text)
    )
    group = text.partition("changed: NaN handling differs (")[2].partition("\n\n")[0]
    assert all(part in group for part in ("v_max_f32 -> v_max_num_f32", "For example, "))
    assert "v_cmpx" not in group


@pytest.mark.sweep
def test_the_listing_shows_the_witnesses_that_running_everything_would():
    listing = analyze("diff", "cdna4", "rdna4", "--only", "changed").stdout
    everything = analyze("diff", "cdna4", "rdna4", "--only", "changed", "--format", "json").stdout
    assert listing.startswith(grouped(json.loads(everything)))


def test_full_writes_out_what_was_left_out():
    short, full = (
        analyze("diff", "cdna4", "rdna4", "ds_max_f32", *more).stdout for more in ((), ("--full",))
    )
    assert "--full writes out" in short
    assert "..." not in full
    assert set(re.findall(r"\bt\d+\b", full)) == set(re.findall(r"\b(t\d+) = ", full)) != set()


def test_only_what_bears_on_a_kernel_is_listed(tmp_path):
    (tmp_path / "k.s").write_text(KERNEL)
    found = rows("cdna4", "rdna4", "--asm", tmp_path / "k.s")
    assert {name: (row["verdict"], row["lines"], row["note"]) for name, row in found.items()} == {
        "v_mul_f32": ("same", [2], "clamp acts differently"),
        "ds_read_b32": ("renamed", [3], ""),
        "v_add_f16": ("changed", [4, 7], ""),
        "v_mov_b32": ("same", [5], "the right has no sdwa form"),
        "s_barrier": ("removed", [8], ""),
    }
    assert "  v_add_f16, lines 4, 7\n" in analyze("diff", "cdna4", "rdna4", "--asm", tmp_path / "k.s").stdout
    (tmp_path / "k.s").write_text("v_add_f32 v0, v1, v2\ns_endpgm")
    assert (
        analyze("diff", "cdna4", "rdna4", "--asm", tmp_path / "k.s").stdout
        == "each instruction of the kernel is the same\n"
    )
    (tmp_path / "k.s").write_text("v_made_up v0")
    assert analyze("diff", "cdna4", "rdna4", "--asm", tmp_path / "k.s").exit_code == 2

"""Target ids, and what `sramecc+` changes."""

import re
import shlex
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner

import analyzer
from analyzer.asm.reader import read_assembly
from analyzer.cli import analyze
from analyzer.errors import InputError
from analyzer.isa.targets import find_target
from analyzer.kernel import Kernel
from analyzer.machine.launching.waves import run_waves
from tests.helpers.project import tool

DIRECTIVE = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack+"\n'


def test_only_features_that_change_instructions_make_another_target():
    assert find_target("gfx942:xnack-") == find_target("GFX942:sramecc-") == find_target("cdna3")
    assert find_target("amdgcn-amd-amdhsa--gfx950:xnack-:sramecc+").id == "cdna4:sramecc+"
    assert find_target("cdna4:sramecc+") != find_target("cdna4")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gfx942:xnack", r"no feature 'xnack' \(known: sramecc\+, sramecc-, xnack\+, xnack-\)"),
        ("gfx1100:xnack-", "known: none"),
        ("gfx942:xnack+:xnack-", "both on and off"),
        ("gfx943:xnack+", "unknown ISA"),
    ],
)
def test_bad_ids(name, message):
    with pytest.raises(InputError, match=message):
        find_target(name)


@pytest.mark.parametrize(
    ("heading", "isa", "features"),
    [
        (DIRECTIVE, None, {"sramecc": True, "xnack": True}),
        (DIRECTIVE, "gfx942", {"sramecc": True, "xnack": True}),
        (DIRECTIVE, "gfx942:sramecc-", {"sramecc": False, "xnack": True}),
        (DIRECTIVE, "cdna3:xnack-", {"sramecc": True, "xnack": False}),
        ("// isa: gfx942:sramecc+\n", None, {"sramecc": True}),
        ("", "gfx942:xnack-", {"xnack": False}),
    ],
)
def test_the_option_overrides_the_file(heading, isa, features):
    module = read_assembly(f"{heading}s_endpgm", isa=isa)
    assert module.features == features
    assert module.target.id == "cdna3" + ":sramecc+" * features.get("sramecc", False)


def test_an_id_chooses_among_the_objects_of_a_bundle(tmp_path):
    source, bundle = tmp_path / "k.hip", tmp_path / "k.co"
    source.write_text("__attribute__((global)) void k() {}")
    targets = [f"--offload-arch=gfx942:sramecc+:xnack{sign}" for sign in "+-"]
    flags = ["--cuda-device-only", "-nogpuinc", "-nogpulib", "-c", *targets]
    subprocess.run([tool("clang-22"), *flags, source, "-o", bundle], check=True, timeout=60)
    for sign in "+-":
        module = analyzer.load_kernel(bundle, f"gfx942:xnack{sign}").module
        assert (module.target.id, module.features["xnack"]) == ("cdna3:sramecc+", sign == "+")
    with pytest.raises(InputError, match="it has gfx942:sramecc"):
        analyzer.load_kernel(bundle, "gfx942:sramecc-")


@pytest.mark.parametrize(
    ("name", "text"),
    [("my k.hip", "__attribute__((global)) void k() {}"), ("k.CL", "kernel void k() {}")],
)
def test_a_source_file_gets_the_line_that_compiles_it(tmp_path, name, text):
    source = tmp_path / name
    source.write_text(text)
    with pytest.raises(InputError) as caught:
        analyzer.load_kernel(source, "cdna3:xnack-")
    line, more = re.search(r"`clang (.*)` .* add (.*?),", str(caught.value)).groups()
    subprocess.run([tool("clang-22"), *shlex.split(f"{line} {more}")], check=True, timeout=60)
    module = analyzer.load_kernel(source.with_suffix(".s")).module
    assert (module.target.name, module.features) == ("cdna3", {"xnack": False})


@pytest.mark.parametrize(
    ("load", "kept", "cleared"),
    [
        ("global_load_ubyte_d16 v2, v0, s[0:1]", 0x77770081, 0x81),
        ("flat_load_sbyte_d16_hi v2, v[4:5]", 0xFF817777, 0xFF810000),
        ("buffer_load_sbyte_d16 v2, off, s[0:3], 0", 0x7777FF81, 0xFF81),
        ("buffer_load_short_d16 v2, off, s[0:3], 0 offset:8", 0x77770000, 0),
        ("ds_read_u16_d16_hi v2, v0", 0x82817777, 0x82810000),
        ("ds_read_u8_d16_hi v2, v0", 0x00817777, 0x00810000),
        ("buffer_load_format_d16_x v2, off, s[0:3], 0", 0x77770081, 0x81),
        ("buffer_load_format_d16_hi_x v2, off, s[0:3], 0", 0x00817777, 0x00810000),
        ("buffer_load_format_d16_xyz v[2:3], off, s[0:3], 0\nv_xor_b32 v2, v2, v3", 0x77F50002, 0x820002),
    ],
)
def test_a_load_of_half_a_register(load, kept, cleared):
    data = np.uint8([0x81, 0x82, 0x83, 0x84])
    four_unsigned_bytes = 0xFAC | 4 << 12 | 10 << 15
    start = {"s0": 4096, "s2": 4, "s3": four_unsigned_bytes, "v4": 4096, "v2": 0x77777777, "v3": 0x77777777}
    for isa, wanted in (("gfx942", kept), ("gfx942:sramecc+", cleared)):
        waves = run_waves(read_assembly(load, isa=isa), {**start, "exec": 1}, buffers={4096: data}, lds=data)
        assert waves["v2"][0, :2].tolist() == [wanted, 0x77777777]


@pytest.mark.parametrize(
    ("isa", "has_descriptor", "wanted"), [("gfx942", 1, 0), ("gfx942:sramecc-", 1, 7), ("gfx942", 0, 7)]
)
def test_a_whole_kernel_runs_with_ecc_unless_it_is_turned_off(isa, has_descriptor, wanted):
    code = """k: s_load_dwordx2 s[2:3], s[0:1], 0
        v_mov_b32 v1, 7
        global_load_short_d16_hi v1, v0, s[2:3]
        global_store_dword v0, v1, s[2:3]
        s_endpgm"""
    descriptor = """
        .amdhsa_kernel k
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 4
        .amdhsa_next_free_sgpr 4
        .amdhsa_accum_offset 4
        .end_amdhsa_kernel"""
    out = np.uint16([5, 0])
    Kernel(read_assembly(code + descriptor * has_descriptor, isa=isa)).launch(1, 1, [out])
    assert out.tolist() == [wanted, 5]


def test_queries_see_the_feature():
    question = 'uses_destination("ds_read_u16_d16", Use)'
    assert len(analyzer.load_isa("gfx942").query(question)) == 1
    assert len(analyzer.load_isa("gfx942:sramecc+").query(question)) == 0


def test_checks_see_the_feature(tmp_path):
    rules = tmp_path / "keeps.dl"
    rules.write_text(
        'check("keeps", "warning", "Keeps part of a register").\n'
        'finding("keeps", "warning", At, At, "keeps", "") :- mnemonic_at(At, I), uses_destination(I, _).'
    )
    for heading, count in (("// isa: gfx942\n", 1), (DIRECTIVE, 0)):
        kernel = Kernel(read_assembly(f"{heading}ds_read_u16_d16 v1, v0\ns_endpgm"))
        assert len(kernel.check(rules, select="keeps")) == count


@pytest.mark.parametrize(
    ("heading", "isa", "status"),
    [
        ("", "gfx942", 1),
        ("", "gfx942:sramecc+", 0),
        (DIRECTIVE, "gfx942", 0),
        (DIRECTIVE, "gfx942:sramecc-", 1),
    ],
)
def test_proofs_see_the_feature(heading, isa, status):
    sides = [f"{heading}ds_read_u16_d16 v1, v0", "ds_read_u16 v1, v0"]
    result = CliRunner().invoke(analyze, ["equiv", "--prove", "--isa", isa, *sides])
    assert result.exit_code == status, result.output

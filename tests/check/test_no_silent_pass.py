"""What was not read, not reached or not waived is said."""

import json
from pathlib import Path

import pytest

from analyzer import load_kernel
from tests.asm.support import assemble_file
from tests.asm.support import run as run_tool
from tests.batch.support import check, report, write
from tests.helpers.fixtures import in_empty_folder  # noqa: F401

LOAD = "s_load_dword s4, s[0:1], 0\n"
USE = "v_add_u32 v1, s4, v0"
FAULTY = f"{LOAD}{USE}\ns_endpgm\n"


def source(text, name="k.s"):
    return write(Path(name), f"// isa: gfx950\n{text}")


def found(*arguments):
    return [(each["line"], each["rule"]) for each in report(*arguments)[1]["findings"]]


@pytest.mark.parametrize(
    "options", [("--select", "hazard"), ("--ignore", "unknown-instruction"), ("--fail-on", "error")]
)
def test_an_unknown_instruction_fails_whatever_is_asked(options):
    result = check(source("v_odd v1\ns_endpgm\n"), *options)
    assert (result.exit_code, "1 line not read" in result.stdout) == (1, True)


def test_an_unknown_directive_is_on_its_own_line_and_no_baseline_accepts_it():
    name = source('k:\n.inlcude "a.inc"\n.laod\ns_endpgm\n')
    assert found(name, "--select", "hazard") == [(3, "unread-code"), (4, "unread-code")]
    assert len(load_kernel(name).check(select="hazard")) == 2
    assert check(name, "--baseline", "known.json", "--update-baseline").exit_code == 1
    ignored = check(name, "--ignore", "unread-code")
    assert (ignored.exit_code, "2 lines not read" in ignored.stdout) == (0, True)


@pytest.mark.parametrize("line", ["#if 0", "# if 0", "#\tifdef A", '# include "a"', "#define A 1", "#else"])
def test_a_line_for_the_preprocessor_is_no_comment(line):
    assert found(source(f"{line}\ns_endpgm\n")) == [(2, "unread-code")]
    assert "needs the C preprocessor" in check(source(f"{line}\ns_endpgm\n", "k.S")).stderr


def test_a_selection_that_leaves_no_rule_is_refused():
    result = check(source(FAULTY), "--select", "hazard", "--ignore", "hazard")
    assert (result.exit_code, "nothing would be checked" in result.stderr) == (2, True)


def test_code_that_is_not_reached_is_counted():
    name = source(f"s_endpgm\n{LOAD}{USE}\ns_nop 0\n")
    assert "2 instructions not reached" in check(name).stdout
    assert report(name)[1]["unreached"] == 2


def test_code_that_is_left_out_of_an_object_is_counted():
    text = ".type k,@function\nk: s_endpgm\nv_mov_b32 v1, 0\n.long 0xffffffff\ns_endpgm\n"
    assert report(assemble_file(source(text), "gfx950", "k.o"))[1]["unreached"] == 2


def test_included_bytes_are_code():
    Path("body.bin").write_bytes(bytes.fromhex("ffffffff 000102c0 00000000 04000268 ffffffff"))
    assert found(source('k:\n.incbin "body.bin", 4, 12\ns_endpgm\n')) == [(3, "wait-missing")]


@pytest.mark.parametrize("flag", ["-d", "-D"])
def test_code_in_any_executable_section_is_checked(flag):
    text = f'good: s_endpgm\n.section .mine,"ax"\nbad:\n{FAULTY}.section .table,"a"\n.long -1, -1\n'
    code = assemble_file(source(text), "gfx950", "k.o")
    listing = source(run_tool("llvm-objdump-22", flag, code), "k.lst")
    for name in ("k.s", code, listing):
        assert [rule for _, rule in found(name)] == ["wait-missing"]


def test_code_of_the_newer_offload_driver_is_checked():
    assemble_file(source(FAULTY), "gfx950", "k.o")
    image = "--image=file=k.o,triple=amdgcn-amd-amdhsa,arch=gfx950,kind=hip"
    run_tool("llvm-offload-binary-22", "-o", "k.bin", image, image.replace("amdgcn-amd-amdhsa", "nvptx64"))
    write(Path("tree/host.c"), "int x;")
    embed = ("-Xclang", "-fembed-offload-object=k.bin")
    run_tool("clang-22", "-c", *embed, "tree/host.c", "-o", "tree/host.o")
    assert found("tree") == found("k.bin") == [(0, "wait-missing")]
    Path("cut.bin").write_bytes(Path("k.bin").read_bytes()[:200])
    assert "cut off" in check("cut.bin").stderr


@pytest.mark.parametrize(
    ("comment", "status", "complaint"),
    [
        ("waive: wait-missing", 0, None),
        ("reads the count; waive: wait-missing (why)", 0, None),
        ("reads the count (waive: wait-missing)", 0, None),
        ("do not waive: wait-missing", 1, "waives nothing"),
        ("TODO: waive: wait-missing", 1, "waives nothing"),
        ("waive wait-missing", 1, "waives nothing"),
        ("wavie: wait-missing", 1, "waives nothing"),
        ("a wave hazard", 1, None),
        ("waived: wait-missing", 1, "waives nothing"),
        ("waive: wait-missing, hazard", 0, "the waiver of hazard is unused"),
        ("\n// waive: wait-missing", 1, "k.s:4: this waiver is unused"),
    ],
)
def test_a_waiver_that_does_nothing_is_named(comment, status, complaint):
    result = check(source(f"{LOAD}{USE} // {comment}\ns_endpgm\n"), "--format", "json")
    warnings = json.loads(result.stdout)["warnings"]
    assert (result.exit_code, len(warnings)) == (status, bool(complaint))
    assert not complaint or complaint in result.stderr


def test_a_waiver_is_not_unused_if_its_rule_did_not_run_or_one_call_needs_it():
    macro = f".macro use\n{USE} // waive: wait-missing\n.endm\n"
    name = source(f"{macro}{LOAD}use // first\ns_waitcnt 0\nuse\ns_endpgm\n")
    for options in ((), ("--select", "hazard")):
        status, data = report(name, *options)
        assert (status, data["warnings"]) == (0, [])


def test_a_block_comment_can_waive():
    assert check(source(f"{LOAD}{USE} /* waive: wait-missing */\ns_endpgm\n")).exit_code == 0
    result = check(source(f"{LOAD}/* waive: wait-missing */ {USE}\ns_endpgm\n"))
    assert (result.exit_code, "this waiver is unused" in result.stderr) == (1, True)

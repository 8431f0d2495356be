"""Holds the tables of sizes, blocks and register numbers to LLVM, and lets overlays do without them."""

import re
import subprocess

import pytest

import analyzer
from analyzer.asm.instruction.syntax_tables import syntax_tables
from analyzer.asm.model import Register
from analyzer.errors import LimitError
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import Knowledge, open_knowledge
from tests.helpers.llvm import TARGETS, assemble
from tests.helpers.project import tool


def compiled(name, lds_bytes):
    source = f"""kernel void k(global char *out) {{
        volatile local char shared[{lds_bytes}];
        *out = shared[*out];
        __asm volatile("" ::: "s20", "vcc");
    }}"""
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={find_target(name).processor}", "-nogpulib"]
    command = [tool("clang-22"), *target, "-x", "cl", "-O1", "-S", "-o", "-", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("name", TARGETS)
def test_sizes_are_those_of_clang(name):
    target, knowledge = find_target(name), Knowledge()
    lds = target.size(knowledge, "lds_bytes")
    assert f"exceeds limit ({lds})" in compiled(name, lds + 1).stderr
    sgprs = int(re.search(r"\.sgpr_count:\s+(\d+)", compiled(name, lds).stdout)[1])
    assert sgprs == 21 + target.size(knowledge, "reserved_sgprs")


@pytest.mark.parametrize("name", TARGETS)
def test_scalar_registers_have_the_numbers_that_llvm_encodes(name):
    numbers = syntax_tables(find_target(name), Knowledge()).numbers
    scalars = {each: number for each, number in numbers.items() if each.file != "v"}
    lines = assemble(name, [f"s_mov_b32 s0, {each}" for each in scalars])
    assert [line.code[0] for line in lines] == list(scalars.values())
    assert len(scalars) == 127


@pytest.mark.parametrize("name", TARGETS)
def test_counts_are_rounded_up_to_the_blocks_that_llvm_writes(name, tmp_path):
    target, path = find_target(name), tmp_path / "k.o"
    is_cdna = target.family == "cdna"
    for wave in target.waves:
        own = "accum_offset 12" if is_cdna else f"wavefront_size32 {int(wave == 32)}"
        fields = "".join(f".amdhsa_{each}\n" for each in ("next_free_vgpr 33", "next_free_sgpr 20", own))
        source = (
            f".globl k\n.type k,@function\nk: s_endpgm\n.rodata\n.amdhsa_kernel k\n{fields}.end_amdhsa_kernel"
        )
        options = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={target.processor}", f"-mattr=+wavefrontsize{wave}"]
        command = [tool("llvm-mc-22"), *options, "-filetype=obj", "-o", path]
        subprocess.run(command, input=source, text=True, check=True, timeout=60)
        found = analyzer.load_kernel(path).entry.descriptor
        counts = [found.get(each) for each in ("next_free_vgpr", "next_free_sgpr", "accum_offset")]
        assert counts == (
            [40, 32, 12] if is_cdna else [48 if name == "cdna5" else 40 if wave == 32 else 36, 106, None]
        )


def overlay(folder, **tables):
    (folder / "facts").mkdir()
    for name, rows in tables.items():
        (folder / f"facts/{name}.tsv").write_text("\n".join(row.replace(" ", "\t") for row in rows))
    return [folder]


TARGETS_HEADER = "name aliases base tinygrad family waves processor"


def test_a_target_of_a_new_family_needs_no_rows(tmp_path):
    knowledge = open_knowledge(overlay(tmp_path, targets=[TARGETS_HEADER, "udna - - rdna4 udna 32 gfx1201"]))
    assert find_target("udna", knowledge).size(knowledge, "lds_bytes") == 65536


def test_register_names_need_no_numbers(tmp_path):
    rows = [
        "targets names file first size count writable",
        "cdna ttmp ttmp 0 1 12 yes",
        "cdna s s 0 1 104 yes",
    ]
    numbers = syntax_tables(
        find_target("cdna4"), open_knowledge(overlay(tmp_path, register_names=rows))
    ).numbers
    assert (numbers[Register("ttmp", 3)], numbers[Register("s", 103)]) == (111, 103)


def test_a_target_with_more_lds_can_use_it(tmp_path):
    overlays = overlay(tmp_path, hardware_sizes=["targets quantity value", "rdna4 lds_bytes 327680"])
    (path := tmp_path.parent / "lds.s").write_text("s_endpgm")
    assert analyzer.load_kernel(path, isa="rdna4", overlays=overlays).launch(1, 1, lds=200_000).waves == 1
    with pytest.raises(LimitError, match="163,840"):
        analyzer.load_kernel(path, isa="rdna4").launch(1, 1, lds=200_000)

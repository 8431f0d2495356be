"""The hazard tables against llc's hazard pass, for every pair of sample lines and every matrix opcode."""

import re

import pytest

from analyzer.asm.reader import read_assembly
from analyzer.isa.targets import find_target
from analyzer.kernel import Kernel
from tests.check.hazard_samples import CDNA, CDNA2, CDNA4, CDNA5, RDNA2
from tests.check.test_wait_states import hazards, repaired
from tests.conformance.llvm_hazards import llvm_wait_states
from tests.helpers.compiled_kernels import SOURCES, compile_kernel
from tests.helpers.llvm import oracle_rows


def our_wait_states(name, pairs):
    """For each pair: what a strict check asks for, and whether its source says that LLVM 22 puts less."""
    text = "".join(f"{first}\n{second}\ns_endpgm\n" for first, second in pairs)
    target = find_target(name)
    text = f"// isa: {target.processor}{':xnack-' * (target.family == 'cdna')}\n{text}"
    results = [(0, False)] * len(pairs)
    for finding in Kernel(read_assembly(text)).check(select="hazard", strict=True):
        index, place = divmod(finding.position, 3)
        assert place == 1, finding
        count = sum(int(line[6:]) + 1 if line.startswith("s_nop") else 1 for line in finding.repair)
        results[index] = count, bool(re.search("LLVM 22 put|llvm-project", finding.message))
    return results


@pytest.mark.parametrize("name", ["cdna2", "cdna3", "cdna4", "cdna5", "rdna2"])
def test_every_pair_of_samples(name):
    lines = {"cdna2": CDNA2, "cdna3": CDNA, "cdna4": CDNA + CDNA4, "cdna5": CDNA5, "rdna2": RDNA2}[name]
    pairs = [(first, second) for first in lines for second in lines]
    results = zip(pairs, llvm_wait_states(name, pairs), our_wait_states(name, pairs), strict=True)
    wrong = [
        (*pair, theirs, ours)
        for pair, theirs, (ours, goes_further) in results
        if ours < theirs or (ours > theirs and not goes_further)
    ]
    assert wrong == []


@pytest.mark.parametrize("name", ["cdna2", "cdna3", "cdna4"])
def test_passes_of_every_matrix_opcode(name):
    rows = [row for row in oracle_rows(name) if row["mnemonic"].startswith(("v_mfma", "v_smfmac"))]
    pairs = [(row["asm"], "v_mov_b32_e32 v200, v0") for row in rows if "v[0:" in row["asm"]]
    assert len(pairs) == len([row for row in rows if "ld_scale" not in row["mnemonic"]]) > 25
    ours = [required for required, _ in our_wait_states(name, pairs)]
    assert dict(zip(pairs, ours, strict=True)) == dict(zip(pairs, llvm_wait_states(name, pairs), strict=True))


def test_nops_after_every_wmma_of_cdna5():
    lines = [row["asm"] for row in oracle_rows("cdna5") if row["mnemonic"].startswith(("v_wmma", "v_swmmac"))]
    users = ("v_mov_b32_e32 v210, v0", "v_wmma_f32_16x16x32_f16 v[210:217], v[0:7], v[232:239], v[210:217]")
    pairs = [(line, user) for line in lines for user in users]
    ours = [required for required, _ in our_wait_states("cdna5", pairs)]
    assert len(lines) == 65
    assert dict(zip(pairs, ours, strict=True)) == dict(
        zip(pairs, llvm_wait_states("cdna5", pairs), strict=True)
    )


@pytest.mark.parametrize("name", ["div_int", "matrix_tile"])
def test_expert_scheduling_mode(name, tmp_path):
    """clang's code is clean, and the repairs stand in for its ALU waits."""
    option = "-mllvm -amdgpu-expert-scheduling-mode"
    text = compile_kernel(SOURCES / f"{name}.cl", "gfx1201", 32, 2, tmp_path, option).read_text()
    assert hazards(text) == []
    for counter in ("va_vdst", "vm_vsrc"):
        stripped, count = re.subn(rf"s_wait_alu depctr_{counter}\(\d+\)\n", "\n", text)
        assert bool(hazards(stripped)) == bool(count)
        assert hazards(repaired(stripped)) == []

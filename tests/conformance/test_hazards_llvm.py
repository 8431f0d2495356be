"""The CDNA tables against llc's hazard pass, for every pair of sample lines and every matrix opcode."""

import pytest

from analyzer.asm.reader import read_assembly
from analyzer.kernel import Kernel
from tests.check.hazard_samples import CDNA, CDNA4
from tests.conformance.llvm_hazards import llvm_wait_states
from tests.helpers.llvm import oracle_rows


def our_wait_states(name, pairs):
    """For each pair: what errors and warnings ask for, and what they and the notes ask for."""
    text = "".join(f"{first}\n{second}\ns_endpgm\n" for first, second in pairs)
    required, disputed = [0] * len(pairs), [0] * len(pairs)
    for finding in Kernel(read_assembly(text, isa=name)).check(select=["hazard", "hazard-disputed"]):
        index, place = divmod(finding.position, 3)
        assert place == 1, finding
        count = sum(int(line.split()[1]) + 1 for line in finding.repair)
        disputed[index] = max(disputed[index], count)
        if finding.rule == "hazard":
            required[index] = count
    return zip(required, disputed, strict=True)


def only_llvm_pads(first, second):
    """LLVM takes a memory instruction's EXEC for an SGPR operand, and pads DPP after a load too."""
    is_vmem = second.startswith(("global_", "buffer_"))
    return (first.startswith("v_cmpx") and is_vmem) or (not first.startswith("v_") and "_dpp" in second)


@pytest.mark.parametrize("name", ["cdna3", "cdna4"])
def test_every_pair_of_samples(name):
    lines = CDNA + CDNA4 * (name == "cdna4")
    pairs = [(first, second) for first in lines for second in lines]
    results = zip(pairs, llvm_wait_states(name, pairs), our_wait_states(name, pairs), strict=True)
    wrong = [
        (*pair, theirs, required, disputed)
        for pair, theirs, (required, disputed) in results
        if required > theirs or (disputed < theirs and not only_llvm_pads(*pair))
    ]
    assert wrong == []


@pytest.mark.parametrize("name", ["cdna3", "cdna4"])
def test_passes_of_every_matrix_opcode(name):
    rows = [row for row in oracle_rows(name) if row["mnemonic"].startswith(("v_mfma", "v_smfmac"))]
    pairs = [(row["asm"], "v_mov_b32_e32 v200, v0") for row in rows if "v[0:" in row["asm"]]
    assert len(pairs) == len([row for row in rows if "ld_scale" not in row["mnemonic"]]) > 40
    ours = [required for required, _ in our_wait_states(name, pairs)]
    assert dict(zip(pairs, ours, strict=True)) == dict(zip(pairs, llvm_wait_states(name, pairs), strict=True))

"""An instruction runs as its pseudocode says, whatever loops, branches and functions that has."""

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.isa.semantics import load_semantics
from analyzer.knowledge.folders import Knowledge
from analyzer.machine import UnsupportedError
from analyzer.machine.launching.waves import run_waves

A, B = np.random.default_rng(0).integers(0, 2**32, (2, 2, 32), np.uint32) >> np.arange(32, dtype=np.uint32)
OLD, EXEC = 99, 0xFFFF_FFF0

FUNCTIONS = """
@function first_above(bits, least)
for i in 0 : 31 do
    if i < least then continue endif;
    if bits[i] then return i endif
endfor;
return -1
"""
TEXTS = {
    "v_and_b32": (
        "D0.u32 = 0U; for i in 0 : 31 do if S0.u32[i] then break endif; D0.u32 += i.u32 endfor",
        lambda a, b: sum(range((a & -a).bit_length() - 1 if a else 32)),
    ),
    "v_or_b32": (
        "D0.i32 = first_above(S0.u32, S1[3 : 0].i32)",
        lambda a, b: next((i for i in range(b & 15, 32) if a >> i & 1), -1),
    ),
    "v_xor_b32": (
        "declare t : 32'U[4]; t[1] = 7U; t[S0[1 : 0]] = S1.u32; D0.u32 = t[S1[1 : 0]]",
        lambda a, b: b if a & 3 == b & 3 else 7 * (b & 3 == 1),
    ),
    "v_min_u32": (
        "if S0.u32 > S1.u32 then D0[S1[3 : 0] +: 4] = 15U endif",
        lambda a, b: OLD | (a > b) * 15 << (b & 15),
    ),
    "v_max_u32": (
        "D0.u32 = 1U; for i in 1 : S0[2 : 0].i32 do D0.u32 = D0.u32 * 3U endfor",
        lambda a, b: 3 ** (a & 7),
    ),
}
REFUSED = {
    "v_min_i32": ("while S0.u32 != D0.u32 do D0.u32 += 1U endwhile", "more than 256 times"),
    "v_max_i32": ("while 1'1U do D0.u32 = 1U endwhile", "more than 20000 times"),
    "v_xnor_b32": ("M0 = S0.u32", "one for each lane"),
    "v_lshlrev_b32": ("VGPR[S0.u32][$dst] = S1.u32", "a lane of its own choice"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    overlay = tmp_path_factory.mktemp("overlay")
    path = overlay / "facts/isa/pseudocode/mine.pseudo"
    path.parent.mkdir(parents=True)
    entries = [
        f"@instruction {name}\n@erratum A test.\n{text}\n" for name, (text, _) in (TEXTS | REFUSED).items()
    ]
    path.write_text("\n".join(["@version 1", FUNCTIONS, *entries]))

    def run(mnemonic):
        module = read_assembly(f"{mnemonic} v2, v0, v1", isa="rdna4")
        semantics = load_semantics(module.target, Knowledge((overlay,)))
        return run_waves(module, {"v0": A, "v1": B, "v2": OLD, "exec": EXEC}, waves=2, semantics=semantics)[
            "v2"
        ]

    return run


@pytest.mark.parametrize("mnemonic", TEXTS)
def test_runs_as_written(run, mnemonic):
    meaning = np.vectorize(lambda a, b: TEXTS[mnemonic][1](int(a), int(b)) % 2**32)
    assert np.array_equal(run(mnemonic), np.where(EXEC >> np.arange(32) & 1, meaning(A, B), OLD))


@pytest.mark.parametrize("mnemonic", REFUSED)
def test_what_cannot_be_flattened_is_said(run, mnemonic):
    with pytest.raises(UnsupportedError, match=REFUSED[mnemonic][1]):
        run(mnemonic)

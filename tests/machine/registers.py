"""Runs instructions on arrays of values, one in each lane of as many waves as it takes."""

import numpy as np

from analyzer.asm.reader import read_assembly
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.launching.waves import run_waves


def compute(text, result, isa="cdna4", mode=DEFAULT_MODE, **inputs):
    """Each input fills the register that it is named after, and the next if it has 64 bits.

    The answer is read from v0 as `result`.
    """
    module = read_assembly(text, "test.s", isa, wave=64)
    count = max(np.size(values) for values in inputs.values())
    waves = -(-count // module.wave)
    registers = {"mode": mode}
    for name, values in inputs.items():
        bits = np.resize(values, (waves, module.wave))
        bits = bits.view(f"u{bits.itemsize}")
        for word in range(1 + (bits.itemsize == 8)):
            registers[f"v{int(name[1:]) + word}"] = (bits >> 32 * word).astype(np.uint32)
    after = run_waves(module, registers, waves=waves, lds=0, scratch=0)
    bits = after["v1"].astype(np.uint64) << 32 | after["v0"]
    return bits.astype(f"u{np.dtype(result).itemsize}").view(result).ravel()[:count]


def assert_same(got, expected):
    """Equal bits, but any NaN stands for another."""
    expected = np.asarray(expected, got.dtype)
    differs = got.view(f"u{got.itemsize}") != expected.view(f"u{got.itemsize}")
    differs &= ~(np.isnan(got) & np.isnan(expected))
    assert not differs.any(), (np.flatnonzero(differs)[:5], got[differs][:5], expected[differs][:5])

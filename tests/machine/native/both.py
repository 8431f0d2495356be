"""Runs the same thing on both back ends, and says where they differ."""

from functools import cache

import numpy as np

from analyzer.errors import InputError
from analyzer.machine.launching.in_step import InStep
from analyzer.machine.launching.waves import run_waves
from analyzer.machine.native.jit import Jit, host
from analyzer.machine.native.program import NativeProgram
from tests.helpers.random_state import EDGES

BUFFER, SIZE = 0x10_0000, 2048
# Besides the usual: denormals, the least normal numbers and their neighbours, and NaNs with payloads.
FLOAT_EDGES = [0x007FFFFF, 0x00800000, 0x00800001, 0x3F7FFFFF, 0x3F000000, 0x7F7FFFFF, 0xFFC01234, 0x7FA00001]
FLOAT_EDGES += [
    0x03FF0400,
    0x3BFF8001,
    0x7BFF7D01,
    0x00100000,
    0x7FF00000,
    0xFFF80001,
    0x477FF000,
    0x33000000,
]


@cache
def jit_for(tuned, processor):
    return Jit(tuned, processor) if processor else host(tuned)


def words(random, waves, *shape):
    """By wave: numbers near 1 in every float format, finite ones, small integers, any bits, edge cases."""
    bits = random.integers(0, 2**32, (waves, *shape), np.uint32)
    edges = random.choice(np.array(EDGES + FLOAT_EDGES, np.uint32), bits.shape)
    finite = bits & 0xBFBFBFBF | 0x01000100
    finite[random.random(bits.shape) < 0.2] &= 0x80008000
    finite |= 0x01010101 * (random.random(bits.shape) < 0.5).astype(np.uint32)
    kinds = [bits & 0x87878787 | 0x38383838, finite, bits & 0x3F, bits, edges, edges]
    return np.stack([kinds[wave * len(kinds) // waves][wave] for wave in range(waves)])


class Counting(NativeProgram):
    handed = 0

    def hand_over(self, index, setting, waves):
        self.handed += len(waves) * (index == 0)
        return super().hand_over(index, setting, waves)


def compare_waves(module, start, waves, tuned=False, processor="", **options):
    """The names of what differs afterwards, and the native program."""
    memory, programs = words(np.random.default_rng(0), 6, SIZE // 24 + 1).view(np.uint8).ravel()[:SIZE], []

    def natively(program, memory, describe, **options):
        programs.append(Counting(jit_for(tuned, processor), program, memory))
        return InStep(programs[0], describe, **options)

    def outcome(**more):
        buffer = memory.copy()
        try:
            after = run_waves(
                module,
                start,
                waves=waves,
                buffers={BUFFER: buffer},
                lds=memory,
                scratch=SIZE,
                **options,
                **more,
            )
        except InputError as error:
            return {"error": np.array(str(error))}
        registers = {name: after[name] for name in after.registers}
        return {**registers, "global": buffer, "lds": after.lds, "scratch": after.scratch}

    wanted, got = outcome(), outcome(scheduling=natively)
    return sorted(name for name in wanted | got if np.any(wanted.get(name, 0) != got.get(name, 0))), programs[
        0
    ]


def make_hot(monkeypatch):
    """All code is fused and tuned as soon as it has run, and waves are often interrupted."""
    for name, value in {"_VISITS_BEFORE_TUNING": 1, "_FUEL_FOR_THREADS": 1, "_FUEL": 3000}.items():
        monkeypatch.setattr(f"analyzer.machine.native.apart.{name}", value)


def compare_launches(kernel, grid, block, args, backend="native", **options):
    """Requires the same counts and buffers, or the same error. Gives the second run and its arguments."""

    def outcome(backend):
        copies = [each.copy() if isinstance(each, np.ndarray) else each for each in args]
        try:
            return kernel.launch(grid, block, copies, backend=backend, **options), copies
        except InputError as error:
            return f"{type(error).__name__}: {error}", []

    (wanted, before), (run, after) = outcome("numpy"), outcome(backend)
    assert run == wanted
    for number, (first, second) in enumerate(zip(before, after, strict=True)):
        assert np.asarray(first).tobytes() == np.asarray(second).tobytes(), f"argument {number}"
    return run, after

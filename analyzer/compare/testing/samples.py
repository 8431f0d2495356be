"""Boundary and random values, as bit patterns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from analyzer.machine.compile.numpy_source import RUNTIME, container
from analyzer.machine.helpers.formats import FORMATS, Format
from analyzer.machine.runtime.arrays import Value

# How each test fills the buffers. Those that are mild keep sums of floats away from overflow and
# cancellation.
MILD = ("small", "ordinary")
STYLES = (*MILD, "random", "boundary", "mixed", "ties")


def elements(
    random: np.random.Generator,
    style: str,
    bits: int,
    format: Format | None,
    count: int,
    literals: Iterable[int],
) -> Value:
    """As uint64. `literals` are the constants of the code, near which it may change its course."""
    mask = np.uint64(2**bits - 1)
    if style in ("mixed", "ties"):
        options = [elements(random, each, bits, format, count, literals) for each in STYLES[:4]]
        mixed = np.choose(random.integers(4, size=count), options)
        return mixed if style == "mixed" or not count else random.choice(mixed[:3], count)
    if style == "boundary":
        return random.choice(_boundaries(bits, format, literals), count)
    if format and style in MILD:
        numbers = random.integers(-3, 4, count) if style == "small" else random.standard_normal(count)
        return format.bits_of(format.narrowed(numbers.astype(np.float32))).astype(np.uint64)
    if style == "small":
        return random.integers(1, 17, count, np.uint64) & mask
    words = random.integers(2**64, size=count, dtype=np.uint64) & mask
    return words >> random.integers(bits, size=count, dtype=np.uint64) if style == "ordinary" else words


def _boundaries(bits: int, format: Format | None, literals: Iterable[int]) -> Value:
    sign = 1 << bits - 1
    points = [0, sign, *literals]
    if format:
        points += [1 << format.fraction_bits, format.infinity, int(format.bits_of(format.narrowed(1.0)))]
        points += [each ^ sign for each in points]
    else:
        points += [1 << power for power in (5, 6, 8, 15, 16, 24, 31, 32)]
    return np.array(sorted({(each + step) % 2**bits for each in points for step in (-1, 0, 1)}), np.uint64)


def word_samples(random: np.random.Generator, bits: int, count: int, literals: Sequence[int]) -> Value:
    """For a value that may be an integer or a float.

    Each sample has one style, so that long sums stay finite.
    """
    bits = min(bits, 64)
    styles = [(style, format) for format in (FORMATS.get(f"f{bits}"), None) for style in STYLES[:4]]
    share = count // (2 * len(styles))
    plain = [elements(random, style, bits, format, share, literals[:64]) for style, format in styles]
    return np.concatenate([*plain, random.permutation(np.concatenate(plain))]).astype(
        RUNTIME[f"u{container(bits)}"]
    )

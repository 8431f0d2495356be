"""Colliding updates give what a loop over the lanes gives."""

import numpy as np
import pytest

from analyzer.machine.runtime.atomics import Update, apply_in_turn


def add_floats(old, x):
    return (old.view(np.float32) + x).view(np.uint32)


UPDATES = {
    "subtract": Update(lambda old, x: old - x, "add"),
    "exchange": Update(lambda old, x: x, "replace"),
    "minimum": Update(np.minimum, "other"),
    "increment": Update(lambda old, x: np.where(old >= x, 0, old + 1).astype(np.uint32), "other"),
    "swap if equal": Update(lambda old, x: np.where(old == x % 8, x // 8, old), "other"),
    "float": Update(add_floats, "float_add"),
}


@pytest.mark.parametrize("name", UPDATES)
@pytest.mark.parametrize("places", [1, 7, 300, 70_000])
def test_same_as_one_lane_at_a_time(name, places):
    rng, update = np.random.default_rng(places), UPDATES[name]
    words, offsets = rng.integers(0, 8, places, np.uint32), rng.integers(0, places, 500)
    x = rng.standard_normal(500, np.float32) if name == "float" else rng.integers(0, 64, 500, np.uint32)
    wanted, seen = words.copy(), []
    for lane, offset in enumerate(offsets):
        seen.append(wanted[offset])
        wanted[offset : offset + 1] = update.function(wanted[offset : offset + 1], x[lane : lane + 1])
    assert apply_in_turn(words, offsets, update, [x]).tolist() == seen
    assert np.array_equal(words, wanted)

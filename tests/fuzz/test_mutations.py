"""A few seeded mutations for each harness. `python -m tests.fuzz` goes much further."""

import random

import pytest

from analyzer.machine import UnsupportedError
from tests.fuzz import guard
from tests.fuzz.harnesses import HARNESSES, Harness
from tests.fuzz.mutation import mutate

SLOW = {"tables": 10, "objects": 20, "checker": 15, "programs": 30, "interpreter": 40, "pseudocode": 60}


@pytest.mark.parametrize("name", HARNESSES)
def test_mutations_give_a_result_or_an_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness, chance = HARNESSES[name], random.Random(name)
    samples = harness.samples()
    harness.feed(samples[0])
    monkeypatch.setattr("analyzer.support.cache.write_atomically", lambda *_: None)
    accepted, count = 0, SLOW.get(name, 150)
    for tried in range(5 * count):
        if tried >= count and accepted:
            break
        data = mutate(chance.choice(samples), samples, chance)
        try:
            accepted += guard.feed(harness, data)
        except (Exception, guard.Hang) as error:
            raise AssertionError(f"{guard.kind_of(error)} on {data[:3000]!r}") from error
    assert accepted, "no mutation got to the end, so little was tried"


def test_a_hang_is_caught(monkeypatch):
    monkeypatch.setattr(guard, "SECONDS", 0.01)
    with pytest.raises(guard.Hang):
        guard.feed(Harness(lambda _: [None for _ in iter(int, 1) if False], list), b"")


@pytest.mark.parametrize(
    "statement",
    [
        'D0 = f32_to_f16("a")',
        'D0 = matrix_product(S0, 1, 1, S0, S0, "a", "a", S0, S0)',
        "D0 = clear_bits(S0.f16, S0.u32)",
        'barrier_signal("a")',
        "declare a : 255'F; a = S0.f32; D0 = a[S1.u32 +: 32]",
    ],
)
def test_what_the_interpreter_has_no_code_for_is_an_error(statement, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UnsupportedError):
        HARNESSES["pseudocode"].feed(f"@instruction v_add_u32\n{statement}".encode())

"""A few seeded mutations for each harness. `python -m tests.fuzz` goes much further."""

import random

import pytest

from tests.fuzz import guard
from tests.fuzz.harnesses import HARNESSES, Harness
from tests.fuzz.mutation import mutate

SLOW = {"tables": 12, "objects": 25, "checker": 25, "programs": 30, "interpreter": 40, "pseudocode": 80}


@pytest.mark.parametrize("name", HARNESSES)
def test_mutations_give_a_result_or_an_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness, chance = HARNESSES[name], random.Random(name)
    samples = harness.samples()
    harness.feed(samples[0])
    monkeypatch.setattr("analyzer.cache.write_atomically", lambda *_: None)
    accepted = 0
    for _ in range(SLOW.get(name, 150)):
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

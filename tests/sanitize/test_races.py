"""Races, held to Oclgrind's verdicts and to their definition."""

import numpy as np
import pytest

from tests.asm.support import PROCESSORS
from tests.helpers.races import FOLDER, INTERNALIZE, LAUNCHES, keywords, random_lds_kernel
from tests.machine.building import from_text, gpu_kernel

BUILDS = [
    pytest.param(processor, level, marks=[] if (processor, level) == ("gfx950", "-O2") else pytest.mark.sweep)
    for processor in PROCESSORS
    for level in ("-O0", "-O2")
]


def built(name, processor, *flags):
    return gpu_kernel(FOLDER / f"src/{name}.cl", name, processor, *INTERNALIZE, *flags)


@pytest.mark.parametrize("name", LAUNCHES)
@pytest.mark.parametrize(("processor", "level"), BUILDS)
def test_oclgrinds_verdicts(processor, level, name):
    launch = LAUNCHES[name]
    good, bad = (
        built(name, processor, level, *flags).launch(**keywords(launch), sanitize=True).findings
        for flags in ([], ["-DFAULT"])
    )
    assert good == []
    assert launch["fault"] in {each.rule for each in bad if each.severity == "error"}


def test_random_kernels_race_where_the_definition_says():
    verdicts = []
    for seed in range(60):
        text, races = random_lds_kernel(seed)
        run = from_text(text, "cdna4").launch(2, 192, lds=4096, sanitize=True)
        pairs = {tuple(sorted(((each.related or [each])[0].line, each.line))) for each in run.findings}
        # A byte remembers only its latest accesses, so one race can hide another.
        assert pairs <= races, seed
        assert bool(pairs) == bool(races), seed
        verdicts.append(bool(races))
    assert 15 < sum(verdicts) < 45


def outputs(kernel, name, **options):
    given = keywords(LAUNCHES[name])
    kernel.launch(**given, **options)
    return b"".join(each.tobytes() for each in given["args"])


@pytest.mark.parametrize("name", ["reduce_tree", "gemm_single", "softmax_reuse", "transpose_inplace"])
def test_an_order_of_waves_shows_a_race_as_wrong_numbers(name):
    good, bad = built(name, "gfx950", "-O2"), built(name, "gfx950", "-O2", "-DFAULT")
    right = outputs(good, name)
    assert outputs(good, name, shuffle=1, poison=True, late_loads=True) == right
    assert any(outputs(bad, name, shuffle=seed) != right for seed in range(4))
    assert outputs(bad, name, shuffle=7) == outputs(bad, name, shuffle=7)


def test_poison_shows_unwritten_lds_as_nans():
    kernel, launch = built("transpose_padded", "gfx950", "-O2", "-DFAULT"), LAUNCHES["transpose_padded"]
    plain, poisoned = keywords(launch), keywords(launch)
    kernel.launch(**plain)
    kernel.launch(**poisoned, poison=True)
    assert not np.isnan(plain["args"][1]).any()
    assert np.isnan(poisoned["args"][1]).any()

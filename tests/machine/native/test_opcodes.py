"""Both back ends give the same bits for every opcode on random state."""

import re
from functools import cache

import numpy as np
import pytest

from analyzer.asm.model import Register
from analyzer.asm.reader import read_assembly
from analyzer.flow.operations import word_names
from analyzer.machine.helpers.mode import DEFAULT_MODE
from tests.helpers.llvm import TARGETS, sample_line
from tests.machine.native.both import BUFFER, SIZE, compare_waves, words
from tests.machine.test_every_opcode import OPERANDS, chosen_variants

WAVES = 12
QUICK = 12  # Variants of each target.


@cache
def registers(wave, waves=WAVES):
    random = np.random.default_rng(wave)
    found = {f"{file}{number}": words(random, waves, wave) for file in "va" for number in range(192)}
    found |= {f"s{number}": words(random, waves, 1)[:, 0] for number in range(96)}
    masks = random.integers(0, 2**wave, (2, waves), np.uint64)
    masks[1, ::2], masks[1, 3] = 2**wave - 1, 0
    return found | {
        "vcc": masks[0],
        "exec": masks[1],
        "scc": np.arange(waves) % 2,
        "m0": 4 * np.arange(waves),
    }


def start_state(module, waves=WAVES):
    """Random, except that addresses lead somewhere."""
    operation, random = module.instructions[0].operation, registers(module.wave, waves)
    lanes = 16 * (np.arange(module.wave) % 24)
    addresses = {
        "addr": [lanes + BUFFER * (operation.variant.encoding in ("flat", "global")), 0],
        "sbase": [BUFFER, 0, SIZE, 0],
        "rsrc": [BUFFER, 0, 320, 0x27FAC],
        "soffset": [16],
        "saddr": [BUFFER, 0],
        "lds_addr": [lanes],
        "tile": [1, 0, BUFFER, 2**31],
        "shape": [0, 64 << 16, 4 << 16, 16 << 16, 4, 64, 0, 0],
    }
    start = {name: random[name] for name in ("scc", "vcc", "exec", "m0")}
    for part in filter(None, (operation, operation.partner)):
        for role, operand in part.operands.items():
            if isinstance(operand, Register) and operand.file in "vas":
                names = word_names(operand)
                start |= dict(zip(names, addresses.get(role, map(random.get, names)), strict=False))
    return start


def compare_variant(name, variant, mode=DEFAULT_MODE, **options):
    special = next((text for pattern, text in OPERANDS.items() if re.match(pattern, variant.name)), {})
    text = f"{sample_line(variant, name, **special)}\ns_nop 0\ns_nop 0"
    module = read_assembly(text, "test.s", name, wave=variant.wave)
    return compare_waves(module, start_state(module) | {"mode": mode}, WAVES, max_steps=9, **options)


def require_the_same(name, variants, least_share, **options):
    """`least_share` of them must have run as native code, or the comparison would say nothing."""
    found = {variant.name: compare_variant(name, variant, **options) for variant in variants}
    assert {variant: differences for variant, (differences, _) in found.items() if differences} == {}
    assert sum(program.handed < WAVES for _, program in found.values()) >= least_share * len(found)


def sample(name, count, seed):
    variants = chosen_variants(name)
    return [
        variants[each] for each in np.random.default_rng(seed).choice(len(variants), count, replace=False)
    ]


@pytest.mark.parametrize("name", TARGETS)
def test_a_sample_of_opcodes(name):
    require_the_same(name, sample(name, QUICK, 0), 0.5)


@pytest.mark.sweep
@pytest.mark.parametrize("name", TARGETS)
def test_every_opcode(name):
    require_the_same(name, chosen_variants(name), 0.8)

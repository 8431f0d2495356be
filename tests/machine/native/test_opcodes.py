"""Both back ends give the same bits for every opcode on random state."""

import platform
import re
from functools import cache

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.machine.helpers.mode import DEFAULT_MODE, mode_register
from analyzer.machine.launching.waves import run_waves
from tests.helpers.llvm import TARGETS, sample_line
from tests.helpers.project import in_sweep
from tests.machine.native.both import BUFFER, SIZE, compare_waves, words
from tests.machine.operands import operand_words
from tests.machine.test_every_opcode import OPERANDS, chosen_variants

WAVES = 12
QUICK = 8  # Variants of each target.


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
        "scale_a": [random["v0"] & 0x03030303 | 0x7C7C7C7C],
        "scale_b": [random["v1"] & 0x01010101 | 0x80808080],
        "tile": [1, 0, BUFFER, 2**31],
        "shape": [0, 64 << 16, 4 << 16, 16 << 16, 4, 64, 0, 0],
    }
    start = {name: random[name] for name in ("scc", "vcc", "exec", "m0")}
    return start | operand_words(operation, addresses, random)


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
    """Each in one of its forms, which differs between targets."""
    variants = sample(name, len(chosen_variants(name)), TARGETS.index(name))
    require_the_same(name, list({each.mnemonic: each for each in variants}.values()), 0.8)


@pytest.mark.parametrize("name", ["cdna4", "rdna4"])
def test_dense_matrix_products_are_native(name):
    dense = [each for each in chosen_variants(name) if re.match(r"v_(mfma|wmma)_(?!ld|scale)", each.mnemonic)]
    scaled = [each for each in chosen_variants(name) if each.mnemonic.startswith("v_mfma_scale")]
    require_the_same(name, dense[::8] + scaled, 1)


FLOAT_LINES = [
    *[f"v_{name}_f{bits} v4, s0, v1" for name in ("add", "sub", "mul") for bits in (16, 32)],
    *[f"v_{name} v4, v0, v1, v2" for name in ("fma_f16", "fma_f32", "div_fmas_f32", "div_fixup_f32")],
    *[f"v_{name}_f64 v[6:7], v[0:1], v[2:3]" for name in ("add", "mul")],
    *[f"v_{name}_f{bits} v4, v0" for name in ("sqrt", "rcp", "fract", "floor", "rndne") for bits in (16, 32)],
    *[f"v_cvt_{name} v4, v0" for name in ("f16_f32", "f32_f16", "i32_f32", "u32_f32", "f32_u32", "f16_i16")],
    *[
        "v_fma_f64 v[6:7], v[0:1], v[2:3], v[4:5]",
        "v_cvt_f32_f64 v4, v[0:1]",
        "v_cvt_pk_rtz_f16_f32 v4, v0, v1",
    ],
    *[
        "v_ldexp_f32 v4, v0, v1",
        "v_frexp_mant_f32 v4, v0",
        "v_frexp_exp_i32_f32 v4, v0",
        "v_cvt_f32_fp8 v4, v0",
    ],
    *["v_cmp_lt_f32 vcc_lo, v0, v1", "v_max_num_f16 v4, v0, v1", "v_mul_f32 v4, v0, v1 mul:2"],
]


def float_mode(denormals, rounding=0):
    fields = {"float_denorm_mode": denormals, "float_round_mode": rounding}
    return mode_register({f"{name}_{sizes}": fields[name] for name in fields for sizes in ("32", "16_64")})


def float_differences(lines, mode, **options):
    """A wave has one active lane, so that a lane which NumPy must do hides no others from native code."""
    found, count = {}, 1536
    random = np.random.default_rng(mode)
    start = {f"v{number}": words(random, 6, count // 6).reshape(-1, 1) for number in range(6)}
    start |= {"s0": start["v0"][:, 0], "exec": 1 << np.arange(count, dtype=np.uint64) % 32, "mode": mode}
    for line in lines:
        differences, program = compare_waves(read_assembly(line, isa="gfx1201"), start, count, **options)
        found |= {line: differences} if differences else {}
        assert program.handed < count / 2 or mode & 15, line
    return found


@pytest.mark.parametrize("denormals", [0, *in_sweep(1, 2, 3)])
def test_floats_under_each_denormal_mode(denormals):
    assert float_differences(FLOAT_LINES, float_mode(denormals)) == {}


@pytest.mark.parametrize("rounding", [3, *in_sweep(1, 2)])
def test_floats_under_each_rounding(rounding):
    assert float_differences(FLOAT_LINES[::4], float_mode(3, rounding)) == {}


@pytest.mark.parametrize("line", ["v_add_f32 v2, s0, v1", "v_mul_f32 v2, s0, v1", "v_add_f32 v2, v0, v1"])
def test_the_first_of_two_nans_is_kept(line):
    start = {"s0": 0x7F800001, "v0": np.full(32, 0x7F800001), "v1": np.full(32, 0x7FC00002)}
    module = read_assembly(line, isa="gfx1201")
    assert (run_waves(module, start)["v2"] == 0x7FC00001).all()
    assert compare_waves(module, start, 1)[0] == []


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the processor named is an x86")
def test_a_processor_without_avx_or_fma_gives_the_same_bits():
    assert float_differences(FLOAT_LINES[::5], DEFAULT_MODE, tuned=True, processor="x86-64") == {}
    matrices = [each for each in chosen_variants("rdna4") if each.mnemonic == "v_wmma_f32_16x16x16_f16"]
    require_the_same("rdna4", [matrices[0], *sample("rdna4", 6, 1)], 0.5, tuned=True, processor="x86-64")


@pytest.mark.sweep
@pytest.mark.parametrize("name", TARGETS)
def test_tuned_code_and_flushed_denormals(name):
    require_the_same(name, sample(name, 20, 2), 0.6, tuned=True, mode=float_mode(0))

"""How matrix and dot products round: against the rules in plain fractions, and against each other."""

import json
import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import analyzer
from analyzer.asm.reader import read_assembly
from analyzer.errors import InputError
from analyzer.isa.semantics import load_semantics
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import open_knowledge
from analyzer.machine.helpers.adders import read_adder
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.launching.waves import run_waves
from examples.kernels import cases
from tests.helpers.commands import analyze
from tests.machine.registers import assert_same, compute
from tests.machine.test_helpers import NEAREST, round_exactly
from tests.machine.test_matrices import FLOATS, Product

FP16_OVFL = 1 << 23


@pytest.fixture(autouse=True)
def quiet_floats():
    with np.errstate(all="ignore"):
        yield


def scattered(product, spread):
    """Fills a product with values of like size and of unlike size, with zeros and denormals among them."""
    for name, format in zip("abc", product.formats, strict=True):
        dtype, shape = product.dtype(format), getattr(product, name).shape
        info, random = ml_dtypes.finfo(dtype), product.random
        exponents = random.integers(-spread, 4, shape) * random.integers(0, 2, shape)
        values = np.ldexp(random.uniform(-2, 2, shape), exponents) * (random.random(shape) > 0.1)
        values *= np.where(random.random(shape) > 0.05, 1, float(info.smallest_normal) / 16)
        setattr(product, name, values.astype(np.float32).astype(dtype).astype(float))
    return product


def power(value, dtype):
    return Fraction(2) ** max(math.frexp(value)[1] - 1 if value else -999, int(ml_dtypes.finfo(dtype).minexp))


def cut(value, place, way=math.floor):
    return way(Fraction(value) / place) * place


def cdna3_step(a, b, c, dtypes):
    """The rule of Xie et al., with the last cut that AMD's recordings show."""
    is_8_bit, sums, tops = dtypes[0].itemsize == 1, [], []
    for ks in [slice(0, None, 2), slice(1, None, 2)] if is_8_bit else [slice(None)]:
        pairs = [(x, y) for x, y in zip(a[ks], b[ks], strict=True) if x and y]
        tops.append(
            max([power(x, dtypes[0]) * power(y, dtypes[1]) for x, y in pairs], default=Fraction(1, 2**400))
        )
        sums.append(sum(cut(x * y, tops[-1] / 2**24, math.trunc) for x, y in pairs))
    top = max(*tops, power(c, np.float32))
    total = cut(sum(cut(each, max(tops) / 2**24) for each in sums), top / 2**32)
    total += 0 if is_8_bit and power(c, np.float32) < top / 2**25 else cut(c, top / 2**24)
    total = cut(total, power(float(total), np.float32) / 2**31)
    return round_exactly(total, np.float32, NEAREST) + 0.0 if total else 0.0


@pytest.mark.parametrize(
    ("mnemonic", "step"),
    [
        ("v_mfma_f32_16x16x16_f16", 8),
        ("v_mfma_f32_4x4x4_16b_bf16", 4),
        ("v_mfma_f32_16x16x32_fp8_bf8", 16),
        ("v_smfmac_f32_16x16x32_bf16", 8),
    ],
)
def test_cdna3_follows_the_plain_rule(mnemonic, step):
    product = scattered(Product("cdna3", mnemonic), 14)
    got, dtypes = product.run(), [product.dtype(format) for format in product.formats]
    for wave, block, i, j in list(np.ndindex(got.shape))[::3]:
        a, b, total = product.a[wave, block, i], product.b[wave, block, j], product.c[wave, block, i, j]
        if product.is_sparse:
            b = b[np.arange(len(a)) // 2 * 4 + product.indices[wave, block, i]]
        for start in range(0, len(a), step):
            total = cdna3_step(a[start : start + step], b[start : start + step], total, dtypes)
        assert got[wave, block, i, j] == total
    assert (got != product.expected().astype(np.float32)).mean() > 0.02


@pytest.mark.parametrize("has_specials", [False, True])
@pytest.mark.parametrize(
    ("isa", "formats", "count"),
    [
        *[
            (isa, each, 2)
            for isa in ("rdna3", "rdna4")
            for each in ("f32_f16", "f32_bf16", "f16_f16", "bf16_bf16")
        ],
        ("rdna4", "f32_fp8_bf8", 4),
    ],
)
def test_a_step_of_wmma_is_a_dot_product(isa, formats, count, has_specials):
    """One is pseudocode, and the other the helper. The first steps are made to add only zeros of C's sign."""
    result, _, factors = formats.partition("_")
    product = scattered(Product(isa, f"v_wmma_{result}_16x16x16_{factors}", 32), 30)
    if factors == "bf16":
        product.a[0], product.b[0], product.c[0] = (
            (values[0] * 2.0**scale).astype(product.dtype(format)).astype(float)
            for values, scale, format in zip(
                (product.a, product.b, product.c), (-60, -62, -120), product.formats, strict=True
            )
        )
    for values, format in zip((product.a, product.b, product.c), product.formats, strict=True):
        if has_specials:
            picked = product.random.random(values.shape) < 0.1
            specials = product.random.choice([np.inf, -np.inf, np.nan], picked.sum())
            values[picked] = specials.astype(product.dtype(format))
    signs = np.where(np.arange(16) % 2, -1.0, 1.0)[:, None]
    product.c = np.copysign(np.where(product.c == 0, 1, product.c), signs)
    product.c[
        np.abs(product.c) < float(ml_dtypes.finfo(FLOATS[result]).smallest_normal) * (isa == "rdna3")
    ] *= np.inf
    product.a[..., :-count], product.b[..., :-count] = 0 * signs, 0
    a, b = (
        values[..., -count:].astype(product.dtype(format)).view(np.uint32)
        for values, format in zip((product.a, product.b), product.formats, strict=False)
    )
    a, b = np.broadcast_arrays(a, b.swapaxes(-1, -2))
    c = product.c.astype(FLOATS[result])
    text = f"v_dot{count}_{formats} v0, v2, v3, v4"
    dots = compute(text, FLOATS[result], isa, v2=a.ravel(), v3=b.ravel(), v4=c.ravel())
    assert_same(dots.astype(float), product.run().ravel())


def dot(text, isa, a, b, c, mode=DEFAULT_MODE):
    inputs = {f"v{number}": np.uint32(value) for number, value in enumerate((a, b, c), 2)}
    return int(compute(text.format("v0, v2, v3, v4"), np.uint32, isa, mode, **inputs)[0])


@pytest.mark.parametrize("mode", [DEFAULT_MODE, 0, 0x05, 0xFA, 0x0F])
@pytest.mark.parametrize(
    ("text", "isa", "a", "b", "c", "expected"),
    [
        ("v_dot2_f32_f16 {}", "rdna3", 0x4000_4000, 0x4200_4200, 0xC100_0000, 0x4080_0001),  # 6 + 6 - 8
        ("v_dot2_f32_f16 {}", "rdna4", 0x4000_4000, 0x4200_4200, 0xC100_0000, 0x4080_0000),
        ("v_dot2_f32_f16 {} neg_hi:[0,0,1]", "rdna4", 0x4000, 0x4200, 0xC000_0000, 0x4100_0000),
        (
            "v_dot2_f32_f16 {} neg_lo:[0,0,1] neg_hi:[0,0,1]",
            "rdna4",
            0x4000,
            0x4200,
            0xC000_0000,
            0x4080_0000,
        ),
        ("v_dot2_f32_f16 {}", "rdna4", 0x0002, 0x3C00, 0, 0x3400_0000),
        ("v_dot2_f32_f16 {}", "cdna3", 0x0002, 0x3C00, 0, 0),
        ("v_dot2_f32_f16 {}", "cdna3", 0x3C00, 0x3E00, 0x4B80_0000, 0x4B80_0001),
        ("v_dot2_f32_bf16 {}", "rdna4", 0, 0, 0x8000_0003, 0x8000_0003),
        ("v_dot2_f32_bf16 {}", "rdna3", 0, 0, 0x8000_0003, 0),
        ("v_dot2_f32_bf16 {}", "rdna4", 0x8000_8000, 0, 0x8000_0000, 0),
        ("v_dot2_f32_f16 {}", "rdna3", 0x7E00, 0, 0x7F81_2345, 0xFFC0_0A3D),
        ("v_dot2_f32_f16 {}", "rdna4", 0x7C00, 0, 0x7F81_2345, 0xFFC0_0000),
        ("v_dot2_f32_f16 {}", "rdna4", 0x7C00, 0x0001, 0x7F81_2345, 0x7FC1_2345),
        ("v_dot2_f32_f16 {}", "rdna4", 0x7C00, 0x3C00, 0xFF80_0000, 0xFFC0_0000),
        ("v_dot2_f16_f16 {}", "rdna3", 0x7E00, 0, 0, 0xFE3D),
        ("v_dot2_bf16_bf16 {}", "rdna4", 0, 0, 0x7F85, 0x7FC5),
        ("v_dot2_bf16_bf16 {}", "rdna4", 0x3F80, 0x3BE0, 0x3F80, 0x3F80),  # Seven eighths of the last place.
    ],
)
def test_dot_products_ignore_the_mode(text, isa, a, b, c, expected, mode):
    assert hex(dot(text, isa, a, b, c, mode)) == hex(expected)


@pytest.mark.parametrize(
    ("isa", "mnemonic", "factor"),
    [
        ("rdna3", "v_wmma_f16_16x16x16_f16", 2.0**10),
        ("rdna4", "v_wmma_f16_16x16x16_f16", 2.0**10),
        ("cdna3", "v_mfma_f32_16x16x16_bf16", 2.0**70),
        ("cdna4", "v_mfma_f32_16x16x4_f32", 2.0**70),
    ],
)
def test_fp16_ovfl_saturates_a_matrix(isa, mnemonic, factor):
    product = Product(isa, mnemonic)
    product.a[:], product.b[:] = -factor, factor
    assert (product.run() == -np.inf).all()
    assert (
        product.run(mode=DEFAULT_MODE | FP16_OVFL) == -np.finfo(product.dtype(product.formats[2])).max
    ).all()


def test_on_cdna3_products_that_overflow_do_not_cancel():
    product = Product("cdna3", "v_mfma_f32_16x16x16_bf16")
    product.a[..., :2], product.b[..., :2] = [2.0**64, -(2.0**64)], 2.0**64
    assert {*product.run().astype(np.float32).view(np.uint32).flat} == {0xFFC0_0000}
    product.b[..., :2] = 2.0**63
    assert np.isfinite(product.run()).all()


@pytest.mark.parametrize(("isa", "step"), [("rdna3", 2), ("rdna4", 8)])
def test_a_clamped_sum_of_integers_saturates_after_each_step(isa, step):
    product = Product(isa, "v_wmma_i32_16x16x16_iu8", 32)
    product.a[:], product.b[:], product.c[:] = 0, 1, 2**31 - 1
    product.a[..., [0, step - 1, step]] = 100, -30, -5
    assert (product.run("neg_lo:[1,1,0] clamp") == 2**31 - 6).all()


def corrected(tmp_path, accumulator):
    (tmp_path / "facts").mkdir()
    row = f'cdna3\t*\tv_mfma_*_f16\tACCUMULATOR\tany\t("{accumulator}")'
    (tmp_path / "facts" / "names.tsv").write_text(
        f"targets\tencodings\tmnemonics\tnames\tuse\tmeaning\n{row}\n"
    )
    knowledge = open_knowledge([tmp_path])
    return load_semantics(find_target("cdna3", knowledge), knowledge)


def test_an_overlay_gives_a_unit_that_adds_in_pairs(tmp_path):
    product = scattered(Product("cdna3", "v_mfma_f32_16x16x16_f16"), 10)
    got = product.run(semantics=corrected(tmp_path, "f32 step=4 pairwise flushes=f16,f32"))
    a, b = (np.where(abs(each) < 2.0**-14, 0, each).astype(np.float32) for each in (product.a, product.b))
    terms, total = a[..., None, :] * b[..., None, :, :], product.c.astype(np.float32)
    for k in range(0, 16, 4):
        total += (terms[..., k] + terms[..., k + 1]) + (terms[..., k + 2] + terms[..., k + 3])
    assert np.array_equal(got, total) and not np.array_equal(got, product.run())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f32 stpe=8", "no setting stpe.*step"),
        ("f32 step=3", "power of two"),
        ("f32 step", "power of two"),
        ("f32 step=8", "needs product_bits and sum_bits"),
        ("f32 step=8 product_bits=60", "from 1 to 44"),
        ("f32 step=2 group=4 product_bits=24 sum_bits=26", "larger than its step"),
        ("f32 step=2 product_bits=24 sum_bits=26 sum_cut=complement", "needs group=1"),
        ("f32 product_bits=24", "need a step"),
        ("f32 sum_cut=up", "one of down"),
        ("f32 saturates=1", "takes no value"),
        ("f32 flushes=f33", "lists formats"),
        ("f16 invalid_nan=0xffc00000", "NaN in f16"),
        ("f64 step=2 pairwise", "16 or 32 bits"),
        ("i32 truncates", "no setting but step"),
    ],
)
def test_a_bad_accumulator_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_adder(text)


def test_fast_matrices_round_once(tmp_path):
    case = cases.make("matrix_tile", "gfx1150")
    a, b, c, d = case.args
    a[...], b[...], c[...] = (each - 2 for each in (a, b, c))
    tiles = [each.reshape(-1, 16, 16).astype(float) for each in (a, b, c)]
    wanted = (tiles[0] @ tiles[1] + tiles[2]).reshape(d.shape)
    kernel = analyzer.load_kernel(case.asm_path)
    kernel.launch(case.grid, case.block, case.args, fast_matrices=True)
    assert np.array_equal(d, wanted)
    kernel.launch(case.grid, case.block, case.args)
    assert not np.array_equal(d, wanted) and np.allclose(d, wanted, rtol=0, atol=1e-4)

    command = ["run", case.asm_path, "--format", "json", "--fast-matrices"]
    command += [f"--{name}={','.join(map(str, getattr(case, name)))}" for name in ("grid", "block")]
    for number, array in enumerate(case.args):
        np.save(tmp_path / f"{number}.npy", array)
        command.append(f"--arg={tmp_path / f'{number}.npy'}")
    [written] = json.loads(analyze(*command).stdout)["written"]
    assert np.array_equal(np.load(written), wanted)


def test_pseudocode_can_call_a_dot_product(tmp_path):
    (tmp_path / "facts").mkdir()
    text = "@instruction v_fma_f32\n@erratum An example.\nD0.f32 = v_dot2_f32_f16(S0.b32, S1.b32, S2.f32)\n"
    (tmp_path / "facts" / "mine.pseudo").write_text(text)
    knowledge = open_knowledge([tmp_path])
    semantics = load_semantics(find_target("rdna4", knowledge), knowledge)
    module = read_assembly("v_fma_f32 v0, v1, v1, 1.0", "test.s", "rdna4")
    after = run_waves(module, {"v1": 0x4000_4200}, lds=0, semantics=semantics)
    assert after["v0"].view(np.float32)[0, 0] == 2 * 2 + 3 * 3 + 1

"""Arithmetic instructions, and the sequences that LLVM builds from them, against NumPy and exact integers."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from analyzer.machine.helpers.mode import DEFAULT_MODE
from tests.machine.registers import assert_same, compute

F16, F32, F64 = np.float16, np.float32, np.float64
WIDTHS = {"f16": F16, "f32": F32, "f64": F64}
IEEE, DX10_CLAMP, DENORMALS = 0x200, 0x100, 0xF0


@pytest.fixture(autouse=True)
def quiet_floats():
    with np.errstate(all="ignore"):
        yield


def samples(dtype, count=4096, seed=0):
    """Edge values, then random bits of which an eighth are denormal."""
    info, random = np.finfo(dtype), np.random.default_rng(seed)
    below_half = np.nextafter(dtype(0.5), dtype(0))
    edges = [0, info.smallest_subnormal, info.smallest_normal, info.max, np.inf, np.nan, below_half]
    edges = np.array([*edges, 0.25, 0.5, 1, 1.5, 2.5, 3, 2.0**info.nmant + 1], dtype)
    bits = np.frombuffer(random.bytes(count * info.bits // 8), f"u{info.bits // 8}").copy()
    bits[: count // 8] >>= random.integers(info.nexp + 1, info.bits, count // 8).astype(bits.dtype)
    return np.concatenate([edges, -edges, random.permutation(bits.view(dtype))])


def pairs(dtype, count=4096):
    first, second = samples(dtype, count, 1), samples(dtype, count, 2)
    return np.append(first[:28].repeat(28), first), np.append(np.tile(first[:28], 28), second)


def operand(number, dtype):
    return f"v[{number}:{number + 1}]" if dtype is F64 else f"v{number}"


def unary(mnemonic, values, result=None, **options):
    dtype = values.dtype.type
    text = f"{mnemonic} {operand(0, result or dtype)}, {operand(2, dtype)}"
    return compute(text, result or dtype, v2=values, **options)


DIVIDE_F32 = """
    v_div_scale_f32 v6, s[0:1], v4, v4, v2
    v_rcp_f32 v7, v6
    v_div_scale_f32 v8, vcc, v2, v4, v2
    v_fma_f32 v9, -v6, v7, 1.0
    v_fmac_f32 v7, v9, v7
    v_mul_f32 v9, v8, v7
    v_fma_f32 v10, -v6, v9, v8
    v_fmac_f32 v9, v10, v7
    v_fma_f32 v6, -v6, v9, v8
    v_div_fmas_f32 v6, v6, v7, v9
    v_div_fixup_f32 v0, v6, v4, v2
"""

DIVIDE_F64 = """
    v_div_scale_f64 v[6:7], s[0:1], v[4:5], v[4:5], v[2:3]
    v_rcp_f64 v[8:9], v[6:7]
    v_div_scale_f64 v[10:11], vcc, v[2:3], v[4:5], v[2:3]
    v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0
    v_fma_f64 v[8:9], v[8:9], v[12:13], v[8:9]
    v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0
    v_fma_f64 v[8:9], v[8:9], v[12:13], v[8:9]
    v_mul_f64 v[12:13], v[10:11], v[8:9]
    v_fma_f64 v[6:7], -v[6:7], v[12:13], v[10:11]
    v_div_fmas_f64 v[6:7], v[6:7], v[8:9], v[12:13]
    v_div_fixup_f64 v[0:1], v[6:7], v[4:5], v[2:3]
"""

SQUARE_ROOT_F32 = """
    v_mul_f32 v3, 0x4f800000, v2
    v_cmp_gt_f32 vcc, 0x0f800000, v2
    v_cndmask_b32 v2, v2, v3, vcc
    v_sqrt_f32 v3, v2
    v_add_u32 v4, -1, v3
    v_fma_f32 v5, -v4, v3, v2
    v_cmp_ge_f32 s[0:1], 0, v5
    v_add_u32 v5, 1, v3
    v_cndmask_b32 v4, v3, v4, s[0:1]
    v_fma_f32 v3, -v5, v3, v2
    v_cmp_lt_f32 s[0:1], 0, v3
    v_cndmask_b32 v3, v4, v5, s[0:1]
    v_mul_f32 v4, 0x37800000, v3
    v_cndmask_b32 v3, v3, v4, vcc
    v_mov_b32 v4, 0x260
    v_cmp_class_f32 vcc, v2, v4
    v_cndmask_b32 v0, v3, v2, vcc
"""


@pytest.mark.parametrize("isa", ["cdna4", "rdna3.5", "rdna4"])
@pytest.mark.parametrize(("text", "dtype", "count"), [(DIVIDE_F32, F32, 100_000), (DIVIDE_F64, F64, 8000)])
def test_division_is_correctly_rounded(text, dtype, count, isa):
    numerators, denominators = pairs(dtype, count)
    assert_same(compute(text, dtype, isa, v2=numerators, v4=denominators), numerators / denominators)


def test_square_root_is_correctly_rounded():
    values = samples(F32, 100_000)
    assert_same(compute(SQUARE_ROOT_F32, F32, v2=values), np.sqrt(values))


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("rndne", np.rint),
        ("ceil", np.ceil),
        ("floor", np.floor),
        ("trunc", np.trunc),
        ("frexp_mant", lambda x: np.frexp(x)[0]),
        ("fract", lambda x: np.minimum(x - np.floor(x), np.nextafter(x.dtype.type(1), x.dtype.type(0)))),
    ],
)
def test_exact_functions(name, reference, width):
    values = samples(WIDTHS[width])
    assert_same(unary(f"v_{name}_{width}", values), reference(values))


@pytest.mark.parametrize("width", WIDTHS)
def test_frexp_and_ldexp_are_cs(width):
    dtype, integer = WIDTHS[width], np.int16 if width == "f16" else np.int32
    values = samples(dtype)
    exponents = unary(f"v_frexp_exp_i{np.iinfo(integer).bits}_{width}", values, integer)
    assert_same(exponents, np.where(np.isfinite(values), np.frexp(values)[1], 0))
    limit = 3 * np.finfo(dtype).maxexp
    scales = np.random.default_rng(0).integers(-limit, limit, values.size, integer)
    text = f"v_ldexp_{width} {operand(0, dtype)}, {operand(2, dtype)}, v4"
    assert_same(compute(text, dtype, v2=values, v4=scales), np.ldexp(values, scales))


@pytest.mark.parametrize(
    ("mnemonic", "source", "result"),
    [
        ("v_cvt_i32_f32", F32, np.int32),
        ("v_cvt_u32_f32", F32, np.uint32),
        ("v_cvt_i32_f64", F64, np.int32),
        ("v_cvt_u32_f64", F64, np.uint32),
        ("v_cvt_i16_f16", F16, np.int16),
        ("v_cvt_u16_f16", F16, np.uint16),
    ],
)
def test_conversion_to_an_integer_truncates_and_saturates(mnemonic, source, result):
    values, limits = samples(source, 512), np.iinfo(result)
    expected = [0 if x != x else int(min(max(x, limits.min), limits.max)) for x in values.tolist()]
    assert unary(mnemonic, values, result).tolist() == expected


@pytest.mark.parametrize(
    ("result", "source"), [("f16", "f32"), ("f32", "f16"), ("f32", "f64"), ("f64", "f32")]
)
def test_conversion_between_floats(result, source):
    values = samples(WIDTHS[source])
    assert_same(unary(f"v_cvt_{result}_{source}", values, WIDTHS[result]), values.astype(WIDTHS[result]))


def test_packing_conversions_have_their_own_rounding():
    values, upwards = np.array([1 + 2**-10 * 0.75, -1e9, 1 + 2**-12], F32), DEFAULT_MODE | 0b0101
    results = {
        name: compute(f"v_cvt_{name}_f16_f32 v0, v2, v2", F16, mode=upwards, v2=values).tolist()
        for name in ("pkrtz", "pk")
    }
    assert results == {"pkrtz": [1, -65504, 1], "pk": [1 + 2**-10, -np.inf, 1]}
    assert unary("v_cvt_f16_f32", values, F16, mode=upwards).tolist() == [1 + 2**-10, -65504, 1 + 2**-10]
    values = samples(F32)
    brains = compute("v_cvt_pk_bf16_f32 v0, v2, v2", ml_dtypes.bfloat16, v2=values)
    assert_same(brains, values.astype(ml_dtypes.bfloat16))


@pytest.mark.parametrize(
    ("isa", "name", "dtype"),
    [
        ("cdna4", "fp8", ml_dtypes.float8_e4m3fn),
        ("rdna4", "bf8", ml_dtypes.float8_e5m2),
        ("cdna3", "fp8", ml_dtypes.float8_e4m3fnuz),
        ("cdna3", "bf8", ml_dtypes.float8_e5m2fnuz),
    ],
)
def test_each_target_has_its_own_8_bit_formats(isa, name, dtype):
    codes = np.arange(256, dtype=np.uint8)
    values = codes.view(dtype).astype(F32)
    assert_same(unary(f"v_cvt_f32_{name}", codes, F32, isa=isa), values)
    known = ~np.isnan(values)
    packed = compute(f"v_cvt_pk_{name}_f32 v0, v2, v2", np.uint8, isa, v2=values[known])
    assert packed.tolist() == codes[known].tolist()


@pytest.mark.parametrize(
    ("text", "isa", "expected"),
    [
        ("v_cvt_pk_fp8_f32 v0, v2, v3 op_sel:[0,0,1]", "cdna4", 0x403A_BEEF),
        ("v_cvt_sr_fp8_f32 v0, v2, v4 op_sel:[0,0,1,0]", "cdna4", 0xDEAD_3BEF),
        ("v_cvt_sr_fp8_f32 v0, v2, v5 byte_sel:2", "rdna4", 0xDE3A_BEEF),
        ("v_cvt_sr_bf16_f32 v0, v2, v4 op_sel:[0,0,1]", "cdna4", 0x3FA7_BEEF),
        ("v_cvt_sr_f16_f32 v0, v2, v5", "cdna4", 0xDEAD_3D33),
        ("v_cvt_scalef32_pk_fp8_f32 v0, v2, v3, v3", "cdna4", 0xDEAD_3832),
        ("v_cvt_scalef32_pk_fp4_f32 v0, v2, v3, 0.5 op_sel:[0,0,0,1]", "cdna4", 0xDE65_BEEF),
        ("v_cvt_scalef32_f16_fp8 v0, v3, v3 op_sel:[1,1,1]", "cdna4", 0x4400_BEEF),
        ("v_cvt_scalef32_f32_bf8 v0, v3, 4.0 op_sel:[1,1,0]", "cdna4", 0x4100_0000),
        ("v_cvt_f32_fp8 v0, v3 byte_sel:3", "rdna4", 0x4000_0000),
        ("v_cvt_f32_fp8_sdwa v0, v3 src0_sel:BYTE_3", "cdna4", 0x4000_0000),
        ("v_cvt_pk_u8_f32 v0, v2, 1, v0", "cdna4", 0xDEAD_01EF),
        ("v_cvt_off_f32_i4 v0, v4", "cdna4", 0xBD80_0000),
        ("v_fma_mixlo_f16 v0, v2, v3, v3 clamp", "cdna4", 0xDEAD_3C00),
        ("v_fma_mixhi_f16 v0, -v3, v3, |v5| op_sel:[1,0,0] op_sel_hi:[1,0,0]", "rdna4", 0xC400_BEEF),
    ],
)
def test_part_of_a_register_is_chosen_and_the_rest_kept(text, isa, expected):
    inputs = {"v0": np.uint32(0xDEADBEEF), "v2": F32(1.3), "v3": F32(2), "v4": np.uint32(0xFFFFFFFF)}
    assert hex(compute(text, np.uint32, isa, **inputs)[0]) == hex(expected)


def test_32_values_pass_through_6_bits():
    values = np.arange(64, dtype=np.uint8).view(ml_dtypes.float6_e2m3fn).astype(F32) * 2
    inputs = {f"v{32 + number}": np.roll(values, number) for number in range(32)}
    text = """
        v_cvt_scalef32_2xpk16_fp6_f32 v[8:13], v[32:47], v[48:63], 2.0
        v_cvt_scalef32_pk32_f32_fp6 v[64:95], v[8:13], 2.0
        v_mov_b32 v0, v75
    """
    assert_same(compute(text, F32, **inputs), inputs["v53"])  # The two sources alternate.


def test_mixed_precision_is_fused_on_every_target():
    x = F32(1 + 2**-12)
    for isa in ("cdna3", "rdna3"):
        assert compute("v_fma_mix_f32 v0, v2, v2, -v4", F32, isa, v2=x, v4=x * x)[0] == 2**-24


@pytest.mark.parametrize("name", ["min", "max"])
@pytest.mark.parametrize(
    ("form", "isa", "keeps_nan"),
    [
        ("v_{}_f32 v0, v2, v4", "cdna4", False),
        ("v_{}_f32 v0, v2, v4", "rdna3", False),
        ("v_{}_num_f32 v0, v2, v4", "rdna4", False),
        ("v_{}imum_f32 v0, v2, v4", "rdna4", True),
        ("v_{}imum3_f32 v0, v2, v4, v4", "cdna4", True),
    ],
)
def test_minimum_and_maximum(name, form, isa, keeps_nan):
    a, b = (np.where(np.isnan(x), F32("nan"), x) for x in pairs(F32))
    expected = getattr(np, f"{name}imum" if keeps_nan else f"f{name}")(a, b)
    signs = (np.logical_or if name == "min" else np.logical_and)(np.signbit(a), np.signbit(b))
    expected = np.where((a == 0) & (b == 0), np.where(signs, -0.0, 0.0), expected)
    assert_same(compute(form.format(name), F32, isa, v2=a, v4=b), expected)


def test_a_signalling_nan_wins_only_in_ieee_mode():
    inputs = {"v2": np.uint32(0x7F800001), "v4": F32(1)}
    assert compute("v_max_f32 v0, v2, v4", np.uint32, **inputs)[0] == 0x7FC00001
    assert compute("v_max_f32 v0, v2, v4", F32, mode=DEFAULT_MODE & ~IEEE, **inputs)[0] == 1


@pytest.mark.parametrize("mode", [DEFAULT_MODE, DEFAULT_MODE & ~DENORMALS])
@pytest.mark.parametrize("width", WIDTHS)
def test_classes(width, mode):
    dtype = WIDTHS[width]
    sizes = np.array([0, np.finfo(dtype).smallest_subnormal, 1, np.inf], dtype)
    signalling = (sizes[3:].view(f"u{sizes.itemsize}") + 1).view(dtype)
    values = np.concatenate([signalling, np.array([np.nan], dtype), -sizes[::-1], sizes])
    text = f"v_cmp_class_{width} vcc, {operand(2, dtype)}, v4\nv_cndmask_b32 v0, 0, 1, vcc"
    masks = np.tile(1 << np.arange(10, dtype=np.uint32), 10)
    assert_same(compute(text, np.uint32, mode=mode, v2=values.repeat(10), v4=masks), np.eye(10).ravel())


@pytest.mark.parametrize(
    ("mnemonic", "examples"),
    [
        ("v_sin_f32", {-np.inf: np.nan, -3.4028235e38: 0.0, -0.0: -0.0, 0.25: 1, 1000.5: 0.0, -1000.25: -1}),
        ("v_cos_f32", {np.inf: np.nan, -3.4028235e38: 1, 0.25: 0.0, 1000.5: -1}),
        ("v_exp_f32", {-np.inf: 0.0, -0.0: 1, -127: 0.0, 10: 1024}),
        ("v_log_f32", {-1: np.nan, -0.0: -np.inf, 1e-40: -np.inf, 8: 3}),
        ("v_rcp_f32", {-np.inf: -0.0, -2: -0.5, 1e-40: np.inf, 3e38: 0.0}),
        ("v_rsq_f32", {-0.0: -np.inf, 4: 0.5, 1e-40: np.inf}),
    ],
)
def test_transcendentals_at_their_edges(mnemonic, examples):
    assert_same(unary(mnemonic, np.array(list(examples), F32)), list(examples.values()))


def two_over_pi(bits):
    """By the Bailey-Borwein-Plouffe series."""
    terms = ((4, 1), (-2, 4), (-1, 5), (-1, 6))
    pi = sum((a << bits >> 4 * k) // (8 * k + b) for k in range(bits // 4) for a, b in terms)
    return Fraction(2 << bits, pi)


@pytest.mark.parametrize("exponent", [0, 54, 55, 400, 944, 945, 1023])
def test_trig_preop_gives_successive_pieces_of_two_over_pi(exponent):
    text = "v_trig_preop_f64 v[0:1], v[2:3], v4"
    pieces = compute(text, F64, v2=F64(2.0**exponent), v4=np.arange(3, dtype=np.uint32))
    total = sum(map(Fraction, pieces.tolist())) / (2**128 if exponent >= 945 else 1)
    skipped = max(exponent - 54, 0)
    error = two_over_pi(1400) * 2**skipped % 1 - total * 2**skipped
    assert 0 <= error < Fraction(1, 2 ** min(159, 1074 - skipped + 128 * (exponent >= 945)))


@pytest.mark.parametrize(("name", "wide", "narrow"), [("u64_u32", "u8", "u4"), ("i64_i32", "i8", "i4")])
def test_wide_multiply_add_has_a_65th_bit(name, wide, narrow):
    random = np.random.default_rng(0)
    a, b, c = (np.frombuffer(random.bytes(512 * int(kind[1])), kind) for kind in (narrow, narrow, wide))
    exact = [x * y + z for x, y, z in zip(a.tolist(), b.tolist(), c.tolist(), strict=True)]
    text, inputs = f"v_mad_{name} v[0:1], vcc, v2, v3, v[4:5]", {"v2": a, "v3": b, "v4": c}
    limits = np.iinfo(wide)
    assert compute(text, np.uint64, **inputs).tolist() == [x % 2**64 for x in exact]
    assert compute(f"{text} clamp", wide, **inputs).tolist() == [
        min(max(x, limits.min), limits.max) for x in exact
    ]
    carries = compute(f"{text}\nv_cndmask_b32 v0, 0, 1, vcc", np.uint32, **inputs)
    assert carries.tolist() == [x >> 64 & 1 for x in exact]


@pytest.mark.parametrize("table", [0x00, 0x96, 0xCA, 0x1B, 0xFF])
def test_bitop3_applies_its_truth_table(table):
    inputs = {"v2": np.uint32(0xF0), "v3": np.uint32(0xCC), "v4": np.uint32(0xAA)}
    for bits in (16, 32):
        assert compute(f"v_bitop3_b{bits} v0, v2, v3, v4 bitop3:{table}", np.uint8, **inputs)[0] == table


@pytest.mark.parametrize(
    ("isa", "mode", "expected"),
    [("cdna4", 0, 16), ("cdna4", IEEE, 4), ("rdna3", DENORMALS, 4), ("rdna4", DENORMALS, 16)],
)
def test_omod_depends_on_the_mode_before_rdna4(isa, mode, expected):
    assert compute("v_add_f32 v0, v2, 1.0 mul:4", F32, isa, mode, v2=F32(3))[0] == expected


@pytest.mark.parametrize(
    ("isa", "mode", "nan"), [("cdna4", DX10_CLAMP, 0), ("cdna4", 0, np.nan), ("rdna4", 0, 0)]
)
def test_clamp(isa, mode, nan):
    values = np.array([-3, 0.5, 7, np.nan], F32)
    assert_same(compute("v_mul_f32 v0, v2, 1.0 clamp", F32, isa, mode, v2=values), [0, 0.5, 1, nan])


def bits_of(text, isa, mode, *sources, result=np.uint32):
    inputs = {f"v{number}": np.uint32(value) for number, value in enumerate(sources, 2)}
    return hex(compute(text, result, isa, mode, **inputs)[0])


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("v_mul_f32 v0, v2, 1.0 div:2", 0x80FF_FFFF, 0x8000_0000),
        ("v_mul_f32 v0, v2, 1.0 div:2", 0x8100_0000, 0x8080_0000),
        ("v_mul_f32 v0, v2, 1.0 mul:4", 0x807F_FFFF, 0),
        ("v_mul_f32 v0, v2, 1.0 mul:2", 0x8000_0000, 0),
    ],
)
def test_omod_drops_the_sign_only_of_what_was_already_too_small(text, source, expected):
    assert bits_of(text, "rdna4", DEFAULT_MODE, source) == hex(expected)


@pytest.mark.parametrize(
    ("text", "a", "b", "flushed", "kept"),
    [
        ("v_mul_f32 v0, v2, v3", 0x8100_0000, 0x3EFF_FFFF, 0x8000_0000, 0x8080_0000),
        ("v_fma_f32 v0, v2, v3, 0", 0x0100_0000, 0x3EFF_FFFF, 0, 0x0080_0000),
        ("v_mul_f32 v0, v2, v3", 0x0080_0001, 0x3F7F_FFFE, 0x0080_0000, 0x0080_0000),
        ("v_mul_f16 v0, v2, v3", 0x0800, 0x37FF, 0, 0x0400),
        ("v_fma_dx9_zero_f32 v0, v2, v3, 0", 0x0100_0000, 0x3EFF_FFFF, 0, 0),
        ("v_fmac_dx9_zero_f32 v0, v2, v3", 0x0000_0002, 0x7F80_0000, 0, 0),
    ],
)
def test_a_result_is_flushed_unless_it_rounds_to_a_normal_at_full_precision(text, a, b, flushed, kept):
    assert [bits_of(text, "rdna3", mode, a, b) for mode in (0, DENORMALS)] == [hex(flushed), hex(kept)]


@pytest.mark.parametrize("mode", [DEFAULT_MODE, IEEE, DEFAULT_MODE | 0xF])
@pytest.mark.parametrize(
    ("text", "sources", "expected"),
    [
        ("v_fma_f32 v0, v2, v3, v4", (0x7F80_0001, 0xFFC0_0002, 0x7FC0_0003), 0x7FC0_0001),
        ("v_fma_f32 v0, v2, v3, v4", (0, 0xFFC0_0002, 0x7F80_0003), 0xFFC0_0002),
        ("v_fma_f32 v0, v2, v3, v4", (0, 0x7F80_0000, 0x7FC0_0003), 0xFFC0_0000),
        ("v_fma_f16 v0, v2, v3, v4", (0x3C00, 0x7C00, 0x7C03), 0x7E03),
        ("v_add_f16 v0, v2, v3", (0x7E01, 0xFE02), 0x7E01),
        ("v_mul_f16 v0, v2, v3", (0x7C00, 0), 0xFE00),
        ("v_sub_f32 v0, v2, v3", (0x7F80_0000, 0x7F80_0000), 0xFFC0_0000),
        ("v_log_f32 v0, v2", (0xBF80_0000,), 0xFFC0_0000),
        ("v_log_f16 v0, v2", (0xBC00,), 0xFE00),
        ("v_cos_f32 v0, v2", (0xFF80_0005,), 0xFFC0_0005),
        ("v_sin_f16 v0, v2", (0x7C00,), 0xFE00),
    ],
)
def test_the_first_nan_passes_and_a_new_one_is_negative(text, sources, expected, mode):
    assert bits_of(text, "rdna4", mode, *sources) == hex(expected)


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [("rcp", 0x8000, 0xFBFF), ("log", 0, 0xFBFF), ("exp", 0x7BFF, 0x7BFF), ("log", 0x7C00, 0x7C00)],
)
def test_under_fp16_ovfl_only_an_infinity_gives_one(name, source, expected):
    assert bits_of(f"v_{name}_f16 v0, v2", "rdna4", DEFAULT_MODE | 1 << 23, source) == hex(expected)


TRUE_VALUES = {
    "exp": np.exp2,
    "log": np.log2,
    "rcp": np.reciprocal,
    "rsq": lambda x: x**-0.5,
    "sqrt": np.sqrt,
    "sin": lambda x: np.sin(2 * np.pi * x),
    "cos": lambda x: np.cos(2 * np.pi * x),
}


@pytest.mark.parametrize("width", ["f16", "f32"])
@pytest.mark.parametrize("name", TRUE_VALUES)
def test_transcendentals_are_near_the_truth_in_every_rounding_mode(name, width):
    values = np.random.default_rng(0).uniform(0.008, 3, 500).astype(WIDTHS[width])
    got, true = unary(f"v_{name}_{width}", values), TRUE_VALUES[name](values.astype(F64))
    places = 0.5 if width == "f16" else 7 if name in ("sin", "cos") else 1
    slack = 3e-9 if name in ("sin", "cos") else 0  # For the bits of the angle that are cut off.
    assert (np.abs(got - true) <= places * np.spacing(np.abs(got)).astype(F64) + slack).all()
    for rounding in (5, 10, 15):
        assert_same(unary(f"v_{name}_{width}", values[:64], mode=DEFAULT_MODE | rounding), got[:64])

"""The numeric helpers against exact rational arithmetic and ml_dtypes."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from analyzer.errors import InputError
from analyzer.isa.semantics import load_semantics
from analyzer.isa.targets import find_target
from analyzer.machine.helpers import FloatMode, dtype_of, implementation
from analyzer.machine.helpers.layouts import read_layout
from analyzer.machine.helpers.mode import DEFAULT_MODE, mode_fields, mode_register
from analyzer.terms import floats
from analyzer.trees.dialect import named_type
from analyzer.trees.nodes import Kind

KEEP_DENORMALS = 0xF0
SATURATE = 1 << 23
NEAREST, UP, DOWN, ZERO = range(4)


@pytest.fixture(autouse=True)
def quiet_floats():
    with np.errstate(all="ignore"):
        yield


def call(name, signature, *arguments, mode=KEEP_DENORMALS):
    *types, result = map(named_type, signature.split())
    values = [np.asarray(value, dtype_of(type)) for value, type in zip(arguments, types, strict=True)]
    answer = implementation(name, tuple(types), result, FloatMode.of(mode))(*values)
    assert answer.dtype == dtype_of(result)
    return answer


def round_exactly(exact, dtype, rounding):
    info = ml_dtypes.finfo(dtype)
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > size
    step = Fraction(2) ** (max(exponent, int(info.minexp)) - int(info.nmant))
    result = (round, math.ceil, math.floor, math.trunc)[rounding](exact / step) * step
    sign = -1.0 if exact < 0 else 1.0
    if abs(result) <= Fraction(float(info.max)):
        return math.copysign(float(result), sign)
    is_outwards = rounding in (NEAREST, UP if exact > 0 else DOWN)
    return sign * (math.inf if is_outwards else float(info.max))


def finite_floats(random, dtype, count):
    """Any bits, then values of like size with short fractions, which make ties and cancellations."""
    wild = np.frombuffer(random.bytes(count * np.dtype(dtype).itemsize), dtype)
    fraction = int(ml_dtypes.finfo(dtype).nmant)
    short = (1 + 2.0 ** -random.integers(1, fraction + 1, count)) * random.choice([-1, 1], count)
    scales = random.choice([0, 0, 0, 1, -fraction - 1, -fraction, np.finfo(dtype).minexp // 2 - 3], count)
    values = np.concatenate([wild, np.ldexp(short, scales).astype(dtype)])
    return np.where(np.isfinite(values) & (values != 0), values, 1).astype(dtype)


@pytest.mark.parametrize("rounding", range(4))
@pytest.mark.parametrize("name", ["f16", "f32", "f64"])
def test_arithmetic_rounds_once(name, rounding):
    random, dtype = np.random.default_rng(rounding), dtype_of(named_type(name))
    a, b, c = (finite_floats(random, dtype, 300) for _ in range(3))
    c[-50:] = -(a * b)[-50:]
    scales = random.integers(-40, 40, a.size) * (dtype.itemsize // 2) ** 2
    mode = KEEP_DENORMALS | rounding * 5
    results = [
        (call(Kind.FMA, f"{name} " * 4, a, b, c, mode=mode), lambda x, y, z, n: x * y + z),
        (call(Kind.MUL, f"{name} " * 3, a, b, mode=mode), lambda x, y, z, n: x * y),
        (call(Kind.SUB, f"{name} " * 3, a, b, mode=mode), lambda x, y, z, n: x - y),
        (call(Kind.LDEXP, f"{name} i32 {name}", a, scales, mode=mode), lambda x, y, z, n: x * 2**n),
        (
            call("scaled_fma", f"{name} " * 3 + f"i32 {name}", a, b, c, scales, mode=mode),
            lambda x, y, z, n: (x * y + z) * 2**n,
        ),
    ]
    cases = [list(map(Fraction, case)) for case in zip(*(x.tolist() for x in (a, b, c, scales)), strict=True)]
    for got, formula in results:
        exact = [formula(*case) for case in cases]
        assert got.tolist() == [round_exactly(value, dtype, rounding) if value else 0 for value in exact]


def test_fma_of_f32_is_not_rounded_twice():
    a, b, c = 1 + 2.0**-12, 1 + 2.0**-12, 2.0**-80
    assert call(Kind.FMA, "f32 " * 4, a, b, c) == np.float32(1 + 2.0**-11 + 2.0**-23)
    assert call(Kind.FMA, "f32 " * 4, a, b, -c) == np.float32(1 + 2.0**-11)


@pytest.mark.parametrize(
    ("a", "b", "c", "expected"),
    [
        (1e308, 10, -np.inf, -np.inf),
        (1e308, 2, -1e308, 1e308),
        (np.inf, 0, 1, np.nan),
        (0.0, -1, -0.0, -0.0),
        (1, 1, -1, 0.0),
        (5e-324, -0.25, 0.0, -0.0),
    ],
)
def test_fma_of_f64_at_the_edges(a, b, c, expected):
    assert repr(float(call(Kind.FMA, "f64 " * 4, a, b, c))) == repr(float(expected))


@pytest.mark.parametrize("name", ["f16", "f32", "f64"])
def test_a_sum_that_cancels_is_negative_only_when_rounding_down(name):
    signs = [np.signbit(call(Kind.ADD, f"{name} " * 3, 1, -1, mode=0xF0 | mode * 5)) for mode in range(4)]
    assert signs == [False, False, True, False]


@pytest.mark.parametrize(("name", "shift"), [("f32", 4), ("f16", 6), ("f64", 6)])
def test_denormal_modes(name, shift):
    least = np.finfo(dtype_of(named_type(name))).smallest_normal
    for bits in range(4):
        mode = KEEP_DENORMALS & ~(3 << shift) | bits << shift
        grown, shrunk = call(Kind.MUL, f"{name} " * 3, [least / 2, -least], [2, 0.5], mode=mode)
        assert grown == (least if bits & 1 else 0)
        assert shrunk == (-least / 2 if bits & 2 else 0) and np.signbit(shrunk)
        assert call(Kind.EQ, f"{name} {name} u1", least / 2, 0, mode=mode) == (not bits & 1)


def test_fp16_overflow_mode_keeps_true_infinities():
    products = call(Kind.MUL, "f16 " * 3, [60000, -60000, np.inf], 2, mode=KEEP_DENORMALS | SATURATE)
    assert products.tolist() == [65504, -65504, np.inf]


@pytest.mark.parametrize(
    ("name", "result", "expected"),
    [
        ("f32_to_i32", "i32", [0, 2**31 - 1, -(2**31), 2**31 - 1, -1, 0]),
        ("f32_to_u32", "u32", [0, 2**32 - 1, 0, 3000000000, 0, 0]),
        ("f32_to_i16", "i16", [0, 32767, -32768, 32767, -1, 0]),
        ("f32_to_snorm", "i16", [0, 32767, -32767, 32767, -32767, 24575]),
        ("f32_to_unorm", "u16", [0, 65535, 0, 65535, 0, 49151]),
    ],
)
def test_conversions_to_integers_saturate(name, result, expected):
    assert call(name, f"f32 {result}", [np.nan, np.inf, -np.inf, 3e9, -1.9, 0.75]).tolist() == expected


NARROW = {
    "fp8": ml_dtypes.float8_e4m3fn,
    "bf8": ml_dtypes.float8_e5m2,
    "fp8fnuz": ml_dtypes.float8_e4m3fnuz,
    "bf8fnuz": ml_dtypes.float8_e5m2fnuz,
    "fp6": ml_dtypes.float6_e2m3fn,
    "bf6": ml_dtypes.float6_e3m2fn,
    "fp4": ml_dtypes.float4_e2m1fn,
}


@pytest.mark.parametrize("name", NARROW)
def test_narrowing_agrees_with_ml_dtypes(name):
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    values = values[~np.isnan(values)]
    expected = values.astype(NARROW[name]).view(np.uint8)
    assert np.array_equal(call(f"f32_to_{name}", "f32 u8", values), expected)
    assert np.array_equal(call(f"f32_to_{name}_scale", "f32 u8 u8", values * 8, 130), expected)
    back = call(f"{name}_to_f32_scale", "u8 u8 f32", expected, 125)
    assert np.array_equal(back, expected.view(NARROW[name]).astype(np.float32) / 4, equal_nan=True)


def test_fp8_overflow_follows_the_manuals_table():
    values = [np.inf, -1e6, np.nan]
    assert call("f32_to_fp8", "f32 u8", values).tolist() == [0x7F, 0xFF, 0x7F]
    assert call("f32_to_fp8", "f32 u8", values, mode=SATURATE).tolist() == [0x7E, 0xFE, 0x7F]
    assert call("f32_to_bf8", "f32 u8", values[:2]).tolist() == [0x7C, 0xFC]
    assert call("f32_to_bf8", "f32 u8", values[:2], mode=SATURATE).tolist() == [0x7B, 0xFB]


@pytest.mark.parametrize("value", [1.3, -0.011, 200.5, 2.0])
def test_stochastic_rounding_is_unbiased(value):
    every_random = np.arange(1 << 12, dtype=np.uint32) << 20
    results = call("f32_to_fp8_sr", "f32 u32 u8", value, every_random).view(NARROW["fp8"]).astype(float)
    assert len(set(results)) == (1 if value == 2 else 2)
    assert results.mean() == pytest.approx(value, rel=1e-4)


def test_bit_helpers():
    assert call("reverse_bits", "u32 u32", [1, 0x12345678]).tolist() == [1 << 31, 0x1E6A2C48]
    assert call("reverse_bits", "u5 u5", 0b00110) == 0b01100
    assert call("bitCount", "i16 i32", [-1, 5]).tolist() == [16, 2]


def test_every_helper_that_converts_is_implemented():
    helpers = load_semantics(find_target("cdna4")).vocabulary.helpers
    conversions = {
        name: helper for name, helper in helpers.items() if "_to_" in name and name != "round_to_even"
    }
    assert len(conversions) > 80
    for name, helper in conversions.items():
        types = (
            named_type(name.split("_")[0].removesuffix("fnuz")),
            *[named_type("u32")] * (helper.arity - 1),
        )
        function = implementation(name, types, helper.result, FloatMode())
        assert function(*(np.ones((2, 3), dtype_of(type)) for type in types)).dtype == dtype_of(helper.result)


@pytest.mark.parametrize(
    "text", ["k1:0 / i3:0", "k1:0 / i4:0 i0", "k3:0 / i5:0", "k1:0 / x5:0", "k2:1 / i5:0", ""]
)
def test_a_bad_layout_is_refused(text):
    with pytest.raises(InputError, match="matrix layout"):
        read_layout(text, "ik", 4)


@pytest.mark.parametrize("name", floats.FORMATS)
def test_the_table_of_formats_agrees_with_ml_dtypes(name):
    format = floats.FORMATS[name]
    info = ml_dtypes.finfo(np.dtype(format.dtype))
    assert (format.bits, format.exponent_bits, format.fraction_bits) == (info.bits, info.nexp, info.nmant)


@pytest.mark.parametrize("name", floats.ARITHMETIC)
def test_numbers_are_encoded_as_numpy_does(name):
    format, rng = floats.ARITHMETIC[name], np.random.default_rng(3)
    # Few significant bits make many ties. ml_dtypes rounds only an f32 once.
    sources = rng.integers(2**32, size=4000, dtype=np.uint32) >> (cut := rng.integers(18, size=4000)) << cut
    with np.errstate(all="ignore"):
        singles = sources.astype(np.uint32).view(np.float32)
        singles = singles[~np.isnan(singles)]
        narrowed = singles.astype(format.dtype)
    bits = [format.encode(each) for each in singles.tolist()]
    assert bits == narrowed.view(f"u{format.bits // 8}").tolist()
    assert [format.decode(each) for each in bits] == narrowed.astype(np.float64).tolist()


def test_the_table_of_mode_fields_gives_the_manuals_bits():
    assert DEFAULT_MODE == 0x3F0
    assert mode_register({"float_round_mode_16_64": 3, "fp16_overflow": 1}) == 0x80000C
    assert mode_fields(0x20)["float_denorm_mode_32"] == 2

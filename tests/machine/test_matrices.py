"""Every matrix instruction against NumPy's product, and the loads that transpose."""

import re

import ml_dtypes
import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import find_target
from analyzer.machine.launching.waves import run_waves
from tests.helpers.llvm import TARGETS, registers
from tests.machine import matrix_places as places

WAVES = 2
NAME = re.compile(
    r"v_([a-z]+)(?:_scale(?:16)?)?_(\w+?)_(\d+)x\d+x(\d+)(?:_(\d+)b)?_?([a-z][a-z0-9]+)(?:_1k)?_?(\w*)"
)
FLOATS = {
    "f16": np.float16,
    "f32": np.float32,
    "xf32": np.float32,
    "f64": np.float64,
    "bf16": ml_dtypes.bfloat16,
    "fp8": ml_dtypes.float8_e4m3fn,
    "bf8": ml_dtypes.float8_e5m2,
    "fp6": ml_dtypes.float6_e2m3fn,
    "bf6": ml_dtypes.float6_e3m2fn,
    "fp4": ml_dtypes.float4_e2m1fn,
}
CDNA3_FLOATS = {**FLOATS, "fp8": ml_dtypes.float8_e4m3fnuz, "bf8": ml_dtypes.float8_e5m2fnuz}
SMALL = ("fp8", "bf8", "fp6", "bf6", "fp4")
FIRST = {"dst": 0, "src0": 32, "src1": 48, "src2": 64, "scale_a": 100, "scale_b": 102}


def width(format):
    return int(re.search(r"\d+", format)[0])


class Product:
    """One instruction with random matrices of small integers, whose products are exact."""

    def __init__(self, isa, mnemonic, wave=64, formats=None):
        kind, result, size, depth, blocks, a, b = NAME.fullmatch(mnemonic).groups()
        self.isa, self.wave, self.formats = isa, wave, (*(formats or (a, b or a)), result)
        self.variant = next(v for v in load_catalog(find_target(isa)).variants(mnemonic) if v.wave == wave)
        self.size, self.depth, self.blocks = int(size), int(depth), int(blocks or 1)
        if isa == "cdna2":  # Its names leave the blocks out.
            self.blocks = 64 * self.variant.operand("dst").bits // width(result) // self.size**2
        self.is_deep = isa == "cdna5" and mnemonic not in load_catalog(find_target("rdna4"))
        self.is_sparse = kind in ("smfmac", "swmmac")
        self.random = np.random.default_rng(0)
        self.a = self.matrix(self.formats[0], self.depth // (1 + self.is_sparse))
        self.b = self.matrix(self.formats[1], self.depth)  # Transposed.
        self.c = self.matrix(result, self.size)
        groups = np.broadcast_to(np.arange(4), (*self.a.shape[:3], self.depth // 4 or 1, 4))
        self.indices = np.sort(self.random.permuted(groups, axis=-1)[..., :2]).reshape(*self.a.shape[:3], -1)

    def matrix(self, format, columns):
        # On RDNA3, even small integers have an inexact sum if their signs differ.
        low = 0 if format.startswith("iu") or self.isa.startswith("rdna3") else -3
        return self.random.integers(low, 4, (WAVES, self.blocks, self.size, columns)).astype(float)

    def expected(self):
        a = self.a
        if self.is_sparse:
            a = np.zeros_like(self.b)
            np.put_along_axis(a, np.arange(self.depth // 2) // 2 * 4 + self.indices, self.a, axis=-1)
        return self.c + a @ self.b.swapaxes(-1, -2)

    def input_places(self, shape, bits):
        block, n, k = np.indices(shape[1:])
        if self.is_deep:
            is_spread = "f8f6f4" in self.variant.mnemonic or (self.is_sparse and shape[-1] == self.depth)
            return places.cdna5_input(n, k, bits, is_spread)
        if find_target(self.isa).family == "cdna":
            return places.mfma_input(block, n, k, self.blocks, self.size, shape[-1], bits)
        if self.isa in ("rdna4", "cdna5"):
            return places.rdna4_input(n, k, self.wave, shape[-1], bits)
        return n, k

    def output_places(self):
        (block, i, j), bits = np.indices(self.c.shape[1:]), width(self.formats[2])
        if self.isa in ("rdna4", "cdna5"):
            return places.rdna4_output(i, j, self.wave)
        if self.isa.startswith("cdna"):
            return places.mfma_output(block, i, j, self.size, bits)
        return places.rdna3_output(i, j, self.wave, bits)

    def dtype(self, format):
        return np.dtype((CDNA3_FLOATS if self.isa == "cdna3" else FLOATS).get(format, np.int32))

    def words(self, values, format, where):
        """(waves, lanes, registers)"""
        dtype, bits = self.dtype(format), width(format)
        items = np.zeros((WAVES, self.wave, 1024 // bits + 1), np.uint64)
        items[:, *where] = values.astype(dtype).view(f"u{dtype.itemsize}")
        spread = (items[..., None] >> np.arange(bits, dtype=np.uint64) & 1).astype(np.uint8)
        return np.packbits(spread.reshape(WAVES, self.wave, -1)[..., :1024], -1, "little").view(np.uint32)

    def run(self, modifiers="", index_set=0, high=0, addend=None, semantics=None, **given):
        a_places = self.input_places(self.a.shape, width(self.formats[0]))
        b_places = self.input_places(self.b.shape, width(self.formats[1]))
        lane, item = self.output_places()
        words = {
            "src0": self.words(self.a, self.formats[0], a_places),
            "src1": self.words(self.b, self.formats[1], b_places),
            "dst" if self.is_sparse else "src2": self.words(self.c, self.formats[2], (lane, item + high)),
        }
        if self.is_sparse:
            index_places = (a_places[0], a_places[1] + index_set * (a_places[1].max() + 1))
            words["src2"] = self.words(self.indices, "i2", index_places)
        if self.isa.startswith("rdna3"):
            words |= {
                role: np.tile(words[role][:, :16], (1, self.wave // 16, 1)) for role in ("src0", "src1")
            }
        sizes = {operand.name: operand.registers for operand in self.variant.operands}
        if "f8f6f4" in self.variant.mnemonic:
            fields = ("matrix_a_fmt", "matrix_b_fmt") if self.is_deep else ("cbsz", "blgp")
            for role, field, format in zip(("src0", "src1"), fields, self.formats, strict=False):
                sizes[role] = width(format) * 64 // self.wave
                modifiers += f" {field}:{SMALL.index(format)}"
        operands = {role: registers("v", FIRST[role], count) for role, count in sizes.items()}
        operands["src2"] = addend or operands["src2"]
        text = f"{self.variant.mnemonic} {', '.join(operands.values())} {modifiers}"
        start = {
            f"v{FIRST[role] + n}": data[..., n] for role, data in words.items() for n in range(sizes[role])
        }
        # EXEC plays no part.
        start |= {"exec": 1, **given}
        module = read_assembly(text, "test.s", self.isa, wave=self.wave)
        after = run_waves(module, start, waves=WAVES, lds=0, semantics=semantics)
        result = np.stack([after[f"v{n}"] for n in range(sizes["dst"])], axis=-1)
        return result.view(self.dtype(self.formats[2]))[:, lane, item + high].astype(float)


@pytest.mark.parametrize("isa", TARGETS)
def test_every_matrix_instruction_multiplies(isa):
    target = find_target(isa)
    mnemonics = [name for name in load_catalog(target).mnemonics if NAME.fullmatch(name)]
    assert len(mnemonics) == {
        "cdna4": 68,
        "cdna3": 46,
        "cdna2": 27,
        "cdna5": 65,
        "rdna4": 22,
        "rdna2": 0,
    }.get(isa, 6)
    for mnemonic in (name for name in mnemonics if not re.search("f4$|bf16f32", name)):
        for wave in target.waves:
            product = Product(isa, mnemonic, wave)
            assert np.array_equal(product.run(), product.expected()), (mnemonic, wave)


@pytest.mark.parametrize("shape", ["16x16x128", "32x32x64"])
@pytest.mark.parametrize(
    "formats", [*zip(SMALL, SMALL[2:] + SMALL[:2], strict=True), ("fp8", "bf8")], ids="-".join
)
def test_small_formats_mix_and_scale(shape, formats):
    product = Product("cdna4", f"v_mfma_f32_{shape}_f8f6f4", formats=formats)
    assert np.array_equal(product.run(), product.expected())

    product = Product("cdna4", f"v_mfma_scale_f32_{shape}_f8f6f4", formats=formats)
    scales = product.random.integers(125, 130, (2, WAVES, 64, 4), np.uint8)
    a_words, b_words = scales.view(np.uint32)[..., 0]
    got = product.run("op_sel:[1,0,0] op_sel_hi:[1,1,0]", v100=a_words, v102=b_words)
    _, n, k = np.indices(product.a.shape[1:])
    product.a *= 2.0 ** (scales[0][:, n + product.size * (k // 32), 3] - 127.0)
    product.b *= 2.0 ** (scales[1][:, n + product.size * (k // 32), 2] - 127.0)
    assert np.array_equal(got, product.expected())


@pytest.mark.parametrize(
    ("modifiers", "a_blocks", "b_blocks"),
    [
        ("cbsz:1 abid:1", [1, 1, 3, 3], [0, 1, 2, 3]),
        ("cbsz:2 abid:2 blgp:1", [2, 2, 2, 2], [0, 1, 0, 1]),
        ("blgp:2", [0, 1, 2, 3], [2, 3, 2, 3]),
        ("blgp:3", [0, 1, 2, 3], [1, 2, 3, 0]),
        ("blgp:6", [0, 1, 2, 3], [2, 2, 2, 2]),
    ],
)
def test_blocks_are_broadcast(modifiers, a_blocks, b_blocks):
    product = Product("cdna3", "v_mfma_f32_16x16x4_4b_f16")
    got = product.run(modifiers)
    product.a, product.b = product.a[:, a_blocks], product.b[:, b_blocks]
    assert np.array_equal(got, product.expected())


def test_doubles_are_negated():
    product = Product("cdna4", "v_mfma_f64_16x16x4_f64")
    got = product.run("neg:[1,0,1]")
    assert np.array_equal(got, -product.expected())


@pytest.mark.parametrize(
    ("isa", "mnemonic", "wave", "constant"),
    [
        ("cdna4", "v_mfma_f32_32x32x8_f16", 64, "2.0"),
        ("cdna4", "v_mfma_i32_16x16x32_i8", 64, "-7"),
        ("cdna4", "v_mfma_f64_16x16x4_f64", 64, "-4.0"),
        ("cdna4", "v_mfma_f64_4x4x4_4b_f64", 64, "1.0"),
        ("rdna3", "v_wmma_f16_16x16x16_f16", 32, "1.0"),
        ("rdna4", "v_wmma_f16_16x16x16_f16", 32, "1.0"),
        ("rdna4", "v_wmma_bf16_16x16x16_bf16", 64, "1.0"),
    ],
)
def test_a_constant_fills_c(isa, mnemonic, wave, constant):
    product = Product(isa, mnemonic, wave)
    product.c[...] = float(constant)
    assert np.array_equal(product.run(addend=constant), product.expected())


@pytest.mark.parametrize(
    ("isa", "mnemonic", "wave", "modifiers", "index_set"),
    [
        ("cdna3", "v_smfmac_f32_16x16x32_f16", 64, "abid:3", 3),
        ("cdna3", "v_smfmac_f32_16x16x32_f16", 64, "cbsz:1 abid:3", 0),
        ("cdna3", "v_smfmac_i32_32x32x32_i8", 64, "abid:1", 1),
        ("cdna4", "v_smfmac_f32_32x32x32_bf16", 64, "abid:1", 1),
        ("cdna4", "v_smfmac_i32_16x16x128_i8", 64, "abid:1", 0),
        ("rdna4", "v_swmmac_f32_16x16x32_f16", 32, "index_key:1", 1),
        ("rdna4", "v_swmmac_f32_16x16x32_fp8_bf8", 64, "index_key:3", 3),
        ("rdna4", "v_swmmac_i32_16x16x32_iu4", 64, "index_key:1", 1),
    ],
)
def test_a_set_of_sparse_indices_is_chosen(isa, mnemonic, wave, modifiers, index_set):
    product = Product(isa, mnemonic, wave)
    assert np.array_equal(product.run(modifiers, index_set), product.expected())


@pytest.mark.parametrize("isa", ["rdna3.5", "rdna4"])
def test_wmma_modifiers(isa):
    product = Product(isa, "v_wmma_f32_16x16x16_f16", 32)
    product.c -= 1
    got = product.run("neg_lo:[1,0,1] neg_hi:[0,1,1]")
    product.a[..., 0::2] *= -1
    product.b[..., 1::2] *= -1
    product.c = -abs(product.c)
    assert np.array_equal(got.round(3), product.expected())

    product = Product(isa, "v_wmma_i32_16x16x16_iu8", 32)
    product.a -= 100
    product.b += 200
    product.c[:] = -(2**31) + 320_000
    exact = product.expected()
    assert np.array_equal(product.run("neg_lo:[1,0,0] clamp"), np.maximum(exact, -(2**31)))
    product.c -= 10_000
    assert np.array_equal(product.run("neg_lo:[1,0,0] clamp"), np.maximum(exact - 10_000, -(2**31)))
    assert np.array_equal(product.run("neg_lo:[1,0,0]"), (exact - 10_000 + 2**31) % 2**32 - 2**31)
    assert (exact - 10_000 < -(2**31)).any()


def test_rdna3_keeps_16_bit_results_in_either_half():
    product = Product("rdna3", "v_wmma_f16_16x16x16_f16", 32)
    assert np.array_equal(product.run("op_sel:[0,0,1]", high=1), product.expected())


@pytest.mark.parametrize(("modifier", "expected"), [("", 0x5678_3C00), ("op_sel:[0,0,1]", 0x4000_1234)])
def test_rdna3_leaves_the_other_half_of_d_alone(modifier, expected):
    text = f"v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[16:23] {modifier}"
    after = run_waves(read_assembly(text, "test.s", "rdna3"), {"v7": 0x5678_1234, "v23": 0x4000_3C00}, lds=0)
    assert {*after["v7"].flat} == {expected}


def test_swmmac_negates_b_by_the_place_of_its_product():
    product = Product("rdna4", "v_swmmac_f32_16x16x32_f16", 32)
    got = product.run("neg_lo:[0,1,0]")
    product.a[..., 0::2] *= -1
    assert np.array_equal(got, product.expected())


def test_xf32_keeps_ten_bits_of_fraction():
    product = Product("cdna3", "v_mfma_f32_16x16x8_xf32")
    expected = product.expected()
    product.a *= 1 + 2**-12
    assert np.array_equal(product.run(), expected)


def items(data, bits):
    spread = np.unpackbits(data.view(np.uint8), axis=-1, bitorder="little")
    return spread.reshape(len(data), -1, bits) @ (1 << np.arange(bits))


@pytest.mark.parametrize(
    ("mnemonic", "wave", "bits", "source"),
    [
        ("ds_read_b64_tr_b16", 64, 16, lambda lane, n: (lane // 16 * 16 + lane // 4 % 4 + 4 * n, lane % 4)),
        ("ds_read_b64_tr_b8", 64, 8, lambda lane, n: (lane // 16 * 16 + lane // 8 % 2 + 2 * n, lane % 8)),
        ("ds_read_b64_tr_b4", 64, 4, lambda lane, n: (lane // 16 * 16 + n, lane % 16)),
        (
            "ds_read_b96_tr_b6",
            64,
            6,
            lambda lane, n: ((lane & 32) + (lane & 16) // 4 + n // 4 * 8 + n % 4, lane % 16),
        ),
        ("global_load_tr_b128", 32, 16, lambda lane, n: (lane // 8 * 8 + n, lane % 8)),
        ("global_load_tr_b64", 32, 8, lambda lane, n: (lane // 8 * 8 + n, lane % 8)),
        ("global_load_tr_b128", 64, 16, lambda lane, n: ((lane & 24) + lane // 32 * 4 + n, lane % 8)),
        ("global_load_tr_b64", 64, 8, lambda lane, n: ((lane & 24) + lane // 32 * 4 + n, lane % 8)),
    ],
)
def test_transposing_loads(mnemonic, wave, bits, source):
    is_global = mnemonic.startswith("global")
    isa, count = "rdna4" if is_global else "cdna4", width(mnemonic) // 32 // (wave // 32 if is_global else 1)
    # The second half of a wave64 has addresses that a global load must not use.
    rows = np.random.default_rng(0).integers(0, 2**32, (32 if is_global else 64, 4), np.uint32)
    text = f"{mnemonic} {registers('v', 0, count)}, v8" + ", s[0:1]" * is_global
    start = {"v8": 16 * np.arange(wave), "s0": 0x10000}
    module = read_assembly(text, "test.s", isa, wave=wave)
    after = run_waves(module, start, buffers={0x10000: rows}, lds=rows.view(np.uint8).ravel())
    got = items(np.stack([after[f"v{n}"][0] for n in range(count)], axis=-1), bits)
    assert np.array_equal(
        got, items(rows[:, : width(mnemonic) // 32].copy(), bits)[source(*np.indices(got.shape))]
    )


@pytest.mark.parametrize(
    ("formats", "scale", "count"),
    [
        (("fp8", "bf6"), "E8", 4),
        (("fp6", "bf8"), "E8", 8),
        (("fp4", "fp4"), "E4M3", 8),
        (("fp4", "fp4"), "E5M3", 4),
    ],
)
def test_scales_on_cdna5(formats, scale, count):
    product = Product("cdna5", f"v_wmma_scale{'16' * (count == 8)}_f32_16x16x128_f8f6f4", 32, formats)
    powers = product.random.integers(-2, 3, (2, WAVES, 32, 8))
    codes = {"E8": powers + 127, "E4M3": (powers + 7) << 3, "E5M3": (powers + 15) << 3}[scale]
    words = codes.astype(np.uint8).view(np.uint32)
    given = {f"v{100 + 2 * side + n}": words[side, ..., n] for side in (0, 1) for n in (0, 1)}
    modifiers = " ".join(f"matrix_{side}_scale_fmt:MATRIX_SCALE_FMT_{scale}" for side in "ab")
    got = product.run(f"matrix_b_scale:MATRIX_SCALE_ROW1 {modifiers}", **given)
    product.a *= 2.0 ** powers[0, :, None, :16, :count].repeat(128 // count, axis=-1)
    product.b *= 2.0 ** powers[1, :, None, 16:, :count].repeat(128 // count, axis=-1)
    assert np.array_equal(got, product.expected())


def test_a_product_of_32_rows_is_two_of_16():
    random = np.random.default_rng(0)
    start = {f"v{n}": random.integers(0, 2**32, 32, np.uint32) for n in range(32, 56)}
    text = "v_wmma_f32_32x16x128_f4 v[0:15], v[32:47], v[48:55], 1.0\n" + "".join(
        f"v_wmma_f32_16x16x128_f8f6f4 v[{16 + n}:{23 + n}], v[{32 + n}:{39 + n}], v[48:55], 1.0"
        " matrix_a_fmt:4 matrix_b_fmt:4\n"
        for n in (0, 8)
    )
    after = run_waves(read_assembly(text, "test.s", "cdna5"), start)
    assert after["v0"].any()
    assert all(np.array_equal(after[f"v{n}"], after[f"v{16 + n}"]) for n in range(16))

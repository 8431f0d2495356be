"""Launch shapes, seeded inputs and NumPy references for the kernels in this folder.

    case = make("saxpy", "gfx1150", scale=1)
    ... run the text of case.asm_path over case.grid x case.block with case.args ...
    case.check(args_after_the_run)

Work grows in proportion to `scale`, by adding workgroups.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

WAVE = {"gfx950": 64, "gfx1150": 32, "gfx1201": 32}
KERNELS = {}
u32, i32, u64, f16, f32, f64 = np.uint32, np.int32, np.uint64, np.float16, np.float32, np.float64


@dataclass
class Case:
    grid: tuple  # workgroups in x, y, z
    block: tuple  # work-items of a workgroup in x, y, z
    args: list  # in argument order: an ndarray is a global buffer, a NumPy scalar goes by value
    expect: dict  # argument index -> contents of that buffer after the run
    tol: dict = field(default_factory=dict)  # argument index -> (rtol, atol); absent means bit-exact
    name: str = ""
    target: str = ""

    @property
    def asm_path(self):
        return Path(__file__).parent / self.target / f"{self.name}.s"

    def kernarg(self, address_of):
        """The kernarg segment; address_of(i) is the device address of buffer argument i."""
        out = b""
        for i, arg in enumerate(self.args):
            raw = (u64(address_of(i)) if isinstance(arg, np.ndarray) else arg).tobytes()
            out += bytes(-len(out) % len(raw)) + raw
        return out

    def check(self, args):
        """Raises AssertionError unless the buffers in `args` hold the expected results."""
        for i, want in self.expect.items():
            got, where = np.asarray(args[i]).reshape(want.shape), f"{self.name} argument {i}"
            assert got.dtype == want.dtype, where
            if i in self.tol:
                np.testing.assert_allclose(got, want, *self.tol[i], err_msg=where)
            else:
                bits = f"u{want.itemsize}"
                np.testing.assert_array_equal(got.view(bits), want.view(bits), err_msg=where)


def make(name, target="gfx1150", scale=1, seed=0):
    case = KERNELS[name](np.random.default_rng(seed), scale, WAVE[target])
    case.name, case.target = name, target
    return case


def kernel(fn):
    KERNELS[fn.__name__] = fn
    return fn


def linear(n, block, args, expect, tol=None):
    return Case((-(-n // block), 1, 1), (block, 1, 1), args, expect, tol or {})


def words(rng, n):
    return rng.integers(0, 2**32, n, dtype=u32)


@kernel
def saxpy(rng, scale, wave):
    n = 1024 * scale - 19
    # Multiples of 2**-23, so the f64 expression is exact and is rounded once, as an fma is.
    x, y = rng.random((2, n + 19), dtype=f32) * 2 - 1
    a, want = f32(1.7), y.copy()
    want[:n] = (f64(a) * x.astype(f64) + y)[:n]
    return linear(n, 256, [x.copy(), y.copy(), a, u32(n)], {1: want})


@kernel
def hash_loop(rng, scale, wave):
    n, rounds = 512 * scale, 64
    x = words(rng, n)
    h = x.copy()
    for r in range(rounds):
        h ^= h >> u32(16)
        h *= u32(0x7FEB352D)
        h ^= h >> u32(15)
        h *= u32(0x846CA68B)
        h ^= h >> u32(16)
        h += u32(r)
    return linear(n, 256, [x, np.zeros(n, u32), u32(rounds)], {1: h})


@kernel
def collatz(rng, scale, wave):
    n = 512 * scale
    start = rng.integers(1, 10_000, n, dtype=u32)
    x, steps = start.copy(), np.zeros(n, u32)
    while (live := x != 1).any():
        x = np.where(live, np.where(x & 1, 3 * x + 1, x >> 1), x)
        steps += live
    return linear(n, 256, [start, np.zeros(n, u32)], {1: steps})


@kernel
def nested_if(rng, scale, wave):
    n = 512 * scale
    x, table = rng.integers(-1000, 1500, n, dtype=i32), rng.integers(-9999, 9999, 64, dtype=i32)
    x[64:128], x[128:192] = 7, -3  # whole waves that skip the other arms
    neg, odd, big, third = x < 0, (x & 1) == 1, x > 500, x % 3 == 0
    out = np.select(
        [neg & odd, neg, big & third & ((x & 4) != 0), big & third, big],
        [table[x & 63] - x, x * 7, -1, table[(x >> 2) & 63] ^ x, -x],
        x + 100,
    )
    side = np.select([neg & ~odd, big & ~third], [x >> 3, table[x & 31] + 1], -1)
    args = [x, table, np.full(n, -1, i32), np.full(n, -1, i32)]
    return linear(n, 256, args, {2: out.astype(i32), 3: side.astype(i32)})


@kernel
def reduce_lds(rng, scale, wave):
    groups = 3 * scale
    x = rng.standard_normal(groups * 256, dtype=f32)
    t = x.reshape(groups, 256)
    while (half := t.shape[1] // 2) > 0:  # same order of additions as the kernel
        t = t[:, :half] + t[:, half:]
    return linear(x.size, 256, [x, np.zeros(groups, f32)], {1: t[:, 0].copy()})


@kernel
def matmul_tiled(rng, scale, wave):
    m, n, k = 32 * scale, 48, 64
    a, b = rng.standard_normal((m, k), dtype=f32), rng.standard_normal((k, n), dtype=f32)
    want = (a.astype(f64) @ b.astype(f64)).astype(f32)
    args = [a, b, np.zeros((m, n), f32), u32(n), u32(k)]
    return Case((n // 16, m // 16, 1), (16, 16, 1), args, {2: want}, {2: (1e-5, 3e-5)})


@kernel
def histogram(rng, scale, wave):
    n = 1024 * scale - 5
    x = rng.normal(128, 30, n).clip(0, 255).astype(np.uint8)
    return linear(n, 256, [x, np.zeros(64, u32), u32(n)], {1: np.bincount(x >> 2, minlength=64).astype(u32)})


@kernel
def prefix_sum(rng, scale, wave):
    n = 512 * scale
    x = words(rng, n)
    return linear(n, 256, [x, np.zeros(n, u32)], {1: x.reshape(-1, 256).cumsum(1, dtype=u32).ravel()})


@kernel
def div_sqrt_f32(rng, scale, wave):
    n = 512 * scale
    a, b = (
        rng.uniform(1, 2, (2, n)) * rng.choice([-1, 1], (2, n)) * 2.0 ** rng.integers(-30, 30, (2, n))
    ).astype(f32)
    a[:4], b[:4] = [0, 1, np.inf, -6], [3, 0, 2, np.inf]
    with np.errstate(divide="ignore"):
        expect = {2: a / b, 3: np.sqrt(np.abs(a))}
    return linear(n, 256, [a.copy(), b.copy(), np.zeros(n, f32), np.zeros(n, f32)], expect)


@kernel
def div_int(rng, scale, wave):
    n = 512 * scale
    a, b = words(rng, n), np.maximum(words(rng, n) >> rng.integers(0, 32, n, dtype=u32), u32(1))
    c, d = rng.integers(0, 2**64, (2, n), dtype=u64)
    c, d = (
        c >> rng.choice(np.array([0, 0, 9, 33], u64), n),
        np.maximum(d >> rng.integers(0, 64, n, dtype=u64), u64(1)),
    )
    args = [a, b, c, d, np.zeros((n, 2), u32), np.zeros((n, 2), u64)]
    return linear(n, 256, args, {4: np.stack(divmod(a, b), 1), 5: np.stack(divmod(c, d), 1)})


@kernel
def packed_f16(rng, scale, wave):
    n = 512 * scale
    x, y, z = ((rng.uniform(0.25, 4, (n, 2)) * rng.choice([-1, 1], (n, 2))).astype(f16) for _ in range(3))
    fused = (x.astype(f64) * y + z).astype(f16)
    mixed = np.maximum(x * y[:, ::-1], z - x) + y
    return linear(n, 256, [x, y, z, np.zeros((n, 2), f16), np.zeros((n, 2), f16)], {3: fused, 4: mixed})


@kernel
def fma_f64(rng, scale, wave):
    n = 512 * scale
    x, y = rng.uniform(0.1, 1, n), rng.uniform(0.1, 1, n)
    poly = y
    for j in range(1, 9):
        poly = poly * x + 1.0 / j

    def split(v):  # Dekker: products of the halves are exact
        t = v * (2.0**27 + 1)
        hi = t - (t - v)
        return hi, v - hi

    (xh, xl), (yh, yl) = split(x), split(y)
    residual = ((xh * yh - x * y) + xh * yl + xl * yh) + xl * yl
    return linear(n, 256, [x, y, np.zeros(n), np.zeros(n)], {2: poly, 3: residual}, {2: (4e-15, 0)})


@kernel
def shuffle(rng, scale, wave):
    n = 512 * scale
    x = rng.integers(-(10**6), 10**6, n, dtype=i32)
    w, lane = x.reshape(-1, wave), np.arange(wave)
    columns = [
        w[:, (lane * 5 + 3) % wave],
        np.where(lane % 16 == 0, i32(-1), w[:, lane - 1]),
        w + w[:, lane ^ 3],
        w[:, [19] * wave],
        w[:, [0] * wave],
    ]
    return linear(n, 256, [x, np.zeros((n, 5), i32)], {1: np.stack([c.ravel() for c in columns], 1)})


@kernel
def matrix_tile(rng, scale, wave):
    shape = (2 * scale, 16, 16)
    # Multiples of 1/8, so the result is exact in any order of accumulation. None is negative, because RDNA3's
    # matrix unit is exact only while all that it adds has one sign.
    a, b, c = (rng.integers(0, 33, shape) / 8 for _ in range(3))
    args = [a.astype(f16), b.astype(f16), c.astype(f32), np.zeros(shape, f32)]
    return Case((shape[0], 1, 1), (wave, 1, 1), args, {3: (a @ b + c).astype(f32)})

"""Compile a range of Triton kernels into the folder given. `fetch_shipped.py` runs this."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

TARGETS = {
    "gfx942": 64,
    "gfx950": 64,
    "gfx1100": 32,
    "gfx1150": 32,
    "gfx1201": 32,
    "gfx90a": 64,
    "gfx1250": 32,
}


@triton.jit
def matmul(a, b, c, m, n, k, tile: tl.constexpr, depth: tl.constexpr):
    rows = tl.program_id(0) * tile + tl.arange(0, tile)
    columns = tl.program_id(1) * tile + tl.arange(0, tile)
    total = tl.zeros((tile, tile), tl.float32)
    for start in range(0, k, depth):
        inner = start + tl.arange(0, depth)
        left = tl.load(a + rows[:, None] * k + inner[None, :], rows[:, None] < m, 0)
        right = tl.load(b + inner[:, None] * n + columns[None, :], columns[None, :] < n, 0)
        total += tl.dot(left, right).to(tl.float32)
    tl.store(c + rows[:, None] * n + columns[None, :], total, (rows[:, None] < m) & (columns[None, :] < n))


@triton.jit
def attention(q, k, v, out, n, tile: tl.constexpr):
    square = tl.arange(0, tile)[:, None] * tile + tl.arange(0, tile)[None, :]
    query = tl.load(q + tl.program_id(0) * tile * tile + square)
    peak = tl.full((tile,), -1e30, tl.float32)
    weight = tl.zeros((tile,), tl.float32)
    total = tl.zeros((tile, tile), tl.float32)
    for start in range(0, n, tile):
        scores = tl.dot(query, tl.trans(tl.load(k + start * tile + square)))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        scale = tl.exp2(peak - new_peak)
        shares = tl.exp2(scores - new_peak[:, None])
        weight = weight * scale + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), tl.load(v + start * tile + square), total * scale[:, None])
        peak = new_peak
    tl.store(out + tl.program_id(0) * tile * tile + square, total / weight[:, None])


@triton.jit
def described_matmul(a, b, c, m, n, k, tile: tl.constexpr, depth: tl.constexpr):
    """On gfx1250, a tensor descriptor's loads and stores are tensor instructions."""
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [tile, depth])
    right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [depth, tile])
    row, column = tl.program_id(0) * tile, tl.program_id(1) * tile
    total = tl.zeros((tile, tile), tl.float32)
    for start in range(0, k, depth):
        total = tl.dot(left.load([row, start]), right.load([start, column]), total)
    tl.make_tensor_descriptor(c, [m, n], [n, 1], [tile, tile]).store([row, column], total.to(tl.float16))


@triton.jit
def described_attention(q, k, v, out, n, tile: tl.constexpr):
    row = tl.program_id(0) * tile
    query = tl.make_tensor_descriptor(q, [n, tile], [tile, 1], [tile, tile]).load([row, 0])
    keys = tl.make_tensor_descriptor(k, [n, tile], [tile, 1], [tile, tile])
    values = tl.make_tensor_descriptor(v, [n, tile], [tile, 1], [tile, tile])
    peak = tl.full((tile,), -1e30, tl.float32)
    weight = tl.zeros((tile,), tl.float32)
    total = tl.zeros((tile, tile), tl.float32)
    for start in range(0, n, tile):
        scores = tl.dot(query, tl.trans(keys.load([start, 0])))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        scale = tl.exp2(peak - new_peak)
        shares = tl.exp2(scores - new_peak[:, None])
        weight = weight * scale + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), values.load([start, 0]), total * scale[:, None])
        peak = new_peak
    result = (total / weight[:, None]).to(tl.float16)
    tl.make_tensor_descriptor(out, [n, tile], [tile, 1], [tile, tile]).store([row, 0], result)


@triton.jit
def softmax(x, out, n, tile: tl.constexpr):
    columns = tl.arange(0, tile)
    row = tl.load(x + tl.program_id(0) * n + columns, columns < n, -float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + tl.program_id(0) * n + columns, powers / tl.sum(powers, 0), columns < n)


@triton.jit
def rms_norm(x, out, n, tile: tl.constexpr):
    squares = tl.zeros((tile,), tl.float32)
    for start in range(0, n, tile):
        columns = start + tl.arange(0, tile)
        values = tl.load(x + tl.program_id(0) * n + columns, columns < n, 0).to(tl.float32)
        squares += values * values
    scale = tl.rsqrt(tl.sum(squares, 0) / n + 1e-6)
    for start in range(0, n, tile):
        places = tl.program_id(0) * n + start + tl.arange(0, tile)
        inside = start + tl.arange(0, tile) < n
        tl.store(out + places, tl.load(x + places, inside) * scale, inside)


@triton.jit
def scan(x, out, n, tile: tl.constexpr):
    columns = tl.arange(0, tile)
    tl.store(out + columns, tl.cumsum(tl.load(x + columns, columns < n, 0), 0), columns < n)


@triton.jit
def sort(x, out, tile: tl.constexpr):
    columns = tl.arange(0, tile)
    tl.store(out + columns, tl.sort(tl.load(x + columns)))


@triton.jit
def dropout(x, out, n, tile: tl.constexpr):
    places = tl.program_id(0) * tile + tl.arange(0, tile)
    values = tl.load(x + places, places < n)
    tl.store(out + places, tl.where(tl.rand(n, places) > 0.1, tl.erf(values), 0), places < n)


@triton.jit
def locked_scatter(lock, x, out, n, tile: tl.constexpr):
    places = tl.program_id(0) * tile + tl.arange(0, tile)
    keys = tl.load(x + places, places < n, 0)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.atomic_add(out + keys % n, keys // n, places < n)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


# Name, kernel, the types of its arguments, its constants, and compiler options.
BUILDS = [
    ("matmul_f16", matmul, "*fp16 *fp16 *fp16 i32 i32 i32", {"tile": 64, "depth": 32}, {}),
    (
        "matmul_bf16_large",
        matmul,
        "*bf16 *bf16 *bf16 i32 i32 i32",
        {"tile": 128, "depth": 64},
        {"num_warps": 8},
    ),
    # Ping-pong schedules, on gfx950 and on gfx942, have barriers that only half of the waves take.
    *[
        (
            f"matmul_pingpong_{tile}_{stages}",
            matmul,
            "*fp16 *fp16 *fp16 i32 i32 i32",
            {"tile": tile, "depth": 64},
            {"num_warps": 8, "num_stages": stages},
        )
        for tile, stages in [(128, 3), (256, 2)]
    ],
    ("matmul_i8", matmul, "*i8 *i8 *fp32 i32 i32 i32", {"tile": 64, "depth": 64}, {"num_stages": 3}),
    ("matmul_f32", matmul, "*fp32 *fp32 *fp32 i32 i32 i32", {"tile": 32, "depth": 16}, {"num_stages": 1}),
    ("attention", attention, "*fp16 *fp16 *fp16 *fp16 i32", {"tile": 64}, {}),
    ("described_matmul", described_matmul, "*fp16 *fp16 *fp16 i32 i32 i32", {"tile": 64, "depth": 32}, {}),
    ("described_attention", described_attention, "*fp16 *fp16 *fp16 *fp16 i32", {"tile": 64}, {}),
    ("softmax", softmax, "*fp32 *fp32 i32", {"tile": 1024}, {}),
    ("rms_norm", rms_norm, "*bf16 *bf16 i32", {"tile": 512}, {}),
    ("scan", scan, "*fp64 *fp64 i32", {"tile": 1024}, {}),
    ("sort", sort, "*i32 *i32", {"tile": 256}, {}),
    ("dropout", dropout, "*fp32 *fp32 i32", {"tile": 512}, {}),
    ("locked_scatter", locked_scatter, "*i32 *i32 *i32 i32", {"tile": 256}, {}),
]


def main(folder, cached):
    folder.mkdir(parents=True, exist_ok=True)
    for name, kernel, types, constants, options in BUILDS:
        signature = dict(zip(kernel.arg_names, types.split() + ["constexpr"] * len(constants), strict=True))
        # Aligned arguments let Triton use wide accesses and pipeline its loops, as it does in real use.
        aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(types.split()))}
        for processor, wave in TARGETS.items():
            source = ASTSource(kernel, signature, constants, aligned)
            compiled = triton.compile(source, target=GPUTarget("hip", processor, wave), options=options)
            (folder / f"{processor}-{name}.s").write_text(compiled.asm["amdgcn"])
            built = Path(next(iter(compiled.metadata_group.values()))).parent
            shutil.copytree(built, cached / f"{processor}-{name}", dirs_exist_ok=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        main(Path(sys.argv[1], "triton-text"), Path(sys.argv[1], "triton-cache"))

"""Compiles the gfx1250 kernels in copies/, which move a tile through LDS in each way. Run with Triton 3.9."""

from pathlib import Path

import triton
from build import without_debugging
from triton.backends.compiler import GPUTarget
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton.experimental.gluon.language.amd.cdna5 import async_copy, mbarrier, tdm

ROWS, COLUMNS = gl.constexpr(16), gl.constexpr(32)
PLAIN = gl.constexpr(gl.SwizzledSharedLayout(1, 1, 1, [1, 0]))
PADDED = gl.constexpr(gl.PaddedSharedLayout.with_identity_for([[32, 8]], [16, 32], [1, 0]))
BY_ROWS = gl.constexpr(gl.BlockedLayout([1, 4], [4, 8], [2, 1], [1, 0]))
BY_COLUMNS = gl.constexpr(gl.BlockedLayout([1, 1], [16, 2], [1, 2], [0, 1]))


@gluon.jit
def places(pointer, stride, layout: gl.constexpr):
    rows = gl.arange(0, ROWS, gl.SliceLayout(1, layout))
    return pointer + rows[:, None] * stride + gl.arange(0, COLUMNS, gl.SliceLayout(0, layout))[None, :]


@gluon.jit
def described(pointer, rows, columns, layout: gl.constexpr):
    return tdm.make_tensor_descriptor(pointer, [rows, columns], [columns, 1], [ROWS, COLUMNS], layout)


@gluon.jit
def new_barrier(count: gl.constexpr):
    barrier = gl.allocate_shared_memory(gl.int64, [1], mbarrier.MBarrierLayout())
    mbarrier.init(barrier, count)
    gl.barrier()
    return barrier


@gluon.jit
def padded(x, out, rows, columns):
    tile = gl.allocate_shared_memory(gl.float32, [ROWS, COLUMNS], PADDED)
    tdm.async_load(described(x, rows, columns, PADDED), [0, 0], tile)
    tdm.async_wait(0)
    gl.store(places(out, COLUMNS, BY_COLUMNS), tile.load(BY_COLUMNS))


@gluon.jit
def announced(x, out, rows, columns):
    tile, barrier = gl.allocate_shared_memory(gl.float32, [ROWS, COLUMNS], PLAIN), new_barrier(2)
    tdm.async_load(described(x, rows, columns, PLAIN), [0, 0], tile, mbarrier=barrier)
    mbarrier.wait(barrier, 0)
    gl.store(places(out, COLUMNS, BY_COLUMNS), tile.load(BY_COLUMNS))


@gluon.jit
def gathered(x, out, rows, columns):
    tile = gl.allocate_shared_memory(gl.float32, [ROWS, COLUMNS], PLAIN)
    numbers = gl.arange(0, ROWS, gl.SliceLayout(0, gl.BlockedLayout([1, 16], [32, 1], [2, 1], [1, 0])))
    tdm.async_gather(described(x, rows, columns, PLAIN), numbers * 2, tile)
    tdm.async_wait(0)
    gl.store(places(out, COLUMNS, BY_COLUMNS), tile.load(BY_COLUMNS))


@gluon.jit
def by_lanes(x, out, rows, columns):
    tile, barrier = gl.allocate_shared_memory(gl.float32, [ROWS, COLUMNS], PLAIN), new_barrier(64)
    async_copy.global_to_shared(tile, places(x, columns, BY_ROWS))
    async_copy.mbarrier_arrive(barrier)
    mbarrier.wait(barrier, 0)
    async_copy.shared_to_global(places(out, COLUMNS, BY_COLUMNS), tile)


for kernel in (padded, announced, gathered, by_lanes):
    signature = dict(zip(kernel.arg_names, ["*fp32", "*fp32", "i32", "i32"], strict=True))
    source = GluonASTSource(kernel, signature, {}, {(index,): [["tt.divisibility", 16]] for index in (0, 1)})
    compiled = triton.compile(source, GPUTarget("hip", "gfx1250", 32), {"num_warps": 2})
    path = Path(__file__).with_name("copies") / f"{kernel.__name__}.s"
    path.parent.mkdir(exist_ok=True)
    path.write_text(without_debugging(compiled.asm["amdgcn"]))

"""Compiles the kernels beside this file. Run with Triton 3.9; no GPU is needed."""

import json
import re
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def tile(pointer, rows: tl.constexpr, columns: tl.constexpr):
    return pointer + tl.arange(0, rows)[:, None] * columns + tl.arange(0, columns)[None, :]


@triton.jit
def plain(a, b, c, size: tl.constexpr, depth: tl.constexpr):
    product = tl.dot(tl.load(tile(a, size, depth)), tl.load(tile(b, depth, size)))
    tl.store(tile(c, size, size), product.to(tl.float32))


@triton.jit
def scaled(a, b, c, a_scale, b_scale, size: tl.constexpr, depth: tl.constexpr, packs_k: tl.constexpr):
    """A is fp8, and B has two fp4 values in a byte: neighbours in a column, or else in a row."""
    right = tl.load(tile(b, depth // 2, size)) if packs_k else tl.load(tile(b, depth, size // 2))
    left_scale, right_scale = (
        tl.load(tile(a_scale, size, depth // 32)),
        tl.load(tile(b_scale, size, depth // 32)),
    )
    left = tl.load(tile(a, size, depth))
    product = tl.dot_scaled(left, left_scale, "e4m3", right, right_scale, "e2m1", rhs_k_pack=packs_k)
    tl.store(tile(c, size, size), product)


@triton.jit
def scaled_sum(x, out, n, scale, shift, is_negated, width: tl.constexpr):
    columns = tl.arange(0, width)
    total = tl.sum(tl.load(x + tl.program_id(0) * n + columns, columns < n, 0).to(tl.float32), 0)
    tl.store(out + tl.program_id(0), tl.where(is_negated, -total, total) * scale + shift)


def without_debugging(assembly):
    code = re.sub(r"(?ms)^\s*\.section\s+\.debug.*?(?=^\s*\.amdgpu_metadata)", "", assembly)
    lines = [line for line in code.splitlines() if not re.match(r"\s*(;|\.(loc|file|cfi|Ltmp)|$)", line)]
    return "\n".join(lines) + "\n"


SCALED = "*u8 *u8 *fp32 *u8 *u8"
BUILDS = {
    "gfx950-f16-32x32": (plain, "*fp16 *fp16 *fp32", 32, 32),
    "gfx950-i8-32x32": (plain, "*i8 *i8 *fp32", 32, 32),
    "gfx950-fp8-32x64": (plain, "*fp8e4nv *fp8e4nv *fp32", 32, 64),
    "gfx942-fp8fnuz-16x32": (plain, "*fp8e4b8 *fp8e4b8 *fp32", 16, 32),
    "gfx942-f64-16x16": (plain, "*fp64 *fp64 *fp32", 16, 16),
    "gfx1100-bf16-16x16": (plain, "*bf16 *bf16 *fp32", 16, 16),
    "gfx1201-fp8-16x32": (plain, "*fp8e4nv *fp8e4nv *fp32", 16, 32),
    "gfx90a-bf16-32x32": (plain, "*bf16 *bf16 *fp32", 32, 32),
    "gfx90a-f64-16x16": (plain, "*fp64 *fp64 *fp32", 16, 16),
    "gfx1250-f16-32x32": (plain, "*fp16 *fp16 *fp32", 32, 32),
    "gfx1250-i8-32x64": (plain, "*i8 *i8 *fp32", 32, 64),
    "gfx1250-columns-32x128": (scaled, SCALED, 32, 128, True),
    "gfx1250-rows-32x128": (scaled, SCALED, 32, 128, False),
    "gfx950-columns-16x128": (scaled, SCALED, 16, 128, True),
    "gfx950-columns-32x64": (scaled, SCALED, 32, 64, True),
    "gfx950-rows-32x128": (scaled, SCALED, 32, 128, False),
}


def main():
    for name, (kernel, types, *values) in BUILDS.items():
        kinds, processor = types.split(), name.split("-")[0]
        signature = dict(zip(kernel.arg_names, kinds + ["constexpr"] * len(values), strict=True))
        constants = dict(zip(kernel.arg_names[len(kinds) :], values, strict=True))
        aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(kinds))}
        target = GPUTarget("hip", processor, 64 if processor.startswith("gfx9") else 32)
        compiled = triton.compile(ASTSource(kernel, signature, constants, aligned), target, {"num_warps": 2})
        Path(__file__).with_name(f"{name}.s").write_text(without_debugging(compiled.asm["amdgcn"]))

    # A folder as Triton's cache has it, less what names the machine that it was built on.
    types = ["*bf16", "*fp32", "i32", "fp32", "bf16", "u1", "constexpr"]
    signature = dict(zip(scaled_sum.arg_names, types, strict=True))
    source = ASTSource(scaled_sum, signature, {"width": 256}, {(2,): [["tt.divisibility", 16]]})
    compiled = triton.compile(source, GPUTarget("hip", "gfx942", 64))
    stem = Path(__file__).with_name("cached") / "scaled_sum"
    stem.parent.mkdir(exist_ok=True)
    metadata = json.loads(Path(compiled.metadata_group["scaled_sum.json"]).read_text())
    stem.with_suffix(".json").write_text(json.dumps({**metadata, "extern_libs": []}) + "\n")
    stem.with_suffix(".amdgcn").write_text(without_debugging(compiled.asm["amdgcn"]))
    stem.with_suffix(".ttir").write_text(re.sub(r'"/[^"]*/', '"', compiled.asm["ttir"]))


if __name__ == "__main__":
    main()

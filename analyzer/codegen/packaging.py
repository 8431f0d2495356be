"""The arguments of a generated kernel, and the descriptor and metadata around its code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from analyzer.asm.abi.descriptors import register_blocks
from analyzer.codegen.emitter import Emitter

POINTER_BYTES = 8

# Offsets after the buffers. Source: LLVM AMDGPUUsage, the implicit arguments of code object version 5.
GROUP_SIZE_OFFSET = 12
_HIDDEN_BYTES = 256
_HIDDEN = (
    *((f"hidden_block_count_{axis}", 4 * number, 4) for number, axis in enumerate("xyz")),
    *((f"hidden_group_size_{axis}", GROUP_SIZE_OFFSET + 2 * number, 2) for number, axis in enumerate("xyz")),
)


def whole_kernel(name: str, code: Sequence[str], inputs: int, emitter: Emitter) -> list[str]:
    target = f"amdgcn-amd-amdhsa--{emitter.target.processor}"
    head = [
        f'    .amdgcn_target "{target}"',
        "    .amdhsa_code_object_version 5",
        "    .text",
        f"    .globl {name}",
        "    .p2align 8",
        f"    .type {name},@function",
        f"{name}:",
    ]
    body = [line if line.endswith(":") and " " not in line else f"    {line}" for line in code]
    tail = [f".L{name}_end:", f"    .size {name}, .L{name}_end-{name}", ""]
    size = POINTER_BYTES * (inputs + 1) + _HIDDEN_BYTES
    described = [*_descriptor(name, size, emitter), "", *_metadata(name, inputs, size, target, emitter)]
    return [*head, *body, *tail, *described]


def _descriptor(name: str, argument_bytes: int, emitter: Emitter) -> Iterator[str]:
    vectors = emitter.vectors.high_water
    fields = {
        "kernarg_size": argument_bytes,
        "user_sgpr_kernarg_segment_ptr": 1,
        "system_sgpr_workgroup_id_x": 1,
        "next_free_vgpr": vectors,
        "next_free_sgpr": emitter.scalars.high_water,
        "float_denorm_mode_32": 3,
    }
    if blocks := register_blocks(emitter.target, emitter.knowledge).get("accum_offset"):
        fields["accum_offset"] = vectors + -vectors % blocks.number(f"wave{emitter.wave}")
    else:
        fields["wavefront_size32"] = int(emitter.wave == 32)
    yield from ("    .rodata", "    .p2align 6", f"    .amdhsa_kernel {name}")
    yield from (f"        .amdhsa_{field} {value}" for field, value in fields.items())
    yield "    .end_amdhsa_kernel"


def _metadata(name: str, inputs: int, argument_bytes: int, target: str, emitter: Emitter) -> Iterator[str]:
    buffers = ["out", *(f"in{number}" for number in range(inputs))]
    yield from ("    .amdgpu_metadata", "---", "amdhsa.version: [1, 2]", f"amdhsa.target: {target}")
    yield from ("amdhsa.kernels:", f"  - .name: !str {name}", f"    .symbol: {name}.kd", "    .args:")
    for number, buffer in enumerate(buffers):
        place = f".offset: {number * POINTER_BYTES}, .size: {POINTER_BYTES}"
        yield f"      - {{.name: {buffer}, {place}, .value_kind: global_buffer, .address_space: global}}"
    for kind, offset, size in _HIDDEN:
        place = f".offset: {len(buffers) * POINTER_BYTES + offset}, .size: {size}"
        yield f"      - {{{place}, .value_kind: {kind}}}"
    fields = {
        "kernarg_segment_size": argument_bytes,
        "kernarg_segment_align": POINTER_BYTES,
        "group_segment_fixed_size": 0,
        "private_segment_fixed_size": 0,
        "max_flat_workgroup_size": emitter.target.size(emitter.knowledge, "workgroup_size"),
        "wavefront_size": emitter.wave,
        "sgpr_count": emitter.scalars.high_water + emitter.target.size(emitter.knowledge, "reserved_sgprs"),
        "vgpr_count": emitter.vectors.high_water,
    }
    yield from (f"    .{field}: {value}" for field, value in fields.items())
    yield from ("...", "    .end_amdgpu_metadata")

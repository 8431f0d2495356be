"""Kernels with races: those of examples/races, and random ones with their races worked out by definition."""

import itertools
import json
import random
from typing import NamedTuple

import numpy as np

from analyzer.machine.launching.argument_text import TextArguments
from tests.helpers.project import ROOT

FOLDER = ROOT / "examples/races"
LAUNCHES = json.loads((FOLDER / "launches.json").read_text())
INTERNALIZE = ("-mllvm", "-amdgpu-internalize-symbols")


def keywords(launch):
    args = TextArguments([text.removesuffix("=hash") for text in launch["args"]]).values
    for text, value in zip(launch["args"], args, strict=True):
        if text.endswith("=hash"):
            value[:] = (np.arange(1, value.size + 1) * 2654435761 % 2**32) >> 24
    return {"grid": launch["grid"], "block": launch["block"], "args": args}


class _Access(NamedTuple):
    line: int
    is_write: bool
    bytes: list  # A set for each wave.
    issued: int  # After this many barriers.


_WIDTHS = {1: ("b8", "u8"), 2: ("b16", "u16"), 4: ("b32", "b32"), 8: ("b64", "b64")}


def random_lds_kernel(seed, waves=3):
    """CDNA text for `waves` waves, and the pairs of lines that race. Any two stores differ in each byte."""
    rng = random.Random(seed)
    lines = ["v_and_b32 v1, 63, v0", "v_lshrrev_b32 v2, 6, v0"]
    accesses, outstanding, complete, barriers = [], [], {}, 0
    for step in range(rng.randint(2, 6)):
        size, lanes, is_write = rng.choice(list(_WIDTHS)), rng.choice([1, 4, 64]), rng.random() < 0.5
        stride = rng.choice([512, 512, 512, lanes * size, 0 if not is_write or rng.random() < 0.2 else 512])
        offset, only = rng.choice([0, 0, 8, 512, 2048]), rng.choice([None, None, None, 0, 1])
        lines += [f"v_mul_u32_u24 v3, {stride}, v2", f"v_mad_u32_u24 v3, v1, {size}, v3"]
        lines += [f"v_add_u32 v4, {4 * step + 1}, v2", "v_mul_u32_u24 v4, 0x101, v4"]
        lines += ["v_lshl_or_b32 v4, v4, 16, v4", "v_mov_b32 v5, v4", f"v_cmpx_gt_u32 vcc, {lanes}, v1"]
        lines += [f"v_cmpx_eq_u32 vcc, {only}, v2"] * (only is not None)
        first = 4 if is_write else 10 + 2 * step
        data = f"v[{first}:{first + (size == 8)}]"
        write, read = f"ds_write_{_WIDTHS[size][0]} v3, {data}", f"ds_read_{_WIDTHS[size][1]} {data}, v3"
        lines += [f"{write if is_write else read} offset:{offset}", "s_mov_b64 exec, -1"]
        starts = [offset + wave * stride for wave in range(waves)]
        touched = [{*range(at, at + lanes * size * (only in (None, wave)))} for wave, at in enumerate(starts)]
        accesses.append(_Access(len(lines) - 1, is_write, touched, barriers))
        outstanding.append(len(lines) - 1)
        if rng.random() < 0.8:
            count = rng.choice([0, 0, 0, 1])
            lines.append(f"s_waitcnt lgkmcnt({count})")
            while len(outstanding) > count:
                complete[outstanding.pop(0)] = barriers
        if rng.random() < 0.7:
            lines.append("s_barrier")
            barriers += 1
    races = {
        (first.line, second.line)
        for first, second in itertools.combinations_with_replacement(accesses, 2)
        if (first.is_write or second.is_write) and complete.get(first.line, barriers) >= second.issued
        if any(first.bytes[a] & second.bytes[b] for a, b in itertools.permutations(range(waves), 2))
    }
    return "\n".join([*lines, "s_endpgm"]), races

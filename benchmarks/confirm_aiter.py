"""Launch the kernels of amd-aiter that `check` flags, and see whether a wave meets each finding.

    python -m benchmarks.confirm_aiter FOLDER/aiter [--first 12] [--every 25] [--only TEXT]

A missing wait is confirmed if the sanitizer reports that instruction. In LDS, it must report a race of that
load, and the instruction must run. A hazard is confirmed if a wave runs the instruction as soon after its
cause as the finding says. The arguments have the shapes that the package's own launchers give them.
"""

from __future__ import annotations

import argparse
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import analyzer
from analyzer.check import Finding
from analyzer.machine import Paths

Launch = tuple[tuple[int, ...], int, list[Any]]  # The grid, the block and the arguments.
RULES = ("wait-missing", "hazard")


def data(megabytes: int = 1) -> Any:
    """Small numbers in any format. They differ, since writes of equal values are no race."""
    return np.resize(np.arange(0x21, 0x3E, dtype=np.uint8), megabytes << 20)


def integers(*values: int) -> Any:
    return np.array(values, np.int32)


def experts(name: str) -> Iterator[Launch]:
    """One block of tokens for one expert. The sizes leave the main loop by each of its exits."""
    shape = re.search(r"_(\d+)x(\d+)|subGU_(\d+)", name)
    tokens, tile = (int(shape[1] or 32), int(shape[2] or shape[3])) if shape else (32, 512)
    width = 2 if re.search("noquant|b16|f16[.]", name) and "scale" not in name else 1
    order = np.arange(tokens + 64, dtype=np.int32)
    for size, split in ((1152, 0), (1024, 0), (1280, 0), (1152, 1), (896, 1), (1536, 0)):
        rows = [size, tile, tokens, 1, size * width, size * width]
        if "stage1" in name:
            buffers = [
                data(),
                data(),
                data(4),
                integers(tokens),
                data(),
                data(),
                None,
                order,
                integers(0),
            ]
            yield (
                (1, 1),
                256,
                [*buffers, *rows, 4 * tile, 2 * size * tile, 8 * tile, 4 * tile, 1, split, 0, data()],
            )
        elif not split and size % 256 == 0:
            buffers = [
                data(),
                data(),
                data(4),
                integers(tokens, tokens),
                data(4),
                *(data() for _ in "xgds"),
            ]
            strides = [tile * width, 2 * size, *[size * tile * width] * 2, 8 * tile, 4 * size, 4 * tile]
            yield (1, 1), 256, [*buffers, order, data(), integers(0, 0), *rows, *strides, 1, 1, 1]


def paged_attention(name: str) -> Iterator[Launch]:
    group, page = 16 if "gqa16" in name else 8, 16 * 128 * (2 if re.search("noquant|w16", name) else 1)
    for length in (1100, 520, 40):
        buffers = [data(), data(), data(), data(), np.arange(128, dtype=np.int32), integers(length)]
        numbers = [np.float32(0.1), 128, 1, group * 256, page, page, group]
        yield (1, 1), 256, [*buffers, data(), data(), *numbers, integers(0, 2)]


def top_k_softmax(name: str) -> Iterator[Launch]:
    rows, width, k = map(int, re.findall(r"\d+", name))
    yield (1,), 256, [data(), data(), data(), rows, width, k, 1, 4 * k]


def attention(name: str) -> Iterator[Launch]:
    size = 192 if "hd192" in name else 128
    for length in (1024, 600):
        strides, bounds = [2 * size, 2 * size * length, 2 * size * length], integers(0, length)
        buffers = [*(data() for _ in "rqkvl"), np.float32(0.1)]
        numbers = [length, 2 * size, 512 * size, *strides[1:], 1, *strides, 3, 1, length, size, 128, 1]
        block = 256 if "hd192" in name else 512
        yield (2, 1, 1), block, [*buffers, *numbers, *strides * 2, bounds, bounds, 4 * length, bounds, bounds]


LAUNCHERS: dict[str, Callable[[str], Iterator[Launch]]] = {
    "fmoe": experts,
    "pa_": paged_attention,
    "topksoftmax": top_k_softmax,
    "fwd_": attention,
}


def met(kernel: analyzer.Kernel, findings: list[Finding], launch: Launch) -> set[Finding]:
    grid, block, values = launch
    size = max(each.offset + each.size for each in kernel.entry.arguments)
    args = {16 * n: np.uint32(v) if isinstance(v, int) else v for n, v in enumerate(values) if 16 * n < size}
    paths, rules = Paths(), ("wait-missing", "lds-race")
    options: Any = {"watch": paths, "select": rules, "allow_lds_overrun": True, "fast_matrices": True}
    seen = kernel.launch(grid, block, args, sanitize=True, **options).findings
    late = {each.position for each in seen if each.rule == "wait-missing"}
    raced = {place.position for each in seen if "LDS" in each.message for place in (each, *each.related[:1])}
    waves = [np.array([each.address for each in wave]) for wave in paths.instructions]

    def is_met(finding: Finding) -> bool:
        cause, use = (kernel.module.addresses[each.position] for each in (finding.related[0], finding))
        if finding.rule == "hazard":
            apart = finding.distance
            return any(((wave[:-apart] == cause) & (wave[apart:] == use)).any() for wave in waves)
        return finding.position in late or (
            finding.related[0].position in raced and any(use in wave for wave in waves)
        )

    return set(filter(is_met, findings))


def trace(path: Path) -> str:
    """Prints what became of one kernel's findings, and gives that in a word."""
    kernel = analyzer.load_kernel(path)
    if not (findings := [each for each in kernel.check(select=RULES) if each.severity != "note"]):
        return "no finding"
    launcher = next((each for start, each in LAUNCHERS.items() if path.name.startswith(start)), None)
    left, trouble, launches = set(findings), "no launcher", 0
    for launch in launcher(path.name) if launcher else ():
        try:
            left -= met(kernel, findings, launch)
            launches += 1
        except analyzer.AnalyzerError as error:
            trouble = str(error)
        if not left:
            break
    outcome = "all met" if not left else "some met" if len(left) < len(findings) else "none met"
    outcome = outcome if launches else "not run"
    rest = dict(Counter(each.rule for each in left)) if launches else trouble
    print(f"{path.as_posix().partition('hsa/')[2]:90} {outcome} of {len(findings)} {rest or ''}", flush=True)
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Confirm findings in amd-aiter by running its kernels.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=12)
    parser.add_argument("--every", type=int, default=25)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    logging.getLogger("analyzer").setLevel(logging.ERROR)
    sample = sorted(given.folder.rglob("*.co"))[given.first :: given.every]
    print(dict(Counter(trace(path) for path in sample if given.only in str(path))))

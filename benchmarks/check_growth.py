"""How the checks grow on code in which many operations stay outstanding across many blocks.

    python -m benchmarks.check_growth [COUNT] [SHAPE...]

Each shape is checked with COUNT (1,000 by default) guarded operations, and with four times as many. Linear
growth gives a ratio of 4, and quadratic growth 16. Times are CPU seconds in one process, notes included.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator

from analyzer.asm.reader import read_assembly
from analyzer.kernel import Kernel

REGISTERS = 200
MAX_RATIO = 8


def guarded(count: int, operation: str, ending: Iterable[str] = ("s_waitcnt 0",)) -> Iterator[str]:
    """Each operation may be skipped, so no count of later ones proves it complete."""
    yield from ("kernel:", "v_lshlrev_b32 v1, 2, v0")
    yield from (f"v_mov_b32 v{2 + number}, 0" for number in range(REGISTERS))
    yield ".Ltop:"
    for number in range(count):
        yield from (f"s_cmp_eq_u32 s2, {number}", f"s_cbranch_scc1 .L{number}")
        yield operation.format(v=2 + number % REGISTERS, offset=number % 1000 * 4)
        yield f".L{number}:"
    yield from (*ending, "s_endpgm")


LOAD = "global_load_dword v{v}, v1, s[0:1] offset:{offset}"
USES = [f"v_add_u32 v1, v1, v{2 + number}" for number in range(REGISTERS)]
SHAPES: dict[str, Callable[[int], Iterator[str]]] = {
    "loads": lambda count: guarded(count, LOAD),
    "used": lambda count: guarded(count, LOAD, ["s_waitcnt 0", *USES]),
    "unwaited": lambda count: guarded(count, LOAD, USES),
    "looped": lambda count: guarded(count, LOAD, ["s_cbranch_scc0 .Ltop", "s_waitcnt 0", *USES]),
    "lds_reads": lambda count: guarded(count, "ds_read_b32 v{v}, v1 offset:{offset}"),
    "lds_writes": lambda count: guarded(
        count, "ds_write_b32 v1, v0 offset:{offset}", ["s_waitcnt 0", "s_barrier"]
    ),
    "lds_fills": lambda count: guarded(
        count, "s_mov_b32 m0, {offset}\ns_nop 0\nglobal_load_lds_dword v1, s[0:1]"
    ),
    "stores": lambda count: guarded(count, "global_store_dword v1, v0, s[0:1] offset:{offset}"),
}


def seconds(lines: Iterable[str]) -> tuple[float, int, int]:
    kernel = Kernel(read_assembly("\n".join(lines), isa="gfx950"))
    start = time.process_time()
    faults = [each for each in kernel.check(notes=True) if each.severity != "note"]
    return time.process_time() - start, len(kernel.module.instructions), len(faults)


def main(arguments: list[str]) -> bool:
    count = next((int(word) for word in arguments if word.isdigit()), 1000)
    is_met = True
    for name in [word for word in arguments if word in SHAPES] or SHAPES:
        seconds(SHAPES[name](30))
        (small, _, _), (large, size, faults) = (seconds(SHAPES[name](each)) for each in (count, 4 * count))
        took = f"in {large:5.2f} s: {large / small:.1f} times a quarter of them"
        print(f"{name:10}  {size:6,} instructions with {faults:3} faults {took}")
        is_met &= large / small <= MAX_RATIO
    return is_met


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else "some shape grows too fast")

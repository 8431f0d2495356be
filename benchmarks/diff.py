"""A diff of two loaded instruction sets, against deriving the properties of one.

    python -m benchmarks.diff [LEFT RIGHT]

Loading binds every tree and exports the facts; it is timed apart. The disk cache starts empty, so the first
diff flattens every body. Times are CPU seconds.
"""

from __future__ import annotations

import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable

from analyzer import Isa, load_isa
from analyzer.diff.isa_diff import diff_isas
from analyzer.isa.origin import GROUPS


def timed(label: str, work: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    print(f"{label:<32}{seconds:6.2f} s")
    return seconds


def load_facts(isa: Isa) -> None:
    for name in isa.inputs.keys() - GROUPS["behaviours"]:
        isa.inputs[name]()


def main(names: list[str]) -> int:
    left, right = map(load_isa, names or ["cdna4", "rdna4"])
    loading = timed(f"load {left.name}", lambda: load_facts(left))
    timed(f"load {right.name}", lambda: load_facts(right))
    properties = timed(f"properties of {left.name}", lambda: left.database.rows("property"))
    first = timed("diff", lambda: diff_isas(left, right).entries)
    again = timed("diff again, from the cache", lambda: diff_isas(left, right).entries)
    print(
        f"diff / properties: {first / properties:.2f}, and {again / properties:.2f} again (wanted: at most 1)"
    )
    print(f"diff / (load + properties): {first / (loading + properties):.2f}")
    return 0 if first <= properties else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ISA_ANALYZER_CACHE"] = folder
        sys.exit(main(sys.argv[1:]))

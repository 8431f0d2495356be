"""Check shipped kernels, and sort the findings into kinds, each with one example.

    python -m benchmarks.shipped_code FOLDER [--notes]

FOLDER is where `fetch_shipped.py` put them.
"""

from __future__ import annotations

import argparse
import re
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from analyzer.check import CheckOptions, check_file

_PARTICULARS = re.compile(r"\b(line \d+|has \d+|[vsa]\d+|[vsa]\[\d+:\d+\])")


def kind_of(finding: dict[str, Any]) -> str:
    return f"{finding['severity']} {finding['rule']}: {_PARTICULARS.sub('_', finding['message'])}"


def study(folder: Path, notes: bool) -> bool:
    """Print what is found in a folder, and say whether every file could be read."""
    paths = sorted(folder.glob("*.s"))
    if not paths:
        sys.exit(f"{folder} has no assembly; run fetch_shipped.py first")
    kinds: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    faulty: defaultdict[str, set[str]] = defaultdict(set)
    instructions, unread, start = 0, 0, time.process_time()
    for path in paths:
        result = check_file(path, CheckOptions(isa=path.name.partition("-")[0], notes=notes))
        instructions += result["instructions"]
        unread += bool(result["errors"])
        for error in result["errors"]:
            print(error["message"])
        for finding in result["findings"]:
            kinds[kind_of(finding)].append((path.name, finding["line"]))
            if finding["severity"] != "note":
                faulty[finding["rule"]].add(path.name)
    for kind, places in sorted(kinds.items()):
        name, line = places[0]
        print(f"{len(places):5} in {len(dict(places)):3} files  {kind}\n{'':20}{name}:{line}")
    clean = len(paths) - len(set().union(*faulty.values()))
    by_rule = ", ".join(f"{rule} {len(names)}" for rule, names in sorted(faulty.items())) or "none"
    seconds = time.process_time() - start
    print(f"{folder.name}: {len(paths)} files, {instructions:,} instructions, {seconds:.0f} s")
    print(f"    {unread} unread, {clean} with no error or warning; files by rule: {by_rule}\n")
    return not unread


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Check shipped kernels.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", action="store_true")
    arguments = parser.parse_args()
    results = [study(arguments.folder / name, arguments.notes) for name in ("aiter-text", "triton-text")]
    sys.exit(not all(results))

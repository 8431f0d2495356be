"""Check a folder of a compiler's assembly, and count the files that get no error or warning.

    python -m benchmarks.compiler_output FOLDER [--half tuning|held-out]

Each file is named PROCESSOR-NAME.s, or PROCESSOR-NAME.w64.s for RDNA in wave64. A hash of the name puts it
in one half. Mend false alarms on the first half, and measure on the second.
"""

from __future__ import annotations

import argparse
import subprocess
import zlib
from collections import Counter
from pathlib import Path

from analyzer.check import CheckOptions, check_file

HALVES = ("tuning", "held-out")


def assembles(path: Path, processor: str) -> bool:
    """A compiler passes on inline assembly unread, and some intrinsics that the target lacks."""
    triple = "amdgcn-amd-amdhsa" if ".amdhsa_" in path.read_text() else "amdgcn"
    triple = "amdgcn--amdpal" if ".amdgpu_pal_metadata" in path.read_text() else triple
    wave = ["-mattr=+wavefrontsize64"] * path.name.endswith(".w64.s")
    command = ["llvm-mc-22", f"-triple={triple}", f"-mcpu={processor}", *wave, "-filetype=null", str(path)]
    return subprocess.run(command, capture_output=True, timeout=60, check=False).returncode == 0


def outcome(path: Path) -> str:
    processor = path.name.partition("-")[0]
    result = check_file(path, CheckOptions(isa=processor))
    faults = [each for each in result["findings"] if each["severity"] != "note"]
    if not faults and not result["errors"]:
        return "clean"
    if not faults and "holds no instructions" in result["errors"][0]["message"]:
        return "without code"
    rules = sorted({each["rule"] for each in faults})
    kind = (
        "unreadable to llvm-mc too"
        if "unknown-instruction" in rules and not assembles(path, processor)
        else "flagged"
    )
    first = (faults or result["errors"])[0]
    print(f"{kind}: {path.name}:{first.get('line')}: {', '.join(rules)}: {first['message']}")
    return kind


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Check a compiler's output.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.s"))
    chosen = [path for path in paths if HALVES[zlib.crc32(path.name.encode()) % 2] == arguments.half]
    counts = Counter(map(outcome, chosen))
    print(f"{len(chosen)} files:", ", ".join(f"{count} {kind}" for kind, count in counts.most_common()))

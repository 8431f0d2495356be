"""Fetch shipped kernels as assembly text, for `shipped_code.py` and anything else that wants real input.

    python -m benchmarks.fetch_shipped FOLDER [--every 25]

FOLDER/aiter-text gets the disassembly of every 25th code object of the amd-aiter wheel, and
FOLDER/triton-text what Triton makes of `triton_kernels.py`, with its cache in FOLDER/triton-cache.
Triton (290 MB) goes into a virtual environment of its own. No GPU is needed.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import zipfile
from pathlib import Path

AITER = "amd-aiter==0.1.7.post2.dev18"
TRITON = "triton==3.9.0"


def fetch_aiter(folder: Path, every: int) -> None:
    unpacked, wheels, text = folder / "aiter", folder / "wheels", folder / "aiter-text"
    if not unpacked.is_dir():
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--no-deps", "-d", wheels, AITER], check=True
        )
        with zipfile.ZipFile(next(wheels.glob("amd_aiter-*.whl"))) as wheel:
            wheel.extractall(unpacked, [name for name in wheel.namelist() if name.endswith(".co")])
    root = unpacked / "aiter_meta" / "hsa"
    text.mkdir(exist_ok=True)
    for code_object in sorted(root.rglob("*.co"))[::every]:
        name = "-".join(code_object.relative_to(root).with_suffix(".s").parts)
        with (text / name).open("w") as listing:
            subprocess.run(["llvm-objdump-22", "-d", code_object], stdout=listing, check=True)


def fetch_triton(folder: Path) -> None:
    python = folder / "triton-venv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", TRITON, "setuptools"], check=True)
    subprocess.run([python, Path(__file__).with_name("triton_kernels.py"), folder], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=25, help="take one code object in this many")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    fetch_aiter(arguments.folder, arguments.every)
    fetch_triton(arguments.folder)


if __name__ == "__main__":
    main()

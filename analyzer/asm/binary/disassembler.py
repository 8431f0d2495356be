"""LLVM's disassembler: finding it, and running it on bare machine code."""

from __future__ import annotations

import os
import re
import shutil
import struct
import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path

from analyzer.asm.abi.address_space import NOP_WORD
from analyzer.errors import InputError, LimitError

SETTING = "ISA_ANALYZER_LLVM"
MAX_CODE_BYTES = 16 * 2**20
TIME_LIMIT = 600

# An instruction's offset, its size and its text. The text is empty where a word is no instruction.
Row = tuple[int, int, str]

# Padding longer than any instruction. It follows all code: the disassembler crashes on one that is cut short.
SEPARATOR = NOP_WORD * 5

_TOOL = "llvm-objdump"
_LINE = re.compile(r"^\t((?:[^/;\n]++|/\*.*?\*/)*+).*?// ([0-9A-F]{12}):((?: [0-9A-F]{8})*+)", re.MULTILINE)
_NOTE = re.compile(r" ?/\*.*?\*/")


def find_disassembler() -> str:
    """The setting's program or folder, else the newest on PATH, else ROCm's."""
    found = _find(os.environ.get(SETTING, ""), os.environ.get("PATH", ""), os.environ.get("ROCM_PATH", ""))
    if found is None:
        raise InputError(
            f"reading machine code needs {_TOOL}: install a recent LLVM (`apt install llvm-22`) or ROCm, "
            f"or set {SETTING} to the program or its folder"
        )
    return found


def disassemble(code: bytes, processor: str, wave: int) -> list[Row]:
    if len(code) > MAX_CODE_BYTES:
        raise LimitError(f"there are more than {MAX_CODE_BYTES:,} bytes of machine code in one piece")
    program = find_disassembler()
    end = len(code) - len(code) % 4
    # Without real-true16, LLVM drops the choice of register half on some targets. The others ignore it.
    features = f"+wavefrontsize{wave},+real-true16"
    options = [
        f"--mcpu={processor}",
        f"--mattr={features}",
        "--disassemble",
        "--disassemble-zeroes",
    ]
    try:
        # It writes a line at a time, which costs a pipe's reader more than the work itself.
        with tempfile.TemporaryFile() as output:
            result = subprocess.run(
                [program, *options, "-"],
                input=_as_object(code[:end] + SEPARATOR),
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=TIME_LIMIT,
                check=False,
            )
            output.seek(0)
            listing = output.read().decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot run {program}: {error}") from None
    complaint = result.stderr.decode(errors="replace").strip()
    if f"'{processor}' is not a recognized" in complaint:
        raise InputError(
            f"{program} does not know {processor}; install a newer LLVM, or name one in {SETTING}"
        )
    rows = [
        (int(offset, 16), len(words) // 9 * 4, "" if text[:1] in ".<" else _plain(text))
        for text, offset, words in _LINE.findall(listing)
    ]
    if result.returncode or sum([row[1] for row in rows]) != end + len(SEPARATOR):
        cause = complaint.partition("\n")[0][:200] or "its output is not complete"
        cause = "it crashed, as it can on words that are no instructions" if result.returncode < 0 else cause
        raise InputError(f"{program} could not disassemble the code: {cause}")
    while rows and rows[-1][0] >= end:
        rows.pop()
    if rows and rows[-1][0] + rows[-1][1] > end:
        rows[-1] = (rows[-1][0], end - rows[-1][0], "")
    return rows


def _plain(text: str) -> str:
    """LLVM notes a register's whole number in a comment, where the encoding has only its low bits."""
    return (_NOTE.sub("", text) if "/" in text else text).rstrip()


@lru_cache(maxsize=8)
def _find(setting: str, path: str, rocm: str) -> str | None:
    if setting:
        found = _newest([setting, f"{setting}/bin"]) if Path(setting).is_dir() else shutil.which(setting)
        if found is None:
            raise InputError(f"{SETTING} is {setting}, but there is no {_TOOL} there")
        return found
    roots = [*filter(None, [rocm]), "/opt/rocm", *sorted(Path("/opt").glob("rocm-*"), reverse=True)]
    under_rocm = [f"{root}/{folder}" for root in roots for folder in ("llvm/bin", "lib/llvm/bin")]
    return _newest([folder for folder in path.split(os.pathsep) if folder]) or _newest(under_rocm)


def _newest(folders: list[str]) -> str | None:
    """A plain name has the version that its link or folder shows; if none does, it is the user's choice."""

    def version(program: Path) -> int:
        found = re.search(r"(?:objdump|/llvm)-(\d+)", f"{program.name} {program.resolve()}")
        return int(found[1]) if found else 999

    programs = [
        program
        for folder in folders
        for program in Path(folder).glob(f"{_TOOL}*")
        if re.fullmatch(rf"{_TOOL}(-\d+)?(\.exe)?", program.name) and shutil.which(program)
    ]
    return str(max(programs, key=version)) if programs else None


def _as_object(code: bytes) -> bytes:
    """The smallest AMDGPU object that holds this code. With no symbols, branches print as numbers."""
    names = b"\0.text\0.shstrtab".ljust(24, b"\0")
    section = struct.Struct("<IIQQQQIIQQ").pack
    start = 64 + 3 * 64
    # The flags must name some processor, though --mcpu overrides it.
    header = (b"\x7fELF\2\1\1\x40\3", 1, 224, 1, 0, 0, 64, 0x2C, 64, 0, 0, 64, 3, 2)
    text = section(1, 1, 6, 0, start + len(names), len(code), 0, 0, 4, 0)
    strings = section(7, 3, 0, 0, start, len(names), 0, 0, 1, 0)
    return struct.pack("<16sHHIQQQIHHHHHH", *header) + bytes(64) + text + strings + names + code

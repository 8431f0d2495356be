"""Which files of a tree hold GPU code, and why the others are passed over."""

from __future__ import annotations

import mmap
import os
import stat
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from analyzer.asm.binary.file_kinds import BITCODE, ELF, OFFLOAD_BINARY, foreign_kind, is_machine_code
from analyzer.batch.host_assembly import is_host_assembly, shows_no_gpu
from analyzer.errors import InputError, LimitError, Location

MAX_ENTRIES = 2_000_000

# A file with such a name is meant to be GPU code, so it is an error if it is neither that nor a CPU's.
_TEXT_SUFFIXES = (".s", ".asm", ".amdgcn")
_GPU_SUFFIXES = (*_TEXT_SUFFIXES, ".co", ".hsaco", ".hipfb")
_HOST_SUFFIXES = (".o", ".so")
# Only Triton's cache and clang's --save-temps have such files.
_COMPILER_SUFFIXES = (".amdgcn", ".bc", ".hipi")
_HOST_ASSEMBLY = "host assembly"
_EM_AMDGPU = (224).to_bytes(2, "little")


class Walk:
    """`files` are in the order of the paths given, and by name within a folder.

    Named files all count, but with `skip_host` not those of a CPU's assembly.
    """

    def __init__(self, paths: Sequence[str], exclude: Sequence[str] = (), skip_host: bool = False) -> None:
        self.files: list[str] = []
        self.compiled: set[str] = set()  # The files of a compiler's folders. In those, assembly comes first.
        self.passed_over: dict[str, str] = {}  # Each with the reason.
        self.unreadable: dict[str, str] = {}  # Folders, each with the cause.
        self.has_folders = False
        self._exclude = [pattern.removeprefix("./").rstrip("/") for pattern in exclude]
        self._seen: set[str] = set()
        self._entries = 0
        for path in dict.fromkeys(paths):
            if os.path.isdir(path):  # noqa: PTH112 - Path's raises on a name that is too long.
                self.has_folders = True
                self._descend(Path(path))
            elif self._is_excluded(Path(path)):
                self.passed_over[path] = "excluded"
            elif skip_host and _why_not_code(Path(path), skip_host=True) == _HOST_ASSEMBLY:
                self.passed_over[path] = _HOST_ASSEMBLY
            elif self._is_first_visit(path):
                self.files.append(path)

    def _descend(self, root: Path) -> None:
        before = len(self.files), len(self.unreadable)
        if not self._is_first_visit(root):
            return
        has_code = False
        pending = self._children(root)
        while pending:
            path = pending.pop()
            is_folder = os.path.isdir(path)  # noqa: PTH112
            if self._is_excluded(path):
                self.passed_over[str(path)] = "excluded"
            elif path.name.startswith("."):
                self.passed_over[str(path)] = "hidden"
            elif not is_folder and (reason := _why_not_code(path, str(path) in self.compiled)):
                self.passed_over[str(path)] = reason
            elif not self._is_first_visit(path):
                has_code = True
                self.passed_over[str(path)] = "already reached by another path"
            elif is_folder:
                pending += self._children(path)
            else:
                self.files.append(str(path))
        if not has_code and before == (len(self.files), len(self.unreadable)):
            self.unreadable[str(root)] = "the folder has no assembly, code object or library with GPU code"

    def _children(self, folder: Path) -> list[Path]:
        """The last comes first."""
        try:
            children = sorted(folder.iterdir(), key=lambda path: path.name, reverse=True)
        except OSError as error:
            self.unreadable[str(folder)] = f"cannot read the folder: {str(error.strerror).lower()}"
            return []
        self._entries += len(children)
        if self._entries > MAX_ENTRIES:
            raise LimitError(f"the folders pass the limit of {MAX_ENTRIES:,} files", Location(str(folder)))
        if any(path.suffix in _COMPILER_SUFFIXES for path in children):
            self.compiled.update(map(str, children))
            children.sort(key=lambda path: path.suffix.lower() in _TEXT_SUFFIXES)
        return children

    def _is_first_visit(self, path: str | Path) -> bool:
        count = len(self._seen)
        self._seen.add(os.path.realpath(path))
        return len(self._seen) > count

    def _is_excluded(self, path: Path) -> bool:
        """A pattern matches any run of a path's parts."""
        text = f"/{path.as_posix()}/"
        return any(fnmatchcase(text, f"*/{pattern.lstrip('/')}/*") for pattern in self._exclude)


def _why_not_code(path: Path, is_compiled: bool = False, skip_host: bool = False) -> str | None:
    """In doubt a file counts as code: checking it then gives the cause."""
    suffix = path.suffix.lower()
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            return "not a regular file"
        with path.open("rb") as stream:
            head = stream.read(1024)
            if suffix in _TEXT_SUFFIXES and head and not (is_machine_code(head) or foreign_kind(head)):
                with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    is_host = is_host_assembly(data) or (skip_host and shows_no_gpu(data))
                    return _HOST_ASSEMBLY if is_host else None
            if suffix in _GPU_SUFFIXES:
                return None
            if is_compiled and _is_bitcode(head):
                return "bitcode"
            if head.startswith(ELF) and head[18:20] != _EM_AMDGPU:
                with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    return None if _has_bundles(data) else "host code with no GPU code"
    except FileNotFoundError:
        return None if suffix in (*_GPU_SUFFIXES, *_HOST_SUFFIXES) else "a broken link"
    except (OSError, InputError):
        return None
    if is_machine_code(head) or (suffix in _HOST_SUFFIXES and foreign_kind(head)):
        return None
    return "an archive, not unpacked" if suffix in (".a", ".zip", ".whl", ".gz", ".zst") else "not GPU code"


def _is_bitcode(head: bytes) -> bool:
    """Alone, or wrapped for offloading."""
    return head.startswith(BITCODE) or (head.startswith(OFFLOAD_BINARY) and BITCODE in head)


def _has_bundles(data: mmap.mmap) -> bool:
    from analyzer.asm.binary.bundles import is_embedding
    from analyzer.asm.binary.elf import extent, opened

    with opened(data) as elf:
        # The newer driver uses its section for other makers' GPUs too.
        return any(
            section.name != ".llvm.offloading" or b"amdg" in data[extent(section, data)]
            for section in filter(is_embedding, elf.iter_sections())
        )

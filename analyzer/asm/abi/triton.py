"""What Triton keeps beside a kernel's code: its block, its LDS, and its arguments' names and types."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from analyzer.asm.model import Argument, KernelEntry, Module
from analyzer.errors import InputError, Location, did_you_mean
from analyzer.support.files import PathLike, read_text, trying_to

_CODE_SUFFIXES = (".amdgcn", ".hsaco")  # Text first, since it has lines and needs no disassembler.
_IR_STAGES = ("ttir", "ttgir")
_SCRATCH_POINTERS = ("global_scratch", "profile_scratch")  # Triton adds these after the kernel's own.
_MOST_LISTED = 8
_PARAMETER = re.compile(r"%([\w.$-]+): *(!tt\.ptr<)?(\w*)([^%]*)")
_DIVISOR = re.compile(r"tt\.divisibility = ([1-9][0-9]{0,8})\b")
# As the metadata of OpenCL C names them, where it can.
_TYPES = {
    **{"i1": "bool", "i8": "char", "i16": "short", "i32": "int", "i64": "long"},
    **{"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"},
    **{"f8E4M3FN": "fp8", "f8E5M2": "bf8", "f8E4M3FNUZ": "fp8fnuz", "f8E5M2FNUZ": "bf8fnuz"},
}


@runtime_checkable
class CompiledKernel(Protocol):
    """What `triton.compile` returns."""

    @property
    def asm(self) -> Mapping[str, Any]: ...

    @property
    def metadata(self) -> Any: ...


class Build(NamedTuple):
    """Triton's metadata, and its IR if that was kept."""

    metadata: Mapping[str, Any]
    ir: str
    location: Location

    def number(self, key: str, default: int | None = None) -> int:
        value = self.metadata.get(key, default)
        if not isinstance(value, int) or value < 0:
            raise InputError(f"Triton's metadata needs a whole number for {key}", self.location)
        return value

    def applied_to(self, module: Module) -> Module:
        name = self.metadata.get("name")
        kernels = [
            self._described(each, module.wave) if each.name == name else each for each in module.kernels
        ]
        return replace(module, kernels=tuple(kernels))

    def _described(self, kernel: KernelEntry, lanes: int) -> KernelEntry:
        return replace(
            kernel,
            arguments=kernel.arguments and self._arguments(kernel.name, kernel.arguments),
            metadata={**kernel.metadata, ".reqd_workgroup_size": [self.number("num_warps") * lanes, 1, 1]},
            dynamic_lds=self.number("shared"),
        )

    def _arguments(self, name: str, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
        declared = [argument for argument in arguments if not argument.hidden]
        if heading := re.search(rf"tt\.func public @{re.escape(name)}\((.*)", self.ir):
            parameters = _PARAMETER.findall(heading[1])
            own = [_named(argument, *parts) for argument, parts in zip(declared, parameters, strict=False)]
            count = len(parameters)
        else:
            kept = [n for n, pointer in enumerate(_SCRATCH_POINTERS, 1) if f"{pointer}_size" in self.metadata]
            count = len(declared) - max(kept, default=0)
            own = declared[:count]
        added = declared[len(own) :]
        if (
            count != len(own)
            or len(added) > len(_SCRATCH_POINTERS)
            or any(argument.kind != "global_buffer" for argument in added)
        ):
            raise InputError(f"Triton's files for {name} disagree about its arguments", self.location)
        scratch = [
            argument._replace(name=pointer, workspace=self.number(f"{pointer}_size", 0))
            for argument, pointer in zip(added, _SCRATCH_POINTERS, strict=False)
        ]
        return (*own, *scratch, *[argument for argument in arguments if argument.hidden])


def _named(argument: Argument, name: str, pointer: str, type: str, attributes: str) -> Argument:
    divisor = None if pointer else _DIVISOR.search(attributes)
    type_name = _TYPES[type] + "*" * bool(pointer) if type in _TYPES else ""
    return argument._replace(name=name, type_name=type_name, multiple_of=int(divisor[1]) if divisor else 1)


def unpacked(compiled: CompiledKernel) -> tuple[bytes, str, Build]:
    """A compiled kernel's assembly, a name for it, and the rest."""
    metadata = compiled.metadata._asdict()
    name = f"{metadata.get('name')}.amdgcn"
    if "amdgcn" not in compiled.asm:
        raise InputError("this Triton kernel has no AMD assembly; compile it for a GPUTarget of hip")
    ir = next((compiled.asm[stage] for stage in _IR_STAGES if stage in compiled.asm), "")
    return compiled.asm["amdgcn"].encode(), name, Build(metadata, ir, Location(name))


def code_file(path: PathLike, kernel: str | None) -> PathLike:
    """For a folder of Triton's cache, or the whole cache, the one file of code that is meant."""
    with trying_to("read the file", path):
        if not Path(path).is_dir():
            return path
        found = {
            file.with_suffix(""): file
            for suffix in reversed(_CODE_SUFFIXES)
            for depth in ("*", "*/*")
            for file in Path(path).glob(depth + suffix)
        }
    files = sorted(file for stem, file in found.items() if kernel in (None, stem.name))
    if len(files) == 1:
        return files[0]
    names = sorted({stem.name for stem in found})
    if not found:
        cause = "this is a folder, and holds no kernel that Triton compiled for an AMD GPU"
    elif not files:
        cause = f"the folder has no kernel {kernel}{did_you_mean(kernel or '', names)}"
    elif kernel is None and len(names) > 1:
        cause = f"the folder has {len(names)} kernels; choose one of {', '.join(names[:_MOST_LISTED])}"
    else:
        folders = ", ".join(str(file.parent) for file in files[:_MOST_LISTED])
        cause = f"the folder has {len(files)} builds of {files[0].stem}; choose one of {folders}"
    raise InputError(cause, Location(str(path)))


def build_beside(code: PathLike) -> Build | None:
    path = Path(code)
    if path.suffix not in _CODE_SUFFIXES or not (described := path.with_suffix(".json")).is_file():
        return None
    try:
        metadata = json.loads(read_text(described))
    except (ValueError, RecursionError) as error:
        location = Location(str(described), getattr(error, "lineno", 0))
        raise InputError(f"cannot read Triton's metadata: {getattr(error, 'msg', error)}", location) from None
    if not isinstance(metadata, dict) or "num_warps" not in metadata:
        return None
    stages = [path.with_suffix(f".{stage}") for stage in _IR_STAGES]
    return Build(metadata, next(map(read_text, filter(Path.is_file, stages)), ""), Location(str(described)))

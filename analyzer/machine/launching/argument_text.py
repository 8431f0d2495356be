"""Kernel arguments as the command line gives them, and the .npy files behind them."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from analyzer.errors import InputError, LimitError, Location, did_you_mean
from analyzer.machine.helpers.formats import FORMATS
from analyzer.machine.launching.arguments import MAX_BUFFER_BYTES
from analyzer.machine.runtime.arrays import Value
from analyzer.support.files import draft_of, real_path

_SHORT = {"u": "uint", "i": "int", "f": "float"}
TYPES = {
    name: np.dtype(f"{long}{bits}")
    for short, long in _SHORT.items()
    for bits in (8, 16, 32, 64)
    if (short, bits) != ("f", 8)
    for name in (f"{short}{bits}", f"{long}{bits}")
}
# Floats that NumPy lacks. A .npy file holds them as raw bytes.
_NARROW = {name: each.dtype for name, each in FORMATS.items() if each.bits >= 8 and name not in TYPES}
TYPES |= _NARROW | {dtype.name: dtype for dtype in _NARROW.values()}
_ARRAY = r"(\w+)\[([0-9]{1,15}(?:[,x] ?[0-9]{1,15}){0,15})\]"
_NEW_FILE = re.compile(rf"(.+\.npy)={_ARRAY}", re.IGNORECASE)
_UNSAVED = re.compile(rf"{_ARRAY}(=iota)?", re.IGNORECASE)
_AT_OFFSET = re.compile(r"@([0-9]{1,9})=(.*)", re.DOTALL)
_NAMED = re.compile(r"([A-Za-z_][\w ]*)=(.*)", re.DOTALL)
_FORMS = "FILE.npy, TYPE:FILE.npy, [FILE.npy=]TYPE[SHAPE], TYPE:NUMBER, a number, hex:BYTES or null"


class TextArguments:
    """`values` is for `launch`. Files are only read, until `save`. `names` are the kernel's arguments'."""

    def __init__(self, texts: Iterable[str], names: Collection[str] = ()) -> None:
        self.files: dict[Path, Value] = {}
        self._names: dict[Path, str] = {}
        self._new: set[Path] = set()
        self._converted: dict[Path, np.dtype[Any]] = {}  # The type that each had in its file.
        pairs = [_keyed(text, names) for text in texts]
        self._values = [self._value(text) for _, text in pairs]
        keys = [key for key, _ in pairs if key is not None]
        if keys and len(set(keys)) != len(pairs):
            raise InputError("once an argument has a name or an offset, each needs one of its own")
        self.values = dict(zip(keys, self._values, strict=True)) if keys else self._values

    def _value(self, text: str) -> Any:
        if found := _NEW_FILE.fullmatch(text):
            return self._file(found[1], (_type(found[2]), _shape(found[3])))
        if found := _UNSAVED.fullmatch(text):
            array = _zeros(text, _type(found[1]), _shape(found[2]))
            return _cast(np.arange(array.size), array.dtype).reshape(array.shape) if found[3] else array
        if text.lower().endswith(".npy"):
            name, _, file = text.partition(":")
            if name.lower() in TYPES and not os.path.lexists(text):
                return self._file_as(file, _type(name))
            if real_path(text) in self._converted:
                raise InputError("the file is already an argument of another type", Location(text))
            return self._file(text, None)
        if text.lower() == "null":
            return None
        name, colon, number = text.rpartition(":")
        try:
            if name.lower() == "hex":
                return bytes.fromhex(number)
            return _scalar(_type(name), _number(number)) if colon else _number(number)
        except OverflowError:
            raise InputError(f"{name} cannot hold {number:.40}") from None
        except ValueError:
            raise InputError(f"cannot read the argument {text!r:.80}: expected {_FORMS}") from None

    def _file(self, name: str, zeros: tuple[np.dtype[Any], list[int]] | None) -> Value:
        path = real_path(name)
        if path in self.files and zeros:
            raise InputError("the file is already an argument, so it cannot start afresh", Location(name))
        if path not in self.files:
            self.files[path], self._names[path] = _zeros(name, *zeros) if zeros else _load(name), name
            if zeros:
                self._new.add(path)
        return self.files[path]

    def _file_as(self, name: str, type: np.dtype[Any]) -> Value:
        path = real_path(name)
        if path not in self.files:
            stored = self._file(name, None)
            self.files[path], self._converted[path] = _converted(stored, type, name), stored.dtype
        if self.files[path].dtype != type:
            raise InputError("the file is already an argument of another type", Location(name))
        return self.files[path]

    def save(self, written: Iterable[int], folder: str | None) -> list[str]:
        """Write the files that are new or were stored to, in place or into `folder`. Gives their names."""
        changed = {id(self._values[number]) for number in written}
        targets: dict[str, Value] = {}
        for path, array in self.files.items():
            if id(array) in changed or path in self._new:
                name = str(Path(folder, Path(self._names[path]).name)) if folder else self._names[path]
                if name in targets:
                    raise InputError("two results would have this name; rename one", Location(name))
                targets[name] = _for_file(array, self._converted.get(path, array.dtype))
        _save_together(targets)
        return list(targets)


def _keyed(text: str, names: Collection[str]) -> tuple[int | str | None, str]:
    """An argument's offset or name, if it has one, and the rest. A file's name may have `=` in it too."""
    if found := _AT_OFFSET.fullmatch(text):
        return int(found[1]), found[2]
    name, equals, rest = text.partition("=")
    if equals and name in names:
        return name, rest
    is_file = _NEW_FILE.fullmatch(text) or os.path.lexists(text)
    return (name, rest) if _NAMED.fullmatch(text) and not is_file else (None, text)


def _holds_bits(stored: np.dtype[Any], type: np.dtype[Any]) -> bool:
    """Whether a file's elements are the bit patterns of `type`, not numbers to convert."""
    is_raw = stored.type is np.void or (stored.kind == "u" and stored.isnative and type in _NARROW.values())
    return is_raw and stored.itemsize == type.itemsize


def _converted(stored: Value, type: np.dtype[Any], name: str) -> Value:
    """Floats are rounded. Nothing else may be lost, nor may a result be when it goes back in the file."""
    if _holds_bits(stored.dtype, type):
        return stored.view(type)
    kinds = "iu" if type.kind in "iu" else "f"
    if stored.dtype.kind not in kinds or not np.can_cast(type, stored.dtype):
        raise InputError(f"a file of {stored.dtype} cannot stand for {type}", Location(name))
    array = _cast(stored, type)
    with np.errstate(invalid="ignore"):
        lost = array != stored if kinds == "iu" else np.isfinite(stored) & ~np.isfinite(array)
    if lost.any():
        raise InputError(f"{type} cannot hold {stored[lost].flat[0]}", Location(name))
    return array


def _for_file(array: Value, stored: np.dtype[Any]) -> Value:
    if stored in _NARROW.values():
        return array.view(f"V{stored.itemsize}")
    return array.view(stored) if _holds_bits(stored, array.dtype) else _cast(array, stored)


def _cast(array: Value, type: np.dtype[Any]) -> Value:
    with np.errstate(all="ignore"):
        return array.astype(type, copy=False)


def _type(name: str) -> np.dtype[Any]:
    if name.lower() not in TYPES:
        known = ", ".join(["u8-u64", "i8-i64", "f16-f64", *_NARROW])
        raise InputError(f"unknown type {name!r:.40} (known: {known}){did_you_mean(name, TYPES)}")
    return TYPES[name.lower()]


def _shape(text: str) -> list[int]:
    return [int(size) for size in re.split("[,xX]", text)]


def _number(text: str) -> int | float:
    try:
        return int(text, 16 if "x" in text.lower() else 10)
    except ValueError:
        return float(text)


def _scalar(type: np.dtype[Any], number: int | float) -> Any:
    with np.errstate(over="ignore"):
        if type.kind in "iu" and isinstance(number, float):
            raise OverflowError
        value = type.type(number if type.kind in "iu" else float(number))
    if not math.isfinite(value) and (math.isfinite(number) or math.isnan(value) != math.isnan(number)):
        raise OverflowError
    return value


def _zeros(name: str, type: np.dtype[Any], shape: list[int]) -> Value:
    if not Path(name).parent.is_dir():
        raise InputError("the file's folder does not exist", Location(name))
    if math.prod(max(size, 1) for size in shape) * type.itemsize > MAX_BUFFER_BYTES:
        raise LimitError(f"a buffer has at most {MAX_BUFFER_BYTES:,} bytes", Location(name))
    try:
        return np.zeros(shape, type)
    except MemoryError:
        raise LimitError("there is not enough memory for this buffer", Location(name)) from None


def _load(name: str) -> Value:
    """Mapped copy-on-write, so that a kernel's stores never reach the file."""
    try:
        return np.asarray(np.lib.format.open_memmap(name, mode="c"))
    except OSError as error:
        cause = f"cannot read the file: {(error.strerror or str(error)).lower()}"
    except Exception as error:  # NumPy lets through whatever its parser of the header raises.
        cause = f"this is not a whole .npy file of numbers ({error!s:.100})"
    raise InputError(cause, Location(name))


def _save_together(arrays: Mapping[str, Value]) -> None:
    """No file is replaced until all are written."""
    with ExitStack() as drafts:
        for name, array in arrays.items():
            draft = drafts.enter_context(draft_of(name))
            if Path(name).is_dir():
                raise InputError("cannot write the file: it is a folder", Location(name))
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as stream:
                np.save(stream, array, allow_pickle=False)

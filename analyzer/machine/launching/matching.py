"""Pairs the values of a launch with the arguments that a kernel declares: by order, name or offset."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analyzer.asm.model import Argument, KernelEntry
from analyzer.errors import InputError, did_you_mean

Given = Sequence[Any] | Mapping[int, Any] | Mapping[str, Any] | Mapping[int | str, Any]

_MOST_LISTED = 12
_PADDING = re.compile(r"_*(?:pad|padding|pack|reserved|unused)_?[0-9]*", re.IGNORECASE)


class Slot(NamedTuple):
    """With no `offset`, the value follows the one before."""

    value: Any
    argument: Argument | None
    offset: int | None


def matched(kernel: KernelEntry, given: Given) -> list[Slot]:
    """In the order given."""
    if isinstance(given, Mapping) and given:
        return _by_key(kernel, given)
    if not isinstance(given, list | tuple | Mapping):
        raise InputError(f"args needs a list of arrays and scalars, not {type(given).__name__}")
    declared = _declared(kernel)
    needed = list(filter(_is_needed, declared))
    for arguments in (declared, needed):
        if len(arguments) == len(given):
            return [Slot(value, each, each.offset) for value, each in zip(given, arguments, strict=True)]
    # Hand-written metadata often has no list of arguments at all.
    is_unlisted = kernel.descriptor["kernarg_size"] and ".args" not in kernel.metadata
    if kernel.arguments is None or (not declared and is_unlisted):
        return [Slot(value, None, None) for value in given]
    kinds = f" ({_listed([each.name or declared_kind(each) for each in needed])})" if needed else ""
    raise InputError(f"{kernel.name} takes {len(needed)} arguments{kinds}, not {len(given)}", kernel.location)


def declared_kind(argument: Argument) -> str:
    return argument.type_name or (
        "a buffer" if argument.kind == "global_buffer" else f"{argument.size} bytes"
    )


def _declared(kernel: KernelEntry) -> list[Argument]:
    return [argument for argument in kernel.arguments or () if not argument.hidden]


def _is_needed(argument: Argument) -> bool:
    """One with a type was declared in a source language, where `pad` may be a convolution's."""
    is_padding = not argument.type_name and _PADDING.fullmatch(argument.name)
    return not is_padding and argument.workspace is None


def _by_key(kernel: KernelEntry, given: Mapping[Any, Any]) -> list[Slot]:
    slots = []
    for key, value in given.items():
        if isinstance(key, str):
            argument = _named(kernel, key)
            slots.append(Slot(value, argument, argument.offset))
        elif isinstance(key, int) and key >= 0:
            slots.append(Slot(value, None, key))
        else:
            raise InputError(f"the keys of args are names, or offsets in bytes, not {key!r:.40}")
    if any(slot.argument for slot in slots):
        offsets = {slot.offset for slot in slots}
        missing = [each for each in _declared(kernel) if _is_needed(each) and each.offset not in offsets]
        if missing:
            names = _listed([each.name or f"the argument at offset {each.offset}" for each in missing])
            raise InputError(f"{kernel.name} also needs {names}", kernel.location)
    return slots


def _named(kernel: KernelEntry, name: str) -> Argument:
    found = [argument for argument in _declared(kernel) if argument.name == name != ""]
    if len(found) == 1:
        return found[0]
    names = [argument.name for argument in _declared(kernel) if argument.name and _is_needed(argument)]
    if found:
        offsets = _listed([str(argument.offset) for argument in found])
        cause = f"has {len(found)} arguments named {name}, so give them by their offsets: {offsets}"
    elif names:
        cause = f"has no argument {name:.60} (it has {_listed(names)}){did_you_mean(name, names)}"
    else:
        cause = "has no names for its arguments in its metadata, so give them in order or by offset"
    raise InputError(f"{kernel.name} {cause}", kernel.location)


def _listed(words: list[str]) -> str:
    return ", ".join([*words[:_MOST_LISTED], *["..."] * (len(words) > _MOST_LISTED)])

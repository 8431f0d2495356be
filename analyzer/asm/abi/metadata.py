"""The code object's metadata: YAML in text, MessagePack in an object file."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from analyzer.asm.model import Argument, Line
from analyzer.errors import InputError, LimitError

MAX_NESTING = 50

_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,19}|0x[0-9a-fA-F]{1,16})")


def read_yaml(lines: Sequence[Line]) -> Any:
    """Plain data, built from the parser's events: LLVM writes tags of its own, and no alias is followed."""
    import yaml

    root: list[Any] = []
    open_items: list[list[Any]] = [root]
    kept = [line for line in lines if line.text.strip() not in ("---", "...")]
    text = "\n".join(line.text.expandtabs() for line in kept)
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                open_items.append([])
                if len(open_items) - 1 > MAX_NESTING:
                    raise LimitError(f"the metadata is nested more than {MAX_NESTING} deep")
            elif isinstance(event, yaml.SequenceEndEvent):
                items = open_items.pop()
                open_items[-1].append(items)
            elif isinstance(event, yaml.MappingEndEvent):
                items = open_items.pop()
                open_items[-1].append(dict(zip(map(str, items[::2]), items[1::2], strict=True)))
            elif isinstance(event, yaml.ScalarEvent):
                open_items[-1].append(event.value if event.style or event.tag else _plain(event.value))
            elif isinstance(event, yaml.AliasEvent):
                raise InputError("the metadata cannot use YAML aliases")
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        location = kept[min(mark.line, len(kept) - 1)].location if mark else None
        raise InputError(
            f"cannot read the metadata: {getattr(error, 'problem', None) or error}", location
        ) from None
    return root[0] if root else {}


def kernel_entries(document: Any) -> dict[str, Mapping[str, Any]]:
    """Each kernel's metadata, by the name of its code symbol."""
    kernels = document.get("amdhsa.kernels") or [] if isinstance(document, dict) else None
    if not isinstance(kernels, list) or not all(isinstance(kernel, dict) for kernel in kernels):
        raise InputError("the metadata needs amdhsa.kernels to be a list of kernels")
    return {str(kernel.get(".symbol", kernel.get(".name"))).removesuffix(".kd"): kernel for kernel in kernels}


def arguments(entry: Mapping[str, Any]) -> tuple[Argument, ...]:
    listed = entry.get(".args") or []
    if not isinstance(listed, list) or not all(map(_is_argument, listed)):
        raise InputError(
            f"in the metadata of {entry.get('.name')}, each argument needs an .offset and a .size"
        )
    return tuple(
        Argument(
            item[".offset"],
            item[".size"],
            str(item.get(".value_kind", "")),
            str(item.get(".name", "")),
            str(item.get(".type_name", "")),
            _alignment(item.get(".pointee_align"), entry),
        )
        for item in listed
    )


def _alignment(value: Any, entry: Mapping[str, Any]) -> int | None:
    if value is None or (isinstance(value, int) and 0 < value < 2**32 and value.bit_count() == 1):
        return value
    raise InputError(f"in the metadata of {entry.get('.name')}, .pointee_align needs to be a power of two")


def _is_argument(item: Any) -> bool:
    return isinstance(item, dict) and all(
        isinstance(item.get(key), int) and 0 <= item[key] < 2**32 for key in (".offset", ".size")
    )


def _plain(text: str) -> Any:
    return int(text, 0) if _INTEGER.fullmatch(text) else {"true": True, "false": False}.get(text, text)

"""What `fix` changed, and what it left."""

from __future__ import annotations

import difflib
import os
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from analyzer.errors import counted
from analyzer.report import findings

if TYPE_CHECKING:
    from analyzer.repair import Fixed

_NO_LAST_NEWLINE = b"\n\\ No newline at end of file\n"


def changes_as_data(fixed: Fixed) -> list[dict[str, Any]]:
    return [
        {"file": location.file, "line": location.line, "old": old, "new": new}
        for location, old, new in fixed.changes
    ]


def patch(fixed: Fixed) -> bytes:
    """A unified diff of the files' own bytes, which `patch -p0` applies."""
    lines: list[bytes] = []
    for name, data in fixed.files.items():
        old, new = (each.splitlines(keepends=True) for each in (fixed.originals[name], data))
        lines += difflib.diff_bytes(difflib.unified_diff, old, new, os.fsencode(name), os.fsencode(name))
    return b"".join(line if line.endswith((b"\n", b"\r")) else line + _NO_LAST_NEWLINE for line in lines)


def renamed(data: Any, old: str, new: str) -> Any:
    """A result whose places are in the file that was written, since its lines are that file's."""
    if isinstance(data, dict):
        return {
            key: new if key == "file" and value == old else renamed(value, old, new)
            for key, value in data.items()
        }
    return [renamed(each, old, new) for each in data] if isinstance(data, list) else data


def render(fixed: Fixed, result: Mapping[str, Any], group: bool) -> str:
    kinds = Counter(
        "changed" if old and new else "added" if new else "removed" for _, old, new in fixed.changes
    )
    done = [
        f"{counted(kinds[kind], 'line')} {kind}" for kind in ("added", "changed", "removed") if kinds[kind]
    ]
    left = [findings.render_all(result["findings"], group)] if result["findings"] else []
    return "\n".join([*left, f"{', '.join(done) or 'nothing changed'}; {findings.summary([result])}"])

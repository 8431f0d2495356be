"""One offline page on which to browse instruction sets."""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
from collections.abc import Callable, Sequence
from importlib.resources import files
from itertools import combinations
from string import Template
from typing import TYPE_CHECKING, Any

from analyzer.diff.isa_diff import diff_isas
from analyzer.isa.opcodes.catalog import SUFFIXES
from analyzer.prove.causes import Causes
from analyzer.report.explorer.entries import Entries, Keep
from analyzer.support.collector import collector_paused

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa

_COMPARED = ("same", "renamed", "changed", "unknown")
_SCRIPTS = ("elements", "view", "matrix", "detail", "page")


def steps_in(isas: Sequence[Isa]) -> int:
    """How often `page` will call `progress`."""
    return sum(len(isa.mnemonics) for isa in isas) + len(_pairs(isas))


def page(isas: Sequence[Isa], progress: Callable[[], object] = lambda: None) -> str:
    """The data is packed, and only ever reaches the page as text. Its policy allows no request at all."""
    kept: dict[str, int] = {}

    def keep(value: Any) -> int:
        return kept.setdefault(json.dumps(value), len(kept))

    targets: dict[str, dict[str, Any]] = {}
    for isa in isas:
        entries, instructions = Entries(isa, keep), {}
        with collector_paused():
            for mnemonic in isa.mnemonics:
                instructions[mnemonic] = entries.of(mnemonic)
                progress()
        targets[isa.name] = {
            "base": isa.target.base if isa.has_forms else None,
            "names": [isa.target.name, *isa.target.aliases] * isa.has_forms,
            "instructions": instructions,
        }
    for left, right in _pairs(isas):
        _add_counterparts(left, right, targets, keep)
        progress()
    data = {"targets": targets, "suffixes": SUFFIXES, "kept": list(map(json.loads, kept))}
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0)
    script = "\n".join(['"use strict";', *(_part(f"{name}.js") for name in _SCRIPTS)])
    script_hash = _base64(hashlib.sha256(script.encode()).digest())
    return Template(_part("page.html")).substitute(
        data=_base64(packed), script=script, style=_part("page.css"), script_hash=script_hash
    )


def _pairs(isas: Sequence[Isa]) -> list[tuple[Isa, Isa]]:
    return list(combinations([isa for isa in isas if isa.has_forms and not isa.compat], 2))


def _add_counterparts(left: Isa, right: Isa, targets: dict[str, dict[str, Any]], keep: Keep) -> None:
    diff = diff_isas(left, right)
    causes = Causes(diff)
    for entry in diff.entries:
        if entry.verdict in _COMPARED and entry.left and entry.right:
            details = {"note": diff.note(entry), "causes": causes.of(entry)}
            number = keep(
                {**details, "places": list(dict.fromkeys(each.place for each in diff.changes(entry)))}
            )
            ends = ((left.name, entry.left), (right.name, entry.right))
            for is_left, ((target, name), other) in ((True, ends), (False, ends[::-1])):
                targets[target]["instructions"][name]["counterparts"].append(
                    (*other, entry.verdict, number, is_left)
                )


def _part(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()

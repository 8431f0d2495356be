"""One offline page with a kernel's source, findings and counts, its register pressure, and its loops."""

from __future__ import annotations

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from analyzer.asm.model import Module
from analyzer.check import Finding
from analyzer.report import stats
from analyzer.support.files import read_text
from analyzer.tuning.facts import Tuning
from analyzer.tuning.figures import figures
from analyzer.tuning.lines import Data, Lines

_Key = tuple[str | None, int]  # A line's file, if it is not the module's own, and its number.


def page(kernels: Sequence[Data]) -> str:
    """The data only ever reaches the page as text. Its policy allows no request at all."""
    template, script, style = (
        files(__name__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "js", "css")
    )
    return Template(template).substitute(
        data=json.dumps(kernels, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        style=style,
        bound=stats.BOUND,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def sheets(tuning: Tuning, findings: Sequence[Finding], profile: Sequence[Data] = ()) -> list[Data]:
    """Each kernel's figures, with a row for each line of its source."""
    source, place = _source(tuning.kernel.module), Lines(tuning).place
    found: dict[_Key, list[Data]] = defaultdict(list)
    for finding in findings:
        at = place(finding.position) if finding.position >= 0 and not source else {"line": finding.line}
        said = {key: getattr(finding, key) for key in ("rule", "severity", "message", "fix")}
        is_elsewhere = source and finding.file != tuning.kernel.module.name
        if said not in (own := found[(finding.file, finding.line) if is_elsewhere else _key(at)]):
            own.append(said)
    kernels = figures(tuning, by_line=True)
    for kernel in kernels:
        rows = _rows(kernel.pop("lines"), source)
        for line in (*kernel.pop("lds_accesses"), *profile):
            if row := rows.get(_key(line)):
                row |= line | ({"conflict": stats.conflict(line)} if line["lds_conflicts"] else {})
        for key in found.keys() & rows.keys():
            rows[key]["findings"] = found[key]
        kernel |= {"rows": list(rows.values()), "is_profiled": bool(profile)}
    return kernels


def _key(place: Data) -> _Key:
    return place.get("file"), place["line"]


def _source(module: Module) -> list[str]:
    """Nothing for machine code, or for a pipe that has been read."""
    is_text = module.instructions[0].location.line and Path(module.name).is_file()
    return read_text(module.name, errors="replace").split("\n") if is_text else []


def _rows(lines: Sequence[Data], source: Sequence[str]) -> dict[_Key, Data]:
    """The user's own lines from the kernel's label to its end, and then the instructions from elsewhere."""
    own = [line["line"] for line in lines if "file" not in line and line["line"] <= len(source)]
    numbers = range(max(min(own) - 2, 1), max(own) + 1) if own else ()
    rows: dict[_Key, Data] = {(None, at): {"line": at, "text": source[at - 1]} for at in numbers}
    for line in lines:
        rows.setdefault(_key(line), {"text": line["instruction"]}).update(line)
    return rows

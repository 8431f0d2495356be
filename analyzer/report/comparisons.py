"""What `compare` found, as data and as text."""

from __future__ import annotations

import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from analyzer.errors import counted, printable
from analyzer.report import findings

if TYPE_CHECKING:
    from analyzer.compare import Comparison, Witness


def as_data(
    result: Comparison, files: Sequence[str], given: Sequence[str], saved: Mapping[int, str]
) -> dict[str, Any]:
    """`given` has the text of each `--arg`, and `saved` the witness's files."""
    return {
        "verdict": result.verdict,
        "witness": _witness_data(result.witness, given, saved) if result.witness else None,
        "files": list(files),
        "reason": result.reason or None,
        "allowed": list(result.allowed),
        "kept": list(result.kept),
        "tests": result.tests,
        "findings": [finding.as_data() for finding in result.findings],
    }


def _witness_data(witness: Witness, given: Sequence[str], saved: Mapping[int, str]) -> dict[str, Any]:
    return {
        "inputs": {str(number): file for number, file in saved.items()},
        "args": list(_arguments(witness, given, saved)),
        "options": [
            f"--{name.replace('_', '-')}" + f"={value}" * (value is not True)
            for name, value in witness.options.items()
        ],
        "argument": witness.argument,
        "element": witness.element,
        "values": witness.values and [_number(each) for each in witness.values],
        "bits": witness.bits,
        "lines": witness.lines,
        "parting": [
            each and {"place": str(each.location), "instruction": each.text} for each in witness.parting
        ],
        "fault": witness.fault or None,
    }


def _arguments(witness: Witness, given: Sequence[str], saved: Mapping[int, str]) -> Iterator[str]:
    """As `run` takes them."""
    pairs = (
        witness.args.items() if isinstance(witness.args, Mapping) else ((None, each) for each in witness.args)
    )
    for number, (text, (key, value)) in enumerate(zip(given, pairs, strict=True)):
        if number in saved:
            name = "" if key is None else f"@{key}=" if isinstance(key, int) else f"{key}="
            # A file does not say which of the floats that NumPy lacks it holds.
            text = name + f"{value.dtype.name}:" * (value.dtype.isbuiltin == 2) + saved[number]
        yield text


def _number(element: Any) -> int | float | str:
    """JSON has no infinity, NaN, complex number or record."""
    value = element.item()
    return value if isinstance(value, int | float) and math.isfinite(value) else str(value)


def render(data: Mapping[str, Any]) -> str:
    lines = [findings.render_all(data["findings"])] if data["findings"] else []
    if witness := data["witness"]:
        lines += map(printable, _witness(witness, data["files"]))
    elif data["verdict"] == "proved":
        lines.append(
            "proved: both leave the same in their buffers in this launch, whatever those held before"
        )
    else:
        lines.append(f"tested: no difference on {counted(data['tests'], 'input')}")
        lines.append(printable(f"  no proof: {data['reason']}"))
    if data["allowed"]:
        lines.append(f"  allowed: {', '.join(data['allowed'])}")
    if data["kept"]:
        lines.append(f"  kept as given: argument {', '.join(map(str, data['kept']))}")
    return "\n".join(lines)


def _witness(witness: Mapping[str, Any], files: Sequence[str]) -> Iterator[str]:
    if witness["fault"]:
        yield f"different: only one kernel gets to its end: {witness['fault']}"
    else:
        yield f"different: argument {witness['argument']}, element {list(witness['element'])}"
        for file, value, bits, part in zip(
            files, witness["values"], witness["bits"], witness["parting"], strict=True
        ):
            yield f"  {file} leaves {value} ({bits:#x})"
            if part:
                yield f"    from {part['place']}: {' '.join(part['instruction'].split())}"
    options = [*(word for each in witness["args"] for word in ("--arg", each)), *witness["options"]]
    yield f"  to run it again: {shlex.join(options)}"

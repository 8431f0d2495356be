"""The answers of `analyze equiv`, as data for JSON and as lines for people."""

from __future__ import annotations

import dataclasses
import itertools
import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from analyzer.expr import Comparison
from analyzer.expr.printer import sketch
from analyzer.prove import Verdict
from analyzer.report import tables

if TYPE_CHECKING:
    from analyzer.prove.results import ResultVerdict
    from analyzer.prove.sequences import SequenceVerdict

MAX_STEPS = 50
MAX_PATH = 6
MAX_COUNTEREXAMPLES = 4

_WORDS = {True: "yes", False: "no", None: "unknown"}


def of_expressions(comparison: Comparison, complexity: list[int], verdict: Verdict | None) -> dict[str, Any]:
    steps = list(itertools.islice(comparison.steps(), MAX_STEPS + 1))
    report: dict[str, Any] = {
        "identical": comparison.identical,
        "equivalent": comparison.equivalent,
        "complexity": complexity,
        "steps": [{"law": law, "left": sketch(a), "right": sketch(b)} for law, a, b in steps[:MAX_STEPS]],
        "more_steps": len(steps) > MAX_STEPS,
        "difference": None,
    }
    if difference := comparison.difference():
        report["difference"] = {
            "reason": difference.reason,
            "left": sketch(difference.left),
            "right": sketch(difference.right),
            "within": difference.within,
        }
    if verdict:
        report.update(_proof(verdict))
    return report


def of_result(found: ResultVerdict, complexity: int, is_code_first: bool) -> dict[str, Any]:
    order, proof = 1 if is_code_first else -1, _proof(found.verdict)
    return {
        "identical": False,
        "equivalent": found.verdict.proved is True,
        "complexity": [found.length, complexity][::order],
        **proof,
        "values": proof["values"] and proof["values"][::order],
        "result": found.result,
        "operands": found.operands,
        "changes": found.changes,
    }


def _proof(verdict: Verdict) -> dict[str, Any]:
    inputs = verdict.counterexample
    return {
        "proved": verdict.proved,
        "counterexample": inputs and {name: _for_json(value) for name, value in inputs.items()},
        "values": verdict.values and [_for_json(value) for value in verdict.values],
        "reason": verdict.reason or None,
    }


def of_sequences(verdict: SequenceVerdict) -> dict[str, Any]:
    first = next(iter(verdict.differing), None)
    return {
        "identical": verdict.identical,
        "equivalent": verdict.proved is True,
        "complexity": verdict.lengths,
        "proved": verdict.proved,
        "counterexample": first and first.counterexample,
        "values": first and first.values,
        "reason": verdict.reason or None,
        "differences": [place.name for place in verdict.differing],
        "places": [dataclasses.asdict(place) for place in verdict.places],
    }


def _for_json(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def render(report: dict[str, Any], format: str) -> str:
    if format == "json":
        return json.dumps(report, indent=2)
    lines = (_sequence_lines if "places" in report else _result_lines if "result" in report else _lines)(
        report
    )
    if format == "table":
        return "\n".join(f"{item:<15} {answer}" for item, answer in lines)
    rows = [{"item": item, "answer": answer} for item, answer in lines]
    return tables.render(rows, ["item", "answer"], format)


def _lines(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "identical", _WORDS[report["identical"]]
    yield "equivalent", _WORDS[report["equivalent"]]
    yield "complexity", "{} and {}".format(*report["complexity"])
    for number, step in enumerate(report["steps"], start=1):
        yield f"step {number}", "{law}: {left}  =>  {right}".format(**step)
    if report["more_steps"]:
        yield "more steps", f"only the first {MAX_STEPS} are shown"
    if difference := report["difference"]:
        within = difference["within"]
        path = " > ".join(within if len(within) <= MAX_PATH else ["...", *within[-MAX_PATH:]])
        yield "difference", difference["reason"] + (f", within {path}" if path else "")
        yield "  left", difference["left"]
        yield "  right", difference["right"]
    yield from _proof_lines(report)


def _result_lines(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "result", report["result"]
    if named := [f"{name} = {place}" for name, place in report["operands"].items() if name != place]:
        yield "with", ", ".join(named)
    if report["changes"]:
        yield "also changes", ", ".join(report["changes"])
    yield from _proof_lines(report)


def _proof_lines(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if "proved" in report:
        yield "proved", _WORDS[report["proved"]] + (f": {report['reason']}" if report["reason"] else "")
    if report.get("values"):
        inputs = ", ".join(f"{name} = {value}" for name, value in report["counterexample"].items())
        yield "counterexample", inputs or "there are no inputs"
        yield "  left", str(report["values"][0])
        yield "  right", str(report["values"][1])


def _sequence_lines(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    places = report["places"]
    yield "proved", _WORDS[report["proved"]]
    for label, proved in (("same", True), ("different", False)):
        if names := [place["name"] for place in places if place["proved"] is proved]:
            yield label, ", ".join(names)
    for reason in filter(None, dict.fromkeys([*(place["reason"] for place in places), report["reason"]])):
        names = [place["name"] for place in places if place["reason"] == reason]
        yield "unknown", f"{', '.join(names)}: {reason}" if names else reason
    shown = None
    for place in [place for place in places if place["proved"] is False][:MAX_COUNTEREXAMPLES]:
        if place["counterexample"] != shown:
            shown = place["counterexample"]
            inputs = ", ".join(f"{name} = {_register(value)}" for name, value in shown.items())
            yield "counterexample", inputs or "every register is 0, and every lane active"
        left, right = map(_register, place["values"])
        yield (
            f"  {place['name']}",
            f"{left} against {right}" + f", in {place['where']}" * bool(place["where"]),
        )


def _register(value: int | list[int]) -> str:
    if isinstance(value, int):
        return str(value) if value < 256 else f"{value:#x}"
    runs = [(_register(each), len(list(run))) for each, run in itertools.groupby(value)]
    return "[" + ", ".join(text if count == 1 else f"{text} x{count}" for text, count in runs) + "]"

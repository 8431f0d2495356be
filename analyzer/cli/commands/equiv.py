"""`analyze equiv`: compare two expressions, or group a file of them."""

from __future__ import annotations

import itertools
import json
import math
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from analyzer import files
from analyzer.cli import EXIT_FINDINGS
from analyzer.errors import did_you_mean
from analyzer.expr import Comparison, Expr, compare, group, parse
from analyzer.expr.printer import sketch
from analyzer.expr.reader import MAX_TEXT_LENGTH, parse_lines
from analyzer.expr.terms import LAWS
from analyzer.prove import Verdict, prove
from analyzer.prove.solver import DEFAULT_SECONDS
from analyzer.report import tables

MAX_STEPS = 50
MAX_PATH = 6


# An expression may start with a minus, so there are no short options and unknown ones are left as operands.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("operands", nargs=-1, metavar="A B | FILE")
@click.option(
    "--properties",
    default=",".join(LAWS),
    show_default=True,
    metavar="P,...",
    help="The laws that may be used, or none.",
)
@click.option(
    "--prove", "with_proof", is_flag=True, help="Also ask Z3 whether A and B always have one value."
)
@click.option(
    "--timeout", default=DEFAULT_SECONDS, show_default=True, metavar="SECONDS", help="The limit for --prove."
)
@click.option("--compat", is_flag=True, help="Give rocRoller's exact answers.")
@click.option("--rules", multiple=True, metavar="FILE", help="Add a rule file; may be repeated.")
@click.option("--format", type=click.Choice(tables.FORMATS, case_sensitive=False), default="table")
@click.pass_context
def command(
    context: click.Context,
    operands: Sequence[str],
    properties: str,
    with_proof: bool,
    timeout: float,
    compat: bool,
    rules: Sequence[str],
    format: str,
) -> None:
    """Compare two expressions, or group a file of them into classes.

    A and B are infix text, such as 'a + 2 * b', or rocRoller's printed form; @PATH reads one from a file.
    FILE holds an expression on each line; - is standard input. The status is 1 if A and B are not equivalent.
    """
    if list(operands) == ["-h"]:
        click.echo(context.get_help())
        return
    _check_usage(context, operands)
    if len(operands) == 1:
        if with_proof:
            raise click.UsageError("--prove needs two expressions")
        if compat:
            raise click.UsageError(
                "--compat needs two expressions: rocRoller's sameness does not form classes"
            )
        click.echo(_classes(operands[0], properties, rules, format))
        return
    left, right = _expression(operands[0], "<A>"), _expression(operands[1], "<B>")
    comparison = compare(left, right, properties, compat=compat, rules=rules)
    verdict = prove(left, right, timeout) if with_proof else None
    click.echo(_render(_report(comparison, [left.complexity, right.complexity], verdict), format))
    if not (comparison.equivalent if verdict is None or verdict.proved is None else verdict.proved):
        context.exit(EXIT_FINDINGS)


def _check_usage(context: click.Context, operands: Sequence[str]) -> None:
    for operand in operands:
        if re.match(r"--[a-z][a-z-]+(=|$)", operand):
            known = [name for parameter in context.command.params for name in parameter.opts]
            raise click.UsageError(f"no such option: {operand}{did_you_mean(operand, known)}")
    if len(operands) not in (1, 2):
        raise click.UsageError("give two expressions, each in quotes, or one file of expressions")


def _read(path: str) -> tuple[str, str]:
    """The text and the name of a file, or of standard input."""
    limit = 4 * MAX_TEXT_LENGTH
    if path == "-":
        return files.decode(sys.stdin.buffer.read(limit + 1), "<stdin>"), "<stdin>"
    return files.read_text(path, limit), path


def _expression(operand: str, name: str) -> Expr:
    return parse(*_read(operand[1:])) if operand.startswith("@") else parse(operand, name)


def _classes(path: str, properties: str, rules: Sequence[str], format: str) -> str:
    text, name = _read(path)
    lines, expressions = text.split("\n"), parse_lines(text, name)
    numbers = list(expressions)
    rows = [
        {"class": label, "line": numbers[member], "expression": lines[numbers[member] - 1].strip()}
        for label, members in enumerate(group(expressions.values(), properties, rules=rules), start=1)
        for member in members
    ]
    return tables.render(rows, ["class", "line", "expression"], format)


def _report(comparison: Comparison, complexity: list[int], verdict: Verdict | None) -> dict[str, Any]:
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
        inputs = verdict.counterexample
        report["proved"] = verdict.proved
        report["counterexample"] = inputs and {name: _for_json(value) for name, value in inputs.items()}
        report["values"] = verdict.values and [_for_json(value) for value in verdict.values]
        report["reason"] = verdict.reason or None
    return report


def _for_json(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def _render(report: dict[str, Any], format: str) -> str:
    if format == "json":
        return json.dumps(report, indent=2)
    if format == "table":
        return "\n".join(f"{item:<16}{answer}" for item, answer in _lines(report))
    rows = [{"item": item, "answer": answer} for item, answer in _lines(report)]
    return tables.render(rows, ["item", "answer"], format)


def _lines(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    words = {True: "yes", False: "no", None: "unknown"}
    yield "identical", words[report["identical"]]
    yield "equivalent", words[report["equivalent"]]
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
    if "proved" in report:
        yield "proved", words[report["proved"]] + (f": {report['reason']}" if report["reason"] else "")
    if report.get("values"):
        inputs = ", ".join(f"{name} = {value}" for name, value in report["counterexample"].items())
        yield "counterexample", inputs or "there are no inputs"
        yield "  left", str(report["values"][0])
        yield "  right", str(report["values"][1])

"""`analyze equiv`: compare two expressions, or group a file of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from analyzer.cli import EXIT_FINDINGS, options, streams
from analyzer.errors import did_you_mean
from analyzer.expr import compare, group, parse
from analyzer.expr.reader import MAX_TEXT_LENGTH, parse_lines
from analyzer.knowledge.folders import open_knowledge
from analyzer.prove import prove
from analyzer.prove.solver import DEFAULT_SECONDS
from analyzer.report import equivalence, tables
from analyzer.terms.equivalence_graph import LAWS

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa

_TYPED = ("<A>", "<B>")  # What errors call the operands that are not files.
_MAX_BYTES = 4 * MAX_TEXT_LENGTH
# A name such as s_mov_b32 with an operand straight after it is no expression.
_INSTRUCTION = re.compile(r"^[ \t]*[A-Za-z]+_\w+[ \t]+[\w\[]", re.MULTILINE)
_MNEMONIC = re.compile(r"\s*[vs]_\w+\s*", re.IGNORECASE)
_CODE = re.compile(
    r"\s*(?:(?:[vs]|ds|buffer|global)_\w+\s*(?:;|$)|[;.#/]\D|;|\w+:\s*$)", re.IGNORECASE | re.MULTILINE
)

_compat = click.option("--compat", is_flag=True, help="Give rocRoller's exact answers.")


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
    "--timeout",
    default=DEFAULT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="The limit for --prove, counted as work.",
)
@options.source(_compat, options.rules, options.overlays, options.isa, options.semantics)
@options.wave
@click.option("--ignore", multiple=True, metavar="REGISTER,...", help="Registers that may end up different.")
@click.option(
    "--assume",
    multiple=True,
    metavar="FACT",
    help="For --prove: no-nans, no-signed-zeros, a field of MODE as in ieee=0, or a test: 'v1 < 16'.",
)
@options.format()
@click.pass_context
def command(
    context: click.Context,
    operands: Sequence[str],
    properties: str,
    with_proof: bool,
    timeout: float,
    source: options.IsaOptions,
    wave: int | None,
    ignore: Sequence[str],
    assume: Sequence[str],
    format: str,
) -> None:
    """Compare two expressions or instructions, or group a file of expressions.

    A and B are infix text, such as 'a + 2 * b', or rocRoller's printed form; @PATH reads one from a file.
    With --prove they may be instructions instead, several apart by semicolons. If only one is, or is a
    mnemonic, its result is compared with the other.
    FILE holds an expression on each line; - is standard input. The status is 1 if A and B are not equivalent.
    """
    if list(operands) == ["-h"]:
        click.echo(context.get_help())
        return
    _check_usage(context, operands)
    compat, rules, overlays = source.compat, source.rules, source.overlays
    is_of_instructions = source.isa or source.semantics or wave or ignore
    if assume and not with_proof:
        raise click.UsageError("--assume needs --prove")
    if len(operands) == 1:
        if with_proof or is_of_instructions:
            raise click.UsageError("--prove needs two expressions or instructions")
        if compat:
            raise click.UsageError(
                "--compat needs two expressions: rocRoller's sameness does not form classes"
            )
        click.echo(_classes(operands[0], properties, rules, overlays, format))
        return
    texts = [_text(operand, name) for operand, name in zip(operands, _TYPED, strict=True)]
    if (side := _code_beside_expression(texts, source)) is not None:
        if compat or rules or ignore or assume:
            raise click.UsageError(
                "code is compared with an expression without --compat, --rules, --ignore or --assume"
            )
        report = _result(texts, side, source, wave, timeout)
    elif is_of_instructions or any(_INSTRUCTION.search(text) for text, _ in texts):
        if compat or rules or not with_proof:
            raise click.UsageError("instructions are compared by --prove alone, without --compat or --rules")
        report = _instructions(texts, source, wave, ignore, assume, timeout)
    else:
        left, right = (parse(*each) for each in texts)
        comparison = compare(left, right, properties, compat=compat, rules=rules, overlays=overlays)
        verdict = prove(left, right, timeout, assume=assume) if with_proof else None
        report = equivalence.of_expressions(comparison, [left.complexity, right.complexity], verdict)
    click.echo(equivalence.render(report, format))
    if not (report["equivalent"] if report.get("proved") is None else report["proved"]):
        context.exit(EXIT_FINDINGS)


def _code_beside_expression(texts: Sequence[tuple[str, str]], source: options.IsaOptions) -> int | None:
    """Which side is instructions or a mnemonic, if the other is an expression."""
    for side in (0, 1):
        (code, _), (other, _) = texts[side], texts[1 - side]
        is_name = _MNEMONIC.fullmatch(code) and code.strip() not in other
        if (is_name or _INSTRUCTION.search(code)) and _is_expression(other):
            return (
                side if not is_name or source._replace(compat=False, rules=()).load().resolve(code) else None
            )
    return None


def _is_expression(text: str) -> bool:
    """An empty side is no instructions, and a word such as v_nop is one."""
    return bool(text.strip()) and not _INSTRUCTION.search(text) and not _CODE.match(text)


def _result(
    texts: Sequence[tuple[str, str]], side: int, source: options.IsaOptions, wave: int | None, seconds: float
) -> dict[str, Any]:
    from analyzer.prove.results import prove_result
    from analyzer.prove.sequences import as_lines

    (code, name), expression = texts[side], parse(*texts[1 - side])
    isa = _isa_of([texts[side]], source)
    found = prove_result(as_lines(code, name not in _TYPED), name, expression, isa, wave, seconds)
    return equivalence.of_result(found, expression.complexity, is_code_first=side == 0)


def _instructions(
    texts: Sequence[tuple[str, str]],
    source: options.IsaOptions,
    wave: int | None,
    ignore: Sequence[str],
    assume: Sequence[str],
    seconds: float,
) -> dict[str, Any]:
    from analyzer.prove.sequences import prove_sequences

    (left, left_name), (right, right_name) = texts
    verdict = prove_sequences(
        left,
        right,
        _isa_of(texts, source),
        wave=wave,
        ignore=[name for each in ignore for name in each.split(",")],
        seconds=seconds,
        assume=assume,
        names=(left_name, right_name),
        from_files=(left_name not in _TYPED, right_name not in _TYPED),
    )
    return equivalence.of_sequences(verdict)


def _isa_of(texts: Sequence[tuple[str, str]], source: options.IsaOptions) -> Isa:
    from analyzer.prove.sequences import as_lines, target_named

    lines = (as_lines(text, name not in _TYPED) for text, name in texts)
    name = source.isa or target_named(*lines, knowledge=open_knowledge(source.overlays))
    return source._replace(isa=name).load()


def _check_usage(context: click.Context, operands: Sequence[str]) -> None:
    for operand in operands:
        if re.match(r"--[a-z][a-z-]+(=|$)", operand):
            known = [name for parameter in context.command.params for name in parameter.opts]
            raise click.UsageError(f"no such option: {operand}{did_you_mean(operand, known)}")
    if len(operands) not in (1, 2):
        raise click.UsageError("give two expressions, each in quotes, or one file of expressions")


def _text(operand: str, name: str) -> tuple[str, str]:
    return streams.read(operand[1:], _MAX_BYTES) if operand.startswith("@") else (operand, name)


def _classes(path: str, properties: str, rules: Sequence[str], overlays: Sequence[str], format: str) -> str:
    text, name = streams.read(path, _MAX_BYTES)
    lines, expressions = text.split("\n"), parse_lines(text, name)
    numbers, classes = (
        list(expressions),
        group(expressions.values(), properties, rules=rules, overlays=overlays),
    )
    rows = [
        {"class": label, "line": numbers[member], "expression": lines[numbers[member] - 1].strip()}
        for label, members in enumerate(classes, start=1)
        for member in members
    ]
    return tables.render(rows, ["class", "line", "expression"], format)

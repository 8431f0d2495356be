"""`analyze run`: a kernel on the interpreter."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from analyzer.cli import finding_options, launch_options, options
from analyzer.cli.launch_options import NUMBER, Launch, parse_number, parse_sizes, parse_spans
from analyzer.errors import counted

if TYPE_CHECKING:
    from analyzer.kernel import Kernel

_SECONDS_BEFORE_PROGRESS = 2
_SANITIZER_OPTIONS = (
    *("rules", "select", "ignore", "notes", "fail_on", "group"),
    *("baseline_path", "update_baseline", "query", "why"),
)
_PROFILE_OPTIONS = ("rules", "query", "why")  # Without --sanitize, these are about the profile.


def _all_spans(_context: click.Context, _parameter: object, texts: Sequence[str]) -> list[range] | None:
    return [span for text in texts for span in parse_spans(text)] or None


def _stop(_context: click.Context, _parameter: object, text: str | None) -> dict[str, int]:
    if text is None:
        return {}
    if not (found := re.fullmatch(rf"({NUMBER})(?::([1-9][0-9]{{0,8}}))?", text.strip().lower())):
        raise click.BadParameter("expected a line, and perhaps which arrival there, such as 57 or 57:3")
    return {"stop_at": parse_number(found[1]), "stop_count": int(found[2] or 1)}


def _wave(
    _context: click.Context, _parameter: object, text: str | None
) -> tuple[tuple[int, ...], int] | None:
    if text is None:
        return None
    group, _, wave = text.partition(":")
    if not re.fullmatch("[0-9]{0,9}", wave):
        raise click.BadParameter("expected a workgroup and a wave of it, such as 0 or 3,1:2")
    return parse_sizes(group), int(wave or 0)


@click.command()
@click.argument("file")
@launch_options.launch
@click.option(
    "--backend",
    type=click.Choice(["numpy", "native"]),
    help="What runs the kernel; by default the size of the work decides. Native needs the extra `fast`.",
)
@click.option("--kernel", "name", metavar="NAME", help="Which kernel, if the file has several.")
@click.option(
    "--out",
    "-o",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Write results here, and leave the given files alone.",
)
@click.option(
    "--trace", metavar="X[,Y,Z][:WAVE]", callback=_wave, help="Show what each instruction of a wave changes."
)
@click.option(
    "--lanes", multiple=True, metavar="N[-N],...", callback=_all_spans, help="Trace only these lanes."
)
@click.option(
    "--lines",
    multiple=True,
    metavar="N[-N],...",
    callback=_all_spans,
    help="Trace only these lines; in machine code, addresses.",
)
@click.option("--registers", multiple=True, metavar="REGISTER,...", help="Trace only what writes to these.")
@click.option(
    "--stop-at",
    "stop",
    metavar="LINE[:COUNT]",
    callback=_stop,
    help="Stop when the traced wave gets here, and show its registers.",
)
@click.option(
    "--shuffle", type=click.IntRange(0), metavar="SEED", help="Run the waves in an order of chance."
)
@click.option("--late-loads", is_flag=True, help="Let a load land only when a wait asks for it.")
@click.option("--poison", is_flag=True, help="Fill LDS, scratch and unwritten registers with NaNs.")
@click.option("--profile", is_flag=True, help="Count each line's runs, lanes, LDS conflicts and cache lines.")
@click.option(
    "--html", metavar="FILE", help="With --profile, also write a page with the counts and timelines."
)
@click.option(
    "--sanitize", is_flag=True, help="Find races, late loads, unwritten values and wrapped offsets."
)
@options.rules
@finding_options.select
@finding_options.ignore
@click.option("--notes", is_flag=True, help="Also show the notes of your own rules.")
@finding_options.fail_on
@finding_options.group
@finding_options.baseline
@click.option(
    "--query", metavar="BODY", help="In place of the findings, list what satisfies this in the run."
)
@click.option("--why", metavar="ATOM", help="In place of the findings, prove this of the run.")
@options.include
@click.option("-D", "--define", multiple=True, metavar="NAME[=VALUE]", help="Define a symbol.")
@options.wave
@options.isa
@options.semantics
@options.overlays
@options.format("table", "json", "sarif")
def command(
    file: str,
    launch: Launch,
    out: str | None,
    trace: tuple[tuple[int, ...], int] | None,
    format: str,
    **settings: Any,
) -> None:
    """Run a kernel on the interpreter. FILE may also be a folder of Triton's cache.

    \b
    Each --arg is one of:
      x.npy              a buffer; the file is updated if the kernel stores to it
      bf16:x.npy         the same, with the file's numbers converted to a type
      y.npy=f32[32,48]   a buffer of zeros, saved as a new file
      f32[32,48]         the same, not saved; with =iota it holds 0, 1, 2...
      f32:2.5  u32:1000  a scalar; a bare number takes its type from the metadata
      hex:01000200       a structure's bytes
      null               a null pointer
      NAME=VALUE         any of these by name; padding may be left out
      @32=VALUE          any of these at a byte offset, whatever the metadata says

    With --sanitize the status is 1 if there are findings, and the options after it work as for `check`.
    """  # fmt: skip
    from tqdm import tqdm

    from analyzer import machine
    from analyzer.report.trace import render, render_stop

    _refuse_misfits(settings, format)
    kernel = _load(file, settings)
    given = launch.arguments(kernel)
    limits = launch.keywords() | {key: settings[key] for key in ("shuffle", "poison", "backend")}
    if settings["semantics"]:
        source = options.IsaOptions(
            kernel.target.id, overlays=settings["overlays"], semantics=settings["semantics"]
        )
        limits["semantics"] = source.load().semantics
    echo = partial(click.echo, err=format != "table")
    chosen = _trace_options(settings)
    watch = None
    if trace or chosen:
        watch = machine.Trace(*trace or ((0,), 0), lambda step: echo(render(step)), **chosen)
    profiling = None
    if settings["profile"]:
        from analyzer.cli.profiled_run import Profiling

        profiling = Profiling(kernel, settings)
    sanitizing = None
    if settings["sanitize"] or settings["late_loads"]:
        from analyzer.cli.sanitized_run import Sanitizing

        sanitizing = Sanitizing(kernel, settings)
        limits["monitor"] = sanitizing.sanitizer
    hidden = True if watch else None  # None hides it unless standard error is a terminal.
    with tqdm(
        total=launch.workgroup_count,
        unit=" workgroups",
        delay=_SECONDS_BEFORE_PROGRESS,
        leave=False,
        miniters=0,
        disable=hidden,
    ) as bar:
        run = machine.launch(
            kernel,
            args=given.values,
            watch=profiling.profile if profiling else watch,
            progress=bar.update,
            **limits,
        )
    if sanitizing:
        sanitizing.sanitizer.finish(run)
    counts = {"workgroups": run.workgroups, "waves": run.waves, "instructions": run.instructions}
    if watch and watch.stopped_at:
        echo(render_stop(watch.stopped_at, watch.state))
        if format == "json":
            line = watch.stopped_at.location.line or watch.stopped_at.address
            click.echo(
                json.dumps(
                    {"kernel": kernel.entry.name, **counts, "written": [], "stopped_at": line}, indent=2
                )
            )
        return
    if watch and settings["stop"]:
        options.warn(f"the run did not stop: the wave came to that line {counted(watch.arrivals, 'time')}")
    written = [] if sanitizing and sanitizing.sanitizer.has_faulted else given.save(run.written, out)
    data = {"kernel": kernel.entry.name, **counts, "written": written}
    data |= {"backend": run.backend, "fallbacks": run.fallbacks}
    summary = ", ".join(counted(count, noun.removesuffix("s")) for noun, count in counts.items())
    lines = [f"{kernel.entry.name}: {summary}", *[f"wrote {name}" for name in written]]
    if profiling and profiling.is_asked:
        profiling.answer(format)
        return
    if profiling:
        found = sanitizing.sanitizer.outcome.findings if sanitizing and settings["sanitize"] else []
        data["profile"] = profiling.finish(found)
        lines += [profiling.text()] if format == "table" else []
    if sanitizing and settings["sanitize"]:
        sanitizing.report(file, format, data, lines)
    else:
        click.echo(json.dumps(data, indent=2) if format == "json" else "\n".join(lines))


def _refuse_misfits(settings: dict[str, Any], format: str) -> None:
    context = click.get_current_context()
    given = [
        each.opts[0]
        for each in context.command.params
        if each.name in _SANITIZER_OPTIONS
        and not (settings["profile"] and each.name in _PROFILE_OPTIONS)
        and context.get_parameter_source(each.name) is not ParameterSource.DEFAULT
    ]
    given += ["--format sarif"] * (format == "sarif")
    if given and not settings["sanitize"]:
        raise click.UsageError(f"{given[0]} needs --sanitize")
    if settings["html"] and not settings["profile"]:
        raise click.UsageError("--html needs --profile")
    if settings["profile"] and (context.params["trace"] or _trace_options(settings)):
        raise click.UsageError("--profile counts all waves, so it cannot go with a trace of one")
    if settings["sanitize"] and settings["stop"]:
        raise click.UsageError("--sanitize judges a whole run, so it cannot go with --stop-at")
    if bool(settings["query"]) + bool(settings["why"]) + (format == "sarif") > 1:
        raise click.UsageError("give only one of --query, --why and --format sarif")


def _trace_options(settings: dict[str, Any]) -> dict[str, Any]:
    registers = [name for text in settings["registers"] for name in text.split(",")]
    chosen = {"lanes": settings["lanes"], "lines": settings["lines"], "registers": registers}
    return {**{key: value for key, value in chosen.items() if value}, **settings["stop"]}


def _load(file: str, settings: dict[str, Any]) -> Kernel:
    from analyzer.asm.reader import parse_definitions
    from analyzer.kernel import load_kernel

    keywords = {key: settings[key] for key in ("isa", "name", "include", "overlays", "wave")}
    return load_kernel(file, define=parse_definitions(settings["define"]), **keywords)

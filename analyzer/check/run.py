"""Checking one kernel, or one file."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from analyzer.asm.code import Code
from analyzer.asm.model import Module
from analyzer.asm.reader import Reading, read_data, read_modules
from analyzer.asm.text.includes import Finder, find_on_disk
from analyzer.asm.text.remarks import parse_registers
from analyzer.check.checker import Analysis, Checker, load_checker
from analyzer.check.findings import Collector, Finding
from analyzer.check.help_pages import documented_ids
from analyzer.check.identity import Identities
from analyzer.check.waivers import Waivers, stray_waivers
from analyzer.datalog import Database
from analyzer.errors import InputError, LimitError, Location, ProcessorError
from analyzer.isa.rule_files import check_rule_files
from analyzer.knowledge.folders import display_path, is_shipped, open_knowledge
from analyzer.knowledge.overlays import project_settings
from analyzer.support.collector import collector_paused
from analyzer.support.files import PathLike, listed, read_bytes
from analyzer.support.signatures import checked


class CheckOptions(NamedTuple):
    """How files are read and checked. With strings for paths it is plain data."""

    isa: str | None = None
    rules: Sequence[PathLike] = ()
    overlays: Sequence[PathLike] = ()
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    notes: bool = False
    include: Sequence[PathLike] = ()
    define: Mapping[str, int | str] = {}
    wave: int | None = None
    engine: str = "native"
    semantics: PathLike | None = None
    strict: bool = False
    inputs: Sequence[str] = ()

    def with_inputs(self, module: Module) -> Module:
        return replace(module, inputs=tuple(map(parse_registers, self.inputs))) if self.inputs else module

    def reading(self) -> Reading:
        return Reading(self.isa, self.include, self.define, open_knowledge(self.overlays), True, self.wave)

    def checker(self, kernel: Code, for_runs: bool = False) -> Checker:
        return load_checker(
            kernel.target.id, kernel.knowledge, self.rules, self.engine, self.semantics, for_runs
        )


class Outcome(NamedTuple):
    analysis: Analysis
    findings: list[Finding]
    waived: int
    waivers: Waivers


@checked
def check_kernel(
    kernel: Code,
    rules: PathLike | Iterable[PathLike] = (),
    select: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    notes: bool = False,
    engine: str = "native",
    strict: bool | None = None,
) -> list[Finding]:
    """The findings in address order. `rules` are more rule files; `notes` asks for notes as well."""
    options = CheckOptions(None, listed(rules), (), listed(select), listed(ignore), notes, engine=engine)
    strict = project_settings().strict if strict is None else strict
    return examine(kernel, options._replace(strict=strict)).findings


@checked
def kernel_database(
    kernel: Code, rules: PathLike | Iterable[PathLike] = (), engine: str = "native"
) -> Database:
    """The relations of a kernel and its ISA, with every check enabled, for `query` and `why`."""
    checker = CheckOptions(rules=listed(rules), engine=engine).checker(kernel)
    return checker.analyse(kernel, checker.checks).database


def check_file(
    path: PathLike,
    options: CheckOptions | None = None,
    data: bytes | None = None,
    finder: Finder = find_on_disk,
    on_module: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """The result for one file, as data that JSON keeps. `data` is its content, if that is already read.

    A file that cannot be read gives `errors`, and does not raise. Faulty options and rules do.
    """
    options = options or CheckOptions()
    reading, name = options.reading()._replace(finder=finder), str(path)
    result = empty_result(name)
    for module in _modules(path, data, reading, result["errors"]):
        on_module()
        # One pause, so that no search for cycles comes while the module's analysis is alive.
        with collector_paused():
            _check_module(result, Code(options.with_inputs(module), reading.knowledge), options, data)
    return result


def _check_module(result: dict[str, Any], kernel: Code, options: CheckOptions, data: bytes | None) -> None:
    module, name, checker = kernel.module, result["file"], options.checker(kernel)
    enabled = checker.enabled(options.select, options.ignore, options.notes)
    try:
        outcome = examine(kernel, options)
    except InputError as error:
        result["errors"].append(_error(error, module.name))
        return
    add_outcome(result, kernel, outcome, checker, enabled)
    result["unreached"] += len(outcome.analysis.database.rows("not_reached")) + module.left_out
    # Facts and database refer to each other. Apart, they are freed without a costly search for cycles.
    vars(outcome.analysis.facts).clear()
    result["errors"] += [_error(error, name) for error in _other_problems(kernel)]
    result["warnings"] += stray_waivers(_source(name, data, module), name)
    if module.passed_over:
        result["warnings"].append(f"{name}: code for {', '.join(module.passed_over)} was not checked")


def add_outcome(
    result: dict[str, Any], kernel: Code, outcome: Outcome, checker: Checker, sought: Collection[str]
) -> None:
    """A waiver of one of the rules `sought` is unused if it has waived nothing."""
    module, checks = kernel.module, checker.checks
    result["instructions"] += len(module.instructions)
    result["waived"] += outcome.waived
    result["kernels"] += len(module.kernels)
    result["unread"] += module.operations.count(None)
    result["unread"] += sum(each.is_among_code for each in module.unread)
    identities = Identities(module, kernel.knowledge)
    result["findings"] += [finding.as_data() | identities.of(finding) for finding in outcome.findings]
    result["code"] += identities.codes() if outcome.findings or outcome.waived else []
    used = {finding.rule for finding in outcome.findings}
    result["rules"] |= {rule: checks[rule].summary for rule in sorted(used & checks.keys())}
    result["warnings"] += outcome.waivers.complaints(
        module, {*checks, *documented_ids(kernel.knowledge)}, sought
    )


def empty_result(file: str) -> dict[str, Any]:
    counts = {"kernels": 0, "instructions": 0, "waived": 0, "unread": 0, "unreached": 0}
    return {"file": file, **counts, "findings": [], "errors": [], "warnings": [], "code": [], "rules": {}}


def examine(kernel: Code, options: CheckOptions) -> Outcome:
    if not kernel.module.instructions:
        raise InputError("the file has no instructions", Location(kernel.module.name))
    checker = options.checker(kernel)
    enabled = checker.enabled(options.select, options.ignore, options.notes)
    with collector_paused():
        analysis = checker.analyse(
            kernel,
            enabled,
            strict=options.strict,
            notes=options.notes or bool(options.select),
            is_for_findings=True,
        )
        collector = Collector(analysis)
        try:
            findings = collector.findings(options.select, options.ignore, options.notes)
        except LimitError as error:
            raise _for_the_user(error, kernel, enabled) from None
    if kernel.name is not None:
        flow = analysis.facts.flow
        blocks = flow.run_by(kernel.entry.entry)
        findings = [finding for finding in findings if flow.block_of[finding.position] in blocks]
    return Outcome(analysis, findings, collector.waived, collector.waivers)


def _for_the_user(error: LimitError, kernel: Code, enabled: set[str]) -> LimitError:
    """The engine's advice is for the author of a rule, and the user did not write a shipped one."""
    files = {display_path(path): path for path in check_rule_files(kernel.knowledge) if is_shipped(path)}
    if not (rule_file := error.location and files.get(error.location.file)):
        return error
    ids = sorted(page.stem for page in rule_file.parent.glob("*.md"))
    choices = ["put fewer kernels in the file", "run a few checks at a time with --select"]
    if not enabled.isdisjoint(ids):
        choices.append(f"leave out the one that met the limit with --ignore {','.join(ids)}")
    cause = f"the checks passed the limit of derived tuples; {', or '.join(choices)}"
    return LimitError(cause, Location(kernel.module.name))


def _modules(
    path: PathLike, data: bytes | None, reading: Reading, errors: list[dict[str, Any]]
) -> Iterator[Any]:
    try:
        yield from read_modules(path, reading) if data is None else read_data(data, str(path), reading)
    except InputError as error:
        errors.append(_error(error, str(path)))


def _error(error: InputError, file: str) -> dict[str, Any]:
    """A fault in a rule file is still this file's result, since it was not checked."""
    is_own = error.location is not None and error.location.file.startswith(file)
    line = error.location.line if error.location and is_own else 0
    place = {"file": file, "line": line, "message": str(error) if is_own else f"{file}: {error}"}
    return place | ({"unsupported": True} if isinstance(error, ProcessorError) else {})


def _other_problems(kernel: Code) -> list[InputError]:
    """Those that no `unknown-instruction` finding stands for."""
    module = kernel.module
    if not module.problems:
        return []
    lines = {each.location._replace(column=0) for each in module.instructions if each.operation is None}
    return [
        each for each in module.problems if not each.location or each.location._replace(column=0) not in lines
    ]


def _source(path: PathLike, data: bytes | None, module: Module) -> bytes:
    """Nothing for machine code, or for a pipe that has been read."""
    if module.instructions[0].location.symbol:
        return b""
    return data if data is not None else read_bytes(path) if os.path.isfile(path) else b""  # noqa: PTH113

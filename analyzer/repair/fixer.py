"""Checks a file and edits it, round after round, until nothing is left that it can mend."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from analyzer.asm.binary.file_kinds import is_machine_code
from analyzer.asm.code import Code
from analyzer.asm.reader import read_data
from analyzer.check import CheckOptions, Finding
from analyzer.check.checker import Analysis
from analyzer.check.findings import Collector
from analyzer.check.mending import ORDERING, ORDERING_LOADS, analyse_for_mending, mending_options
from analyzer.check.run import Outcome, add_outcome, empty_result, examine
from analyzer.errors import InputError, LimitError, Location
from analyzer.repair import spelling
from analyzer.repair.editor import Editor
from analyzer.repair.guard import Outline
from analyzer.repair.needs import WAIT_RULES, Needs
from analyzer.repair.sources import Sources
from analyzer.support.collector import collector_paused
from analyzer.support.files import PathLike, read_bytes
from analyzer.support.signatures import checked

MAX_ROUNDS = 100

_DESCRIPTOR = "descriptor-mismatch"
_MENDED = (*WAIT_RULES, "hazard", _DESCRIPTOR)
_SURPLUS = ("wait-redundant", "wait-too-strong", "nop-too-long")
_NOT_SOURCE = "fix edits assembly source, but this is {}; mend the source that it was built from"
_NOT_A_NUMBER = (
    "the file itself does not give that field as a plain number, so change what it is computed from"
)


class Change(NamedTuple):
    """`location` is in the file as it was.

    What is inserted before it has no `old`, and what is removed no `new`.
    """

    location: Location
    old: str
    new: str


@dataclass(frozen=True)
class Fixed:
    """`files` has the new bytes of the file, and then those of any included file that changed; `originals`
    the old.

    `findings` are those that are left, with their lines in the new text. `result` has them as `check_file`
    does.
    """

    files: dict[str, bytes]
    originals: dict[str, bytes]
    changes: list[Change]
    findings: list[Finding]
    result: dict[str, Any]

    @property
    def data(self) -> bytes:
        return next(iter(self.files.values()))


@checked
def fix_file(
    path: PathLike,
    options: CheckOptions | None = None,
    data: bytes | None = None,
    *,
    tighten: bool = False,
    edit_includes: bool = False,
) -> Fixed:
    """Nothing is written. `data` is the file's content, if that is already read.

    Raises if the file cannot be read, or if the mended text could not be or would have new faults.
    """
    data = read_bytes(path) if data is None else data
    if is_machine_code(data[:64]):
        raise InputError(_NOT_SOURCE.format("machine code"), Location(str(path)))
    with collector_paused():
        fixer = _Fixer(Sources(str(path), data), options or CheckOptions(), edit_includes)
        return fixer.result(fixer.mend(tighten))


def with_waits_and_nops(text: str, name: str, overlays: Sequence[PathLike]) -> str:
    """For generated code, whose other faults are not for this to report."""
    options = CheckOptions(overlays=overlays, select=["wait-missing", "hazard"])
    sources = Sources(name, text.encode(errors="surrogateescape"))
    with collector_paused():
        _Fixer(sources, options, False).mend(False)
    return sources.main.data.decode(errors="surrogateescape")


class _Pathless(Collector):
    def _path(self, rule: str, cause: int, position: int) -> list[int]:
        return []


class _Fixer:
    def __init__(self, sources: Sources, options: CheckOptions, edits_includes: bool) -> None:
        self._sources, self._options, self._edits_includes = sources, options, edits_includes
        self._reading = options.reading()._replace(tolerant=False, finder=sources.find)
        self._original = self._kernel = self._read()
        if self._kernel.module.is_disassembled:
            raise InputError(_NOT_SOURCE.format("a listing of machine code"), Location(sources.main.name))
        if not self._kernel.module.instructions:
            raise InputError("the file has no instructions", Location(sources.main.name))
        checker = mending_options(self._kernel, options).checker(self._kernel)
        self._all = checker.enabled(options.select, options.ignore, options.notes)
        self._rounds = 0
        self._has_added_waits = False
        self._cautious: Collection[str] = ()
        self._obstacles: dict[int, str] = {}

    def _read(self) -> Code:
        main = self._sources.main
        module = next(read_data(main.data, main.name, self._reading))
        return Code(self._options.with_inputs(module), self._reading.knowledge)

    def mend(self, tighten: bool) -> Analysis:
        mended = self._all.intersection(_MENDED)
        # Waits go first, since they also give wait states.
        analysis = self._analyse({*mended - {"hazard"}, *[ORDERING] * ("wait-missing" in mended)})
        if "wait-missing" in mended:
            self._cautious = {str(name) for (name,) in analysis.database.rows("never_waits")}
        outline = Outline(analysis, self._locate)
        if self._mend(analysis):
            self._mend(self._analyse({*mended, *self._helping}))
        analysis = self._settle()
        if tighten:
            analysis = self._tighten(analysis)
        if self._rounds:
            outline.require_same(Outline(analysis, self._locate), self._sources.main.name)
        return analysis

    @property
    def _helping(self) -> list[str]:
        """What `fix` needs beside the checks. A wait that it adds may leave one of its earlier ones idle."""
        ordering = [ORDERING, ORDERING_LOADS] if self._cautious else []
        return ordering + ["wait-redundant"] * self._has_added_waits

    def _analyse(self, enabled: Collection[str]) -> Analysis:
        return analyse_for_mending(self._kernel, self._options, enabled)

    def _settle(self) -> Analysis:
        """Gives the analysis, by every check, that found nothing more to mend."""
        while self._mend(analysis := self._analyse({*self._all, *self._helping})):
            pass
        return analysis

    def _mend(self, analysis: Analysis) -> bool:
        """Whether it changed anything."""
        findings = _Pathless(analysis).findings(_MENDED, (), notes=True)
        editor, needs = Editor(self._sources, analysis, self._edits_includes), Needs(analysis, findings)
        editor.mend(needs.waits(self._cautious))
        had_added_waits, self._has_added_waits = self._has_added_waits, editor.edit_count > 0
        if had_added_waits and not editor.edit_count:
            idle = [row for row in needs.rows("idle_count") if editor.line(row[0]).is_new]
            editor.weaken((wait, counter, editor.waits.highest[counter]) for wait, counter in idle)
        if not editor.edit_count:
            editor.mend(needs.delays())
        described = {each.position for each in findings if each.rule == _DESCRIPTOR}
        fields: dict[tuple[str, str], tuple[int, int]] = {}
        for position, kernel, field, value in (
            row for row in needs.rows("mending_field") if row[0] in described
        ):
            fields[kernel, field] = max((value, position), fields.get((kernel, field), (0, 0)))
        for (kernel, field), (value, position) in fields.items():
            if not editor.set_field(kernel, field, value):
                editor.obstacles[position] = _NOT_A_NUMBER
        self._obstacles = editor.obstacles
        return self._commit(editor)

    def _commit(self, editor: Editor) -> bool:
        if not editor.edit_count:
            return False
        self._rounds += 1
        if self._rounds > MAX_ROUNDS:
            cause = f"the file still needs edits after {MAX_ROUNDS} rounds of them; it is left alone"
            raise LimitError(cause, Location(self._sources.main.name))
        for source in self._sources.all:
            source.commit()
        try:
            self._kernel = self._read()
        except InputError as error:
            cause = f"the mended file would not assemble, so it is left alone: {error.cause}"
            raise InputError(cause, error.location and self._locate(error.location)) from None
        return True

    def _locate(self, location: Location) -> Location:
        """From the current text to the user's."""
        return self._sources.line(location).location if location.line else location

    def _tighten(self, analysis: Analysis) -> Analysis:
        """Each kind of surplus is judged with the others in place, so they take turns."""
        if any(each.rule in WAIT_RULES for each in _Pathless(analysis).findings(_MENDED, (), notes=False)):
            return analysis
        seen = set()
        while (text := self._sources.main.data) not in seen:
            seen.add(text)
            while self._trim(self._analyse(_SURPLUS)):
                pass
            analysis = self._settle() if self._sources.main.data != text else analysis
        return analysis

    def _trim(self, analysis: Analysis) -> bool:
        editor, rows = Editor(self._sources, analysis, False), Needs(analysis, ()).rows
        waivers, instructions = Collector(analysis).waivers, self._kernel.module.instructions

        def surplus(relation: str) -> Iterator[Any]:
            for row in () if editor.edit_count else sorted(rows(relation)):
                if not any(waivers.covers(rule, instructions[row[0]]) for rule in _SURPLUS):
                    yield row

        for relation in ("idle_count", "weaker_count", "early_count"):
            editor.weaken(
                [
                    (wait, counter, *(count or [editor.waits.highest[counter]]))
                    for wait, counter, *count in surplus(relation)
                ]
            )
        for position, states in surplus("shorter_nop"):
            line = editor.line(position)
            if editor.is_loose(position) and spelling.nop_states(line.statement):
                editor.replace(line, spelling.nop(states, line.statement))
        return self._commit(editor)

    def result(self, analysis: Analysis) -> Fixed:
        options, collector = self._options, Collector(analysis)
        if options.notes or options.select:
            outcome = examine(self._kernel, options._replace(strict=True))
        else:
            outcome = Outcome(
                analysis, collector.findings((), options.ignore, False), collector.waived, collector.waivers
            )
        self._refuse_new_faults(outcome.findings)
        findings = [
            replace(each, fix=f"{each.fix}; it was not done, since {self._obstacles[each.position]}")
            if each.rule in _MENDED and each.position in self._obstacles
            else each
            for each in outcome.findings
        ]
        result = empty_result(self._sources.main.name)
        add_outcome(
            result,
            self._kernel,
            outcome._replace(findings=findings),
            mending_options(self._kernel, options).checker(self._kernel),
            (),
        )
        sources = [
            each for each in self._sources.all if each is self._sources.main or each.data != each.original
        ]
        changes = [Change(*each) for source in sources for each in source.changes()]
        return Fixed(
            {each.name: each.data for each in sources},
            {each.name: each.original for each in sources},
            changes,
            findings,
            result,
        )

    def _refuse_new_faults(self, findings: list[Finding]) -> None:
        """A wait or a descriptor that is mended may uncover the next such fault, but no other."""
        faults = [each for each in findings if each.rule not in _MENDED and each.severity != "note"]
        if faults and self._rounds:
            before = Counter(each.rule for each in examine(self._original, self._options).findings)
            for finding in faults:
                before[finding.rule] -= 1
                if before[finding.rule] < 0:
                    cause = f"the mended file would not check, so it is left alone: {finding.message}"
                    raise InputError(f"{cause} [{finding.rule}]", self._locate(finding.location))

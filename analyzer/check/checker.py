"""The check rules of one target, and their evaluation on a kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from analyzer.asm.code import Code
from analyzer.check.help_pages import documented_ids
from analyzer.check.kernel_facts import KernelFacts
from analyzer.check.kernel_flow import Rows
from analyzer.check.selection import UNREAD, is_reported
from analyzer.datalog import MAX_TUPLES, Database, Program
from analyzer.datalog.language.program import with_includes
from analyzer.datalog.language.syntax import Constant
from analyzer.errors import InputError, did_you_mean
from analyzer.isa.loading import load_isa
from analyzer.isa.rule_files import check_rule_files, sanitizer_rule_files
from analyzer.knowledge.folders import Knowledge
from analyzer.support.cache import digest
from analyzer.support.files import PathLike, read_bytes

# The limit on derived tuples grows with the file.
TUPLES_PER_INSTRUCTION = 100


class Check(NamedTuple):
    severity: str
    summary: str


class Analysis(NamedTuple):
    database: Database
    facts: KernelFacts


class Checker:
    """What kernels of one target share: the ISA's relations, and the rules of `check` or those `for_runs`."""

    def __init__(
        self,
        target: str,
        knowledge: Knowledge,
        rules: Sequence[PathLike],
        engine: str,
        semantics: PathLike | None,
        for_runs: bool = False,
    ) -> None:
        self.isa = load_isa(target, overlays=knowledge.overlays, engine=engine, semantics=semantics)
        shipped = (sanitizer_rule_files if for_runs else check_rule_files)(knowledge)
        self.program: Program = self.isa.database.program.extended([*shipped, *rules])
        self._is_shipped = not rules

    @cached_property
    def checks(self) -> dict[str, Check]:
        """Every rule id: those that `check` describes, and those that only a `finding` names."""
        checks = {}
        for relation in ("finding", "check"):
            for clause in self.program.clauses(relation):
                rule, severity, *rest = (
                    str(each.value) if isinstance(each, Constant) else "" for each in clause.head.arguments
                )
                if rule:
                    checks[rule] = Check(severity, rest[0]) if relation == "check" else Check(severity, "")
        return dict(sorted(checks.items()))

    def enabled(
        self, select: Iterable[str] = (), ignore: Iterable[str] = (), notes: bool = False
    ) -> set[str]:
        """The rules to run."""
        select, ignore = set(select), set(ignore)
        for name in sorted((select | ignore) - self.checks.keys()):
            hint = did_you_mean(name, self.checks) or f"; the rules are {', '.join(self.checks)}"
            if name in documented_ids(self.isa.knowledge):
                hint = (
                    "; it is one of `run --sanitize`" if "ran" not in self.program.relations else " in a run"
                )
            raise InputError(f"there is no rule {name}{hint}")
        checks = self.checks.items()
        chosen = {name for name, check in checks if is_reported(name, check.severity, select, ignore, notes)}
        if not (select - ignore if select else chosen - UNREAD):
            raise InputError("the rules that are selected are all ignored, so nothing would be checked")
        return chosen

    def analyse(
        self,
        kernel: Code,
        enabled: Iterable[str],
        profile: bool = False,
        more: Mapping[str, Callable[[], Rows]] = {},
        strict: bool = False,
        notes: bool = True,
        is_for_findings: bool = False,
    ) -> Analysis:
        """`more` are the inputs that are not the kernel's own. Findings need only its own instructions."""
        isa = self.isa.about(mnemonics_in(kernel)) if is_for_findings and self._is_shipped else self.isa
        facts = KernelFacts(kernel.module, self.isa, lambda name: database.relation(name).rows)
        database: Database = Database(
            self.program,
            {
                **facts.inputs(),
                **more,
                "enabled": [(name,) for name in enabled],
                "strict": [()] * strict,
                "notes_wanted": [()] * notes,
            },
            engine=self.isa.database.engine,
            parent=isa.database,
            max_tuples=MAX_TUPLES + TUPLES_PER_INSTRUCTION * len(kernel.module.instructions),
            profile=profile,
        )
        return Analysis(database, facts)


def mnemonics_in(kernel: Code) -> Iterator[str]:
    for operation in filter(None, set(kernel.module.operations)):
        yield operation.variant.mnemonic
        if operation.partner:
            yield operation.partner.variant.mnemonic


def load_checker(
    target: str,
    knowledge: Knowledge,
    rules: Sequence[PathLike] = (),
    engine: str = "native",
    semantics: PathLike | None = None,
    for_runs: bool = False,
) -> Checker:
    """Kept between kernels, for as long as the user's files stay the same."""
    added = [
        path for folder in knowledge.overlays for path in sorted(folder.glob("[rf]*/**/*")) if path.is_file()
    ]
    files = (*with_includes(rules, knowledge.overlays), *added, *([semantics] if semantics else []))
    revision = digest(*map(read_bytes, files))
    source = str(semantics) if semantics else None
    return _checker(target, knowledge, tuple(map(str, rules)), engine, source, for_runs, revision)


@lru_cache(maxsize=10)
def _checker(
    target: str,
    knowledge: Knowledge,
    rules: tuple[str, ...],
    engine: str,
    semantics: str | None,
    for_runs: bool,
    _revision: str,
) -> Checker:
    return Checker(target, knowledge, rules, engine, semantics, for_runs)

"""What each rule costs, with nothing taken from the cache."""

from __future__ import annotations

from collections.abc import Iterator

from analyzer.authoring.expectations import kernels
from analyzer.authoring.workspace import Workspace
from analyzer.datalog import Database
from analyzer.datalog.language.syntax import as_written

COLUMNS = ("rule", "relation", "ms", "tuples")


def profile(workspace: Workspace) -> list[dict[str, object]]:
    """The chosen rules and all that they use, on the target and the assembly files. Slowest first."""
    totals: dict[tuple[str, str], tuple[float, int]] = {}
    for database in _evaluated(workspace):
        for cost in database.profile:
            key = str(cost.rule.location._replace(column=0)), as_written(cost.rule.head.relation)
            seconds, tuples = totals.get(key, (0, 0))
            totals[key] = seconds + cost.seconds, tuples + cost.tuples
    return [
        dict(zip(COLUMNS, (*key, round(seconds * 1000), tuples), strict=True))
        for key, (seconds, tuples) in sorted(totals.items(), key=lambda item: -item[1][0])
    ]


def _evaluated(workspace: Workspace) -> Iterator[Database]:
    for rule_set in (each for each in workspace.rule_sets if each.kind in ("isa", "checks")):
        isa, program = workspace.isa(), rule_set.program
        database = Database(
            program,
            isa.inputs,
            engine=workspace.engine,
            target=isa.target,
            profile=True,
            worlds=isa.database.abroad,
        )
        for name in dict.fromkeys(rule.head.relation for rule in rule_set.rules()):
            if program.strata[name].inputs <= isa.inputs.keys():
                database.relation(name)
        yield database
    for path in workspace.assembly:
        options, loaded = kernels(workspace, path)
        for kernel in loaded:
            checker = options.checker(kernel)
            database = checker.analyse(kernel, checker.enabled(), profile=True).database
            database.relation("finding")
            yield database

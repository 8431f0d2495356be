"""The checks together with the rules of `rules/repair/`, which say what would mend a file."""

from __future__ import annotations

from collections.abc import Iterable

from analyzer.asm.code import Code
from analyzer.check.checker import Analysis
from analyzer.check.run import CheckOptions
from analyzer.isa.rule_files import repair_rule_files

# Not ids of checks. They turn on the waits that order memory, and of those the ones for loads.
ORDERING, ORDERING_LOADS = "ordering", "ordering loads"


def mending_options(kernel: Code, options: CheckOptions) -> CheckOptions:
    return options._replace(rules=[*repair_rule_files(kernel.knowledge), *options.rules])


def analyse_for_mending(kernel: Code, options: CheckOptions, enabled: Iterable[str]) -> Analysis:
    """It takes the safe side of disputed hazards."""
    checker = mending_options(kernel, options).checker(kernel)
    return checker.analyse(kernel, enabled, strict=True, notes=False)

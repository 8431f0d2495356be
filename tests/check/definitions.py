"""The checks by their plain definitions, with every `faster.dl` left out."""

import re
from functools import cache

from analyzer.check.checker import Checker
from analyzer.check.findings import Collector
from analyzer.isa.rule_files import check_rule_files
from analyzer.knowledge.folders import Knowledge

FASTER = [path for path in check_rule_files(Knowledge()) if path.name == "faster.dl"]


@cache
def plain_checker(target):
    checker = Checker(target, Knowledge(), (), "native", None)
    instances = []
    for text in (path.read_text() for path in FASTER):
        instance, faster = re.search(r"^\.init (\w+) = (\w+)", text, re.M).groups()
        instances.append(f".init {instance} = {re.search(rf'.comp {faster} : ([A-Za-z]+)', text)[1]}")
    others = [path for path in check_rule_files(Knowledge()) if path not in FASTER]
    checker.program = checker.isa.database.program.extended(others).extended("\n".join(instances))
    return checker


def by_definition(kernel, *rules):
    """The findings, notes included, and the relations behind them."""
    checker = plain_checker(kernel.target.name)
    analysis = checker.analyse(kernel, rules or checker.checks)
    return Collector(analysis).findings(rules, (), notes=True), analysis.database

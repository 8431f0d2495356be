"""A kernel's relations beside its instruction set's, for `query`, `why` and the REPL."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from analyzer.asm.code import Code
from analyzer.check.checker import TUPLES_PER_INSTRUCTION
from analyzer.check.places import Places
from analyzer.datalog import MAX_TUPLES, Database, Value
from analyzer.errors import InputError, Location
from analyzer.isa.instruction_set import Isa
from analyzer.isa.rule_files import check_rule_files, tuning_rule_files
from analyzer.knowledge.overlays import project_settings
from analyzer.support.files import PathLike
from analyzer.tuning.facts import TuningFacts


class KernelView(Isa):
    """Every check is enabled, notes included. The relations of `stats` are there too."""

    def __init__(self, isa: Isa, kernel: Code) -> None:
        if not isa.has_forms or isa.compat:
            raise InputError("a kernel needs a target's forms and the default rules")
        if not kernel.module.instructions:
            raise InputError("the file has no instructions", Location(kernel.module.name))
        checked = isa.with_rules([*check_rule_files(isa.knowledge), *tuning_rule_files(isa.knowledge)])
        vars(self).update(vars(checked))
        self._isa, self.kernel = checked, kernel
        facts = TuningFacts(kernel.module, isa, lambda name: self.database.rows(name))
        self._places = Places(facts)
        inputs = {
            **facts.inputs(),
            "enabled": lambda: [row[:1] for row in self.database.rows("check")],
            "strict": lambda: [()] * project_settings().strict,
            "notes_wanted": lambda: [()],
        }
        under = checked.database
        limit = MAX_TUPLES + TUPLES_PER_INSTRUCTION * len(kernel.module.instructions)
        self.database = Database(under.program, inputs, engine=under.engine, parent=under, max_tuples=limit)
        self.inputs = {**isa.inputs, **inputs}

    def describe(self, type: str, value: Value) -> str | None:
        return self._places.describe(type, value) or self._isa.describe(type, value)

    def with_rules(self, rules: str | Path | Iterable[PathLike], name: str = "<rules>") -> Isa:
        return KernelView(self._isa.with_rules(rules, name), self.kernel)

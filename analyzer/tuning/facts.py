"""A module as the rows of facts/tuning.dl, and the rules that judge them."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import networkx as nx

from analyzer.asm.code import Code
from analyzer.asm.model import Module
from analyzer.check.checker import TUPLES_PER_INSTRUCTION, mnemonics_in
from analyzer.check.kernel_facts import KernelFacts
from analyzer.check.kernel_flow import Rows
from analyzer.check.run import CheckOptions
from analyzer.datalog import MAX_TUPLES, Database
from analyzer.errors import InputError, Location
from analyzer.flow.cfg import OUTSIDE
from analyzer.isa.instruction_set import Isa
from analyzer.isa.loading import load_isa
from analyzer.isa.rule_files import tuning_rule_files
from analyzer.knowledge.folders import Knowledge
from analyzer.tuning.liveness import Liveness


class Choices(NamedTuple):
    """What the file does not say. `asked` are the positions whose free registers are wanted; None is all."""

    lds: int = 0
    block: Sequence[int] | None = None
    asked: Collection[int] | None = None


class TuningFacts(KernelFacts):
    """`counted` gives the relations of a profiled run. With none, a rehearsal gives those that it can."""

    def __init__(
        self,
        module: Module,
        isa: Isa,
        derived: Callable[[str], Rows],
        choices: Choices | None = None,
        counted: Callable[[], Mapping[str, Rows]] | None = None,
    ) -> None:
        super().__init__(module, isa, derived)
        self._choices, self._counted = choices or Choices(), counted

    def rows_chip(self) -> Rows:
        return [(self.module.target.alias,)] * bool(self.module.target.alias)

    def rows_launch_lds(self) -> Rows:
        return [(block, max(self._choices.lds, kernel.dynamic_lds)) for block, kernel in self._kernels()]

    def rows_chosen_block(self) -> Rows:
        return [(*self._choices.block, 1, 1)[:3]] if self._choices.block else []

    def rows_position_asked(self) -> Rows:
        asked = self._choices.asked
        return [
            (position,) for position in (range(len(self.module.instructions)) if asked is None else asked)
        ]

    def rows_compiler_count(self) -> Rows:
        blocks = {entry.name: block for block, entry in sorted(self.flow.entries.items(), reverse=True)}
        parts = [
            (*name.removeprefix(".L").rpartition("."), value) for name, value in self.module.constants.items()
        ]
        return [(blocks[name], key, value) for name, _, key, value in parts if name and name in blocks]

    @cached_property
    def _ranks(self) -> dict[int, int]:
        graph: nx.DiGraph[int] = nx.DiGraph([(OUTSIDE, entry) for entry in self.flow.entries])
        graph.add_edges_from(edge[:2] for edge in self.flow.edges)
        *finished, _ = nx.dfs_postorder_nodes(graph, OUTSIDE)
        return {block: rank for rank, block in enumerate(reversed(finished))}

    def rows_block_rank(self) -> Rows:
        return self._ranks.items()

    @cached_property
    def _liveness(self) -> Liveness:
        return Liveness(self.flow, self._ranks, self._derived)

    def rows_live_count(self) -> Rows:
        return self._liveness.counts()

    def rows_live_span(self) -> Rows:
        return self._liveness.spans(
            {self.flow.block_of[position] for (position,) in self.rows_position_asked()}
        )

    @cached_property
    def _accesses(self) -> Mapping[str, Rows]:
        if self._counted:
            return self._counted()
        if not any(self._derived("rehearsed_block")) or not any(self._derived("banks_watched")):
            return {}
        from analyzer.tuning.rehearsal import rehearse

        return rehearse(self.module, self._isa.semantics, dict(self._kernels()), self._derived)

    def rows_profiled(self) -> Rows:
        return [()] * bool(self._counted)

    def rows_executed(self) -> Rows:
        return self._accesses.get("executed", []) if self._counted else []

    def rows_bank_turns(self) -> Rows:
        return self._accesses.get("bank_turns", [])

    def rows_bank_collision(self) -> Rows:
        return self._accesses.get("bank_collision", [])

    def rows_lines_touched(self) -> Rows:
        return self._accesses.get("lines_touched", [])


class Tuning:
    """The relations of rules/tuning/ for one module."""

    def __init__(
        self,
        kernel: Code,
        options: CheckOptions,
        choices: Choices,
        counted: Callable[[], Mapping[str, Rows]] | None = None,
    ) -> None:
        self.kernel, module, knowledge = kernel, kernel.module, kernel.knowledge
        self.choices = choices
        block, most = choices.block, kernel.target.size(knowledge, "workgroup_size")
        if block is not None and not (1 <= len(block) <= 3 and min(block) > 0 and math.prod(block) <= most):
            raise InputError(f"a block has one to three sides, and from 1 to {most:,} work-items")
        if choices.lds < 0:
            raise InputError(f"lds needs a whole number that is not negative, not {choices.lds}")
        if not module.instructions:
            raise InputError("the file has no instructions", Location(module.name))
        settings = (kernel.target.id, knowledge, options.engine)
        if options.semantics or knowledge.overlays:
            self.isa = _with_rules.__wrapped__(*settings, options.semantics)
        else:
            self.isa = _with_rules(*settings)
        if options.rules:
            self.isa = self.isa.with_rules(options.rules)
        self.facts = TuningFacts(module, self.isa, lambda name: self.database.rows(name), choices, counted)
        under = (self.isa if counted else self.isa.about(mnemonics_in(kernel))).database
        self.database: Database = Database(
            under.program,
            {**self.facts.inputs(), "enabled": [], "strict": [], "notes_wanted": []},
            engine=under.engine,
            parent=under,
            max_tuples=MAX_TUPLES + TUPLES_PER_INSTRUCTION * len(module.instructions),
        )


@lru_cache(maxsize=10)
def _with_rules(target: str, knowledge: Knowledge, engine: str, semantics: str | None = None) -> Isa:
    """Kept between kernels, unless it has files of the user's, which may be edited."""
    isa = load_isa(target, overlays=knowledge.overlays, engine=engine, semantics=semantics)
    return isa.with_rules(tuning_rule_files(knowledge))

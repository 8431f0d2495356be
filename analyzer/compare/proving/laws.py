"""What the equivalence rules say of terms: see rules/expr/kernels/laws.dl."""

from __future__ import annotations

from functools import lru_cache

from analyzer.datalog import Database, Program
from analyzer.isa.behaviours.graph import BehaviourGraph
from analyzer.isa.rule_files import comparison_rule_files
from analyzer.knowledge.folders import Knowledge
from analyzer.support.collector import collector_paused
from analyzer.terms import term as t
from analyzer.terms.equivalence_graph import LAWS, TermGraph
from analyzer.terms.flatten import Flat, Write
from analyzer.terms.term import Op, Term

REGROUPED_SUMS = "regrouped sums"

_PREFIXES = {Op.FLOAT: "float_", Op.CALL: "call_"}


class Laws:
    def __init__(self, knowledge: Knowledge) -> None:
        self._program = Program.load(comparison_rule_files(knowledge), knowledge)
        rows = Database(self._program, TermGraph().inputs(LAWS)).rows("commutative_operator")
        self._commutative = {operator for (operator,) in rows}

    def commutes(self, term: Term) -> bool:
        name = _PREFIXES[term.op] + term.value.name if term.op in _PREFIXES else term.op.value
        return name in self._commutative

    @collector_paused()
    def equate(self, left: Term, right: Term, regroups: bool) -> bool:
        graph, result = BehaviourGraph(), t.state("result", left.bits)
        first, second = (
            graph.add_behaviour(Flat((Write(result, each, t.TRUE),), (), ())) for each in (left, right)
        )
        inputs = graph.inputs([*LAWS, *[REGROUPED_SUMS] * regroups], [(first, second)])
        return first == second or bool(Database(self._program, inputs).rows("equivalent"))


laws_of = lru_cache(maxsize=4)(Laws)

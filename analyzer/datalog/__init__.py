"""A typed Datalog in the style of Soufflé, with two engines and proofs. It knows nothing of GPUs."""

from analyzer.datalog.attach import attach_to_pydatalog
from analyzer.datalog.database import ENGINES, MAX_TUPLES, Database
from analyzer.datalog.explain.proof import Absence, Attempt, Condition, Proof, WhyNot
from analyzer.datalog.language.program import Program
from analyzer.datalog.language.syntax import Column, Declaration, Doc, Row, Rule, Tag, Value
from analyzer.datalog.results import QueryResult

__all__ = [
    "ENGINES",
    "MAX_TUPLES",
    "Absence",
    "Attempt",
    "Column",
    "Condition",
    "Database",
    "Declaration",
    "Doc",
    "Program",
    "Proof",
    "QueryResult",
    "Row",
    "Rule",
    "Tag",
    "Value",
    "WhyNot",
    "attach_to_pydatalog",
]

"""A typed Datalog in the style of Soufflé, with two engines and proofs. It knows nothing of GPUs."""

from analyzer.datalog.database import ENGINES, MAX_TUPLES, Database
from analyzer.datalog.program import Program
from analyzer.datalog.results import QueryResult
from analyzer.datalog.syntax import Column, Declaration, Doc, Row, Rule, Tag, Value

__all__ = [
    "ENGINES",
    "MAX_TUPLES",
    "Column",
    "Database",
    "Declaration",
    "Doc",
    "Program",
    "QueryResult",
    "Row",
    "Rule",
    "Tag",
    "Value",
]

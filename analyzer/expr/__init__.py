"""rocRoller's expressions: building, reading, printing, evaluating and comparing them."""

from analyzer.expr.datatypes import DataType, RegisterType, ResultType
from analyzer.expr.equivalence import Comparison, compare, equivalent, group, identical
from analyzer.expr.evaluation import evaluate
from analyzer.expr.leaves import (
    command_argument,
    data_flow_tag,
    kernel_argument,
    positional_argument,
    register,
    wave_tile,
)
from analyzer.expr.nodes import NULL, Expr, literal, node
from analyzer.expr.reader import parse

__all__ = [
    "NULL",
    "Comparison",
    "DataType",
    "Expr",
    "RegisterType",
    "ResultType",
    "command_argument",
    "compare",
    "data_flow_tag",
    "equivalent",
    "evaluate",
    "group",
    "identical",
    "kernel_argument",
    "literal",
    "node",
    "parse",
    "positional_argument",
    "register",
    "wave_tile",
]

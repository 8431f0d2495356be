"""Which operands each kind of node takes, for trees that do not come from the parser."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from analyzer.trees import dialect
from analyzer.trees.nodes import ASSIGNMENTS, Kind, Node

_ANY = sys.maxsize

# The least and greatest number of operands. An operator that is not here takes any number.
_ARITIES: dict[str, tuple[int, int]] = {
    **dict.fromkeys([*dialect.PRECEDENCE, *ASSIGNMENTS], (2, 2)),
    **dict.fromkeys(dialect.PREFIX_OPERATORS.values(), (1, 1)),
    **{kind: (min(counts), max(counts)) for kind, counts in dialect.FUNCTION_ARITIES.items()},
    **dict.fromkeys([Kind.BREAK, Kind.CONTINUE], (0, 0)),
    **dict.fromkeys([Kind.CAST, Kind.EVAL, Kind.RETURN, Kind.DECLARE], (1, 1)),
    **dict.fromkeys([Kind.ARRAYDEREF, Kind.INSTOPERAND, Kind.FIELDDEREF, Kind.WHILE, Kind.PRAGMA], (2, 2)),
    **dict.fromkeys([Kind.TERNARY, Kind.ARRAYSLICE, Kind.ARRAYSLICESIZE], (3, 3)),
    **dict.fromkeys([Kind.CALL, Kind.LAMBDA, Kind.COMMENT], (1, _ANY)),
    **dict.fromkeys([Kind.BITCAT, Kind.IF], (2, _ANY)),
    Kind.FOR: (4, 4),
}
# The operands that must be leaves, by position.
_LEAF_OPERANDS = {
    Kind.INSTOPERAND: {0: Kind.ID, 1: Kind.LIT},
    Kind.FIELDDEREF: {1: Kind.ID},
    Kind.CALL: {0: Kind.ID},
    Kind.DECLARE: {0: Kind.ID},
    Kind.COMMENT: {0: Kind.LIT},
    Kind.PRAGMA: {0: Kind.LIT},
}


def wrong_shape(kind: Kind, operands: Sequence[Node]) -> str:
    """What is wrong with these operands; empty if nothing is."""
    least, most = _ARITIES.get(kind, (0, _ANY))
    if not least <= len(operands) <= most:
        wanted = f"{least}" if least == most else f"{least} or {'more' if most == _ANY else most}"
        return f"{kind} takes {wanted} {'operand' if most == 1 else 'operands'}, not {len(operands)}"
    for index, leaf in _LEAF_OPERANDS.get(kind, {}).items():
        if operands[index].kind is not leaf:
            return f"operand {index + 1} of {kind} must be <{leaf}>, not {operands[index].kind}"
    return ""

"""`find`: the instructions that compute an expression. An answer from the cache loads no interpreter."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any

from analyzer.expr import Expr, parse
from analyzer.isa.instruction_set import Isa
from analyzer.isa.loading import load_isa
from analyzer.support import cache

PROOF_SECONDS = 5.0

_NEEDED = ("is_plain_computation", "unit", "variant_operand")


def find(
    expression: Expr | str, isa: Isa | str | None = None, *, everything: bool = False
) -> list[dict[str, Any]]:
    """The rows of `analyze find --format json`. Without Z3, each is only tested."""
    isa = isa if isinstance(isa, Isa) else load_isa(isa)
    isa.require(*_NEEDED, shipped=True)
    parsed = parse(expression) if isinstance(expression, str) else expression
    seconds = PROOF_SECONDS if find_spec("z3") else None

    def search() -> list[dict[str, Any]]:
        from analyzer.prove.search import Search

        return Search(isa, parsed, seconds).matches(everything)

    if not isinstance(expression, str):
        return search()
    key = cache.digest(
        cache.code_digest("prove", "expr", "machine", "flow", "asm"),
        isa.facts.key,
        *(repr(sorted(isa.database.rows(name))) for name in _NEEDED[:2]),
        repr((expression, everything, seconds)),
    )
    return cache.remember(key, search)

"""A proof as a few sentences for a reader of the pseudocode, who need not know the rules or the trees."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from analyzer.datalog import Absence, Condition, Declaration, Proof, Value
from analyzer.datalog.explain.proof import steps_of
from analyzer.datalog.language.syntax import as_written, quote
from analyzer.report.explorer.quotes import Quotes
from analyzer.report.proofs import first_sentence
from analyzer.trees.nodes import ASSIGNMENTS, Kind

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa

# These only lead from an instruction to its variants and trees, or take a statement apart.
_PLUMBING = frozenset(
    {
        *("property", "main_variant", "main_tree", "variant", "variant_flavour", "variant_tree", "tree"),
        *("assignment", "part_of", "selecting_kind", "lane_register", "named_place"),
    }
)
_ASIDE = "first_replaced"  # It counts statements, and nothing below it bears on the property.
_WHOLE = "the pseudocode"


class Reason(NamedTuple):
    """Backticks in `text` enclose code. `place` is that of the rule or the table's row."""

    depth: int
    text: str
    place: str


def reasons(proof: Proof, isa: Isa, quotes: Quotes | None) -> list[Reason]:
    """A step that has nothing to quote is left out, and its premises take its place."""
    teller = _Teller(proof, isa, quotes)
    found: list[Reason] = []
    said, seen = set[str](), set[int]()
    pending: list[tuple[Proof | Absence | Condition, int]] = [(proof, 0)]
    while pending:
        step, depth = pending.pop()
        if id(step) in seen or (not isinstance(step, Condition) and step.relation.name == _ASIDE):
            continue
        seen.add(id(step))
        if (text := teller.sentence(step)) and text not in said:
            said.add(text)
            location = step.location if isinstance(step, Proof) else None
            found.append(Reason(depth, text, f"{location.file}:{location.line}" if location else ""))
            depth += 1
        pending += [(each, depth) for each in reversed(getattr(step, "premises", ()))]
    return found or [Reason(0, teller.atom(proof.relation, proof.values), str(proof.location or ""))]


class _Teller:
    def __init__(self, proof: Proof, isa: Isa, quotes: Quotes | None) -> None:
        self._isa, self._quotes = isa, quotes
        steps = list(steps_of(proof))
        self._variant = next((value for each in steps for value in self._of_type("Variant", each)), "")
        self._roots = {each.values[1] for each in steps if each.relation.name in ("variant_tree", "tree")}

    def sentence(self, step: Proof | Absence | Condition) -> str | None:
        if isinstance(step, Condition) or step.relation.name in _PLUMBING or self._is_passing(step):
            return None
        is_shipped = bool(self._isa.database.program.shipped(step.relation.name))
        shown = {
            each.name: self._shown(each.type, value)
            for each, value in zip(step.relation.columns, step.values, strict=True)
        }
        is_structure = step.relation.is_input and not step.relation.table and any(self._of_type("Node", step))
        if is_shipped and (is_structure or None in shown.values()):
            return None
        text = re.sub(r"`(\w+)`", lambda name: shown.get(name[1]) or name[0], first_sentence(step.relation))
        text = text or self.atom(step.relation, step.values)
        text = text.replace(_WHOLE, _WHOLE.capitalize(), 1) if text.startswith(_WHOLE) else text
        return f"Not so: {text}" if isinstance(step, Absence) else text

    def atom(self, relation: Declaration, values: Sequence[Value | None]) -> str:
        cells = (
            "_"
            if value is None
            else (self._shown(each.type, value) or "_").strip("`")
            if self._is_node(each.type)
            else quote(value)
            for each, value in zip(relation.columns, values, strict=True)
        )
        return f"`{as_written(relation.name)}({', '.join(cells)})`"

    def _is_passing(self, step: Proof | Absence) -> bool:
        """Whether it only hands a recursion on, from an expression or a block to what holds that."""
        if not isinstance(step, Proof) or not any(
            isinstance(each, Proof) and each.relation == step.relation for each in step.premises
        ):
            return False
        nodes = [self._isa.node(int(value)) for value in self._of_type("Node", step)]
        return any(node and node.kind not in (*ASSIGNMENTS, Kind.EVAL) for node in nodes)

    def _shown(self, type: str, value: Value | None) -> str | None:
        if value is None:
            return "anything"
        if type == "Variant":
            mnemonic, _, rest = str(value).partition(".")
            form = rest.partition(".")[0]
            return mnemonic if form in ("plain", "any") else f"{mnemonic} in its {form} form"
        if not self._is_node(type):
            return str(value) or '""'
        node = self._isa.node(int(value))
        words = self._quotes.of(node, self._variant) if node and self._quotes else None
        return f"`{words}`" if words else _WHOLE if value in self._roots else None

    def _is_node(self, type: str) -> bool:
        return "Node" in self._isa.database.program.lineages.get(type, ())

    def _of_type(self, name: str, step: Proof | Absence) -> Iterator[str]:
        for column, value in zip(step.relation.columns, step.values, strict=True):
            if value is not None and name in self._isa.database.program.lineages.get(column.type, ()):
                yield str(value)

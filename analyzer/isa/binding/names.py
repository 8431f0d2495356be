"""The table that says what each name in the pseudocode stands for in a variant."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.patterns import matcher
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge
from analyzer.trees.nodes import U32, Kind, Node, literal
from analyzer.trees.parser import Source, parse_expression

# The meaning of a result that this variant does not have.
DISCARDED = Node(Kind.EVAL)

_USES = ("read", "write", "any")


class _Meaning(NamedTuple):
    has_encoding: Callable[[str], object]
    has_mnemonic: Callable[[str], object]
    use: str
    node: Node


def _anything(_: str) -> bool:
    return True


class Names:
    def __init__(self, target: Target, knowledge: Knowledge) -> None:
        self._meanings: dict[str, list[_Meaning]] = {}
        for row in target.rows(knowledge, "hardware_sizes", ("quantity", "value")):
            size = _Meaning(_anything, _anything, "read", literal(row.number("value"), U32))
            self._meanings[f"HARDWARE.{row['quantity']}"] = [size]
        for row in target.rows(knowledge, "names", ("encodings", "mnemonics", "names", "use", "meaning")):
            if row["use"] not in _USES:
                raise row.error(f"column use is one of {', '.join(_USES)}")
            source = Source(row["meaning"], row.location.file, row.location.line)
            node = DISCARDED if row["meaning"] == "-" else parse_expression(source)
            meaning = _Meaning(matcher(row, "encodings"), matcher(row, "mnemonics"), row["use"], node)
            for name in row.words("names"):
                self._meanings.setdefault(name, []).insert(0, meaning)
        self._tests = list({each.has_mnemonic: None for own in self._meanings.values() for each in own})
        self.kind_of = cache(self._kind_of)

    def __contains__(self, name: str) -> bool:
        return name in self._meanings

    def _kind_of(self, mnemonic: str) -> tuple[int, ...]:
        """The same for mnemonics that no row tells apart."""
        return tuple([number for number, matches in enumerate(self._tests) if matches(mnemonic)])

    def meaning(self, name: str, variant: Variant | None, writing: bool = False) -> Node | None:
        """From the last row that fits. A row that is just an operand fits only a variant that has it."""
        if name not in self._meanings:
            return None
        encoding, mnemonic = (variant.encoding, variant.mnemonic) if variant else ("", "")
        for has_encoding, has_mnemonic, use, node in self._meanings[name]:
            is_missing = node.kind is Kind.INSTOPERAND and not (variant and variant.operand(node.value))
            is_for_use = use in ("any", "write" if writing else "read")
            is_encoded = has_encoding(encoding) or (variant and has_encoding(f"{encoding}.{variant.flavour}"))
            if is_for_use and not is_missing and is_encoded and has_mnemonic(mnemonic):
                return node
        return None

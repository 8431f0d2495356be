"""One offline page on which to browse instruction sets."""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from itertools import combinations
from string import Template
from typing import TYPE_CHECKING, Any

from analyzer.datalog.language.syntax import TOOL_QUERY
from analyzer.diff.isa_diff import diff_isas
from analyzer.report import proofs
from analyzer.report.instruction import describe, operand_text, outline
from analyzer.report.origins import phrase

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa

_COMPARED = ("same", "renamed", "changed", "unknown")


def steps_in(isas: Sequence[Isa]) -> int:
    """How often `page` will call `progress`."""
    return sum(len(isa.mnemonics) for isa in isas) + len(_pairs(isas))


def page(isas: Sequence[Isa], progress: Callable[[], object] = lambda: None) -> str:
    """The data is packed, and only ever reaches the page as text. Its policy allows no request at all."""
    texts: dict[str, int] = {}
    targets: dict[str, dict[str, Any]] = {}
    for isa in isas:
        instructions = {}
        for mnemonic in isa.mnemonics:
            instructions[mnemonic] = _instruction(
                isa, mnemonic, lambda text: texts.setdefault(text, len(texts))
            )
            progress()
        targets[isa.name] = {"base": isa.target.base if isa.has_forms else None, "instructions": instructions}
    for left, right in _pairs(isas):
        for entry in diff_isas(left, right).entries:
            if entry.verdict in _COMPARED and entry.left and entry.right:
                ends = ((left.name, entry.left), (right.name, entry.right))
                for (target, name), other in (ends, ends[::-1]):
                    targets[target]["instructions"][name]["counterparts"].append((*other, entry.verdict))
        progress()
    packed = gzip.compress(json.dumps({"targets": targets, "texts": list(texts)}).encode(), mtime=0)
    template, script, style = (
        files(__name__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "js", "css")
    )
    script_hash = _base64(hashlib.sha256(script.encode()).digest())
    return Template(template).substitute(
        data=_base64(packed), script=script, style=style, script_hash=script_hash
    )


def _pairs(isas: Sequence[Isa]) -> list[tuple[Isa, Isa]]:
    return list(combinations([isa for isa in isas if isa.has_forms and not isa.compat], 2))


def _instruction(isa: Isa, mnemonic: str, keep: Callable[[str], int]) -> dict[str, Any]:
    """Long texts repeat between targets, so `keep` stores each once and gives its number."""
    data = describe(isa, mnemonic)

    def proof(relation: str, *rest: str) -> int:
        atom = f"{relation}({', '.join(map(_quoted, (mnemonic, *rest)))})"
        return keep(proofs.render(isa.database.why(atom, TOOL_QUERY), isa.describe))

    return {
        **{key: data[key] for key in ("aliases", "description", "classes", "coexec", "no_tree", "note")},
        "origin": phrase(data),
        "pseudocode": keep(data["pseudocode"] or ""),
        "tree": keep("\n".join(outline(data["tree"], "")) if data["tree"] else ""),
        "forms": list(_forms(data)),
        "properties": {name: proof("property", name) for name in data["properties"]},
        "counterparts": [],
    }


def _forms(data: dict[str, Any]) -> Iterator[list[str]]:
    for form in data["forms"]:
        operands = ", ".join(map(operand_text, form["operands"]))
        implicit = (" ".join(form[key]) for key in ("implicit_reads", "implicit_writes"))
        yield [form["name"].partition(".")[2], form["encoding"], str(form["opcode"]), operands, *implicit]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()

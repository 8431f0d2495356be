"""What the page knows of one instruction."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from analyzer.datalog.explain.explainer import Explainer
from analyzer.isa.sources.pseudocode_files import Entry, read_entries
from analyzer.report.explorer.matrices import layouts
from analyzer.report.explorer.quotes import Quotes
from analyzer.report.explorer.reasons import reasons
from analyzer.report.instruction import describe, outline
from analyzer.report.origins import phrase
from analyzer.trees.nodes import Kind, Node
from analyzer.trees.parser import parse

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa

# Much repeats between instructions and targets. This stores a value once, and gives its number.
Keep = Callable[[Any], int]


class Entries:
    def __init__(self, isa: Isa, keep: Keep) -> None:
        self._isa, self._keep = isa, keep
        entries = (each for each in read_entries(isa.target, isa.knowledge) if each.kind == "function")
        self._functions = {each.heading.partition("(")[0].strip(): each for each in entries}
        self._trees: dict[str, Node] = {}
        self._explainer = Explainer(isa.database)

    def of(self, mnemonic: str) -> dict[str, Any]:
        isa, keep = self._isa, self._keep
        data, variants = describe(isa, mnemonic), isa.facts.exporter.variants(mnemonic)
        raw = next(
            (isa.node(int(row[1])) for row in isa.database.relation("tree").lookup((0,), (mnemonic,))), None
        )
        called = [
            (f"function {each.heading}\n{each.source.text.strip()}", tree) for each, tree in self._called(raw)
        ]
        names = isa.semantics.vocabulary.names
        quotes = Quotes([(data["pseudocode"] or "", raw), *called], names, variants) if raw else None
        plain = [each for each in variants if not each.flavour and "is_matrix" in data["properties"]]
        return {
            **{key: data[key] for key in ("aliases", "description", "classes", "coexec", "no_tree", "note")},
            "origin": phrase(data),
            "pseudocode": keep(data["pseudocode"] or ""),
            "functions": [keep(text) for text, _ in called],
            "tree": keep("\n".join(outline(data["tree"], "")) if data["tree"] else ""),
            "forms": list(map(self._form, data["forms"])),
            "matrices": [keep(each) for variant in plain for each in layouts(isa.semantics, variant)],
            "properties": {name: self._reasons(mnemonic, name, quotes) for name in data["properties"]},
            "counterparts": [],
        }

    def _called(self, raw: Node | None) -> Iterator[tuple[Entry, Node]]:
        """The functions that the text calls, however indirectly."""
        trees, seen = [raw] if raw else [], set()
        for tree in trees:
            for name in (each.value for each in tree.walk() if each.kind is Kind.CALL):
                if name in self._functions and name not in seen:
                    seen.add(name)
                    if name not in self._trees:
                        self._trees[name] = parse(self._functions[name].source)
                    trees.append(self._trees[name])
                    yield self._functions[name], trees[-1]

    def _reasons(self, mnemonic: str, name: str, quotes: Quotes | None) -> int:
        proof = self._explainer.prove("property", (mnemonic, name))
        return self._keep(reasons(proof, self._isa, quotes))

    def _form(self, form: dict[str, Any]) -> list[Any]:
        implicit = (" ".join(form[key]) for key in ("implicit_reads", "implicit_writes"))
        shape = [
            form["name"].partition(".")[2],
            form["encoding"],
            form["form"],
            form["wave"],
            form["flavour"],
        ]
        return [form["opcode"], self._keep([*shape, form["operands"], *implicit])]

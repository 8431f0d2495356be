"""A proof, or the reasons why there is none, as an indented tree or as data."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from analyzer.datalog import Absence, Attempt, Condition, Declaration, Proof, Row, Value, WhyNot
from analyzer.datalog.explain.proof import Words, spell_row
from analyzer.datalog.language.syntax import as_written, quote
from analyzer.errors import Location, counted, printable

# Given a column's type and a value, what the value stands for, or None.
Describe = Callable[[str, Value], str | None]

_CHAIN_ENDS = 2  # Steps shown at each end of a folded chain.
_MAX_INDENT = 40
_MAX_DESCRIPTION = 120
_SENTENCE = re.compile(r".*?(?<!\be\.g)(?<!\bi\.e)\.(?=\s|$)|.*")


class _Fold(NamedTuple):
    """Steps of a recursion that are left out, and the step after them."""

    relations: tuple[str, ...]
    steps: int
    resume: Proof


class _Lemma(NamedTuple):
    """A step that is stated, and not proved."""

    proof: Proof


class _Match(NamedTuple):
    relation: Declaration
    values: Row


class _Failure(NamedTuple):
    cause: WhyNot | Proof | Condition


_Node = Proof | WhyNot | Absence | Condition | Attempt | _Fold | _Lemma | _Match | _Failure


def render(answer: Proof | WhyNot, describe: Describe | None = None, full: bool = False) -> str:
    """An indented tree. Unless `full`, recursions are folded, and the structure of trees is left out."""
    tree = _Tree(describe or _nothing, full)
    lines = []
    stack: list[tuple[_Node, str, str, int]] = [(answer, "", "", 0)]
    while stack:
        node, branch, indent, depth = stack.pop()
        (title, *notes), children = tree.expand(node)
        lines.append(branch + (f"[depth {depth}] " if depth > _MAX_INDENT else "") + title)
        lines += [indent + ("│  " if children else "   ") + note for note in notes]
        if depth >= _MAX_INDENT:
            indent = indent[: 3 * _MAX_INDENT]
        for position, child in enumerate(reversed(children)):
            tee, bar = ("├─ ", "│  ") if position else ("└─ ", "   ")
            stack.append((child, indent + tee, indent + bar, depth + 1))
    return "\n".join(map(printable, lines))


def as_data(answer: Proof | WhyNot, describe: Describe | None = None) -> dict[str, Any]:
    """JSON-ready data. `steps` is flat, as proofs can be deep: `premises` index it, and 0 is the root."""
    nodes: list[_Node] = [answer]
    numbers = {id(answer): 0}
    steps = []
    for node in nodes:
        children = _children(node)
        for child in children:
            if numbers.setdefault(id(child), len(nodes)) == len(nodes):
                nodes.append(child)
        steps.append(
            {**_step(node, describe or _nothing), "premises": [numbers[id(each)] for each in children]}
        )
    return {"atom": spell_row(answer.relation, answer.values), "holds": answer.holds, "steps": steps}


def _nothing(type: str, value: Value) -> None:
    return None


def _children(node: _Node) -> list[_Node]:
    if isinstance(node, Proof | Condition):
        return list(node.premises)
    if isinstance(node, WhyNot):
        return list(node.attempts or [])
    if isinstance(node, Attempt):
        return [*(_Match(*match) for match in node.matched), node.failure]
    return []


def _step(node: _Node, describe: Describe) -> dict[str, Any]:
    if isinstance(node, Condition):
        return {"kind": "condition", "text": node.text, "bindings": node.binding}
    if isinstance(node, Attempt):
        place = node.rule.location
        return {"kind": "attempt", "text": node.rule.text, "bindings": node.binding, **place_data(place)}
    assert not isinstance(node, _Fold | _Lemma | _Failure)
    step: dict[str, Any] = {
        "kind": {Absence: "absent", WhyNot: "missing", _Match: "matched"}.get(type(node)),
        "text": spell_row(node.relation, node.values),
        "relation": as_written(node.relation.name),
        "values": list(node.values),
        "described": _descriptions(node.relation, node.values, describe),
    }
    if isinstance(node, WhyNot):
        step["near"] = [list(row) for row in node.near]
        if node.reason:
            step["reason"] = node.reason
    if isinstance(node, Proof):
        step.update(kind=node.kind, meaning=_meaning(node.relation, node.values, describe))
        step.update(place_data(node.location), source=node.source, bindings=node.binding)
    return step


def place_data(location: Location | None) -> dict[str, Any]:
    return {"file": location and location.file, "line": location and location.line}


def _place(location: Location) -> str:
    return f"{location.file}:{location.line}"


def _descriptions(
    relation: Declaration, values: Sequence[Value | None], describe: Describe
) -> dict[str, str]:
    """What the values stand for, by column, each on one line."""
    described = {}
    for column, value in zip(relation.columns, values, strict=True):
        if value is not None and (text := " ".join((given := describe(column.type, value) or "").split())):
            short = text if len(text) <= _MAX_DESCRIPTION else f"{text[:_MAX_DESCRIPTION]}…"
            described[column.name] = Words(short) if isinstance(given, Words) else short
    return described


def _quoted(description: str) -> str:
    return description if isinstance(description, Words) else f"`{description}`"


def first_sentence(relation: Declaration) -> str:
    return _first_sentence(relation.doc.text)


@lru_cache(maxsize=1024)
def _first_sentence(text: str) -> str:
    found = _SENTENCE.match(" ".join(text.split("\n\n")[0].split()))
    return found[0] if found else ""


def _meaning(relation: Declaration, values: Sequence[Value | None], describe: Describe) -> str:
    """The first sentence of the relation's doc, with values in place of the columns that it names."""
    shown = {
        column.name: str(value) or '""'
        for column, value in zip(relation.columns, values, strict=True)
        if value is not None
    }
    shown.update({name: _quoted(text) for name, text in _descriptions(relation, values, describe).items()})
    return re.sub(r"`(\w+)`", lambda name: shown.get(name[1], name[0]), first_sentence(relation))


class _Tree:
    """Says what each node shows, remembering what has been shown already."""

    def __init__(self, describe: Describe, full: bool) -> None:
        self.describe = describe
        self.full = full
        self.proved: set[Proof] = set()
        self.described: set[tuple[str, Value | None]] = set()
        self.on_chain: set[Proof] = set()
        self.folds: dict[Proof, _Fold] = {}

    def expand(self, node: _Node) -> tuple[list[str], list[_Node]]:
        """The lines of a node, and the nodes under it."""
        if isinstance(node, Proof):
            return self.proof(node)
        if isinstance(node, WhyNot):
            return self.why_not(node)
        if isinstance(node, Condition):
            values = ", ".join(f"{name} = {quote(value)}" for name, value in node.binding.items())
            return [node.text + (f"  with {values}" if values else "")], list(node.premises)
        if isinstance(node, Attempt):
            steps = _children(node)[:-1]
            return [f"rule {_place(node.rule.location)}"], [*steps, _Failure(node.failure)]
        if isinstance(node, _Fold):
            return [f"… {counted(node.steps, 'more step')} of {', '.join(node.relations)}"], [node.resume]
        if isinstance(node, _Lemma):
            return self.statement(node.proof), []
        if isinstance(node, _Failure):
            (title, *notes), children = self.expand(node.cause)
            lead = "fails, as this holds: " if isinstance(node.cause, Proof) else "fails: "
            return [lead + title, *notes], children
        lead = "no " if isinstance(node, Absence) else "found "
        return [lead + spell_row(node.relation, node.values), *self.legend(node.relation, node.values)], []

    def proof(self, proof: Proof) -> tuple[list[str], list[_Node]]:
        title = spell_row(proof.relation, proof.values)
        if proof.premises and proof in self.proved:
            return [f"{title}  [proved above]"], []
        self.proved.add(proof)
        lines = self.statement(proof)
        if self.full:
            return lines, list(proof.premises)
        if proof not in self.on_chain:
            self.fold(proof)
        previous, is_brief = _previous(proof), self.is_brief(proof)
        premises: list[_Node] = []
        for premise in proof.premises:
            if premise is previous:
                premises.append(self.folds.get(proof, premise))
            elif self.is_structure(premise, is_brief) and _is_shipped(proof):
                continue
            elif is_brief and previous and isinstance(premise, Proof) and not premise.recursion:
                premises.append(_Lemma(premise))
            else:
                premises.append(premise)
        return lines, premises

    def statement(self, proof: Proof) -> list[str]:
        title = spell_row(proof.relation, proof.values)
        if proof.location is None:
            return [title, *self.legend(proof.relation, proof.values)]
        meaning = _meaning(proof.relation, proof.values, self.describe)
        notes = [meaning, proof.source and f"source: {proof.source}"]
        lines = [f"{title}  [{proof.kind} {_place(proof.location)}]", *filter(None, notes)]
        return lines + self.legend(proof.relation, proof.values, meaning)

    def is_brief(self, proof: Proof) -> bool:
        """Whether its sentence quotes the text that it is about, so that a reader can see the rest."""
        return _is_shipped(proof) and bool(proof.relation.doc.text) and self.is_described(proof)

    def is_described(self, proof: Proof) -> bool:
        return bool(_descriptions(proof.relation, proof.values, self.describe))

    def is_structure(self, premise: Proof | Absence | Condition, is_brief: bool) -> bool:
        if isinstance(premise, Proof):
            return is_brief and not premise.location and self.is_described(premise)
        return is_brief and isinstance(premise, Condition) and not premise.premises

    def fold(self, start: Proof) -> None:
        chain = [start]
        while (previous := _previous(chain[-1])) and previous not in self.proved:
            chain.append(previous)
        last = 1 if self.is_brief(start) else _CHAIN_ENDS
        self.on_chain.update(chain[:_CHAIN_ENDS], chain[-last:])
        if len(hidden := chain[_CHAIN_ENDS:-last]) >= last:
            relations = tuple(dict.fromkeys(as_written(step.relation.name) for step in hidden))
            self.folds[chain[_CHAIN_ENDS - 1]] = _Fold(relations, len(hidden), chain[-last])

    def why_not(self, answer: WhyNot) -> tuple[list[str], list[_Node]]:
        lines = [f"{spell_row(answer.relation, answer.values)} does not hold"]
        if answer.reason:
            lines[0] += f"  [{answer.reason}]"
        elif answer.attempts == []:
            relation = answer.relation
            if relation.is_input:
                lines[0] += f"  [not in table {relation.table}]" if relation.table else ""
            elif relation.keep and answer.near:
                lines[0] += f"  [only the {relation.keep[0].best} is kept]"
            else:
                lines[0] += "  [no rule or fact gives it]"
        lines += self.legend(answer.relation, answer.values)
        lines += [f"there is {spell_row(answer.relation, row)}" for row in answer.near]
        return lines, _children(answer)

    def legend(self, relation: Declaration, values: Sequence[Value | None], said: str = "") -> list[str]:
        """What each value stands for, where it first appears."""
        lines = []
        descriptions = _descriptions(relation, values, self.describe)
        for column, value in zip(relation.columns, values, strict=True):
            if (text := descriptions.get(column.name)) and (column.type, value) not in self.described:
                self.described.add((column.type, value))
                if _quoted(text) not in said:
                    lines.append(f"{value} is {_quoted(text)}")
        return lines


def _is_shipped(proof: Proof) -> bool:
    return bool(proof.rule and proof.rule.source.is_shipped)


def _previous(proof: Proof) -> Proof | None:
    """The premise that the recursion reached last."""
    steps = [
        each for each in proof.premises if isinstance(each, Proof) and each.relation.name in proof.recursion
    ]
    return max(steps, key=lambda step: step.round, default=None)

"""The reference of relations, from the doc comments in rule files."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from analyzer.datalog import Declaration, Program
from analyzer.datalog.language.syntax import as_written

if TYPE_CHECKING:
    from analyzer.authoring.workspace import RuleSet

_INTRODUCTION = """\
# Relations

`analyze rules doc` builds this page from the comments in the rule files. An *input* is supplied by the tool
or by a table; the others are derived by rules. `analyze rules test` runs the examples.
`analyze rules list --all` also names the helper relations, which can change between releases.
"""
_TITLES = {
    "isa": "Instruction sets",
    "checks": "Kernels and checks",
    "expr": "Expressions",
    "diff": "Differences between instruction sets",
    "compat": "With --compat",
    "xml": "With --isa-xml",
}
_TAG_TITLES = {"holds": "Holds", "fails": "Fails", "source": "Source"}
_SENTENCE_END = re.compile(r"(?<=\.)(?<!e\.g\.)(?<!i\.e\.)\s")


def is_listed(declaration: Declaration) -> bool:
    """Whether it is public, or the user's own."""
    return declaration.is_output or not declaration.location.file.startswith(("rules/", "facts/"))


def signature(declaration: Declaration, types: bool = True) -> str:
    if types:
        return str(declaration)
    return f"{as_written(declaration.name)}({', '.join(column.name for column in declaration.columns)})"


def summary(declaration: Declaration) -> str:
    return _SENTENCE_END.split(" ".join(declaration.doc.text.split()))[0].replace("`", "")


def listing(declarations: Iterable[Declaration]) -> str:
    ordered = sorted(declarations, key=lambda each: each.name)
    return "\n".join(f"{signature(each, False):<43} {summary(each)}".rstrip() for each in ordered)


def entry(program: Program, declaration: Declaration) -> str:
    """One relation as plain text, with its rules."""
    tags = [f"@{tag.name} {tag.value}" for tag in declaration.doc.tags]
    notes = "\n".join(filter(None, [declaration.doc.text, *tags, _origin(declaration)]))
    rules = dict.fromkeys(clause.rule.text for clause in program.clauses(declaration.name))
    heading = f"{declaration}  [{declaration.location._replace(column=0)}]"
    return "\n".join(filter(None, [heading, textwrap.indent(notes, "    "), *rules]))


def markdown(rule_sets: Iterable[RuleSet], everything: bool = False) -> str:
    return "\n".join(
        [_INTRODUCTION, *(line for each in rule_sets for line in _part(each, everything))]
    ).rstrip()


def _part(rule_set: RuleSet, everything: bool) -> Iterator[str]:
    by_file: dict[str, list[Declaration]] = {}
    for declaration in rule_set.declarations():
        if everything or is_listed(declaration):
            by_file.setdefault(declaration.location.file, []).append(declaration)
    if by_file:
        yield f"## {_TITLES[rule_set.kind]}\n"
    for file, declarations in by_file.items():
        yield f"### {_prose(file)}\n"
        if text := rule_set.program.docs[file].text:
            yield f"{_prose(text)}\n"
        yield "| Relation | Meaning |\n|---|---|"
        yield from (f"| {_code(str(each))} | {_cell(each)} |" for each in declarations)
        yield ""


def _cell(declaration: Declaration) -> str:
    origin = _origin(declaration)
    parts = [" ".join(filter(None, [_prose(declaration.doc.text), origin and f"*{_prose(origin)}*"]))]
    for name, title in _TAG_TITLES.items():
        spell = _prose if name == "source" else _code
        if values := [spell(tag.value) for tag in declaration.doc.tagged(name)]:
            parts.append(f"{title}: {', '.join(values)}")
    return "<br>".join(filter(None, parts))


def _origin(declaration: Declaration) -> str:
    if declaration.table:
        return f"Input, from the table {declaration.table}."
    return "Input." if declaration.is_input else ""


def _prose(text: str) -> str:
    """Text on one line, in which only `code` keeps a meaning for Markdown."""
    pieces = re.split(r"`([^`]+)`", " ".join(text.split()))
    return "".join(
        _code(piece) if index % 2 else re.sub(r"[\\|<>\[\]`*&]", r"\\\g<0>", piece)
        for index, piece in enumerate(pieces)
    )


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").replace("|", r"\|").split()) + "`"

"""The reference: relations from the doc comments in rule files, and checks from their help pages."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

from analyzer.datalog import Declaration, Program
from analyzer.datalog.language.syntax import Constant, as_written
from analyzer.support.defaults import SEVERITIES

if TYPE_CHECKING:
    from analyzer.authoring.workspace import RuleSet, Workspace

_INTRODUCTION = """\
# Relations

`analyze rules doc` builds this page from the comments in the rule files. An *input* is supplied by the tool
or by a table; the others are derived by rules. `analyze rules test` runs the examples.
`analyze rules list --all` also names the helper relations, which can change between releases.
"""
_CHECKS = """\
# Checks

`analyze rules doc` builds this page from the help page beside each check's rules.
Notes are shown only with `--notes`.
"""
_SANITIZER = """\
# The sanitizer's checks

`analyze rules doc` builds this page from the help page beside the rules of each check of `run --sanitize`.
"""
_TITLES = {
    "isa": "Instruction sets",
    "checks": "Kernels and checks",
    "sanitizer": "Sanitized runs",
    "tuning": "Statistics and profiles",
    "expr": "Expressions",
    "diff": "Differences between instruction sets",
    "compat": "With --compat",
    "xml": "With --isa-xml",
    "repair": "Mending a file",
    "compare": "Comparing kernels",
}
_TAG_TITLES = {"holds": "Holds", "fails": "Fails", "source": "Source"}
_SENTENCE_END = re.compile(r"(?<=\.)(?<!e\.g\.)(?<!i\.e\.)\s")


def is_listed(declaration: Declaration) -> bool:
    """Whether it is public, or the user's own."""
    return declaration.is_output or not declaration.location.file.startswith(("rules/", "facts/"))


def signature(declaration: Declaration) -> str:
    """Without the columns' types."""
    return f"{as_written(declaration.name)}({', '.join(column.name for column in declaration.columns)})"


def summary(declaration: Declaration) -> str:
    return _SENTENCE_END.split(" ".join(declaration.doc.text.split()))[0].replace("`", "")


def listing(declarations: Iterable[Declaration]) -> str:
    ordered = sorted(declarations, key=lambda each: each.name)
    return "\n".join(f"{signature(each):<43} {summary(each)}".rstrip() for each in ordered)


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


def checks_markdown(workspace: Workspace, kind: str = "checks") -> str:
    """Each check that the workspace's files of a kind describe, with its help page; then their cut-offs."""
    from analyzer.check.help_pages import help_pages

    rules = [rule for each in workspace.rule_sets if each.kind == kind for rule in each.rules()]
    facts = [
        [str(term.value) for term in rule.head.arguments if isinstance(term, Constant)]
        for rule in rules
        if rule.head.relation == "check"
    ]
    checks = [
        fact for severity in SEVERITIES for fact in sorted(facts) if len(fact) == 3 and fact[1] == severity
    ]
    if not checks:
        return ""
    for_runs = kind == "sanitizer"
    pages = help_pages(
        [id for id, _, _ in checks], workspace.knowledge, workspace.loose_files(kind), for_runs
    )
    lines = [_SANITIZER if for_runs else _CHECKS, "| Check | Severity | Finds |\n|---|---|---|"]
    lines += [
        f"| [{_code(id)}](#{quote(id.lower())}) | {severity} | {_prose(finds)} |"
        for id, severity, finds in checks
    ]
    for id, _, finds in checks:
        page = re.sub(r"(?m)^## ", "### ", pages.get(id, ""))
        lines.append(f"\n## {_prose(id)}\n\n{_prose(finds)}.\n\n{page}".rstrip())
    if not for_runs and any(rule.source.is_shipped for rule in rules):
        lines.append("\n## Cut-offs\n\nAn overlay's `cutoffs.tsv` can set other values.\n")
        lines.append("| Name | Value | What it limits, and why |\n|---|---|---|")
        rows = workspace.knowledge.table("cutoffs", ("name", "value", "reason"))
        lines += [
            f"| {_code(row['name'])} | {_prose(row['value'])} | {_prose(row['reason'])} |" for row in rows
        ]
    return "\n".join(lines)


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

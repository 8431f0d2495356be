"""The repairs of findings, as edits to the user's text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lsprotocol import types

from analyzer.check.findings import Finding
from analyzer.check.run import Outcome
from analyzer.editor.language import Language


def quick_fixes(
    language: Language, outcome: Outcome, shown: Sequence[tuple[Finding, types.Diagnostic]]
) -> list[types.CodeAction]:
    if outcome.analysis.facts.module.is_disassembled:
        return []
    return [
        types.CodeAction(
            finding.fix[:1].upper() + finding.fix[1:],
            types.CodeActionKind.QuickFix,
            [diagnostic],
            is_preferred=True,
            edit=types.WorkspaceEdit({language.project.uri(language.path): edits}),
        )
        for finding, diagnostic in shown
        if (edits := list(_insertion(language, finding)))
    ]


def _insertion(language: Language, finding: Finding) -> Iterator[types.TextEdit]:
    """After the line's labels, so that a jump meets it too."""
    place = (finding.expansion or (finding.location,))[-1]
    if finding.repair and language.is_here(place):
        start, _ = language.span(language.path, place, "")
        indent = re.sub(r"\S", " ", language.text.before(start))
        yield types.TextEdit(
            language.text.range(start, start), "".join(f"{each}\n{indent}" for each in finding.repair)
        )

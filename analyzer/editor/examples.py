"""The outcomes of a file's examples, as diagnostics."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from analyzer.editor.language import ERROR, Examples, Language
from analyzer.errors import InputError
from analyzer.report import proofs

if TYPE_CHECKING:
    from analyzer.authoring.examples import Outcome


def examples_in(language: Language, outcomes: Iterable[Outcome]) -> Examples:
    here = [each for each in outcomes if language.is_here(each.location)]
    failures = []
    for each in (each for each in here if each.failure):
        why = proofs.render(each.why, each.describe) if each.why else ""
        failures.append(language.diagnostic(InputError(each.text, each.location._replace(column=0)), ERROR))
        failures[-1].message, failures[-1].code = f"{each.text}: {each.failure}\n{why}".rstrip(), "example"
    return Examples(len(here) - len(failures), failures)

"""The help page of each check: `ID.md`, beside the rules that report ID."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from analyzer.isa.rule_files import check_rule_files, sanitizer_rule_files
from analyzer.knowledge.folders import Knowledge
from analyzer.support.files import PathLike, read_text


def documented_ids(knowledge: Knowledge) -> set[str]:
    """Those of the checks and of the sanitizer, learnt without loading the rules of either."""
    return {path.stem for kind in ("checks", "sanitizer") for path in knowledge.files(f"rules/{kind}/*/*.md")}


def help_pages(
    ids: Iterable[str], knowledge: Knowledge, rules: Iterable[PathLike] = (), for_runs: bool = False
) -> dict[str, str]:
    """The Markdown of those that have one. A user's page comes before the shipped one."""
    shipped = (sanitizer_rule_files if for_runs else check_rule_files)(knowledge)
    folders = dict.fromkeys(Path(file).parent for file in (*shipped, *rules))
    paths = {path.stem: path for folder in folders for path in folder.glob("*.md")}
    return {id: read_text(paths[id]).strip() for id in ids if id in paths}

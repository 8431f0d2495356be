"""The help page of each check: `ID.md`, beside the rules that report ID."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from analyzer.isa.rule_files import check_rule_files
from analyzer.knowledge.folders import Knowledge
from analyzer.support.files import PathLike, read_text


def help_pages(ids: Iterable[str], knowledge: Knowledge, rules: Iterable[PathLike] = ()) -> dict[str, str]:
    """The Markdown of those that have one. A user's page comes before the shipped one."""
    folders = dict.fromkeys(Path(file).parent for file in (*check_rule_files(knowledge), *rules))
    paths = {path.stem: path for folder in folders for path in folder.glob("*.md")}
    return {id: read_text(paths[id]).strip() for id in ids if id in paths}

"""All that a result depends on besides its file: the tool, the options, and the user's rules and tables."""

from __future__ import annotations

import os
from functools import cache
from importlib import util
from pathlib import Path
from typing import Any

from analyzer.asm.binary.disassembler import find_disassembler
from analyzer.check import CheckOptions
from analyzer.datalog.language.program import with_includes
from analyzer.errors import InputError
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import Knowledge, display_path, open_knowledge
from analyzer.knowledge.overlays import visible_files
from analyzer.support.cache import code_digest, digest
from analyzer.support.files import read_bytes


@cache
def tool_digest() -> str:
    """The same wherever the same release is installed."""
    knowledge = Knowledge()
    rules = [*knowledge.files("rules/**/*.dl"), *knowledge.files("facts/*.dl")]
    tinygrad = util.find_spec("tinygrad")
    releases = (
        Path(tinygrad.origin).parents[1].glob("tinygrad-*-info") if tinygrad and tinygrad.origin else ()
    )
    return digest(
        code_digest("asm", "batch", "check", "datalog", "flow", "isa", "machine", "terms", "trees", "tuning"),
        knowledge.facts_digest,
        *(part for path in rules for part in (display_path(path), read_bytes(path))),
        *sorted(path.name for path in releases),
    )


def disassembler_identity() -> str:
    try:
        status = Path(find_disassembler()).stat()
    except (InputError, OSError):
        return "none"
    return f"{status.st_size} {int(status.st_mtime)}"


class Settings:
    def __init__(self, options: CheckOptions) -> None:
        knowledge = open_knowledge(options.overlays)
        if options.isa:
            find_target(options.isa, knowledge)
        self.options: dict[str, Any] = options._asdict() | {
            "rules": [str(Path(path)) for path in options.rules],
            "overlays": [str(path) for path in knowledge.overlays],
            "include": [os.fspath(path) for path in options.include],
            "define": {name: str(value) for name, value in options.define.items()},
            "semantics": options.semantics and str(Path(options.semantics)),
        }
        # What each path among the options holds: a file under the name "", or an overlay's files.
        rules = map(str, with_includes(self.options["rules"], knowledge.overlays))
        named = filter(None, [*rules, self.options["semantics"]])
        self.contents = {path: {"": read_bytes(path)} for path in named}
        for root in knowledge.overlays:
            paths = [path for top in ("rules", "facts") for path in visible_files(root / top)]
            self.contents[str(root)] = {path.relative_to(root).as_posix(): read_bytes(path) for path in paths}
        parts = [part for files in self.contents.values() for pair in files.items() for part in pair]
        self.digest = digest(tool_digest(), repr(self.options), *parts)
        self._stamps = self._stamp()

    def is_current(self) -> bool:
        """Workers read rules from the disk, so results are not kept once one has been edited."""
        return self._stamp() == self._stamps

    def _stamp(self) -> list[object]:
        return [stamp(Path(root, name)) for root, files in self.contents.items() for name in files]


def stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns

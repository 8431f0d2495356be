"""The files around an open one: its project's settings and overlays, and what the editor has not saved."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from analyzer.editor.settings import Settings
from analyzer.editor.text import Text
from analyzer.errors import InputError
from analyzer.knowledge.folders import SHIPPED, Knowledge, is_shipped, open_knowledge
from analyzer.support import files

_SHIPPED_TOPS = ("rules", "facts")


class Document(NamedTuple):
    uri: str
    path: str  # Real. That of a text which was never saved is made up.
    language: str
    raw: str
    version: int | None = None


class Snapshot(NamedTuple):
    """All that an answer depends on, besides the disk."""

    documents: Mapping[str, Document]  # By path.
    settings: Settings
    folders: Sequence[str]  # Those that are open in the editor.
    encoding: str


class Project:
    """Making one enters its folder, so that the tool finds there what it would from a shell."""

    def __init__(self, snapshot: Snapshot, path: str) -> None:
        self.snapshot, self.settings, self.path = snapshot, snapshot.settings, path
        self._texts: dict[str, Text] = {}
        files.UNSAVED.clear()
        files.UNSAVED.update(
            {path: each.raw.encode(errors="replace") for path, each in snapshot.documents.items()}
        )
        parents = Path(path).parents
        opened = [each for each in parents if str(each) in snapshot.folders]
        for folder in (*filter(_has_settings, parents), *opened, *parents):
            with contextlib.suppress(OSError):
                os.chdir(folder)
                break

    @cached_property
    def knowledge(self) -> Knowledge:
        """With the overlays of the project, and the one that this file seems to be part of."""
        knowledge = open_knowledge(self.settings.overlays)
        if self.overlay and not any(map(self.lies_in, knowledge.overlays)):
            with contextlib.suppress(InputError):  # Any project may have folders of these names.
                return open_knowledge([*self.settings.overlays, self.overlay])
        return knowledge

    @cached_property
    def overlay(self) -> Path | None:
        """The folder whose `rules/` or `facts/` holds this file."""
        tops = (each for each in Path(self.path).parents if each.name in _SHIPPED_TOPS)
        return None if is_shipped(Path(self.path)) else next((each.parent for each in tops), None)

    def lies_in(self, folder: Path) -> bool:
        return Path(self.path).is_relative_to(os.path.realpath(folder))

    def path_of(self, name: str) -> str:
        """The file that a location names."""
        is_ours = name.partition("/")[0] in _SHIPPED_TOPS and os.path.isfile(SHIPPED / name)  # noqa: PTH113
        return os.path.realpath(SHIPPED / name if is_ours else name)

    def text(self, path: str) -> Text:
        if path not in self._texts:
            raw = ""
            if path in self.snapshot.documents:
                raw = self.snapshot.documents[path].raw
            elif os.path.isfile(path):  # noqa: PTH113 - Path's raises on a name that is too long.
                with contextlib.suppress(InputError):
                    raw = files.read_text(path, errors="replace")
            self._texts[path] = Text(raw, self.snapshot.encoding)
        return self._texts[path]

    def uri(self, path: str) -> str:
        return self.snapshot.documents[path].uri if path in self.snapshot.documents else Path(path).as_uri()

    def location(self, path: str, start: int, end: int) -> types.Location:
        return types.Location(self.uri(path), self.text(path).range(start, end))

    @contextlib.contextmanager
    def supposing(self, contents: Mapping[str, str]) -> Iterator[Project]:
        """The project as it would be with these texts."""
        language = self.snapshot.documents[self.path].language
        changed = {path: Document(self.uri(path), path, language, text) for path, text in contents.items()}
        try:
            yield Project(self.snapshot._replace(documents={**self.snapshot.documents, **changed}), self.path)
        finally:
            Project(self.snapshot, self.path)

    def neighbours(self, suffixes: Sequence[str]) -> list[str]:
        """The files that may include this one: open ones, and those in its folder or the next one up."""
        found = dict.fromkeys(self.snapshot.documents)
        for folder in Path(self.path).parents[:2]:
            with contextlib.suppress(OSError):
                found.update(dict.fromkeys(map(str, sorted(folder.iterdir()))))
        name = Path(self.path).name
        others = (each for each in found if each.endswith(tuple(suffixes)) and each != self.path)
        return [each for each in others if f'{name}"' in self.text(each).content]


def _has_settings(folder: Path) -> bool:
    try:
        return bool(re.search(r"isa[-_]analy", files.read_text(folder / "pyproject.toml", errors="replace")))
    except InputError:
        return False

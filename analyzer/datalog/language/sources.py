"""Reads rule files, and those that they include."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from analyzer.datalog.language.parser import parse_file
from analyzer.datalog.language.syntax import Source
from analyzer.errors import InputError, LimitError
from analyzer.knowledge.folders import display_path, is_shipped
from analyzer.support.files import UNSAVED, PathLike, read_text, real_path

MAX_INCLUDED_FILES = 1000


@lru_cache(maxsize=512)
def _shipped(path: Path, limit: int, _unsaved: bytes | None) -> tuple[str, Path]:
    """Most are part of several programs."""
    return read_text(path, limit), path.resolve()


class Reader:
    """No file is read twice, nor any of `resolved`, to which each is added. Mistakes go to `errors`."""

    def __init__(
        self, resolved: set[Path], errors: list[InputError], overlays: Sequence[Path], limit: int
    ) -> None:
        self._resolved, self._errors, self._overlays, self._limit = resolved, errors, overlays, limit

    def files(self, paths: Iterable[PathLike]) -> list[Source]:
        named = [(path, source) for path in map(Path, paths) if (source := self._read(path))]
        return [each for path, source in named for each in self.including(source, path.parent)]

    def including(self, source: Source, folder: Path = Path()) -> Iterator[Source]:
        """A text that lies in `folder`, and all that it includes."""
        pending = [(source, folder)]
        for each, place in pending:
            yield each
            if each.is_shipped or "include" not in each.text:
                continue
            for name, at, _ in parse_file(each, []).includes:
                try:
                    path = self._find(str(name), place, folder)
                    if len(pending) > MAX_INCLUDED_FILES:
                        raise LimitError(f"the includes pass the limit of {MAX_INCLUDED_FILES:,} files")
                except InputError as error:
                    self._errors.append(each.error(error.cause, at, type(error)))
                    continue
                if included := self._read(path):
                    pending.append((included, path.parent))

    def _read(self, path: Path) -> Source | None:
        try:
            if is_shipped(path):
                text, place = _shipped(path, self._limit, UNSAVED.get(str(path)))
            else:
                text, place = read_text(path, self._limit), path.resolve()
        except InputError as error:
            self._errors.append(error)
            return None
        if place in self._resolved:
            return None
        self._resolved.add(place)
        return Source(display_path(path), text, is_shipped(path))

    def _find(self, name: str, beside: Path, first: Path) -> Path:
        """Beside the file that names it, or else beside the `first` file, which the user named."""
        home = real_path(first)
        around = [each for each in map(real_path, (Path(), *self._overlays)) if home.is_relative_to(each)]
        own = [each for each in (home, *around) if each.parent != each]
        for path in (Path(os.path.normpath(folder / name)) for folder in (beside, first)):
            if not any(real_path(path).is_relative_to(folder) for folder in own):
                raise InputError(
                    f"cannot include {name!r}: it lies outside the rule file's folder, "
                    "and outside the overlay or working folder that holds that"
                )
            if os.path.isfile(path):  # noqa: PTH113 - Path's raises on a name that is too long.
                return path
        raise InputError(f"cannot include {name[:200]!r}: there is no such file beside this one")

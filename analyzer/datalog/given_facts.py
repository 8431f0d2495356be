"""The files and folders of `--facts`, matched with a program's input relations."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from analyzer.datalog.explain.proof import Proof
from analyzer.datalog.fact_files import read_rows
from analyzer.datalog.language.program import Program
from analyzer.datalog.language.syntax import FactFile, Row, as_written
from analyzer.errors import InputError, Location, did_you_mean
from analyzer.support.cache import digest
from analyzer.support.files import read_text

SUFFIXES = (".facts", ".csv")


class GivenFacts:
    """`files` has those of each relation. One in a folder that serves none is an error, or `unread`."""

    def __init__(self, program: Program, paths: Sequence[Path], allow_unread: bool = False) -> None:
        self._program = program
        self.files: dict[str, dict[FactFile, Path]] = {}
        self.unread: list[InputError] = []
        wants_files = any(each.files for each in program.relations.values())
        for given in paths:
            named = self._take_named(given)
            for path in (
                each for each in _files_in(given, bool(named) or not wants_files) if each not in named
            ):
                try:
                    self._take(path)
                except InputError as error:
                    if path == given or not allow_unread:
                        raise
                    self.unread.append(error)
        for name, files in self.files.items():
            for file in program.relations[name].files:
                if file not in files:
                    cause = (
                        f"--facts has no file {file.name or f'{as_written(name)}.facts'} for this relation"
                    )
                    raise InputError(cause, program.relations[name].location)
        self._texts = {path: read_text(path) for files in self.files.values() for path in files.values()}

    def path(self, relation: str) -> Path:
        return next(iter(self.files[relation].values()))

    def digest(self, relation: str) -> str:
        """Of all that its rows depend on."""
        declaration, files = self._program.relations[relation], self.files[relation]
        parts = (
            part for file, path in files.items() for part in (repr(file), path.suffix, self._texts[path])
        )
        return digest(str(declaration), *self._program.base_types(relation), *parts)

    def rows(self, relation: str) -> dict[Row, tuple[Path, int]]:
        """Each with the file and line that give it."""
        declaration, bases = self._program.relations[relation], self._program.base_types(relation)
        return {
            row: (path, line)
            for file, path in self.files[relation].items()
            for row, line in read_rows(
                self._texts[path], str(path), declaration, bases, self._program, file
            ).items()
        }

    def _take_named(self, given: Path) -> set[Path]:
        """The files that an `.input` asks for by name."""
        taken = set()
        for name, declaration in self._program.relations.items():
            for file in (each for each in declaration.files if each.name):
                path = given if given.name == Path(file.name).name else given / file.name
                if os.path.isfile(path):  # noqa: PTH113 - Path's raises on a name that is too long.
                    self._give(name, file, path)
                    taken.add(path)
        return taken

    def _take(self, path: Path) -> None:
        relations, name = self._program.visible, path.stem
        inputs = [known for known, each in relations.items() if each.is_input and not each.table]
        if path.suffix.lower() not in SUFFIXES:
            cause = "a fact file is named RELATION.facts (tabs, no header) or RELATION.csv (with a header)"
        elif name in inputs and (unnamed := [each for each in relations[name].files if not each.name]):
            for file in unnamed:
                self._give(relations[name].name, file, path)
            return
        elif name in inputs:
            cause = f"the .input of {name} asks for {relations[name].files[0].name}"
        elif name in relations:
            how = "comes from a table" if relations[name].table else "is derived by rules"
            cause = f"{name} {how}, so a fact file cannot give it; an overlay can add to it"
        else:
            hint = did_you_mean(name, inputs) or "; declare it, with .decl and .input, in a --rules file"
            cause = f"there is no input relation {name}{hint}"
        raise InputError(cause, Location(str(path)))

    def _give(self, relation: str, file: FactFile, path: Path) -> None:
        if (earlier := self.files.setdefault(relation, {}).setdefault(file, path)) != path:
            raise InputError(
                f"{earlier} already gives the rows of {as_written(relation)}", Location(str(path))
            )


def cite(step: Proof, place: tuple[Path, int]) -> None:
    step.kind, step.location = "input", Location(str(place[0]), place[1])


def _files_in(given: Path, may_be_empty: bool) -> list[Path]:
    """A `.facts` file comes before the `.csv` of its name, which Soufflé may have written."""
    place = Location(str(given))
    try:
        files = sorted(given.glob("[!.]*")) if given.is_dir() else [given]
        files = [path for path in files if path == given or path.suffix.lower() in (*SUFFIXES, ".tsv")]
        given.stat()
    except (OSError, ValueError):
        raise InputError("there is no such file or folder", place) from None
    if not files and not may_be_empty:
        raise InputError("the folder has no NAME.facts or NAME.csv files", place)
    return sorted(files, key=lambda path: path.suffix.lower() != ".facts")

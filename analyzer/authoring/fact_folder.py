"""Writes an instruction set's relations to a folder, whole or not at all."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from analyzer.datalog import Program
from analyzer.datalog.fact_files import write_csv, write_facts
from analyzer.datalog.language.syntax import MARK, Column, TypeDeclaration, as_written, quote
from analyzer.errors import InputError, Location
from analyzer.isa.imported import DECLARATIONS, DERIVED, FORMAT, FORMAT_VERSION, MANIFEST, read_manifest
from analyzer.isa.instruction_set import Isa
from analyzer.support.cache import digest
from analyzer.support.files import read_bytes, real_path, trying_to


def export_facts(isa: Isa, folder: Path, relations: Sequence[str] = (), format: str = "facts") -> list[str]:
    """Write these relations, or every input and public one, and give their names."""
    _refuse_to_lose(folder)
    isa = isa.knowing(relations)
    program = isa.database.program
    relations = list(map(program.key, relations))
    isa.require(*relations)
    names = [program.declaration(name).name for name in dict.fromkeys(relations)] or _default_names(isa)
    files = {DECLARATIONS: _declarations(program, names)}
    for name in names:
        declaration, rows = program.relations[name], isa.database.rows(name)
        stem = as_written(name) if name in isa.inputs else f"{DERIVED}/{_flat(name)}"
        if format == "csv" and declaration.columns:
            files[f"{stem}.csv"] = write_csv(declaration, rows)
        else:
            files[f"{stem}.facts"] = write_facts(rows)
    contents = {name: text.encode(errors="replace") for name, text in files.items()}
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "isa": isa.name if isa.has_forms else None,
        "compat": isa.compat,
        "files": {name: digest(content) for name, content in contents.items()},
    }
    with trying_to("write the folder", folder):
        _replace(real_path(folder), {**contents, MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode()})
    return list(map(as_written, names))


def _default_names(isa: Isa) -> list[str]:
    program = isa.database.program
    return [
        name
        for name, declaration in program.relations.items()
        if name not in program.shadows.relations
        if name in isa.inputs
        or (
            declaration.is_output
            and program.strata[name].inputs <= isa.inputs.keys()
            and not isa.unavailable(name)
        )
    ]


def _declarations(program: Program, names: Sequence[str]) -> str:
    def lines() -> Iterator[str]:
        yield ".version 1\n"
        yield from (f".type {_type_name(each.name)} {_meaning(each)}" for each in program.types.values())
        for declaration in (program.relations[name] for name in names):
            doc = f"/** {' '.join(declaration.doc.text.split())} */\n" if declaration.doc.text else ""
            name = _flat(declaration.name)
            yield f"\n{doc}.decl {name}({_columns(declaration.columns)})\n.input {name}"

    return "\n".join(lines()) + "\n"


def _meaning(type: TypeDeclaration) -> str:
    forms = [
        *map(quote, type.values),
        *map(_type_name, type.members),
        *(
            f"{_flat(tag)} {{{_columns(each)}}}" if tag else f"[{_columns(each)}]"
            for tag, each in type.branches
        ),
    ]
    return f"= {' | '.join(forms)}" if forms else f"<: {_type_name(type.parent)}"


def _columns(columns: Sequence[Column]) -> str:
    return ", ".join(f"{each.name}: {_type_name(each.type)}" for each in columns)


def _flat(name: str) -> str:
    """Only a component can declare a name with a dot."""
    return as_written(name).replace(".", "_")


def _type_name(type: str) -> str:
    return _flat(type.replace(MARK, "_own"))  # The type that it shadows is in the file too.


def _refuse_to_lose(folder: Path) -> None:
    """Only an empty folder, or an earlier export that nobody has changed, may be replaced."""
    place = Location(str(folder))
    with trying_to("write the folder", folder):
        if not folder.exists():
            return
        if not folder.is_dir():
            raise InputError("this is a file; name a new or empty folder", place)
        if Path.cwd().is_relative_to(folder.resolve()):
            raise InputError("the export would replace the working folder; name a folder inside it", place)
        written = read_manifest(folder).get("files", {})
        for path in folder.rglob("*"):
            name = path.relative_to(folder).as_posix()
            is_ours = name == MANIFEST or (name == DERIVED and path.is_dir())
            if not is_ours and (name not in written or written[name] != digest(read_bytes(path))):
                what = "has changed since the last export" if name in written else "is not from an export"
                raise InputError(f"{name} {what}, and would be lost; name a new or empty folder", place)


def _replace(folder: Path, contents: dict[str, bytes]) -> None:
    draft, old = (folder.with_name(f".{folder.name}.{os.urandom(6).hex()}.{end}") for end in ("tmp", "old"))
    try:
        for name, content in contents.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if folder.exists():
            draft.chmod(folder.stat().st_mode)
            folder.rename(old)
        draft.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)

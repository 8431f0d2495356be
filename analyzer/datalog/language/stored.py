"""What checking some rule files added to a program, as JSON data for the cache."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from analyzer.datalog.language.scopes import Parts, Shadows
from analyzer.datalog.language.strata import Stratum
from analyzer.datalog.language.syntax import (
    Branch,
    Column,
    Declaration,
    Doc,
    FactFile,
    Kept,
    Tag,
    TypeDeclaration,
)
from analyzer.errors import Location

T = TypeVar("T")


def changes(program: Parts, base: Parts) -> dict[str, Any]:
    def new(now: Mapping[str, T], before: Mapping[str, T]) -> dict[str, T]:
        return {name: value for name, value in now.items() if before.get(name) != value}

    strata = dict.fromkeys(new(program.strata, base.strata).values())
    return {
        "relations": list(new(program.relations, base.relations).values()),
        "types": list(new(program.types, base.types).values()),
        "docs": new(program.docs, base.docs),
        "lineages": new(program.lineages, base.lineages),
        "components": new(program.components, base.components),
        "instances": new(program.instances, base.instances),
        "uses": new(program.uses, base.uses),
        "spans": new(program.spans, base.spans),
        "strata": [[*each[:2], sorted(each.inputs), sorted(each.tables), *each[4:]] for each in strata],
        "shadows": list(map(sorted, program.shadows)),
        "order": list(program.strata),
    }


def restore(program: Parts, data: dict[str, Any]) -> None:
    for name, columns, doc, place, keep, *flags, each, overridable, world, eqrel, choices, files in data[
        "relations"
    ]:
        program.relations[name] = Declaration._make(
            (
                *(name, _columns(columns), _doc(doc), Location._make(place), tuple(map(Kept._make, keep))),
                *(*flags, tuple(each), overridable, world, eqrel, tuple(map(tuple, choices))),
                tuple(FactFile._make((*options, tuple(cells))) for *options, cells in files),
            )
        )
    for name, parent, doc, place, values, members, forms in data["types"]:
        branches = tuple(Branch(tag, _columns(fields)) for tag, fields in forms)
        program.types[name] = TypeDeclaration(
            name, parent, _doc(doc), Location._make(place), tuple(values), tuple(members), branches
        )
        program.branches.update({each.name: name for each in branches if each.name})
    program.components.update(data["components"])
    program.instances.update(data["instances"])
    program.docs.update({name: _doc(doc) for name, doc in data["docs"].items()})
    program.lineages.update({name: tuple(lineage) for name, lineage in data["lineages"].items()})
    program.shadows = Shadows(*map(frozenset, data["shadows"]))
    program.uses.update(data["uses"])
    program.spans.update({name: list(map(tuple, spans)) for name, spans in data["spans"].items()})
    for relations, uses, inputs, tables, *rest in data["strata"]:
        stratum = Stratum(tuple(relations), tuple(uses), frozenset(inputs), frozenset(tables), *rest)
        program.strata.update(dict.fromkeys(relations, stratum))
    program.strata = {name: program.strata[name] for name in data["order"]}


def _columns(data: list[Any]) -> tuple[Column, ...]:
    return tuple(map(Column._make, data))


def _doc(data: list[Any]) -> Doc:
    text, tags = data
    return Doc(text, tuple(Tag(name, value, Location._make(place)) for name, value, place in tags))

"""Adds type declarations to a program, and finds what is wrong with them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from analyzer.datalog.language.scopes import Parts, is_same_type
from analyzer.datalog.language.syntax import BASES, RECORD, TypeDeclaration, as_written
from analyzer.errors import Location, did_you_mean
from analyzer.support.graphs import children_first


def add_types(program: Parts, types: Sequence[TypeDeclaration]) -> Iterator[tuple[str, Location]]:
    """Yields each mistake."""
    for type in types:
        earlier = program.types.setdefault(type.name, type)
        if type.name in BASES:
            yield f"type {type.name} is built in", type.location
        elif not is_same_type(type, program):
            yield f"type {type.name} is already declared at {earlier.location}", type.location

    def unplaced(name: str) -> list[str]:
        return [
            each
            for each in program.types[name].above
            if each in program.types and each not in program.lineages
        ]

    for name in children_first([each.name for each in types], unplaced):
        if name not in program.lineages and (cause := _place(program, program.types[name])):
            yield cause, program.types[name].location
    for type in (each for each in types if program.types[each.name] is each):
        yield from ((cause, type.location) for cause in _add_branches(program, type))


def unknown_type(program: Parts, name: str) -> str:
    if name in program.lineages or name in program.types:
        return ""
    hint = did_you_mean(name, dict.fromkeys(map(as_written, program.lineages)))
    return f"unknown type {name}{hint or '; use symbol, number or a name declared with .type'}"


def _place(program: Parts, type: TypeDeclaration) -> str:
    """Give a type its lineage, or say why it has none. An alias has that of the type which it names."""
    for name in type.above:
        if name not in program.lineages:
            reached = children_first(
                [name], lambda each: program.types[each].above if each in program.types else ()
            )
            return unknown_type(program, name) or f"type {type.name} is defined by itself" * (
                type.name in reached
            )
    above = [program.lineages[name] for name in type.above]
    if len(type.members) == 1:
        program.lineages[type.name] = above[0]
        return ""
    agreed = takewhile(lambda names: len(set(names)) == 1, zip(*above, strict=False))
    shared = tuple(names[0] for names in agreed) if above else (RECORD,)
    if not shared or (type.members and shared[0] == RECORD):
        return f"the members of union {type.name} must all be symbols, or all numbers of one kind"
    program.lineages[type.name] = (*shared, type.name)
    return ""


def _add_branches(program: Parts, type: TypeDeclaration) -> Iterator[str]:
    for name, fields in type.branches:
        if name in program.branches:
            yield f"branch {name} is already declared at {program.types[program.branches[name]].location}"
        elif name:
            program.branches[name] = type.name
        yield from filter(None, (unknown_type(program, each.type) for each in fields))
        if len({each.name for each in fields}) < len(fields):
            yield f"two fields of {name or type.name} have the same name"

"""The tables as a typed Python module that imports only the standard library."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from string import Template

from analyzer.isa.opcodes.catalog import SUFFIXES
from analyzer.report.generated.contents import NOTICE, Contents, Table, identifiers
from analyzer.report.generated.name_tests import Test

_STRING_TESTS = {
    "starts_with": "name.startswith({})",
    "ends_with": "name.endswith({})",
    "contains": "{} in name",
    "equals": "name == {}",
}


def module(contents: Contents, _namespace: str) -> str:
    targets, categories = (identifiers(each, str.upper) for each in (contents.targets, contents.categories))
    classes, properties = (identifiers(each, str.upper) for each in (contents.classes, contents.properties))
    by_name = contents.by_name
    if by_name is None:
        category = ["if found := lookup(name, target):", "    return found.category"]
        tests = [f"_has_class(name, Class.{name}, target)" for name in classes]
    else:
        category = [
            line
            for text, name in zip(contents.categories, categories, strict=True)
            for line in (f"if {_test(by_name['category', text])}:", f"    return CoexecCategory.{name}")
        ]
        tests = [_test(by_name["class", each]) for each in contents.classes]
    entries: dict[str, list[tuple[object, ...]]] = {}
    for name, *rest in contents.entries:
        entries.setdefault(str(name), []).append(tuple(rest))
    names = identifiers((table.name for table in contents.tables), str.lower)
    return Template(Path(__file__).with_name("module.py.in").read_text()).substitute(
        notice=NOTICE,
        targets="\n    ".join(
            f"{name} = {text!a}" for name, text in zip(targets, contents.targets, strict=True)
        ),
        categories="\n    ".join(
            f"{name} = {text!a}" for name, text in zip(categories, contents.categories, strict=True)
        ),
        classes=_flags(classes),
        properties=_flags(properties),
        suffixes=ascii(("", *SUFFIXES)),
        entries="\n    ".join(f"{name!a}: {each!a}," for name, each in entries.items()),
        category="\n    ".join(category),
        predicates="\n\n\n".join(
            f"def is_{name.lower()}(name: str, target: Target | None = None) -> bool:\n    return {test}"
            for name, test in zip(classes, tests, strict=True)
        ),
        relations="".join(
            f"{line}\n"
            for pair in zip(names, contents.tables, strict=True)
            for line in _relation(*pair, targets)
        ),
    )


def _flags(names: list[str]) -> str:
    return "\n    ".join(f"{name} = 1 << {bit}" for bit, name in enumerate(names))


def _test(test: Test) -> str:
    if test.kind in ("all", "any"):
        joined = (" and " if test.kind == "all" else " or ").join(map(_test, test.parts))
        return f"({joined})" if joined else str(test.kind == "all")
    if test.kind == "not":
        return f"not {_test(test.parts[0])}"
    return _STRING_TESTS[test.kind].format(ascii(test.text))


def _relation(name: str, table: Table, targets: list[str]) -> Iterator[str]:
    """The affixes keep a user's names clear of keywords and of the module's own."""
    fields = [f"{each}_" for each in identifiers((column.name for column in table.columns), str.lower)]
    types = ["int" if column.kind.endswith("signed") else "str" for column in table.columns]
    rows = f"ROWS_OF_{name.upper()}"
    yield f"\n\n{rows}: Final[Mapping[Target, frozenset[tuple[{', '.join(types) or '()'}]]]] = {{"
    for target, each in zip(targets, table.rows, strict=True):
        yield f"    Target.{target}: frozenset(["
        yield from (f"        {row!a}," for row in each)
        yield "    ]),"
    yield "}\n\n"
    parameters = [*map(": ".join, zip(fields, types, strict=True)), "target: Target | None = None"]
    yield f"def in_{name}({', '.join(parameters)}) -> bool:"
    for column, field in zip(table.columns, fields, strict=True):
        if column.kind == "instruction":
            yield f"    {field}, target = _respelt({field}, target)"
    yield f"    return ({''.join(f'{each}, ' for each in fields).strip()}) in {rows}[target or _TARGETS[0]]"

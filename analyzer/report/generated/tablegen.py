"""The tables as TableGen records, which need no other file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from analyzer.datalog import Value
from analyzer.errors import InputError
from analyzer.report.generated.contents import NOTICE, Contents, camel, chosen, identifiers

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\t": r"\t", "\n": r"\n"})


def records(contents: Contents, namespace: str) -> str:
    return "".join(f"{line}\n" for line in _lines(contents, camel(namespace.replace("::", "_"))))


def _lines(contents: Contents, prefix: str) -> Iterator[str]:
    yield f"// {NOTICE}"
    yield _class(f"{prefix}Value", {"Name": "string", "Number": "int"})
    lists = {
        "Target": contents.targets,
        "Category": contents.categories,
        "Class": contents.classes,
        "Property": contents.properties,
    }
    defs = {kind: [f"{prefix}{kind}_{name}" for name in identifiers(texts)] for kind, texts in lists.items()}
    for kind, texts in lists.items():
        yield f"\nclass {prefix}{kind}<string name, int number> : {prefix}Value<name, number>;"
        for number, (name, text) in enumerate(zip(defs[kind], texts, strict=True)):
            yield f"def {name} : {prefix}{kind}<{_value(text)}, {number}>;"
    fields = {
        "Name": "string",
        "Mnemonic": "string",
        "Targets": f"list<{prefix}Target>",
        "Category": f"{prefix}Category",
        "Classes": f"list<{prefix}Class>",
        "Properties": f"list<{prefix}Property>",
    }
    yield _class(f"{prefix}Instruction", fields)
    for each in contents.entries:
        targets, classes, properties = (
            f"[{', '.join(chosen(mask, defs[kind]))}]"
            for kind, mask in (
                ("Target", each.targets),
                ("Class", each.classes),
                ("Property", each.properties),
            )
        )
        given = (
            _value(each.name),
            _value(each.mnemonic),
            targets,
            defs["Category"][each.category],
            classes,
            properties,
        )
        yield f"def : {prefix}Instruction<{', '.join(given)}>;"
    for name, table in zip(
        identifiers((each.name for each in contents.tables), camel), contents.tables, strict=True
    ):
        columns = identifiers(column.name for column in table.columns)
        types = ["int" if column.kind.endswith("signed") else "string" for column in table.columns]
        # The underscore keeps a user's names clear of keywords.
        fields = {
            "Target": f"{prefix}Target",
            **{f"{each}_": type for each, type in zip(columns, types, strict=True)},
        }
        yield _class(f"{prefix}RowOf{name}", fields)
        for target, rows in zip(defs["Target"], table.rows, strict=True):
            yield from (f"def : {prefix}RowOf{name}<{_arguments(target, row)}>;" for row in rows)


def _class(name: str, fields: dict[str, str]) -> str:
    parameters = ", ".join(f"{type} a{number}" for number, type in enumerate(fields.values()))
    members = "".join(
        f"  {type} {field} = a{number};\n" for number, (field, type) in enumerate(fields.items())
    )
    return f"\nclass {name}<{parameters}> {{\n{members}}}"


def _arguments(first: str, values: Iterable[Value]) -> str:
    return ", ".join([first, *map(_value, values)])


def _value(value: Value) -> str:
    if not isinstance(value, str):
        return hex(int(value)) if value >= 2**63 else str(value)
    if any(ord(each) < 32 and each not in "\t\n" for each in value):
        raise InputError(f"TableGen cannot spell the control character in {value[:60]!r}")
    return f'"{value.translate(_ESCAPES)}"'

"""The tables as a C++17 header."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from string import Template

from analyzer.datalog import Value
from analyzer.isa.opcodes.catalog import SUFFIXES
from analyzer.report.generated.contents import NOTICE, Contents, Table, camel, identifiers
from analyzer.report.generated.name_tests import Test

_TYPES = {
    "instruction": "std::string_view",
    "text": "std::string_view",
    "signed": "std::int64_t",
    "unsigned": "std::uint64_t",
}
_PARAMETERS = "[[maybe_unused]] std::string_view name, [[maybe_unused]] Target target = Target::Any"
_STRING_TESTS = {"starts_with": "startsWith", "ends_with": "endsWith", "contains": "contains"}


def header(contents: Contents, namespace: str) -> str:
    targets = identifiers(contents.targets, str.upper)
    categories = identifiers([*contents.categories, "Count"], lambda name: name[:1].upper() + name[1:])[:-1]
    classes, properties = (identifiers(each, camel) for each in (contents.classes, contents.properties))
    by_name = contents.by_name
    if by_name is None:
        category = ["const Instruction* found = lookup(name, target);", "if (found) return found->category;"]
        tests = [f"detail::hasClass(name, Class::{name}, target)" for name in classes]
    else:
        category = [
            f"if ({_test(by_name['category', text])}) return CoexecCategory::{name};"
            for text, name in zip(contents.categories, categories, strict=True)
        ]
        tests = [_test(by_name["class", each]) for each in contents.classes]
    predicates = (
        f"constexpr bool is{name}({_PARAMETERS}) {{\n    return {test};\n}}"
        for name, test in zip(classes, tests, strict=True)
    )
    entries = (
        f"{{{_text(each.name)}, {_text(each.mnemonic)}, CoexecCategory::{categories[each.category]}, "
        f"{each.classes:#x}, {each.properties:#x}, {each.targets:#x}}},"
        for each in contents.entries
    )
    names = identifiers((table.name for table in contents.tables), camel)
    return Template(Path(__file__).with_name("header.hpp.in").read_text()).substitute(
        notice=NOTICE,
        namespace=namespace,
        guard=f"ISA_ANALYZER_TABLES_{namespace.replace('::', '_')}",
        targets=", ".join(targets),
        target_names=", ".join(map(_text, contents.targets)),
        categories=", ".join(categories),
        category_names=", ".join(map(_text, contents.categories)),
        classes=_flags(classes),
        properties=_flags(properties),
        suffixes=", ".join(map(_text, SUFFIXES)),
        count=len(contents.entries),
        entries="\n    ".join(entries),
        category="\n    ".join(category),
        predicates="\n".join(predicates),
        relations="".join(
            f"{line}\n" for pair in zip(names, contents.tables, strict=True) for line in _relation(*pair)
        ),
    )


def _flags(names: list[str]) -> str:
    return "\n    ".join(f"{name} = 1ull << {bit}," for bit, name in enumerate(names))


def _text(text: str) -> str:
    """Octal escapes end after three digits, and `?` could start a trigraph."""
    data = text.encode(errors="surrogatepass")
    body = "".join(
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}" for byte in data
    )
    return f'std::string_view("{body}", {len(data)})' if 0 in data else f'"{body}"'


def _value(value: Value) -> str:
    if isinstance(value, str):
        return _text(value)
    return "INT64_MIN" if value == -(2**63) else f"{value}ull" if value >= 2**63 else str(value)


def _test(test: Test) -> str:
    if test.kind in ("all", "any"):
        joined = (" && " if test.kind == "all" else " || ").join(map(_test, test.parts))
        return f"({joined})" if joined else str(test.kind == "all").lower()
    if test.kind == "not":
        return f"!{_test(test.parts[0])}"
    if test.kind == "equals":
        return f"detail::equals(name, {_text(test.text)})"
    return f"detail::{_STRING_TESTS[test.kind]}(name, {_text(test.text)})"


def _relation(name: str, table: Table) -> Iterator[str]:
    """The affixes keep a user's names clear of keywords, macros and the header's own."""
    fields = [f"{each}_" for each in identifiers((column.name for column in table.columns), str.lower)]
    typed = [f"{_TYPES[column.kind]} {field}" for column, field in zip(table.columns, fields, strict=True)]
    row, total = f"RowOf{name}", sum(map(len, table.rows))
    starts = [sum(map(len, table.rows[:number])) for number in range(len(table.rows) + 1)]
    yield f"\nstruct {row} {{ {' '.join(f'{each};' for each in typed)} }};"
    yield f"namespace detail {{\ninline constexpr {row} rowsOf{name}[{total + 1}] = {{"
    yield from (f"    {{{', '.join(map(_value, each))}}}," for rows in table.rows for each in rows)
    yield "};\n}  // namespace detail"
    yield f"constexpr Rows<{row}> rowsOf{name}(Target target = Target::Any) {{"
    yield f"    constexpr std::size_t starts[] = {{{', '.join(map(str, starts))}}};"
    yield "    std::size_t at = detail::indexOf(target);"
    yield f"    return {{detail::rowsOf{name} + starts[at], detail::rowsOf{name} + starts[at + 1]}};\n}}"
    yield f"constexpr bool in{name}({', '.join([*typed, 'Target target = Target::Any'])}) {{"
    for column, field in zip(table.columns, fields, strict=True):
        if column.kind == "instruction":
            yield f"    detail::respell({field}, target);"
    ours, theirs = ", ".join(f"row.{each}" for each in fields), ", ".join(fields)
    yield f"    auto rows = rowsOf{name}(target);"
    yield f"    auto key = []([[maybe_unused]] const {row}& row) {{ return std::make_tuple({ours}); }};"
    yield f"    auto wanted = std::make_tuple({theirs});"
    yield "    auto at = detail::firstNotBefore(rows, [&](const auto& row) { return key(row) < wanted; });"
    yield "    return at != rows.end() && key(*at) == wanted;\n}"

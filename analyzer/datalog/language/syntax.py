"""The parts of a rule file. `at` is an offset into the text of its `Source`."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from analyzer.errors import InputError, Location

Value = int | float | str  # A record is a kind of string.
Row = tuple[Value, ...]

MARK = "\N{PRIME}"  # Ends the key of a user's relation or type that shadows a shipped one.
BASES = ("symbol", "number", "unsigned", "float")
RECORD = "[]"  # The base of records and algebraic data types, and the functor that makes a record.
TOOL_QUERY = "<analyzer>"  # The name of a query of the tool's own, which means the shipped relations.

_PLAIN = re.compile(r'(?!\s)[^][(),"\\\0-\x1f]*(?<!\s)')


def as_written(text: str) -> str:
    """A key, or a message that has keys in it, as the user spells it."""
    return text.replace(MARK, "")


class Record(str):
    """A record, or a value of an algebraic data type. Its text tells it from all others of its type."""

    __slots__ = ("fields", "tag")

    tag: str  # RECORD, "$Branch" or "nil".
    fields: Row

    @classmethod
    def of(cls, tag: str, fields: Row = ()) -> Record:
        opening, closing = _brackets(tag, fields)
        record = cls(f"{opening}{', '.join(map(_field_text, fields))}{closing}")
        record.tag, record.fields = tag, fields
        return record


def _brackets(tag: str, fields: Row) -> tuple[str, str]:
    return ("[", "]") if tag == RECORD else (f"{tag}(", ")") if fields else (tag, "")


def _field_text(value: Value) -> str:
    """As Soufflé prints it, but in quotes where that could be misread."""
    if isinstance(value, Record):
        return value
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else quote(value).removesuffix(".0")


NIL = Record.of("nil")


class Source:
    """A rule file or a typed query."""

    def __init__(self, name: str, text: str, is_shipped: bool = False) -> None:
        self.is_shipped = is_shipped
        self.name = name
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def locate(self, at: int) -> Location:
        line = bisect_right(self._line_starts, at)
        return Location(self.name, line, at - self._line_starts[line - 1] + 1)

    def error(self, cause: str, at: int, kind: type[InputError] = InputError) -> InputError:
        return kind(cause, self.locate(at), self.text)


class Variable(NamedTuple):
    name: str
    at: int


class Constant(NamedTuple):
    value: Value
    at: int
    type: str = ""  # Where the value does not tell: "unsigned", or the record type of a `nil`.


class Wildcard(NamedTuple):
    at: int


class Call(NamedTuple):
    """An operator or functor applied to terms; also a record, a `$Branch` or a cast."""

    functor: str
    arguments: tuple[Term, ...]
    at: int
    type: str = ""  # What it gives, if it is a cast or a record, or an operator on other than numbers.

    @property
    def is_record(self) -> bool:
        return self.functor[0] in "[$"


class Aggregate(NamedTuple):
    function: str
    target: Term | None
    body: Body
    at: int


Term = Variable | Constant | Wildcard | Call | Aggregate


class Atom(NamedTuple):
    relation: str
    arguments: tuple[Term, ...]
    negated: bool
    at: int


class Comparison(NamedTuple):
    """A comparison, or a string test such as `match`."""

    operator: str
    left: Term
    right: Term
    negated: bool
    at: int


class Disjunction(NamedTuple):
    branches: tuple[Body, ...]
    at: int


Body = tuple[Atom | Comparison | Disjunction, ...]


class Doc(NamedTuple):
    """A doc comment: its prose, and its `@name value` lines in order."""

    text: str = ""
    tags: tuple[Tag, ...] = ()

    def tagged(self, name: str) -> list[Tag]:
        return [tag for tag in self.tags if tag.name == name]


class Tag(NamedTuple):
    name: str
    value: str
    location: Location


class Rule(NamedTuple):
    """A rule as written; a fact has an empty body."""

    head: Atom
    body: Body
    source: Source
    end: int
    scope: str = ""  # The prefix of the instance that it is part of, such as "outer.inner.".
    better: Atom | None = None  # In `head <= better :- body`, which drops rows.

    @property
    def parts(self) -> Iterator[Term | Atom | Comparison | Disjunction]:
        return walk(self.head, *filter(None, [self.better]), *self.body)

    @property
    def location(self) -> Location:
        return self.source.locate(self.head.at)

    @property
    def text(self) -> str:
        return self.source.text[self.head.at : self.end]


class Column(NamedTuple):
    name: str
    type: str


class Branch(NamedTuple):
    """One form of an algebraic data type. A record type has just one, with no name."""

    name: str
    fields: tuple[Column, ...]


class TypeDeclaration(NamedTuple):
    """It has a `parent`, or the `members` of a union (an alias has one), or `branches`."""

    name: str
    parent: str
    doc: Doc
    location: Location
    values: Row = ()  # All that it can hold, if it lists them.
    members: tuple[str, ...] = ()
    branches: tuple[Branch, ...] = ()

    @property
    def above(self) -> tuple[str, ...]:
        return (self.parent,) if self.parent else self.members

    def keyed(self, key: Callable[[str], str], scope: str = "") -> TypeDeclaration:
        """With the key of each type that it mentions, and its branches in that scope."""
        return self._replace(
            parent=self.parent and key(self.parent),
            members=tuple(map(key, self.members)),
            branches=tuple(
                Branch(name and scope + name, tuple(Column(each.name, key(each.type)) for each in fields))
                for name, fields in self.branches
            ),
        )


class FactFile(NamedTuple):
    """What the options of an `.input` say of its file."""

    name: str = ""
    delimiter: str = ""
    has_header: bool = False
    is_quoted: bool = False
    columns: tuple[int, ...] = ()  # The cell that holds each column.


class Kept(NamedTuple):
    """A column of which a relation keeps only the "min" or "max"."""

    best: str
    column: int


class Declaration(NamedTuple):
    """A relation. With `keep`, it holds one row for each value of the other columns; ties go to the next."""

    name: str
    columns: tuple[Column, ...]
    doc: Doc
    location: Location
    keep: tuple[Kept, ...] = ()
    is_input: bool = False
    is_output: bool = False
    table: str | None = None
    each: tuple[str, ...] = ()  # The columns whose cells in the table are lists of words.
    is_overridable: bool = False
    world: str = ""  # The target whose relation this stands for, as `cdna3` in `cdna3.instruction`.
    is_equivalence: bool = False
    choices: tuple[tuple[int, ...], ...] = ()  # Sets of columns in which no two rows may agree.
    files: tuple[FactFile, ...] = ()  # One for each `.input` that has no table.

    @property
    def local_name(self) -> str:
        """Its key on that target."""
        return self.name.removeprefix(f"{self.world}.") if self.world else self.name

    def of_world(self, world: str) -> Declaration:
        return Declaration(
            f"{world}.{self.name}", self.columns, Doc(self.doc.text), self.location, world=world
        )

    def __str__(self) -> str:
        columns = ", ".join(f"{column.name}: {column.type}" for column in self.columns)
        return as_written(f"{self.name}({columns})")


class Directive(NamedTuple):
    """An `.input` or `.output` line."""

    kind: str
    relation: str
    table: str | None
    each: tuple[str, ...]
    location: Location
    scope: str = ""
    file: FactFile = FactFile()


class Use(NamedTuple):
    """A component by name, with a type or component for each of its parameters."""

    name: str
    arguments: tuple[str, ...]
    at: int


class Instance(NamedTuple):
    name: str
    use: Use


class Component(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    bases: tuple[Use, ...]
    body: RuleFile
    at: int


class RuleFile(NamedTuple):
    """The statements of a file, or of a component."""

    source: Source
    doc: Doc
    types: list[TypeDeclaration]
    declarations: list[Declaration]
    directives: list[Directive]
    rules: list[Rule]
    components: list[Component]
    instances: list[Instance]
    overrides: dict[str, int]
    unreadable: set[str]  # The names whose declarations have mistakes.
    includes: list[Constant]


class Mention(NamedTuple):
    """A name in the text, for editors. `kind` is relation, type, component, instance or branch."""

    kind: str
    name: str
    at: int
    is_declared: bool
    inside: tuple[str, ...]  # The components around it.


def variables(*terms: Term) -> Iterator[Variable]:
    """Each use of a variable in these terms, aggregates aside."""
    for term in terms:
        if isinstance(term, Variable):
            yield term
        elif isinstance(term, Call):
            yield from variables(*term.arguments)


def walk(*parts: Term | Atom | Comparison | Disjunction) -> Iterator[Term | Atom | Comparison | Disjunction]:
    """These literals or terms and everything inside them, in written order."""
    for part in parts:
        yield part
        if isinstance(part, Atom | Call):
            yield from walk(*part.arguments)
        elif isinstance(part, Comparison):
            yield from walk(part.left, part.right)
        elif isinstance(part, Disjunction):
            for branch in part.branches:
                yield from walk(*branch)
        elif isinstance(part, Aggregate):
            yield from walk(*([part.target] if part.target else []), *part.body)


def quote(value: Value) -> str:
    """A value as a rule would spell it."""
    if isinstance(value, Record):
        return "".join(_spelt(value))
    return json.dumps(value, ensure_ascii=not value.isprintable()) if isinstance(value, str) else str(value)


def _spelt(record: Record) -> Iterator[str]:
    """Lists nest deeper than Python's stack."""
    pending: list[Record | str] = [record]
    while pending:
        if not isinstance(part := pending.pop(), Record):
            yield part
            continue
        opening, closing = _brackets(part.tag, part.fields)
        fields = [each if isinstance(each, Record) else quote(each) for each in part.fields]
        pending += [closing, *[each for field in reversed(fields) for each in (", ", field)][1:], opening]

"""Rule files and queries, from text. Each method's docstring is the production that it reads."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from analyzer.datalog.language.functors import COMPARISONS, PRECEDENCE, STRING_TESTS, Site, to_number
from analyzer.datalog.language.syntax import (
    Aggregate,
    Atom,
    Body,
    Call,
    Column,
    Comparison,
    Component,
    Constant,
    Declaration,
    Directive,
    Disjunction,
    Doc,
    Instance,
    Kept,
    Rule,
    RuleFile,
    Source,
    Term,
    TypeDeclaration,
    Use,
    Value,
    Variable,
    Wildcard,
)
from analyzer.datalog.language.tokens import DIRECTIVES, END, read_doc, tokenize
from analyzer.errors import InputError, LimitError, did_you_mean

T = TypeVar("T")

FORMAT_VERSION = 1
MAX_NESTING = 100
MAX_ERRORS = 100

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
_AFTER_TERM = {*COMPARISONS, *PRECEDENCE, "==", ":"}
_HINTS = {
    "==": "equality is written =",
    "&": "a comma joins conditions, and band is bitwise and",
    "and": "a comma joins conditions",
    "|": "a semicolon parts alternatives, and bor is bitwise or",
    "or": "a semicolon parts alternatives",
    "^": "exclusive or is written bxor",
    "<<": "a left shift is written bshl",
    ">>": "a right shift is written bshr",
    "~": "negation is written !, and bitwise not is bnot",
    "'": "strings take double quotes",
    "“": 'strings take plain double quotes (")',
    "#": "comments start with //",
    "%": "comments start with //",
}


def parse_file(source: Source, errors: list[InputError]) -> RuleFile:
    """What could be read of a file. Its mistakes are added to `errors`."""
    parser = _Parser(source)
    return parser.statements(errors, parser.file_doc())


def parse_rule(source: Source, start: int, end: int, key: Callable[[str], str]) -> Rule:
    """`key` gives the relation that a name means there."""
    return _Parser(source, start, end, key).rule()


def parse_query(source: Source, key: Callable[[str], str] = str) -> Body:
    parser = _Parser(source, key=key)
    body = parser.body()
    parser.accept(".")
    if parser.token != END:
        raise parser.unexpected("a comma or the end of the query")
    return body


class _Parser:
    def __init__(
        self, source: Source, start: int = 0, end: int | None = None, key: Callable[[str], str] = str
    ) -> None:
        self.source = source
        self.key = key
        self.tokens, self.offsets, self.docs = tokenize(source.text, start, end or len(source.text))
        self.position = 0
        self.token = self.tokens[0]
        self.depth = 0

    def advance(self) -> int:
        """Pass one token, and give its offset."""
        self.position = position = self.position + 1
        self.token = self.tokens[position]
        return self.offsets[position - 1]

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str, expected: str = "") -> int:
        if self.token != token:
            raise self.unexpected(expected or f"'{token}'")
        return self.advance()

    def name(self, expected: str) -> str:
        name = self.token
        if not name.isidentifier():
            raise self.unexpected(expected)
        self.advance()
        return name

    def error(self, cause: str, kind: type[InputError] = InputError) -> InputError:
        return self.source.error(cause, self.offsets[self.position], kind)

    def unexpected(self, expected: str) -> InputError:
        if self.token == '"':
            return self.error("the string is not closed on its line")
        if self.token.startswith("/*"):
            return self.error("the comment is never closed")
        found = repr(self.token[:40]) if self.token else "the end of the text"
        hint = _HINTS.get(self.token)
        if self.position and self.tokens[self.position - 1] == "not":
            hint = "negation is written !"
        return self.error(f"expected {expected}, found {found}" + (f"; {hint}" if hint else ""))

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"this is nested deeper than the limit of {MAX_NESTING}", LimitError)

    def parenthesised(self, item: Callable[[], T]) -> tuple[T, ...]:
        """'(' (item (',' item)*)? ')'"""
        self.expect("(")
        items = [] if self.token == ")" else [item()]
        while self.token == ",":
            self.advance()
            items.append(item())
        self.expect(")", "a comma or ')'")
        return tuple(items)

    def qualified(self, expected: str) -> str:
        """qualified := NAME ('.' (DIGITS '.')? NAME)*, with no space inside"""
        end = self.name_end(self.position)
        name = self.name(expected)
        while self.position < end:
            name += self.token
            self.advance()
        return name

    def name_end(self, position: int) -> int:
        """The position after the qualified name that starts at `position`."""
        tokens, offsets = self.tokens, self.offsets
        end = position + 1
        while (
            tokens[position + 1] == "."
            and offsets[position + 2] == offsets[position] + len(tokens[position]) + 1
        ):
            position += 2
            if tokens[position].isidentifier():
                end = position + 1
            elif not tokens[position].isdigit():  # As in rdna3.5.instruction.
                break
        return end

    def qualifier(self, word: str) -> bool:
        """Pass a word that qualifies a declaration, unless it starts the next rule."""
        return self.token == word and self.tokens[self.position + 1] not in ("(", ".") and self.accept(word)

    def statements(self, errors: list[InputError], doc: Doc, end: str = END) -> RuleFile:
        """statements := statement*"""
        file, depth = RuleFile(self.source, doc, [], [], [], [], [], [], {}, set()), self.depth
        while self.token not in (END, end) and len(errors) < MAX_ERRORS:
            start = self.position
            try:
                self.statement(file, errors, end)
            except InputError as error:
                errors.append(error)
                if self.tokens[start] in (".decl", ".type", ".comp"):
                    file.unreadable.add(self.tokens[start + 1])
                self.depth = depth
                self.recover(start)
        return file

    def statement(self, file: RuleFile, errors: list[InputError], end: str) -> None:
        """statement := version | type | declaration | directive | component | instance | override | rule"""
        if self.token == ".decl":
            file.declarations.append(self.declaration())
        elif self.token == ".type":
            file.types.append(self.type())
        elif self.token in (".input", ".output"):
            file.directives.extend(self.directives())
        elif self.token == ".version":
            self.version()
        elif self.token == ".comp":
            file.components.append(component := self.component(errors))
            file.unreadable.update(component.body.unreadable)
        elif self.token == ".init":
            file.instances.append(self.instance())
        elif self.token == ".override":
            if end == END:
                raise self.error(".override belongs inside a component")
            at = self.advance()
            file.overrides[self.name("the name of a relation")] = at
        elif self.token == "." and (word := self.tokens[self.position + 1]).isidentifier():
            raise self.error(f"unknown directive .{word}{did_you_mean(f'.{word}', DIRECTIVES)}")
        else:
            file.rules.append(self.rule())

    def component(self, errors: list[InputError]) -> Component:
        """component := '.comp' use (':' use (',' use)*)? '{' statements '}'"""
        self.advance()
        name, parameters, at = self.use()
        bases: list[Use] = []
        while self.accept("," if bases else ":"):
            bases.append(self.use())
        self.descend()
        self.expect("{")
        body = self.statements(errors, Doc(), "}")
        self.expect("}", f"'}}' to close {name}")
        self.depth -= 1
        return Component(name, parameters, tuple(bases), body, at)

    def instance(self) -> Instance:
        """instance := '.init' NAME '=' use"""
        self.advance()
        name = self.name("the name of an instance")
        self.expect("=")
        return Instance(name, self.use())

    def use(self) -> Use:
        """use := NAME ('<' qualified (',' qualified)* '>')?"""
        at = self.offsets[self.position]
        name = self.name("the name of a component")
        arguments: list[str] = []
        while self.accept("," if arguments else "<"):
            arguments.append(self.qualified("a type or a component"))
        if arguments:
            self.expect(">", "a comma or '>'")
        return Use(name, tuple(arguments), at)

    def recover(self, start: int) -> None:
        """Skip the rest of a faulty statement: a rule to its full stop, a directive to the next line."""
        is_directive = self.tokens[start].startswith(".")
        if self.position == start:
            self.advance()
        while self.token != END and self.token not in DIRECTIVES:
            if is_directive and self.source.text[self.offsets[self.position] - 1] == "\n":
                return
            if self.token.isidentifier() and self.tokens[self.name_end(self.position)] == "(":
                self.qualified("a name")
            elif self.accept("."):
                return
            else:
                self.advance()

    def file_doc(self) -> Doc:
        """The opening doc comment, unless it sits directly on a declaration."""
        spans = self.docs.get(0, [])
        if len(spans) == 1 and self.token in (".decl", ".type"):
            gap = self.source.text[spans[0].stop : self.offsets[0]]
            if not re.search(r"\n\s*\n", gap):
                return Doc()
        return read_doc(self.source, spans.pop(0)) if spans else Doc()

    def doc(self) -> Doc:
        spans = self.docs.get(self.position)
        return read_doc(self.source, spans[-1]) if spans else Doc()

    def version(self) -> None:
        """version := '.version' NUMBER"""
        self.advance()
        if not self.token.isdigit():
            raise self.unexpected("a version number")
        if self.token != str(FORMAT_VERSION):
            raise self.error(f"this release reads rule files of version {FORMAT_VERSION}, not {self.token}")
        self.advance()

    def type(self) -> TypeDeclaration:
        """type := '.type' NAME ('<:' qualified | '=' constant ('|' constant)*)"""
        doc = self.doc()
        location = self.source.locate(self.advance())
        name = self.name("the name of a type")
        if self.token != "=":
            self.expect("<:", "'<: symbol', '<: number' or '=' and a list of values")
            return TypeDeclaration(name, self.qualified("symbol, number or another type"), doc, location)
        values: list[Value] = []
        while self.accept("|" if values else "="):
            at, constant = self.offsets[self.position], self.operand()
            if not isinstance(constant, Constant) or type(constant.value) is not type(
                (*values, constant.value)[0]
            ):
                raise self.source.error("a type lists strings, or else numbers, with | between them", at)
            values.append(constant.value)
        return TypeDeclaration(
            name, "symbol" if isinstance(values[0], str) else "number", doc, location, (*values,)
        )

    def declaration(self) -> Declaration:
        """declaration := '.decl' NAME '(' columns ')' ('keep' kept (',' kept)*)? 'overridable'?"""
        doc = self.doc()
        location = self.source.locate(self.advance())
        name = self.name("the name of a relation")
        columns = self.parenthesised(self.column)
        keep: list[Kept] = []
        while self.accept(",") if keep else self.qualifier("keep"):
            keep += self.kept([column.name for column in columns], keep)
        return Declaration(
            name, columns, doc, location, (*keep,), is_overridable=self.qualifier("overridable")
        )

    def kept(self, columns: list[str], earlier: list[Kept]) -> list[Kept]:
        """kept := ('min' | 'max') ('(' NAME (',' NAME)* ')')?"""
        if (best := self.token) not in ("min", "max"):
            raise self.unexpected("min or max")
        at, column = self.advance(), partial(self.name, "the name of a column")
        names = self.parenthesised(column) if self.token == "(" else columns[-1:]
        if not names:
            raise self.source.error(f"keep {best} needs a column to keep", at)
        for name in names:
            if name not in columns:
                raise self.source.error(f"there is no column {name}{did_you_mean(name, columns)}", at)
            if [*names, *(columns[each.column] for each in earlier)].count(name) > 1:
                raise self.source.error(f"column {name} is kept twice", at)
        return [Kept(best, columns.index(name)) for name in names]

    def column(self) -> Column:
        """column := NAME ':' qualified"""
        name = self.name("the name of a column")
        self.expect(":", f"a colon and the type of {name}")
        return Column(name, self.qualified("a type"))

    def directives(self) -> list[Directive]:
        """directive := ('.input' | '.output') qualified ('(' table? ')')? (',' ...)*"""
        kind = self.token[1:]
        self.advance()
        directives: list[Directive] = []
        while not directives or self.accept(","):
            location = self.source.locate(self.offsets[self.position])
            name = self.qualified("the name of a relation")
            table: str | None = None
            each: tuple[str, ...] = ()
            if self.accept("(") and not self.accept(")"):
                if kind == "input":
                    table, each = self.table()
                self.expect(")")
            directives.append(Directive(kind, name, table, each, location))
        return directives

    def table(self) -> tuple[str, tuple[str, ...]]:
        """table := 'table' '=' STRING (',' 'each' '=' STRING)?"""
        self.expect("table", 'table="name"')
        self.expect("=")
        if not re.fullmatch(r'"\w[\w.-]*(/\w[\w.-]*)*"', self.token):
            raise self.unexpected("the name of a table in quotes")
        name = self.string()
        if not self.accept(","):
            return name, ()
        self.expect("each", 'each="Column"')
        self.expect("=")
        if not re.fullmatch(r'"[\w ]+"', self.token):
            raise self.unexpected("the names of columns in quotes")
        return name, tuple(self.string().lower().split())

    def rule(self) -> Rule:
        """rule := atom (':-' body)? '.'"""
        at = self.offsets[self.position]
        head = Atom(
            self.key(self.qualified("a rule or a directive")), self.parenthesised(self.term), False, at
        )
        body = self.body() if self.accept(":-") else ()
        end = self.expect(".", "a comma or a full stop" if body else "':-' or a full stop") + 1
        return Rule(head, body, self.source, end)

    def body(self) -> Body:
        """body := conjunction (';' conjunction)*"""
        at = self.offsets[self.position]
        branches = [self.conjunction()]
        while self.accept(";"):
            branches.append(self.conjunction())
        return branches[0] if len(branches) == 1 else (Disjunction(tuple(branches), at),)

    def conjunction(self) -> Body:
        """conjunction := (literal | '(' body ')') (',' ...)*"""
        literals: list[Atom | Comparison | Disjunction] = []
        while not literals or self.accept(","):
            if self.token == "(" and not self.starts_term(self.position):
                self.descend()
                self.advance()
                literals.extend(self.body())
                self.expect(")", "a comma, a semicolon or ')'")
                self.depth -= 1
            else:
                literals.append(self.literal())
        return tuple(literals)

    def starts_term(self, position: int) -> bool:
        """Whether an operator follows the parenthesis that opens at `position`."""
        tokens, depth = self.tokens, 0
        while (token := tokens[position]) != END and token != ".":
            position = self.name_end(position) if token.isidentifier() else position + 1
            if token == "(":
                depth += 1
            elif token == ")" and not (depth := depth - 1):
                return tokens[position] in _AFTER_TERM
        return False

    def literal(self) -> Atom | Comparison:
        """literal := '!'? atom | term COMPARISON term"""
        if self.accept("!"):
            return self.atom(negated=True)
        following = self.name_end(self.position)
        if self.tokens[following] == "(" and self.token.isidentifier() and not self.starts_term(following):
            return self.atom(negated=False)
        if self.token in (END, ".", ")", "}"):
            raise self.unexpected("a condition such as relation(X)")
        left = self.term()
        if (operator := self.token) not in COMPARISONS:
            raise self.unexpected("'(' or a comparison" if isinstance(left, Variable) else "a comparison")
        at = self.advance()
        return Comparison(operator, left, self.term(), False, at)

    def atom(self, negated: bool) -> Atom | Comparison:
        """atom := qualified '(' terms ')'"""
        at = self.offsets[self.position]
        name = self.qualified("the name of a relation")
        arguments = self.parenthesised(self.term)
        if name not in STRING_TESTS:
            return Atom(self.key(name), arguments, negated, at)
        if len(arguments) != 2:
            raise self.source.error(f"{name} takes 2 arguments: what to look for, then the text", at)
        return Comparison(name, arguments[0], arguments[1], negated, at)

    def term(self, above: int = 0) -> Term:
        """term := operand (OPERATOR operand)*"""
        depth = self.depth
        term = self.operand()
        while PRECEDENCE.get(operator := self.token, 0) > above:
            self.descend()
            at = self.advance()
            term = Call(operator, (term, self.term(PRECEDENCE[operator])), at)
        self.depth = depth
        return term

    def operand(self) -> Term:
        """operand := NAME | '_' | constant | call | aggregate | ('-' | 'bnot') operand | '(' term ')'"""
        token, at = self.token, self.offsets[self.position]
        if token.isidentifier() and token != "bnot":
            self.advance()
            if self.token in (",", ")") or not self.continues(token):
                return Wildcard(at) if token == "_" else Variable(token, at)
            self.descend()
            return self.call_or_aggregate(token, at)
        if token[:1] == '"' and len(token) > 1:
            return Constant(self.string(), at)
        if token[:1].isdigit():
            return Constant(to_number(Site(self.source, self.advance()), token), at)
        if token not in ("-", "bnot", "("):
            raise self.unexpected("a variable, a string or a number")
        self.descend()
        self.advance()
        if token == "(":
            term = self.term()
            self.expect(")")
            return term
        operand = self.operand()
        if token == "bnot":
            return Call(token, (operand,), at)
        if isinstance(operand, Constant) and isinstance(operand.value, int):
            return Constant(-operand.value, at)
        return Call("-", (Constant(0, at), operand), at)

    def continues(self, name: str) -> bool:
        """Whether the name just read opens a call or an aggregate, and so is not a variable."""
        if name in ("sum", "min", "max") and self.token not in PRECEDENCE:
            return self.token.isidentifier() or self.token[:1].isdigit() or self.token == "("
        return self.token == "(" or (name == "count" and self.token == ":")

    def call_or_aggregate(self, name: str, at: int) -> Term:
        """call := NAME '(' terms ')';  aggregate := ('count' | FUNCTION term) ':' ('{' body '}' | atom)"""
        target = None
        if self.token == "(":
            arguments = self.parenthesised(self.term)
            if name not in ("sum", "min", "max") or len(arguments) != 1 or self.token != ":":
                return Call(name, arguments, at)
            target = arguments[0]
        elif name != "count":
            target = self.term()
        self.expect(":")
        if not self.accept("{"):
            return Aggregate(name, target, (self.atom(negated=False),), at)
        body = self.body()
        self.expect("}", "a comma or '}'")
        return Aggregate(name, target, body, at)

    def string(self) -> str:
        """An unknown escape stays as written, so that a regular expression needs no doubled backslashes."""
        text = self.token[1:-1]
        self.advance()
        return _ESCAPE.sub(_unescape, text) if "\\" in text else text


def _unescape(found: re.Match[str]) -> str:
    if len(found[1]) == 1:
        return _ESCAPED.get(found[1], found[0])
    code = int(found[1][1:], 16)
    return found[0] if 0xD800 <= code < 0xE000 else chr(code)

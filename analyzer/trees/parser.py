"""Reads AMD's pseudocode dialect into a raw SemaAST. Each method's docstring is its production."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from analyzer.errors import InputError, LimitError, Location, did_you_mean
from analyzer.trees import dialect
from analyzer.trees.nodes import (
    ASSIGNMENTS,
    MAX_DEPTH,
    STRING,
    Kind,
    Node,
    Type,
    allow_deep_trees,
    assign,
    call,
    cast,
    identifier,
    literal,
    sequence,
)

MAX_CHARACTERS = 1_000_000
MAX_LITERAL_DIGITS = 400

_TOKEN = re.compile(
    r"""[\s\xa0]*(?:  # Text copied from a manual has no-break spaces.
      (?P<comment>//[^\n]*)
    | (?P<type>[0-9]{1,4}'(?:BF|FP|[BUIF])\b)
    | (?P<number>[0-9](?:'?\w|\.[0-9]|(?<=[0-9]e)[-+][0-9])*)
    | (?P<name>[A-Za-z_]\w*)
    | (?P<role>\$[a-z]\w*)
    | (?P<string>"[^"]*")
    | (?P<symbol>\*\*|<<|>>|<=|>=|==|!=|<>|&&|\|\||\+=|-=|\+:|[-+*/%<>&|^~!?:;,.=()\[\]{}])
    | (?P<end>\Z)
    | (?P<stray>.))""",
    re.VERBOSE | re.ASCII,
)
_NUMBER = re.compile(
    r"(?:(?P<bits>[1-9][0-9]{0,3})')?"
    r"(?:(?P<float>[0-9]+\.[0-9]+(?:e[-+]?[0-9]+)?)(?P<f>F?)|(?P<int>0x[0-9a-f]+|[0-9]+)(?P<i>U?(?:LL)?))",
    re.IGNORECASE,
)
_OPERAND = re.compile(r"[SD][0-9]")
_CLOSERS = frozenset({"elsif", "else", "endif", "endfor", "endwhile", "endpragma", ")", ""})
_KEYWORDS = _CLOSERS | {"if", "then", "for", "while", "do", "declare", "return", "break", "continue"}
_BLOCKS = frozenset({Kind.IF, Kind.FOR, Kind.WHILE, Kind.PRAGMA})
_PLACES = frozenset(
    {Kind.ID, Kind.INSTOPERAND, Kind.ARRAYDEREF, Kind.ARRAYSLICE, Kind.ARRAYSLICESIZE, Kind.FIELDDEREF}
)


@dataclass(frozen=True)
class Source:
    """Pseudocode, and where in a file it starts."""

    text: str
    file: str = "<pseudocode>"
    line: int = 1

    def error(self, cause: str, offset: int, kind: type[InputError] = InputError) -> InputError:
        line = self.line + self.text.count("\n", 0, offset)
        column = offset - self.text.rfind("\n", 0, offset)
        return kind(cause, Location(self.file, line, column), "\n" * (self.line - 1) + self.text)

    def error_at(self, node: Node, cause: str) -> InputError:
        """An error where this text first has `node`, or the part of it that binding left alone."""
        parser = _Parser(self)
        parser.program()
        offsets = parser.offsets
        if node not in offsets and node.kind is Kind.CALL:
            node = next(
                (call for call in offsets if call.kind is Kind.CALL and call.value == node.value), node
            )
        return self.error(cause, next((offsets[part] for part in node.walk() if part in offsets), 0))


def parse(source: Source | str) -> Node:
    """The statements of a text, as one `SEQ`."""
    return _Parser(Source(source) if isinstance(source, str) else source).program()


def parse_expression(source: Source | str) -> Node:
    parser = _Parser(Source(source) if isinstance(source, str) else source)
    node = parser.expression()
    parser.expect("")
    return node


class _Token(NamedTuple):
    kind: str
    text: str
    offset: int


class _Parser:
    def __init__(self, source: Source) -> None:
        if len(source.text) > MAX_CHARACTERS:
            raise source.error(f"the text is longer than {MAX_CHARACTERS:,} characters", 0, LimitError)
        allow_deep_trees()
        self.source = source
        self.tokens: list[_Token] = []
        self.comments_before: dict[int, list[str]] = {}
        for match in _TOKEN.finditer(source.text):
            kind = match.lastgroup or ""
            if kind == "comment":
                self.comments_before.setdefault(len(self.tokens), []).append(match[kind][2:].strip())
            elif kind == "stray":
                raise source.error(f"unexpected character {match[kind]!r}", match.start(kind))
            else:
                self.tokens.append(tuple.__new__(_Token, (kind, match[kind], match.start(kind))))
        self.position = 0
        self.token = self.tokens[0]
        self.nesting = 0
        self.offsets: dict[Node, int] = {}

    def program(self) -> Node:
        """program := statements END"""
        body = self.statements()
        self.expect("")
        return body

    def statements(self) -> Node:
        """statements := statement? (';' statement?)*"""
        found: list[Node] = []
        while True:
            comments = self.comments_before.pop(self.position, ())
            found.extend(Node(Kind.COMMENT, (literal(text, STRING),)) for text in comments)
            if self.token.text in _CLOSERS:
                return sequence(*found)
            if not self.accept(";"):
                found.append(self.nested(self.statement))
                if (
                    found[-1].kind not in _BLOCKS
                    and self.token.text not in _CLOSERS
                    and self.token.text != ";"
                ):
                    raise self.expected("';'")

    def statement(self) -> Node:
        """statement := if | for | while | pragma | declare | return | 'break' | 'continue' | simple"""
        if self.accept("if"):
            return self.conditional()
        if self.accept("for"):
            return self.counted_loop()
        if self.accept("while"):
            return Node(Kind.WHILE, (self.expression(), self.block("endwhile")))
        if self.accept("pragma"):
            return Node(Kind.PRAGMA, (literal(self.name().value, STRING), self.block("endpragma")))
        if self.accept("declare"):
            return self.declaration()
        if self.accept("return"):
            return Node(Kind.RETURN, (self.expression(),))
        if self.token.text in ("break", "continue"):
            return Node(Kind(f":{self.advance().text}"))
        return self.simple_statement()

    def conditional(self) -> Node:
        """if := 'if' expression 'then' statements ('elsif' ... 'then' ...)* ('else' statements)? 'endif'"""
        parts: list[Node] = []
        while not parts or self.accept("elsif"):
            parts.append(self.expression())
            self.expect("then")
            parts.append(self.statements())
        if self.accept("else"):
            parts.append(self.statements())
        self.expect("endif")
        return Node(Kind.IF, tuple(parts))

    def counted_loop(self) -> Node:
        """for := 'for' NAME 'in' expression ':' expression 'do' statements 'endfor'"""
        counter = self.name()
        self.expect("in")
        start = assign(counter, self.expression())
        self.expect(":")
        condition = Node(Kind.LE, (counter, self.expression()))
        step = Node(Kind.ADD_ASSIGN, (counter, literal(1)))
        return Node(Kind.FOR, (start, condition, step, self.block("endfor")))

    def block(self, closer: str) -> Node:
        """block := 'do' statements CLOSER"""
        self.expect("do")
        body = self.statements()
        self.expect(closer)
        return body

    def declaration(self) -> Node:
        """declare := 'declare' NAME ':' TYPE ('[' NUMBER ']')?"""
        name = self.name().value
        self.expect(":")
        declared = self.sized_type()
        if self.accept("["):
            if not re.fullmatch(r"[1-9][0-9]{0,3}", self.token.text):
                raise self.expected("an array length from 1 to 9999")
            declared = declared._replace(length=int(self.advance().text))
            self.expect("]")
        return Node(Kind.DECLARE, (identifier(name, declared),))

    def simple_statement(self) -> Node:
        """simple := assignment | call | STRING"""
        node = self.assignment()
        if node.kind is Kind.LIT and node.type == STRING:
            return Node(Kind.EVAL, (node,))
        if node.kind not in ASSIGNMENTS and node.kind is not Kind.CALL:
            hint = did_you_mean(node.value, _KEYWORDS) if node.kind is Kind.ID else ""
            if hint:
                raise self.source.error(
                    f"{node.value} is not a statement{hint}", self.tokens[self.position - 1].offset
                )
            raise self.expected("'='")
        return node

    def assignment(self) -> Node:
        """assignment := expression (('=' | '+=' | '-=') assignment)?"""
        start = self.token
        target = self.expression()
        if self.token.text not in ASSIGNMENTS:
            return target
        parts = target.children if target.kind is Kind.BITCAT else (target,)
        if any(part.uncast.kind not in _PLACES for part in parts):
            raise self.source.error("this cannot be assigned to", start.offset)
        return Node(Kind(self.advance().text), (target, self.nested(self.assignment)))

    def expression(self) -> Node:
        """expression := binary ('?' expression ':' expression)?"""
        start = self.token
        node = self.binary(1)
        if self.accept("?"):
            chosen = self.nested(self.expression)
            self.expect(":")
            node = self.placed(Node(Kind.TERNARY, (node, chosen, self.nested(self.expression))), start)
        return node

    def binary(self, loosest: int) -> Node:
        """binary := unary (OPERATOR unary)*, with C's precedence and `**` tightest"""
        node = self.nested(self.unary)
        while (level := dialect.PRECEDENCE.get(self.token.text, 0)) >= loosest:
            operator = self.advance()
            if operator.text == Kind.POW:
                right = self.nested(lambda: self.binary(dialect.PRECEDENCE[Kind.POW]))
            else:
                right = self.binary(level + 1)
            node = self.placed(Node(Kind(operator.text), (node, right)), operator)
        return node

    def unary(self) -> Node:
        """unary := ('~' | '!' | '-' | '+') unary | primary ('.' NAME | '[' subscript ']')*"""
        start = self.token
        if kind := dialect.PREFIX_OPERATORS.get(start.text):
            self.advance()
            return Node(kind, (self.nested(self.unary),))
        node = self.placed(self.primary(), start)
        while True:
            if self.accept("."):
                field = self.name()
                view = dialect.named_type(field.value)
                node = cast(node, view) if view else Node(Kind.FIELDDEREF, (node, field))
            elif self.accept("["):
                node = self.subscript(node)
            else:
                return node
            self.placed(node, start)

    def subscript(self, base: Node) -> Node:
        """subscript := expression ((':' | '+:') expression)?"""
        first = self.expression()
        if self.accept(":"):
            node = Node(Kind.ARRAYSLICE, (base, first, self.expression()))
        elif self.accept("+:"):
            node = Node(Kind.ARRAYSLICESIZE, (base, first, self.expression()))
        else:
            node = Node(Kind.ARRAYDEREF, (base, first))
        self.expect("]")
        return node

    def primary(self) -> Node:
        """primary := NUMBER | STRING | ROLE | TYPE? '(' expression ')' | '{'list'}' | '['list']' | named"""
        kind = self.token.kind
        if kind == "number":
            return self.number()
        if kind == "string":
            return literal(self.advance().text[1:-1], STRING)
        if kind == "role":
            return Node(Kind.INSTOPERAND, (), self.advance().text[1:])
        if kind == "type" or self.token.text == "(":
            target = self.sized_type() if kind == "type" else None
            self.expect("(")
            node = self.expression()
            self.expect(")")
            return cast(node, target) if target else node
        if self.accept("{"):
            if self.token.text == "}":
                raise self.expected("a value")
            return Node(Kind.BITCAT, self.listed(self.expression, "}"))
        if self.accept("["):
            return Node(Kind.CONS_ARRAY, self.listed(self.expression, "]"))
        if kind != "name" or self.token.text in _KEYWORDS:
            raise self.expected("a value")
        return self.named()

    def named(self) -> Node:
        """named := 'lambda' '(' names ')' '(' (expression | statements) ')' | NAME ('(' list ')')?"""
        token = self.advance()
        if not self.accept("("):
            if _OPERAND.fullmatch(token.text):
                return Node(Kind.INSTOPERAND, (identifier(token.text[0]), literal(token.text[1], None)))
            return identifier("laneId" if token.text == "laneID" else token.text)
        if token.text == "lambda":
            parameters = self.listed(self.name, ")")
            self.expect("(")
            body = self.statements() if self.returns_ahead() else self.expression()
            self.expect(")")
            return Node(Kind.LAMBDA, (*parameters, body))
        arguments = self.listed(self.expression, ")")
        if not (operator := dialect.FUNCTIONS.get(token.text)):
            return call(token.text, *arguments)
        if len(arguments) not in (arities := dialect.FUNCTION_ARITIES[operator]):
            wanted = " or ".join(map(str, arities))
            raise self.source.error(
                f"{token.text} takes {wanted} arguments, not {len(arguments)}", token.offset
            )
        return Node(operator, arguments)

    def number(self) -> Node:
        """NUMBER := (BITS "'")? (DIGITS ('U' | 'LL' | 'ULL')? | DIGITS '.' DIGITS 'F'?)"""
        token = self.advance()
        if len(token.text) > MAX_LITERAL_DIGITS:
            raise self.source.error(
                f"a number has at most {MAX_LITERAL_DIGITS} digits", token.offset, LimitError
            )
        if not (match := _NUMBER.fullmatch(token.text)):
            raise self.source.error(f"malformed number {token.text}", token.offset)
        if match["float"]:
            text, type = match["float"], dialect.FLOAT_SUFFIXES[match["f"].upper()]
        else:
            text, type = match["int"], dialect.INTEGER_SUFFIXES[match["i"].upper()]
        return literal(text, type._replace(bits=int(match["bits"])) if match["bits"] else type)

    def sized_type(self) -> Type:
        """TYPE := BITS "'" ('B' | 'U' | 'I' | 'F' | 'BF' | 'FP')"""
        bits, _, base = self.token.text.partition("'")
        if self.token.kind != "type" or not int(bits):
            raise self.expected("a type such as 32'U")
        self.advance()
        return Type(base, int(bits))

    def name(self) -> Node:
        if self.token.kind != "name" or self.token.text in _KEYWORDS:
            raise self.expected("a name")
        return identifier(self.advance().text)

    def listed(self, item: Callable[[], Node], closer: str) -> tuple[Node, ...]:
        """list := (item (',' item)*)?"""
        items: list[Node] = []
        while self.token.text != closer and (not items or self.accept(",")):
            items.append(item())
        self.expect(closer)
        return tuple(items)

    def returns_ahead(self) -> bool:
        """Whether the bracket just opened holds statements, which a `return` gives away."""
        depth = 1
        for position in range(self.position, len(self.tokens)):
            text = self.tokens[position].text
            depth += (text == "(") - (text == ")")
            if text == "return" or not depth:
                return bool(depth)
        return False

    def nested(self, production: Callable[[], Node]) -> Node:
        start = self.token
        self.nesting += 1
        if self.nesting > MAX_DEPTH:
            raise self.too_deep(start)
        node = production()
        self.nesting -= 1
        return self.placed(node, start)

    def placed(self, node: Node, token: _Token) -> Node:
        if node.depth > MAX_DEPTH:
            raise self.too_deep(token)
        self.offsets.setdefault(node, token.offset)
        return node

    def too_deep(self, token: _Token) -> InputError:
        return self.source.error(f"nested more than {MAX_DEPTH:,} levels deep", token.offset, LimitError)

    def advance(self) -> _Token:
        token = self.token
        if token is not self.tokens[-1]:
            self.position += 1
            self.token = self.tokens[self.position]
        return token

    def accept(self, text: str) -> bool:
        found = self.token.text == text
        if found:
            self.advance()
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.expected(repr(text) if text else "the end of the text")

    def expected(self, what: str) -> InputError:
        found = repr(self.token.text[:40]) if self.token.text else "the end of the text"
        hint = (
            did_you_mean(self.token.text, _KEYWORDS - {self.token.text}) if self.token.kind == "name" else ""
        )
        return self.source.error(f"expected {what}, found {found}{hint}", self.token.offset)

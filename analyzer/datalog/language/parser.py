"""Rule files and queries, from text. Each method's docstring is the production that it reads."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from analyzer.datalog.language.bodies import BodyParser
from analyzer.datalog.language.input_options import with_options
from analyzer.datalog.language.syntax import (
    Atom,
    Body,
    Branch,
    Column,
    Component,
    Constant,
    Declaration,
    Directive,
    Doc,
    Instance,
    Kept,
    Mention,
    Rule,
    RuleFile,
    Source,
    TypeDeclaration,
    Use,
    Value,
)
from analyzer.datalog.language.tokens import DIRECTIVES, END, LATER_DIRECTIVES, is_name, read_doc
from analyzer.errors import InputError, LimitError, did_you_mean

FORMAT_VERSION = 1
MAX_NESTING = 100
MAX_HEADS = 100
MAX_ERRORS = 100

# These choose how Soufflé stores or evaluates a relation, and change no answer.
_TUNING = ("btree", "btree_delete", "brie", "inline", "no_inline", "magic", "no_magic")
_QUALIFIERS = ("keep", "overridable", "eqrel", "choice", "input", "output", "printsize", *_TUNING)
_REFUSED = {
    ".functor": "a rule file runs no code",
    ".lattice": "use keep min, keep max or subsumption",
    ".limitsize": "bound the recursion with a condition",
}
_PREPROCESSOR = ("define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "error", "line")


def parse_file(source: Source, errors: list[InputError], mentions: list[Mention] | None = None) -> RuleFile:
    """What could be read of a file. Its mistakes are added to `errors`, and its names to `mentions`."""
    parser = _Parser(source)
    parser.mentions = mentions
    return parser.statements(errors, parser.file_doc())


def parse_rule(source: Source, start: int, end: int, key: Callable[[str], str]) -> Rule:
    """The rule for the head at `start`. `key` gives the relation that a name means there."""
    return _Parser(source, start, end, key).rules()[0]


def parse_query(source: Source, key: Callable[[str], str] = str) -> Body:
    parser = _Parser(source, key=key)
    body = parser.body()
    parser.accept(".")
    if parser.token != END:
        raise parser.unexpected("a comma or the end of the query")
    return body


class _Parser(BodyParser):
    max_nesting = MAX_NESTING

    def statements(self, errors: list[InputError], doc: Doc, end: str = END) -> RuleFile:
        """statements := statement*"""
        file = RuleFile(self.source, doc, [], [], [], [], [], [], {}, set(), [])
        depth, inside = self.depth, self.inside
        while self.token not in (END, end) and len(errors) < MAX_ERRORS:
            start = self.position
            try:
                self.statement(file, errors)
            except InputError as error:
                errors.append(error)
                if self.tokens[start] in (".decl", ".type", ".comp"):
                    file.unreadable.add(self.tokens[start + 1])
                self.depth, self.inside, self.is_in_target = depth, inside, False
                self.recover(start)
        return file

    def statement(self, file: RuleFile, errors: list[InputError]) -> None:
        """statement := version | type | declaration | directive | component | instance | override | rules"""
        if is_name(self.token):
            file.rules.extend(self.rules())
        elif self.token == ".decl":
            self.declarations(file)
        elif self.token == ".type":
            file.types.append(self.type())
        elif self.token in (".input", ".output"):
            kind = self.token[1:]
            self.advance()
            file.directives.extend(self.directives(kind))
        elif self.token == ".version":
            self.version()
        elif self.token == ".comp":
            file.components.append(component := self.component(errors))
            file.unreadable.update(component.body.unreadable)
        elif self.token == ".init":
            file.instances.append(self.instance())
        elif self.token == ".override":
            if not self.inside:
                raise self.error(".override belongs inside a component")
            at = self.advance()
            file.overrides[self.mention("relation")] = at
        elif self.token == "." and is_name(word := self.tokens[self.position + 1]):
            self.later_directive(f".{word}", file)
        elif self.token == "#":
            self.preprocessor_line(file)
        elif not self.annotations():
            raise self.unexpected("a rule or a directive")

    def later_directive(self, word: str, file: RuleFile) -> None:
        """'.include' STRING | '.once' | '.pragma' STRING STRING? | '.plan' orders | ..."""
        if word in _REFUSED:
            raise self.refusal(word, _REFUSED[word])
        if word not in LATER_DIRECTIVES:
            raise self.error(
                f"unknown directive {word}{did_you_mean(word, (*DIRECTIVES, *LATER_DIRECTIVES))}"
            )
        doc, location = self.doc(), self.source.locate(self.advance())
        self.advance()
        if word == ".include":
            self.include(file)
        elif word == ".pragma":
            self.quoted("the name of an option in quotes")
            if self.token[:1] == '"':
                self.quoted("its value in quotes")
        elif word == ".plan":
            self.orders()
        elif word == ".printsize":
            file.directives.extend(self.directives("output"))
        elif word != ".once":
            name = self.mention("type", is_declared=True)
            file.types.append(TypeDeclaration(name, word[1:].removesuffix("_type"), doc, location))

    def preprocessor_line(self, file: RuleFile) -> None:
        """'#' 'include' STRING | '#' 'pragma' 'once'"""
        word, following = self.tokens[self.position + 1 : self.position + 3]
        if word in _PREPROCESSOR:
            raise self.refusal(f"C preprocessor (#{word})", "run the file through cpp -P first")
        if word != "include" and (word, following) != ("pragma", "once"):
            raise self.unexpected("a rule or a directive")
        self.advance()
        self.advance()
        if not self.accept("once"):
            self.include(file)

    def include(self, file: RuleFile) -> None:
        if self.inside:
            raise self.refusal(".include inside a component", "include a component, and derive from it")
        file.includes.append(self.quoted("the name of a file in quotes"))

    def quoted(self, expected: str) -> Constant:
        if self.token[:1] != '"' or len(self.token) == 1:
            raise self.unexpected(expected)
        at = self.offsets[self.position]
        return Constant(self.string(), at)

    def orders(self) -> None:
        """orders := DIGITS ':' '(' (DIGITS (',' DIGITS)*)? ')' (',' ...)*"""

        def digits() -> None:
            if not self.token.isdigit():
                raise self.unexpected("a number, as in .plan 1:(2, 1)")
            self.advance()

        while True:
            digits()
            self.expect(":")
            self.parenthesised(digits)
            if not self.accept(","):
                return

    def annotations(self) -> bool:
        """annotations := ('@' '!'? '[' anything ']')*, which mean nothing here"""
        start = self.position
        while self.token == "@" and "[" in self.tokens[self.position + 1 : self.position + 3]:
            self.advance()
            self.accept("!")
            self.expect("[")
            depth = 1
            while depth:
                if self.token == END:
                    raise self.unexpected("']' to close the annotation")
                depth += (self.token == "[") - (self.token == "]")
                self.advance()
        return self.position > start

    def component(self, errors: list[InputError]) -> Component:
        """component := '.comp' use (':' use (',' use)*)? '{' statements '}'"""
        self.advance()
        name, parameters, at = self.use(is_declared=True)
        bases: list[Use] = []
        self.inside += (name,)
        while self.accept(",") or self.accept(":"):
            bases.append(self.use())
        self.descend()
        self.expect("{")
        body = self.statements(errors, Doc(), "}")
        self.expect("}", f"'}}' to close {name}")
        self.depth, self.inside = self.depth - 1, self.inside[:-1]
        return Component(name, parameters, tuple(bases), body, at)

    def instance(self) -> Instance:
        """instance := '.init' NAME '=' use"""
        self.advance()
        name = self.mention("instance", "the name of an instance", is_declared=True)
        self.expect("=")
        return Instance(name, self.use())

    def use(self, is_declared: bool = False) -> Use:
        """use := NAME ('<' qualified (',' qualified)* '>')?"""
        at = self.offsets[self.position]
        name = self.mention("component", is_declared=is_declared)
        arguments: list[str] = []
        while self.accept("," if arguments else "<"):
            expected = "a type or a component"
            arguments.append(self.qualified(expected) if is_declared else self.mention("type", expected))
        if arguments:
            self.expect(">", "a comma or '>'")
        return Use(name, tuple(arguments), at)

    def recover(self, start: int) -> None:
        """Skip the rest of a faulty statement: a rule to its full stop, a directive to the next line."""
        is_directive = self.tokens[start].startswith((".", "#"))
        if self.position == start:
            self.advance()
        while self.token != END and self.token not in DIRECTIVES:
            at = self.offsets[self.position]
            starts_line = self.source.text[at - 1] == "\n" and self.source.text[at - 2] != "\\"
            if starts_line and (is_directive or self.source.text.startswith(LATER_DIRECTIVES, at)):
                return
            if is_name(self.token) and self.tokens[self.name_end(self.position)] == "(":
                self.mention("relation")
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
        """type := '.type' NAME ('<:' qualified | '=' (values | union | '[' columns ']' | branches))?"""
        doc = self.doc()
        location = self.source.locate(self.advance())
        type = TypeDeclaration(self.mention("type", is_declared=True), "", doc, location)
        if self.accept("<:"):
            return type._replace(parent=self.mention("type", "symbol, number or another type"))
        if not self.accept("="):
            if self.token[:1] not in (END, ".", "}", "#", "@") and not self.starts_rule():
                raise self.unexpected("'<: symbol', '<: number' or '=' and a list of values")
            return type._replace(parent="symbol")
        if self.token == "[":
            return type._replace(branches=(Branch("", self.parenthesised(self.column, "[]")),))
        if not is_name(self.token) and self.token != "@":
            values = self.values()
            return type._replace(parent="symbol" if isinstance(values[0], str) else "number", values=values)
        if self.token == "@" or self.tokens[self.position + 1] == "{":
            branches: list[Branch] = []
            while not branches or self.accept("|"):
                self.annotations()
                name = self.mention("branch", is_declared=True)
                branches.append(Branch(name, self.parenthesised(self.column, "{}")))
            return type._replace(branches=tuple(branches))
        members: list[str] = []
        while not members or self.accept("|"):
            members.append(self.mention("type"))
        return type._replace(members=tuple(members))

    def values(self) -> tuple[Value, ...]:
        """values := constant ('|' constant)*"""
        values: list[Value] = []
        while not values or self.accept("|"):
            at, constant = self.offsets[self.position], self.operand()
            if (
                not isinstance(constant, Constant)
                or isinstance(constant.value, float)
                or type(constant.value) is not type((*values[:1], constant.value)[0])
            ):
                raise self.source.error("a type lists strings, or else numbers, with | between them", at)
            values.append(constant.value)
        return tuple(values)

    def starts_rule(self) -> bool:
        return is_name(self.token) and self.tokens[self.name_end(self.position)] == "("

    def declarations(self, file: RuleFile) -> None:
        """declarations := '.decl' NAME (',' NAME)* '(' columns ')' qualifier*"""
        doc = self.doc()
        location = self.source.locate(self.advance())
        names: list[str] = []
        while not names or self.accept(","):
            names.append(self.mention("relation", is_declared=True))
        if self.token == "=" and self.tokens[self.position + 1] == "debug_delta":
            raise self.refusal("debug_delta", "analyze why shows how a row was derived")
        declaration = Declaration("", self.parenthesised(self.column), doc, location)
        while self.token in _QUALIFIERS and not self.starts_rule():
            if self.token in ("input", "output", "printsize"):
                kind = "input" if self.token == "input" else "output"
                file.directives.extend(Directive(kind, name, None, (), location) for name in names)
            declaration = self.qualifier(declaration)
        file.declarations.extend(declaration._replace(name=name) for name in names)

    def qualifier(self, declaration: Declaration) -> Declaration:
        """qualifier := 'keep' kept (',' kept)* | 'choice-domain' key (',' key)* | 'eqrel' | WORD"""
        word, columns = self.token, [column.name for column in declaration.columns]
        self.advance()
        if word == "keep":
            keep: list[Kept] = []
            while not keep or self.accept(","):
                keep += self.kept(columns, keep)
            return declaration._replace(keep=tuple(keep))
        if word == "choice":
            self.expect("-", "choice-domain")
            self.expect("domain", "choice-domain")
            column, keys = partial(self.column_number, columns), list(declaration.choices)
            while not keys or self.accept(","):
                keys.append(self.parenthesised(column) if self.token == "(" else (column(),))
            return declaration._replace(choices=tuple(keys))
        if word == "eqrel":
            return declaration._replace(is_equivalence=True)
        return declaration._replace(is_overridable=True) if word == "overridable" else declaration

    def column_number(self, columns: list[str]) -> int:
        if is_name(name := self.token) and name not in columns:
            raise self.error(f"there is no column {name}{did_you_mean(name, columns)}")
        return columns.index(self.name("the name of a column"))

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
        self.annotations()
        name = self.name("the name of a column")
        self.expect(":", f"a colon and the type of {name}")
        column = Column(name, self.mention("type", "a type"))
        if self.token == "<":
            raise self.refusal("lattice column", _REFUSED[".lattice"])
        return column

    def directives(self, kind: str) -> list[Directive]:
        """directives := qualified ('(' options ')')? (',' ...)*; options serve all the names before them"""
        directives: list[Directive] = []
        waiting = 0
        while not directives or self.accept(","):
            location = self.source.locate(self.offsets[self.position])
            directives.append(Directive(kind, self.mention("relation"), None, (), location))
            if self.token == "(":
                options = dict(self.parenthesised(self.option))
                if kind == "input":  # Those of an output say where and how to write, and nothing is written.
                    first = -1 if "table" in options else waiting
                    directives[first:] = [
                        with_options(each, options, self.source) for each in directives[first:]
                    ]
                waiting = len(directives)
        return directives

    def option(self) -> tuple[str, Constant]:
        """option := NAME '=' (STRING | NAME | DIGITS)"""
        name = self.name('an option, such as table="name"')
        self.expect("=")
        if name in ("table", "each") or not (is_name(value := self.token) or value.isdigit()):
            return name, self.quoted(
                "the name of a table in quotes" if name == "table" else "a value in quotes"
            )
        return name, Constant(value, self.advance())

    def rules(self) -> list[Rule]:
        """rules := atom '.' | atom (',' atom)* ':-' body '.' | atom '<=' atom ':-' body '.'"""
        heads = [self.head()]
        better = self.head() if self.accept("<=") else None
        while not better and self.accept(","):
            if len(heads) == MAX_HEADS:
                raise self.error(f"the rule passes the limit of {MAX_HEADS} heads", LimitError)
            self.annotations()
            heads.append(self.head())
        body: Body = ()
        if self.accept(":-"):
            self.annotations()
            body = self.body()
        elif better or len(heads) > 1:
            raise self.unexpected("':-'")
        end = self.expect(".", "a comma or a full stop" if body else "':-' or a full stop") + 1
        return [Rule(head, body, self.source, end, "", better) for head in heads]

    def head(self) -> Atom:
        at = self.offsets[self.position]
        return Atom(self.key(self.mention("relation")), self.parenthesised(self.term), False, at)

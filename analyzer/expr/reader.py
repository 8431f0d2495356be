"""Reads infix text and rocRoller's printed form, in any mixture.

    expression := operand (infix operand)* | expression '?' expression ':' expression
    operand    := prefix operand | '(' expression ')' | '{' comment ': ' expression '}' | call | leaf
    call       := Node '(' [Type ','] (expression | attribute ':' value), ... ')' [type]

Open constructs wait on a list rather than on Python's stack, so that depth costs only memory.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from analyzer.errors import InputError, LimitError, Location
from analyzer.expr.datatypes import DataType, RegisterType, find_type, mismatch
from analyzer.expr.nodes import MAX_DEPTH, Expr, build
from analyzer.expr.operators import (
    BIT_POSITIONS,
    FLAGS,
    INFIX_LEVELS,
    PREFIX,
    Attribute,
    Operator,
    operator_named,
)
from analyzer.expr.scanner import NAME, Scanner, whole_number
from analyzer.support.signatures import checked

MAX_TEXT_LENGTH = 16 * 2**20

_BRACKET, _CHOICE, _UNARY = 0, 1, len(INFIX_LEVELS) + 2
_INFIX = {
    symbol: (level, kind)
    for level, symbols in enumerate(INFIX_LEVELS, start=_CHOICE + 1)
    for symbol, kind in symbols.items()
}
_INFIX_SYMBOL = re.compile("|".join(map(re.escape, sorted(_INFIX, key=len, reverse=True))))
# A comment may hold ": " itself, so it runs to the last one before the next brace.
_COMMENT = re.compile(r"\{(.*?(?=: )(?::[^{}]*(?<! )(?=: ))?): ")
_CALL = re.compile(r"\s*(?=\()")
_LEADING_TYPE = re.compile(r"\s*(\w+)\s*,")
_ATTRIBUTE = re.compile(r"\s*(\w+)\s*[:=]\s*(-?\w+)")


@dataclass
class _Open:
    """An operator that waits for its last operand, or a bracket that waits for `closer`."""

    level: int
    position: int
    operator: Operator | None = None
    closer: str = ""
    first_operand: int = 0
    comment: str = ""
    attributes: dict[str, Attribute] = field(default_factory=dict)


@checked
def parse(text: str, source: str = "<expression>") -> Expr:
    """The expression in `text`. Errors give `source` as the name of the file."""
    _check_length(text, source)
    return _Reader(Scanner(text, 0, len(text), source)).expression()


def parse_lines(text: str, source: str) -> dict[int, Expr]:
    """An expression on each line, by line number. Lines may be blank, or start with # or //."""
    _check_length(text, source)
    found, start = {}, 0
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            found[number] = _Reader(Scanner(text, start, start + len(line), source)).expression()
        start += len(line) + 1
    return found


def _check_length(text: str, source: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise LimitError(
            f"the text is longer than the limit of {MAX_TEXT_LENGTH:,} characters", Location(source)
        )


class _Reader:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.operands: list[Expr] = []
        self.open: list[_Open] = []
        self.closers: list[str] = [""]
        # Where an error that carries no place of its own is shown.
        self.blame = scanner.position

    def expression(self) -> Expr:
        try:
            while True:
                while not self._operand():
                    pass
                if not self._continuation():
                    return self.operands[0]
        except InputError as error:
            raise error if error.location else self.scanner.located(error, self.blame) from None

    def _push(self, entry: _Open) -> None:
        if len(self.open) >= 3 * MAX_DEPTH:
            raise LimitError(f"the expression is deeper than the limit of {MAX_DEPTH:,} levels")
        self.open.append(entry)
        if entry.closer:
            self.closers.append(entry.closer)

    def _operand(self) -> bool:
        """Read a leaf and give True, or open a construct that an operand must follow."""
        scanner, in_arm = self.scanner, self.closers[-1] == ":"
        character = scanner.skip_space()
        start = self.blame = scanner.position
        leaf = scanner.number(in_arm)
        if leaf is None:
            leaf = scanner.register(self.open[-1].comment if self.open else "", in_arm)
        if leaf is None and (name := scanner.take(NAME)):
            if not scanner.take(_CALL):
                leaf = scanner.named_leaf(name[0], in_arm)
            elif (leaf := scanner.argument_leaf(name[0])) is None:
                self._open_call(operator_named(name[0]), start)
                return False
        if leaf is not None:
            self.operands.append(leaf)
            return True
        if character in PREFIX:
            scanner.position += 1
            self._push(_Open(_UNARY, start, operator_named(PREFIX[character])))
        elif character == "(":
            scanner.position += 1
            self._push(_Open(_BRACKET, start, closer=")"))
        elif comment := scanner.take(_COMMENT):
            self._push(_Open(_BRACKET, start, closer="}", comment=comment[1]))
        else:
            raise scanner.expected("{comment: expression}" if character == "{" else "an operand")
        return False

    def _open_call(self, operator: Operator, start: int) -> None:
        scanner = self.scanner
        scanner.position += 1
        call = _Open(_BRACKET, start, operator, ")", len(self.operands))
        self._push(call)
        word = _LEADING_TYPE.match(scanner.text, scanner.position, scanner.end)
        # One letter is more likely a name than a type's abbreviation.
        if operator.target_attribute and word and len(word[1]) > 1 and find_type(word[1]):
            call.attributes[operator.target_attribute] = word[1]
            scanner.position = word.end()

    def _continuation(self) -> bool:
        """Close what ends here. True if another operand must follow, False at the end of the text."""
        scanner = self.scanner
        while True:
            character = scanner.skip_space()
            start = scanner.position
            if symbol := scanner.take(_INFIX_SYMBOL):
                level, kind = _INFIX[symbol[0]]
                self._reduce(level)
                self._push(_Open(level, start, operator_named(kind)))
                return True
            if character == "?":
                self._reduce(_CHOICE + 1)
                scanner.position += 1
                self._push(_Open(_BRACKET, start, closer=":"))
                return True
            self._reduce(_CHOICE)
            call = self.open[-1] if self.open and self.open[-1].operator else None
            if character == "," and call:
                scanner.position += 1
                if not self._attribute(call):
                    return True
                if scanner.skip_space() not in (",", ")"):
                    raise scanner.expected("',' or ')'")
                continue
            if character != self.closers[-1]:
                raise scanner.expected(f"an operator or {self.closers[-1]!r}" if self.open else "an operator")
            if not character:
                return False
            scanner.position += 1
            self._close()
            if character == ":":
                return True

    def _attribute(self, call: _Open) -> bool:
        assert call.operator
        scanner = self.scanner
        match = _ATTRIBUTE.match(scanner.text, scanner.position, scanner.end)
        if not match or not call.operator.attributes:
            return False
        name, value = match.groups()
        if (
            name not in call.operator.attributes
            and len(self.operands) - call.first_operand != call.operator.arity
        ):
            return False
        self.blame, scanner.position = match.start(1), match.end()
        if name in call.attributes:
            raise InputError(f"{name} is given twice")
        if name in BIT_POSITIONS:
            call.attributes[name] = whole_number(value)
        elif name in FLAGS:
            call.attributes[name] = {"true": True, "false": False}.get(value.lower(), value)
        else:
            call.attributes[name] = value
        return True

    def _reduce(self, level: int) -> None:
        """Apply the waiting operators that bind at least as tightly as `level`."""
        while self.open and self.open[-1].level >= level:
            entry = self.open.pop()
            assert entry.operator and entry.operator.arity
            self.blame = entry.position
            self.operands[-entry.operator.arity :] = [
                build(entry.operator, self.operands[-entry.operator.arity :], {})
            ]

    def _close(self) -> None:
        entry = self.open.pop()
        self.closers.pop()
        self.blame = entry.position
        if entry.closer == ":":
            self._push(_Open(_CHOICE, entry.position, operator_named("Conditional")))
        elif entry.closer == "}":
            commented = self.operands[-1]
            if commented.get_comment() != entry.comment:
                commented.set_comment(entry.comment)
        elif entry.operator:
            stated = self.scanner.type_suffix()
            if stated and entry.operator.target_attribute:
                entry.attributes.setdefault(entry.operator.target_attribute, stated)
            call = build(entry.operator, self.operands[entry.first_operand :], entry.attributes)
            if stated and stated != call.data_type:
                _restate(call, entry.operator, stated)
            self.operands[entry.first_operand :] = [call]


def _restate(call: Expr, operator: Operator, stated: DataType) -> None:
    """Printed text omits wave sizes and tags' register types; only a comparison's suffix shows them."""
    is_truth = stated.kind in ("boolean", "mask", "none")
    is_constant = call.result_type.register_type == RegisterType.LITERAL
    is_untyped = stated.kind == call.data_type.kind == "none"
    if not is_untyped and (operator.typing not in ("comparison", "logical") or not is_truth or is_constant):
        raise mismatch(
            call.data_type, stated, f"this {call.kind} gives the first, but is marked as the second"
        )
    call.result_type = call.result_type._replace(data_type=stated)

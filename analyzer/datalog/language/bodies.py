"""The conditions and terms of rules and queries. Each method's docstring is the production that it reads."""

from __future__ import annotations

import math
import re

from analyzer.datalog.language.cursor import Cursor
from analyzer.datalog.language.functors import CAST, COMPARISONS, PRECEDENCE, STRING_TESTS, Site, to_number
from analyzer.datalog.language.syntax import (
    RECORD,
    Aggregate,
    Atom,
    Body,
    Call,
    Comparison,
    Constant,
    Disjunction,
    Term,
    Variable,
    Wildcard,
)
from analyzer.datalog.language.tokens import END, is_name

_AFTER_TERM = {*COMPARISONS, *PRECEDENCE, "==", ":"}
_AFTER_CONDITION = {",", ";", ".", ")", "}", END}
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_FOLDS = ("sum", "min", "max", "mean")
# Operators that are also the names of variables, as in `sum land : { ... }`.
_LATER_OPERATORS = ("land", "lor", "lxor", "bshru")
_FLOAT = re.compile(r"[0-9]+\.[0-9]+")
_ADDRESS = re.compile(r"[0-9]+(\.[0-9]+){3}")
_COUNTER_ADVICE = "number rows with count, or name them with term(...)"
_REFUSED_FUNCTORS = {
    "autoinc": _COUNTER_ADVICE,
    "ord": "strings compare directly, as in A < B, and term(X) gives any value a number",
    "recursive_iteration_cnt": "count the rounds in a column",
}


def negation(body: Body, at: int) -> Body:
    """By De Morgan's laws, so that only atoms and string tests are ever negated."""
    branches: list[Body] = []
    for part in body:
        if isinstance(part, Disjunction):
            branches.append(tuple(each for branch in part.branches for each in negation(branch, at)))
        elif isinstance(part, Comparison) and part.operator in _OPPOSITES:
            branches.append((part._replace(operator=_OPPOSITES[part.operator]),))
        else:
            branches.append((part._replace(negated=not part.negated),))
    return branches[0] if len(branches) == 1 else (Disjunction(tuple(branches), at),)


class BodyParser(Cursor):
    is_in_target = False  # Of an aggregate, so that the next colon is that aggregate's.

    def body(self) -> Body:
        """body := conjunction (';' conjunction)*"""
        at = self.offsets[self.position]
        branches = [self.conjunction()]
        while self.accept(";"):
            branches.append(self.conjunction())
        return branches[0] if len(branches) == 1 else (Disjunction(tuple(branches), at),)

    def conjunction(self) -> Body:
        """conjunction := ('!'* (literal | '(' body ')')) (',' ...)*"""
        literals: list[Atom | Comparison | Disjunction] = []
        while not literals or self.accept(","):
            at, is_negated = self.offsets[self.position], False
            while self.accept("!"):
                is_negated = not is_negated
            if self.token == "(" and not self.starts_term(self.position):
                self.descend()
                self.advance()
                body = self.body()
                self.expect(")", "a comma, a semicolon or ')'")
                self.depth -= 1
            else:
                body = (self.literal(),)
            literals += negation(body, at) if is_negated else body
        return tuple(literals)

    def starts_term(self, position: int) -> bool:
        """Whether an operator follows the parenthesis that opens at `position`."""
        tokens, depth = self.tokens, 0
        while (token := tokens[position]) != END and token != ".":
            position = self.name_end(position) if is_name(token) else position + 1
            if token == "(":
                depth += 1
            elif token == ")" and not (depth := depth - 1):
                return tokens[position] in _AFTER_TERM
        return False

    def literal(self) -> Atom | Comparison:
        """literal := atom | term COMPARISON term | 'true' | 'false'"""
        following = self.name_end(self.position)
        if self.tokens[following] == "(" and is_name(self.token) and not self.starts_term(following):
            return self.atom()
        if self.token in (END, ".", ")", "}"):
            raise self.unexpected("a condition such as relation(X)")
        if self.token in ("true", "false") and self.tokens[self.position + 1] in _AFTER_CONDITION:
            operator, at = "=" if self.token == "true" else "!=", self.advance()
            return Comparison(operator, Constant(0, at), Constant(0, at), False, at)
        left = self.term()
        if (operator := self.token) not in COMPARISONS:
            raise self.unexpected("'(' or a comparison" if isinstance(left, Variable) else "a comparison")
        at = self.advance()
        return Comparison(operator, left, self.term(), False, at)

    def atom(self) -> Atom | Comparison:
        """atom := qualified '(' terms ')'"""
        at = self.offsets[self.position]
        name = self.mention("relation")
        arguments = self.parenthesised(self.term)
        if name not in STRING_TESTS:
            return Atom(self.key(name), arguments, False, at)
        if len(arguments) != 2:
            raise self.source.error(f"{name} takes 2 arguments: what to look for, then the text", at)
        return Comparison(name, arguments[0], arguments[1], False, at)

    def term(self, above: int = 0) -> Term:
        """term := operand (OPERATOR operand)*"""
        depth = self.depth
        term = self.operand()
        while PRECEDENCE.get(operator := self.token, 0) > above:
            self.descend()
            at = self.advance()
            term = Call(operator, (term, self.term(PRECEDENCE[operator] - (operator == "^"))), at)
        self.depth = depth
        return term

    def operand(self) -> Term:
        """operand := NAME | '_' | constant | call | aggregate | record | PREFIX term | '(' term ')'"""
        token, at = self.token, self.offsets[self.position]
        if is_name(token) and token != "bnot" and not (token == "lnot" and self.is_operand_next()):
            if token in _REFUSED_FUNCTORS and self.tokens[self.position + 1] == "(":
                raise self.refusal(f"functor {token}", _REFUSED_FUNCTORS[token])
            self.advance()
            if self.token in (",", ")") or not self.continues(token):
                return Wildcard(at) if token == "_" else Variable(token, at)
            self.descend()
            return self.cast(at) if token == CAST else self.call_or_aggregate(token, at)
        if token[:1] == '"' and len(token) > 1:
            return Constant(self.string(), at)
        if token[:1].isdigit():
            return self.number()
        if token == "@":
            raise self.refusal("user-defined functor", "a rule file runs no code")
        if token not in ("-", "bnot", "lnot", "(", "[", "$"):
            raise self.unexpected("a variable, a string or a number")
        self.descend()
        if token in ("[", "$"):
            return self.record(at)
        self.advance()
        if token == "(":
            term = self.term()
            self.expect(")")
            return term
        operand = self.term(PRECEDENCE["*"])
        if token != "-":
            return Call(token, (operand,), at)
        if isinstance(operand, Constant) and not isinstance(operand.value, str) and not operand.type:
            return Constant(0 - operand.value, at)
        return Call("-", (Constant(0, at), operand), at)

    def is_operand_next(self) -> bool:
        token = self.tokens[self.position + 1]
        return (is_name(token) and token not in PRECEDENCE) or token[:1].isdigit() or token == "("

    def number(self) -> Constant:
        """number := DIGITS 'u'? | DIGITS '.' DIGITS"""
        if _ADDRESS.match(self.source.text, self.offsets[self.position]):
            raise self.refusal("IPv4 address", "write it in hexadecimal")
        token, at = self.token, self.advance()
        if not _FLOAT.fullmatch(token):
            value = to_number(Site(self.source, at), token.removesuffix("u"))
            return Constant(value, at, "unsigned" * token.endswith("u"))
        if math.isinf(float(token)):
            raise self.source.error("the number is too large for a float", at)
        return Constant(float(token), at)

    def record(self, at: int) -> Call:
        """record := '[' terms ']' | '$' qualified ('(' terms ')')?"""
        if self.token == "[":
            return Call(RECORD, self.parenthesised(self.term, "[]"), at)
        if not is_name(self.tokens[self.position + 1]):
            raise self.refusal("counter $", _COUNTER_ADVICE)
        self.advance()
        name = self.mention("branch")
        return Call(f"${name}", self.parenthesised(self.term) if self.token == "(" else (), at)

    def cast(self, at: int) -> Call:
        """cast := 'as' '(' term ',' qualified ')'"""
        self.expect("(")
        value = self.term()
        self.expect(",", "a comma and a type")
        type = self.mention("type")
        self.expect(")")
        return Call(CAST, (value,), at, type)

    def continues(self, name: str) -> bool:
        """Whether the name just read opens a call or an aggregate, and so is not a variable."""
        token = self.token
        if name not in _FOLDS:
            return token == "(" or (name == "count" and token == ":")
        if token == "-":
            return not self.is_in_target and self.is_colon_ahead()
        if token in PRECEDENCE:
            return token in _LATER_OPERATORS
        return is_name(token) or token[:1].isdigit() or token == "(" or token[:1] == '"'

    def is_colon_ahead(self) -> bool:
        """Whether a colon ends this term, as in `min -X : ...`, and is no later aggregate's."""
        depth = 0
        for position in range(self.position, len(self.tokens)):
            token = self.tokens[position]
            depth += (token == "(") - (token == ")")
            is_over = token in (":", "count", *_FOLDS, *COMPARISONS) or token in _AFTER_CONDITION - {")"}
            if depth < 0 or (is_over and not depth):
                return token == ":"
        return False

    def call_or_aggregate(self, name: str, at: int) -> Term:
        """call := NAME '(' terms ')';  aggregate := ('count' | FUNCTION term) ':' ('{' body '}' | atom)"""
        target, position, was_in_target = None, self.position, self.is_in_target
        if self.token == "(" and (name not in _FOLDS or self.has_several_arguments(position)):
            return Call(name, self.parenthesised(self.term), at)
        if name != "count":
            self.is_in_target = True
            target = self.term()
            if self.token != ":" and self.tokens[position] == "(":
                return Call(name, (target,), at)
        self.is_in_target = False
        self.expect(":")
        if self.accept("{"):
            body = self.body()
            self.expect("}", "a comma or '}'")
        else:
            body = (self.atom(),)
        self.is_in_target = was_in_target
        return Aggregate(name, target, body, at)

    def has_several_arguments(self, position: int) -> bool:
        """Whether the parenthesis at `position` is that of `min(A, B)`, and not of `min (A) * 2 : ...`."""
        depth = 0
        for each in range(position, len(self.tokens)):
            token = self.tokens[each]
            depth += (token in ("(", "{", "[")) - (token in (")", "}", "]"))
            if not depth or (depth == 1 and token == ","):
                return bool(depth) or each == position + 1
        return True

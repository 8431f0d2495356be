"""Finds the mistakes in a rule: unknown names, wrong arities, mixed types and unbound variables."""

from __future__ import annotations

from collections.abc import Iterable

from analyzer.datalog.language.clauses import (
    Clause,
    Conjunction,
    Range,
    Reduction,
    is_hidden,
    names,
    terms_of,
)
from analyzer.datalog.language.functors import FUNCTORS, STRING_TESTS
from analyzer.datalog.language.regexes import matcher
from analyzer.datalog.language.scopes import Lineage, Parts
from analyzer.datalog.language.syntax import (
    MARK,
    Atom,
    Call,
    Comparison,
    Constant,
    Declaration,
    Term,
    TypeDeclaration,
    Value,
    Variable,
    Wildcard,
    as_written,
    quote,
    variables,
)
from analyzer.errors import InputError, did_you_mean

_Types = dict[str, Lineage]


def check(clauses: Iterable[Clause], program: Parts) -> list[InputError]:
    """The mistakes in the alternatives of one rule, each once."""
    errors: dict[int, InputError] = {}
    for clause in clauses:
        _Checker(clause, program, errors).check()
    return [errors[at] for at in sorted(errors)]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unlisted(value: Value, type: TypeDeclaration | None) -> str:
    """What is wrong with a value, if the type lists its values and this is none of them."""
    if type is None or value in type.values:
        return ""
    hint = did_you_mean(str(value), map(str, type.values)) if isinstance(value, str) else ""
    hint = hint or f"; it has {', '.join(map(quote, type.values[:20]))}"
    return f"type {as_written(type.name)} has no value {quote(value)[:60]}{hint}"


class _Checker:
    def __init__(self, clause: Clause, program: Parts, errors: dict[int, InputError]) -> None:
        self.clause = clause
        self.relations = program.relations
        self.lineages = program.lineages
        self.listed = program.listed
        self.program = program
        self.errors = errors
        self.equations: list[tuple[Comparison, _Types]] = []

    def report(self, cause: str, at: int) -> None:
        if at not in self.errors:
            self.errors[at] = self.clause.rule.source.error(as_written(cause), at)

    def check(self) -> None:
        head = self.clause.head
        types = self.conjunction(self.clause.body, {}, head.arguments)
        for term in head.arguments:
            if isinstance(term, Wildcard):
                self.report("_ cannot stand in the head of a rule", term.at)
        if head.relation:  # A query's head has no name.
            self.atom(head, types)
        # Only now is the type of each variable known, as in `kind(Kind) :- Kind = "lod"`.
        for (operator, left, right, _, _), known in self.equations:
            for one, other in ((left, right), (right, left)):
                if operator in ("=", "!=") and isinstance(one, Variable):
                    self.require_listed(other, known.get(one.name, ()))

    def conjunction(self, body: Conjunction, outer: _Types, results: tuple[Term, ...]) -> _Types:
        """The type of each variable that the body binds."""
        types = dict(outer)
        waiting = []
        for literal in body:
            if isinstance(literal, Atom) and not literal.negated:
                self.atom(literal, types)
            else:
                waiting.append(literal)
        while waiting:
            still_waiting = [literal for literal in waiting if not self.settle(literal, types)]
            if len(still_waiting) == len(waiting):
                break
            waiting = still_waiting
        self.report_unbound(waiting, results, types)
        self.equations += [(each, types) for each in body if isinstance(each, Comparison)]
        return types

    def report_unbound(
        self, waiting: list[Atom | Comparison | Range | Reduction], results: tuple[Term, ...], types: _Types
    ) -> None:
        uses = [(each, literal) for literal in waiting for each in variables(*terms_of(literal))]
        unbound = [
            use
            for use in [*uses, *((each, None) for each in variables(*results))]
            if use[0].name not in types
        ]
        if not unbound:
            return
        # In `Y = X + 1`, it is X that the user must mend.
        assigned = {
            literal.left.name
            for literal in waiting
            if isinstance(literal, Comparison)
            and literal.operator == "="
            and isinstance(literal.left, Variable)
        }
        written = [use for use in unbound if not is_hidden(use[0])]
        known = [name for name in types if name[0] != "#"]
        for variable, literal in [use for use in written if use[0].name not in assigned] or written:
            if variable.name not in types:
                types[variable.name] = ()
                hint = did_you_mean(variable.name, known) or self.binding_hint(variable, literal)
                self.report(f"variable {variable.name} is not bound by any positive atom{hint}", variable.at)
        for literal in waiting:
            if isinstance(literal, Atom):
                self.declaration(literal)

    def binding_hint(self, variable: Variable, literal: object) -> str:
        if isinstance(literal, Reduction):
            return "; it is also used outside the aggregate, so it must be bound there"
        if variable.name[0].islower():
            return f'; for the string, write "{variable.name}"'
        return "; for any value, write _" if isinstance(literal, Atom) else ""

    def settle(self, literal: Atom | Comparison | Range | Reduction, types: _Types) -> bool:
        """Check a literal if all that it needs is bound."""
        if isinstance(literal, Comparison):
            return self.comparison(literal, types)
        needed = terms_of(literal) if isinstance(literal, Atom) else terms_of(literal)[1:]
        if not names(*needed) <= types.keys():
            return False
        if isinstance(literal, Atom):
            self.atom(literal, types)
        elif isinstance(literal, Range):
            self.narrow(literal.result, self.type_of(literal.call, types), types, "a range")
        else:
            self.narrow(literal.result, self.reduction(literal, types), types, literal.function)
        return True

    def reduction(self, reduction: Reduction, types: _Types) -> Lineage:
        outer = {variable.name: types[variable.name] for variable in reduction.outer}
        result: Lineage = ()
        for body in reduction.alternatives:
            found = self.type_of(reduction.target, self.conjunction(body, outer, (reduction.target,)))
            wanted = ("number",) if reduction.function in ("count", "sum") else result
            self.require(reduction.target, found, wanted, reduction.function)
            result = wanted or found
        return result

    def declaration(self, atom: Atom) -> Declaration | None:
        declaration = self.relations.get(atom.relation)
        if declaration is None:
            hint = self.nearest(atom.relation)
            if atom.relation in FUNCTORS:
                hint = f"; the functor gives a value, as in X = {atom.relation}(...)"
            elif atom is self.clause.head:
                hint = hint or "; declare it with .decl"
            self.report(f"unknown relation {atom.relation}{hint}", atom.at)
        elif declaration.world and atom is self.clause.head:
            self.report(f"a rule cannot add to {atom.relation}; test target(...) in its body", atom.at)
        elif len(declaration.columns) != len(atom.arguments):
            wanted = plural(len(declaration.columns), "argument")
            self.report(f"{declaration} takes {wanted}, not {len(atom.arguments)}", atom.at)
            return None
        return declaration

    def nearest(self, name: str) -> str:
        known = [as_written(each.name) for each in self.relations.values() if not each.world]
        (world, rest), (first, _, last) = self.program.split_world(name), name.rpartition(".")
        if world:
            return did_you_mean(rest, known)
        if last in known and first and first.partition(".")[0] not in self.program.instances:
            return f": {first} is no target or instance{did_you_mean(first, sorted(self.program.worlds))}"
        return did_you_mean(name, dict.fromkeys([*known, *STRING_TESTS]))

    def atom(self, atom: Atom, types: _Types) -> None:
        if (declaration := self.declaration(atom)) is None:
            for name in names(*atom.arguments):
                types.setdefault(name, ())
            return
        for term, column in zip(atom.arguments, declaration.columns, strict=True):
            wanted = self.lineages.get(column.type, ())
            if isinstance(term, Variable):
                if types.setdefault(term.name, wanted) != wanted:
                    self.narrow(term, wanted, types, f"column {column.name} of {atom.relation}")
            elif isinstance(term, Constant):
                self.require(
                    term, self.type_of(term, types), wanted, f"column {column.name} of {atom.relation}"
                )

    def narrow(self, variable: Variable, wanted: Lineage, types: _Types, user: str) -> None:
        found = types.setdefault(variable.name, wanted)
        if self.require(variable, found, wanted, user):
            types[variable.name] = max(found, wanted, key=len)

    def require(self, term: Term, found: Lineage, wanted: Lineage, user: str) -> bool:
        """Types mix if one lies above the other."""
        if found[: len(wanted)] == wanted[: len(found)]:
            self.require_listed(term, wanted)
            return True
        self.report(f"{_name(term)} has type {_type(found)}, but {user} needs type {_type(wanted)}", term.at)
        return False

    def require_listed(self, term: Term, lineage: Lineage) -> None:
        if (
            isinstance(term, Constant)
            and lineage
            and (cause := unlisted(term.value, self.listed(lineage[-1])))
        ):
            self.report(cause, term.at)

    def comparison(self, comparison: Comparison, types: _Types) -> bool:
        operator, left, right, _, at = comparison
        left_bound, right_bound = names(left) <= types.keys(), names(right) <= types.keys()
        if not (left_bound and right_bound):
            variable, value = (right, left) if left_bound else (left, right)
            if operator != "=" or not (left_bound or right_bound) or not isinstance(variable, Variable):
                return False
            types[variable.name] = self.type_of(value, types)
        elif operator in STRING_TESTS:
            self.string_test(comparison, types)
        else:
            one, other = self.type_of(left, types), self.type_of(right, types)
            if one[: len(other)] != other[: len(one)]:
                sides = f"{_name(left)} of type {_type(one)} with {_name(right)} of type {_type(other)}"
                self.report(f"cannot compare {sides}", at)
        return True

    def string_test(self, test: Comparison, types: _Types) -> None:
        operator, pattern, text, _, at = test
        for term in (pattern, text):
            self.require(term, self.type_of(term, types), ("symbol",), operator)
        if operator != "contains" and isinstance(pattern, Variable) and isinstance(text, Constant):
            self.report(f"the text comes second: write {operator}({_name(text)}, {_name(pattern)})", at)
        if operator == "match" and isinstance(pattern, Constant):
            try:
                matcher(self.clause.rule.source, pattern.at, str(pattern.value))
            except InputError as error:
                self.errors[pattern.at] = error

    def type_of(self, term: Term, types: _Types) -> Lineage:
        if isinstance(term, Variable):
            return types.get(term.name, ())
        if isinstance(term, Constant):
            return ("symbol",) if isinstance(term.value, str) else ("number",)
        if isinstance(term, Call):
            return self.call(term, types)
        self.report("_ can only be an argument of a relation", term.at)
        return ()

    def call(self, call: Call, types: _Types) -> Lineage:
        found = [self.type_of(argument, types) for argument in call.arguments]
        if (functor := FUNCTORS.get(call.functor)) is None:
            hint = did_you_mean(call.functor, FUNCTORS)
            if call.functor in self.relations or call.functor in STRING_TESTS:
                hint = "; it is a condition, and has no value"
            self.report(f"unknown functor {call.functor}{hint}", call.at)
            return ()
        parameters = [parameter for parameter in functor.parameters if parameter != "..."]
        if repeats := "..." in functor.parameters:
            parameters += parameters[-1:] * (len(found) - len(parameters))
        if len(parameters) != len(found):
            wanted = ("at least " if repeats else "") + plural(len(parameters), "argument")
            self.report(f"{call.functor} takes {wanted}, not {len(found)}", call.at)
            return ()
        same = max(found, key=len)
        for argument, lineage, parameter in zip(call.arguments, found, parameters, strict=True):
            if parameter != "any":
                self.require(argument, lineage, same if parameter == "same" else (parameter,), call.functor)
        return same if functor.result == "same" else (functor.result,)


def _type(lineage: Lineage) -> str:
    return lineage[-1].replace(MARK, " (your own)")


def _name(term: Term) -> str:
    if isinstance(term, Constant):
        return quote(term.value)[:60]
    return term.name if isinstance(term, Variable) and not is_hidden(term) else "this value"

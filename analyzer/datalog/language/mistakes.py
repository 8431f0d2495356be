"""Finds the mistakes in a rule: unknown names, wrong arities, mixed types and unbound variables."""

from __future__ import annotations

from collections.abc import Iterable

from analyzer.datalog.language.clauses import (
    Clause,
    Conjunction,
    Range,
    Reduction,
    bound_by,
    is_hidden,
    names,
    terms_of,
)
from analyzer.datalog.language.functors import CAST, FUNCTORS, ROW, STRING_TESTS
from analyzer.datalog.language.regexes import matcher
from analyzer.datalog.language.scopes import Lineage, Parts
from analyzer.datalog.language.syntax import (
    MARK,
    NIL,
    RECORD,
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
from analyzer.datalog.language.types import unknown_type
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
        if better := self.clause.rule.better:
            self.subsumption(head, better)
        # Only now is the type of each variable known, as in `kind(Kind) :- Kind = "lod"`.
        for (operator, left, right, _, _), known in self.equations:
            for one, other in ((left, right), (right, left)):
                if operator in ("=", "!=") and isinstance(one, Variable):
                    self.require_listed(other, known.get(one.name, ()))

    def subsumption(self, head: Atom, better: Atom) -> None:
        if better.relation != head.relation:
            self.report(f"both sides of <= must be rows of {head.relation}", better.at)
        elif (each := self.relations.get(head.relation)) and (
            each.keep or each.choices or each.is_equivalence
        ):
            self.report("a relation with keep, choice-domain or eqrel cannot also have subsumption", head.at)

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
        if not written and not self.errors:
            text = self.clause.rule.source.text
            at = next((each.at for each, _ in unbound if text[each.at] == "_"), unbound[0][0].at)
            self.report(
                "nothing gives this a value; _ can only stand in a record that is being taken apart", at
            )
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
        if variable.name in ("__FILE__", "__LINE__", "__INCL__"):
            return f"; Soufflé's {variable.name} is not supported"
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
            wanted = result
            if reduction.function not in ("min", "max"):
                wanted = result or (found[:1] if found[:1] in (("float",), ("unsigned",)) else ("number",))
            elif found[:1] == (RECORD,):
                self.report("records have no order", reduction.at)
            self.require(reduction.target, found, wanted, reduction.function)
            result = wanted or found
        return ("float",) if reduction.function == "mean" else result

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
            types[variable.name] = min(found, wanted, key=self.breadth)

    def breadth(self, lineage: Lineage) -> tuple[bool, int, int]:
        """Less for the narrower of two types that mix."""
        return len(lineage) < 2, len(self.program.leaves(lineage)), -len(lineage)

    def require(self, term: Term, found: Lineage, wanted: Lineage, user: str) -> bool:
        if self.program.mixes(found, wanted):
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
            if not bound_by(comparison, types.keys()):
                return False
            unknown, value = (right, left) if left_bound else (left, right)
            self.bind(unknown, self.type_of(value, types), types)
        elif operator in STRING_TESTS:
            self.string_test(comparison, types)
        else:
            one, other = self.type_of(left, types), self.type_of(right, types)
            if operator not in ("=", "!=") and one[:1] == (RECORD,):
                self.report("records have no order", at)
            elif not self.program.mixes(one, other):
                sides = f"{_name(left)} of type {_type(one)} with {_name(right)} of type {_type(other)}"
                self.report(f"cannot compare {sides}", at)
        return True

    def bind(self, term: Term, found: Lineage, types: _Types) -> None:
        """Give types to the variables of a term that takes a value apart."""
        if isinstance(term, Variable):
            types[term.name] = found
        elif isinstance(term, Call) and term.functor == CAST:
            self.bind(term.arguments[0], found[: 2 if found[:1] == (RECORD,) else 1], types)
            self.require(term, self.call(term, types), found, "this place")
        elif isinstance(term, Call):
            self.require(term, self.record(term, types), found, "this place")

    def record(self, record: Call, types: _Types) -> Lineage:
        fields = self.program.fields(record.type, record.functor)
        if fields is not None and len(fields) == len(record.arguments):
            for term, field in zip(record.arguments, fields, strict=True):
                user, wanted = f"field {field.name} of {record.type}", self.lineages.get(field.type, ())
                if isinstance(term, Variable):
                    self.narrow(term, wanted, types, user)
                else:
                    self.require(term, self.type_of(term, types), wanted, user)
            return self.lineages[record.type]
        if fields is not None:
            name = record.type if record.functor == RECORD else record.functor
            self.report(f"{name} has {plural(len(fields), 'field')}, not {len(record.arguments)}", record.at)
        elif record.functor != RECORD:
            name = record.functor[1:]
            self.report(f"unknown branch {name}{did_you_mean(name, self.program.branches)}", record.at)
        else:
            self.report_misplaced("a record", record)
        types.update(dict.fromkeys(names(record) - types.keys(), ()))
        return ()

    def report_misplaced(self, what: str, record: Call | Constant) -> None:
        if record.type:
            self.report(f"this is {what}, but its place needs type {record.type}", record.at)
        elif not self.errors:
            self.report(f"nothing tells the type of {what} here; write as(..., Type) around it", record.at)

    def cast(self, cast: Call, found: Lineage) -> Lineage:
        wanted = self.lineages.get(cast.type, ())
        shared = 2 if wanted[:1] == (RECORD,) else 1
        if cause := unknown_type(self.program, cast.type):
            self.report(cause, cast.at)
        elif found and wanted and found[:shared] != wanted[:shared]:
            advice = "use to_number, to_unsigned, to_float or to_string"
            self.report(f"as cannot turn type {_type(found)} into {_type(wanted)}; {advice}", cast.at)
        return wanted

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
            if term.value is NIL and not term.type:
                return (RECORD,)
            if term.value is NIL and self.program.fields(term.type, RECORD) is None:
                self.report_misplaced("nil", term)
                return ()
            if term.type:
                return self.lineages[term.type]
            return (
                "symbol"
                if isinstance(term.value, str)
                else "number"
                if isinstance(term.value, int)
                else "float",
            )
        if isinstance(term, Call):
            return self.call(term, types)
        self.report("_ can only be an argument of a relation", term.at)
        return ()

    def call(self, call: Call, types: _Types) -> Lineage:
        if call.is_record:
            return self.record(call, types)
        if call.functor == ROW:
            return ()
        found = [self.type_of(argument, types) for argument in call.arguments]
        if call.functor == CAST:
            return self.cast(call, found[0])
        if (functor := FUNCTORS.get(call.functor)) is None:
            hint = did_you_mean(call.functor, FUNCTORS)
            if call.functor in self.relations or call.functor in STRING_TESTS:
                hint = "; it is a condition, and has no value"
            self.report(f"unknown functor {call.functor}{hint}", call.at)
            return ()
        parameters = [call.type or each for each in functor.parameters if each not in ("...", "?")]
        if "?" in functor.parameters and len(found) < len(parameters):
            parameters.pop()
        if repeats := "..." in functor.parameters:
            parameters += parameters[-1:] * (len(found) - len(parameters))
        if len(parameters) != len(found):
            wanted = ("at least " if repeats else "") + plural(len(parameters), "argument")
            self.report(f"{call.functor} takes {wanted}, not {len(found)}", call.at)
            return ()
        same = max(found, key=len)
        for argument, lineage, parameter in zip(call.arguments, found, parameters, strict=True):
            if lineage[:1] == (RECORD,) and call.functor not in ("term", "bag", "to_string"):
                self.report(f"{call.functor} takes no record", call.at)
            elif parameter != "any":
                self.require(argument, lineage, same if parameter == "same" else (parameter,), call.functor)
        return same if functor.result == "same" else (call.type or functor.result,)


def _type(lineage: Lineage) -> str:
    return lineage[-1].replace(MARK, " (your own)")


def _name(term: Term) -> str:
    if isinstance(term, Constant):
        return quote(term.value)[:60]
    return term.name if isinstance(term, Variable) and not is_hidden(term) else "this value"

"""Gives literals, operators and records the types of the places where they stand.

`7 / 2` is 3 in a column of numbers, and 3.5 in one of floats. Terms that must have one type are put in one
class, and the first type that a class meets is its own. A clash is left for `mistakes` to report.
"""

from __future__ import annotations

from analyzer.datalog.language.clauses import Clause, Conjunction, Range, Reduction, flattened, substituted
from analyzer.datalog.language.functors import CAST, FUNCTORS, OVERLOADS, STRING_TESTS
from analyzer.datalog.language.scopes import Parts, in_scope
from analyzer.datalog.language.syntax import (
    NIL,
    RECORD,
    Aggregate,
    Atom,
    Call,
    Comparison,
    Constant,
    Rule,
    Term,
    Variable,
)
from analyzer.datalog.language.witnesses import with_witnesses

_CLASSIC = ("symbol", "number")
_LARGEST_FLOAT_BITS = 1023


def clauses_of(rule: Rule, program: Parts) -> list[Clause]:
    bases: set[str] = set()
    has_aggregates = False
    for part in rule.parts:
        if isinstance(part, Variable):
            continue
        if isinstance(part, Atom):
            if declaration := program.relations.get(part.relation):
                bases.update(program.base(column.type) for column in declaration.columns)
        elif isinstance(part, Constant):
            bases.add(part.type or ("float" if isinstance(part.value, float) else "number"))
        elif isinstance(part, Call):
            bases.add(_base_of_call(part, rule, program))
        elif isinstance(part, Aggregate):
            has_aggregates = True
            bases.add("float" if part.function == "mean" else "number")
    clauses = flattened(rule, has_nil=RECORD in bases)
    if has_aggregates:
        clauses = [each for clause in clauses for each in with_witnesses(clause)]
    return clauses if bases.issubset(_CLASSIC) else [_Typer(each, program).typed() for each in clauses]


def _base_of_call(call: Call, rule: Rule, program: Parts) -> str:
    """Empty if it must be inferred."""
    if call.is_record:
        return RECORD
    if call.functor == CAST:
        return RECORD * (program.base(program.type_key(call.type, rule.scope, rule.source)) == RECORD)
    if call.functor == "+" and not any(_is_plain_number(each) for each in call.arguments):
        return ""  # It may join strings.
    return FUNCTORS[call.functor].result.replace("same", "number") if call.functor in FUNCTORS else "number"


def _is_plain_number(term: Term) -> bool:
    return isinstance(term, Constant) and isinstance(term.value, int)


class _Class:
    """Terms of one type: a base, or the key of a record type."""

    def __init__(self, type: str = "") -> None:
        self._type = type
        self._joined: _Class | None = None

    @property
    def root(self) -> _Class:
        root = self
        while root._joined:
            root = root._joined
        if root is not self:
            self._joined = root
        return root

    @property
    def type(self) -> str:
        return self.root._type

    def join(self, other: _Class) -> _Class:
        one, other = self.root, other.root
        if one is not other and not other._type:
            other._joined = one
        elif not one._type:
            one._joined = other if one is not other else None
        return one


class _Typer:
    def __init__(self, clause: Clause, program: Parts) -> None:
        self.clause = clause
        self.program = program
        self.classes: dict[int, _Class] = {}  # By the identity of a term.
        self.records: list[tuple[Call, list[_Class]]] = []  # Those whose type is not known yet.

    def typed(self) -> Clause:
        self.conjunction((*self.clause.body, self.clause.head), {})
        while known := [each for each in self.records if self.classes[id(each[0])].type]:
            self.records = [each for each in self.records if not self.classes[id(each[0])].type]
            for call, fields in known:
                wanted = self.program.fields(self.classes[id(call)].type, self.tag(call))
                for field, column in zip(fields, wanted or (), strict=False):
                    self.of_type(column.type).join(field)
        head = self.clause.head._replace(arguments=tuple(map(self.rewritten, self.clause.head.arguments)))
        return Clause(self.clause.rule, head, self.summing(substituted(self.clause.body, self.rewritten)))

    def of_type(self, type: str) -> _Class:
        lineage = self.program.lineages.get(type, ("",))
        return _Class(lineage[1] if lineage[0] == RECORD else lineage[0])

    def tag(self, record: Call) -> str:
        key = in_scope(record.functor[1:], self.clause.rule.scope, self.program.branches)
        return f"${key}" if key else record.functor

    def cast_type(self, cast: Call) -> str:
        return self.program.type_key(cast.type, self.clause.rule.scope, self.clause.rule.source)

    def conjunction(self, body: Conjunction, variables: dict[str, _Class]) -> None:
        for atom in body:
            if isinstance(atom, Atom) and (declaration := self.program.relations.get(atom.relation)):
                for term, column in zip(atom.arguments, declaration.columns, strict=False):
                    self.of_type(column.type).join(self.term(term, variables))
        for literal in body:
            if isinstance(literal, Comparison):
                left, right = self.term(literal.left, variables), self.term(literal.right, variables)
                if literal.operator not in STRING_TESTS:
                    left.join(right)
            elif isinstance(literal, Range):
                self.term(literal.result, variables).join(self.term(literal.call, variables))
            elif isinstance(literal, Reduction):
                self.reduction(literal, variables)

    def reduction(self, reduction: Reduction, variables: dict[str, _Class]) -> None:
        result = self.term(reduction.result, variables)
        for body in reduction.alternatives:
            inner = {each.name: self.term(each, variables) for each in reduction.outer}
            self.conjunction(body, inner)
            target = self.term(reduction.target, inner)
            fixed = {"count": "number", "mean": "float"}.get(reduction.function)
            result.join(_Class(fixed) if fixed else target)

    def term(self, term: Term, variables: dict[str, _Class]) -> _Class:
        if isinstance(term, Variable):
            found = variables.setdefault(term.name, _Class())
        elif isinstance(term, Constant) and term.value is not NIL:
            found = _Class(term.type or {float: "float", str: "symbol"}.get(type(term.value), ""))
        elif isinstance(term, Call):
            found = self.call(term, [self.term(each, variables) for each in term.arguments])
        else:
            found = _Class()
        self.classes[id(term)] = found
        return found

    def call(self, call: Call, arguments: list[_Class]) -> _Class:
        if call.is_record:
            self.records.append((call, arguments))
            return _Class(self.program.branches.get(self.tag(call)[1:], ""))
        if call.functor == CAST:
            return self.of_type(self.cast_type(call)).join(arguments[0])
        if call.functor in OVERLOADS["unsigned"] or call.functor in ("min", "max"):
            result = _Class()
            for argument in arguments:
                result.join(argument)
            return result
        return _Class(FUNCTORS[call.functor].result if call.functor in FUNCTORS else "")

    def rewritten(self, term: Term) -> Term:
        type = self.classes.get(id(term), _Class()).type
        if isinstance(term, Constant):
            if term.value is NIL:
                return term._replace(type=type)
            if isinstance(term.value, int) and not term.type:
                if type == "float" and term.value.bit_length() <= _LARGEST_FLOAT_BITS:
                    return Constant(float(term.value), term.at)
                if type == "unsigned" and term.value >= 0:
                    return term._replace(type=type)
        if not isinstance(term, Call):
            return term
        call = term._replace(arguments=tuple(map(self.rewritten, term.arguments)))
        if call.is_record:
            return call._replace(functor=self.tag(call), type=type)
        if call.functor == CAST:
            return call._replace(type=self.cast_type(call))
        return call._replace(type=type) if call.functor in OVERLOADS.get(type, ()) else call

    def summing(self, body: Conjunction) -> Conjunction:
        """A sum must know its type even when it has nothing to add."""
        return tuple(
            each._replace(
                type="float" * (self.classes[id(each.result)].type == "float"),
                alternatives=tuple(map(self.summing, each.alternatives)),
            )
            if isinstance(each, Reduction)
            else each
            for each in body
        )

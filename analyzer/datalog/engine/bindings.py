"""Terms and conditions interpreted over one binding at a time, for proofs and for the second engine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from analyzer.datalog.engine.fixpoint import distinct
from analyzer.datalog.engine.plan import Assignment, Unpacking
from analyzer.datalog.language.clauses import Conjunction, Range, Reduction
from analyzer.datalog.language.functors import TESTS, Site, aggregator, function_of
from analyzer.datalog.language.syntax import (
    Atom,
    Call,
    Comparison,
    Constant,
    Record,
    Row,
    Source,
    Term,
    Value,
    Variable,
)

Binding = dict[str, Value]
# A row in which None stands for any value.
Pattern = tuple[Value | None, ...]


def value_of(term: Term, binding: Binding, source: Source) -> Value:
    if isinstance(term, Variable):
        return binding[term.name]
    if isinstance(term, Constant):
        return term.value
    assert isinstance(term, Call)
    arguments = [value_of(argument, binding, source) for argument in term.arguments]
    value: Value = function_of(term)(Site(source, term.at), *arguments)
    return value


def pattern_of(atom: Atom, binding: Binding) -> Pattern:
    return tuple(
        binding.get(term.name) if isinstance(term, Variable) else getattr(term, "value", None)
        for term in atom.arguments
    )


def unify(atom: Atom | Call, row: Row | Pattern, binding: Binding) -> Binding | None:
    """The binding extended so that the atom matches the row, if it can be."""
    extended = dict(binding)
    for term, value in zip(atom.arguments, row, strict=True):
        if value is None:
            continue
        if isinstance(term, Variable) and extended.setdefault(term.name, value) != value:
            return None
        if isinstance(term, Constant) and term.value != value:
            return None
    return extended


def extend(
    action: Comparison | Assignment | Unpacking | Range | Reduction,
    binding: Binding,
    source: Source,
    reduce: Callable[[Reduction, Binding], Value | None],
) -> Iterator[Binding]:
    """Each way in which a condition other than an atom holds."""
    if isinstance(action, Comparison):
        left, right = value_of(action.left, binding, source), value_of(action.right, binding, source)
        if TESTS[action.operator](Site(source, action.at), left, right) != action.negated:
            yield binding
        return
    if isinstance(action, Unpacking):
        record = binding[action.record.name]
        assert isinstance(record, Record)
        if record.tag == action.pattern.functor:
            yield from filter(None, [unify(action.pattern, record.fields, binding)])
        return
    values: range | list[Value]
    if isinstance(action, Assignment):
        values = [value_of(action.value, binding, source)]
    elif isinstance(action, Range):
        limits = [value_of(limit, binding, source) for limit in action.call.arguments]
        values = function_of(action.call)(Site(source, action.call.at), *limits)
    else:
        values = [value for value in [reduce(action, binding)] if value is not None]
    name = action.result.name
    if name not in binding:
        yield from ({**binding, name: value} for value in values)
    elif binding[name] in values:
        yield binding


def aggregate(
    reduction: Reduction, solve: Callable[[Conjunction], Iterable[Binding]], source: Source, room: int
) -> Value | None:
    """`solve` gives the matches of one alternative, each once."""
    matches = (match for body in reduction.alternatives for match in solve(body))
    values: Iterable[Value]
    if len(reduction.alternatives) > 1 and reduction.function not in ("min", "max"):
        keyed = (
            (tuple(match[each.name] for each in reduction.counted), value_of(reduction.target, match, source))
            for match in matches
        )
        values = distinct(keyed, room)
    else:
        values = (value_of(reduction.target, match, source) for match in matches)
    return aggregator(reduction.function, reduction.type)(Site(source, reduction.at), values)

"""A clause as Python loops over hash indexes.

No text of the user's reaches the generated code: variables are numbered, and constants are passed as values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from analyzer.datalog.engine.fixpoint import Join, NoRoomError, SpentError, distinct
from analyzer.datalog.engine.plan import (
    Assignment,
    Step,
    Unpacking,
    can_fail,
    key_columns,
    plan,
    waits_its_turn,
)
from analyzer.datalog.language.clauses import Clause, Range, Reduction, names
from analyzer.datalog.language.functors import MAX_INTEGER_BITS, ROW, TESTS, Site, aggregator, function_of
from analyzer.datalog.language.regexes import matcher
from analyzer.datalog.language.syntax import Atom, Call, Comparison, Constant, Term, Variable

# Python allows 20 nested loops in a function.
_MAX_LOOPS = 16

_INLINE = {
    "band": "({} & {})",
    "bor": "({} | {})",
    "bxor": "({} ^ {})",
    "bnot": "(~{})",
    "strlen": "len({})",
    "=": "{} == {}",
    "!=": "{} != {}",
    "<": "{} < {}",
    "<=": "{} <= {}",
    ">": "{} > {}",
    ">=": "{} >= {}",
    "contains": "{} in {}",
    "starts_with": "{1}.startswith({0})",
    "ends_with": "{1}.endswith({0})",
}


def compiled(clause: Clause, steps: Sequence[Step]) -> tuple[Callable[..., Join], list[object], list[Any]]:
    """What makes the join, the constants that it takes, and the relation and columns of each index.

    Before those it takes `known`, `found` and `left`, the number of rows that its loops may read.
    """
    return _Compiler(clause).compile(steps)


@lru_cache(maxsize=4096)
def _factory(code: str) -> Callable[..., Join]:
    """Many rules have the same shape, and so the same code."""
    namespace: dict[str, Any] = {"NoRoomError": NoRoomError, "SpentError": SpentError}
    exec(compile(code, "<rule>", "exec"), namespace)
    factory: Callable[..., Join] = namespace["factory"]
    return factory


def _tuple(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


class _Function:
    """The lines of one generated function."""

    def __init__(self, name: str, parameters: Iterable[str]) -> None:
        self.call = f"{name}({', '.join(parameters)})"
        self.lines = [f" def {self.call}:", "  nonlocal left"]
        self.loops = 0

    def line(self, text: str) -> None:
        self.lines.append(" " * (self.loops + 2) + text)

    def loop(self, target: str, rows: str) -> None:
        self.line(f"if (left := left - len(rows := {rows})) < 0: raise SpentError")
        self.line(f"for {target} in rows:")
        self.loops += 1

    def require(self, condition: str) -> None:
        self.line(f"if not ({condition}): {'continue' if self.loops else 'return'}")

    def leave(self, loops: int) -> None:
        """Break out of the innermost loops."""
        for remaining in reversed(range(loops)):
            self.line("break")
            self.loops -= 1
            if remaining:
                self.line("else: continue")


class _Compiler:
    def __init__(self, clause: Clause) -> None:
        self.clause = clause
        self.constants: list[object] = []
        self.lookups: dict[tuple[str, tuple[int, ...]], str] = {}
        self.variables: dict[str, str] = {}
        self.functions: list[_Function] = []
        self.memos: list[str] = []

    def compile(self, steps: Sequence[Step]) -> tuple[Callable[..., Join], list[object], list[Any]]:
        head = self.clause.head.arguments
        emit = [
            f"row = {_tuple(map(self.term, head))}",
            "if row not in known:",
            " found[row] = None",
            " if len(found) > room: raise NoRoomError",
        ]
        join = _Function("join", ["delta", "room"])
        self.functions.append(join)
        self.steps(join, steps, names(*head), emit)
        parameters = [
            "known",
            "found",
            "left",
            *(f"c{n}" for n in range(len(self.constants))),
            *self.lookups.values(),
        ]
        lines = [f"def factory({', '.join(parameters)}):"]
        lines += [f" {memo} = {{}}" for memo in self.memos]
        lines += [line for function in self.functions for line in function.lines]
        return _factory("\n".join([*lines, " return join"])), self.constants, list(self.lookups)

    def function(self, variables: Iterable[str]) -> _Function:
        parameters = [*map(self.variable, sorted(variables)), "room"]
        self.functions.append(_Function(f"f{len(self.functions)}", parameters))
        return self.functions[-1]

    def steps(self, code: _Function, steps: Sequence[Step], results: set[str], emit: list[str]) -> None:
        """Run `emit` at least once for each distinct value of `results`."""
        loops_when_settled = None
        for position, step in enumerate(steps):
            if code.loops == _MAX_LOOPS:
                rest = self.function(step.bound)
                code.line(f"yield from {rest.call}" if emit[0].startswith("yield") else rest.call)
                self.steps(rest, steps[position:], results, emit)
                return
            # Once the results have values, one way to satisfy the rest is enough, unless that hides an error.
            if waits_its_turn(step.action):
                loops_when_settled = None
            elif loops_when_settled is None and results <= step.bound:
                loops_when_settled = code.loops
            self.step(code, step, results.union(*(later.uses for later in steps[position + 1 :])))
        for line in emit:
            code.line(line)
        if loops_when_settled is not None:
            code.leave(code.loops - loops_when_settled)

    def step(self, code: _Function, step: Step, needed: set[str]) -> None:
        action = step.action
        if isinstance(action, Atom):
            self.atom(code, action, step, needed)
        elif isinstance(action, Comparison):
            code.require(("not " if action.negated else "") + self.test(action))
        elif isinstance(action, Assignment):
            code.line(f"{self.term(action.result)} = {self.term(action.value)}")
        elif isinstance(action, Unpacking):
            record = self.term(action.record)
            code.require(f"{record}.tag == {self.constant(action.pattern.functor)}")
            for index, field in enumerate(fields := action.pattern.arguments):
                if names(field) <= step.bound | names(*fields[:index]):
                    code.require(f"{self.term(field)} == {record}.fields[{index}]")
                else:
                    code.line(f"{self.term(field)} = {record}.fields[{index}]")
        elif isinstance(action, Range) and action.result.name in step.bound:
            code.require(f"{self.term(action.result)} in {self.term(action.call)}")
        elif isinstance(action, Range):
            code.loop(self.term(action.result), self.term(action.call))
        else:
            self.reduction(code, action, action.result.name in step.bound)

    def atom(self, code: _Function, atom: Atom, step: Step, needed: set[str]) -> None:
        columns = () if step.is_delta else key_columns(atom, step.bound)
        targets, checks = [], []
        for column, term in enumerate(atom.arguments):
            if column in columns or not isinstance(term, Variable | Constant):
                targets.append("_")
            elif isinstance(term, Constant) or self.term(term) in targets:
                targets.append(f"t{column}")
                checks.append(f"t{column} == {self.term(term)}")
            else:
                targets.append(self.term(term))
        if step.is_delta:
            rows = "delta"
        else:
            is_whole = len(columns) == len(atom.arguments)
            lookup = (atom.relation, () if is_whole else columns)
            table = self.lookups.setdefault(lookup, f"r{len(self.lookups)}")
            parts = [self.term(atom.arguments[column]) for column in columns]
            key = parts[0] if len(parts) == 1 and not is_whole else _tuple(parts)
            if not checks and not (step.uses - step.bound) & needed:
                code.require(("not " if atom.negated else "") + (f"{key} in {table}" if columns else table))
                return
            rows = f"{table}.get({key}, ())" if columns else table
        code.loop(_tuple(targets), rows)
        for check in checks:
            code.require(check)

    def reduction(self, code: _Function, reduction: Reduction, is_bound: bool) -> None:
        outer = names(*reduction.outer)
        target = self.term(reduction.target)
        is_union = len(reduction.alternatives) > 1
        counted = reduction.counted
        if reduction.function in ("min", "max") and not can_fail(reduction.target):
            counted, is_union = (), False
        match = f"{_tuple(map(self.term, counted))}, {target}" if is_union else target
        calls = []
        for body in reduction.alternatives:
            generator = self.function(outer)
            calls.append(generator.call)
            self.steps(
                generator, plan(body, given=outer), names(*counted, reduction.target), [f"yield {match}"]
            )
        values = calls[0] if len(calls) == 1 else f"{self.constant(chain)}({', '.join(calls)})"
        if is_union:
            values = f"{self.constant(distinct)}({values}, room)"
        memo, key = f"m{len(self.memos)}", _tuple(map(self.term, reduction.outer))
        self.memos.append(memo)
        reduce = self.constant(aggregator(reduction.function, reduction.type))
        code.line(f"if {key} not in {memo}: {memo}[{key}] = {reduce}({self.site(reduction.at)}, {values})")
        result = self.term(reduction.result)
        if is_bound:
            code.require(f"{result} == {memo}[{key}]")
        else:
            code.require(f"({result} := {memo}[{key}]) is not None")

    def test(self, test: Comparison) -> str:
        if test.operator == "match" and isinstance(test.left, Constant):
            matches = matcher(self.clause.rule.source, test.at, str(test.left.value))
            return f"{self.constant(matches)}({self.term(test.right)})"
        left, right = self.term(test.left), self.term(test.right)
        if test.operator in _INLINE:
            return _INLINE[test.operator].format(left, right)
        return f"{self.constant(TESTS[test.operator])}({self.site(test.at)}, {left}, {right})"

    def term(self, term: Term) -> str:
        if isinstance(term, Variable):
            return self.variable(term.name)
        if isinstance(term, Constant):
            return self.constant(term.value)
        assert isinstance(term, Call)
        arguments = [self.term(argument) for argument in term.arguments]
        if term.functor == ROW:
            return _tuple(arguments)
        if term.functor in _INLINE and not term.type:
            return _INLINE[term.functor].format(*arguments)
        if term.functor in ("+", "-") and not term.type:  # The functor is called only to report an overflow.
            too_wide = f"{self.constant(function_of(term))}({self.site(term.at)}, n, 0)"
            total = f" {term.functor} ".join(arguments)
            return f"(n if (n := {total}).bit_length() <= {MAX_INTEGER_BITS} else {too_wide})"
        if term.functor in ("min", "max"):
            return f"{term.functor}({', '.join(arguments)})"
        return f"{self.constant(function_of(term))}({self.site(term.at)}, {', '.join(arguments)})"

    def variable(self, name: str) -> str:
        return self.variables.setdefault(name, f"v{len(self.variables)}")

    def constant(self, value: object) -> str:
        self.constants.append(value)
        return f"c{len(self.constants) - 1}"

    def site(self, at: int) -> str:
        return self.constant(Site(self.clause.rule.source, at))

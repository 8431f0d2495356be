"""A Program's answers according to clingo.

The translation starts from the rules as parsed, and shares no planning or arithmetic with the engines, apart
from the hashes of `term` and `bag`. clingo's integers wrap at 32 bits, so by default each number is a term
that sorts in numeric order, and callbacks do the arithmetic. `wide=False` uses clingo's own numbers, which
is what a fair benchmark needs. Nested aggregates, and a `sum` of numbers past 32 bits, are refused.
"""

import itertools
import math
import operator
import re
from fractions import Fraction

import clingo

from analyzer.datalog.engine.table_inputs import table_rows
from analyzer.datalog.language.functors import FUNCTORS
from analyzer.datalog.language.syntax import (
    Aggregate,
    Atom,
    Call,
    Constant,
    Disjunction,
    Variable,
    Wildcard,
    walk,
)

CLINGO_OPERATORS = {"+": "+", "-": "-", "*": "*", "/": "/", "%": "\\", "band": "&", "bor": "?", "bxor": "^"}

PYTHON = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: math.trunc(Fraction(a, b)),
    "%": lambda a, b: a - b * math.trunc(Fraction(a, b)),
    "band": operator.and_,
    "bor": operator.or_,
    "bxor": operator.xor,
    "bnot": operator.invert,
    "bshl": operator.lshift,
    "bshr": operator.rshift,
    "min": min,
    "max": max,
    "cat": lambda *parts: "".join(parts),
    "strlen": len,
    "substr": lambda text, start, size: "".join(c for i, c in enumerate(text) if start <= i < start + size),
    "to_string": str,
    "to_number": lambda text: int(text, 0 if re.match(r"[-+]?0[xXbB]", text) else 10),
    "range": range,
    "match": lambda pattern, text: int(bool(re.fullmatch(pattern, text))),
    "contains": lambda part, text: int(part in text),
    "starts_with": lambda prefix, text: int(text.startswith(prefix)),
    "ends_with": lambda suffix, text: int(text.endswith(suffix)),
    **{
        name: lambda *args, name=name: FUNCTORS[name].apply(None, *args)
        for name in ("term", "bag", "bag_union")
    },
}


def solve(program, inputs, wanted, wide=True, target=None):
    """The rows of each wanted relation. `inputs` may stand in for any relation."""
    callbacks = Callbacks(wide)
    control = clingo.Control(["--warn=none"])
    control.add("base", [], translate(program, inputs, wanted, wide, target))
    control.ground([("base", [])], context=callbacks)
    answers = {}
    for name in wanted:
        atoms = list(
            control.symbolic_atoms.by_signature(f"r_{plain(name)}", len(program.relations[name].columns))
        )
        assert all(atom.is_fact for atom in atoms), f"grounding did not decide {name}"
        answers[name] = {tuple(map(decode, atom.symbol.arguments)) for atom in atoms}
    return answers


def translate(program, inputs, wanted, wide=True, target=None):
    """The facts and rules that the wanted relations depend on, in clingo's language."""

    def is_given(name):
        return name in inputs and not program.relations[name].is_input

    needed, pending = set(), list(wanted)
    while pending:
        if (name := pending.pop()) not in needed:
            needed.add(name)
            pending += [] if is_given(name) else program.uses[name]
    lines = []
    for name in sorted(needed):
        declaration = program.relations[name]
        if declaration.is_input or is_given(name):
            rows = table_rows(program, name, target) if declaration.table else inputs[name]
            predicate = head_name(declaration)
            for row in rows() if callable(rows) else rows:
                lines.append(f"{predicate}({','.join([spell(value, wide) for value in row])}).")
        if declaration.keep:
            lines += keep_rules(declaration)
    for rule in program.rules:
        if rule.head.relation in needed and not is_given(rule.head.relation):
            lines += RuleTranslator(program, rule, wide).rules()
    return "\n".join(lines)


def head_name(declaration):
    return f"{'offer' if declaration.keep else 'r'}_{plain(declaration.name)}"


def keep_rules(declaration):
    """Offers that are no worse than those before them feed the recursion; the best of them is the answer."""
    name, columns = plain(declaration.name), [f"C{number}" for number in range(len(declaration.columns))]
    kept = [columns[each.column] for each in declaration.keep]
    row, key = ",".join(columns), "".join(f"{each}," for each in columns if each not in kept)
    bests = " ".join(each.best for each in declaration.keep)
    improves = f'@improves("{name}","{bests}",({key}),{",".join(kept)})'
    rules = [f"seen_{name}({row}) :- offer_{name}({row}), 1 = {improves}."]
    choices = []
    for number, (best, column) in enumerate(declaration.keep):
        rival = ",".join(
            "V" if each == columns[column] else "_" if each in kept[number:] else each for each in columns
        )
        choices.append(f"{columns[column]} = #{best} {{ V : seen_{name}({rival}) }}")
    return [*rules, f"r_{name}({row}) :- seen_{name}({row}), {', '.join(choices)}."]


def plain(name):
    return name.replace(".", "'")


def spell(value, wide):
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    if not wide:
        assert -(2**31) <= value < 2**31, f"{value} needs wide=True"
        return str(int(value))
    return str(encode(value))


def encode(value):
    digits = len(f"{abs(value):x}")
    size, text = (digits, f"{value:x}") if value >= 0 else (-digits, f"{value + 16**digits:0{digits}x}")
    return clingo.Function("n", [clingo.Number(size), clingo.String(text)])


def decode(symbol):
    kind = symbol.type
    if kind == clingo.SymbolType.String:
        return symbol.string
    if kind == clingo.SymbolType.Number:
        return symbol.number
    size, text = symbol.arguments
    return int(text.string, 16) - (16**-size.number if size.number < 0 else 0)


class Callbacks:
    def __init__(self, wide):
        self.number = encode if wide else clingo.Number
        self.best = {}

    def call(self, name, *arguments):
        try:
            value = PYTHON[name.string](*map(decode, arguments))
        except (ZeroDivisionError, ValueError):
            return []  # clingo may get here before the condition that guards this.
        if isinstance(value, range):
            return [self.number(each) for each in value]
        return clingo.String(value) if isinstance(value, str) else self.number(value)

    def widen(self, number):
        return encode(number.number)

    def narrow(self, number):
        return clingo.Number(decode(number))

    def improves(self, name, bests, key, *values):
        for best, old, new in zip(
            bests.string.split(), self.best.get((name, key), values), values, strict=True
        ):
            if PYTHON[best](old, new) != new:
                return clingo.Number(0)
            if old != new:
                break
        self.best[name, key] = values
        return clingo.Number(1)


def alternatives(body):
    choices = [
        [each for branch in literal.branches for each in alternatives(branch)]
        if isinstance(literal, Disjunction)
        else [[literal]]
        for literal in body
    ]
    return [list(itertools.chain(*choice)) for choice in itertools.product(*choices)]


class RuleTranslator:
    def __init__(self, program, rule, wide):
        self.program, self.rule, self.wide = program, rule, wide
        self.uses = [part.name for part in walk(rule.head, *rule.body) if isinstance(part, Variable)]
        self.in_aggregate = False
        self.extra = []

    def rules(self):
        for body in alternatives(self.rule.body):
            self.extra = []
            head = self.rule.head
            arguments = ",".join(map(self.term, head.arguments))
            literals = [*map(self.literal, body), *self.extra] or ["#true"]
            yield f"{head_name(self.program.relations[head.relation])}({arguments}) :- {'; '.join(literals)}."

    def literal(self, literal):
        if isinstance(literal, Atom):
            return self.atom(literal)
        left, right = self.term(literal.left), self.term(literal.right)
        if literal.operator not in PYTHON:
            return f"{left} {literal.operator} {right}"
        return f'{spell(int(not literal.negated), self.wide)} = @call("{literal.operator}",{left},{right})'

    def atom(self, atom):
        arguments = []
        for term in atom.arguments:
            is_unused = isinstance(term, Variable) and self.uses.count(term.name) == 1
            if isinstance(term, Wildcard) or (is_unused and atom.negated):
                arguments.append(f"V{term.at}" if self.in_aggregate and not atom.negated else "_")
            else:
                arguments.append(self.term(term))
        recursion = self.program.strata[self.rule.head.relation].relations
        is_unfinished = self.program.relations[atom.relation].keep and atom.relation in recursion
        prefix = "seen" if is_unfinished else "r"
        return f"{'not ' * atom.negated}{prefix}_{plain(atom.relation)}({','.join(arguments)})"

    def term(self, term):
        if isinstance(term, Constant):
            return spell(term.value, self.wide)
        if isinstance(term, Variable):
            return f"V_{term.name}"
        if isinstance(term, Aggregate):
            return self.aggregate(term)
        assert isinstance(term, Call)
        arguments = [self.term(argument) for argument in term.arguments]
        if not self.wide and term.functor in CLINGO_OPERATORS:
            return f"({CLINGO_OPERATORS[term.functor].join(arguments)})"
        call = f'@call("{term.functor}",{",".join(arguments)})'
        if term.functor != "range":
            return call
        self.extra.append(f"V{term.at} = {call if self.wide else f'{arguments[0]}..{arguments[1]}-1'}")
        return f"V{term.at}"

    def aggregate(self, aggregate):
        if self.in_aggregate:
            raise NotImplementedError(f"{self.rule.location}: clingo has no nested aggregates")
        self.in_aggregate, outer = True, self.extra
        conditions = []
        for body in alternatives(aggregate.body):
            self.extra = []
            target = self.term(aggregate.target) if aggregate.target else "1"
            conditions.append(", ".join([*map(self.literal, body), *self.extra]))
        self.in_aggregate, self.extra = False, outer
        result, function = f"A{aggregate.at}", aggregate.function
        if function in ("count", "sum"):
            weight = f"@narrow({target})" if function == "sum" and self.wide else target
            found = [set(re.findall(r"\bV\w+", re.sub(r'"(\\.|[^"\\])*"', "", each))) for each in conditions]
            target = ",".join([weight, *sorted(set.intersection(*found))])
        outer.append(f"{result} = #{function} {{ {'; '.join(f'{target} : {each}' for each in conditions)} }}")
        if function in ("min", "max"):
            outer.append(f"#inf < {result} < #sup")
        elif self.wide:
            return f"@widen({result})"
        return result

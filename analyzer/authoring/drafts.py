"""Rules typed at a prompt: whether they are complete, and the declarations that they leave out."""

from __future__ import annotations

from collections.abc import Iterator

from analyzer.datalog import Program, Rule
from analyzer.datalog.language.functors import CAST, COMPARISONS, FUNCTORS, OVERLOADS
from analyzer.datalog.language.parser import parse_file
from analyzer.datalog.language.syntax import (
    Aggregate,
    Atom,
    Call,
    Comparison,
    Constant,
    Source,
    Term,
    Variable,
    as_written,
    walk,
)
from analyzer.datalog.language.tokens import DIRECTIVES, END, tokenize
from analyzer.errors import InputError


def is_complete(text: str) -> bool:
    """Whether more lines are not plainly on their way."""
    tokens, _, docs = tokenize(text, 0, len(text))
    tokens = tokens[: tokens.index(END)]
    if len(tokens) in docs or (tokens and tokens[-1].startswith("/*")):
        return False
    if not tokens or tokens[-1] == "." or '"' in tokens:
        return True
    if tokens[-1] in (",", ";", ":", *COMPARISONS) or sum(map(tokens.count, "({[")) > sum(
        map(tokens.count, ")}]")
    ):
        return False
    return ":-" not in tokens or "." in tokens[-1 - tokens[::-1].index(":-") :]


def is_definition(text: str, program: Program) -> bool:
    """Rules and directives are. So are facts, unless they read as a query of a loaded relation."""
    tokens, _, _ = tokenize(text, 0, len(text))
    if ":-" in tokens or not set(tokens).isdisjoint(DIRECTIVES) or tokens[0] == ".":
        return True
    errors: list[InputError] = []
    facts = parse_file(Source("", text), errors).rules
    if errors or not all(isinstance(term, Constant) for fact in facts for term in fact.head.arguments):
        return False
    declared = program.visible.get(tokens[0])
    return len(facts) > 1 or bool(facts and declared and declared.location.file.startswith("<"))


def missing_declarations(text: str, program: Program, wider: Program) -> list[str]:
    """A `.decl` for each new relation, where the types of its columns show in its first rule.

    `wider` has more relations that a rule may use. A head is one of them only if that is public.
    """
    file = parse_file(Source("", text), [])
    heads = {rule.head.relation for rule in file.rules}
    borrowed = [each for each in wider.visible.values() if each.is_output or each.name not in heads]
    declared = (*borrowed, *program.visible.values(), *file.declarations)
    types = {as_written(each.name): [as_written(column.type) for column in each.columns] for each in declared}
    for part in walk(*(literal for rule in file.rules for literal in rule.body)):
        if isinstance(part, Atom) and (local := program.split_world(part.relation)[1]) in types:
            types.setdefault(part.relation, types[local])
    found = []
    for rule in file.rules:
        name, terms = rule.head.relation, rule.head.arguments
        if (
            name not in types
            and "." not in name
            and all(inferred := [_type(term, rule, types, ()) for term in terms])
        ):
            types[name] = inferred
            columns = (f"{column}: {type}" for column, type in zip(_names(terms), inferred, strict=True))
            found.append(f".decl {name}({', '.join(columns)})")
    return found


def _names(terms: tuple[Term, ...]) -> Iterator[str]:
    names = [term.name if isinstance(term, Variable) else "" for term in terms]
    for number, name in enumerate(names, start=1):
        yield name if name and names.count(name) == 1 else f"Column{number}"


def _type(term: Term, rule: Rule, types: dict[str, list[str]], asked: tuple[str, ...]) -> str:
    """Empty if it cannot be told."""
    if isinstance(term, Constant):
        return term.type or {str: "symbol", float: "float"}.get(type(term.value), "number")
    if isinstance(term, Aggregate) and term.function == "mean":
        return "float"
    if isinstance(term, Call) and term.functor == CAST:
        return term.type
    if isinstance(term, Call) and term.functor in OVERLOADS["unsigned"]:
        found = {_type(each, rule, types, asked) for each in term.arguments}
        return min(found & OVERLOADS.keys(), default="number")
    if isinstance(term, Aggregate):
        return _type(term.target, rule, types, asked) if term.target else "number"
    if isinstance(term, Call) and term.functor in FUNCTORS and term.arguments:
        result = FUNCTORS[term.functor].result
        return _type(term.arguments[0], rule, types, asked) if result == "same" else result
    if not isinstance(term, Variable) or term.name in asked:
        return ""
    equal: list[Term] = []
    for part in walk(*rule.body):
        if isinstance(part, Atom):
            for argument, known in zip(part.arguments, types.get(part.relation, ()), strict=False):
                if isinstance(argument, Variable) and argument.name == term.name:
                    return known
        elif isinstance(part, Comparison) and part.operator == "=":
            sides = ((part.left, part.right), (part.right, part.left))
            equal += [other for side, other in sides if isinstance(side, Variable) and side.name == term.name]
    return _type(equal[0], rule, types, (*asked, term.name)) if equal and len(asked) < 20 else ""


def is_blank(text: str) -> bool:
    return tokenize(text, 0, len(text))[0][0] == END

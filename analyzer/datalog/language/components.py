"""Turns each `.init` into the declarations and rules of its component, under the instance's name."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from analyzer.datalog.language.functors import CAST
from analyzer.datalog.language.scopes import Shadows, in_scope
from analyzer.datalog.language.syntax import (
    Call,
    Column,
    Component,
    Doc,
    Instance,
    RuleFile,
    Source,
    TypeDeclaration,
    Use,
    as_written,
)
from analyzer.errors import LimitError, did_you_mean

MAX_DEPTH = 100
MAX_STATEMENTS = 100_000


class _Context(NamedTuple):
    """Where a name is written."""

    source: Source
    scope: str = ""  # The prefix of the instance, such as "outer.inner.".
    arguments: Mapping[str, tuple[str, _Context]] = {}  # What each parameter stands for.
    nested: Mapping[str, Component] = {}  # The components that are declared inside those around it.
    trail: tuple[str, ...] = ()  # The components that led here.

    def meaning(self, name: str) -> tuple[str, _Context]:
        return self.arguments.get(name, (name, self))


class _Part(NamedTuple):
    """One component's own statements in one instance."""

    body: RuleFile
    context: _Context


class Expander:
    """`components` are the keys of those at the top of any file, and `find` gives each."""

    def __init__(
        self, components: Collection[str], find: Callable[[str], Component], shadows: Shadows
    ) -> None:
        self._components, self._find, self._shadows = components, find, shadows
        self._parts: list[_Part] = []
        self._statements = 0

    def add(self, instance: Instance, source: Source) -> None:
        self._instantiate(instance, _Context(source))

    def files(self, known_types: Collection[str]) -> list[RuleFile]:
        """What the instances hold. Rules and directives get their scope, and are resolved by the program."""
        types = {*known_types, *(at.scope + each.name for body, at in self._parts for each in body.types)}

        def type_key(name: str, context: _Context) -> str:
            name, context = context.meaning(name)
            outside = name if context.source.is_shipped else self._shadows.type(name)
            return in_scope(name, context.scope, types) or outside

        return [
            body._replace(
                types=[
                    each.keyed(partial(type_key, context=at), at.scope)._replace(name=at.scope + each.name)
                    for each in (*body.types, *_cast_parameters(body, at))
                ],
                declarations=[
                    each._replace(
                        name=at.scope + each.name,
                        columns=tuple(Column(name, type_key(type, at)) for name, type in each.columns),
                    )
                    for each in body.declarations
                ],
                directives=[each._replace(scope=at.scope) for each in body.directives],
                rules=[each._replace(scope=at.scope) for each in body.rules],
            )
            for body, at in self._parts
        ]

    def _instantiate(self, instance: Instance, context: _Context) -> None:
        parts = self._inherit(instance.use, context, f"{context.scope}{instance.name}.")
        self._parts += parts
        nested = {name: each for part in parts for name, each in part.context.nested.items()}
        names: set[str] = set()
        for body, at in parts:
            for inner in body.instances:
                if inner.name in names:
                    raise at.source.error(f"there is already an instance {inner.name}", inner.use.at)
                names.add(inner.name)
                self._instantiate(inner, at._replace(nested=nested))

    def _inherit(self, use: Use, context: _Context, scope: str) -> list[_Part]:
        """The bases of a component, less what it overrides, and then the component."""
        component = self._component(use, context)
        body = component.body
        self._statements += (
            1 + len(body.types) + len(body.declarations) + len(body.directives) + len(body.rules)
        )
        if self._statements > MAX_STATEMENTS:
            cause = f"the instances pass the limit of {MAX_STATEMENTS:,} statements"
            raise context.source.error(cause, use.at, LimitError)
        if len(context.trail) == MAX_DEPTH:
            chain = context.trail[-2:]
            cause = f"components are nested deeper than the limit of {MAX_DEPTH}, by {' and '.join(chain)}"
            raise context.source.error(as_written(f"{cause}; none may hold itself"), use.at, LimitError)
        inside = _Context(
            body.source,
            scope,
            dict(zip(component.parameters, map(context.meaning, use.arguments), strict=True)),
            {**context.nested, **{each.name: each for each in body.components}},
            (*context.trail, component.name),
        )
        bases = [part for base in component.bases for part in self._inherit(base, inside, scope)]
        return [*_overridden(bases, body), _Part(body, inside)]

    def _component(self, use: Use, context: _Context) -> Component:
        name, written = context.meaning(use.name)
        key = name if written.source.is_shipped else self._shadows.component(name)
        component = written.nested.get(name) or (self._find(key) if key in self._components else None)
        if component is None:
            hint = did_you_mean(name, [*written.nested, *map(as_written, self._components)])
            raise context.source.error(f"unknown component {name}{hint}", use.at)
        if len(component.parameters) != len(use.arguments):
            wanted = f"<{', '.join(component.parameters)}>" if component.parameters else "no arguments"
            raise context.source.error(f"component {name} takes {wanted}", use.at)
        return component


def _cast_parameters(body: RuleFile, context: _Context) -> Iterable[TypeDeclaration]:
    """An alias for each parameter that a cast names, as a rule later knows no more than its instance."""
    parts = (part for rule in body.rules for part in rule.parts) if context.arguments else ()
    return {
        part.type: TypeDeclaration(part.type, "", Doc(), body.source.locate(part.at), members=(part.type,))
        for part in parts
        if isinstance(part, Call) and part.functor == CAST and part.type in context.arguments
    }.values()


def _overridden(bases: list[_Part], body: RuleFile) -> Iterator[_Part]:
    allowed = {each.name for base in bases for each in base.body.declarations if each.is_overridable}
    for name, at in body.overrides.items():
        if name not in allowed:
            hint = did_you_mean(name, allowed)
            raise body.source.error(f"no base of this component declares {name} overridable{hint}", at)
    for base, context in bases:
        rules = [rule for rule in base.rules if rule.head.relation not in body.overrides]
        yield _Part(base._replace(rules=rules), context)

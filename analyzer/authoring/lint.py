"""What is legal in a rule file, but most likely a slip."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from analyzer.authoring.hazard_rows import misspelt_words
from analyzer.authoring.workspace import RuleSet, Workspace
from analyzer.datalog import Declaration, Rule
from analyzer.datalog.language.syntax import NIL, Atom, Variable, as_written, quote, walk
from analyzer.errors import InputError, did_you_mean
from analyzer.isa.reviews import complaints
from analyzer.isa.spelling import Home, strings_in, unquoted_values
from analyzer.isa.targets import Target

_TAGS = ("holds", "fails", "source")
# The columns that hold a word from a closed list, and what such a word is called.
_LABELS = {("property", 1): "property", ("opcode_class", 1): "class", ("coexec", 1): "category"}
_NAMED_TYPES = {"Instruction": ("instruction", 0), "Variant": ("variant", 0)}


def warnings(workspace: Workspace) -> list[InputError]:
    """In the order of their files and lines."""
    found = [*_without_pseudocode(workspace), *rule_warnings(workspace)]
    found += [each for target in workspace.targets for each in complaints(target, workspace.knowledge)]
    return _in_order(found)


def rule_warnings(workspace: Workspace) -> list[InputError]:
    """Those that can lie in a rule file."""
    vocabulary = _Vocabulary(workspace)
    used = {name for each in workspace.rule_sets for name in _used(each)}
    found = list(misspelt_words(workspace))
    for rule_set in workspace.rule_sets:
        heads: dict[tuple[object, int, str], list[Atom]] = {}  # Those that share a body.
        for rule in (rules := rule_set.rules()):
            heads.setdefault((rule.source, rule.end, rule.scope), []).append(rule.head)
        for rule in rules:
            lone = _lone_variables(rule, heads[rule.source, rule.end, rule.scope], rule_set)
            is_of_isa = rule_set.kind not in ("expr", "diff", "compare")
            unquoted = list(vocabulary.unquoted(rule, rule_set)) if is_of_isa else []
            places = {each.location for each in unquoted}
            found += [*unquoted, *(each for each in lone if each.location not in places)]
            if is_of_isa:
                found += vocabulary.unknown_constants(rule, rule_set)
        for declaration in rule_set.declarations():
            found += _declaration_slips(declaration, rule_set, used)
            found += _public_shadows(declaration, rule_set, workspace)
    return _in_order(found)


def _in_order(found: list[InputError]) -> list[InputError]:
    return sorted({str(each): each for each in found}.values(), key=lambda each: each.location or ())


def read_everything(workspace: Workspace) -> None:
    """Raise the mistakes in tables and pseudocode, which are otherwise read only when a rule needs them."""
    targets = (
        workspace.targets[:1] if workspace.target or not workspace.knowledge.overlays else workspace.targets
    )
    for target in targets:
        for kind in ("isa", "sanitizer", "tuning", "checks"):
            isa = workspace.isa(target, kind)
            for name, declaration in isa.database.program.relations.items():
                if declaration.table:
                    isa.database.given(name)
        if any(any(root.glob("facts/*")) for root in workspace.knowledge.overlays):
            for name in ("variant_operand", "variant_modifier", "variant_tree"):
                isa.database.relation(name)


def _without_pseudocode(workspace: Workspace) -> Iterator[InputError]:
    for target in workspace.targets if workspace.knowledge.overlays else ():
        yield from workspace.isa(target).undescribed


def _used(rule_set: RuleSet) -> set[str]:
    used = {each for name, uses in rule_set.program.uses.items() for each in uses if each != name}
    return used.union(map(as_written, used))


def _lone_variables(rule: Rule, heads: list[Atom], rule_set: RuleSet) -> Iterator[InputError]:
    parts = [*rule.parts, *walk(*(each for each in heads if each is not rule.head))]
    variables = [part for part in parts if isinstance(part, Variable)]
    if any(each.branches for each in rule_set.program.types.values()):
        variables = [each for each in variables if each.name != NIL]
    counts = Counter(variable.name for variable in variables)
    for variable in variables:
        if counts[variable.name] == 1 and variable.name[0] != "_":
            hint = did_you_mean(variable.name, counts.keys() - {variable.name})
            cause = f"{variable.name} is used only once{hint or '; write _ if any value will do'}"
            yield rule.source.error(cause, variable.at)


def _declaration_slips(declaration: Declaration, rule_set: RuleSet, used: set[str]) -> Iterator[InputError]:
    program, name, place = rule_set.program, declaration.name, declaration.location
    shown = as_written(name)
    # The tool's Python reads some shipped relations, and leaves others for users to fill.
    if not any(source.is_shipped for source in program.sources if source.name == place.file):
        if name not in used and not declaration.is_output:
            yield InputError(f"no rule uses {shown}; if it is for queries, add .output {shown}", place)
        if not declaration.is_input and not program.spans[name]:
            yield InputError(f"{shown} is always empty: it has no rules, facts or .input", place)
    for tag in declaration.doc.tags:
        if tag.name not in _TAGS and (hint := did_you_mean(tag.name, _TAGS)):
            yield InputError(f"unknown tag @{tag.name}{hint}", tag.location)


def _public_shadows(
    declaration: Declaration, rule_set: RuleSet, workspace: Workspace
) -> Iterator[InputError]:
    if rule_set.program.shipped(declaration.name):
        return
    name = as_written(declaration.name)
    kind = (
        "checks" if rule_set.kind == "isa" else rule_set.kind
    )  # Rules about instructions join the checks too.
    theirs = next(each.program for each in workspace.rule_sets if each.kind == kind).shipped(name)
    if theirs and (theirs.is_output or theirs.is_input):
        cause = (
            f"{name} shadows the public relation of {theirs.location.file}, which your rules and queries "
            "can then neither read nor add to; to add rows to that one, leave out this .decl"
        )
        yield InputError(cause, declaration.location)


class _Vocabulary:
    """The strings that some target has in a column. Targets are loaded only until one has the string."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._values = cache(self._read_values)

    def unknown_constants(self, rule: Rule, rule_set: RuleSet) -> Iterator[InputError]:
        parts = list(walk(rule.head, *rule.body))
        for constant, column in strings_in(parts, partial(_home, rule, rule_set)):
            text, targets = str(constant.value), self._workspace.targets
            if any(text in self._values(target, column) for target in targets):
                continue
            known = sorted({value for target in targets for value in self._values(target, column)})
            hint = did_you_mean(text, known)
            if column == _NAMED_TYPES["Instruction"]:
                meant = next(
                    filter(None, (self._workspace.isa_alone(each).resolve(text) for each in targets)), None
                )
                hint = f"; rules know it as {meant}" if meant else hint
            if kind := _LABELS.get(column, column[0] if column in _NAMED_TYPES.values() else None):
                yield rule.source.error(f"{quote(text)} names no {kind}{hint}", constant.at)
            else:
                heading = rule_set.program.relations[column[0]].columns[column[1]].name
                name = as_written(column[0])
                cause = f"on no target has {name} a row with {quote(text)} as its {heading}{hint}"
                yield rule.source.error(cause, constant.at)

    def unquoted(self, rule: Rule, rule_set: RuleSet) -> Iterator[InputError]:
        parts, target = list(walk(rule.head, *rule.body)), self._workspace.targets[0]
        for variable, cause in unquoted_values(
            parts, partial(_home, rule, rule_set), partial(self._values, target)
        ):
            yield rule.source.error(cause, variable.at)

    def _read_values(self, target: Target, column: Home) -> set[str]:
        stratum = self._workspace.rule_sets[0].program.strata.get(column[0])
        is_unchanged = (
            stratum and stratum.is_shipped and self._workspace.rule_sets[0].program.shipped(column[0])
        )
        isa = self._workspace.isa_alone(target) if is_unchanged else self._workspace.isa(target)
        return {str(row[column[1]]) for row in isa.database.rows(column[0])}


def _home(rule: Rule, rule_set: RuleSet, atom: Atom, index: int) -> Home | None:
    program = rule_set.program
    relation = program.relations[atom.relation].local_name
    declaration = program.relations[relation]
    lineage = program.lineages[declaration.columns[index].type]
    if rule_set.kind in ("compat", "xml") or rule.source.name.startswith("rules/compat/"):
        return None  # These speak of names that no shipped target has.
    for type, column in _NAMED_TYPES.items():
        if type in lineage:
            return column
    if atom is rule.head or lineage[0] != "symbol":
        return None
    is_of_isa = declaration.location.file.startswith(("rules/isa/", "facts/isa.dl", "facts/sema.dl"))
    is_judged = (relation, index) in _LABELS or (is_of_isa and not rule.source.is_shipped)
    return (relation, index) if is_judged else None

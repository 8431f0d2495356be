"""Runs the `@holds` and `@fails` examples in the doc comments of relations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from analyzer.authoring.workspace import RuleSet, Workspace
from analyzer.datalog import Database, Declaration, Proof, Tag, Value, WhyNot
from analyzer.datalog.engine.search import matching
from analyzer.datalog.language.syntax import TOOL_QUERY, as_written, quote
from analyzer.errors import AnalyzerError, InputError, Location, did_you_mean
from analyzer.expr import parse
from analyzer.expr.equivalence import export
from analyzer.isa.instruction_set import Isa
from analyzer.isa.targets import Target, all_targets, find_target
from analyzer.knowledge.folders import Row
from analyzer.terms.equivalence_graph import LAWS

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\(.*|[^\s,"(]+|"')
_NUMBER = re.compile(r"-?(\d+|0x[0-9a-fA-F]+)")


class Outcome(NamedTuple):
    """One example. `failure` is empty if it passed, and `why` then shows what the rules did instead."""

    location: Location
    text: str
    failure: str = ""
    why: Proof | WhyNot | None = None
    describe: Callable[[str, Value], str | None] | None = None


def run_examples(workspace: Workspace) -> Iterator[Outcome]:
    for rule_set in workspace.rule_sets:
        if rule_set.kind == "xml":
            continue
        for declaration in rule_set.declarations():
            for tag in examples_of(declaration):
                example = _Example(workspace, rule_set, declaration, tag)
                try:
                    yield from example.run()
                except AnalyzerError as error:
                    yield example.outcome._replace(failure=str(error))
        yield from _stray_examples(rule_set)


def examples_of(declaration: Declaration) -> list[Tag]:
    return [tag for tag in declaration.doc.tags if tag.name in ("holds", "fails")]


def lacking_examples(workspace: Workspace) -> Iterator[tuple[Location, str]]:
    """The public judgements that lack a case which holds, or a near miss. Kernel files test the checks."""
    for rule_set in workspace.rule_sets:
        program = rule_set.program
        given = workspace.isa().inputs.keys()
        for each in rule_set.declarations():
            is_derived = each.is_output and not each.is_input and program.spans[each.name]
            is_of_isa = rule_set.kind in ("isa", "checks") and program.strata[each.name].inputs <= given
            is_judgement = rule_set.kind in ("expr", "diff") or (is_of_isa and program.uses[each.name])
            # Node and term numbers cannot be written down, so trees are tested through their uses.
            types = [column.type for column in each.columns]
            is_structure = "Node" in types or ("Term" in types and types != ["Term", "Term"])
            lacks = [f"@{name}" for name in ("holds", "fails") if not each.doc.tagged(name)]
            if is_derived and is_judgement and not is_structure and lacks:
                yield each.location, f"{as_written(each.name)} has no {' or '.join(lacks)} example"


def _stray_examples(rule_set: RuleSet) -> Iterator[Outcome]:
    """An example that sits on no declaration would never be run."""
    program = rule_set.program
    run = {tag.location[:2] for each in program.relations.values() for tag in each.doc.tags}
    for source in (each for each in program.sources if each.name in rule_set.own_files):
        for found in re.finditer(
            r"^[ \t]*(?:/\*+|//+|\*).*?(@(?:holds|fails)\b.*)", source.text, re.MULTILINE
        ):
            if (location := source.locate(found.start(1)))[:2] not in run and "`@" not in found[0]:
                advice = "an example needs a line of its own, in a /** */ comment just before a .decl"
                yield Outcome(location, found[1], advice)


class _Example:
    def __init__(self, workspace: Workspace, rule_set: RuleSet, declaration: Declaration, tag: Tag) -> None:
        self.workspace, self.rule_set, self.declaration = workspace, rule_set, declaration
        self.text, self.should_hold = tag.value, tag.name == "holds"
        self.outcome = Outcome(tag.location, f"{as_written(declaration.name)}: @{tag.name} {tag.value}")
        self.is_shipped = rule_set.program.shipped(declaration.name) is not None

    def _key(self, database: Database) -> str:
        """The database may have more shipped files than the rule set, and so more names to shadow."""
        return self.declaration.name if self.is_shipped else database.program.key(self.declaration.name)

    def run(self) -> Iterator[Outcome]:
        if self.rule_set.kind == "expr":
            yield self._on_expressions()
            return
        words = [word for word in _WORD.findall(self.text) if word[0] != "("]
        split = words.index("on") if "on" in words else len(words)
        values = self._values(words[:split])
        if self.rule_set.kind == "diff":
            roots = [target.name for target in all_targets() if not target.base]
            yield self._on_diff(values, words[split + 1 :] or [roots[0], roots[-1]])
            return
        for target in self._targets(values, words[split:]):
            isa = self.workspace.isa(target, self.rule_set.kind)
            if not isa.database.program.strata[self._key(isa.database)].inputs <= isa.inputs.keys():
                raise InputError(
                    "this needs a kernel or fact files; mark an assembly file with // expect: RULE"
                )
            if isinstance(patterns := self._patterns(isa, values), str):
                raise InputError(patterns)
            self._refuse_vacuous(patterns[0])
            yield self._judge(isa.database, patterns, f" on {target.name}")._replace(describe=isa.describe)

    def _values(self, words: list[str]) -> list[Value | None]:
        """One for each column. None is any value, as are the columns that are left out."""
        bases = self.rule_set.program.base_types(self.declaration.name)
        if len(words) > len(bases) or (bases and not words):
            raise InputError(f"give from 1 to {len(bases)} values, for {self.declaration}")
        values: list[Value | None] = [None] * len(bases)
        for index, word in enumerate(words):
            if word == '"':
                raise InputError("the string is not closed")
            if word != "_" and bases[index] == "float" and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", word):
                values[index] = float(word)
            elif word != "_" and bases[index] in ("number", "unsigned", "float"):
                if not _NUMBER.fullmatch(word) or len(word) > 100:
                    raise InputError(
                        f"column {self.declaration.columns[index].name} needs a number, not {word}"
                    )
                values[index] = int(word, 16 if "x" in word else 10)
            elif word != "_":
                values[index] = re.sub(r'\\(["\\])', r"\1", word[1:-1]) if word[0] == '"' else word
        return values

    def _targets(self, values: list[Value | None], clause: list[str]) -> list[Target]:
        """Those named after `on`, or the first that has the instructions."""
        targets = self.workspace.targets
        if clause:
            aliases = {alias: each.name for each in targets for alias in each.aliases}
            row = Row(
                {"targets": " ".join(aliases.get(word, word) for word in clause[1:])}, self.outcome.location
            )
            tried = [each for each in targets if each.takes_all_examples or each.name in row.words("targets")]
            if chosen := [target for target in tried if target.selects(row)]:
                return chosen
            raise InputError("name a target after `on`")
        complaints = []
        for target in targets:
            if not isinstance(found := self._patterns(self.workspace.isa(target), values, False), str):
                return [target]
            complaints.append(found)
        if not isinstance(self._patterns(self.workspace.isa(targets[0]), values), str):
            return targets[:1]
        raise InputError(complaints[0].replace(f"{targets[0].name} has no", "no target has the", 1))

    def _patterns(
        self, isa: Isa, values: list[Value | None], aliases: bool = True
    ) -> list[list[Value | None]] | str:
        """The rows that would do, as a mnemonic stands for its variants; or what the target lacks."""
        patterns = [values]
        for index, (value, column) in enumerate(zip(values, self.declaration.columns, strict=True)):
            lineage = self.rule_set.program.lineages[column.type]
            if not isinstance(value, str) or not {"Instruction", "Variant"} & set(lineage):
                continue
            is_variant = "Variant" in lineage
            name, dot, rest = value.partition(".") if is_variant else (value, "", "")
            if not (mnemonic := isa.resolve(name, aliases)):
                return f"{isa.name} has no instruction {name}{did_you_mean(name, isa.mnemonics)}"
            choices = [mnemonic]
            if is_variant:
                variants = sorted(
                    str(row[0]) for row in isa.database.relation("variant").lookup((1,), (mnemonic,))
                )
                choices = [each for each in variants if not dot or each == f"{mnemonic}.{rest}"]
                if not choices:
                    return f"{isa.name} has no variant {value}{did_you_mean(value, variants)}"
            patterns = [
                [*each[:index], choice, *each[index + 1 :]] for each in patterns for choice in choices
            ]
        return patterns

    def _refuse_vacuous(self, pattern: list[Value | None]) -> None:
        """A near miss with a misspelt word in it could never fail."""
        for index, (value, column) in enumerate(zip(pattern, self.declaration.columns, strict=True)):
            if self.should_hold or not isinstance(value, str) or column.type != "symbol":
                continue
            known: set[str] = set()
            for target in self.workspace.targets:
                database = self.workspace.isa(target, self.rule_set.kind).database
                known.update(str(row[index]) for row in database.rows(self._key(database)))
                if value in known or not (hint := _near_miss(value, known)):
                    break
            else:
                raise InputError(f"no row has {quote(value)} as its {column.name}{hint}")

    def _on_diff(self, values: list[Value | None], names: list[str]) -> Outcome:
        if len(names) != 2:
            raise InputError("name two targets after `on`, the left one first")
        left, right = (find_target(name, self.workspace.knowledge) for name in names)
        known = [*self.workspace.isa(left).mnemonics, *self.workspace.isa(right).mnemonics]
        for value in values:
            if isinstance(value, str) and value not in known and (hint := _near_miss(value, set(known))):
                raise InputError(f"neither {left.name} nor {right.name} has {value}{hint}")
        return self._judge(self.workspace.diff(left, right), [values], f" from {left.name} to {right.name}")

    def _on_expressions(self) -> Outcome:
        sides = self.text.split(" ~ ") if "Term" in [each.type for each in self.declaration.columns] else []
        exported = export(map(parse, sides))
        roots = exported.roots
        if sides and len(sides) != len(self.declaration.columns):
            raise InputError(f"write {len(self.declaration.columns)} expressions, apart by ' ~ '")
        pairs = [(roots[0], roots[1])] if len(roots) == 2 else []
        inputs = exported.graph.inputs(list(LAWS), pairs)
        database = Database(self.rule_set.program, inputs, engine=self.workspace.engine)
        words = [word for word in _WORD.findall(self.text) if word[0] != "("]
        return self._judge(database, [[*roots] if sides else self._values(words)], "")

    def _judge(self, database: Database, patterns: list[list[Value | None]], where: str) -> Outcome:
        name = self._key(database)
        held = [each for each in patterns if matching(database.relation(name), tuple(each))]
        if bool(held) == self.should_hold:
            return self.outcome
        values = ", ".join("_" if value is None else quote(value) for value in (held or patterns)[0])
        failure = f"it {'holds' if held else 'does not hold'}{where}"
        why = database.why(f"{as_written(name)}({values})", TOOL_QUERY if self.is_shipped else "<query>")
        return self.outcome._replace(failure=failure, why=why)


def _near_miss(value: str, known: set[str]) -> str:
    import difflib

    close = difflib.get_close_matches(value.lower(), [each.lower() for each in known], cutoff=0.85)
    return did_you_mean(value, known) if close else ""

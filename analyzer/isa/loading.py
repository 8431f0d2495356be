"""`analyzer.load_isa`: puts an instruction set together from a target, XML files, rules and facts."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from pathlib import Path

from analyzer.datalog import Program
from analyzer.datalog.language.parser import parse_file
from analyzer.datalog.language.program import MAX_RULE_FILE_BYTES
from analyzer.datalog.language.syntax import Source
from analyzer.errors import InputError
from analyzer.isa.facts import Facts, SpecFacts
from analyzer.isa.imported import ImportedIsa, exported_target
from analyzer.isa.instruction_set import Isa
from analyzer.isa.origin import Origin
from analyzer.isa.rule_files import check_rule_files, rule_files
from analyzer.isa.targets import DEFAULT_TARGET, all_targets, find_target
from analyzer.knowledge.folders import SHIPPED, is_shipped, open_knowledge
from analyzer.support.files import PathLike, listed, read_text
from analyzer.support.signatures import checked


@checked
def load_isa(
    name: str | None = None,
    compat: bool = False,
    rules: PathLike | Iterable[PathLike] = (),
    overlays: PathLike | Iterable[PathLike] = (),
    semantics: PathLike | None = None,
    engine: str = "native",
    isa_xml: PathLike | None = None,
    facts: PathLike | Iterable[PathLike] = (),
) -> Isa:
    """The instruction set `name`, CDNA4 by default, or the instructions of a `semantics` XML file.

    `compat` gives upstream's answers. `rules` are more rule files, and `overlays` are folders laid over the
    shipped `rules/` and `facts/`. `isa_xml` is AMD's machine-readable ISA, which also names the target.
    `facts` are fact files, or folders of them, that give the rows of input relations.
    """
    if fact_paths := [Path(each) for each in listed(facts)]:
        name = exported_target(fact_paths, name)
        return ImportedIsa(load_isa(name, compat, rules, overlays, semantics, engine, isa_xml), fact_paths)
    knowledge = open_knowledge(overlays)
    spec = None if isa_xml is None else SpecFacts(Path(isa_xml))
    if name is None and spec and any(each.name == spec.architecture for each in all_targets(knowledge)):
        name = spec.architecture
    target = find_target(DEFAULT_TARGET if name is None else name, knowledge)
    has_forms = name is not None or (semantics is None and spec is None)
    given = Facts(
        Origin(target, knowledge, compat, None if semantics is None else Path(semantics), has_forms)
    )
    paths = rule_files(knowledge, compat, has_trees=has_forms or semantics is not None)
    if spec:
        paths.append(SHIPPED / "facts" / "isa_xml.dl")
    isa = Isa(given, Program.load(paths, knowledge), engine, spec)
    if knowledge.overlays and has_forms and not compat and _checks_shadow(isa.database.program):
        isa = isa.with_checks
    return isa.with_rules(added) if (added := listed(rules)) else isa


def _checks_shadow(program: Program) -> bool:
    """Whether an overlay's checks give a name of this program another meaning, and so cannot wait."""
    paths = [path for path in check_rule_files(program.knowledge) if not is_shipped(path)]
    files = []
    for path in paths:
        with contextlib.suppress(InputError):  # It is reported when the checks are loaded.
            files.append(parse_file(Source(str(path), read_text(path, MAX_RULE_FILE_BYTES)), []))
    return program.shadows.including(files, program) != program.shadows

"""amdisa's functions for the properties of a block. The rules decide, as they do for a whole target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from enum import Flag, auto
from functools import cache, lru_cache, partial

from analyzer.datalog import Database
from analyzer.errors import InputError
from analyzer.isa.exporter import Exporter
from analyzer.isa.facts import RELATIONS
from analyzer.isa.instruction_set import Isa
from analyzer.isa.loading import load_isa
from analyzer.isa.origin import GROUPS
from analyzer.sema.blocks import SemaBlock, inner_block
from analyzer.support.signatures import checked
from analyzer.trees.nodes import Block


class InstructionProperty(Flag):
    """In lower case, each name is a value of `property`. They are numbered as in generated tables."""

    NONE = 0
    EXEC_MASKED = auto()
    IS_MATRIX = auto()
    IS_BARRIER = auto()
    USES_ACCVGPR = auto()
    IS_WAITCNT = auto()
    IGNORES_EXEC = auto()
    CROSS_LANE = auto()
    DS_PERMUTE = auto()
    WRITES_SCC = auto()
    READS_SCC = auto()
    WRITES_VCC = auto()
    WRITES_EXEC = auto()
    READS_EXEC = auto()
    READS_VCC = auto()
    IS_BRANCH = auto()
    IS_MEMORY = auto()
    IS_ENDPGM = auto()


@dataclass
class PropertySummary:
    """How many blocks are not empty, and how many of those have each property."""

    total: int = 0
    exec_masked: int = 0
    writes_scc: int = 0
    reads_scc: int = 0
    writes_vcc: int = 0
    writes_exec: int = 0
    cross_lane: int = 0
    is_matrix: int = 0
    is_memory: int = 0
    is_branch: int = 0
    is_barrier: int = 0
    is_waitcnt: int = 0


@checked
def derive_properties(
    block: SemaBlock, *, compat: bool = False, isa: Isa | str | None = None
) -> InstructionProperty:
    """With `isa`, the block has that target's functions, and the forms of the instruction of its name."""
    inner = inner_block(block)
    return _judged({inner.name: inner}, compat, isa)[inner.name]


@checked
def summarize_properties(
    blocks: Mapping[str, SemaBlock], *, compat: bool = False, isa: Isa | str | None = None
) -> PropertySummary:
    batches: list[dict[str, Block]] = []  # No batch has two blocks of one name.
    seen: Counter[str] = Counter()
    for key, block in blocks.items():
        if not isinstance(block, SemaBlock):
            raise InputError(f"the value for {key!r:.60} is no SemaBlock")
        if not (inner := inner_block(block)).is_empty:
            batches += [{}] * (seen[inner.name] == len(batches))
            batches[seen[inner.name]][inner.name] = inner
            seen[inner.name] += 1
    found = [flags for batch in batches for flags in _judged(batch, compat, isa).values()]
    counts = Counter(str(flag.name).lower() for flags in found for flag in flags)
    return replace(
        PropertySummary(*(counts[each.name] for each in fields(PropertySummary))), total=len(found)
    )


def chosen_isa(isa: Isa | str | None, compat: bool) -> Isa:
    if not isinstance(isa, Isa):
        return _load(isa, compat)
    if compat and not isa.compat:
        raise InputError("for upstream's answers, load the instruction set with compat=True too")
    return isa


_load = lru_cache(maxsize=16)(load_isa)


def _judged(
    blocks: Mapping[str, Block], compat: bool, isa: Isa | str | None
) -> dict[str, InstructionProperty]:
    loaded = chosen_isa(isa, compat)
    origin = loaded.facts.origin._replace(semantics=None, has_forms=isa is not None and loaded.has_forms)
    exporter = Exporter(origin, blocks)
    group = cache(lambda name: getattr(exporter, name)())
    inputs = {
        relation: partial(lambda name, relation: group(name)[relation], name, relation)
        for name, relations in GROUPS.items()
        for relation in relations
        if relation in RELATIONS
    }
    for name, reason in group("trees")["no_tree"]:
        if not blocks[exporter.given_names[name]].is_empty:
            raise InputError(reason)
    database = Database(loaded.database.program, inputs, engine=loaded.database.engine, target=loaded.target)
    found = dict.fromkeys(blocks, InstructionProperty.NONE)
    for mnemonic, property in database.rows("property"):
        name, flag = (
            exporter.given_names.get(str(mnemonic)),
            InstructionProperty.__members__.get(str(property).upper()),
        )
        if name is not None and flag:
            found[name] |= flag
    return found

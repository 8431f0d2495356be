"""The LDS addresses of a workgroup's first work-item."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from analyzer.flow.cfg import ControlFlow
from analyzer.flow.values import Values, number
from analyzer.isa.semantics import Semantics
from analyzer.terms.term import ones

# The address that the work-item would use is wanted even where a mask leaves it out.
_ALL_ACTIVE = dict.fromkeys(("exec_lo", "exec_hi"), number(ones(32)))


def first_work_item(
    flow: ControlFlow,
    semantics: Semantics,
    writes: Sequence[Collection[str]],
    ids: Mapping[int, Collection[str]],
) -> Values:
    """`ids` names the registers that hold the work-item's id, by the block at which a kernel starts."""
    values = Values(flow.module, semantics, writes, pinned=_ALL_ACTIVE)
    values.follow(flow, {block: {(name, 0): number(0) for name in names} for block, names in ids.items()})
    return values


def lds_accesses(values: Values, position: int) -> list[tuple[int, int]]:
    """The address and size of each access that is known. The words of a wide one are joined."""
    body = values.body(position).body
    accesses = [(load.args[0], load.bits) for load in body.loads if load.value == "LDS"]
    accesses += [(store.address, store.value.bits) for store in body.stores if store.space == "LDS"]
    known = {(at, bits // 8) for term, bits in accesses if (at := values.known(position, term)) is not None}
    joined: list[tuple[int, int]] = []
    for address, size in sorted(known):
        if joined and sum(joined[-1]) == address:
            joined[-1] = (joined[-1][0], joined[-1][1] + size)
        else:
            joined.append((address, size))
    return joined

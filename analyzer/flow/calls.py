"""The registers that a call writes: all that its function may, and all of them if that is not known."""

from __future__ import annotations

from collections.abc import Sequence

from analyzer.flow.cfg import ControlFlow
from analyzer.flow.jumps import CALLS, link_register
from analyzer.flow.registers import Convention
from analyzer.support.graphs import reached_from

Writes = Sequence[frozenset[str]]  # By position.


def with_calls(flow: ControlFlow, own: Writes, writable: frozenset[str]) -> Writes:
    """`own` are what the instructions write themselves, and `writable` all that a function might."""
    writes = list(own)
    for position in flow.jumps.unresolved:
        if flow.jumps.kinds[position] in CALLS:
            writes[position] = writable
    callees: dict[int, list[int]] = {}
    for position, entry in flow.calls:
        callees.setdefault(position, []).append(entry)
    called: dict[int, list[int]] = {}
    direct: dict[int, set[str]] = {}
    for entry in {entry for _, entry in flow.calls}:
        called[entry], direct[entry] = [], set()
        for first, last in (flow.blocks[block] for block in flow.functions[entry]):
            direct[entry].update(*writes[first : last + 1])
            called[entry] += callees.get(last, ())
    written = {
        entry: writable & set().union(*(direct[each] for each in reached_from([entry], called.__getitem__)))
        for entry in direct
    }
    for position, entries in callees.items():
        writes[position] = writes[position].union(*(written[entry] for entry in entries))
    return writes


def lasting(flow: ControlFlow, own: Writes, writable: frozenset[str], convention: Convention) -> Writes:
    """Like `with_calls`, less the registers that a function puts back before it returns."""
    jumps, writes = flow.jumps, list(with_calls(flow, own, writable))
    for position in (position for position, kind in jumps.kinds.items() if kind in CALLS):
        if position in jumps.unresolved or link_register(flow.module, position) == convention.return_address:
            writes[position] = writes[position] - convention.restored | own[position]
    return writes

"""Registers by name, and what is written by the instructions that do not say: calls and unreadable lines."""

from __future__ import annotations

import re
from functools import lru_cache

import networkx as nx

from analyzer.asm.model import Register
from analyzer.flow.cfg import ControlFlow
from analyzer.flow.jumps import CALLS

_NAMED = re.compile(r"\b([vas])(?:(\d{1,3})\b|\[\s*(\d{1,3})\s*(?::\s*(\d{1,3})\s*)?\])|\b(vcc|m0)")


@lru_cache(maxsize=8192)
def register_names(register: Register) -> tuple[str, ...]:
    return tuple(str(Register(register.file, register.first + index)) for index in range(register.size))


class Writes:
    """Adds to `writes`, the registers that each position writes. `named` are all that the file uses."""

    def __init__(self, flow: ControlFlow, writes: list[frozenset[str]], named: set[str]) -> None:
        self._flow, self._writes = flow, writes
        # A function leaves EXEC as it found it.
        self._named = frozenset(named - {"exec_lo", "exec_hi"})

    def complete(self) -> None:
        flow = self._flow
        for position, instruction in enumerate(flow.module.instructions):
            if instruction.operation is None:
                self._writes[position] = self._guessed(instruction.text)
        for position in flow.jumps.unresolved:
            if flow.jumps.kinds[position] in CALLS:
                self._writes[position] = self._named
        if flow.calls:
            self._add_callees()

    def _guessed(self, text: str) -> frozenset[str]:
        names = {"scc", "vcc_lo", "vcc_hi"}
        for file, single, first, last, special in _NAMED.findall(text.lower()):
            if special:
                names.add(special)
            else:
                names.update(
                    f"{file}{index}"
                    for index in range(int(single or first), int(single or last or first) + 1)
                )
        return self._named & names

    def _add_callees(self) -> None:
        flow = self._flow
        callees: dict[int, list[int]] = {}
        for position, entry in flow.calls:
            callees.setdefault(position, []).append(entry)
        graph: nx.DiGraph[int] = nx.DiGraph()
        own: dict[int, set[str]] = {}
        for entry in {entry for _, entry in flow.calls}:
            graph.add_node(entry)
            own[entry] = set()
            for first, last in (flow.blocks[block] for block in flow.functions[entry]):
                own[entry].update(*self._writes[first : last + 1])
                graph.add_edges_from((entry, callee) for callee in callees.get(last, ()))
        written = {
            entry: self._named & own[entry].union(*(own[callee] for callee in nx.descendants(graph, entry)))
            for entry in own
        }
        for position, entries in callees.items():
            self._writes[position] = self._writes[position].union(*(written[entry] for entry in entries))

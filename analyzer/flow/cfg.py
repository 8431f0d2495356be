"""The control-flow graph of a module, with its dominators, post-dominators and loops."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from analyzer.asm.model import Module, record
from analyzer.flow.jumps import CALLS, STOPS, Jumps
from analyzer.support.graphs import children_first, reached_from

if TYPE_CHECKING:
    import networkx as nx

# The node before every entry, or after every end.
OUTSIDE = -1


class Block(NamedTuple):
    first: int
    last: int


class Entry(NamedTuple):
    kind: str  # kernel, function or indirect.
    name: str


class Loops(NamedTuple):
    back_edges: list[tuple[int, int]]
    header_of: dict[int, int]  # The innermost loop of each block that is in one.
    parent_of: dict[int, int]


class ControlFlow:
    """Blocks go by their numbers. `successors` and `predecessors` follow the edges within functions."""

    def __init__(self, module: Module, jumps: Jumps) -> None:
        self.module = module
        self.jumps = jumps
        declared = self._declared_entries()
        # A kernel with preloaded arguments has a second entry, which its first may run into.
        starts = dict(declared)
        for kernel in module.kernels:
            starts.update(dict.fromkeys(module.starts(kernel)[1:], Entry("kernel", kernel.name)))
        self.blocks = self._split(starts)
        self.block_of: list[int] = []
        for number, (first, last) in enumerate(self.blocks):
            self.block_of += [number] * (last + 1 - first)
        self.entries = {self.block_of[position]: entry for position, entry in starts.items()}
        self.successors: list[list[int]] = [[] for _ in self.blocks]
        self.predecessors: list[list[int]] = [[] for _ in self.blocks]
        # A branch to the next instruction is two of these, and one edge of the graph.
        self.edges: list[tuple[int, int, str]] = []
        self.calls: list[tuple[int, int]] = []
        self._connect(set(declared))
        # The blocks that each entry reaches.
        self.functions = {entry: self._onward(entry) for entry in self.entries}
        self._adopt_orphans()

    @cached_property
    def labels(self) -> dict[int, str]:
        """By position. A label can only start a block that a jump reaches, or that follows a jump."""
        return {
            position: name
            for name, address in reversed(list(self.module.symbols.items()))
            if (position := self.module.index_at(address)) is not None
        }

    @cached_property
    def graph(self) -> nx.DiGraph[int]:
        """A node for each block, and edges with a `kind`."""
        import networkx as nx

        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(range(len(self.blocks)))
        graph.add_edges_from((source, target, {"kind": kind}) for source, target, kind in self.edges)
        return graph

    def _onward(self, block: int) -> set[int]:
        return reached_from([block], self.successors.__getitem__)

    def name(self, block: int) -> str:
        """Its label, if it has one."""
        return (
            self.entries[block].name
            if block in self.entries
            else self.labels.get(self.blocks[block].first, "")
        )

    def run_by(self, address: int) -> set[int]:
        """The blocks from the entry at this address to the next declared one, and all that they lead to."""
        position = self.module.index_at(address)
        if position is None:
            return set()
        first = self.block_of[position]
        later = (self.block_of[start] for start in self._declared_entries() if start > position)
        following = [[*each] for each in self.successors]
        for call, entry in self.calls:
            following[self.block_of[call]].append(entry)
        return reached_from(range(first, min(later, default=len(self.blocks))), following.__getitem__)

    def open_ends(self) -> list[int]:
        """The positions that go on to where no instruction is, or into another kernel or function."""
        afters = {*self._declared_entries(), *self.module.stretch_ends}
        return [
            last for _, last in self.blocks if last + 1 in afters and self.jumps.kinds.get(last) not in STOPS
        ]

    @cached_property
    def reached(self) -> set[int]:
        return set().union(*self.functions.values())

    @cached_property
    def _reached_edges(self) -> list[tuple[int, int]]:
        reached = self.reached
        return [(source, target) for source, target, _ in self.edges if source in reached]

    @cached_property
    def dominators(self) -> Dominators:
        return Dominators(reversed(self._reached_edges), self.entries)

    @cached_property
    def postdominators(self) -> Dominators:
        edges = [(target, source) for source, target in self._reached_edges]
        ends = self.reached - {source for _, source in edges}
        tree = Dominators(edges, ends)
        ending = set(tree.parent)
        if len(ending) == len(self.reached):
            return tree
        # A loop with no way out ends, for this purpose, at its last block.
        for block in sorted(self.reached - ending, reverse=True):
            if block not in ending:
                ends.add(block)
                ending |= reached_from([block], self.predecessors.__getitem__)
        return Dominators(edges, ends)

    @cached_property
    def loops(self) -> Loops:
        """The natural loops. A cycle that can be entered at two places is none."""
        spans = self.dominators.spans
        loops = Loops([], {}, {})
        outermost: dict[int, int] = {}

        def find(block: int) -> int:
            passed = []
            while block in outermost:
                passed.append(block)
                block = outermost[block]
            outermost.update(dict.fromkeys(passed, block))
            return block

        latches = defaultdict(list)
        for latch, (number, _) in sorted(spans.items()):
            for header in self.successors[latch]:
                if spans[header][0] <= number <= spans[header][1]:
                    latches[header].append(latch)
        for header in sorted(latches, key=spans.__getitem__, reverse=True):
            pending = latches[header]
            loops.back_edges.extend([(latch, header) for latch in pending])
            loops.header_of[header] = header
            while pending:
                block = find(pending.pop())
                if block != header and block in self.reached:
                    (loops.parent_of if block in loops.header_of else loops.header_of)[block] = header
                    outermost[block] = header
                    pending += self.predecessors[block]
        return loops

    def _declared_entries(self) -> dict[int, Entry]:
        module = self.module
        named = [(module.symbols.get(name, -1), Entry("function", name)) for name in sorted(module.functions)]
        named += [(kernel.entry, Entry("kernel", kernel.name)) for kernel in module.kernels]
        starts = {
            position: entry for address, entry in named if (position := module.index_at(address)) is not None
        }
        return starts or ({0: Entry("function", self.labels.get(0, ""))} if module.instructions else {})

    def _split(self, starts: Iterable[int]) -> list[Block]:
        count = len(self.module.instructions)
        leaders = {0, count, *starts, *(position + 1 for position in self.jumps.kinds)}
        leaders.update(*self.jumps.targets.values())
        leaders.update(self.module.index_at(section.address) or 0 for section in self.module.sections)
        ordered = sorted(leaders)
        return [record(Block, (first, following - 1)) for first, following in pairwise(ordered)]

    def _connect(self, declared: set[int]) -> None:
        for number, (_, last) in enumerate(self.blocks):
            kind = self.jumps.kinds.get(last)
            for target in sorted(self.jumps.targets.get(last, ())):
                block = self.block_of[target]
                if kind in CALLS:
                    self.calls.append((last, block))
                    self.entries.setdefault(block, Entry("function", self.labels.get(target, "")))
                else:
                    self.edges.append((number, block, "taken"))
            if kind not in STOPS and number + 1 < len(self.blocks) and last + 1 not in declared:
                self.edges.append((number, number + 1, "after_call" if kind in CALLS else "next"))
        for source, target in dict.fromkeys(edge[:2] for edge in self.edges):
            self.successors[source].append(target)
            self.predecessors[target].append(source)

    def _adopt_orphans(self) -> None:
        """Code that nothing is seen to reach may still run: after an unresolved jump, or as a routine."""
        reached = set().union(*self.functions.values())
        if len(reached) == len(self.blocks):
            return
        is_open = bool(self.jumps.unresolved) or None in self.module.operations
        live = set(reached)
        for block, (first, _) in enumerate(self.blocks):
            if block not in reached and (is_open or first in self.labels):
                region = self._onward(block)
                reached |= region
                if is_open or live.isdisjoint(region):
                    self.entries[block] = Entry("indirect", self.labels.get(first, ""))
                    self.functions[block] = region


class Dominators:
    """The dominator tree of the blocks that `roots` reach."""

    def __init__(self, edges: Iterable[tuple[int, int]], roots: Iterable[int]) -> None:
        """By the method of Cooper, Harvey and Kennedy.

        Edges come farthest first: many ways into one block are then met in linear time.
        """
        self._sources: dict[int, list[int]] = defaultdict(list)
        targets: dict[int, list[int]] = defaultdict(list)
        for source, target in [*edges, *((OUTSIDE, root) for root in roots)]:
            self._sources[target].append(source)
            targets[source].append(target)
        order = list(children_first([OUTSIDE], targets.__getitem__))
        rank = dict(zip(order, range(len(order)), strict=True))
        self.parent: dict[int, int] = {OUTSIDE: OUTSIDE}
        parent, pending, is_changed = self.parent, order[-2::-1], True
        while is_changed:
            is_changed = False
            for block in pending:
                common = None
                for other in self._sources[block]:
                    if common is None:
                        common = other if other in parent else None
                    elif other in parent:
                        while common != other:
                            if rank[common] < rank[other]:
                                common = parent[common]
                            else:
                                other = parent[other]
                assert common is not None
                if parent.get(block) != common:
                    parent[block], is_changed = common, True
            pending = [block for block in pending if len(self._sources[block]) > 1]
        del parent[OUTSIDE]

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {block: [] for block in (OUTSIDE, *self.parent)}
        for block, parent in sorted(self.parent.items()):
            children[parent].append(block)
        return children

    @cached_property
    def spans(self) -> dict[int, tuple[int, int]]:
        """In preorder, each block's number in that order and that of the last block that it dominates."""
        order, pending = [], self.children[OUTSIDE][::-1]
        while pending:
            order.append(block := pending.pop())
            pending += reversed(self.children[block])
        size = dict.fromkeys((OUTSIDE, *order), 1)
        for block in reversed(order):
            size[self.parent[block]] += size[block]
        return {block: (number, number + size[block] - 1) for number, block in enumerate(order)}

    @cached_property
    def frontiers(self) -> dict[int, set[int]]:
        frontiers: dict[int, set[int]] = {block: set() for block in self.parent}
        for block, parent in self.parent.items():
            for above in self._sources[block]:
                while above != parent and above in frontiers and block not in frontiers[above]:
                    frontiers[above].add(block)
                    above = self.parent[above]
        return frontiers

"""Where the jumps and calls through registers go, from the values of the code that builds their targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from analyzer.asm.abi.address_space import EXTERNAL_ADDRESS
from analyzer.asm.model import Constant, Module
from analyzer.flow.jumps import CALLS, INDIRECT, STOPS, Jumps, add_target, link_register
from analyzer.flow.registers import Convention
from analyzer.flow.values import BASES, Given, Possible, Value, Values, as_address, number
from analyzer.isa.semantics import Semantics
from analyzer.terms import term as t
from analyzer.terms.term import Term

MAX_TARGETS = 256

# Stand-ins for what a function is given. The return address is neither a number nor an address in the module.
_RETURN: Value = tuple(0x3C6E_F372 * (turn + 1) ** 2 & 0xFFFF_FFFC for turn in range(len(BASES)))
_STACK = number(1 << 20)
# No target can depend on a lane that its kernel or function starts without.
_FULL_WAVE = {("exec_lo", 0): number(t.ones(32)), ("exec_hi", 0): number(t.ones(32))}


def all_jumps(
    module: Module,
    direct: Jumps,
    semantics: Semantics,
    convention: Convention,
    writes: Sequence[Collection[str]],
) -> Jumps:
    """With the targets in registers too. `writes` are the registers that each position may change."""
    return _Explorer(module, direct, Values(module, semantics, writes, MAX_TARGETS), convention).explore()


class _Explorer:
    """Walks the code from its entries, and on from each target that it finds, until there are no more."""

    def __init__(self, module: Module, direct: Jumps, values: Values, convention: Convention) -> None:
        self.module, self.values, self.convention = module, values, convention
        targets = {position: set(each) for position, each in direct.targets.items()}
        self.jumps = Jumps(direct.kinds, targets, unresolved=dict(direct.unresolved))
        self.reached: set[int] = set()
        self.starts: set[int] = set()
        self.declared: set[int] = set()  # Kernels and functions. No code runs on into one.
        self.edges: set[tuple[int, int]] = set()
        self.unwalked: list[int] = []
        self.met: list[int] = []  # The indirect jumps that are reached.

    def explore(self) -> Jumps:
        module, jumps = self.module, self.jumps
        kernels = {kernel.entry for kernel in module.kernels}
        functions = {module.symbols[name] for name in module.functions if name in module.symbols} - kernels
        called = self._called_with(self.convention.return_address)
        for address in sorted(kernels | functions):
            if (start := module.index_at(address)) is not None:
                self.declared.add(start)
                self._enter(start, called if address in functions else _FULL_WAVE)
        for kernel in module.kernels:
            for start in module.starts(kernel)[1:]:
                self._enter(start, _FULL_WAVE)
        self._follow(0)
        for position in jumps.indirect:
            if position not in self.reached:
                # Code that no entry reaches is followed from just after the last jump before it.
                while position and jumps.kinds.get(position - 1) not in STOPS:
                    position -= 1
                self._enter(position, called)
                self._follow(len(self.met))
        while self._follow(0):
            pass
        for position in jumps.indirect:
            self._conclude(position)
        return jumps

    def _called_with(self, link: str) -> Given:
        return {**_FULL_WAVE, (link, 0): _RETURN, (self.convention.stack_pointer, 0): _STACK}

    def _follow(self, first: int) -> bool:
        """Goes on from the jumps in `met` from `first` on, and from those that they lead to. True on news."""
        before = len(self.edges)
        self._walk()
        while first < len(self.met):
            position, first = self.met[first], first + 1
            for address in self._addresses(self._in_place_of(position)):
                if address is not None and (target := self.module.index_at(address)) is not None:
                    self._go(position, target)
            self._walk()
        return len(self.edges) > before

    def _walk(self) -> None:
        while self.unwalked:
            for position in range(self.unwalked.pop(), len(self.module.instructions)):
                if position in self.reached:
                    break
                self.reached.add(position)
                kind = self.jumps.kinds.get(position)
                if kind in INDIRECT:
                    self.met.append(position)
                for target in self.jumps.targets.get(position, ()):
                    self._go(position, target)
                if kind in STOPS or position + 1 in self.declared:
                    break
                if position + 1 in self.starts:
                    self.values.connect(position, position + 1)

    def _go(self, position: int, target: int) -> None:
        if (position, target) not in self.edges:
            self.edges.add((position, target))
            if self.jumps.kinds[position] in CALLS:
                self._enter(target, self._called_with(link_register(self.module, position)))
            else:
                self._start(target)
                self.values.connect(position, target)

    def _enter(self, position: int, given: Given) -> None:
        self._start(position)
        self.values.enter(position, given)

    def _start(self, position: int) -> None:
        if position not in self.starts:
            self.starts.add(position)
            self.unwalked.append(position)
            is_run_into = position not in self.declared and self.jumps.kinds.get(position - 1) not in STOPS
            if position - 1 in self.reached and is_run_into:
                self.values.connect(position - 1, position)

    def _word(self, position: int, index: int) -> Term:
        """A half of the address at which the instruction goes on."""
        address = self.values.body(position).body.next_address
        return t.extract(address or t.state("nothing", 64), 32 * index, 32)

    def _low_words(self, position: int) -> Possible:
        return self.values.possible(position, self._word(position, 0))

    def _sources(self, position: int) -> set[int]:
        return self.values.sources(position, self._word(position, 0))

    def _addresses(self, position: int) -> list[int | None]:
        """None for what is no address in the module. Where the high word is unknown, the low one decides."""
        addresses: list[int | None] = []
        for low in sorted(self._low_words(position) - {_RETURN}, key=lambda value: value or ()):
            if low is None or (offset := as_address(low, 32)) is None:
                addresses.append(None)
                continue
            highs = self.values.possible(position, self._word(position, 1))
            near = self.module.instructions[position].address & ~t.ones(32) | offset
            wholes = [near if high is None else as_address(_joined(low, high)) for high in highs]
            addresses += [near] if near in (*wholes, EXTERNAL_ADDRESS) else wholes
        return addresses

    def _in_place_of(self, position: int) -> int:
        """The jump itself, or else its twin that always runs instead.

        Tensile reads PC, then branches on the sign of a constant to a jump that adds it, or to one that
        subtracts its magnitude. The one that never runs would go astray.
        """
        branch, other = self._twins.get(position, (0, position))
        if other == position or all(source > branch for source in self._sources(position)):
            return position
        arm = branch + 1 if other < position else min(self.jumps.targets[branch])
        return other if self._addresses(branch) == [self.module.instructions[arm].address] else position

    @cached_property
    def _twins(self) -> dict[int, tuple[int, int]]:
        """The branch and the other jump, for each jump that ends one of two arms with no other way in."""
        kinds, targets, twins = self.jumps.kinds, self.jumps.targets, {}
        entered = Counter(target for each in targets.values() for target in each)
        ends = list(kinds)
        for branch, first, second in zip(ends, ends[1:], ends[2:], strict=False):
            if (
                kinds[first] == kinds[second] == "indirect_jump"
                and kinds[branch] == "conditional"
                and targets.get(branch) == {first + 1}
                and sum(entered[position] for position in range(branch + 1, second + 1)) == 1
            ):
                twins.update({first: (branch, second), second: (branch, first)})
        return twins

    def _conclude(self, position: int) -> None:
        jumps, source = self.jumps, self._in_place_of(position)
        if _RETURN in self._low_words(source):
            jumps.returns.add(position)
        for address in self._addresses(source):
            if address is None:
                jumps.unresolved[position] = "its target is not built from s_getpc_b64 and constants"
            elif address == EXTERNAL_ADDRESS:
                jumps.unresolved[position] = f"{self._outside_symbol(source)} is not in this file"
            else:
                add_target(self.module, jumps, position, address)

    def _outside_symbol(self, position: int) -> str:
        operations = filter(None, (self.module.instructions[at].operation for at in self._sources(position)))
        operands = (value for operation in operations for value in operation.operands.values())
        names = {value.symbol for value in operands if isinstance(value, Constant) and value.symbol}
        return min(names - self.module.symbols.keys(), default="its target")


def _joined(low: Value, high: Value) -> Value:
    return tuple([upper << 32 | lower for lower, upper in zip(low, high, strict=True)])

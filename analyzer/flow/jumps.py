"""Where each branch, jump and call goes. Targets in registers are followed from the code that builds them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from analyzer.asm.model import Constant, Label, Module, Operation, Register, Value
from analyzer.knowledge.folders import Knowledge

MAX_TARGETS = 256
INDIRECT = ("indirect_jump", "indirect_call")
CALLS = ("call", "indirect_call")
STOPS = ("jump", "indirect_jump", "end")

_WORD = 0xFFFFFFFF
_STEPS = ("next", "copy", "add", "subtract", "negate", "load", "to_lane", "from_lane")


class _Place(NamedTuple):
    file: str
    number: int
    lane: int = -1


class _Word(NamedTuple):
    kind: str  # number, address, return, outside or unknown.
    value: int = 0
    symbol: str = ""


_Words = frozenset[_Word]
_State = dict[_Place, _Words]

_UNKNOWN: _Words = frozenset({_Word("unknown")})
_RETURN: _Words = frozenset({_Word("return")})
# LLVM's calling convention passes the return address in s[30:31].
_LINK = _Place("s", 30)


@dataclass
class Jumps:
    """By position in the module. A jump can have known targets and be unresolved as well."""

    kinds: dict[int, str]
    targets: dict[int, set[int]] = field(default_factory=dict)
    returns: set[int] = field(default_factory=set)
    unresolved: dict[int, str] = field(default_factory=dict)


def find_jumps(module: Module, kind_of: Mapping[str, str], knowledge: Knowledge) -> Jumps:
    """`kind_of` is the ISA's `control_flow` relation."""
    jumps = Jumps(
        {
            position: kind_of[each.operation.variant.mnemonic]
            for position, each in enumerate(module.instructions)
            if each.operation and each.operation.variant.mnemonic in kind_of
        }
    )
    for position, kind in jumps.kinds.items():
        if kind in ("jump", "conditional", "call"):
            _add_target(module, jumps, position, _written_target(module, position))
    if any(kind in INDIRECT for kind in jumps.kinds.values()):
        _Follower(module, jumps, knowledge).resolve()
    return jumps


def _written_target(module: Module, position: int) -> int | None:
    operation = module.instructions[position].operation
    assert operation
    return next((value.address for value in operation.operands.values() if isinstance(value, Label)), None)


def _add_target(module: Module, jumps: Jumps, position: int, address: int | None) -> None:
    target = None if address is None else module.index_at(address)
    if target is not None:
        jumps.targets.setdefault(position, set()).add(target)
    elif address is None:
        jumps.unresolved[position] = "its target is not a label"
    else:
        jumps.unresolved[position] = f"no instruction starts at its target, address {address:#x}"


def _place(value: Value | None, lane: Value | None = None) -> _Place | None:
    if not isinstance(value, Register):
        return None
    return _Place(value.file, value.first, lane.value if isinstance(lane, Constant) else -1)


class _Follower:
    """Carries the values of the few registers that feed a jump through the code, until they settle."""

    def __init__(self, module: Module, jumps: Jumps, knowledge: Knowledge) -> None:
        self.module = module
        self.jumps = jumps
        self.steps: dict[str, str] = {}
        for row in knowledge.table("address_steps", ("mnemonics", "step")):
            if row["step"] not in _STEPS:
                raise row.error(f"the step must be one of {', '.join(_STEPS)}")
            self.steps.update(dict.fromkeys(row.words("mnemonics"), row["step"]))
        operations = {each.operation for each in module.instructions if each.operation}
        self.followed = self._feeding(operations)
        self.written = {each: places for each in operations if (places := self._written(each))}
        self.joins = {target for targets in jumps.targets.values() for target in targets}
        self.states: dict[int, _State] = {}
        self.pending: set[int] = set()
        self.found: dict[int, set[_Word]] = {}

    def resolve(self) -> None:
        module = self.module
        kernels = {kernel.entry for kernel in module.kernels}
        functions = {module.symbols[name] for name in module.functions if name in module.symbols} - kernels
        for address in kernels | functions:
            if (start := module.index_at(address)) is not None:
                self._enter(start, {_LINK: _RETURN} if address in functions else {})
        self._settle()
        indirect = [position for position, kind in self.jumps.kinds.items() if kind in INDIRECT]
        for position in indirect:
            if position not in self.found:
                self._enter(self._run_start(position), {_LINK: _RETURN})
                self._settle()
        for position in indirect:
            self._conclude(position, self.found[position])

    def _run_start(self, position: int) -> int:
        """Code that no entry reaches is followed from just after the last jump before it."""
        while position and self.jumps.kinds.get(position - 1) not in STOPS:
            position -= 1
        return position

    def _conclude(self, position: int, words: Iterable[_Word]) -> None:
        for word in sorted(words):
            if word.kind == "address":
                _add_target(self.module, self.jumps, position, self._address(position, word))
            elif word.kind == "return":
                self.jumps.returns.add(position)
            elif word.kind == "outside":
                self.jumps.unresolved[position] = f"{word.symbol} is not in this file"
            else:
                self.jumps.unresolved[position] = "its target is not built from s_getpc_b64 and constants"

    def _address(self, position: int, word: _Word) -> int:
        return self.module.instructions[position].address & ~_WORD | word.value

    def _feeding(self, operations: Iterable[Operation]) -> set[_Place]:
        sources: dict[_Place | None, set[_Place | None]] = {}
        for operation in operations:
            if operation.variant.mnemonic in self.steps:
                result, inputs = self._step_places(operation)
                sources.setdefault(result, set()).update(inputs)
        pending = [
            self._target_place(position) for position, kind in self.jumps.kinds.items() if kind in INDIRECT
        ]
        followed: set[_Place] = set()
        while pending:
            if (place := pending.pop()) and place not in followed:
                followed.add(place)
                pending += sources.get(place, ())
        return followed

    def _target_place(self, position: int) -> _Place | None:
        operation = self.module.instructions[position].operation
        return _place(operation.operands.get("src0")) if operation else None

    def _step_places(self, operation: Operation) -> tuple[_Place | None, list[_Place | None]]:
        step, operand = self.steps[operation.variant.mnemonic], operation.operands.get
        result = _place(operand("dst"), operand("src1") if step == "to_lane" else None)
        first = _place(operand("src0") or operand("sbase"), operand("src1") if step == "from_lane" else None)
        return result, [first, _place(operand("src1"))]

    def _written(self, operation: Operation) -> list[_Place]:
        places = [
            _Place(value.file, number)
            for operand in operation.variant.operands
            if operand.direction != "in" and isinstance(value := operation.operands[operand.name], Register)
            for number in range(value.first, value.first + value.size)
        ]
        if self.steps.get(operation.variant.mnemonic) == "to_lane":
            places += filter(None, self._step_places(operation)[:1])
        return [place for place in places if place in self.followed]

    def _enter(self, position: int, state: _State) -> None:
        self.joins.add(position)
        known = self.states.get(position)
        if known is not None:
            state = {
                place: words
                for place in known.keys() | state.keys()
                if (words := _joined(known.get(place, _UNKNOWN), state.get(place, _UNKNOWN))) != _UNKNOWN
            }
        if state != known:
            self.states[position] = dict(state)
            self.pending.add(position)

    def _settle(self) -> None:
        while self.pending:
            for start in sorted(self.pending):
                self._sweep(start)

    def _sweep(self, position: int) -> None:
        """Go on through the runs that follow while they have news, so that straight code takes one pass."""
        while position in self.pending:
            self.pending.remove(position)
            position = self._run(position)

    def _run(self, start: int) -> int:
        state, instructions = dict(self.states[start]), self.module.instructions
        for position in range(start, len(instructions)):
            if position != start and position in self.joins:
                self._enter(position, state)
                return position
            operation, kind = instructions[position].operation, self.jumps.kinds.get(position)
            if operation and kind:
                self._leave(position, operation, kind, state)
            if kind in STOPS:
                return position + 1
            if operation and operation in self.written:
                self._apply(position, operation, state)
        return len(instructions)

    def _leave(self, position: int, operation: Operation, kind: str, state: _State) -> None:
        targets: Iterable[int | None] = self.jumps.targets.get(position, ())
        if kind in INDIRECT:
            words = state.get(self._target_place(position) or _Place("", 0), _UNKNOWN)
            self.found.setdefault(position, set()).update(words)
            addresses = (self._address(position, word) for word in words if word.kind == "address")
            targets = map(self.module.index_at, addresses)
        if kind in CALLS and (link := _place(operation.operands.get("dst"))):
            state = {link: _RETURN}
        for target in targets:
            if target is not None:
                self._enter(target, state)

    def _apply(self, position: int, operation: Operation, state: _State) -> None:
        result, words = None, _UNKNOWN
        if operation.variant.mnemonic in self.steps:
            result, places = self._step_places(operation)
            written = (operation.operands.get("src0"), operation.operands.get("src1"))
            first, second = (_words(state, *each) for each in zip(places, written, strict=True))
            words = _bounded(frozenset(self._step(position, operation, first, second)))
        for place in self.written[operation]:
            state.pop(place, None)
        if result and words != _UNKNOWN:
            state[result] = words

    def _step(self, position: int, operation: Operation, first: _Words, second: _Words) -> Iterator[_Word]:
        step, instruction = self.steps[operation.variant.mnemonic], self.module.instructions[position]
        if step == "next":
            yield _Word("address", instruction.address + instruction.size & _WORD)
        elif step in ("add", "subtract"):
            sign = 1 if step == "add" else -1
            yield from (self._sum(left, right, sign) for left in first for right in second)
        elif step == "negate":
            yield from (self._sum(_Word("number"), word, -1) for word in first)
        elif step == "load":
            yield from (self._symbol(word.symbol) if word.symbol else _Word("unknown") for word in first)
        else:
            yield from first

    def _symbol(self, name: str) -> _Word:
        if name in self.module.symbols:
            address = self.module.symbols[name]
            return (
                _Word("unknown")
                if self.module.index_at(address) is None
                else _Word("address", address & _WORD)
            )
        return _Word("outside", 0, name)

    def _sum(self, left: _Word, right: _Word, sign: int) -> _Word:
        kinds, symbol = sorted((left.kind, right.kind)), left.symbol or right.symbol
        if kinds not in (["number", "number"], ["address", "number"]):
            return _Word("unknown")
        if kinds[0] == "address" and symbol and symbol not in self.module.symbols:
            return _Word("outside", 0, symbol)
        return _Word(kinds[0], left.value + sign * right.value & _WORD, symbol)


def _words(state: _State, place: _Place | None, written: Value | None) -> _Words:
    if place:
        return state.get(place, _UNKNOWN)
    if isinstance(written, Constant):
        return frozenset({_Word("number", written.value & _WORD, written.symbol)})
    return _UNKNOWN


def _joined(known: _Words, new: _Words) -> _Words:
    words = known | new
    if words == known:
        return known
    numbers = {word for word in words if word.kind == "number" and not word.symbol}
    # A counter would otherwise take a round for each of its values.
    if len(numbers) > 1 or words >= _UNKNOWN:
        words = words - numbers | _UNKNOWN
    return known | _UNKNOWN if len(words) > MAX_TARGETS else words


def _bounded(words: _Words) -> _Words:
    return _UNKNOWN if len(words) > MAX_TARGETS else words

"""The LDS addresses of a workgroup's first work-item, evaluated from the instructions' bound trees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from analyzer.asm.model import Constant, Module, Operation, Register
from analyzer.errors import AnalyzerError
from analyzer.flow.registers import register_names
from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.semantics import Semantics
from analyzer.terms import term as terms
from analyzer.terms.flatten import Flat, flatten
from analyzer.terms.term import Op, Term

Value = tuple[str, int]  # A register, and the source that left it.

# Left open when a variant is flattened, since they differ from line to line.
_OPEN_FIELDS = {name: terms.operand(name, 32, False) for name in ("offset", "offset0", "offset1")}
_M0 = terms.state("M0", 32)
_FIRST_LANE = {terms.LANE: terms.constant(0, 32), terms.state("EXEC", 64): terms.constant(-1, 64)}


class FirstLane:
    """What depends on memory, on another lane or on the path taken is unknown.

    `sources` gives the values that a position reads, and `given` are those known at entry.
    """

    def __init__(
        self,
        module: Module,
        semantics: Semantics,
        sources: Callable[[int], Iterable[Value]],
        given: Mapping[Value, int],
    ) -> None:
        self._module, self._semantics, self._sources = module, semantics, sources
        self._known = dict(given)
        self._done: set[int] = set()
        self._accesses: dict[tuple[object, ...], list[tuple[int, int]]] = {}

    def lds_accesses(self, position: int) -> list[tuple[int, int]]:
        """The address and size of each access that is known."""
        operation = self._module.instructions[position].operation
        flat = operation and self._flat(operation)
        if not operation or not flat:
            return []
        accesses, leaves = _lds_accesses(flat)
        inputs = self._inputs(position, operation, leaves, self._evaluate)
        key = (accesses, *inputs.values())
        if key not in self._accesses:
            found = [(_known(address, inputs), size) for address, size in accesses]
            self._accesses[key] = _joined([(at, size) for at, size in found if at is not None])
        return self._accesses[key]

    def _flat(self, operation: Operation) -> Flat | None:
        fields = tuple(each for each in operation.modifiers.items() if each[0] not in _OPEN_FIELDS)
        return _flattened(self._semantics, operation.variant, fields)

    def _evaluate(self, wanted: int) -> None:
        """Without recursion, as a chain of sums can be as long as the file."""
        pending = [(wanted, False)]
        while pending:
            position, is_ready = pending.pop()
            if is_ready:
                self._run(position)
            elif position >= 0 and position not in self._done:
                self._done.add(position)
                pending += [(position, True), *((source, False) for _, source in self._sources(position))]

    def _run(self, position: int) -> None:
        whole = self._module.instructions[position].operation
        for operation in filter(None, (whole, whole and whole.partner)):
            flat = self._flat(operation)
            for place, value, _ in flat.writes if flat else ():
                register = operation.operands.get(place.value) if place.op is Op.OPERAND else None
                if isinstance(register, Register) and register.size <= 2:
                    bits = _known(value, self._inputs(position, operation, _leaves(value), None))
                    if bits is not None:
                        for index, name in enumerate(register_names(register)):
                            self._known[name, position] = bits >> 32 * index & 0xFFFFFFFF

    def _inputs(
        self,
        position: int,
        operation: Operation,
        leaves: Iterable[Term],
        prepare: Callable[[int], None] | None,
    ) -> dict[Term, Term]:
        sources = dict(self._sources(position))
        inputs = {}
        for leaf in leaves:
            value = Register("m0") if leaf is _M0 else operation.operands.get(leaf.value)
            words: list[int | None] = [None]
            if isinstance(value, Register):
                names = [name for name in register_names(value) if name in sources]
                for name in names if prepare else ():
                    assert prepare
                    prepare(sources[name])
                words = [self._known.get((name, sources[name])) for name in names] or words
            elif isinstance(value, Constant):
                words = [value.value]
            elif leaf.value in _OPEN_FIELDS:
                words = [operation.modifiers.get(leaf.value, 0)]
            bits = sum((word or 0) << 32 * index for index, word in enumerate(words))
            inputs[leaf] = leaf if None in words else terms.constant(bits, leaf.bits)
        return inputs


def _joined(accesses: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """A wide access is written as one for each word."""
    joined: list[tuple[int, int]] = []
    for address, size in sorted(set(accesses)):
        if joined and sum(joined[-1]) == address:
            joined[-1] = (joined[-1][0], joined[-1][1] + size)
        else:
            joined.append((address, size))
    return joined


@lru_cache(maxsize=2048)
def _flattened(semantics: Semantics, variant: Variant, fields: tuple[tuple[str, int], ...]) -> Flat | None:
    if any(operand.bits > 128 for operand in variant.operands):
        return None
    operands = {
        each.name: terms.operand(each.name, each.bits, not each.kinds.isdisjoint(("vgpr", "agpr")))
        for each in variant.operands
    }
    try:
        bound = semantics.bound(variant)
        return flatten(
            bound.body,
            is_vector=bound.is_vector,
            wave=variant.wave,
            state=semantics.vocabulary.state,
            operands=operands,
            fields={**_OPEN_FIELDS, **dict(fields)},
        )
    except AnalyzerError:
        return None


@lru_cache(maxsize=512)
def _lds_accesses(flat: Flat) -> tuple[tuple[tuple[Term, int], ...], tuple[Term, ...]]:
    """Each access's address and size, and the leaves of those addresses."""
    values = [write.value for write in flat.writes] + [store.value for store in flat.stores]
    loads = [term for term in terms.in_order(values) if term.op is Op.LOAD and term.value == "LDS"]
    accesses = [(load.args[0], load.bits // 8) for load in loads]
    accesses += [(store.address, store.value.bits // 8) for store in flat.stores if store.space == "LDS"]
    return tuple(accesses), tuple({leaf: None for address, _ in accesses for leaf in _leaves(address)})


@lru_cache(maxsize=2048)
def _leaves(root: Term) -> tuple[Term, ...]:
    return tuple(term for term in terms.in_order([root]) if term.op is Op.OPERAND or term is _M0)


@lru_cache(maxsize=2048)
def _in_first_lane(root: Term) -> Term | None:
    """None if the value needs another lane."""
    done = dict(_FIRST_LANE)
    for term in terms.in_order([root], _FIRST_LANE.__contains__):
        if term not in done:
            arguments = tuple(done[argument] for argument in term.args)
            if term.op is Op.BALLOT or (term.op is Op.FROM_LANE and arguments[1].known != 0):
                return None
            if term.op is Op.FROM_LANE:
                done[term] = arguments[0]
            elif term.op is Op.CALL and term.value.name == "bitCount" and arguments[0].known is not None:
                # This is how the first active lane is found.
                done[term] = terms.constant(arguments[0].known.bit_count(), term.bits)
            else:
                done[term] = terms.rebuilt(term, arguments)
    return done[root]


def _known(root: Term, inputs: dict[Term, Term]) -> int | None:
    own = _in_first_lane(root)
    return None if own is None else terms.substitute(own, inputs).known

"""What the assembly reader gives: a module of instructions, data and kernels, all at known addresses."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count
from operator import add, attrgetter, ne
from typing import Any, NamedTuple

from analyzer.errors import InputError, Location, did_you_mean
from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.targets import Target

# Builds a named tuple from all of its fields, in half the time that calling the class takes.
record = tuple.__new__


class Register(NamedTuple):
    """A run of 32-bit registers.

    `file` is `v`, `a`, `s`, `ttmp`, or a special register's name: `vcc`, `exec`, `flat_scratch`, `xnack_mask`
    (index 0 is `_lo`, 1 is `_hi`), `m0`, `null`, `scc`, `vccz`, `execz`, `shared_base`, `shared_limit`,
    `private_base`, `private_limit`, `flat_scratch_base_lo` or `_hi`, `pops_exiting_wave_id` or `lds_direct`.
    """

    file: str
    first: int = 0
    size: int = 1  # How many registers.
    half: str = ""  # `l` or `h` as written; it is also folded into the op_sel modifier.

    def __str__(self) -> str:
        if self.file in ("v", "a", "s", "ttmp"):
            span = f"[{self.first}:{self.first + self.size - 1}]" if self.size > 1 else str(self.first)
            return self.file + span + (f".{self.half}" if self.half else "")
        if self.file in ("vcc", "exec", "flat_scratch", "xnack_mask") and self.size == 1:
            return self.file + ("_lo", "_hi")[self.first]
        return self.file


class RegisterList(NamedTuple):
    """An image address in registers that are not adjacent: `[v1, v7, v[2:4]]`."""

    registers: tuple[Register, ...]


class Constant(NamedTuple):
    """A number, as the unsigned bit pattern that the operand sees.

    A 64-bit operand has all 64 bits. A matrix operand, or a packed one of 64 bits, has one element's pattern.
    `kind` is `inline`, `literal`, `immediate` (a field of the instruction), or `off`, whose value is 0.
    """

    value: int
    kind: str
    symbol: str = ""  # The label that the value was computed from, if any.
    is_wide: bool = False  # It is a literal of two words.


class Label(NamedTuple):
    """A branch target: its address, and the signed count of words that the instruction holds."""

    address: int
    words: int
    name: str = ""


Value = Register | RegisterList | Constant | Label

OFF = Constant(0, "off")


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    """What an instruction does, wherever it stands. Equal lines share one, so it is a key for caches.

    `operands` has every role of the variant. `modifiers` has every modifier of the variant, as the field
    holds it, but an `offset` is signed. Bit N of neg, abs, sext, op_sel, op_sel_hi, neg_lo and neg_hi belongs
    to the hardware's source N, and bit 3 of op_sel to the result. Scalar memory instructions have their
    immediate in `offset`, and `soffset` is OFF where they name no register.
    """

    variant: Variant
    operands: Mapping[str, Value]
    modifiers: Mapping[str, int]
    partner: Operation | None = None  # The second half of a dual-issue pair.


class Instruction(NamedTuple):
    address: int
    size: int
    operation: Operation | None  # None for a line that could not be read; Module.problems says why.
    location: Location  # The user's own line: for a macro, the outermost call.
    text: str  # After macro expansion, without label or comment.
    comment: str = ""  # On the user's line, without `//` or `;`.
    expansion: tuple[Location, ...] = ()  # For a macro: the further lines passed through, the innermost last.

    @property
    def mnemonic(self) -> str:
        return self.operation.variant.mnemonic if self.operation else self.text.partition(" ")[0].lower()


class Section(NamedTuple):
    """Initialised data, with relocations applied. In a code section, instructions' bytes may be zero."""

    name: str
    address: int
    data: bytes
    writable: bool = False


class Argument(NamedTuple):
    offset: int
    size: int
    kind: str  # The metadata's value_kind: global_buffer, by_value, hidden_block_count_x...
    name: str = ""
    type_name: str = ""
    pointee_align: int | None = None  # For a pointer to dynamic LDS.
    multiple_of: int = 1  # What the compiler took for granted of an integer.
    workspace: int | None = None  # For a buffer that the launcher supplies: its bytes for each workgroup.

    @property
    def hidden(self) -> bool:
        return self.kind.startswith("hidden_")


class Line(NamedTuple):
    """A line of source, apart from its comment."""

    text: str
    comment: str
    location: Location


class Unread(NamedTuple):
    """A line that the reader did not carry out, or an instruction whose registers it cannot tell."""

    kind: str  # `directive`, `preprocessor` or `bank`.
    line: Line
    address: int  # Of the code that follows it.
    is_among_code: bool = True


@dataclass(frozen=True)
class KernelEntry:
    name: str
    entry: int
    location: Location
    # Every field by its directive's name less `.amdhsa_`, with defaults filled in.
    descriptor: Mapping[str, int]
    has_descriptor: bool
    arguments: tuple[Argument, ...] | None  # None where the file has no metadata for the kernel.
    metadata: Mapping[str, Any]  # Its entry in amdhsa.kernels; keys keep their dot.
    # With preloaded arguments, where waves start. Only firmware that cannot preload starts at `entry`.
    preloaded_entry: int | None = None
    dynamic_lds: int = 0  # The bytes that its compiler says a launch must add.


@dataclass(frozen=True)
class Module:
    name: str
    target: Target
    wave: int
    instructions: Sequence[Instruction]  # In address order. Gaps hold padding or data.
    symbols: Mapping[str, int]  # Labels, with their addresses.
    functions: frozenset[str]  # The symbols that are declared to be functions, kernels included.
    sections: tuple[Section, ...]
    kernels: tuple[KernelEntry, ...]
    problems: tuple[InputError, ...]  # Empty unless the file was read with `tolerant`.
    passed_over: tuple[str, ...] = ()  # On a bundle's last module: the targets in it that were not read.
    # xnack and sramecc, where the file or the chosen target says that they are on or off.
    features: Mapping[str, bool] = field(default_factory=dict)
    unread: tuple[Unread, ...] = ()
    # How many instructions were left out, because nothing leads to them and other words lie among them.
    left_out: int = 0
    # The file declares no kernel or function, so it may be an excerpt.
    is_bare: bool = False
    # It was read from machine code, or from a listing of it.
    is_disassembled: bool = False
    # The first and last line of each statement of inline assembly, as a compiler marked them.
    inline_statements: tuple[tuple[int, int], ...] = ()
    # The registers that the user says hold values when a kernel starts.
    inputs: tuple[Register, ...] = ()
    # The symbols that are plain numbers, such as LLVM's `saxpy.num_vgpr`.
    constants: Mapping[str, int] = field(default_factory=dict)

    def index_at(self, address: int) -> int | None:
        """The position in `instructions` of the one that starts at this address."""
        addresses = self.addresses
        index = bisect_left(addresses, address)
        return index if index < len(addresses) and addresses[index] == address else None

    def starts(self, kernel: KernelEntry) -> list[int]:
        """The positions at which a kernel's waves can start."""
        addresses = [kernel.entry, *self._preloaded_entries & {kernel.preloaded_entry}]
        return [position for address in addresses if (position := self.index_at(address)) is not None]

    @cached_property
    def _preloaded_entries(self) -> set[int]:
        """Less those of kernels too short to have one, where other code starts instead."""
        others = {*map(self.symbols.get, self.functions), *(kernel.entry for kernel in self.kernels), None}
        return {
            kernel.preloaded_entry or 0 for kernel in self.kernels if kernel.preloaded_entry not in others
        }

    @cached_property
    def addresses(self) -> list[int]:
        return list(map(attrgetter("address"), self.instructions))

    @cached_property
    def operations(self) -> list[Operation | None]:
        """By position."""
        return list(map(attrgetter("operation"), self.instructions))

    @cached_property
    def stretch_ends(self) -> list[int]:
        """The position after each stretch of instructions that has no gap in it."""
        ends = map(add, self.addresses, map(attrgetter("size"), self.instructions))
        return list(compress(count(1), map(ne, ends, [*self.addresses[1:], None])))

    def kernel(self, name: str | None = None) -> KernelEntry:
        """The kernel of this name, or the only one."""
        names = [kernel.name for kernel in self.kernels]
        if name is None and len(names) == 1:
            return self.kernels[0]
        if name is None and not names:
            raise InputError("the file has only functions, and no kernel", Location(self.name))
        if name is None:
            cause = f"the file has {len(names)} kernels; choose one of {', '.join(names[:20])}"
            raise InputError(cause, Location(self.name))
        if name not in names:
            raise InputError(f"the file has no kernel {name}{did_you_mean(name, names)}", Location(self.name))
        return self.kernels[names.index(name)]

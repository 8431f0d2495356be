"""Writes LLVM's IR as text, which is many times quicker than llvmlite's builder.

The text holds only names made here and numbers. Addresses, parameters and results are all i64.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TypeAlias

Operand: TypeAlias = "Value | int | float"

_FLOAT_BITS = {"float": 32, "double": 64}


class Uncovered(Exception):
    """Native code cannot do this, so NumPy must. The message names the operation."""


def _vector(element: str, lanes: int) -> str:
    return f"<{lanes} x {element}>" if lanes else element


def _operator(on_integers: str, on_floats: str = "") -> Callable[[Value, Operand], Value]:
    def apply(left: Value, right: Operand) -> Value:
        return left.binary(on_floats if left.is_float else on_integers, right)

    return apply


class Value:
    """With no `lanes` it is a scalar, and is spread where it meets a vector. Integers count as unsigned."""

    __slots__ = ("code", "element", "lanes", "name")

    def __init__(self, code: Code, element: str, lanes: int, name: str) -> None:
        self.code, self.element, self.lanes, self.name = code, element, lanes, name

    @property
    def type(self) -> str:
        return _vector(self.element, self.lanes)

    @property
    def is_float(self) -> bool:
        return self.element in _FLOAT_BITS

    @property
    def bits(self) -> int:
        return _FLOAT_BITS.get(self.element) or int(self.element[1:])

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def like(self, other: Operand) -> Value:
        return other if isinstance(other, Value) else self.code.constant(other, self.element)

    def spread(self, lanes: int) -> Value:
        if self.lanes or not lanes:
            return self
        if not self.name.startswith("%"):
            return Value(self.code, self.element, lanes, f"splat ({self})")
        type, emit = _vector(self.element, lanes), self.code.emit
        first = emit(self.element, lanes, f"insertelement {type} poison, {self}, i32 0")
        return emit(
            self.element, lanes, f"shufflevector {first}, {type} poison, <{lanes} x i32> zeroinitializer"
        )

    def binary(self, opcode: str, other: Operand) -> Value:
        right = self.like(other)
        if (right.name == "0" and opcode in ("add", "shl", "lshr")) or (self.name == "0" and opcode == "mul"):
            return self.spread(right.lanes)
        left, right = self.spread(right.lanes), right.spread(self.lanes)
        element = "i1" if "cmp" in opcode else self.element
        return self.code.emit(element, left.lanes, f"{opcode} {left}, {right.name}")

    __add__, __sub__, __mul__ = _operator("add", "fadd"), _operator("sub", "fsub"), _operator("mul", "fmul")
    __and__, __or__, __xor__ = _operator("and"), _operator("or"), _operator("xor")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")
    __lt__, __le__ = _operator("icmp ult", "fcmp olt"), _operator("icmp ule", "fcmp ole")
    __gt__, __ge__ = _operator("icmp ugt", "fcmp ogt"), _operator("icmp uge", "fcmp oge")
    eq, ne = _operator("icmp eq", "fcmp oeq"), _operator("icmp ne", "fcmp une")

    def __invert__(self) -> Value:
        return self ^ -1

    def select(self, yes: Operand, no: Operand) -> Value:
        """Between two plain numbers, it gives an i64."""
        model = yes if isinstance(yes, Value) else no if isinstance(no, Value) else self.code.constant(0)
        first, second = model.like(yes), model.like(no)
        lanes = self.lanes or first.lanes or second.lanes
        return self.code.emit(
            model.element, lanes, f"select {self}, {first.spread(lanes)}, {second.spread(lanes)}"
        )

    def maximum(self, other: Operand) -> Value:
        return (self > other).select(self, other)

    def minimum(self, other: Operand) -> Value:
        return (self < other).select(self, other)

    def cast(self, opcode: str, element: str) -> Value:
        if element == self.element:
            return self
        return self.code.emit(element, self.lanes, f"{opcode} {self} to {_vector(element, self.lanes)}")

    def resize(self, bits: int, signed: bool = False) -> Value:
        return self.cast("trunc" if bits < self.bits else "sext" if signed else "zext", f"i{bits}")

    def view(self, element: str = "") -> Value:
        """The same bits as another type, by default an integer."""
        return self.cast("bitcast", element or f"i{self.bits}")

    def lane(self, number: int) -> Value:
        return self.code.emit(self.element, 0, f"extractelement {self}, i32 {number}")

    def mask(self) -> Value:
        """Of tests, an i64 with a bit for each lane."""
        whole = (
            self.code.emit(f"i{self.lanes}", 0, f"bitcast {self} to i{self.lanes}") if self.lanes else self
        )
        return whole.resize(64)

    def any(self) -> Value:
        return self.mask().ne(0) if self.lanes else self

    def intrinsic(self, name: str, *others: Value) -> Value:
        lanes = max(each.lanes for each in (self, *others))
        given = [each.spread(lanes) for each in (self, *others)]
        suffix = f"{f'v{lanes}' * bool(lanes)}{'f' if self.is_float else 'i'}{self.bits}"
        head = f"{given[0].type} @llvm.{name}.{suffix}"
        self.code.declarations.add(f"declare {head}({', '.join(each.type for each in given)})")
        return self.code.emit(self.element, lanes, f"call {head}({', '.join(map(str, given))})")

    def _pointer(self) -> Value:
        return self.code.emit("ptr", 0, f"inttoptr {self} to ptr")

    def load(self, element: str = "i64", lanes: int = 0) -> Value:
        return self.code.emit(element, lanes, f"load {_vector(element, lanes)}, {self._pointer()}, align 1")

    def store(self, value: Operand) -> None:
        self.code.line(f"store {self.like(value)}, {self._pointer()}, align 1")

    def __getitem__(self, index: Value | int) -> Value:
        """Of the i64 values at this address."""
        return (self + index * 8).load()

    def __setitem__(self, index: Value | int, value: Operand) -> None:
        (self + index * 8).store(value)

    def prefetch(self) -> None:
        """Into the outer caches. Any address will do."""
        self.code.declarations.add("declare void @llvm.prefetch.p0(ptr, i32, i32, i32)")
        self.code.line(f"call void @llvm.prefetch.p0({self._pointer()}, i32 0, i32 2, i32 1)")

    def load_shared(self, element: str) -> Value:
        """Of what another thread may be changing."""
        return self.code.emit(element, 0, f"load atomic {element}, {self._pointer()} monotonic, align 4")

    def add_shared(self, amount: int) -> Value:
        return self.code.emit("i64", 0, f"atomicrmw add {self._pointer()}, i64 {amount} monotonic")

    def exchange_shared(self, old: Value, new: Value) -> Value:
        """Whether `old` was still there, and so was replaced."""
        text = f"cmpxchg {self._pointer()}, {old}, {new} monotonic monotonic"
        return self.code.emit("i1", 0, f"extractvalue {self.code.emit(f'{{{old.type}, i1}}', 0, text)}, 1")


class Variable:
    def __init__(self, first: Value) -> None:
        self._model = first
        with first.code.at_entry():
            self._place = first.code.emit("ptr", 0, f"alloca {first.type}")
        self.set(first)

    def get(self) -> Value:
        model = self._model
        return model.code.emit(model.element, model.lanes, f"load {model.type}, {self._place}")

    def set(self, value: Operand) -> None:
        self._model.code.line(f"store {self._model.like(value).spread(self._model.lanes)}, {self._place}")


class Code:
    """One function."""

    def __init__(self, parameters: int) -> None:
        self.parameters = [Value(self, "i64", 0, f"%p{number}") for number in range(parameters)]
        self.declarations: set[str] = set()
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._names = 0

    @cached_property
    def text(self) -> str:
        """Once it is finished, all that follows the function's name."""
        return "\n".join(
            [
                f"({', '.join(map(str, self.parameters))}) nounwind {{",
                *self._entry,
                *self._lines,
                "ret i64 0\n}",
            ]
        )

    def line(self, text: str) -> None:
        self._lines.append(text)

    def label(self) -> str:
        self._names += 1
        return f"n{self._names}"

    def emit(self, element: str, lanes: int, text: str) -> Value:
        name = f"%{self.label()}"
        self._lines.append(f"{name} = {text}")
        return Value(self, element, lanes, name)

    def constant(self, number: float, element: str = "i64") -> Value:
        if element in _FLOAT_BITS:
            return Value(self, element, 0, f"0x{struct.pack('>d', number).hex()}")
        half = 1 << int(element[1:]) - 1
        return Value(self, element, 0, str((int(number) + half) % (2 * half) - half))

    def vector(self, numbers: list[int], element: str) -> Value:
        listed = ", ".join(str(self.constant(number, element)) for number in numbers)
        return Value(self, element, len(numbers), f"<{listed}>")

    def joined(self, parts: list[Value]) -> Value:
        whole = Value(self, parts[0].element, len(parts), "poison")
        for number, part in enumerate(parts):
            whole = self.emit(whole.element, whole.lanes, f"insertelement {whole}, {part}, i32 {number}")
        return whole

    def variable(self, first: int = 0) -> Variable:
        return Variable(self.constant(first))

    def buffer(self, size: int) -> Value:
        """The address of so many bytes on the stack."""
        with self.at_entry():
            return self.emit("ptr", 0, f"alloca [{size} x i8], align 64").cast("ptrtoint", "i64")

    def call(self, function: Value | int, *arguments: Value | int) -> Value:
        """A plain number is where the function's address is."""
        like = self.constant(0).like
        address = self.constant(function).load() if isinstance(function, int) else function
        listed = ", ".join(str(like(each)) for each in arguments)
        return self.emit("i64", 0, f"call i64 {address.cast('inttoptr', 'ptr').name}({listed})")

    def start(self, label: str) -> None:
        self._lines += [f"br label %{label}", f"{label}:"]

    def jump(self, label: str) -> None:
        self._lines += [f"br label %{label}", f"{self.label()}:"]

    def jump_if(self, test: Value, label: str) -> None:
        otherwise = self.label()
        self._lines += [f"br {test}, label %{label}, label %{otherwise}", f"{otherwise}:"]

    def give(self, result: Value | int) -> None:
        self._lines += [f"ret {self.constant(0).like(result)}", f"{self.label()}:"]

    def give_if(self, test: Value, result: Value | int) -> None:
        with self.when(test, rarely=True):
            self.give(result)

    @contextmanager
    def at_entry(self) -> Iterator[None]:
        """What is written here runs once, before all else."""
        lines, self._lines = self._lines, self._entry
        yield
        self._lines = lines

    @contextmanager
    def when(self, test: Value, rarely: bool = False) -> Iterator[None]:
        inside, after = self.label(), self.label()
        weights = ', !prof !{!"branch_weights", i32 1, i32 2000}' * rarely
        self._lines += [f"br {test}, label %{inside}, label %{after}{weights}", f"{inside}:"]
        yield
        self.start(after)

    @contextmanager
    def forever(self) -> Iterator[tuple[str, str]]:
        """Gives the labels that go round again and that leave."""
        again, after = self.label(), self.label()
        self.start(again)
        yield again, after
        self._lines += [f"br label %{again}", f"{after}:"]

    @contextmanager
    def loop(self, stop: Value | int, step: int = 1) -> Iterator[Value]:
        """Counts from 0, which must be less than `stop`."""
        if isinstance(stop, int) and stop <= step:
            yield self.constant(0)
            return
        counter = self.variable()
        with self.forever() as (_, after):
            yield (number := counter.get())
            counter.set(following := number + step)
            self.jump_if(following >= stop, after)

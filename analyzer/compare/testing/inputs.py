"""The arguments of a comparison: which are buffers, and other contents for those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, cycle, islice
from typing import Any

import numpy as np

from analyzer.asm.code import Code
from analyzer.asm.model import Argument, Constant
from analyzer.compare.testing import samples
from analyzer.errors import InputError, did_you_mean
from analyzer.machine.helpers.formats import FORMATS, Format
from analyzer.machine.launching.matching import Given, declared_kind, matched
from analyzer.machine.runtime.arrays import Value

Contents = list[Value]  # An array for each buffer.

_MOST_LITERALS = 200


def require_same_arguments(first: Code, second: Code) -> None:
    """A kernel without metadata is taken at the user's word."""
    lists = [_declared(first), _declared(second)]
    shapes = [[(each.size, each.kind) for each in arguments] for arguments in lists]
    if (
        all(each.entry.arguments is not None and ".args" in each.entry.metadata for each in (first, second))
        and shapes[0] != shapes[1]
    ):
        told = [
            f"{kernel.entry.name} in {kernel.module.name} takes ({', '.join(map(declared_kind, arguments))})"
            for kernel, arguments in zip((first, second), lists, strict=True)
        ]
        raise InputError(f"the kernels have different arguments: {told[0]}, but {told[1]}")


def _declared(kernel: Code) -> list[Argument]:
    return [each for each in kernel.entry.arguments or () if not each.hidden and each.workspace is None]


def float_format(dtype: np.dtype[Any]) -> Format | None:
    """Of the elements of an array, or of the two parts of each."""
    name = f"float{4 * dtype.itemsize}" if dtype.kind == "c" else dtype.name
    return next((each for each in FORMATS.values() if each.dtype_name == name and each.bits >= 8), None)


def patterns(array: Value) -> Value:
    """A flat view of the elements' bits. A record is its bytes."""
    format = float_format(array.dtype)
    size = format.bits // 8 if format else array.itemsize if array.itemsize in (2, 4, 8) else 1
    return array.reshape(-1).view(np.uint8).view(f"u{size}")


class Inputs:
    """`given` has a copy of each distinct array, `numbers` its first place among the arguments, and `kept`
    says which of them stay as they are.
    """

    def __init__(self, kernel: Code, args: Given, keep: Iterable[int | str]) -> None:
        slots = matched(kernel.entry, args)
        self._keys = list(args) if isinstance(args, Mapping) else None
        self._values = [slot.value for slot in slots]
        self.names = [slot.argument.name if slot.argument else "" for slot in slots]
        firsts = {id(value): number for number, value in reversed(list(enumerate(self._values)))}
        self.numbers = sorted(
            number for number in firsts.values() if isinstance(self._values[number], np.ndarray)
        )
        self._buffer_of = {id(self._values[number]): buffer for buffer, number in enumerate(self.numbers)}
        arrays = [self._values[number] for number in self.numbers]
        self.given = [np.array(each, each.dtype.newbyteorder("="), order="C") for each in arrays]
        self.kept = {self._buffer(each) for each in keep}

    def _buffer(self, key: int | str) -> int:
        if isinstance(key, str) and (not key or key not in self.names):
            raise InputError(f"there is no argument {key!r:.60} to keep{did_you_mean(key, self.names)}")
        number = self.names.index(key) if isinstance(key, str) else key
        if number not in range(len(self._values)) or id(self._values[number]) not in self._buffer_of:
            buffers = ", ".join(map(str, self.numbers)) or "none"
            raise InputError(
                f"argument {key!r:.60} is no buffer, so it cannot be kept (the buffers are {buffers})"
            )
        return self._buffer_of[id(self._values[number])]

    def arguments(self, contents: Contents) -> Any:
        """For `launch`, with these arrays themselves."""
        values = [
            contents[self._buffer_of[id(each)]] if id(each) in self._buffer_of else each
            for each in self._values
        ]
        return dict(zip(self._keys, values, strict=True)) if self._keys else values

    def changed(self, contents: Contents, changes: Mapping[tuple[int, int], int]) -> Contents:
        """With some words replaced."""
        contents = [each.copy() for each in contents]
        for (buffer, word), value in changes.items():
            place = patterns(contents[buffer]).view(np.uint8)[4 * word : 4 * word + 4]
            place[:] = list(value.to_bytes(4, "little")[: len(place)])
        return contents

    def tests(self, kernels: Sequence[Code], count: int, seed: int, is_mild: bool) -> Iterator[Contents]:
        """In the first, no two values are likely to be equal."""
        random, literals = np.random.default_rng(seed), _literals(kernels)
        styles = chain([""], cycle(samples.STYLES))
        for turn, style in enumerate(islice(styles, count if len(self.kept) < len(self.given) else 0)):
            contents = [each.copy() for each in self.given]
            for buffer, array in enumerate(contents):
                if buffer not in self.kept:
                    bits, format = patterns(array), float_format(array.dtype)
                    own = style or ("ordinary" if format else "random")
                    own = samples.MILD[1 - turn % 2] if format and is_mild else own
                    bits[:] = samples.elements(random, own, 8 * bits.itemsize, format, len(bits), literals)
            yield contents

    def nans(self, seed: int) -> Contents:
        """Each with a payload of its own. In an array of integers, each word is one in every width."""
        random, contents = np.random.default_rng(seed), [each.copy() for each in self.given]
        for buffer, array in enumerate(contents):
            if buffer not in self.kept:
                data = patterns(array).view(np.uint8)
                data[:] = random.integers(256, size=len(data), dtype=np.uint8)
                data |= np.resize(np.array([0xC0, 0x7F, 0xF8, 0x7F], np.uint8), len(data))
        return contents


def _literals(kernels: Sequence[Code]) -> list[int]:
    """Those that only one of the kernels has come first."""
    first, second = (
        {
            value.value
            for instruction in kernel.module.instructions
            for value in (instruction.operation.operands.values() if instruction.operation else ())
            if isinstance(value, Constant) and value.kind != "off"
        }
        for kernel in (kernels[0], kernels[-1])
    )
    return [*sorted(first ^ second), *sorted(first & second)][:_MOST_LITERALS]

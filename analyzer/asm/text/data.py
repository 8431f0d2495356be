"""The directives that put data and padding in a section."""

from __future__ import annotations

import re
from typing import NamedTuple

from analyzer.asm.abi.address_space import NOP_WORD
from analyzer.asm.expressions import Deferred, Symbols, parse_expressions, unescape, whole
from analyzer.asm.instruction.constants import float_bits
from analyzer.asm.text.layout import Draft, Layout, Piece
from analyzer.asm.text.preprocessor import Origin
from analyzer.errors import InputError

_INTEGER_SIZES = {
    **dict.fromkeys((".byte", ".1byte"), 1),
    **dict.fromkeys((".short", ".hword", ".2byte", ".value"), 2),
    **dict.fromkeys((".long", ".int", ".4byte"), 4),
    **dict.fromkeys((".quad", ".8byte"), 8),
}
_FLOATS = {".float": ("f32", 4), ".single": ("f32", 4), ".double": ("f64", 8)}
_STRINGS = (".ascii", ".asciz", ".string")
_SPACES = (".zero", ".space", ".skip", ".org")
_KNOWN = {*_INTEGER_SIZES, *_FLOATS, *_STRINGS, *_SPACES, ".fill"}
# Debugging sections have these. They are not laid out, which only matters among code.
_RARE_DATA = (".uleb128", ".sleb128", ".octa", ".base64", ".reloc")
_FILL_SIZES = {"": 1, "w": 2, "l": 4}
_ALIGNMENT = re.compile(r"\.(p2|b|)align([wl]?)")
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')


class Words(NamedTuple):
    """Whole words of data or padding in a code section, which may be instructions."""

    section: Draft
    offset: int
    size: int
    origin: Origin


class _Fixup(NamedTuple):
    section: Draft
    offset: int
    size: int
    value: Deferred
    origin: Origin


class DataDirectives:
    def __init__(self, layout: Layout, symbols: Symbols) -> None:
        self.words: list[Words] = []
        self._layout = layout
        self._symbols = symbols
        self._fixups: list[_Fixup] = []

    def run(self, name: str, text: str, section: Draft, origin: Origin) -> bool:
        """False for any other directive. Data for a section that is never loaded is passed over."""
        is_known = name in _KNOWN or bool(_ALIGNMENT.fullmatch(name))
        if is_known and section.is_loaded:
            start = section.size
            self._emit(name, text, section, origin)
            self._note_words(start, section, origin)
        return is_known or (name in _RARE_DATA and not section.is_code)

    def embed(self, data: bytes, text: str, section: Draft, origin: Origin) -> None:
        """`text` may say how many bytes to skip, and then how many to take."""
        skip, count = self._numbers(text, section, 0, len(data)) if text else (0, len(data))
        if skip < 0 or count < 0:
            raise InputError(".incbin cannot skip or take a negative number of bytes")
        start = section.size
        self._layout.add_data(section, data[skip : skip + count])
        self._note_words(start, section, origin)

    def _note_words(self, start: int, section: Draft, origin: Origin) -> None:
        if section.is_code and section.size // 4 > start // 4:
            self.words.append(Words(section, start // 4 * 4, (section.size // 4 - start // 4) * 4, origin))

    def _emit(self, name: str, text: str, section: Draft, origin: Origin) -> None:
        if name in _INTEGER_SIZES:
            self._integers(_INTEGER_SIZES[name], text, section, origin)
        elif name in _FLOATS:
            format, size = _FLOATS[name]
            for value in parse_expressions(text, self._symbols):
                number = value if isinstance(value, float) else self._layout.evaluate(value or 0)
                self._layout.add_data(section, float_bits(float(number), format).to_bytes(size, "little"))
        elif name in _STRINGS:
            for string in _STRING.findall(text):
                self._layout.add_data(section, unescape(string) + b"\0" * (name != ".ascii"))
        elif name in _SPACES:
            count, fill = self._numbers(text, section, 0, 0)
            self._fill(section, count - section.size * (name == ".org"), 1, fill)
        elif name == ".fill":
            self._fill(section, *self._numbers(text, section, 0, 1, 0))
        elif found := _ALIGNMENT.fullmatch(name):
            self._align(found[1] == "p2", _FILL_SIZES[found[2]], text, section)

    def resolve(self) -> None:
        for section, offset, size, value, origin in self._fixups:
            place = section.address + offset
            try:
                if section.is_code:  # The number may be an instruction, so it must be known.
                    self._layout.evaluate(value, place)
                number = self._layout.relocated(value, place, place, is_operand=False)
            except InputError as error:
                raise origin.error(error) from None
            section.pieces.append(Piece(offset, _little_endian(number, size)))

    def _integers(self, size: int, text: str, section: Draft, origin: Origin) -> None:
        data = bytearray()
        for value in parse_expressions(text, self._symbols):
            if isinstance(value, Deferred):
                self._fixups.append(_Fixup(section, section.size + len(data), size, value, origin))
                value = 0
            number = whole(value or 0)
            if not -(1 << 8 * size - 1) <= number < 1 << 8 * size:
                raise InputError(f"{number:#x} does not fit in {8 * size} bits")
            data += _little_endian(number, size)
        self._layout.add_data(section, bytes(data))

    def _numbers(self, text: str, section: Draft, *defaults: int) -> list[int]:
        written = parse_expressions(text, self._symbols) + [None] * len(defaults)
        here = section.address + section.size
        return [
            default if value is None else self._layout.evaluate(value, here)
            for value, default in zip(written, defaults, strict=False)
        ]

    def _fill(self, section: Draft, count: int, size: int, value: int) -> None:
        if count < 0 or not 0 <= size <= 8:
            raise InputError(f"cannot fill {count} places of {size} bytes")
        self._layout.add_data(section, _little_endian(value, size), count)

    def _align(self, is_power: bool, unit: int, text: str, section: Draft) -> None:
        amount, fill, most = self._numbers(text, section, 0, 0, 0)
        if not 0 <= amount < (32 if is_power else 2**32):
            raise InputError(f"cannot align to {amount}")
        gap = -section.size % (1 << amount if is_power else max(amount, 1))
        if most and gap > most:
            return
        if section.is_code and not fill:
            unit, fill = 4, int.from_bytes(NOP_WORD, "little")
        self._fill(section, gap % unit, 1, 0)
        self._fill(section, gap // unit, unit, fill)


def _little_endian(number: int, size: int) -> bytes:
    return (number % (1 << 8 * size)).to_bytes(size, "little")

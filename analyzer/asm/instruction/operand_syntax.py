"""The text between two commas of an instruction, read with no knowledge of the opcode."""

from __future__ import annotations

import re
from typing import NamedTuple

from analyzer.asm.expressions import ExpressionParser, Number, Symbols
from analyzer.asm.instruction.syntax_tables import ImmediateField, SyntaxTables
from analyzer.asm.model import OFF, Constant, Register, RegisterList
from analyzer.errors import InputError, did_you_mean

_NUMBERED = re.compile(r"([a-z]+)([0-9]{1,9})(?:\.([lh]))?")
_SPLIT_FORMAT = re.compile(r"buf_(data|num)_format_(\w+)")
_WRAPPERS = ("neg", "abs", "sext", "lit", "lit64")


class Written(NamedTuple):
    """An operand as written."""

    value: Register | RegisterList | Constant | Number
    marks: frozenset[str] = frozenset()  # Which of neg, abs, sext, lit and lit64 wrap it.


class Setting(NamedTuple):
    """A modifier as written: `glc`, `offset:16` or `op_sel:[0,1]`."""

    name: str
    value: int | tuple[int, ...] | None


Item = Written | Setting


class OperandParser(ExpressionParser):
    def __init__(self, text: str, symbols: Symbols, tables: SyntaxTables) -> None:
        super().__init__(text, symbols)
        self._tables = tables

    def items(self, follows_operand: bool) -> tuple[Item, ...]:
        """items: (setting | operand)*"""
        items: list[Item] = []
        while self.peek():
            items.append(self._setting(follows_operand or bool(items)) or self._operand())
        return tuple(items)

    def packed_immediate(self, fields: dict[str, ImmediateField]) -> int:
        """packed: expression | FIELD "(" expression ")" (("&" | "|" | ",")? FIELD "(" expression ")")*"""
        if self.peek(1) != "(" or not self.peek()[0].isalpha():
            value = self.integer()
            self.expect("")
            return value
        values = {name: field.default for name, field in fields.items()}
        seen = set()
        while self.peek():
            written = self.take().lower()
            name = written.removesuffix("_sat")
            if name not in fields:
                raise InputError(f"unknown field {written[:40]}; this instruction has {', '.join(fields)}")
            if name in seen and name.startswith("depctr"):
                raise InputError(f"{name} is given twice")
            seen.add(name)
            [value] = self._arguments(name, 1, 1)
            values[name] = min(value, fields[name].highest) if name != written else value
            _in_range(name, values[name], 0, fields[name].highest)
            if self.peek() in ("&", "|", ","):
                self.take()
        return sum(field.pack(values[name]) for name, field in fields.items())

    def _setting(self, follows_operand: bool) -> Setting | None:
        """setting: FLAG | NAME ":" (expression | "[" expression ("," expression)* "]" | swizzle)"""
        name = self.peek().lower()
        if self.peek(1) == ":":
            self.position += 2
            names = self._tables.names.get(name)
            if (
                name == "format"
                and names
                and _SPLIT_FORMAT.match(self.peek(1).lower())
                and "buf_fmt_invalid" in names
            ):
                return Setting(name, self._joined_format(names))
            if self.peek() == "[":
                return Setting(name, tuple(self._arguments(name, 1, 8, "[]")))
            if self.peek().lower() == "swizzle" and self.peek(1) == "(":
                return Setting(name, self._swizzle())
            self._check_name(name)
            return Setting(name, self.integer(names))
        is_flag = name in self._tables.flags or name in self._tables.dpp_controls
        is_cleared = name.startswith("no") and name[2:] in self._tables.flags
        if not (is_flag or is_cleared):
            return None
        if not follows_operand:
            # A symbol may have a flag's name.
            self.symbols.look_up(self.peek())
            if self.peek() in self.symbols.values or self.peek(1) in ("+", "-"):
                return None
        written = self.take()
        return Setting(written, None) if is_flag else Setting(name[2:], 0)

    def _joined_format(self, names: dict[str, int]) -> int:
        """RDNA has one number for what CDNA writes as a data format and a number format."""
        parts: dict[str, str] = {}
        while self.accept("," if parts else "["):
            found = _SPLIT_FORMAT.fullmatch(self.peek().lower())
            if not found or found[1] in parts:
                raise self.unexpected("one data format and one number format")
            parts[found[1]] = found[2]
            self.take()
        self.expect("]")
        data = parts.get("data", "8")
        name = "buf_fmt_invalid" if data == "invalid" else f"buf_fmt_{data}_{parts.get('num', 'unorm')}"
        if name not in names:
            raise InputError(f"this target has no format {name[:60].upper()}")
        return names[name]

    def _operand(self) -> Written:
        """operand: "-"? ("|" value "|" | WRAPPER "(" operand ")" | value)"""
        marks = set()
        closers: list[str] = []
        while len(closers) < len(_WRAPPERS):
            token = self.peek().lower()
            if token == "-" and "neg" not in marks and self._negates_operand():
                marks.add("neg")
                self.take()
            elif token == "|":
                marks.add("abs")
                closers.append(self.take())
            elif token in _WRAPPERS and self.peek(1) == "(":
                marks.add(token)
                closers.append(")")
                self.position += 2
            else:
                break
        value = self._value(between_bars="|" in closers)
        for closer in reversed(closers):
            self.expect(closer)
        return Written(value, frozenset(marks))

    def _negates_operand(self) -> bool:
        """Whether a minus sign is the neg modifier, and not part of a number."""
        start = self.position
        self.take()
        found = (
            self.peek() in ("|", "[")
            or (self.peek().lower() == "abs" and self.peek(1) == "(")
            or self._register()
        )
        self.position = start
        return bool(found)

    def _value(self, between_bars: bool) -> Register | RegisterList | Constant | Number:
        if register := self._register():
            return register
        token = self.peek().lower()
        if token == "[":
            return self._register_list()
        if token == "off":
            self.take()
            return OFF
        if token in ("hwreg", "sendmsg", "gpr_idx") and self.peek(1) == "(":
            return self._function(self.take().lower())
        return self.unary() if between_bars else self.expression()

    def _register(self) -> Register | None:
        """register: SPECIAL | FILE NUMBER HALF? | FILE "[" expression (":" expression)? "]" HALF?"""
        token = self.peek()
        name = token.lower()
        if name != token and token in self.symbols.values:
            return None
        files = self._tables.register_files
        if name in files and self.peek(1) == "[":
            self.position += 2
            first = self.integer()
            last = self.integer() if self.accept(":") else first
            self.expect("]")
            half = self.take()[1].lower() if self.peek().lower() in (".l", ".h") else ""
        elif name in self._tables.special_registers:
            self.take()
            return self._tables.special_registers[name]
        elif (found := _NUMBERED.fullmatch(name)) and found[1] in files:
            self.take()
            name, first, last, half = found[1], int(found[2]), int(found[2]), found[3] or ""
        else:
            return None
        file, count = files[name]
        if last < first:
            raise InputError(f"the range {file}[{first}:{last}] ends before it starts")
        register = Register(file, first, last - first + 1, half)
        if first < 0 or last >= count:
            raise InputError(f"{register} is out of range: there are {file}0 to {file}{count - 1}")
        return register

    def _register_list(self) -> RegisterList:
        """list: "[" register ("," register)* "]" """
        registers: list[Register] = []
        while self.accept("," if registers else "["):
            register = self._register()
            if register is None:
                raise self.unexpected("a register")
            registers.append(register)
        self.expect("]")
        return RegisterList(tuple(registers))

    def _arguments(self, context: str, fewest: int, most: int, brackets: str = "()") -> list[int]:
        self.expect(brackets[0])
        values: list[int] = []
        while self.peek() != brackets[1]:
            if values:
                self.expect(",")
            self._check_name(context)
            values.append(self.integer(self._tables.names.get(context)))
        self.take()
        if not fewest <= len(values) <= most:
            raise InputError(f"{context} cannot take {len(values)} values")
        return values

    def _check_name(self, context: str) -> None:
        token, names = self.peek(), self._tables.names.get(context)
        if names and token.isidentifier() and token.lower() not in names and token not in self.symbols.values:
            raise InputError(f"unknown {context} {token[:40]}{did_you_mean(token, map(str.upper, names))}")

    def _function(self, name: str) -> int:
        if name == "gpr_idx":
            return sum({1 << _in_range(name, mode, 0, 3) for mode in self._arguments(name, 0, 4)})
        values = self._arguments(name, 1, 3)
        if name == "sendmsg":
            message, operation, stream = [*values, 0, 0][:3]
            _in_range("the message", message, 0, 255)
            return (
                message
                | _in_range("the operation", operation, 0, 7) << 4
                | _in_range("the stream", stream, 0, 3) << 8
            )
        if len(values) == 2:
            raise InputError("hwreg takes a register, or a register, an offset and a size")
        register, offset, size = [*values, 0, 32][:3]
        _in_range("the hardware register", register, 0, 63)
        return (
            register
            | _in_range("the offset", offset, 0, 31) << 6
            | _in_range("the size", size, 1, 32) - 1 << 11
        )

    def _swizzle(self) -> int:
        """swizzle: "swizzle" "(" MODE ("," (expression | STRING))* ")" """
        self.position += 2
        mode = self.take().upper()
        if mode == "BITMASK_PERM":
            self.expect(",")
            offset = _bitmask_swizzle(self.take().strip('"'))
        else:
            values = []
            while self.accept(","):
                values.append(self.integer())
            offset = _swizzle(mode, values)
        self.expect(")")
        return offset


def _bitmask_swizzle(mask: str) -> int:
    if not re.fullmatch("[01pi]{5}", mask):
        raise InputError("a swizzle mask has five of the letters 0, 1, p and i")
    kept, ones, inverted = (int("".join("01"[c in letters] for c in mask), 2) for letters in ("pi", "1", "i"))
    return kept | ones << 5 | inverted << 10


def _swizzle(mode: str, values: list[int]) -> int:
    """ds_swizzle_b32's offset. Its plain mode holds three masks of five bits: and, or, xor."""
    match mode, values:
        case "QUAD_PERM", [_, _, _, _]:
            return 0x8000 | sum(_in_range("a lane", lane, 0, 3) << 2 * n for n, lane in enumerate(values))
        case "BROADCAST", [2 | 4 | 8 | 16 | 32 as size, lane]:
            return 32 - size | _in_range("the lane", lane, 0, size - 1) << 5
        case "SWAP", [1 | 2 | 4 | 8 | 16 as size]:
            return 31 | size << 10
        case "REVERSE", [2 | 4 | 8 | 16 | 32 as size]:
            return 31 | size - 1 << 10
        case "FFT", [pattern]:
            return 0xE000 | _in_range("the pattern", pattern, 0, 31)
        case "ROTATE", [0 | 1 as direction, count]:
            return 0xC000 | direction << 10 | _in_range("the count", count, 0, 31) << 5
    raise InputError(f"cannot read swizzle({', '.join([mode[:40], *map(str, values[:5])])})")


def _in_range(what: str, value: int, lowest: int, highest: int) -> int:
    if not lowest <= value <= highest:
        raise InputError(f"{what} must be from {lowest} to {highest}, not {value}")
    return value

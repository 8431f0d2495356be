"""The tables that Python and native code share. Each is an array of i64, and these are its columns."""

from __future__ import annotations

import math
from enum import IntEnum, auto
from typing import Any

import numpy as np

from analyzer.machine.native.ir import Value
from analyzer.machine.runtime import arrays

# Columns in any table, so that each row has its own cache lines and threads do not contend for them.
COLUMNS = 16
_LINE = 64
_PAGE = 4096


class _Columns(IntEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> int:
        return count


class Batch(_Columns):
    """The one row that every function is given."""

    WAVES = auto()
    REGIONS = auto()
    REGION_COUNT = auto()
    LDS_BYTES = auto()
    LDS_IGNORED_FROM = auto()
    SCRATCH_BYTES = auto()
    SCRATCH_STRIDE = auto()
    FIRST_TAG = auto()  # That of the first workgroup if workgroups run apart, and else 0.
    GROUPS = auto()
    GROUP_SIZE = auto()
    PLACES = auto()
    MAX_STEPS = auto()
    TROUBLE = auto()
    PAUSED = auto()  # A thread has used up its fuel, so no other takes a new workgroup.
    # A count, a wave's bytes, and the addresses of the registers that a workgroup first zeroes.
    STALE = auto()


class Wave(_Columns):
    LDS = auto()
    SCRATCH = auto()
    TAG = auto()  # What its workgroup marks memory with.
    PLACE = auto()
    EXECUTED = auto()
    TARGET = auto()  # The address that its last branch gave.
    LAST_READS = 8  # From here on, where each of a few instructions last read global memory.


class Group(_Columns):
    """But for the last three, these have a bit for each wave."""

    ENDED = auto()
    SIGNALLED = auto()
    RELEASED = auto()
    WAITING = auto()
    PARKED = auto()  # Before an instruction that Python must see to.
    LOST = auto()  # After a jump whose target Python must find.
    FLOOR = auto()
    TURN = auto()
    HAS_STARTED = auto()


class Span(_Columns):
    """A region of global memory."""

    START = auto()
    SIZE = auto()
    DATA = auto()
    IS_WRITABLE = auto()
    MARKS = auto()  # For each dword, who has used it; or 0 while no workgroup has asked to write.
    SAVED = auto()  # What each dword held before this batch wrote to it.
    WAS_READ = auto()
    WAS_WRITTEN = auto()


class Place(_Columns):
    """An instruction under one setting of the program."""

    KIND = auto()
    FUNCTION = auto()
    OPERANDS = auto()
    INDEX = auto()
    LENGTH = auto()  # How many instructions the function stands for.
    COST = auto()
    NEXT = auto()
    NEXT_ADDRESS = auto()
    JUMP = auto()  # Where it last jumped to.
    JUMP_ADDRESS = auto()


class Kind(IntEnum):
    """Of a place. Those from SIGNAL up are bits."""

    PYTHON = 0
    PLAIN = 1
    BRANCH = 2
    SIGNAL = 4
    WAIT = 8
    END = 16


class Trouble(IntEnum):
    NONE = 0
    SHARED_MEMORY = 1
    ERROR = 2  # A wave has passed its limit, or waits for ever.


class Use(IntEnum):
    """The low bits of a dword's mark. The rest are a tag."""

    READ = 1
    READ_BY_SEVERAL = 2
    WRITTEN = 3


TAG_STEP = 4


def aligned(shape: tuple[int, ...], dtype: Any, offset: int = 0) -> arrays.Value:
    """Zeros that start at a cache line, about `offset` bytes into a page."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _PAGE, np.uint8)
    start = (offset // _LINE * _LINE - raw.ctypes.data) % _PAGE
    return raw[start : start + size].view(dtype).reshape(shape)


def table(rows: int) -> arrays.Value:
    return aligned((rows, COLUMNS), np.int64)


def row(first: Value, number: Value) -> Value:
    return first + number * (8 * COLUMNS)

"""The routines that check an access as `runtime.memory` does, and that gather and scatter once it has passed.

A check gives each lane an address in this process. A lane that takes no part gets NOWHERE, which reads as
zeros. If any lane would fault, the check fails and nothing is touched: NumPy then finds the fault again.
"""

from __future__ import annotations

import operator
from functools import reduce

import numpy as np

from analyzer.asm.abi.address_space import (
    APERTURE_BYTES,
    LANE_SCRATCH_BASE,
    PRIVATE_BASE,
    SCRATCH_LANE_BIT,
    SHARED_BASE,
)
from analyzer.machine.compile.accesses import WIDEST_SPAN
from analyzer.machine.native.ir import Code, Value, Variable
from analyzer.machine.native.jit import Jit
from analyzer.machine.native.tables import Batch, Span, Trouble, Use, Wave, row
from analyzer.machine.runtime.memory import WIDEST_SCALAR_LOAD

# It has room to spare at its start, so that no other memory's addresses run on into NOWHERE.
_ZEROS = np.zeros(2 * WIDEST_SPAN, np.uint8)
NOWHERE = int(_ZEROS.ctypes.data) + WIDEST_SPAN
_AT_ONCE = 8
_MIXER = 0x9E37_79B9_7F4A_7C15


def lane_bits(mask: Value, first: Value, lanes: int) -> Value:
    """Tests for so many lanes from `first` on, or for that one if `lanes` is 0."""
    if not lanes:
        return (mask >> first.resize(mask.bits)).resize(1)
    part = (mask >> first.resize(mask.bits)).resize(max(lanes, 32))
    return (part & mask.code.vector([1 << lane for lane in range(lanes)], part.element)).ne(0)


def locate(jit: Jit, space: str, lanes: int, writing: bool, is_strict: bool) -> Code:
    """Takes the batch, a wave, its lanes' addresses, their mask, a size, room for the results, and a
    number that tells this instruction from others.

    Gives whether all is well. A scalar access has one lane, and room after its result for a padded copy.
    If it `is_strict`, it also fails where the hardware would ignore an address in LDS.
    """
    code = Code(7)
    batch, number, addresses, mask, size, results, _ = code.parameters
    wave, width = row(batch[Batch.WAVES], number), _AT_ONCE if lanes > 1 else 0
    if space == "LDS":
        start, limit, stride = wave[Wave.LDS], batch[Batch.LDS_BYTES], None
    elif space == "SCRATCH":
        start, limit, stride = wave[Wave.SCRATCH], batch[Batch.SCRATCH_BYTES], batch[Batch.SCRATCH_STRIDE]
    else:
        _locate_global(jit, code, wave, space == "FLAT", lanes, writing)
        return code
    # The first address that is out of range, and the first from which that is no fault.
    end = (size <= limit).select(limit - size + 1, 0).resize(32)
    ignored = batch[Batch.LDS_IGNORED_FROM].resize(32)
    with code.loop(lanes, _AT_ONCE) as first:
        address, is_on = (addresses + first * 4).load("i32", width), lane_bits(mask, first, width)
        is_inside = address < end
        is_outside = is_on & ~is_inside
        code.give_if((is_outside if stride or is_strict else is_outside & (address < ignored)).any(), 0)
        own = start + (first + code.vector([*range(width)], "i64")) * stride if stride and width else start
        (results + first * 8).store((is_on & is_inside).select(own + address.resize(64), NOWHERE))
    code.give(1)
    return code


def _locate_global(jit: Jit, code: Code, wave: Value, is_flat: bool, lanes: int, writing: bool) -> None:
    batch, _, addresses, mask, size, results, instruction = code.parameters
    if lanes > 1:
        # Most often all lanes are in the first one's region, and nobody marks it.
        slowly = code.label()
        code.jump_if(mask.eq(0), slowly)
        lowest = ((mask - 1) & ~mask).intrinsic("ctpop")
        span = code.call(jit.routine(_find), batch, addresses[lowest])
        code.jump_if(span.eq(0), slowly)
        start, data, limit = span[Span.START], span[Span.DATA], span[Span.SIZE]
        code.jump_if(size > limit, slowly)
        with code.loop(lanes, _AT_ONCE) as first:
            offset = (addresses + first * 8).load("i64", _AT_ONCE) - start
            is_on = lane_bits(mask, first, _AT_ONCE)
            code.jump_if((is_on & (offset > limit - size)).any(), slowly)
            (results + first * 8).store(is_on.select(data + offset, NOWHERE))
        if jit.is_tuned and not writing:
            _prefetch(wave, instruction, results, lanes)
        _note_use(code, batch, span, writing)
        with code.when(span[Span.MARKS].ne(0)):
            _mark_runs(jit, code, wave, span, lanes, writing)
        code.give(1)
        code.start(slowly)
    with code.loop(lanes) as lane:
        results[lane] = NOWHERE
        with code.when(lane_bits(mask, lane, 0)):
            one = jit.routine(_locate_one, is_flat, writing, lanes == 1)
            results[lane] = found = code.call(one, batch, wave, lane, addresses[lane], size, results + 8)
            code.give_if(found.eq(0), 0)
    code.give(1)


def _prefetch(wave: Value, instruction: Value, addresses: Value, lanes: int) -> None:
    """A loop's next load is likely to be as far on as this one was. The processor sees no such stride."""
    column = (instruction * _MIXER >> 61) + Wave.LAST_READS
    stride, wave[column] = addresses[0] - wave[column], addresses[0]
    for lane in (0, lanes // 2 - 1, lanes // 2, lanes - 1):
        (addresses[lane] + stride).prefetch()


def _mark_runs(jit: Jit, code: Code, wave: Value, span: Value, lanes: int, writing: bool) -> None:
    """Lanes that follow each other in memory are marked with one call."""
    batch, _, _, _, size, results, _ = code.parameters
    start, end = code.variable(), code.variable()
    with code.loop(lanes + 1) as lane:
        found = results[lane.minimum(lanes - 1)]
        is_last = lane.eq(lanes)
        with code.when(is_last | found.ne(NOWHERE)):
            with code.when(is_last | found.ne(end.get())):
                with code.when(start.get().ne(0)):
                    offset, length = start.get() - span[Span.DATA], end.get() - start.get()
                    code.give_if(
                        code.call(jit.routine(_mark, writing), batch, wave, span, offset, length).eq(0), 0
                    )
                start.set(found)
            end.set(found + size)


def _find(_jit: Jit) -> Code:
    """The region that holds an address, or 0."""
    code = Code(2)
    batch, address = code.parameters
    low, high = code.variable(), Variable(batch[Batch.REGION_COUNT])
    with code.forever() as (_, after):
        code.jump_if(low.get() >= high.get(), after)
        middle = low.get() + high.get() >> 1
        is_after = row(batch[Batch.REGIONS], middle)[Span.START] <= address
        low.set(is_after.select(middle + 1, low.get()))
        high.set(is_after.select(high.get(), middle))
    code.give_if(low.get().eq(0), 0)
    span = row(batch[Batch.REGIONS], low.get() - 1)
    code.give((address - span[Span.START] < span[Span.SIZE]).select(span, 0))
    return code


def _note_use(code: Code, batch: Value, span: Value, writing: bool) -> None:
    """Workgroups that run apart may write only where there are marks. The note asks Python for those."""
    if writing:
        code.give_if(span[Span.IS_WRITABLE].eq(0), 0)
    column = Span.WAS_WRITTEN if writing else Span.WAS_READ
    with code.when(span[column].eq(0), rarely=True):
        span[column] = 1
    if writing:
        code.give_if(batch[Batch.FIRST_TAG].ne(0) & span[Span.MARKS].eq(0), 0)


def _locate_one(jit: Jit, is_flat: bool, writing: bool, is_scalar: bool) -> Code:
    code = Code(6)
    batch, wave, lane, address, size, spare = code.parameters
    if is_flat:
        within = address - (lane << SCRATCH_LANE_BIT | LANE_SCRATCH_BASE)
        address = (within < APERTURE_BYTES).select(within + PRIVATE_BASE, address)
        scratch = wave[Wave.SCRATCH] + lane * batch[Batch.SCRATCH_STRIDE]
        for base, start, limit in (
            (SHARED_BASE, wave[Wave.LDS], batch[Batch.LDS_BYTES]),
            (PRIVATE_BASE, scratch, batch[Batch.SCRATCH_BYTES]),
        ):
            with code.when((offset := address - base) < APERTURE_BYTES):
                code.give((offset + size <= limit).select(start + offset, 0))
    span = code.call(jit.routine(_find), batch, address)
    code.give_if(span.eq(0), 0)
    offset = address - span[Span.START]
    found, length = span[Span.DATA] + offset, size.minimum(span[Span.SIZE] - offset)
    is_cut = length < size
    may_pad = is_scalar and not writing
    is_wrong = (size > WIDEST_SCALAR_LOAD) | address.binary("urem", size).ne(0) if may_pad else is_cut
    code.give_if(is_cut & is_wrong, 0)
    _note_use(code, batch, span, writing)
    with code.when(span[Span.MARKS].ne(0)):
        code.give_if(code.call(jit.routine(_mark, writing), batch, wave, span, offset, length).eq(0), 0)
    if may_pad:
        with code.when(is_cut, rarely=True):
            with code.loop(size) as byte:
                (spare + byte).store((byte < length).select(found + byte, NOWHERE).load("i8"))
            code.give(spare)
    code.give(found)
    return code


def _mark(_jit: Jit, writing: bool) -> Code:
    """Marks bytes as a workgroup's. Fails if it and another of the batch use a dword that either writes."""
    code = Code(5)
    batch, wave, span, offset, length = code.parameters
    tag, first_tag = wave[Wave.TAG].resize(32), batch[Batch.FIRST_TAG].resize(32)
    marks, data, saved, limit = (span[each] for each in (Span.MARKS, Span.DATA, Span.SAVED, Span.SIZE))
    start = offset & -4
    with code.loop(offset + length - start, 4) as distance, code.forever() as (again, after):
        at = start + distance
        old = (marks + at).load_shared("i32")
        use, is_unused, is_own = old & 3, old < first_tag, old.eq(tag | Use.READ)
        is_marked = old.eq(tag | Use.WRITTEN)
        if not writing:
            is_marked = is_marked | is_own | use.eq(Use.READ_BY_SEVERAL) & ~is_unused
        code.jump_if(is_marked, after)
        with code.when(~(is_unused | (is_own if writing else use.eq(Use.READ))), rarely=True):
            batch[Batch.TROUBLE] = Trouble.SHARED_MEMORY
            code.give(0)
        new = tag | Use.WRITTEN if writing else is_unused.select(tag | Use.READ, tag | Use.READ_BY_SEVERAL)
        code.jump_if(~(marks + at).exchange_shared(old, new), again)
        if writing:
            with code.when(at + 4 > limit, rarely=True):
                with code.loop(limit - at) as byte:
                    (saved + at + byte).store((data + at + byte).load("i8"))
                code.jump(after)
            (saved + at).store((data + at).load("i32"))
        code.jump(after)
    code.give(1)
    return code


def _is_regular(addresses: Value, lanes: int, step: int) -> Value:
    """Whether in each vector of lanes the addresses are `step` apart."""
    steps = addresses.code.vector([step * lane for lane in range(_AT_ONCE)], "i64")
    errors = [
        (addresses + first * 8).load("i64", _AT_ONCE) ^ steps + addresses[first]
        for first in range(0, lanes, _AT_ONCE)
    ]
    return ~reduce(operator.or_, errors).ne(0).any()


def gather(jit: Jit, lanes: int, bits: int) -> Code:
    """Takes the lanes' addresses, a list of distances from them, its length, and room for the values."""
    code, size = Code(4), bits // 8
    addresses, distances, count, values = code.parameters
    # Most often a vector's lanes read neighbours, or all read one place.
    for step in (size, 0) * jit.is_tuned:
        with code.when(addresses[1].eq(addresses[0] + step)), code.when(_is_regular(addresses, lanes, step)):
            starts = {first: addresses[first] for first in range(0, lanes, _AT_ONCE)}
            with code.loop(count) as number:
                distance, results = distances[number], values + number * (lanes * size)
                for first, start in starts.items():
                    value = (start + distance).load(f"i{bits}", _AT_ONCE if step else 0)
                    (results + first * size).store(value.spread(_AT_ONCE))
            code.give(0)
    with code.loop(count) as number, code.loop(lanes, _AT_ONCE) as base:
        distance, own = distances[number], addresses + base * 8
        value = code.joined([(own[lane] + distance).load(f"i{bits}") for lane in range(_AT_ONCE)])
        (values + (number * lanes + base) * size).store(value)
    return code


def scatter(jit: Jit, lanes: int, bits: int) -> Code:
    """Takes the addresses, one distance, and the values. Of lanes that collide, the last wins."""
    code, size = Code(3), bits // 8
    addresses, distance, values = code.parameters
    if jit.is_tuned and lanes > 1:
        with code.when(_is_regular(addresses, lanes, size)):
            for first in range(0, lanes, _AT_ONCE):
                (addresses[first] + distance).store((values + first * size).load(f"i{bits}", _AT_ONCE))
            code.give(0)
    with code.loop(lanes) as lane, code.when((address := addresses[lane]).ne(NOWHERE)):
        (address + distance).store((values + lane * size).load(f"i{bits}"))
    return code

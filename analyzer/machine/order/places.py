"""Says where a byte is, in the user's terms."""

from __future__ import annotations

from analyzer.machine.runtime.memory import Local, Region
from analyzer.machine.runtime.sites import Bytes


def own_offset(store: Bytes, offset: int) -> int:
    """In LDS and scratch, the address as its owner knows it."""
    return offset % store.stride if isinstance(store, Local) else offset


def place_in(store: Bytes, offset: int) -> str:
    if isinstance(store, Region):
        return f"byte {offset:,} of {store.name}"
    return f"LDS address {own_offset(store, offset):#x}"

"""Pausing Python's cycle collector."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no cycles, which the collector would scan again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():  # This makes the new objects old, which spares one scan of them.
                gc.freeze()
                gc.unfreeze()
            gc.enable()

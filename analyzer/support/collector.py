"""Pausing Python's cycle collector."""

import contextlib
import gc
from collections.abc import Iterator

# Counting frozen objects walks them all, so it is not done again once the program has frozen any.
_has_frozen = False


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no cycles, which the collector would scan again and again."""
    global _has_frozen
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            _has_frozen = _has_frozen or gc.get_freeze_count() > 0
            if not _has_frozen:  # This makes the new objects old, which spares one scan of them.
                gc.freeze()
                gc.unfreeze()
            gc.enable()

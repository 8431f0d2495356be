"""Pausing Python's cycle collector."""

import contextlib
import gc
from collections.abc import Iterator

_LEAST_BETWEEN_SCANS = 2_000_000  # Objects.


class _Ageing:
    """Makes new objects old, which spares one scan of them."""

    def __init__(self) -> None:
        self._has_frozen = False
        self._until_scan = _LEAST_BETWEEN_SCANS

    def __call__(self) -> None:
        # Counting frozen objects walks them all, so it is not done again once the program has frozen any.
        self._has_frozen = self._has_frozen or gc.get_freeze_count() > 0
        if self._has_frozen:
            return
        # Python does not see that its oldest generation grows this way, and would never scan it.
        if self._until_scan < 0:
            gc.collect()
            self._until_scan = max(_LEAST_BETWEEN_SCANS, len(gc.get_objects()))
        self._until_scan -= gc.get_count()[0]
        gc.freeze()
        gc.unfreeze()


_age = _Ageing()


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and few cycles, which the collector would scan again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            _age()
            gc.enable()

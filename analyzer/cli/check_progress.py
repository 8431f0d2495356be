"""Progress of a check of many files, on standard error: a bar on a terminal, else a line now and then."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import click

LOG_SECONDS = 10


class Progress:
    def __init__(self, total: int, is_quiet: bool) -> None:
        self._total = total
        self._is_quiet = is_quiet or total < 2
        self._done = self._cached = 0
        self._lock = threading.Lock()
        self._logged_at = time.monotonic()
        self._logged = 0
        self._bar: Any = None
        if not self._is_quiet and sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=total, unit="file", leave=False, dynamic_ncols=True)

    def advance(self, was_cached: bool) -> None:
        with self._lock:
            self._done += 1
            self._cached += was_cached
            if self._bar is not None:
                self._bar.update()
            elif not self._is_quiet and time.monotonic() - self._logged_at > LOG_SECONDS:
                self._log()

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Take the bar away while other lines are printed."""
        with self._lock, contextlib.nullcontext() if self._bar is None else self._bar.external_write_mode():
            yield

    def close(self, always_log: bool) -> None:
        with self._lock:
            if self._bar is not None:
                self._bar.close()
            if not self._is_quiet and (always_log or self._logged) and self._logged < self._done:
                self._log()
            self._is_quiet = True

    def _log(self) -> None:
        click.echo(f"{self._done:,} of {self._total:,} files done, {self._cached:,} from the cache", err=True)
        self._logged_at, self._logged = time.monotonic(), self._done

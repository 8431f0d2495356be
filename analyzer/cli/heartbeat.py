"""Shows on a terminal that a command which has been silent for a while is still at work."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TextIO

QUIET_SECONDS = 2.0
_TICK_SECONDS = 0.25


class Heartbeat:
    """Its line goes before anything else is written. It leaves a prompt or a progress bar alone."""

    def __init__(self) -> None:
        self._show, self._lock = sys.stderr.write, threading.RLock()
        self._since, self._shown, self._is_mid_line = time.monotonic(), 0, False
        self._has_ended = threading.Event()
        for stream in (sys.stdout, sys.stderr):
            stream.write = partial(self._write, stream, stream.write)  # type: ignore[method-assign]
        threading.Thread(target=self._beat, daemon=True).start()

    def end(self) -> None:
        with self._lock:
            self._has_ended.set()
            self._replace("")

    def _write(self, stream: TextIO, write: Callable[[str], int], text: str) -> int:
        with self._lock:
            self._replace("")
            count = write(text)
            self._since = time.monotonic()
            if text and stream.isatty():
                self._is_mid_line = text[-1] not in "\r\n"
            return count

    def _beat(self) -> None:
        used = time.process_time()
        while not self._has_ended.wait(_TICK_SECONDS):
            before, used = used, time.process_time()
            with self._lock:
                if used - before < _TICK_SECONDS / 100:  # It waits, perhaps for the user to type.
                    self._since = time.monotonic()
                seconds = time.monotonic() - self._since
                is_due = seconds >= QUIET_SECONDS and not self._is_mid_line and not self._has_ended.is_set()
                self._replace(f"working: {seconds:.0f} s" * is_due)

    def _replace(self, line: str) -> None:
        if line or self._shown:
            self._show(f"\r{line:{self._shown}}\r")
            sys.stderr.flush()
            self._shown = len(line)

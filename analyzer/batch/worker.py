"""A worker process: tasks come on standard input, and replies go to standard output."""

from __future__ import annotations

import contextlib
import gc
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from analyzer.batch import wire

# Python seldom gives memory back, so a worker that has needed this much is replaced.
RETIRING_BYTES = 2**30


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    from analyzer.batch.task import Task, perform

    def before_module(earlier: Iterator[int]) -> None:
        wire.send(replies, None)  # This restarts the time limit.
        if next(earlier):
            gc.collect()

    # Left to itself, the collector lets several files' garbage pile up, and rescans the rules and tables.
    gc.disable()
    gc.freeze()
    with contextlib.suppress(BrokenPipeError):
        while True:
            task = Task(*tasks.get())
            wire.send(replies, None)
            reply = perform(task, partial(before_module, count()))
            wire.send(replies, reply | {"retire": _peak_bytes() > RETIRING_BYTES})
            del task, reply
            gc.collect()
            gc.freeze()
    end_group(os.getpid())


def end_group(leader: int) -> None:
    """End a worker, and any disassembler that it is waiting for."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def _listen(tasks: queue.SimpleQueue[Any]) -> None:
    """However the parent ends, the pipe closes, and so no worker outlives it."""
    try:
        with contextlib.suppress(EOFError):
            while True:
                tasks.put(wire.receive(sys.stdin.buffer))
    finally:
        end_group(os.getpid())


def _peak_bytes() -> int:
    """Only Linux gives a peak that starts afresh in a new program; elsewhere it is taken as none."""
    with contextlib.suppress(OSError), open("/proc/self/status") as status:  # noqa: PTH123
        return next((int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM:")), 0)
    return 0

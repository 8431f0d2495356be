"""A process that does the work, so that the server can drop it, and outlive it."""

from __future__ import annotations

import _thread
import asyncio
import contextlib
import gc
import importlib
import itertools
import multiprocessing
import os
import queue
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any, NamedTuple

from analyzer.editor.project import Project, Snapshot
from analyzer.errors import AnalyzerError

_LANGUAGES = {"rules": "Rules", "assembly": "Assembly", "pseudocode": "Pseudocode", "tables": "Table"}
_TICK_SECONDS = 0.02
_PATIENCE_SECONDS = 5  # A process that does not give up an outdated job in this time is replaced.
_PAUSE_SECONDS = 5
_JOBS_PER_COUNT = 16  # Of the objects that are kept.


class Job(NamedTuple):
    """A call of one of the methods of `Language`."""

    snapshot: Snapshot
    path: str
    method: str
    arguments: tuple[Any, ...] = ()


class JobError(AnalyzerError):
    """The job was refused, or it failed."""


class Worker:
    """It runs one job at a time, in order. The process is started when it is first needed."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1)
        self._running: tuple[BaseProcess, Connection] | None = None
        self._is_stale = False

    async def run(self, job: Job) -> Any:
        """Cancelling this stops the job."""
        is_dropped = threading.Event()
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._executor, self._exchange, job, is_dropped
            )
        finally:
            is_dropped.set()

    def forget(self) -> None:
        """Have the next job start from nothing."""
        self._is_stale = True

    def stop(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        if running := self._running:
            running[0].kill()

    def _exchange(self, job: Job, is_dropped: threading.Event) -> Any:
        if self._is_stale or (self._running and not self._running[0].is_alive()):
            self._end()
        process, connection = self._running or self._start()
        deadline = None
        try:
            connection.send(job)
            while not connection.poll(_TICK_SECONDS):
                if is_dropped.is_set():
                    deadline = deadline or time.monotonic() + _PATIENCE_SECONDS
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    connection.send(None)
            failure, result = connection.recv()
        except (EOFError, OSError):
            self._end()
            raise JobError(f"the process of the analysis ended, with status {process.exitcode}") from None
        if failure:
            raise JobError(failure)
        return result

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        self._running = process, ours
        return self._running

    def _end(self) -> None:
        if self._running:
            self._running[0].kill()
            self._running[0].join()
        self._running, self._is_stale = None, False


def _serve(connection: Connection) -> None:
    os.dup2(2, 1)  # Standard output is the server's, for the protocol.
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    working: Job | None = None
    dropped: Job | None = None

    def listen() -> None:
        """None asks to drop the last job. It is sent again and again, until that has been dropped."""
        nonlocal dropped
        last = None
        with contextlib.suppress(EOFError, OSError):
            while True:
                if job := connection.recv():
                    jobs.put(last := job)
                else:
                    dropped = last
                    _thread.interrupt_main()
        os._exit(0)

    def interrupt(_number: int, frame: FrameType | None) -> None:
        nonlocal working
        # A module that was left half imported could not be used again.
        is_importing = any("importlib" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
        if working and working is dropped and not is_importing:
            working = None
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=listen, daemon=True).start()
    for job in _collecting_between(jobs):
        try:
            working = job
            reply = _answer(job)
            working = None
        except KeyboardInterrupt:
            reply = "the job was dropped", None
        connection.send(reply)


def _collecting_between(jobs: queue.SimpleQueue[Job]) -> Iterator[Job]:
    """A full collection takes longer than a check. So it waits for a pause, unless much has piled up."""
    gc.disable()
    while True:
        job, kept = jobs.get(), 0
        for count in itertools.count(1):
            yield job
            gc.collect()
            gc.freeze()
            if count % _JOBS_PER_COUNT == 0:
                now = gc.get_freeze_count()
                if now > 1.25 * (kept := kept or now):
                    break
            try:
                job = jobs.get(timeout=_PAUSE_SECONDS)
            except queue.Empty:
                break
        gc.unfreeze()
        gc.collect()
        gc.freeze()


def _answer(job: Job) -> tuple[str, Any]:
    """A failure, or else a result."""
    try:
        kind = job.snapshot.documents[job.path].language
        language = getattr(importlib.import_module(f"analyzer.editor.{kind}"), _LANGUAGES[kind])
        return "", getattr(language(Project(job.snapshot, job.path)), job.method)(*job.arguments)
    except AnalyzerError as error:
        return str(error), None
    except Exception as error:
        traceback.print_exc()
        return f"a fault in isa-analyzer itself: {type(error).__name__}: {error}", None

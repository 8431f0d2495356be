"""Runs tasks on a Dask cluster. All that a worker reads is sent to it."""

from __future__ import annotations

import contextlib
import logging
import threading
import time
import uuid
import warnings
from concurrent.futures import CancelledError
from typing import Any

from analyzer.asm.text.includes import find_on_disk
from analyzer.batch import remote, wire
from analyzer.batch.settings import Settings, tool_digest
from analyzer.batch.task import Reply, Task, failure
from analyzer.errors import InputError

CONNECT_SECONDS = 10
# How long the cluster may be without any worker.
WORKERLESS_SECONDS = 60
MAX_SLOTS = 1024


class Cluster:
    """Any thread may call `run`. `slots` tasks at a time keep every worker busy."""

    def __init__(self, address: str, settings: Settings) -> None:
        self._address = address
        self._id = uuid.uuid4().hex
        self._is_closed = threading.Event()
        self._client = _connect(address)
        try:
            self.disassembler = self._admit_workers()
            self.slots = min(MAX_SLOTS, 2 * sum(self._client.nthreads().values()))
            # As a task's result, the files reach each worker once, and are made again if lost.
            self._contents = self._client.submit(bytes, wire.pack(settings.contents), key=f"files-{self._id}")
        except BaseException:
            self._client.close()
            raise

    def run(self, task: Task) -> Reply:
        """A macro can make up an include's name, so the worker says which it needs, and is asked again."""
        includes: list[Any] = []
        while "needs" in (reply := self._attempt(task._replace(includes=includes))):
            try:
                includes.append([reply["needs"], find_on_disk(reply["needs"])])
            except InputError as error:
                file = error.location.file if error.location else task.name
                includes.append([reply["needs"], {"cause": error.cause, "file": file}])
        return reply

    def close(self) -> None:
        self._is_closed.set()
        with contextlib.suppress(Exception):  # The scheduler may be gone.
            # Tasks that have not begun are withdrawn first, or they would start new processes.
            self._client.cancel([self._contents])
            self._client.run(remote.stop, self._id, on_error="ignore", callback_timeout=CONNECT_SECONDS)
        with contextlib.suppress(Exception):
            self._client.close(timeout=CONNECT_SECONDS)

    def _admit_workers(self) -> str:
        """Refuses any with another version, and tells which disassemblers they have."""
        try:
            self._client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
            answers = self._client.run(remote.describe, on_error="return")
        except TimeoutError:
            raise self._workerless() from None
        except Exception as error:
            raise self._broken(error) from None
        for worker, answer in sorted(answers.items()):
            if isinstance(answer, OSError):  # It has just died.
                del answers[worker]
            elif isinstance(answer, BaseException):
                raise InputError(
                    f"the worker {worker} cannot run isa-analyzer ({answer!r:.200}); install it there"
                )
            elif answer[0] != tool_digest():
                raise InputError(remote.other_version(f"the worker {worker}"))
        return ", ".join(sorted({answer[1] for answer in answers.values()}))

    def _attempt(self, task: Task) -> Reply:
        from distributed import KilledWorker

        try:
            arguments = (self._id, tool_digest(), self._contents, wire.pack(task))
            future = self._client.submit(remote.run, *arguments, key=f"check-{uuid.uuid4().hex}")
            last_seen = time.monotonic()
            while not self._is_closed.is_set():
                with contextlib.suppress(TimeoutError):
                    reply: Reply = wire.unpack(future.result(timeout=2))
                    return reply
                if self._client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > WORKERLESS_SECONDS:
                    raise self._workerless()
        except KilledWorker:
            return failure(task.name, "not checked: each worker that took it died")
        except InputError:
            raise
        except (Exception, CancelledError) as error:
            raise self._broken(error) from None
        return failure(task.name, "not checked: the run was stopped")

    def _workerless(self) -> InputError:
        return InputError(f"the scheduler at {self._address} has had no worker for {WORKERLESS_SECONDS} s")

    def _broken(self, error: BaseException) -> InputError:
        cause = str(error).strip().partition("\n")[0][:200]
        return InputError(f"the cluster at {self._address} failed: {type(error).__name__}: {cause}")


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'isa-analyzer[cluster]'") from None
    # Failures are reported here, once and without tracebacks.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module="distributed")
    connect: Any = distributed.Client
    try:
        return connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {str(error)[:200]}") from None

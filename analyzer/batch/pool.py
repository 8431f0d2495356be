"""Runs tasks on this machine: in worker processes, which can be timed and can die, or in this process.

The manual promises a time limit for each code object of a file, also on Dask's workers. pebble times whole
tasks and leaves their disassemblers running; and Dask's workers are daemons, which `multiprocessing` refuses.
"""

from __future__ import annotations

import contextlib
import signal
import subprocess
import sys
import threading
from pathlib import Path

from analyzer.batch import wire
from analyzer.batch.task import Reply, Task, failure, perform, timed_out
from analyzer.batch.worker import end_group

# The worker imports just what its parent would, and nothing from the folder that is being checked.
_START = "import sys; sys.path[:] = sys.argv[1:]; from analyzer.batch.worker import serve; serve()"


class Pool:
    """Any thread may call `run`. Workers start when they are first needed."""

    def __init__(self, size: int, folder: str | None = None) -> None:
        self._folder = folder
        self._places = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._workers: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._is_closed = False

    def run(self, task: Task) -> Reply:
        with self._places:
            try:
                worker = self._take()
            except OSError as error:
                return failure(task.name, f"not checked: cannot start a worker: {error.strerror}")
            if worker is None:
                return failure(task.name, "not checked: the run was stopped")
            reply = worker.run(task)
            with self._lock:
                if reply.pop("retire", True) or self._is_closed:
                    self._dismiss(worker)
                else:
                    self._idle.append(worker)
            return reply

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._workers:
                worker.kill()
            while self._idle:
                self._dismiss(self._idle.pop())

    def _take(self) -> _Worker | None:
        with self._lock:
            if self._is_closed:
                return None
            while self._idle:
                if (worker := self._idle.pop()).is_alive():
                    return worker
                self._dismiss(worker)
            self._workers.add(worker := _Worker(self._folder))
            return worker

    def _dismiss(self, worker: _Worker) -> None:
        worker.close()
        self._workers.remove(worker)


class _Worker:
    def __init__(self, folder: str | None) -> None:
        # In a session of its own, it does not get the terminal's Ctrl-C: the parent ends it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *(str(Path(entry).absolute()) for entry in sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            start_new_session=True,
        )
        self._is_late = False

    def run(self, task: Task) -> Reply:
        assert self._process.stdin and self._process.stdout
        try:
            wire.send(self._process.stdin, task)
            reply: Reply | None = wire.receive(self._process.stdout)  # It has started.
            while reply is None:
                timer = threading.Timer(task.seconds, self._expire)
                timer.daemon = True
                if task.seconds:
                    timer.start()
                try:
                    reply = wire.receive(self._process.stdout)
                finally:
                    timer.cancel()
        except (EOFError, OSError):
            self.kill()
            status = self._process.wait()
            if self._is_late:
                return timed_out(task)
            how = signal.strsignal(-status) if status < 0 else f"status {status}"
            return failure(task.name, f"not checked: its worker died ({str(how).lower()})")
        return reply | {"retire": True} if self._is_late else reply

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        if self._process.returncode is None:
            end_group(self._process.pid)

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(OSError):
            self._process.__exit__(None, None, None)

    def _expire(self) -> None:
        self._is_late = True
        self.kill()


class _Late(BaseException):
    pass


def can_run_here() -> bool:
    """The time limit needs a timer signal, which only the main thread gets."""
    return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()


def run_here(task: Task) -> Reply:
    def expire(*_: object) -> None:
        raise _Late

    def restart() -> None:
        # It repeats, as an exception that is raised in a finalizer is lost.
        signal.setitimer(signal.ITIMER_REAL, task.seconds, 1)

    earlier = signal.signal(signal.SIGALRM, expire)
    try:
        try:
            restart()
            return perform(task, restart)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Late:
        return timed_out(task)
    finally:
        signal.signal(signal.SIGALRM, earlier)

"""Checks many files, doing only what the cache lacks, and gives the results in the files' order."""

from __future__ import annotations

import hashlib
import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from analyzer.asm.abi.triton import build_beside
from analyzer.asm.text.includes import find_on_disk
from analyzer.batch.pool import Pool, can_run_here, run_here
from analyzer.batch.settings import Settings, disassembler_identity, stamp
from analyzer.batch.task import Reply, Result, Task, failed_result, include_digest
from analyzer.check import CheckOptions
from analyzer.errors import InputError
from analyzer.support import cache
from analyzer.support.files import read_bytes, trying_to

# A larger file is not sent anywhere: a worker on this machine maps it.
MAX_SENT_BYTES = 64 * 2**20
# A lone file up to this size is checked in the command's own process.
SMALL_BYTES = 16 * 2**20
# How many results may wait behind a slow file.
LOOKAHEAD = 2000


def check_files(
    files: Sequence[str],
    options: CheckOptions,
    *,
    jobs: int,
    seconds: float,
    scheduler: str | None = None,
    reuse: bool = True,
    on_done: Callable[[bool], object] = lambda was_cached: None,
    wishes: dict[str, Any] | None = None,
) -> Generator[Result, None, None]:
    """Closing the generator ends every worker. `on_done` is called from any thread.

    With `wishes`, each result has the figures of `stats`, and no findings.
    """
    settings = Settings(options)
    with ExitStack() as stack:
        pool = Pool(jobs)
        run: Callable[[Task], Reply] = pool.run
        slots, disassembler = jobs, disassembler_identity()
        is_here = not scheduler and len(files) == 1 and _size(files[0]) <= SMALL_BYTES and can_run_here()
        cluster = None
        if scheduler:
            from analyzer.batch.cluster import Cluster

            cluster = Cluster(scheduler, settings)
            run, slots, disassembler = cluster.run, max(jobs, cluster.slots), cluster.disassembler
        elif is_here:
            run = run_here
        threads = ThreadPoolExecutor(slots)
        # In reverse: drop what has not begun, end the workers, then wait for the threads that served them.
        stack.callback(threads.shutdown)
        if cluster:
            stack.callback(cluster.close)
        stack.callback(pool.close)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)

        def check(name: str) -> Result:
            before = stamp(Path(name))
            try:
                data, content = _read(name)
                job = "check" if wishes is None else repr((wishes, build_beside(name)))
            except InputError as error:
                on_done(False)
                return failed_result(name, error.cause)
            key = cache.digest(job, settings.digest, disassembler, name, content)
            reply = cache.load(key) if reuse else None
            if was_cached := bool(reply and _has_same_includes(reply)):
                assert reply
            else:
                reply = (pool.run if data is None else run)(
                    Task(name, data, settings.options, seconds, wishes=wishes)
                )
                if "refusal" in reply:
                    raise InputError(reply["refusal"])
                is_steady = settings.is_current() and (data is not None or stamp(Path(name)) == before)
                # An error may pass: a time limit, a dead worker, a missing disassembler.
                if is_steady and not reply["result"]["errors"]:
                    cache.store(key, reply)
            on_done(was_cached)
            result: Result = reply["result"]
            return result

        if is_here:
            yield check(files[0])
            return
        pending: deque[Future[Result]] = deque()
        for name in files:
            pending.append(threads.submit(check, name))
            if len(pending) > LOOKAHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _read(name: str) -> tuple[bytes | None, bytes]:
    """The file's content unless it is large, and a hash of it."""
    if _size(name) <= MAX_SENT_BYTES:
        data = read_bytes(name)
        return data, hashlib.sha256(data).digest()
    with trying_to("read the file", name), Path(name).open("rb") as stream:
        return None, hashlib.file_digest(stream, "sha256").digest()


def _size(name: str) -> int:
    try:
        return os.stat(name).st_size  # noqa: PTH116
    except (OSError, ValueError):
        return 0


def _has_same_includes(reply: Reply) -> bool:
    """Each search is made again, since a new file may now come first."""
    try:
        return all(include_digest(find_on_disk(paths)) == outcome for paths, outcome in reply["included"])
    except InputError:
        return False

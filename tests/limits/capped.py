"""Runs a function in a forked child that has little memory and CPU time."""

import json
import os
import resource
import signal
import traceback
from pathlib import Path
from typing import NamedTuple

from analyzer.errors import AnalyzerError

MEMORY = 2**30  # Beyond what the parent has mapped.
SECONDS = 15  # Of CPU time: several times what the slowest case needs.


class Ending(NamedTuple):
    kind: str  # result, error (an AnalyzerError), crash or killed.
    text: str = ""


def capped(function, *arguments, seconds=SECONDS):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (mapped + MEMORY, mapped + MEMORY))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.write(writer, json.dumps(_ending(function, arguments)).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as stream:
        report = stream.read()
    status = os.waitpid(child, 0)[1]
    if os.WIFSIGNALED(status):
        return Ending("killed", signal.Signals(os.WTERMSIG(status)).name)
    return Ending(*json.loads(report))


def _ending(function, arguments):
    try:
        function(*arguments)
    except AnalyzerError as error:
        return Ending("error", str(error)[:2000])
    except BaseException:
        return Ending("crash", traceback.format_exc(limit=-6)[-2000:])
    return Ending("result")

"""Feeds one input to a harness, and tells a crash or a hang from a result or a proper error."""

import signal
import traceback
from pathlib import Path

from analyzer.errors import AnalyzerError

SECONDS = 10  # Of CPU time, for one input.


class Hang(BaseException):
    pass


def _interrupt(*_):
    raise Hang


def feed(harness, data):
    """True for a result and False for an AnalyzerError. Anything else is raised."""
    previous = signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        harness.feed(data)
    except AnalyzerError as error:
        assert str(error)
        return False
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    return True


def kind_of(error):
    """A crash's type and the innermost place in our code."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([each for each in frames if "/analyzer/" in each.filename] or frames)[-1]
    return f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"

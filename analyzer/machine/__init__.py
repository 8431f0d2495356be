"""The interpreter: runs kernels from their instructions' trees, with NumPy. See docs/reference/running.md."""

from analyzer.machine.faults import RunError, UnsupportedError
from analyzer.machine.launching.grid import Run, launch
from analyzer.machine.launching.results import Result
from analyzer.machine.launching.tracing import Trace, TraceStep
from analyzer.machine.launching.watchers import Paths

__all__ = ["Paths", "Result", "Run", "RunError", "Trace", "TraceStep", "UnsupportedError", "launch"]

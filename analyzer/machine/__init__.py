"""The interpreter: runs kernels from their instructions' trees, with NumPy. See docs/reference/running.md."""

from analyzer.machine.faults import RunError, UnsupportedError
from analyzer.machine.launching.grid import Run, launch
from analyzer.machine.launching.watchers import Paths, Trace, TraceStep

__all__ = ["Paths", "Run", "RunError", "Trace", "TraceStep", "UnsupportedError", "launch"]

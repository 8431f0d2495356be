"""Whether two kernels compute the same, for all contents of their buffers.

See docs/reference/comparing.md.
"""

from analyzer.compare.results import Comparison, Witness

__all__ = ["Comparison", "Witness"]

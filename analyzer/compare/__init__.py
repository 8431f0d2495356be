"""Compares two kernels, for one launch shape and all contents of their buffers."""

"""Runs two kernels on the same plain inputs, and explains a difference."""

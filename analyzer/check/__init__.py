"""Checks of assembly: a kernel's facts go in, rules judge them, and findings come out."""

from analyzer.check.findings import Finding, Remark
from analyzer.check.run import CheckOptions, check_file, check_kernel, kernel_database

__all__ = ["CheckOptions", "Finding", "Remark", "check_file", "check_kernel", "kernel_database"]

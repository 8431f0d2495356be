"""Mends a file's waits, nops and counts of registers. See docs/reference/fixing.md."""

from analyzer.repair.fixer import Change, Fixed, fix_file

__all__ = ["Change", "Fixed", "fix_file"]

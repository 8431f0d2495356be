"""The sanitizer: watches a run, and lets rules judge what it saw. See docs/reference/sanitizer.md."""

from analyzer.sanitize.sanitizer import SanitizedRun

__all__ = ["SanitizedRun"]

"""Checks of many files: finding them, sharing the work out, keeping results, and the baseline."""

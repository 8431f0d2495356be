"""Proves pairs of values equal whose numbers differ, one shape of term at a time."""

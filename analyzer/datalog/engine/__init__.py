"""Derives the rows of a checked program's relations."""

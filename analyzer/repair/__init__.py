"""Edits assembly so that it checks clean."""

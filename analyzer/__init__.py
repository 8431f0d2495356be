"""Datalog analysis of AMD GPU instruction sets and assembly."""

from analyzer.errors import AnalyzerError

__all__ = ["AnalyzerError"]

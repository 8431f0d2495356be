"""Generates conditional code in rocRoller's three modes, and tests assembly against a program's meaning."""

from analyzer.codegen.builder import KernelBuilder
from analyzer.codegen.compilation import generate
from analyzer.codegen.program import parse_program
from analyzer.codegen.verification import Verdict, Witness, verify

__all__ = ["KernelBuilder", "Verdict", "Witness", "generate", "parse_program", "verify"]

"""Proofs by Z3, which loads only when one is asked for. Every counterexample is replayed by evaluation."""

from analyzer.prove.expressions import prove
from analyzer.prove.finder import find
from analyzer.prove.solver import Verdict

__all__ = ["Verdict", "find", "prove"]

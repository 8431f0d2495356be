import pytest
import z3

from analyzer.prove import solver


def test_the_clock_ends_a_question_whose_work_z3_does_not_count(monkeypatch):
    monkeypatch.setattr(solver, "_GRACE_SECONDS", 0.05)
    monkeypatch.setattr(solver, "_SLOWEST", 0)
    a, b = z3.BitVecs("a b", 64)
    with pytest.raises(solver.Undecided, match="by the clock"):
        solver.find_model(z3.UDiv(a, b) * b + z3.URem(a, b) != a, solver.Deadline(100))

"""Proofs are valid, well founded and readable."""

import json

import pytest

from analyzer.datalog import Absence, Database, Program, Proof, WhyNot
from analyzer.datalog.explain.proof import spell_row
from analyzer.errors import InputError
from analyzer.report import proofs
from tests.datalog.random_programs import random_program

RULES = """.type Node <: number
.decl edge(From: Node, To: Node) .input edge
.decl closed(At: Node)
closed(3).
/** `To` can be reached, e.g. on foot. This is not shown. */
.decl reached(To: Node)
reached(0).
reached(To) :- reached(From), edge(From, To), !closed(To), From < To.
"""


def graph(edges, more=""):
    return Database(Program.parse(RULES + more, "walk.dl"), {"edge": edges})


def check(proof, database, inputs, above=()):
    """Each step's rule, run alone on that step's premises, must give its row."""
    assert proof not in above
    name = proof.relation.name
    if proof.kind == "input":
        assert proof.values in inputs[name]
        return
    rows = {}
    for premise in proof.premises:
        if isinstance(premise, Proof):
            check(premise, database, inputs, (*above, proof))
            rows.setdefault(premise.relation.name, set()).add(premise.values)
        elif isinstance(premise, Absence):
            assert not database.query(spell_row(premise.relation, premise.values))
    program = database.program
    recursion = program.strata[name].relations
    given = {
        used: rows.get(used, set()) if used in recursion else database.rows(used)
        for used in program.uses[name]
    }
    assert all(rows[used] <= given[used] for used in rows)
    lines = [f".decl {program.relations[used]} .input {used}" for used in given]
    alone = Program.parse("\n".join([*lines, f".decl step_{proof.relation}", f"step_{proof.rule.text}"]))
    assert proof.values in Database(alone, given).rows(f"step_{name}")


@pytest.mark.parametrize("first_seed", range(0, 60, 20))
def test_random_proofs_are_valid(first_seed):
    for seed in range(first_seed, first_seed + 20):
        program, inputs, _ = random_program(seed)
        database = Database(program, inputs)
        for name, relation in program.relations.items():
            guess = tuple(2 if base == "number" else "b" for base in program.base_types(name))
            for row in [*sorted(database.rows(name))[-2:], guess]:
                answer = database.why(spell_row(relation, row))
                assert answer.holds == (row in database.rows(name))
                assert proofs.render(answer).startswith(
                    json.loads(json.dumps(proofs.as_data(answer)))["atom"]
                )
                if answer.holds:
                    check(answer, database, inputs)


def test_the_shallowest_proof_is_shown():
    answer = graph([(0, 1), (1, 2), (2, 4), (0, 4), (4, 4)]).why("reached(4)")
    assert proofs.render(answer, lambda type, value: {0: "home"}.get(value)).split("\n") == [
        "reached(4)  [rule walk.dl:8]",
        "│  4 can be reached, e.g. on foot.",
        "├─ reached(0)  [fact walk.dl:7]",
        "│     `home` can be reached, e.g. on foot.",
        "├─ edge(0, 4)",
        "├─ no closed(4)",
        "└─ From < To  with To = 4, From = 0",
    ]


def test_why_not_follows_the_failing_condition():
    answer = graph([(0, 3), (3, 5)], ".decl far() far() :- reached(5).").why("far()")
    assert isinstance(answer, WhyNot)
    assert proofs.render(answer).split("\n") == [
        "far() does not hold",
        "└─ rule walk.dl:9",
        "   └─ fails: reached(5) does not hold",
        "      └─ rule walk.dl:8",
        "         ├─ found edge(3, 5)",
        "         └─ fails: reached(3) does not hold",
        "            └─ rule walk.dl:8",
        "               └─ fails, as this holds: closed(3)  [fact walk.dl:4]",
    ]


def test_deep_proofs_are_folded():
    answer = graph([(0, 4), *((n, n + 1) for n in range(4, 3000))]).why("reached(3000)")
    folded = proofs.render(answer)
    assert "2,994 more steps of reached" in folded
    assert folded.count("\n") < 30
    assert proofs.render(answer, full=True).count("edge(") == 2997
    assert (
        sum(step["kind"] == "rule" for step in json.loads(json.dumps(proofs.as_data(answer)))["steps"])
        == 2997
    )


def test_a_shared_subproof_is_shown_once():
    program = Program.parse(".decl n(X: number) n(0). n(X + 1) :- n(X), n(X), X < 200.")
    text = proofs.render(Database(program).why("n(200)"), full=True)
    assert text.count("[rule") == 200
    assert text.count("[proved above]") == 199


def test_aggregates_show_their_rows():
    database = graph([(0, 1), (0, 7)], ".decl last(To: Node) last(M) :- M = max To : { edge(0, To) }.")
    assert proofs.render(database.why("last(X)")).split("\n")[1:] == [
        "└─ 7 = max To : { edge(0, To) }",
        "   └─ edge(0, 7)",
    ]


@pytest.mark.parametrize("text", ["reached(0), closed(3)", "!closed(1)", "1 < 2"])
def test_why_takes_one_atom(text):
    with pytest.raises(InputError, match="one atom"):
        graph([]).why(text)

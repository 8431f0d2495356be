"""A user's declaration shadows a shipped one, for the user alone."""

import json
from pathlib import Path

import pytest

from analyzer import load_isa
from analyzer.datalog import Database, Program
from analyzer.datalog.language import program
from analyzer.datalog.language.syntax import MARK
from analyzer.errors import InputError
from analyzer.isa.rule_files import check_rule_files, rule_files
from analyzer.knowledge.folders import Knowledge

SCC = """
/** `Inner` is what remains of `Expr` without its casts. */
.decl uncast(Expr: Node, Inner: Node)
uncast(Expr, Expr) :- node(Expr, Kind), Kind != "cast".
uncast(Expr, Inner) :- node(Expr, "cast"), child(Expr, 0, Operand), uncast(Operand, Inner).

/**
 * `Inst` assigns to SCC.
 * @holds s_add_u32
 * @fails s_cselect_b32 (reads SCC only)
 */
.decl writes_scc(Inst: Instruction)
.output writes_scc
writes_scc(Inst) :-
    node(Assign, "assign"), child(Assign, 0, Left), uncast(Left, Target),
    id(Target, "SCC"), owner(Assign, Inst).
"""
# Helpers and public relations, of the instruction set and of the checks.
NAMES = ("distance", "effect", "packed", "statement", "finding", "property", "control_flow", "node", "at")
NUMBERS = "".join(f".decl {name}(N: number)\n{name}({n}).\n" for n, name in enumerate(NAMES))
KERNEL = "// isa: gfx950\ns_load_dword s4, s[0:1], 0\ns_add_u32 s5, s4, 1\ns_endpgm\n"
PADDING = "// Only long files are worth caching.\n" * 200


@pytest.mark.parametrize("engine", ["native", "pydatalog"])
def test_queries_and_rules_mean_the_users_relation(run, write, engine):
    nested = ".decl n(N: number)\nn(N) :- N = count : { effect(X), !packed(X) ; distance(X) }."
    write({"mine.dl": NUMBERS + nested, "k.s": KERNEL})
    body = ", ".join(f"{name}({n})" for n, name in enumerate(NAMES)) + ", n(2)"
    for more in ((), ("--asm", "k.s")):
        assert run("query", body, "--rules", "mine.dl", "--engine", engine, *more).output == "true\n"


@pytest.mark.parametrize("place", ["mine.dl", "o/rules/isa/mine.dl", "o/rules/checks/mine.dl"])
def test_shipped_results_do_not_change(run, write, place):
    write({place: NUMBERS, "k.s": KERNEL})
    mine = ("--rules", place) if place == "mine.dl" else ("--overlay", "o")
    for command, status in (
        (("check", "k.s"), 1),
        (("query", "writes_scc(I)"), 0),
        (("show", "s_branch"), 0),
    ):
        assert run(*command, *mine, status=status).stdout == run(*command, status=status).stdout
    assert run("query", "effect(1), distance(0), finding(4)", *mine).output == "true\n"


@pytest.mark.parametrize("mode", [(), ("--compat",)])
@pytest.mark.parametrize("command", [("show", "s_branch"), ("classify", "s_branch"), ("report",)])
def test_the_tool_never_reads_a_users_relation(run, write, command, mode):
    shipped = [name for name in Program.load(rule_files(Knowledge())).relations if "." not in name]
    write({"all.dl": "".join(f".decl {name}()\n{name}().\n" for name in [*shipped, "description"])})
    assert run(*command, *mode, "--rules", "all.dl").stdout == run(*command, *mode).stdout


@pytest.mark.sweep
def test_a_public_relation_is_shadowed_with_a_warning(run, write):
    write({"scc.dl": SCC, "f.dl": ".decl finding(N: number)\n.output finding\nfinding(1)."})
    assert "2 passed, 0 failed" in run("rules", "test", "scc.dl").output
    for file, name in (("scc.dl", "writes_scc"), ("f.dl", "finding")):
        (warning,) = json.loads(run("rules", "check", file, "--format", "json", status=1).stdout)["warnings"]
        assert warning["message"].startswith(f"{name} shadows the public relation")
    for command in (
        ("why", 'writes_scc("s_add_u32")', "--full"),
        ("why", 'writes_scc("s_add_u32")', "--format", "json"),
        ("rules", "list", "--format", "json"),
        ("rules", "doc"),
    ):
        output = run(*command, "--rules", "scc.dl").output
        assert "scc.dl" in output
        assert MARK not in output
        assert json.dumps(MARK)[1:-1] not in output


def test_a_failing_example_is_judged_by_the_users_relation(run, write):
    write({"a.dl": "/** @holds s_add_u32 */\n.decl writes_scc(Inst: Instruction)"})
    assert 'writes_scc("s_add_u32") does not hold' in run("rules", "test", "a.dl", status=1).output


def test_two_users_files_still_conflict():
    with pytest.raises(InputError, match="relation effect is already declared at one:1"):
        load_isa().with_rules(".decl effect()", "one").with_rules(".decl effect()", "two")


def test_a_later_declaration_changes_the_meaning_in_earlier_files():
    first = load_isa().with_rules(
        '.decl mine(I: Instruction)\nmine(I) :- writes_scc(I).\nwrites_scc("s_nop").'
    )
    assert ("s_nop",) in first.database.rows("writes_scc")
    assert first.query('mine("s_add_u32")')
    second = first.with_rules(".decl writes_scc(I: Instruction)")
    assert second.query("mine(I)") == [{"I": "s_nop"}]
    assert second.database.rows("writes_scc") == load_isa().database.rows("writes_scc")


def test_any_order_gives_one_program_from_the_cache_too(write, monkeypatch):
    write({"mine.dl": NUMBERS + ".type Position <: symbol\n" + PADDING})
    isa, checks, mine = rule_files(Knowledge()), check_rule_files(Knowledge()), [Path("mine.dl")]
    shipped = Program.load([*isa, *checks])
    for _ in range(2):
        for steps in (
            [[*mine, *isa, *checks]],
            [isa, mine, checks],
            [isa, checks, mine],
            [mine, isa, checks],
        ):
            made = Program()
            for step in steps:
                made = made.extended(step)
            assert Database(made).query("distance(A), effect(B)") == [{"A": 0, "B": 1}]
            assert all(made.strata[name] == stratum for name, stratum in shipped.strata.items())
        monkeypatch.setattr(program, "parse_file", None)


def test_types_are_shadowed_only_if_they_differ():
    isa = load_isa().with_rules(
        ".type Node <: symbol\n.type Instruction <: symbol\n"
        '.decl p(N: Node, I: Instruction)\np("a", "s_nop").'
    )
    assert isa.with_checks.query("p(N, I), instruction(I)") == [{"N": "a", "I": "s_nop"}]
    with pytest.raises(InputError, match=r"has type Node \(your own\), but .* needs type Node"):
        isa.query("p(N, _), node(N, _)")


def test_fact_files_fill_and_export_the_users_relation(run, write):
    write({"a.dl": ".decl effect(N: number)\n.input effect", "effect.facts": "7\n"})
    mine = ("--rules", "a.dl", "--facts", "effect.facts")
    assert run("query", "effect(7)", *mine).output == "true\n"
    run("facts", "export", "out", "--relation", "effect", *mine)
    assert Path("out/effect.facts").read_text() == "7\n"


def test_the_repl_shadows_and_undoes(run):
    typed = (
        ".decl effect(N: number)\neffect(41).\neffect(41 + 0), 1 = 1\ndoc effect\nundo\nundo\ndoc effect\n"
    )
    output = run("repl", stdin=typed).output
    assert output.index("true") < output.index("effect(N: number)  [<input 1>") < output.index("effect(Inst:")


def test_a_diff_keeps_its_own_relations(run, write):
    write({"a.dl": ".decl faces(N: number)\nfaces(1)."})
    assert run("diff", "cdna3", "cdna4", "--rules", "a.dl", "--query", "faces(1)").output == "true\n"

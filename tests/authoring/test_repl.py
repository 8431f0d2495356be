"""`analyze repl`, as a script and on a terminal."""

import os
import sys
from pathlib import Path

import pexpect
import pytest
from prompt_toolkit.document import Document

from analyzer.cli.options import IsaOptions
from analyzer.cli.repl.commands import Shell
from analyzer.cli.repl.prompt import Names
from analyzer.cli.repl.session import Session
from analyzer.errors import InputError
from tests.helpers.project import ROOT

CARRIES = "carries(I) :-\n    reads_scc(I),\n    writes_scc(I).\n"


@pytest.fixture
def repl(run):
    return lambda script, status=0: run("repl", "--format", "csv", stdin=script, status=status)


def test_rules_over_several_lines_follow_a_change_of_isa(repl):
    result = repl(CARRIES + "carries(I).\n// a note\n\nisa gfx1201\n?- carries(I)\nquit\nnonsense(")
    lines = result.stdout.splitlines()
    assert lines[:3] == ["I", "s_addc_u32", "s_subb_u32"]
    assert lines[3].startswith("rdna4: ")
    assert lines[4:] == ["I", "s_add_co_ci_u32", "s_sub_co_ci_u32"]
    assert result.stderr == ".decl carries(I: Instruction)\n"


@pytest.mark.parametrize(
    "slip",
    [
        "carries(I) :- wirtes_scc(I).",
        "carries(I) :- instruction(I), !carries(I).",
        "carries(I) :- reads_scc(I)\n",
        ".decl carries(I: number)",
        ".dcl x()",
        'carries("',
        "isa cdna9",
        "load absent.dl",
        "unload absent.dl",
        "forget reads_scc",
        "show s_ad",
        "why",
        "doc carry",
        "carries",
        "hlep",
        "save .",
    ],
)
def test_an_error_loses_nothing(repl, slip):
    result = repl(f"{CARRIES}{slip}\nN = count : {{ carries(_) }}\n", status=2)
    assert result.stderr.count("error: ") == 1
    assert result.stdout == "N\n2\n"


def test_facts_undo_forget_and_save(repl, run):
    script = """
        .decl slow(Inst: Instruction)
        slow("s_nop").
        slow("s_sleep").
        undo
        n(N, cat("a", "b")) :- N = count : { slow(_) }.
        gone(1, "a"). gone(2, "b").
        forget gone
        forget slow
        reads_scc("s_nop").
        save mine.dl
    """
    result = repl(script, status=2)
    assert result.stdout == "false\n"
    assert "slow is kept, as a later input needs it" in result.stderr
    assert "gone" not in Path("mine.dl").read_text()
    assert run("query", "n(N, T)", "--rules", "mine.dl", "--format", "csv").stdout == "N,T\n1,ab\n"
    assert "is there already" in repl(CARRIES + "save mine.dl", status=2).stderr


def test_why_show_list_and_doc(repl):
    output = repl(
        CARRIES + 'why carries("s_addc_u32")\nshow S_ADD_U32\nlist carries\ndoc reads_scc\nhelp'
    ).stdout
    for part in ("[rule <input 1>:1]", "SCC = ", "carries(I)\n", "@holds s_addc_u32", "forget RELATION"):
        assert part in output


def test_a_file_that_fails_to_reload_stays_as_it_was(write, capsys):
    shell = Shell(Session(IsaOptions()), "csv", False)
    write({"a.dl": ".decl a(X: number) a(1)."})
    shell.run("load a.dl")
    shell.run("b(X + 1) :- a(X).")
    write({"a.dl": ".decl a(X: number) a(."})
    with pytest.raises(InputError):
        shell.run("reload")
    shell.run("b(X)")
    write({"a.dl": ".decl a(X: number) a(5)."})
    shell.run("reload")
    shell.run("b(X)")
    assert capsys.readouterr().out == "X\n2\nX\n6\n"


@pytest.mark.parametrize(
    ("typed", "completions"),
    [
        ("a(X), !writes_sc", ["writes_scc("]),
        ('reads_scc("s_cselect', ['s_cselect_b32"', 's_cselect_b64"']),
        ('coexec("a,b", "valu_t', ['VALU_Trans"']),
        ("show v_sin_f3", ["v_sin_f32"]),
        ("isa gfx95", ["gfx950"]),
        ("relo", ["reload"]),
    ],
)
def test_completion(typed, completions):
    assert [
        each.text for each in Names(Session(IsaOptions())).get_completions(Document(typed), None)
    ] == completions


def test_on_a_terminal():
    env = {**os.environ, "PYTHONPATH": str(ROOT), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with pexpect.spawn(sys.executable, ["-m", "analyzer", "repl"], env=env, timeout=120) as terminal:

        def enter(keys, expected):
            terminal.expect_exact("\x1b[?2004h")  # The prompt is taking keys.
            terminal.send(keys)
            terminal.expect_exact(expected)

        enter("carries(I) :-\r  reads_scc(I), writes_sc\t", "c(")
        terminal.send("I).\r")
        terminal.expect_exact(".decl carries(I: Instruction)")
        enter("half an input\x03", "\x1b[?2004l")
        enter("endless(0). endless(X + 1) :- endless(X).\r", ".decl endless")
        enter("endless(X)\r", "\x1b[?2004l")
        terminal.expect(pexpect.TIMEOUT, timeout=0.5)
        terminal.sendintr()
        terminal.expect_exact("interrupted")
        enter("carries(I)\r", "(2 rows)")
        enter("instruction(I)\r", "`more` shows")
        enter("\x1b[A\x1b[A", "(I)")
        terminal.send("\r")
        terminal.expect_exact("(2 rows)")
        enter("\x04", pexpect.EOF)
    assert terminal.exitstatus == 0

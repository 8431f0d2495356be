"""Mistakes get a place and a cause; runaway rules stop."""

import contextlib
import random
import signal
import subprocess
import sys

import pytest

from analyzer.datalog import ENGINES, Database, Program
from analyzer.errors import AnalyzerError, InputError, InputErrors, LimitError
from tests.datalog.random_programs import random_program
from tests.helpers.project import ROOT

DECLARATIONS = (
    ".type Node <: number .type Line <: number .decl edge(From: Node, To: Node) "
    ".decl line(L: Line) .decl name(N: symbol) .decl p(X: number) .decl q(X: number)\n"
)


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("p(X) :- §egde(X, _).", "unknown relation egde; did you mean edge"),
        ("p(X) :- §edge(X).", "edge(From: Node, To: Node) takes 2 arguments, not 1"),
        ("p(X) :- edge(X, _), line(§X).", "X has type Node, but column L of line needs type Line"),
        ("p(X) :- edge(X, _), line(Y), X §< Y.", "cannot compare X of type Node with Y of type Line"),
        ('p(§"a").', "needs type number"),
        ("p(§X + 1) :- name(X).", "+ needs type number"),
        ("p(§Nod) :- edge(Node, _).", "Nod is not bound by any positive atom; did you mean Node"),
        ("p(X) :- q(X), !edge(X, §Y).", "for any value, write _"),
        ("p(Y) :- Y = §X + 1.", "variable X is not bound"),
        ("p(§X) :- q(X); q(_).", "variable X is not bound"),
        ("p(X) :- 1 = count : { q(§X) }.", "also used outside the aggregate"),
        ("p(§_) :- q(_).", "_ cannot stand in the head"),
        ("p(X) :- q(X), X < §_.", "_ can only be an argument"),
        ("p(§strlne(N)) :- name(N).", "did you mean strlen"),
        ("name(§substr(N, 1)) :- name(N).", "substr takes 3 arguments, not 2"),
        ('p(1) :- name(N), match(§"(", N).', "not a regular expression"),
        ('p(1) :- name(N), §starts_with(N, "v_").', 'write starts_with("v_", N)'),
        ("p(X) :- line(X), !§q(X). q(X) :- p(X).", "negation in a cycle: p -> q -> p"),
        ("p(N) :- N = count : { §p(_) }.", "aggregation in a cycle: p -> p"),
        ("p(X) :- q(X) §q(X).", "expected a comma or a full stop"),
        ("p(X) :- q(X), X §== 1.", "equality is written ="),
        ("p(X) :- q(X), not §q(X).", "negation is written !"),
        ("p(1)§", "found the end of the text"),
        ("p(§1.5).", "1.5 has type float, but column X of p needs type number"),
        ("p(§15x).", "not a whole number"),
        ('name(§"abc).', "string is not closed"),
        ("§/** abc", "comment is never closed"),
        ("§.inptu p", "did you mean .input"),
        (".version §2", "version 1, not 2"),
        (".output §lien", "did you mean line"),
        ("§.decl p(X: number)", "already declared at bad.dl:1"),
        ("§.decl r(X: Nod)", "unknown type Nod; did you mean Node"),
        ("§.decl contains(X: Node)", "built-in"),
        ("§.type T <: T", "defined by itself"),
        ('.input p(table=§"../x")', "the name of a table"),
    ],
)
def test_mistakes(marked, cause):
    with pytest.raises(InputErrors) as caught:
        Program.parse(DECLARATIONS + marked.replace("§", ""), "bad.dl")
    (error,) = caught.value.errors
    assert cause in error.cause
    assert error.location[:3] == ("bad.dl", 2, marked.index("§") + 1)


def test_every_mistake_is_found_in_one_pass():
    lines = [
        "p(X) :- ,.",
        "p(X) :- nope(X).",
        ".decl broken(X number)",
        "p(Y) :- q(_).",
        "q(X) :- line(X), !q(X).",
    ]
    with pytest.raises(InputErrors) as caught:
        Program.parse(DECLARATIONS + "\n".join([*lines, "broken(1). p(X) :- broken(X)."]))
    assert [error.location.line for error in caught.value.errors] == [2, 3, 4, 5, 6]


def test_damaged_programs_never_crash():
    rng = random.Random(0)
    refused = 0
    for seed in range(300):
        _, inputs, text = random_program(seed % 30)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text = (
                text[:at]
                + rng.choice(["", "", "_", "X1", "\0", "²", *'().,;!:{}"/*=-'])
                + text[at + rng.randrange(4) :]
            )
        try:
            database = Database(program := Program.parse(text), inputs, max_tuples=1000)
            for name in program.relations:
                database.rows(name)
        except AnalyzerError:
            refused += 1
    assert 200 < refused < 300


@pytest.mark.parametrize(
    "body",
    [
        "(" * 5000 + "q(X)" + ")" * 5000,
        "X = " + "(" * 5000 + "1" + ")" * 5000,
        "X = " + "- " * 5000 + "1",
        "X = 1" + " + 1" * 5000,
        "X = " + "count : { X = " * 500 + "1" + "}" * 500,
        "X = " + "9" * 5000,
        ", ".join(["q(X)"] * 5000),
        ", ".join(["(q(X); line(X))"] * 40),
    ],
    ids=lambda body: body[:12],
)
def test_sizes_past_the_limits_are_refused(body):
    with pytest.raises(LimitError):
        Program.parse(f"{DECLARATIONS}p(X) :- {body}.")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "term",
    ["min(9, " * 90 + "1" + ")" * 90, "1" + " band 1" * 90, "count : { 1 = " * 30 + "1" + "}" * 30],
    ids=lambda term: term[:12],
)
def test_nesting_within_the_limit_runs(engine, term):
    database = Database(Program.parse(f".decl p(X: number) p(X) :- X = {term}."), engine=engine)
    assert database.rows("p") == {(1,)}
    assert database.why("p(1)").holds


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("p(0). p(X + 1) :- p(X).", "this rule for p passed the limit of 3,000 derived tuples"),
        ("q(range(0, 999)). p(A * 1000000 + B * 1000 + C) :- q(A), q(B), q(C).", "3,000 derived tuples"),
        (".decl k(X: number) keep max k(0). k(X + 1) :- k(X). p(X) :- k(X).", "3,000 derived tuples"),
        ("p(2). p(X * X) :- p(X).", "8,192 bits"),
        ("p(1 bshl 99999999999999).", "8,192 bits"),
        ('name("a"). name(cat(N, N)) :- name(N). p(1) :- name(_).', "10,000 characters"),
        ("p(1) :- range(0, 1 bshl 60) < 0.", "range is longer"),
    ],
)
def test_runaway_rules_stop(engine, rules, cause):
    database = Database(Program.parse(DECLARATIONS + rules), engine=engine, max_tuples=3000)
    for _ in range(2):  # A failure must leave no partial answer behind.
        with pytest.raises(LimitError, match=cause):
            database.rows("p")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("q(X), Y = 1 §/ X", "division by zero"),
        ("q(X), 0 = 1 §% X", "division by zero"),
        ("q(X), Y = 1 §bshl X - 1", "negative amount"),
        ("name(N), Y = §to_number(N)", '"(" is not a whole number'),
        ("name(N), §match(N, N)", "not a regular expression"),
    ],
)
def test_errors_in_evaluation_are_located(engine, marked, cause):
    database = Database(Program.parse(DECLARATIONS + 'q(0). q(1). name("(").'), engine=engine)
    with pytest.raises(InputError) as caught:
        database.query(marked.replace("§", ""))
    assert cause in caught.value.cause
    assert caught.value.location[:3] == ("<query>", 1, marked.index("§") + 1)


ENDLESS = """
import sys
from analyzer.datalog import Database, Program
program = Program.parse('''
    .decl n(X: number) .input n
    .decl p(X: number) p(A) :- n(A), n(B), n(C), n(D), n(E), A + B + C + D + E < 0.
''')
database = Database(program, {"n": [(n,) for n in range(900)]}, engine=sys.argv[1])
database.query("n(0)")
try:
    print("ready", flush=True)
    database.rows("p")
except KeyboardInterrupt:
    print(len(database.query("n(X)")))
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_ctrl_c_stops_one_endless_rule_and_loses_nothing(engine):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS, engine],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.4)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[0] == "900\n"
        finally:
            process.kill()

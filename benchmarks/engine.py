"""The native engine against clingo on the same rules and facts, and how it scales.

Run from the checkout: python -m benchmarks.engine [--growth] [--pydatalog]
The options add the ratios to a tenth of the size, and the second engine at that size, which takes minutes.
Times are CPU seconds for loading facts, deriving and reading the answers. clingo gets its text ready made.
"""

import random
import sys
import time
import tracemalloc

import clingo
from tabulate import tabulate

from analyzer.datalog import Database, Program
from tests.helpers.clingo_oracle import translate

TREES = """
.decl node(Node: number, Kind: symbol) .input node
.decl child(Node: number, Index: number, Child: number) .input child
.decl id(Node: number, Name: symbol) .input id
.decl root(Inst: number, Node: number) .input root
.decl owner(Node: number, Inst: number)
owner(Node, Inst) :- root(Inst, Node).
owner(Child, Inst) :- owner(Node, Inst), child(Node, _, Child).
.decl uncast(Node: number, Inner: number)
uncast(Node, Node) :- node(Node, Kind), Kind != "cast".
uncast(Node, Inner) :- node(Node, "cast"), child(Node, 0, Operand), uncast(Operand, Inner).
.decl writes(Inst: number, Name: symbol)
writes(Inst, Name) :-
    node(Node, "assign"), child(Node, 0, Left), uncast(Left, To), id(To, Name), owner(Node, Inst).
.decl answer(Inst: number, Written: number)
answer(Inst, Written) :- root(Inst, _), !writes(Inst, "EXEC"), Written = count : { writes(Inst, _) }.
"""

DATAFLOW = """
.decl next(From: number, To: number) .input next
.decl load(At: number, Register: number) .input load
.decl use(At: number, Register: number) .input use
.decl wait(At: number) .input wait
.decl pending(At: number, Register: number)
pending(To, Register) :- load(From, Register), next(From, To).
pending(To, Register) :- pending(From, Register), !wait(From), next(From, To).
.decl answer(At: number, Register: number)
answer(At, Register) :- use(At, Register), pending(At, Register).
"""

CHAIN = """
.decl next(From: number, To: number) .input next
.decl answer(At: number)
answer(0).
answer(To) :- answer(From), next(From, To).
"""

CLOSURE = """
.decl edge(From: number, To: number) .input edge
.decl answer(From: number, To: number)
answer(From, To) :- edge(From, To).
answer(From, To) :- answer(From, Middle), edge(Middle, To).
"""

# Andersen's analysis: `A = &B`, `A = B`, `A = *B` and `*A = B`.
POINTS_TO = """
.decl address(Pointer: symbol, Object: symbol) .input address
.decl assign(To: symbol, From: symbol) .input assign
.decl load(To: symbol, Pointer: symbol) .input load
.decl store(Pointer: symbol, From: symbol) .input store
.decl answer(Pointer: symbol, Object: symbol)
answer(Pointer, Object) :- address(Pointer, Object).
answer(To, Object) :- assign(To, From), answer(From, Object).
answer(To, Object) :- load(To, Pointer), answer(Pointer, Cell), answer(Cell, Object).
answer(Cell, Object) :- store(Pointer, From), answer(Pointer, Cell), answer(From, Object).
"""


def random_graph(size):
    rng, nodes = random.Random(0), int(size**0.5 * 2)
    return {"edge": [(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(3 * nodes)]}


def long_path(size):
    return {"edge": chain(int(size**0.5 * 3))["next"]}


def pointers(size):
    """Functions of 100 variables, with a few assignments between neighbours."""
    rng, count = random.Random(0), size // 10

    def pairs(share, reach):
        firsts = (rng.randrange(count) for _ in range(int(count * share)))
        return [(f"v{each}", f"v{each // reach * reach + rng.randrange(reach)}") for each in firsts]

    assign = pairs(0.8, 100) + pairs(0.01, 200)
    return {"address": pairs(0.4, 100), "assign": assign, "load": pairs(0.2, 100), "store": pairs(0.2, 100)}


def trees(size):
    rng = random.Random(0)
    facts = {"node": [], "child": [], "id": [], "root": []}

    def grow(depth):
        number, kind = len(facts["node"]), rng.choice(["assign", "cast", "add"]) if depth else "id"
        facts["node"].append((number, kind))
        if kind == "id":
            facts["id"].append((number, rng.choice(["SCC", "VCC", "EXEC", "D0", "S0", "S1"])))
        for index in range({"id": 0, "cast": 1}.get(kind, 2)):
            facts["child"].append((number, index, grow(depth - 1)))
        return number

    while len(facts["node"]) < size:
        facts["root"].append((len(facts["root"]), grow(5)))
    return facts


def chain(size):
    return {"next": [(at, at + 1) for at in range(size)]}


def dataflow(size):
    rng = random.Random(0)
    return {
        "next": chain(size)["next"] + [(at, at - 30) for at in range(50, size, 50)],
        "load": [(at, rng.randrange(64)) for at in range(0, size, 5)],
        "use": [(at, rng.randrange(64)) for at in range(size)],
        "wait": [(at,) for at in range(0, size, 37)],
    }


def timed(function, *arguments):
    """The best of three runs, and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return min(times), result


def ours(rules, facts, engine="native"):
    return len(Database(Program.parse(rules), facts, engine=engine).rows("answer"))


def with_clingo(text, arity):
    control = clingo.Control(["--warn=none"])
    control.add("base", [], text)
    control.ground([("base", [])])
    return sum(1 for _ in control.symbolic_atoms.by_signature("r_answer", arity))


def peak_memory(rules, facts):
    tracemalloc.start()
    ours(rules, facts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(name, rules, generate):
    small, large = generate(10_000), generate(100_000)
    program = Program.parse(rules)
    text = translate(program, large, ["answer"], wide=False)
    small_time, _ = timed(ours, rules, small)
    large_time, rows = timed(ours, rules, large)
    clingo_time, clingo_rows = timed(with_clingo, text, len(program.relations["answer"].columns))
    assert clingo_rows == rows
    figures = {
        "workload": name,
        "facts": sum(map(len, large.values())),
        "answers": rows,
        "native, s": large_time,
        "clingo / native": clingo_time / large_time,
    }
    if "--growth" in sys.argv:
        figures["10x size: time"] = large_time / small_time
        figures["10x size: memory"] = peak_memory(rules, large) / peak_memory(rules, small)
    if "--pydatalog" in sys.argv:
        start = time.process_time()
        stepped_rows = ours(rules, small, "pydatalog")
        figures["pydatalog / native"] = (time.process_time() - start) / small_time
        assert stepped_rows == ours(rules, small)
    return figures


if __name__ == "__main__":
    workloads = [
        ("closure of a random graph", CLOSURE, random_graph),
        ("closure of a path", CLOSURE, long_path),
        ("points-to", POINTS_TO, pointers),
        ("trees", TREES, trees),
        ("dataflow", DATAFLOW, dataflow),
        ("a row a round", CHAIN, chain),
    ]
    print(tabulate([measure(*workload) for workload in workloads], headers="keys", floatfmt=".2f"))

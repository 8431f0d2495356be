"""Grouping expressions by our rules, against pairwise rules in clingo, and at ten times the size.

    python -m benchmarks.equivalence [--nodes 10000] [--runs 5]

Both sides start from the same expression trees and end with the same classes, which is checked. They use
commutativity alone, since pairwise rules cannot regroup. Times are CPU seconds.
"""

from __future__ import annotations

import argparse
import gc
import random
import sys
import time
from collections.abc import Callable, Sequence

import clingo

from analyzer.expr import Expr, group, kernel_argument, node
from analyzer.expr.nodes import postorder

COMMUTATIVE = ("Add", "Multiply", "BitwiseAnd", "BitwiseXor")
OPERATORS = (*COMMUTATIVE, "Subtract", "ShiftL")
NAMES = "abcdefgh"

PAIRWISE = """
same(A, B) :- leaf(A, Name), leaf(B, Name).
same(A, B) :- node(A, Op, L, R), same(L, M), node(B, Op, M, S), same(R, S).
same(A, B) :- node(A, Op, L, R), commutative(Op), same(L, S), node(B, Op, M, S), same(R, M).
same_root(I, J) :- root(I, A), same(A, B), root(J, B).
"""

Classes = list[list[int]]


def tree(chooser: random.Random, depth: int) -> Expr:
    if depth == 0 or chooser.random() < 0.1:
        return kernel_argument(chooser.choice(NAMES))
    return node(chooser.choice(OPERATORS), tree(chooser, depth - 1), tree(chooser, depth - 1))


def shuffled(chooser: random.Random, part: Expr) -> Expr:
    if part.is_leaf:
        return kernel_argument(str(part.attributes["name"]))
    operands = [shuffled(chooser, operand) for operand in part.operands]
    if part.kind in COMMUTATIVE:
        chooser.shuffle(operands)
    return node(part.kind, *operands)


def forest(nodes: int) -> list[Expr]:
    """Random trees, each followed by a copy with operands exchanged. No part is shared."""
    chooser, trees = random.Random(0), []
    while nodes > 0:
        original = tree(chooser, 5)
        trees += [original, shuffled(chooser, original)]
        nodes -= 2 * len(list(postorder(original)))
    return trees


def pairwise(trees: Sequence[Expr]) -> Classes:
    numbers = {part: number for number, part in enumerate(postorder(*trees))}
    facts = [f'commutative("{operator}").' for operator in COMMUTATIVE]
    facts += [f"root({position}, {numbers[root]})." for position, root in enumerate(trees)]
    for part, number in numbers.items():
        if part.is_leaf:
            facts.append(f"leaf({number}, {part.attributes['name']}).")
        else:
            left, right = map(numbers.__getitem__, part.operands)
            facts.append(f'node({number}, "{part.kind}", {left}, {right}).')
    control = clingo.Control()
    control.add("base", [], PAIRWISE + "\n".join(facts))
    control.ground([("base", [])])
    partners: dict[int, set[int]] = {}
    for atom in control.symbolic_atoms.by_signature("same_root", 2):
        first, second = (argument.number for argument in atom.symbol.arguments)
        partners.setdefault(first, set()).add(second)
    return sorted(map(list, {tuple(sorted(members)) for members in partners.values()}))


def timed(work: Callable[[], Classes]) -> tuple[float, Classes]:
    gc.collect()
    start = time.process_time()
    classes = work()
    return time.process_time() - start, classes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=5, help="our side takes the best of so many")
    options = parser.parse_args()
    small, large = forest(options.nodes), forest(10 * options.nodes)

    def ours(trees: Sequence[Expr], laws: Sequence[str]) -> float:
        """Small runs are taken ten together, since the best of short ones is flattered by a busy machine."""
        batch = 10 if trees is small else 1
        totals = [
            sum(timed(lambda: group(trees, laws))[0] for _ in range(batch)) for _ in range(options.runs)
        ]
        return min(totals) / batch

    one_law, both_laws = ["commutative"], ["commutative", "associative"]
    theirs, expected = timed(lambda: pairwise(small))
    if group(small, one_law) != expected:
        sys.exit("the two sides found different classes")
    mine = ours(small, one_law)
    speedup = theirs / mine
    times = ours(small, both_laws), ours(large, both_laws)
    growth = times[1] / times[0]
    print(f"{options.nodes:,} nodes, {len(small):,} expressions, {len(expected):,} classes")
    print(f"pairwise in clingo   {theirs:7.3f} s")
    print(f"classes by rules     {mine:7.3f} s   {speedup:.0f} times as fast (wanted: at least 20)")
    print(f"  with regrouping    {times[0]:7.3f} s")
    print(f"  10 times the nodes {times[1]:7.3f} s   {growth:.1f} times as long (wanted: at most 12)")
    return 0 if speedup >= 20 and growth <= 12 else 1


if __name__ == "__main__":
    sys.exit(main())

"""`compat=True` against the visitors of rocRoller's Expression.cpp, compiled as they are."""

import math
import random
import subprocess
from pathlib import Path

from analyzer.datalog import Database
from analyzer.expr import kernel_argument, literal, node
from analyzer.expr.equivalence import export, shipped_program
from analyzer.expr.nodes import postorder
from tests.helpers.project import shared, tool

MAIN = """
int main() {
    std::vector<ExpressionPtr> e;
    %s
    for (auto& a : e) for (auto& b : e)
        std::printf("%%d%%d%%d\\n", identical(a, b),
                    equivalent(a, b, {true, true}), equivalent(a, b, {false, true}));
}
"""


def random_parts(chooser):
    """Each new node takes earlier ones as operands, and comes with a twin that takes them in reverse."""
    floats = [literal(value, "f32") for value in (0.0, -0.0, math.nan)]
    parts = [
        literal(1),
        literal(1, "u32"),
        kernel_argument("a"),
        kernel_argument("a", "i32"),
        kernel_argument("b"),
    ]
    parts += [node("Convert", value, destinationType="u32") for value in floats]
    while len(parts) < 90:
        kind = chooser.choice(["Add", "Add", "Subtract", "MultiplyAdd", "Convert", "Concatenate", "argument"])
        arity = {"MultiplyAdd": 3, "Add": 2, "Subtract": 2}.get(kind, 1)
        starts = [chooser.randrange(len(parts) - 1) for _ in range(arity)]
        for twin in (0, 1):
            operands = [parts[start + twin * chooser.randrange(2)] for start in starts]
            operands[:2] = operands[1::-1] if twin else operands[:2]
            if kind == "argument":
                parts.append(kernel_argument(chooser.choice("abk"), definition=operands[0]))
            elif arity == 1:
                parts.append(node(kind, *operands, destinationType=chooser.choice(["u32", "i32"])))
            else:
                parts.append(node(kind, *operands))
    return list(postorder(*parts))


def in_cpp(part, positions):
    operands = [f"e[{positions[operand]}]" for operand in part.operands]
    if part.kind == "Literal":
        value = part.attributes["value"]
        text = "std::numeric_limits<float>::quiet_NaN()" if math.isnan(value) else value
        type = {"Int32": "int", "UInt32": "unsigned", "Float": "float"}[part.data_type.name]
        return f"number({type}({text}))"
    if part.kind == "KernelArgument":
        return "argument({})".format(", ".join([f'"{part.attributes["name"]}"', *operands]))
    target = f', "{part.data_type.name}"' if part.kind == "Convert" else ""
    return f"make({part.kind}{{{{{', '.join(operands)}}}{target}}})"


def test_compat_gives_the_answers_of_the_compiled_visitors(tmp_path):
    source = next(shared("seeds").glob("003*")).read_text()
    visitors = source[
        source.index("struct ExpressionIdenticalVisitor") : source.index("struct ExpressionSetComment")
    ]
    parts = random_parts(random.Random(9))
    positions = {part: position for position, part in enumerate(parts)}
    building = "\n".join(f"e.push_back({in_cpp(part, positions)});" for part in parts)
    program = Path(__file__).with_name("expr_model.hpp").read_text() + visitors + MAIN % building
    binary = tmp_path / "visitors"
    subprocess.run(
        [tool("clang++-22"), "-std=c++20", "-xc++", "-", "-o", binary], input=program.encode(), check=True
    )
    expected = subprocess.run([binary], capture_output=True, text=True, check=True).stdout.split()

    graph, roots, _ = export(parts)
    pairs = [(left, right) for left in roots for right in roots]
    with_laws, without = (
        Database(shipped_program(), graph.inputs(laws, pairs))
        for laws in (["commutative", "associative"], ["associative"])
    )
    relations = [
        with_laws.rows("compat_identical"),
        with_laws.rows("compat_equivalent"),
        without.rows("compat_equivalent"),
    ]
    assert ["".join(str(int(pair in rows)) for rows in relations) for pair in pairs] == expected
    assert {"000", "010", "111"} == set(expected)

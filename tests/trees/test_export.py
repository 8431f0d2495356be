from analyzer.trees.nodes import MAX_DEPTH, Kind, Node, identifier
from analyzer.trees.parser import parse, parse_expression
from analyzer.trees.tree_facts import TreeFacts


def test_each_relation_gets_its_rows():
    facts = TreeFacts()
    assert facts.add(parse_expression("f($src0.u16, 0xffU)")) == 4
    assert facts.rows == {
        "node": [(0, "id"), (1, "instoperand"), (2, "cast"), (3, "lit"), (4, "call")],
        "child": [(2, 0, 1), (4, 0, 0), (4, 1, 2), (4, 2, 3)],
        "id": [(0, "f")],
        "lit": [(3, "0xff")],
        "callee": [(4, "f")],
        "operand_node": [(1, "src0")],
        "node_type": [(2, "u", 16), (3, "u", 32)],
    }


def test_a_raw_operand_has_no_role():
    facts = TreeFacts()
    facts.add(parse("D0 = S0"))
    assert facts.rows["operand_node"] == []


def test_equal_subtrees_are_numbered_once_across_trees():
    facts = TreeFacts()
    first = facts.add(parse("a = b + b"))
    count = len(facts.nodes)
    assert facts.add(parse("a = b + b")) == first
    assert facts.nodes[facts.add(parse_expression("b + b"))] is parse_expression("b + b")
    assert len(facts.nodes) == len(facts.rows["node"]) == count == 5


def test_a_deep_tree_with_shared_halves_is_exported_in_linear_time():
    node = identifier("x")
    for _ in range(10 * MAX_DEPTH):
        node = Node(Kind.ADD, (node, node))
    assert TreeFacts().add(node) == 10 * MAX_DEPTH

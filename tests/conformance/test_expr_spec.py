"""The tables in spec/expressions.md: rocRoller's nodes, its printed strings and the facts of its tests."""

import re

import pytest

from analyzer.expr import compare, parse, register
from analyzer.expr.datatypes import data_type
from analyzer.knowledge.folders import Knowledge
from tests.helpers.project import shared

NAMES = {
    "x": "(v0:I + Convert(UInt32, v1:S))",
    "c": "v0:I",
    "d": "v1:S",
    "e": "CommandArgument(e)S",
    "f": "CommandArgument(f, offset:8)S",
}


def rows(section, width):
    text = shared("spec/expressions.md").read_text().split(f"## {section}")[1].split("\n## ")[0]
    lines = [line for line in text.split("\n") if line.startswith("| ")]
    cells = [
        [cell.strip().strip("`").replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in lines
    ]
    return [row for row in cells if len(row) == width]


def test_the_table_of_nodes():
    ours = Knowledge().table("expr_operators", [])
    found = [
        (
            row["operator"],
            row["arity"],
            row["complexity"],
            row["commutative"] == "yes",
            row["associative"] == "yes",
        )
        for row in ours
    ]
    assert found == [(*row[:3], bool(row[3]), bool(row[4])) for row in rows("Nodes", 7)[1:]]
    assert len(found) == 43


def test_every_abbreviation_is_a_type():
    cells = [cell for row in rows("Text form", 4)[1:] for cell in row[::2]]
    abbreviations = [word.strip("`") for cell in cells for word in cell.split()]
    assert len(abbreviations) == 38
    assert [data_type(word).abbreviation for word in abbreviations] == abbreviations


def test_the_printed_strings():
    texts = ["1 + 2", "2 * (1 + 2) - v0:I", "(1 + 2) > 2 * (1 + 2)", "AddShiftL(1, 2, 2)"]
    texts.append("PositionalArgument(2)I64 + (1 + 2)")
    expected = [row[1] for row in rows("Text form", 2)[1:]]
    assert [str(parse(text)) for text in texts] == expected
    assert [str(parse(text)) for text in expected] == expected


@pytest.mark.parametrize("compat", [False, True])
def test_the_facts_of_upstream_tests(compat):
    unallocated = {"g": register("v"), "h": register("v")}

    def built(text):
        if text in unallocated:
            return unallocated[text]
        return parse(re.sub(r"\b[xcdef]\b", lambda name: NAMES[name[0]], text))

    facts = [row for row in rows("Facts from", 5)[1:] if "simplify" not in row[2]]
    assert len(facts) == 28
    for number, left, right, *answers in facts:
        comparison = compare(built(left), built(right), compat=compat)
        assert [comparison.identical, comparison.equivalent] == ["yes" in answer for answer in answers], (
            number
        )


def test_the_complexity_facts():
    facts = rows("Facts from", 3)[1:]
    assert len(facts) == 4
    for number, claim, values in facts:
        texts = re.findall(r"`([^`]+)`", f"`{claim}`")
        assert ", ".join(str(parse(text).complexity) for text in texts) == values, number

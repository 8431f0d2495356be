"""A new chip gets no pass on its base's tables, and a chip that is no target is named as such."""

import json

import pytest

from analyzer import load_kernel
from analyzer.errors import InputError
from analyzer.isa.reviews import complaints, reviewable_tables, unreviewed
from analyzer.isa.targets import all_targets, find_target
from analyzer.knowledge.folders import NO_OVERLAYS, open_knowledge
from tests.helpers.fixtures import in_empty_folder, run, write  # noqa: F401

TARGETS = "name,aliases,base,tinygrad,family,waves,processor\n"
CHIP = {"o/facts/targets.csv": TARGETS + "cdna1,gfx908,cdna3,-,-,-,gfx908\n"}
CODE = "// isa: {}\ns_endpgm\n"


def reviews(*rows):
    return {"o/facts/target_reviews.csv": "\n".join(["target,tables,verdict", *rows])}


def complaint():
    knowledge = open_knowledge("o")
    try:
        return str(*complaints(find_target("cdna1", knowledge), knowledge))
    except InputError as error:
        return f"error: {error}"


def rules(isa):
    return [each.rule for each in load_kernel("k.s", isa, overlays="o").check(select="hazard")]


@pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.name)
def test_the_shipped_targets_say_what_their_tables_show(target):
    assert {"hazards.matrix_wait_states", "checks.counters", "isa.pseudocode"} < {*reviewable_tables()}
    assert [str(each) for each in complaints(target, NO_OVERLAYS)] == []


def test_a_chip_gets_no_pass_until_every_table_is_reviewed(run, write):  # noqa: F811
    write(CHIP | {"k.s": CODE.format("gfx908")})
    assert rules("cdna1") == ["unreviewed-target"]
    write(reviews("cdna1,* -hazards.matrix_wait_states,inherits"))
    assert "1 of the tables [unreviewed-target]" in run("check", "k.s", "--overlay", "o", status=1).stdout
    launch = ("--grid", "1", "--block", "64", "--sanitize")
    assert "unreviewed-target" in run("run", "k.s", "--overlay", "o", *launch, status=1).stdout
    assert complaint().endswith("or differs: hazards.matrix_wait_states")
    write(reviews("cdna1,*,inherits"))
    assert rules("cdna1") == []


def test_the_same_chip_under_another_name_needs_no_review(write):  # noqa: F811
    rows = (
        "mine,-,cdna3,-,-,-,-\ngfx908,-,cdna3,-,-,-,-\nagain,-,gfx908,-,-,-,-\nbare,-,-,cdna,cdna,64,gfx950\n"
    )
    write({"o/facts/targets.csv": TARGETS + rows})
    knowledge = open_knowledge("o")
    assert [each.name for each in all_targets(knowledge)[-4:] if not unreviewed(each, knowledge)] == ["mine"]


def test_an_overlay_that_defined_a_chip_before_it_was_shipped_keeps_its_own(write, caplog):  # noqa: F811
    write({"o/facts/targets.csv": TARGETS + "cdna2,gfx90a,cdna3,-,-,-,gfx90a\n"})
    write({"k.s": "// isa: gfx90a\nv_mov_b64 v[2:3], 0\ns_endpgm\n"})  # The shipped target lacks it.
    assert rules("gfx90a") == ["unreviewed-target"]
    assert "this cdna2 hides the one that is shipped" in caplog.text
    assert "unknown-instruction" in [each.rule for each in load_kernel("k.s", tolerant=True).check()]


@pytest.mark.parametrize(
    ("row", "is_error", "cause"),
    [
        (
            "cdna1,hazards.wait_states,differs",
            False,
            "cdna1 differs, but no row names it in hazards.wait_states",
        ),
        ("cdna1,hazards.wait_state,inherits", True, "did you mean hazards.wait_states"),
        ("cdna1,*,same", True, "inherits or differs"),
        ("cdan1,*,inherits", True, "unknown ISA 'cdan1'"),
    ],
)
def test_a_wrong_statement_is_named(row, is_error, cause, write):  # noqa: F811
    write(CHIP | reviews("cdna1,*,inherits", row))
    assert complaint().startswith("error: " * is_error + "o/facts/target_reviews.csv:3")
    assert cause in complaint()


@pytest.mark.parametrize("name", ["gfx908", "gfx951", "cdna1", "gfx1010"])
def test_no_other_chip_is_suggested(name, run):  # noqa: F811
    message = run("show", "s_nop", "--isa", name, status=2).output
    assert "did you mean" not in message
    assert ("is not supported" in message) == (name in ("gfx908", "gfx1010"))


def test_in_a_folder_an_unsupported_processor_does_not_stop_the_rest(run, write):  # noqa: F811
    write({"old/a.s": CODE.format("gfx908"), "old/b.s": CODE.format("gfx942")})
    result = run("check", "old", "-j", "1")
    assert "1 file not checked, for processors that are not supported" in result.stdout
    assert "a.s:1: unknown ISA 'gfx908'" in result.stderr
    passed_over = json.loads(run("check", "old", "-j", "1", "--format", "json").stdout)["passed_over"]
    assert [each["file"] for each in passed_over] == ["old/a.s"]
    run("check", "old/a.s", "old/b.s", "-j", "1", status=2)
    run("check", "old", "--exclude", "b.s", "-j", "1", status=2)
    write({"old/a.s": CODE.format("gfx9042")})
    run("check", "old", "-j", "1", status=2)

"""Issue trees decide indexing and skipping, for the interpreter and the rules alike."""

import pytest

import analyzer
from analyzer.asm.reader import read_assembly
from analyzer.errors import AnalyzerError
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.launching.waves import run_waves
from tests.helpers.project import analyze


def with_text(folder, text):
    (folder / "facts").mkdir()
    (folder / "facts/mine.pseudo").write_text(text)
    return analyzer.load_isa("cdna4", overlays=[folder])


def run(isa, text, **registers):
    return run_waves(read_assembly(text, isa="cdna4"), registers, semantics=isa.semantics)


def test_vskip_passes_over_exactly_the_vector_instructions():
    isa = analyzer.load_isa("cdna4")
    skipped = {row["I"] for row in isa.query("skipped_under(V, 28), variant(V, I)")}
    assert skipped == {row["I"] for row in isa.query('unit(I, U), U != "salu", U != "smem"')}


def test_changing_the_text_changes_runs_and_rules_together(tmp_path):
    isa = with_text(tmp_path, "@issue v_not_b32\nif MODE[20] then skip_instruction() endif")
    assert {row["Bit"] for row in isa.query('variant(V, "v_not_b32"), skipped_under(V, Bit)')} == {20}
    after = run(isa, "v_not_b32 v0, 0\nv_mov_b32 v1, 7", mode=DEFAULT_MODE | 1 << 20)
    assert (after["v0"][0, 0], after["v1"][0, 0]) == (0, 7)


@pytest.mark.parametrize("text", ["if SCC then skip_instruction() endif", "M0 = 1", "nop(1)"])
def test_a_text_that_does_more_is_refused(text, tmp_path):
    with pytest.raises(AnalyzerError, match="may only skip"):
        run(with_text(tmp_path, f"@issue vop1\n{text}"), "v_not_b32 v0, 0")


def test_a_mistake_in_a_text_is_placed(tmp_path):
    with pytest.raises(AnalyzerError, match=r"mine.pseudo:2.*did you mean skip_instruction"):
        with_text(tmp_path, "@issue vop1\nskip_instructoin()").query("skipped_under(V, B)")


def test_an_export_from_before_issue_trees_is_whole(tmp_path):
    folder, isa = tmp_path / "facts", analyzer.load_isa("cdna4")
    trees = ["node", "child", "id", "lit", "callee", "operand_node", "node_type"]
    last = max(root for _, root in isa.database.rows("variant_tree") | isa.database.rows("tree"))
    assert last < max(number for number, _ in isa.database.rows("node"))
    assert analyze("facts", "export", folder).returncode == 0
    (folder / "variant_issue.facts").unlink()
    for path in (folder / f"{name}.facts" for name in trees):
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if int(line.split("\t")[0]) <= last))
    question = ("why", 'writes_scc("s_add_u32")')
    assert "SCC = " in analyze(*question).stdout
    assert "SCC = " in analyze(*question, "--facts", folder).stdout

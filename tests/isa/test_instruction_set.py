"""`load_isa`: names, trees that users supply, the engines, and the cache."""

import os
import subprocess
import sys

import pytest

from analyzer import AnalyzerError, load_isa
from analyzer.errors import InputError
from analyzer.isa.facts import RELATIONS
from analyzer.isa.instruction_set import UnavailableError
from tests.helpers.clingo_oracle import solve
from tests.helpers.project import ROOT, analyze

SEMANTICS = ROOT / "examples/xml/semantics.xml"


def column(rows):
    return [value for row in rows for value in row.values()]


def properties(isa, mnemonic):
    return set(column(isa.query(f'property("{mnemonic}", P)')))


def overlay(folder, pseudocode):
    (folder / "facts/isa/pseudocode").mkdir(parents=True, exist_ok=True)
    (folder / "facts/isa/pseudocode/mine.pseudo").write_text(pseudocode)
    return folder


def exported(*mnemonics, isa="cdna4", path):
    assert analyze("xml", *mnemonics, "--isa", isa, "-o", path).returncode == 0
    return path


def test_rows_are_sorted_dicts():
    rows = load_isa("GFX950").query("reads_scc(I), writes_scc(I), coexec(I, Category)")
    assert rows == [{"I": "s_addc_u32", "Category": "Scalar"}, {"I": "s_subb_u32", "Category": "Scalar"}]


@pytest.mark.parametrize(
    "query",
    [
        'writes_scc("S_ADD_CO_U32")',
        'writes_scc("s_add_u32")',
        'writes_scc(_I), "S_Add_U32" = _I',
        'property("v_cmp_eq_u32_e32", "WRITES_VCC"), coexec("V_RCP_F32", "valu_trans")',
    ],
)
def test_any_letter_case_suffix_or_alias(query):
    isa = load_isa("rdna4")
    assert isa.query(query) == [{}]
    assert isa.doubts(query, is_empty=False) == []


def test_misspelt_names_get_the_nearest():
    isa = load_isa()
    assert "did you mean s_add_u32" in isa.doubts('writes_scc("s_ad_u32")')[0]
    assert "did you mean writes_scc" in isa.doubts('property(I, "write_scc")')[0]
    assert "did you mean exec" in isa.doubts('implicit_write(I, _, "exce")')[0]
    with pytest.raises(InputError, match=r"<query>:1:1: unknown relation write_scc; did you mean writes_scc"):
        isa.query("write_scc(I)")
    with pytest.raises(AnalyzerError, match="did you mean cdna4"):
        load_isa("cdna44")


def test_a_users_rules_can_walk_the_trees(tmp_path):
    (tmp_path / "mine.dl").write_text(
        ".decl sets(Inst: Instruction)\n"
        'sets(Inst) :- id(Target, "SCC"), child(Assign, 0, Target), node(Assign, "assign"),'
        "    owner(Assign, Inst)."
    )
    isa = load_isa(rules=tmp_path / "mine.dl")
    assert isa.query("sets(I)") == isa.query("writes_scc(I)") != []


def test_changing_the_pseudocode_changes_the_properties(tmp_path):
    before = load_isa()
    after = load_isa(
        overlays=overlay(tmp_path, "@instruction s_mul_i32\nD0.i32 = S0.i32 * S1.i32;\nSCC = D0.i32 == 0")
    )
    assert after.database.rows("property") ^ before.database.rows("property") == {("s_mul_i32", "writes_scc")}
    assert after.query('implicit_write("s_mul_i32", _, R)') == [{"R": "scc"}]
    assert "mine.pseudo:1)" in analyze("why", 'writes_scc("s_mul_i32")', "--overlay", tmp_path).stdout


def test_a_mistake_in_an_overlay_is_an_error(tmp_path):
    isa = load_isa(overlays=overlay(tmp_path, "@instruction buffer_atomic_add\nD0 = = 1"))
    with pytest.raises(InputError, match=r"mine.pseudo:2:6"):
        isa.query("writes_scc(I)")


def test_editing_a_semantics_file_changes_the_properties(tmp_path):
    path = exported("s_add_u32", path=tmp_path / "one.xml")
    assert "writes_scc" in properties(load_isa("cdna4", semantics=path), "s_add_u32")
    path.write_text(path.read_text().replace('"SCC"', '"carry"'))
    assert "writes_scc" not in properties(load_isa("cdna4", semantics=path), "s_add_u32")


def test_a_whole_target_read_back_from_xml_gives_the_same_answers(tmp_path):
    again = load_isa("cdna4", semantics=exported(path=tmp_path / "all.xml"))
    for relation in ("instruction", "property", "coexec", "opcode_class", "implicit_read", "implicit_write"):
        assert again.database.rows(relation) == load_isa().database.rows(relation), relation


def test_without_a_target_trees_give_properties_and_forms_are_unavailable():
    isa = load_isa(semantics=SEMANTICS)
    assert isa.mnemonics == ("s_halve_u32", "s_ponder", "v_flag_b32")
    assert properties(isa, "s_halve_u32") == {"writes_scc", "ignores_exec"}
    assert properties(isa, "v_flag_b32") == {"reads_vcc", "exec_masked"}
    assert column(isa.query("no_tree(I, _)")) == ["s_ponder"]
    for query in (
        "implicit_write(I, F, R)",
        "variant_form(V, F)",
        "instruction(I), !coexec(I, _)",
        "unit(I, U)",
    ):
        with pytest.raises(UnavailableError, match="needs forms"):
            isa.query(query)


def test_compat_says_what_upstream_has_no_answer_to():
    with pytest.raises(UnavailableError, match="leave out --compat"):
        load_isa(compat=True).query("implicit_write(I, F, R)")


def test_upstreams_answers_are_there_by_default():
    for relation in ("class", "coexec", "property"):
        theirs = load_isa(compat=True).database.rows("opcode_class" if relation == "class" else relation)
        assert load_isa().database.rows(f"upstream_{relation}") == theirs


@pytest.mark.sweep
def test_both_engines_and_clingo_agree_on_a_whole_target():
    isa, other = load_isa("cdna4"), load_isa("cdna4", engine="pydatalog")
    program = isa.database.program
    wanted = [name for name, each in program.relations.items() if each.is_output and program.clauses(name)]
    # Classes and masks pass clingo's 32 bits. test_algebra.py compares those on a few instructions.
    wanted = [
        name for name in wanted if "behaviour" not in program.strata[name].inputs and name != "node_class"
    ]
    answers = solve(program, isa.inputs, wanted, wide=False, target=isa.target)
    for name in wanted:
        assert isa.database.rows(name) == answers[name] == other.database.rows(name), name
    assert len({label for _, label in answers["property"]}) == 17


@pytest.fixture
def small(tmp_path):
    """The arguments of a query with few facts, and a cache of its own."""
    path = exported("s_add_u32", "s_mul_i32", "v_add_co_u32", "v_add_f32", path=tmp_path / "few.xml")
    query = ("query", "writes_scc(I)", "--isa", "cdna4", "--semantics", path, "--format", "csv")
    return query, {"ISA_ANALYZER_CACHE": str(tmp_path / "cache")}


def test_a_damaged_cache_is_rebuilt(small, tmp_path):
    query, env = small
    assert analyze(*query, env=env).stdout == "I\ns_add_u32\n"
    entries = sorted(path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    damages = [lambda data: data[:-3], lambda data: b"", lambda data: data.replace(b"s_add", b"s_sub")]
    for number, path in enumerate(entries):
        path.write_bytes(damages[number % 3](path.read_bytes()))
    assert len(entries) > 10
    assert analyze(*query, env=env).stdout == "I\ns_add_u32\n"


def test_a_cache_that_cannot_be_written_only_costs_time(small, tmp_path):
    (tmp_path / "cache").write_text("a file, not a folder")
    assert analyze(*small[0], env=small[1]).stdout == "I\ns_add_u32\n"


def test_an_edited_rule_file_is_not_answered_from_the_cache(tmp_path):
    path = tmp_path / "mine.dl"
    for relation in ("is_endpgm", "is_barrier"):
        path.write_text(f".decl mine(Inst: Instruction)\nmine(Inst) :- {relation}(Inst).")
        assert load_isa(rules=[path]).query("mine(I)") == load_isa().query(f"{relation}(I)")


def test_several_processes_fill_one_cache(small):
    query, env = small
    command = [sys.executable, "-m", "analyzer", *map(str, query)]
    running = [
        subprocess.Popen(command, cwd=ROOT, env={**os.environ, **env}, stdout=subprocess.PIPE, text=True)
        for _ in range(3)
    ]
    outputs = [process.communicate()[0] for process in running]
    assert [*outputs, analyze(*query, env=env).stdout] == ["I\ns_add_u32\n"] * 4


def test_node_numbers_are_the_same_in_every_process(tmp_path):
    """Relations that different processes stored are joined by them."""
    query = ("query", "variant_tree(V, Root)", "--format", "csv")
    other = analyze(*query, env={"ISA_ANALYZER_CACHE": str(tmp_path), "PYTHONHASHSEED": "7"})
    assert other.stdout == analyze(*query).stdout
    assert other.stdout.count("\n") > 2000


def test_a_warm_query_parses_and_binds_nothing():
    script = "import sys, analyzer; analyzer.load_isa().query('writes_scc(I)'); print(*sys.modules)"
    for _ in range(2):
        loaded = subprocess.run(
            [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
        ).stdout.split()
    assert "analyzer.isa.instruction_set" in loaded
    assert not {
        "analyzer.trees.parser",
        "analyzer.isa.exporter",
        "lxml",
        "numpy",
    } & set(loaded)


def test_every_declared_input_is_supplied():
    relations = load_isa().database.program.relations
    assert {name for name, each in relations.items() if each.is_input and not each.table} == set(RELATIONS)

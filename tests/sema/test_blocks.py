"""The public functions of `analyzer.sema`. tests/conformance holds `compat` to amdisa's own code."""

import dataclasses

import pytest

from analyzer.errors import InputError, LimitError
from analyzer.knowledge.folders import Knowledge
from analyzer.sema import (
    ExecModel,
    InstructionProperty,
    PropertySummary,
    SemaBlock,
    SemaNode,
    SemaNodeKind,
    SemaType,
    build_sema_block,
    derive_properties,
    enrich_block,
    parse_block,
    summarize_properties,
)
from analyzer.sema.blocks import inner_block
from tests.isa.experiments import load, rows, some

FIELDS = frozenset({"neg", "abs", "clamp", "omod"})
EMPTY = SemaBlock("V_STUB", ExecModel.VECTOR, SemaNode(SemaNodeKind.SEQ))


def names(flags):
    return {flag.name.lower() for flag in flags}


def name(text):
    return SemaNode(SemaNodeKind.ID, id_name=text)


def calls(block):
    return [node.call_name for node in block.body.walk() if node.call_name]


def blocks_of(target):
    semantics = load(target).semantics
    return {
        each: parse_block(each.upper(), semantics.text(each).source.text) for each in load(target).mnemonics
    }


@pytest.mark.parametrize(
    ("mnemonic", "text", "default", "upstream"),
    [
        ("S_MINE", "D0.u32 = S0.u32 & S1.u32; SCC = D0.u32 != 0U", "writes_scc ignores_exec", "writes_scc"),
        (
            "S_MINE",
            "SCC = S0.u32 < S1.u32; D0.u32 = SCC ? S0.u32 : S1.u32",
            "writes_scc ignores_exec",
            "writes_scc reads_scc",
        ),
        ("S_JUMP", "PC = PC + 8LL", "is_branch ignores_exec", "is_branch ignores_exec"),
        (
            "V_MINE",
            "VCC.u64[laneId] = S0.u32 < S1.u32",
            "exec_masked writes_vcc",
            "exec_masked writes_vcc reads_vcc",
        ),
    ],
)
def test_properties_of_a_text(mnemonic, text, default, upstream):
    block = parse_block(mnemonic, text)
    assert names(derive_properties(block)) == set(default.split())
    assert names(derive_properties(block, compat=True)) == set(upstream.split())
    assert derive_properties(enrich_block(block, FIELDS)) == derive_properties(block)


@pytest.mark.parametrize("compat", [False, True])
def test_a_block_that_is_built_from_nodes(compat):
    target = SemaNode(SemaNodeKind.CAST, children=(name("SCC"),), cast_target=SemaType.U1)
    body = SemaNode(SemaNodeKind.ASSIGN, children=(target, SemaNode(SemaNodeKind.LIT, lit_value="1")))
    assert InstructionProperty.WRITES_SCC in derive_properties(
        SemaBlock("S_SET", ExecModel.SCALAR, body), compat=compat
    )
    assert derive_properties(EMPTY, compat=compat) is InstructionProperty.NONE


def test_a_targets_own_texts_get_their_own_properties():
    blocks = blocks_of("cdna4")
    for each, block in blocks.items():
        assert inner_block(block) == load("cdna4").semantics.raw(each)
    for each in some(blocks, 40):
        expected = {flag for mnemonic, flag in rows("cdna4", "property") if mnemonic == each}
        assert names(derive_properties(blocks[each], isa="cdna4")) == expected, each


def test_the_rules_decide():
    isa = load("cdna4").with_rules('property(I, "is_barrier") :- writes_scc(I).')
    assert InstructionProperty.IS_BARRIER in derive_properties(parse_block("S_MINE", "SCC = 1'1U"), isa=isa)


def test_flags_are_numbered_as_in_generated_tables():
    table = Knowledge().table("flag_order", ("relation", "names"))
    listed = [name for row in table if row["relation"] == "property" for name in row.words("names")]
    assert [(flag.name.lower(), flag.value) for flag in InstructionProperty] == [
        (name, 1 << n) for n, name in enumerate(listed)
    ]


def test_a_summary_counts_each_block_that_is_not_empty():
    texts = ["SCC = 1'1U", "D0.u32 = SCC ? 1U : 0U", "SCC = !SCC"]
    blocks = {str(number): parse_block("S_SAME", text) for number, text in enumerate(texts)}
    assert summarize_properties({**blocks, "stub": EMPTY}) == PropertySummary(
        total=3, writes_scc=2, reads_scc=2
    )
    assert summarize_properties({}) == PropertySummary()


def test_modifiers_go_on_floats_and_once_on_the_result():
    block = parse_block("V_MINE", "D0.f32 = ldexp(S0.f32, S1.i32); D0.f32 = D0.f32 + 1.0F")
    ours, theirs = enrich_block(block, FIELDS), enrich_block(block, FIELDS, compat=True)
    assert sorted(calls(ours)) == ["apply_abs", "apply_clamp", "apply_neg", "apply_omod"]
    assert sorted(calls(theirs)) == sorted(["apply_clamp", "apply_omod", "apply_src_mod"] * 2)
    assert (ours.enriched, theirs.enriched, block.enriched) == (True, True, False)
    assert enrich_block(ours, FIELDS) == ours
    assert enrich_block(block).body is block.body
    assert calls(enrich_block(block, {"omod", "offset"})) == ["apply_omod"]


@pytest.mark.parametrize(
    ("mnemonic", "default", "upstream"),
    [
        ("DS_ADD_U32", False, False),
        ("DS_ADD_RTN_U32", True, True),
        ("DS_ADD_U128", False, False),
        ("DS_CMPST_B32", False, True),
        ("DS_LOAD_ADDTID_B32", True, False),
    ],
)
def test_who_returns_data(mnemonic, default, upstream):
    block = parse_block(mnemonic, "tmp = MEM[ADDR].u32; RETURN_DATA.u32 = tmp")
    kept = [
        "RETURN_DATA" in str(build_sema_block(mnemonic, block, compat=each).body) for each in (False, True)
    ]
    assert kept == [default, upstream]


def test_nothing_is_built_from_nothing():
    assert build_sema_block("V_STUB", None) is build_sema_block("V_STUB", EMPTY, FIELDS) is None
    assert enrich_block(EMPTY, FIELDS) == dataclasses.replace(EMPTY, enriched=True)


@pytest.mark.sweep
def test_every_vector_text_can_be_enriched_and_judged():
    alu = {name for name, unit in rows("cdna4", "unit") if unit == "valu"} - {
        name for (name,) in rows("cdna4", "is_matrix")
    }
    blocks = {each: block for each, block in blocks_of("cdna4").items() if each in alu}
    enriched = {each: enrich_block(block, FIELDS) for each, block in blocks.items()}
    assert summarize_properties(enriched) == summarize_properties(blocks)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (SemaNode(SemaNodeKind.ADD, children=(name("a"),)), "takes 2 operands"),
        (SemaNode(SemaNodeKind.ID), "needs its id_name"),
        (SemaNode(SemaNodeKind.CAST, children=(name("a"),)), "cast_target"),
        (SemaNode(SemaNodeKind.SEQ, children=("SCC = 1",)), "expected a SemaNode"),
        (SemaNode("+"), "expected a SemaNode"),
    ],
)
def test_a_malformed_tree_is_refused(body, cause):
    with pytest.raises(InputError, match=f"in S_BAD: .*{cause}"):
        derive_properties(SemaBlock("S_BAD", ExecModel.SCALAR, body))


def test_other_mistakes():
    with pytest.raises(InputError, match="<S_BAD>:1:"):
        parse_block("S_BAD", "D0.u32 = ")
    with pytest.raises(InputError, match="the pragma is"):
        parse_block("S_BAD", "", "simd")
    with pytest.raises(InputError, match="has no operand for S2"):
        derive_properties(parse_block("S_MOV_B32", "D0.u32 = S2.u32"), isa="cdna4")
    deep = name("a")
    for _ in range(5000):
        deep = SemaNode(SemaNodeKind.BITNEG, children=(deep,))
    with pytest.raises(LimitError):
        derive_properties(SemaBlock("S_DEEP", ExecModel.SCALAR, deep))

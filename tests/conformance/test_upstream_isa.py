"""`--compat` against amdisa's own code, and against the answers of rocRoller's."""

import csv
import dataclasses
import enum
import json
import random
import sys
import types
from functools import cache

import pytest

from analyzer import load_isa, sema
from analyzer.knowledge.folders import Knowledge
from analyzer.sema.blocks import inner_block, outer_node
from analyzer.trees.nodes import (
    F32,
    U32,
    Block,
    Kind,
    Node,
    assign,
    call,
    cast,
    identifier,
    literal,
    sequence,
)
from analyzer.trees.upstream_enrich import enrich_as_upstream
from analyzer.trees.xml_writer import semantics_to_xml
from tests.helpers.project import ORACLES, analyze, shared

TARGETS = ["cdna3", "cdna4", "rdna3", "rdna3.5", "rdna4"]
FIELD_SETS = [(), ("neg",), ("abs", "omod"), ("clamp",), ("neg", "abs", "clamp", "omod")]

TheirKind = enum.Enum("TheirKind", [kind.name for kind in Kind])
TheirModel = enum.Enum("TheirModel", "SCALAR VECTOR BRANCH UNKNOWN")


@dataclasses.dataclass(frozen=True)
class TheirNode:
    kind: TheirKind
    children: tuple = ()
    ty: object = None
    id_name: str | None = None
    lit_value: str | None = None
    call_name: str | None = None

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


@dataclasses.dataclass(frozen=True)
class TheirBlock:
    instruction_name: str
    pragma: TheirModel
    body: TheirNode
    enriched: bool = False

    @property
    def is_empty(self):
        return self.body.kind is TheirKind.SEQ and not self.body.children


def their_effects(callee):
    """The table of amdisa's sema_effects.py."""
    carries = callee in ("addc", "subb")
    shifts = callee in [f"lshl{amount}_add" for amount in range(1, 5)]
    return types.SimpleNamespace(reads_scc=carries, writes_scc=carries or shifts)


@pytest.fixture(scope="module")
def amdisa():
    """sema_properties.py and sema_enrich.py, unchanged, over stand-ins for the modules that they import."""
    trees = types.SimpleNamespace(
        ExecModel=TheirModel, SemaBlock=TheirBlock, SemaNode=TheirNode, SemaNodeKind=TheirKind
    )
    trees.SemaType = trees.validate_types = trees.validate_well_formed = None
    module = types.ModuleType("amdisa")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "amdisa", module)
        patch.setitem(sys.modules, "amdisa.sema_ast", trees)
        effects = types.SimpleNamespace(inline_binary_op_effects=their_effects)
        patch.setitem(sys.modules, "amdisa.sema_effects", effects)
        for pattern in ("000_*", "001_*"):
            (path,) = shared("seeds").glob(pattern)
            exec(compile(path.read_text().partition("\n")[2], str(path), "exec"), vars(module))
    return module


@cache
def their_node(node):
    field = {Kind.ID: "id_name", Kind.LIT: "lit_value", Kind.CALL: "call_name"}.get(node.kind)
    children = tuple(map(their_node, node.children))
    return TheirNode(TheirKind[node.kind.name], children, node.type, **({field: node.value} if field else {}))


def their_block(block):
    return TheirBlock(block.name.upper(), TheirModel[block.model.upper()], their_node(block.body))


def raw_blocks(isa):
    rows = isa.query("tree(I, Root), model(I, Model)")
    return [Block(row["I"], row["Model"], isa.node(row["Root"])) for row in rows]


def assert_same_properties(amdisa, isa, blocks):
    flags = {block.name: amdisa.derive_properties(their_block(block)) for block in blocks}
    expected = {(name, flag.name.lower()) for name, found in flags.items() for flag in found}
    assert isa.database.rows("property") == expected
    for flag in amdisa.InstructionProperty:
        assert isa.database.rows(flag.name.lower()) == {(name,) for name in flags if flag in flags[name]}
    return expected


def assert_same_enrichment(amdisa, blocks):
    knowledge = Knowledge()
    for block in blocks:
        for fields in map(frozenset, FIELD_SETS):
            ours = enrich_as_upstream(block, fields, knowledge)
            assert their_node(ours.body) == amdisa.enrich_block(their_block(block), fields).body, block.name


@pytest.mark.parametrize("target", TARGETS)
def test_properties_equal_amdisas_for_every_opcode(amdisa, target):
    isa = load_isa(target, compat=True)
    blocks = raw_blocks(isa)
    assert len(blocks) + len(isa.query("no_tree(I, _)")) == len(isa.mnemonics) > 1000
    assert len(assert_same_properties(amdisa, isa, blocks)) > 1000


def test_enrichment_equals_amdisas_for_every_opcode(amdisa):
    loaded = [load_isa(target, compat=True) for target in TARGETS]
    assert_same_enrichment(amdisa, {block for isa in loaded for block in raw_blocks(isa)})


def test_the_reported_properties_are_amdisas(amdisa):
    names = {(flag.name.lower(),) for flag in amdisa.InstructionProperty}
    assert load_isa(compat=True).database.rows("reported_property") == names
    assert len(names) == 17


def random_tree(rng, callees, depth):
    def below():
        return random_tree(rng, callees, depth - 1)

    def operand():
        return Node(Kind.INSTOPERAND, (identifier(rng.choice("SD")), literal(rng.randrange(3))))

    def name():
        return identifier(rng.choice(["SCC", "VCC", "EXEC", "EXEC_RAW", "MEM", "LDS", "RETURN_DATA", "tmp"]))

    makers = [name, name, operand]
    if depth:
        makers += [
            lambda: cast(below(), rng.choice([U32, F32])),
            lambda: cast(rng.choice([name, operand])(), U32),
            lambda: assign(below(), below()),
            lambda: assign(below(), below()),
            lambda: Node(rng.choice([Kind.ARRAYDEREF, Kind.ARRAYDEREF, Kind.ADD_ASSIGN]), (below(), below())),
            lambda: Node(Kind.ARRAYSLICE, (below(), below(), below())),
            lambda: call(rng.choice(callees), below()),
            lambda: sequence(*(below() for _ in range(rng.randrange(3)))),
        ]
    return rng.choice(makers)()


def test_random_trees_get_amdisas_answers(amdisa, tmp_path):
    """AMD's text never calls most of the helpers that amdisa looks for, so these trees do."""
    groups = [value for name, value in vars(amdisa).items() if name.endswith("_CALLS")]
    callees = sorted({"endpgm", "addc", "subb", "SCC", *(f"lshl{n}_add" for n in range(1, 6))}.union(*groups))
    stems = [*amdisa._DS_ATOMIC_PREFIXES, "DS_ADD_RTN_", "DS_LOAD_ADDTID_", "DS_STORE_ADDTID_", "V_"]
    rng = random.Random(1)
    names = [f"{rng.choice(stems)}{n}" for n in range(1500)] + sorted(amdisa._NO_DST_MODIFIER_INSTRUCTIONS)
    models = ["scalar", "vector", "branch", "unknown"]
    blocks = [Block(name.lower(), rng.choice(models), random_tree(rng, callees, 3)) for name in names]
    (tmp_path / "random.xml").write_bytes(semantics_to_xml(blocks))
    found = assert_same_properties(amdisa, load_isa(semantics=tmp_path / "random.xml", compat=True), blocks)
    assert len({name for _, name in found}) == 15  # All but the two that amdisa never sets.
    assert_same_enrichment(amdisa, blocks)


def test_classify_equals_rocroller_on_every_row():
    with (ORACLES / "rocroller-classes.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    names = "\n".join(row["mnemonic"] for row in rows)
    result = analyze("classify", "-", "--compat", "--format", "json", stdin=names)
    found = [(row["mnemonic"], row["coexec"], row["classes"]) for row in json.loads(result.stdout)]
    expected = [
        (row["mnemonic"], row["coexec"], sorted(p[2:].lower() for p in row["predicates"].split(",") if p[2:]))
        for row in rows
    ]
    assert len(rows) == 1980
    assert found == expected
    assert result.returncode == 2


def test_the_public_functions_give_amdisas_answers(amdisa):
    raw = random.Random(0).sample(raw_blocks(load_isa("rdna4", compat=True)), 60)
    blocks = {
        each.name: sema.SemaBlock(each.name.upper(), sema.ExecModel(each.model), outer_node(each.body))
        for each in raw
    }
    theirs = {each.name: their_block(each) for each in raw}
    fields = frozenset(FIELD_SETS[-1])
    for name, block in blocks.items():
        assert (
            sema.derive_properties(block, compat=True).value == amdisa.derive_properties(theirs[name]).value
        )
        built = sema.build_sema_block(name, block, fields, compat=True)
        assert (built and their_block(inner_block(built)).body) == getattr(
            amdisa.build_sema_block(name, theirs[name], fields), "body", None
        )
    assert vars(sema.summarize_properties(blocks, compat=True)) == vars(amdisa.summarize_properties(theirs))

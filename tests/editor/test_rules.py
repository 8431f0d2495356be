"""Rule files, through the server."""

import pytest

from tests.editor.client import Refused, covered, edited
from tests.helpers.pages import save

RULES = """\
.type Cost <: number
/**
 * `Inst` <b>both</b> reads and writes SCC.
 * @holds s_addc_u32
 * @fails s_add_u32
 */
.decl carries(Inst: Instruction)
.output carries
carries(Inst) :- /* 😀 */ reads_scc(Inst), cdna3.writes_scc(Inst).

.comp Graph<Vertex> {
    .decl road(From: Vertex, To: Vertex)
    .decl carries(From: Vertex)
    carries(From) :- road(From, _).
}
.comp Ring : Graph<Cost> { road(1, 1). }
.init ring = Ring
.output ring.carries
ring.road(2, 3) :- carries(_).
"""


def found(client, name, text):
    return [(each["severity"], covered(text, each["range"])) for each in client.check(name, text)]


def labels(client, name, text):
    client.send(name, text.replace("§", ""))
    return {each["label"] for each in client.at("completion", name, text)}


def test_every_mistake_and_warning_has_its_span(client):
    assert found(client, "a.dl", RULES) == []
    broken = RULES.replace("reads_scc", "reeds_scc").replace("road(1, 1)", 'road(1, "a b")')
    assert found(client, "a.dl", f"{broken}.decl b(X: Nod)\nb(1) b") == [
        (1, "reeds_scc"),
        (1, '"a b"'),
        (1, "Nod"),
        (1, "b"),
    ]
    slips = f"{RULES}.decl idle(X: number)\nidle(1) :- reads_scc(Lone)."
    assert found(client, "a.dl", slips) == [(2, ".decl idle"), (2, "Lone")]


def test_hover_and_definition(client):
    client.send("a.dl", RULES)
    hover = client.at("hover", "a.dl", ":- car§ries(_)")["contents"]["value"]
    assert ".decl carries(Inst: Instruction)" in hover and "@holds s_addc_u32" in hover and r"\<b>" in hover
    assert "SCC" in client.at("hover", "a.dl", "cdna3.writes§_scc")["contents"]["value"]
    assert "SCC = " in client.at("hover", "a.dl", "@holds s_addc§_u32")["contents"]["value"]
    (shipped,) = client.at("definition", "a.dl", "§reads_scc")
    assert shipped["uri"].endswith("rules/isa/properties.dl")
    for marked, line in (("ring.§carries", 12), ("§road(1, 1)", 11), ("Graph<§Cost>", 0), ("§ring.road", 16)):
        assert [each["range"]["start"]["line"] for each in client.at("definition", "a.dl", marked)] == [line]
    symbols = client.request("textDocument/documentSymbol", textDocument={"uri": client.uri("a.dl")})
    assert " ".join(each["name"] for each in symbols) == "Cost carries Graph road carries Ring ring"


def test_rename_follows_scopes_and_files(client):
    save(client.folder / "more.dl", "carries(I) :- reads_scc(I).")
    text = f'{RULES}.include "more.dl"'
    client.send("a.dl", text)
    uses = client.at("references", "a.dl", ".output §carries", context={"includeDeclaration": False})
    assert len(uses) == 4
    changes = client.at("rename", "a.dl", ".output §carries", newName="chained")["changes"]
    renamed = edited(text, changes[client.uri("a.dl")])
    assert (renamed.count("chained"), renamed.count("carries")) == (4, 3)
    assert len(changes[client.uri("more.dl")]) == 1
    changes = client.at("rename", "a.dl", "writes_scc(§Inst)", newName="I")["changes"]
    assert "carries(I) :- /* 😀 */ reads_scc(I), cdna3.writes_scc(I)." in edited(text, *changes.values())
    for marked, name, cause in (
        ("§reads_scc", "x", "comes with the tool"),
        (".output §carries", "reads_scc", "in use"),
        (".output §carries", "a b", "cannot be a name"),
        (".output §carries", "match", "built-in"),
    ):
        with pytest.raises(Refused, match=cause):
            client.at("rename", "a.dl", marked, newName=name)
    assert client.check("more.dl", "carries(I) :- reads_scc(I).") == []


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("carries(Which) :- wri§", {"writes_scc", "carries", "Which", "ring", "strlen"}, {"road", "Cost"}),
        ("carries(I) :- ring.§", {"road", "carries"}, {"writes_scc"}),
        ("carries(I) :- rdna4.§", {"writes_scc"}, {"road"}),
        ('carries(I) :- property(I, "§', {"writes_scc"}, {"s_nop"}),
        ('carries("s_§").', {"s_nop"}, {"writes_scc"}),
        (".decl a(X: §", {"Instruction", "Cost", "float"}, {"carries"}),
        (".decl a(X: number)\n§", {"a", "carries"}, {"Cost"}),
        (".§", {".decl"}, {"carries"}),
        (".comp Own : Ring { §\n}", {"road"}, set()),
        ("// wri§", set(), {"writes_scc"}),
    ],
)
def test_completion(client, typed, wanted, unwanted):
    offered = labels(client, "a.dl", RULES + typed)
    assert wanted <= offered and not unwanted & offered


@pytest.mark.sweep
def test_examples_run_on_unsaved_text(client):
    client.check("a.dl", RULES.replace("@fails", "@holds").replace("cdna3.", ""))
    (lens,) = client.request("textDocument/codeLens", textDocument={"uri": client.uri("a.dl")})
    result = client.request(
        "workspace/executeCommand", command=lens["command"]["command"], arguments=lens["command"]["arguments"]
    )
    assert (result["passed"], [each["line"] for each in result["failures"]]) == (1, [5])
    published = [each["params"] for each in client.seen if "diagnostics" in each.get("params", {})]
    assert 'reads_scc("s_add_u32") does not hold' in published[-1]["diagnostics"][0]["message"]

"""A project's overlay: its pseudocode, tables and checks, none of them saved."""

import pytest

from tests.editor.client import covered, edited
from tests.helpers.pages import save

pytestmark = pytest.mark.sweep

PSEUDO, TABLE, CHECK = "mine/facts/a.pseudo", "mine/facts/wait_states.tsv", "mine/rules/checks/a.dl"
TEXT = """\
@function doubled(value)
return value + value

@instruction s_mul_i32
@targets cdna4 -cdna3
tmp = doubled(S0.i32);
D0.i32 = tmp

@instruction s_not_b32
@targets cdna4 -cdna3
D0.u32 = S0.u32
"""
HEADER = "targets\tfirst\tfirst_place\tsecond\tsecond_place\twait\tseverity\tsource\n"
ROW = "cdna3\ts_setprio\t-\ts_sleep\t-\t1\terror\tours\n"
KERNEL = "// isa: gfx942\ns_setprio 1\ns_sleep 1\ns_endpgm\n"


@pytest.fixture(autouse=True)
def project(client):
    save(client.folder / "pyproject.toml", '[tool.isa-analyzer]\noverlays = ["mine"]')
    save(client.folder / TABLE, HEADER)
    save(client.folder / CHECK, "")


def spans(client, name, text):
    return [covered(text, each["range"]) for each in client.check(name, text)]


def test_each_faulty_entry_of_pseudocode_is_shown(client):
    assert spans(client, PSEUDO, TEXT) == []
    faulty = TEXT.replace("= doubled", "= dubbled").replace("= S0.u32", "= S0.u32 + )")
    assert spans(client, PSEUDO, faulty) == ["dubbled", ")"]
    assert spans(client, PSEUDO, TEXT.replace("@targets", "@targts")) == ["@targts", "@targts"]
    assert spans(client, PSEUDO, TEXT.replace("s_not_b32", "s_nott_b32")) == ["@instruction s_nott_b32"]
    assert spans(client, "program.pseudo", "out = in0 + )") == [")"]


def test_names_in_pseudocode(client):
    client.send(PSEUDO, TEXT)
    assert "return value + value" in client.at("hover", PSEUDO, "= §doubled")["contents"]["value"]
    assert "$src0" in client.at("hover", PSEUDO, "§S0")["contents"]["value"]
    assert "S0.i32 * S1.i32" in client.at("hover", PSEUDO, "s_mul§_i32")["contents"]["value"]
    for marked, count in (("= §doubled", 2), ("return §value", 3), ("§tmp =", 2)):
        changes = client.at("rename", PSEUDO, marked, newName="fresh")["changes"]
        assert edited(TEXT, *changes.values()).count("fresh") == count
    assert {"doubled", "S0", "endif"} <= {each["label"] for each in client.at("completion", PSEUDO, "= §tmp")}


def test_each_faulty_row_of_a_table_is_shown(client):
    assert spans(client, TABLE, HEADER + ROW.replace("1", "one") + "cdna3\tx\n") == ["cdna3\tx", "one"]
    assert spans(client, TABLE, HEADER + ROW.replace("s_sleep", "s_slep")) == ["s_slep"]
    assert "wait states behind" in client.at("hover", TABLE, "\t§1\t")["contents"]["value"]
    assert client.at("definition", TABLE, "\t§1\t")[0]["uri"].endswith("hazard/tables.dl")
    assert "warning" in {each["label"] for each in client.at("completion", TABLE, "§error")}
    assert spans(client, "other/prices.csv", "a,b\n1,2,3") == []


def test_an_edit_to_the_overlay_reaches_an_open_kernel(client):
    def codes():
        return [each.get("code") or each["message"] for each in client.diagnostics("src/k.s")]

    assert client.check("src/k.s", KERNEL) == []
    assert client.check(TABLE, HEADER + ROW) == [] and codes() == ["hazard"]
    client.close(TABLE)
    assert codes() == []
    assert client.check(CHECK, 'finding("mine", "warning", 0, 0, "m", "").') == [] and codes() == ["mine"]
    client.check(CHECK, "finding(")
    assert codes()[0].startswith("not fully checked: ")

"""The protocol: edits, outdated work, and input that makes no sense."""

import random

import psutil
import pytest
from lsprotocol.types import Position

from analyzer.editor.text import Text
from tests.editor.client import Client, Refused, covered
from tests.editor.test_assembly import KERNEL, MACROS
from tests.editor.test_overlays import HEADER, ROW, TEXT
from tests.editor.test_rules import RULES

ENDLESS = """\
/** @holds 1 */
.decl p(X: number) .output p
.decl n(X: number) n(range(0, 900)).
p(A) :- n(A), n(B), n(C), n(D), n(E), A + B + C + D + E < 0.
"""


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 5), ("utf-32", 4)])
def test_columns_are_counted_as_the_client_asks(encoding, column):
    text = Text("\ufeff😀\fa!\r\nb", encoding)
    assert text.position(3) == Position(0, column) and text.offset(Position(0, column)) == 3
    assert (text.offset(Position(0, 99)), text.offset(Position(9, 0))) == (4, 6)


def test_an_edit_to_part_of_a_line(client):
    client.check("a.dl", '// \f\u2028\r\n.decl p(X: symbol) .output p\r\np("😀"). p("a").')
    range = {"start": {"line": 2, "character": 11}, "end": {"line": 2, "character": 14}}
    client.versions["a.dl"] += 1
    document = {"uri": client.uri("a.dl"), "version": client.versions["a.dl"]}
    client.notify(
        "textDocument/didChange", textDocument=document, contentChanges=[{"range": range, "text": "777"}]
    )
    assert [each["range"] for each in client.diagnostics("a.dl")] == [range]


def test_an_edit_drops_endless_work_and_questions_do_not_wait_for_it(client):
    client.check("a.dl", ENDLESS)
    workers = psutil.Process(client.process.pid).children()
    client.notify(
        "workspace/executeCommand", "run", command="isa-analyzer.runExamples", arguments=[client.uri("a.dl")]
    )
    assert client.at("hover", "a.dl", "§n(A)")
    text = f"{ENDLESS}q(1)."
    assert [covered(text, each["range"]) for each in client.check("a.dl", text)] == ["q"]
    assert "not run" in next(each for each in client.seen if each.get("id") == "run")["result"]["message"]
    assert all(each.is_running() for each in workers)


def test_only_the_last_of_many_edits_is_checked(client):
    client.check("a.dl", RULES)
    for count in range(40):
        client.send("a.dl", RULES + "\n" * count)
    assert client.diagnostics("a.dl") == []
    assert sum(each.get("params", {}).get("uri") == client.uri("a.dl") for each in client.seen) < 20


def test_messages_that_make_no_sense(client):
    client.write(b"{not json")
    client.notify(
        "textDocument/didChange", textDocument={"uri": "file:///none.dl", "version": 1}, contentChanges=[]
    )
    client.notify("workspace/didChangeConfiguration", settings={"overlays": 3})
    for method in ("textDocument/hover", "no/such"):
        with pytest.raises(Refused):
            client.request(method, position=-1)
    far = {"line": 99, "character": 99}
    assert client.request("textDocument/hover", textDocument={"uri": "file:///none.dl"}, position=far) is None
    assert any("overlays must be a list" in each.get("params", {}).get("message", "") for each in client.seen)
    assert client.check("a.dl", "") == []


@pytest.mark.sweep
def test_damaged_files_meet_no_fault_of_the_server(client):
    rng = random.Random(0)
    samples = {"a.dl": RULES, "k.s": KERNEL.replace('.include "macros.inc"\n', MACROS), "a.pseudo": TEXT}
    samples["mine/facts/wait_states.tsv"] = HEADER + ROW
    (client.folder / "mine/facts").mkdir(parents=True)
    for name, sample in samples.items():
        for _ in range(25):
            text = sample
            for at in rng.sample(range(len(sample)), 3):
                text = (
                    text[:at]
                    + rng.choice(["", "\0", "\ud800", "\n", "/*", *'(){}".,:@\\\t'])
                    + text[at + rng.randrange(9) :]
                )
            client.seen += client.check(name, text)
            place = {
                "textDocument": {"uri": client.uri(name)},
                "context": {"includeDeclaration": True, "triggerKind": 1},
            }
            for method in ("hover", "completion", "references"):
                position = {"line": rng.randrange(text.count("\n") + 2), "character": rng.randrange(30)}
                client.request(f"textDocument/{method}", **place, position=position)
        client.close(name)
    assert "isa-analyzer itself" not in str(client.seen)


@pytest.mark.sweep
def test_the_server_outlives_its_workers_and_they_do_not_outlive_it(tmp_path):
    client = Client(tmp_path, arguments=["--stdio"], encoding="utf-8")
    assert client.capabilities["positionEncoding"] == "utf-8"
    server = psutil.Process(client.process.pid)
    client.check("a.dl", "")
    (worker,) = (each for each in server.children() if "spawn_main" in " ".join(each.cmdline()))
    worker.kill()
    client.check("a.dl", "")
    assert "unknown relation" in client.check("a.dl", "q(1).")[0]["message"]
    workers = server.children()
    client.process.stdin.close()
    assert client.process.wait(60) == 1
    _, left = psutil.wait_procs(workers, timeout=5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)

"""Shows in a proof where it rests on an overlay."""

from collections.abc import Iterable

from analyzer.datalog import Database, Proof
from analyzer.errors import Location
from analyzer.isa.facts import Facts
from analyzer.knowledge.folders import is_shipped

_OF_TEXT = ("tree", "variant_tree", "no_tree", "text_origin")
_OF_OPCODE = ("instruction", "variant", "variant_encoding", "model")


def cite_overlays(facts: Facts, database: Database, steps: Iterable[Proof]) -> None:
    """Give each input that an overlay is behind the place where it says so."""
    rows = facts.origin.target.rows(facts.origin.knowledge, "extra_opcodes", ("mnemonic",))
    opcodes = {row["mnemonic"].lower(): row.location for row in rows}
    files = {str(path) for path in facts.origin.knowledge.files("facts/**/*") if not is_shipped(path)}
    for step in steps:
        name, place = step.relation.name, None
        if step.kind == "input" and name in _OF_TEXT:
            place = _text_location(facts, database, str(step.values[0]))
        elif step.kind == "input" and name in _OF_OPCODE:
            place = opcodes.get(str(step.values[0]).partition(".")[0])
        if place and place.file in files:
            step.kind, step.location = "overlay", place


def _text_location(facts: Facts, database: Database, name: str) -> Location | None:
    flavours = database.relation("variant_flavour").lookup((0,), (name,))
    semantics, mnemonic = facts.exporter.semantics, name.partition(".")[0]
    flavour = next((str(row[1]) for row in flavours), "")
    return semantics.text(mnemonic, flavour).location if mnemonic in semantics.catalog else None

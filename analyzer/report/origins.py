"""Where the pseudocode behind an answer is from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa

_ORIGINS = {
    "manual": "AMD's manual",
    "xml": "the semantics file",
    "gap": "ours, where AMD's manual has none",
    "erratum": "an erratum to AMD's manual",
    "restated": "ours, restating AMD's manual",
    "effects": "ours, its effects only",
}


def origin_of(isa: Isa, mnemonic: str, flavour: str = "") -> dict[str, Any]:
    text = isa.semantics.text(mnemonic, flavour)
    return {"origin": text.origin, "note": text.note, "location": text.location and str(text.location)}


def phrase(origin: Mapping[str, Any]) -> str:
    place = f" ({origin['location']})" if origin["location"] else ""
    return f"{_ORIGINS.get(origin['origin'], origin['origin'])}{place}"


def origins_in(isa: Isa, steps: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The origin of each tree that the steps of a proof start from. One of another target has its `isa`."""
    by_world: dict[str, list[Mapping[str, Any]]] = {}
    for step in steps:
        world, relation = isa.database.program.split_world(step.get("relation", ""))
        by_world.setdefault(world, []).append({**step, "relation": relation})
    return [
        {**origin, **({"isa": world} if world else {})}
        for world, own in by_world.items()
        for origin in _origins(isa.on(world) if world else isa, own)
    ]


def _origins(isa: Isa, steps: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    texts: set[tuple[Any, Any]] = set()
    for step in steps:
        if step["kind"] not in ("input", "overlay", "matched") or step["relation"] not in (
            "tree",
            "variant_tree",
        ):
            continue
        name = step["values"][0]
        if step["relation"] == "tree":
            texts.add((name, ""))
        else:
            owners, flavours = (
                isa.database.relation(each).lookup((0,), (name,)) for each in ("variant", "variant_flavour")
            )
            texts.update((owner[1], flavour[1]) for owner in owners for flavour in flavours)
    known = isa.facts.exporter.mnemonics if texts else ()  # A user's rules may make up others.
    found = [
        {"mnemonic": name, **origin_of(isa, name, flavour)}
        for name, flavour in sorted(texts)
        if name in known
    ]
    return [each for position, each in enumerate(found) if each not in found[:position]]

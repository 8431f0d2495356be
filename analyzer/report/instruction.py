"""What `analyze show` says of one instruction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from analyzer.errors import InputError, printable
from analyzer.isa.opcodes.variants import FLAVOURS, Operand, Variant, formless_name
from analyzer.report import tables
from analyzer.report.origins import origin_of, phrase
from analyzer.trees.nodes import Kind, Node
from analyzer.trees.printer import to_text
from analyzer.trees.upstream_enrich import enrich_as_upstream

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa
    from analyzer.isa.semantics import Text


def describe(isa: Isa, mnemonic: str, variant_name: str | None = None) -> dict[str, Any]:
    """JSON-ready data. The tree is the raw one, or that of the variant which `variant_name` picks."""
    isa.require("tree")
    variants = isa.facts.exporter.variants(mnemonic)
    variant = None if variant_name is None else _pick(mnemonic, variants, variant_name)
    flavour = variant.flavour if variant and not isa.compat else ""
    text = isa.semantics.text(mnemonic, flavour)
    unavailable: dict[str, str] = {}

    def values(relation: str, column: int = 0) -> list[Any]:
        """The other columns of the rows that are about this instruction."""
        if reason := isa.lacks(relation):
            unavailable[relation] = reason
            return []
        rows = isa.database.relation(relation).lookup((column,), (mnemonic,))
        rest = [row[:column] + row[column + 1 :] for row in sorted(rows)]
        return [row[0] if len(row) == 1 else row for row in rest]

    implicit = {key: [] if isa.compat else values(f"implicit_{key}") for key in ("read", "write")}
    raw = next(map(isa.node, values("tree")), None)
    tree = raw if variant_name is None else _bound(isa, mnemonic, variant)
    data = {
        "mnemonic": mnemonic,
        "isa": isa.name,
        "derived_from": isa.target.base if isa.has_forms else None,
        "aliases": values("alias", 1),
        "description": "".join(values("description")) if isa.database.program.shipped("description") else "",
        "properties": values("property"),
        "coexec": " ".join(values("coexec")) or None,
        "classes": values("opcode_class"),
        **origin_of(isa, mnemonic, flavour),
        "no_tree": next(iter(values("no_tree")), None),
        "pseudocode": _readable(text, raw),
        "forms": [_form(each, implicit) for each in ([variant] if variant else variants)],
        "tree": _tree_data(tree) if tree else None,
        "unavailable": unavailable,
    }
    if variant_name is not None and tree:
        data.update(variant=variant.name if variant else formless_name(mnemonic), bound=to_text(tree))
    return data


def render(data: dict[str, Any], format: str = "table") -> str:
    """The description as `table` or `md`; `csv` gives its forms."""
    forms = [
        {**form, "operands": ", ".join(map(operand_text, form["operands"])), "variant": form["name"]}
        for form in data["forms"]
    ]
    columns = ["variant", "encoding", "opcode", "operands"]
    columns += [key for key in ("implicit_reads", "implicit_writes") if any(form[key] for form in forms)]
    if format == "csv":
        return tables.render(forms, [*columns, "modifiers"], format)
    derived = f" (derived from {data['derived_from']})" if data["derived_from"] else ""
    facts = {
        "description": data["description"],
        "aliases": " ".join(data["aliases"]),
        "category": data["coexec"] or ("" if "coexec" in data["unavailable"] else "none"),
        "classes": " ".join(data["classes"]),
        "properties": " ".join(data["properties"]) or ("unknown" if data["no_tree"] else "none"),
        "pseudocode": phrase(data),
        "note": data["note"] if data["note"] != data["no_tree"] else "",
        "no tree": data["no_tree"],
    }
    if lacking := data["unavailable"]:
        facts["unavailable"] = f"{', '.join(lacking)} ({next(iter(lacking.values()))})"
    bullet = "- " if format == "md" else "  "
    lines = [f"{bullet}{name + ':':<13}{value}" for name, value in facts.items() if value]
    parts = [f"{data['mnemonic']} on {data['isa']}{derived}", "\n".join(lines)]
    if data["pseudocode"]:
        parts.append(_block("Pseudocode", data["pseudocode"], format))
    if forms:
        parts.append(tables.render(forms, columns, format))
    if "bound" in data:
        parts.append(_block(f"Bound to {data['variant']}", data["bound"], format))
    if data["tree"]:
        parts.append(_block("Tree", "\n".join(outline(data["tree"], "")), format))
    return "\n".join(map(printable, "\n\n".join(parts).split("\n")))


def _readable(text: Text, raw: Node | None) -> str | None:
    """AMD's text has lost its indentation, so where it has blocks it is printed from its tree."""
    if text.origin == "manual" and raw and "\n " in (printed := to_text(raw)):
        return printed
    return text.source.text.strip("\n") if text.source else None


def _pick(mnemonic: str, variants: Sequence[Variant], wanted: str) -> Variant | None:
    """The first variant that has every part of a name such as `e64.dpp`, and no other flavour."""
    parts = set(wanted.strip().lower().split("."))
    if not variants and parts <= {mnemonic, "any"}:
        return None
    for variant in variants:
        if parts <= set(variant.name.split(".")) and (not variant.flavour or parts & set(FLAVOURS)):
            return variant
    names = [variant.name for variant in variants] or [formless_name(mnemonic)]
    short = ", ".join(name.removeprefix(f"{mnemonic}.") for name in names)
    raise InputError(f"{mnemonic} has no variant {wanted!r}; it has {short}")


def _bound(isa: Isa, mnemonic: str, variant: Variant | None) -> Node | None:
    if not isa.compat:
        semantics = isa.semantics
        return (semantics.bound(variant) if variant else semantics.bound_without_form(mnemonic)).body
    block = isa.semantics.raw(mnemonic)
    fields = variant.modifiers.union(*(each.modifiers for each in variant.operands)) if variant else ()
    return enrich_as_upstream(block, frozenset(fields), isa.knowledge).body if block else None


def _form(variant: Variant, implicit: dict[str, list[Any]]) -> dict[str, Any]:
    return {
        "name": variant.name,
        "form": variant.form,
        "wave": variant.wave,
        "flavour": variant.flavour,
        "encoding": variant.encoding,
        "opcode": variant.opcode,
        "bytes": variant.size,
        "operands": [_operand_data(operand) for operand in variant.operands],
        "modifiers": sorted(variant.modifiers),
        **{
            f"implicit_{key}s": [register for form, register in rows if form == variant.form]
            for key, rows in implicit.items()
        },
    }


def _operand_data(operand: Operand) -> dict[str, Any]:
    return {
        "role": operand.name,
        "direction": operand.direction,
        "bits": operand.bits,
        "registers": sorted({(bits + 31) // 32 for bits in operand.widths or [operand.bits]}),
        "format": operand.format,
        "kinds": sorted(operand.kinds),
        "fixed": operand.fixed,
    }


def operand_text(operand: dict[str, Any]) -> str:
    held = operand["fixed"] or (f"b{operand['bits']}" if operand["format"] == "any" else operand["format"])
    direction = "" if operand["direction"] == "in" else f"{operand['direction']} "
    return f"{direction}{operand['role']}:{held}"


def _tree_data(node: Node) -> dict[str, Any]:
    """The bodies of called functions are left out: each use would repeat them."""
    children = node.children[1:] if node.kind is Kind.CALL else node.children
    data = {
        "kind": node.kind.name.lower(),
        "value": node.value,
        "type": str(node.type or ""),
        "children": [_tree_data(child) for child in children],
    }
    return {key: value for key, value in data.items() if value}


def outline(tree: dict[str, Any], indent: str) -> list[str]:
    label = [tree["kind"], tree.get("value"), f": {tree['type']}" if "type" in tree else ""]
    lines = [indent + " ".join(filter(None, label))]
    return lines + [line for child in tree.get("children", ()) for line in outline(child, indent + "  ")]


def _block(title: str, text: str, format: str) -> str:
    lines = (f"    {line}".rstrip() for line in text.expandtabs(4).split("\n"))
    return "\n".join([f"{title}:", *[""] * (format == "md"), *lines])

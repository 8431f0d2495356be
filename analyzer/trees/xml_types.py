"""Types as the semantics XML writes them, inside `<ty>` and `<type>`."""

from __future__ import annotations

import re

from lxml import etree

from analyzer.errors import did_you_mean
from analyzer.support.xmlfiles import Element, XmlFile
from analyzer.trees.nodes import Type

_BASES = ("B", "U", "I", "F", "BF", "FP", "S")
_COUNT = re.compile(r"[0-9]{1,6}")
# Where each compound type has the plain type that stands for it.
_PLAIN_PART = {"lambda": "ret/t", "arr": "t", "rec": None}


def read_type(holder: Element, file: XmlFile) -> Type | None:
    if not len(holder):
        return None
    element = holder[0]
    if element.tag == "t":
        return _plain_type(element, file)
    tag = str(element.tag)
    if tag not in _PLAIN_PART:
        raise file.error(element, f"<{tag}> is not a type{did_you_mean(tag, ['t', *_PLAIN_PART])}")
    path = _PLAIN_PART[tag]
    part = element.find(path) if path else None
    plain = Type("B") if part is None else _plain_type(part, file)
    if tag == "arr" and part is not None and len(element) == 1 and element.keys() == ["length"]:
        return plain._replace(length=_count(element, "length", file))
    return plain._replace(xml=etree.tostring(element, encoding="unicode", with_tail=False))


def write_type(holder: Element, type: Type) -> None:
    if type.xml:
        holder.append(etree.fromstring(type.xml, etree.XMLParser(resolve_entities=False, huge_tree=True)))
        return
    if type.length:
        holder = etree.SubElement(holder, "arr", length=str(type.length))
    element = etree.SubElement(holder, "t", base=type.base)
    if type.bits:
        element.set("size", str(type.bits))


def _plain_type(element: Element, file: XmlFile) -> Type:
    base = element.get("base", "B")
    if base.upper() not in _BASES:
        raise file.error(element, f"unknown type base {base[:40]!r}; the bases are {', '.join(_BASES)}")
    return Type(base.upper(), _count(element, "size", file))


def _count(element: Element, attribute: str, file: XmlFile) -> int:
    text = element.get(attribute, "0").strip()
    if not _COUNT.fullmatch(text):
        raise file.error(element, f"{attribute} must be a whole number below a million, not {text[:40]!r}")
    return int(text)

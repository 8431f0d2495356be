"""Reads AMD's machine-readable ISA XML, schemas 1.0 to 1.2, into the facts that facts/isa_xml.dl declares."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from analyzer.errors import InputError, Location
from analyzer.support.files import PathLike
from analyzer.support.xmlfiles import Element, XmlFile

NEWEST_SCHEMA = (1, 2)

_DIRECTIONS = {(True, False): "in", (False, True): "out", (True, True): "inout", (False, False): "none"}
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def read_spec(path: PathLike) -> dict[str, list[Any]]:
    """Rows by relation, and `warnings`. A relation with no rows is absent."""
    file = XmlFile(path)
    if file.root_name != "Spec":
        kind = (
            "only adds to another file" if file.root_name == "IsaAdditions" else "is no machine-readable ISA"
        )
        raise InputError(f"the root is <{file.root_name}>, not <Spec>: this file {kind}", Location(file.name))
    return _Reader(file).document()


class _Reader:
    """Several tags mean two things at two depths, so only children are looked at, never descendants."""

    def __init__(self, file: XmlFile) -> None:
        self.file = file
        self.rows: dict[str, list[Any]] = defaultdict(list)
        self.lines: dict[str, int] = {}
        # Operands repeat, so each distinct one is checked and converted once.
        self.operands: dict[tuple[object, ...], tuple[object, ...]] = {}

    def document(self) -> dict[str, list[Any]]:
        architecture = version = ""
        has_semantics = False
        tags = ("SchemaVersion", "ArchitectureName", "Encoding", "Instruction", "DataFormats", "OperandTypes")
        for element in self.file.stream(tags):
            if element.tag == "Instruction":
                has_semantics = has_semantics or element.find("InstructionSemantics") is not None
                if not has_semantics:
                    self.instruction(element)
            elif element.tag == "Encoding":
                self.encoding(element)
            elif element.tag == "ArchitectureName":
                architecture = _text(element)
            elif element.tag == "SchemaVersion":
                version = _text(element)
                if self.file.schema_version(element) > NEWEST_SCHEMA:
                    self.warn(element, f"schema {version} is newer than 1.2; what it adds is not read")
            element.clear()
        if not self.lines:
            hint = "; it is a semantics file, for --semantics" if has_semantics else ""
            raise InputError(f"the file describes no instruction{hint}", Location(self.file.name))
        self.rows["spec_architecture"].append((architecture, version))
        return self.rows

    def encoding(self, element: Element) -> None:
        name = self.name(element, "EncodingName")
        self.rows["spec_encoding_size"].append((name, self.number(element, "BitCount")))
        for field in element.iterfind("MicrocodeFormat/BitMap/Field"):
            for piece in field.iterfind("BitLayout/Range"):
                place = self.number(piece, "BitOffset"), self.number(piece, "BitCount")
                self.rows["spec_field"].append((name, self.name(field, "FieldName"), *place))

    def instruction(self, element: Element) -> None:
        rows, name = self.rows, self.name(element, "InstructionName")
        if name in self.lines:
            self.warn(element, f"{name} is also on line {self.lines[name]}; the two are merged")
        self.lines[name] = element.sourceline or 0
        rows["spec_instruction"].append((name,))
        for part in element:
            tag = part.tag
            if tag == "InstructionEncodings":
                for encoding in part.iterchildren("InstructionEncoding"):
                    self.instruction_encoding(name, encoding)
            elif tag == "InstructionFlags":
                flags = (str(flag.tag) for flag in part if self.truth(flag, _text(flag)))
                rows["spec_flag"] += [(name, _WORD_START.sub("_", flag).lower()) for flag in flags]
            elif tag == "Description" and (text := " ".join("".join(part.itertext()).split())):
                rows["description"].append((name, text))
            elif tag == "AliasedInstructionNames":
                rows["spec_alias"] += [(other, name) for other in _words(part, "InstructionName")]
            elif tag == "FunctionalGroup":
                subgroups = _words(part, "Subgroup") + _words(part, "FunctionalSubgroups/Subgroup")
                rows["spec_group"] += [(name, group) for group in _words(part, "Name")]
                rows["spec_subgroup"] += [(name, each) for each in subgroups if each != "not_assigned"]

    def instruction_encoding(self, name: str, element: Element) -> None:
        parts = {part.tag: part for part in element}
        encoding = _text(parts.get("EncodingName")).lower() or self.name(element, "EncodingName")
        key = (name, encoding, _text(parts.get("EncodingCondition")).lower())
        self.rows["spec_encoding"].append((*key, self.value(parts.get("Opcode"), element, "Opcode")))
        found, known = self.rows["spec_operand"], self.operands
        for operand in parts.get("Operands", ()):
            written = (*operand.items(), *[(part.tag, part.text) for part in operand])
            if written not in known:
                known[written] = self.operand(operand)
            found.append(key + known[written])

    def operand(self, element: Element) -> tuple[object, ...]:
        is_input, is_output, is_implicit = (
            self.truth(element, element.get(name, "false")) for name in ("Input", "Output", "IsImplicit")
        )
        return (
            self.whole(element, self.file.attribute(element, "Order"), 10),
            _text(element.find("FieldName")).lower(),
            self.name(element, "OperandType"),
            _text(element.find("DataFormatName")).lower(),
            self.number(element, "OperandSize"),
            _DIRECTIONS[is_input, is_output],
            int(is_implicit),
        )

    def name(self, parent: Element, tag: str) -> str:
        if not (text := _text(parent.find(tag))):
            raise self.file.error(parent, f"<{parent.tag!s}> has no <{tag}>")
        return text.lower()

    def number(self, parent: Element, tag: str) -> int:
        return self.value(parent.find(tag), parent, tag)

    def value(self, element: Element | None, parent: Element, tag: str) -> int:
        if element is None:
            raise self.file.error(parent, f"<{parent.tag!s}> has no <{tag}>")
        return self.whole(element, _text(element), self.whole(element, element.get("Radix", "10"), 10))

    def whole(self, element: Element, text: str, radix: int) -> int:
        try:
            return int(text if len(text) <= 256 else "", radix)
        except (ValueError, OverflowError):
            raise self.file.error(
                element, f"expected a number in base {radix}, found {text[:40]!r}"
            ) from None

    def truth(self, element: Element, text: str) -> bool:
        if (truth := _TRUTHS.get(text.strip().lower())) is None:
            raise self.file.error(element, f"expected true or false, found {text[:40]!r}")
        return truth

    def warn(self, element: Element, cause: str) -> None:
        if len(self.rows["warnings"]) < 100:
            self.rows["warnings"].append((f"{self.file.line_of(element)}: {cause}",))


def _text(element: Element | None) -> str:
    return "" if element is None else (element.text or "").strip()


def _words(parent: Element, path: str) -> list[str]:
    return [text.lower() for element in parent.iterfind(path) if (text := _text(element))]

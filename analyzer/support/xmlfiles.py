"""The one place where users' XML is parsed: streamed, within limits, and with no DTD, entity or network."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TypeAlias
from xml.parsers import expat

from lxml import etree

from analyzer.errors import InputError, LimitError, Location, did_you_mean
from analyzer.support.files import PathLike, decode, read_bytes

Element: TypeAlias = etree._Element

MAX_XML_BYTES = 128 * 2**20

_PROLOG = re.compile(rb"(?:\s+|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_TAG_NAME = re.compile(rb"<([^\s/>!?]{1,100})")
_DECLARES_LATIN = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?:iso-8859-1|windows-1252)["']""", re.I)
_PLACE_IN_MESSAGE = re.compile(r",? line \d+, column \d+.*", re.DOTALL)
_VERSION = re.compile(r"v?([0-9]{1,9})(?:\.([0-9]{1,9}))?(?:\..*)?")


class XmlFile:
    """A file whose root element is `root_name`, if it is XML at all."""

    def __init__(self, path: PathLike) -> None:
        self.name = str(path)
        data = read_bytes(path, MAX_XML_BYTES)
        # The manual promises Latin-1. lxml could decode it, but refuses UTF-8 that declares itself UTF-16.
        if _DECLARES_LATIN.match(data):
            data = data.decode("windows-1252", "replace").encode()
        # The parser is held to UTF-8, so that no other encoding can hide a DOCTYPE from the test below.
        self.data = decode(data, self.name).encode()
        prolog = _PROLOG.match(self.data)
        start = prolog.end() if prolog else 0
        place = Location(self.name, self.data.count(b"\n", 0, start) + 1)
        if self.data.startswith(b"<!DOCTYPE", start):
            raise InputError("DTDs and entities are never loaded; remove the DOCTYPE", place)
        if not (root := _TAG_NAME.match(self.data, start)):
            raise InputError("the file is not XML" if self.data.strip() else "the file is empty", place)
        self.root_name = root[1].decode(errors="replace")

    def stream(self, tags: Collection[str]) -> Iterator[Element]:
        """Each element with one of `tags`, as it ends. The caller frees it with `clear()`."""
        events = etree.iterparse(
            io.BytesIO(self.data),
            tag=list(tags),
            encoding="utf-8",
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_blank_text=True,
            remove_comments=True,
            remove_pis=True,
            huge_tree=True,  # Otherwise libxml2 stops at 256 levels.
        )
        try:
            for _, element in events:
                yield element
        except etree.XMLSyntaxError as error:
            place = Location(self.name, *error.position)
            cause = _PLACE_IN_MESSAGE.sub("", error.msg).strip()
            if "depth" in cause:
                raise LimitError("the elements are nested too deeply", place) from None
            raise InputError(f"malformed XML: {cause}", place, self.data.decode()) from None

    def line_of(self, element: Element) -> Location:
        return Location(self.name, element.sourceline or 0)

    def error(self, element: Element, cause: str, kind: type[InputError] = InputError) -> InputError:
        """An error that points at the start of `element`."""
        return kind(cause, self._place(element), self.data.decode())

    def attribute(self, element: Element, name: str) -> str:
        value = element.get(name)
        if value is None:
            hint = did_you_mean(name, element.keys()).replace("did you mean", "is it misspelt as")
            raise self.error(element, f"<{element.tag!s}> has no attribute {name}{hint}")
        return value

    def schema_version(self, element: Element) -> tuple[int, int]:
        """The major and minor number in a `SchemaVersion`. AMD's formats have only had major version 1."""
        text = (element.text or "").strip()
        if not (match := _VERSION.fullmatch(text)):
            raise self.error(element, f"expected a schema version such as 1.0.0, found {text[:40]!r}")
        if int(match[1]) > 1:
            raise self.error(element, f"schema version {text} is not supported; 1.x is")
        return int(match[1]), int(match[2] or 0)

    def _place(self, element: Element) -> Location:
        """lxml keeps no columns, so expat reads the file again as far as the element."""
        lineage = [element, *element.iterancestors()]
        wanted = [sum(1 for _ in each.itersiblings(preceding=True)) for each in reversed(lineage)]
        path = [-1]
        parser = expat.ParserCreate("utf-8")
        place = self.line_of(element)

        def enter(_tag: str, _attributes: dict[str, str]) -> None:
            nonlocal place
            path[-1] += 1
            if path == wanted:
                place = Location(self.name, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)
                raise StopIteration
            path.append(-1)

        parser.StartElementHandler = enter
        parser.EndElementHandler = lambda _tag: path.pop()
        with suppress(StopIteration, expat.ExpatError):
            parser.Parse(self.data, True)
        return place

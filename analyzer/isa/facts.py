"""The input relations of an instruction set: read one by one from the cache, and made in groups if absent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analyzer.errors import InputError
from analyzer.isa.origin import GROUPS, Origin
from analyzer.isa.sources import tinygrad_source
from analyzer.isa.targets import Target
from analyzer.support import cache
from analyzer.support.collector import collector_paused
from analyzer.support.files import read_bytes

if TYPE_CHECKING:
    from analyzer.isa.exporter import Exporter
    from analyzer.trees.nodes import Node

_GROUP_OF = {name: group for group, names in GROUPS.items() for name in names}
RELATIONS = tuple(name for name in _GROUP_OF if name not in ("warnings", "tree_warnings", "nodes"))
SPEC_RELATIONS = (
    *("spec_architecture", "spec_instruction", "description", "spec_alias", "spec_flag", "spec_group"),
    *("spec_subgroup", "spec_encoding", "spec_operand", "spec_encoding_size", "spec_field"),
)
# By then, parts have cost as much as the whole, which serves every later question.
_MOST_PARTS = 4


class _Stored:
    """Tables that are kept in the cache under `key`, each apart, so that a query reads only what it needs."""

    def __init__(self, key: str) -> None:
        self.key = key
        self._made: dict[str, list[Any]] = {}

    def rows(self, name: str) -> Iterable[Sequence[Any]]:
        if name not in self._made:
            if (columns := cache.load(cache.digest(self.key, name))) is not None:
                return zip(*columns, strict=True)
            for each, rows in self._make(name).items():
                self._made[each] = rows
                cache.store(cache.digest(self.key, each), list(zip(*rows, strict=True)))
        return self._made[name]

    def _make(self, name: str) -> dict[str, list[Any]]:
        """The table `name`, and those that are made along with it."""
        raise NotImplementedError


class SpecFacts(_Stored):
    """What a file of AMD's machine-readable ISA says."""

    def __init__(self, path: Path) -> None:
        super().__init__(cache.digest(cache.code_digest("isa"), str(path), _content(path)))
        self.path = path

    @cached_property
    def architecture(self) -> str:
        """Spelt as a target would be: "AMD RDNA 3.5" is rdna3.5."""
        ((name, _),) = self.rows("spec_architecture")
        return "".join(name.lower().split()).removeprefix("amd").replace("_", ".") or self.path.name

    def _make(self, name: str) -> dict[str, list[Any]]:
        from analyzer.isa.sources.spec_reader import read_spec

        with collector_paused():
            found = read_spec(self.path)
        return {each: found.get(each, []) for each in (*SPEC_RELATIONS, "warnings")}


class Facts(_Stored):
    """What a target, or a semantics file, gives."""

    def __init__(self, origin: Origin) -> None:
        key = cache.digest(
            cache.code_digest("isa", "terms", "trees"),
            origin.knowledge.instructions_digest,
            _tables_revision(origin.target),
            repr((origin.target.id, origin.compat, origin.has_forms, str(origin.semantics), origin.only)),
            _content(origin.semantics) if origin.semantics else b"",
        )
        super().__init__(key)
        self.origin = origin
        self._nodes: dict[int, Node] = {}
        self._parts: set[str] = set()

    def part_for(self, mnemonics: Iterable[str]) -> Facts | None:
        """Facts with only these trees, which are quick to make. None if all are at hand, or are due."""
        if "tree" in self._made or cache.has(cache.digest(self.key, "tree")):
            return None
        part, key = (
            Facts(self.origin._replace(only=tuple(sorted(set(mnemonics))))),
            cache.digest(self.key, "parts"),
        )
        self._parts.update(cache.load(key) or (), [part.key])
        cache.store(key, sorted(self._parts))
        return part if len(self._parts) <= _MOST_PARTS else None

    @cached_property
    def exporter(self) -> Exporter:
        from analyzer.isa.exporter import Exporter

        return Exporter(self.origin)

    def _make(self, name: str) -> dict[str, list[Any]]:
        with collector_paused():
            tables: dict[str, list[Any]] = getattr(self.exporter, _GROUP_OF[name])()
        return tables

    def node(self, number: int) -> Node | None:
        if number in self._nodes:
            return self._nodes[number]
        from analyzer.trees.nodes import Kind, Node, Type, allow_deep_trees

        def make(number: int) -> Node:
            if number not in self._nodes:
                kind, children, value, type = self._records[number]
                self._nodes[number] = Node(
                    Kind(kind), tuple(map(make, children)), value, type and Type(*type)
                )
            return self._nodes[number]

        allow_deep_trees()
        return make(number) if 0 <= number < len(self._records) else None

    @cached_property
    def _records(self) -> list[Sequence[Any]]:
        return list(self.rows("nodes"))


def _content(path: Path) -> bytes:
    """The file is read once for its digest and again for its content, which a pipe does not allow."""
    if path.is_fifo() or path.is_char_device():
        raise InputError(f"{path} is a pipe or device; save the XML to a file first")
    return read_bytes(path)


def _tables_revision(target: Target) -> str:
    folders = [tinygrad_source._root() / name for name in target.tinygrad.split()]
    files = [path for folder in folders for path in sorted(folder.glob("*.py"))]
    return repr([(path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in files])

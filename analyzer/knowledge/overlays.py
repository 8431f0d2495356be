"""Finds users' overlays, and refuses one that holds a file which nothing would read."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from analyzer.errors import InputError, InputErrors, LimitError, Location, did_you_mean
from analyzer.support.files import read_text

MAX_OVERLAY_FILES = 20_000
TABLE_SUFFIXES = (".tsv", ".csv")
ASSEMBLY_SUFFIXES = (".s", ".S", ".asm")
# An earlier release read these, so an overlay may hold them. What they said is now derived from the trees.
RETIRED_TABLES = ("address_steps", "bit_movers")
# An overlay may be older than any other table. If it reads one of such a name itself, that one is its own.
_FIRST_TABLES = """
    absent_opcodes address_steps alu_hazards bit_movers code_boundaries counter_queues counter_waits
    counters descriptor_fields dpp_controls elf_processors encoding_units encodings entry_registers
    expr_operators expr_types extra_opcodes full_waits hazard_classes hazard_hwregs hazard_words helpers
    immediate_fields matrix_passes matrix_wait_states modifier_fields named_values names opcode_aliases
    opcode_flavours opcode_modifiers operand_details operand_limits operand_order register_names
    sgpr_hazards split_forwarding state targets traffic_exceptions unmodified upstream_callees
    upstream_enrichment upstream_identifiers upstream_spellings wait_states
"""
FIRST_TABLES = frozenset(_FIRST_TABLES.split())
# These are read without overlays: the first two once for the whole process.
_FIXED_TABLES = ("float_formats", "mode_fields", "step_instructions")

_RULE_FILE = re.compile(
    r"rules/((isa|isa_xml|(checks|sanitizer)(/[^/]+)?|expr|diff|tuning)/|compat/(isa_|expr))[^/]*\.dl"
)
_NOTE = re.compile(r"(readme|license|notice).*|.*(\.md|\.inc|\.bak|\.orig|~)|thumbs\.db|desktop\.ini", re.I)
_TABLE_USE = re.compile(r'table\s*=\s*"(?:[^"]*/)?([^"]*)"')
_RULE_PLACES = (
    "rules go in rules/isa/, rules/checks/, rules/sanitizer/, rules/expr/, rules/diff/ or"
    " rules/tuning/, in files named NAME.dl"
)
_FACT_PLACES = "tables (NAME.tsv, NAME.csv) and pseudocode (NAME.pseudo) go under facts/"


def visible_files(folder: Path) -> Iterator[Path]:
    """Every file under a folder, in order. Hidden ones belong to editors and version control."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise InputError(f"cannot read the folder: {error.strerror}", Location(str(error.filename)))

    count = 0
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        if (count := count + len(names) + len(folders)) > MAX_OVERLAY_FILES:
            cause = f"the folder passes the limit of {MAX_OVERLAY_FILES:,} files"
            raise LimitError(cause, Location(str(folder)))
        folders[:] = sorted(name for name in folders if name[0] != ".")
        base = Path(parent)
        yield from (base / name for name in sorted(names) if name[0] != ".")


class ProjectSettings(NamedTuple):
    overlays: Sequence[Path] = ()
    strict: bool = False


def project_settings() -> ProjectSettings:
    """Those of the nearest pyproject.toml, from here upward, that has `[tool.isa-analyzer]`."""
    try:
        here = Path.cwd()
    except OSError:
        return ProjectSettings()
    for depth, folder in enumerate((here, *here.parents)):
        # Path's isfile raises in an unreadable folder.
        if os.path.isfile(folder / "pyproject.toml") and (  # noqa: PTH113
            settings := _settings_in(Path(*[".."] * depth, "pyproject.toml"))
        ):
            return settings
    return ProjectSettings()


def _settings_in(path: Path) -> ProjectSettings | None:
    text = read_text(path, errors="replace")
    if not (found := re.search(r"^\W*(tool\W+)?isa[-_]analy[sz]er[\"']?\s*[].=]", text, re.MULTILINE)):
        return None
    import tomllib

    try:
        tools = tomllib.loads(text).get("tool", {})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"cannot read the settings: {error}", Location(str(path))) from None
    location = Location(str(path), text.count("\n", 0, found.end()) + 1)
    if not isinstance(tools, dict):
        return None
    if misspelt := tools.keys() & {"isa_analyzer", "isa-analyser", "isa_analyser"}:
        raise InputError(f"write [tool.isa-analyzer], not [tool.{min(misspelt)}]", location)
    if not isinstance(settings := tools.get("isa-analyzer"), dict):
        return None
    for key in settings.keys() - ProjectSettings._fields:
        known = ", ".join(ProjectSettings._fields)
        raise InputError(f"unknown setting {key} in [tool.isa-analyzer] (known: {known})", location)
    if not isinstance(strict := settings.get("strict", False), bool):
        raise InputError("strict takes true or false", location)
    names = settings.get("overlays", [])
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) and name for name in names):
        raise InputError('overlays takes a list of folders, as in overlays = ["my-overlay"]', location)
    return ProjectSettings([path.parent / Path(name).expanduser() for name in names], strict)


def tables_read(files: Iterable[Path]) -> set[str]:
    """The tables that the rule files among these name in an `.input`."""
    return {name for path in files if path.suffix == ".dl" for name in _TABLE_USE.findall(read_text(path))}


def check_overlays(overlays: Sequence[Path], shipped_tables: Collection[str]) -> None:
    files = {}
    for root in overlays:
        if not os.path.isdir(root):  # noqa: PTH112 - Path's raises on a name that is too long.
            raise InputError("the overlay is not a folder", Location(str(root)))
        files[root] = list(visible_files(root))
    tables = {*shipped_tables}.difference(_FIXED_TABLES) | tables_read(chain(*files.values()))
    errors = [
        InputError(f"nothing reads this file of the overlay: {cause}", Location(str(path)))
        for root, paths in files.items()
        for path in paths
        if (cause := _why_unread(path.relative_to(root), {*tables, *RETIRED_TABLES}))
    ]
    if errors:
        raise InputErrors(errors[:20])
    for root in overlays:
        if not (root / "rules").is_dir() and not (root / "facts").is_dir():
            raise InputError("an overlay holds a rules/ folder, a facts/ folder or both", Location(str(root)))
        for path in files[root]:
            if path.suffix in TABLE_SUFFIXES and path.stem in RETIRED_TABLES and path.stem not in tables:
                warn_once(f"{path}: this table is no longer read; correct the instruction's pseudocode")


@cache
def warn_once(message: str) -> None:
    import logging  # Unlike `warnings`, it is never made into an error, so the overlay always opens.

    logging.getLogger("analyzer").warning("warning: %s", message)


def _why_unread(path: Path, tables: Collection[str]) -> str | None:
    top, suffix = path.parts[0], path.suffix.lower()
    if _NOTE.fullmatch(path.name) or path.suffix in ASSEMBLY_SUFFIXES:
        return None
    if suffix == ".dl":
        return None if _RULE_FILE.fullmatch(path.as_posix()) else _RULE_PLACES
    if top == "facts" and path.suffix in TABLE_SUFFIXES:
        if path.stem in _FIXED_TABLES and path.stem not in tables:
            return f"an overlay cannot change the table {path.stem}"
        unknown = f"there is no table {path.stem}, and no rule file of an overlay has an .input for it"
        return None if path.stem in tables else unknown + did_you_mean(path.stem, tables)
    if top == "facts":
        return None if path.suffix == ".pseudo" else _FACT_PLACES
    if suffix == ".pseudo" or (suffix in TABLE_SUFFIXES and (path.stem in tables or top.lower() == "rules")):
        return _FACT_PLACES
    return {"rules": _RULE_PLACES, "facts": _FACT_PLACES}.get(top.lower())

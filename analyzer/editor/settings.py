"""What a user can set, on the command line or from the editor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from analyzer.errors import InputError, did_you_mean

SECTION = "isaAnalyzer"

_PATHS = ("overlays", "rules", "include")
_KINDS = {"isa": str, "wave": int, "notes": bool, "strict": bool, "define": dict}
_FOR_THE_CLIENT = ("command",)


class Settings(NamedTuple):
    """Each means what the option of `analyze check` does, but `isa` is only for code that names no target."""

    isa: str | None = None
    overlays: Sequence[str] = ()
    rules: Sequence[str] = ()
    include: Sequence[str] = ()
    define: Mapping[str, int | str] = {}
    wave: int | None = None
    notes: bool = False
    strict: bool = False
    ignore: Sequence[str] = ()

    def updated(self, given: Any, root: Path) -> Settings:
        """With what a client sent, where that is not empty. Paths are relative to `root`."""
        given = given.get(SECTION, given) if isinstance(given, dict) else {}
        if not isinstance(given, dict):
            raise InputError(f"the settings under {SECTION} must be an object")
        chosen = {name: value for name, value in given.items() if value and name not in _FOR_THE_CLIENT}
        for name, value in chosen.items():
            if name not in self._fields:
                raise InputError(f"there is no setting {name}{did_you_mean(name, self._fields)}")
            is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
            if not (isinstance(value, _KINDS[name]) if name in _KINDS else is_list):
                wanted = {str: "a string", int: "a number", bool: "true or false", dict: "an object"}
                raise InputError(
                    f"the setting {name} must be {wanted.get(_KINDS.get(name, list), 'a list of strings')}"
                )
        settings = self._replace(**chosen)
        paths: dict[str, Any] = {
            name: [str(root / each) for each in getattr(settings, name)] for name in _PATHS
        }
        return settings._replace(**paths)

"""What the options of an `.input` mean."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath

from analyzer.datalog.language.syntax import Constant, Directive, FactFile, Source
from analyzer.errors import InputError, did_you_mean

_OF_TABLES = ("table", "each")
_OF_FILES = ("IO", "filename", "delimiter", "headers", "rfc4180", "columns")
_FORMS = {
    "table": (r"\w[\w.-]*(/\w[\w.-]*)*", "the name of a table in quotes"),
    "each": (r"[\w ]+", "the names of columns in quotes"),
    "filename": (r"[^\0]+", "the name of a file in quotes"),
    "delimiter": (r"[^\n\r]+", "a delimiter in quotes"),
    "headers": ("true|false", "true or false"),
    "rfc4180": ("true|false", "true or false"),
    "columns": (r"[0-9]{1,6}(:[0-9]{1,6})*", 'the numbers of cells, as in "0:2"'),
}


def with_options(directive: Directive, options: Mapping[str, Constant], source: Source) -> Directive:
    def error(cause: str, name: str) -> InputError:
        return source.error(cause, options[name].at)

    given = {name: str(each.value) for name, each in options.items()}
    known = _OF_TABLES if "table" in given else _OF_FILES
    for name, value in given.items():
        if name not in known:
            hint = did_you_mean(name, {*known, "table"}) or f"; it takes {', '.join(known)}"
            raise error(f"this .input has no option {name}{hint}", name)
        if name in _FORMS and not re.fullmatch(_FORMS[name][0], value):
            raise error(f"expected {_FORMS[name][1]}, found {value[:40]!r}", name)
    if "table" in given:
        return directive._replace(table=given["table"], each=tuple(given.get("each", "").lower().split()))
    if given.get("IO", "file") != "file":
        raise error(f"Soufflé's IO={given['IO'][:40]} is not supported; give a text file with --facts", "IO")
    path = PureWindowsPath(given.get("filename", ""))  # It knows both kinds of separator.
    if path.anchor or ".." in path.parts:
        raise error("the file must lie inside the folder that --facts names", "filename")
    is_quoted = given.get("rfc4180") == "true"
    if is_quoted and not re.fullmatch('[^"]', given.get("delimiter", ",")):
        raise error("with rfc4180, the delimiter is one character, and no quote", "delimiter")
    file = FactFile(
        given.get("filename", ""),
        given.get("delimiter", ""),
        given.get("headers") == "true",
        is_quoted,
        tuple(map(int, given["columns"].split(":"))) if "columns" in given else (),
    )
    return directive._replace(file=file)

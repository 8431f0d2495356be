"""The findings that a project has accepted for now, so that only new ones fail."""

from __future__ import annotations

import json
import os
from pathlib import Path

from analyzer.batch.matching import Entry, Matching
from analyzer.batch.task import Result
from analyzer.check import CheckOptions
from analyzer.check.selection import UNREAD, is_reported
from analyzer.errors import InputError, Location
from analyzer.support.files import read_text, write_atomically

FORMAT = "isa-analyzer-baseline"
VERSION = 2


class Baseline:
    """Files go by their path from the baseline's folder, so the command may run from anywhere."""

    def __init__(self, path: str, options: CheckOptions, is_updating: bool) -> None:
        self.path = path
        self.known = 0
        self.gone = 0
        self._options = options
        self._is_updating = is_updating
        self._folder = Path(path).absolute().parent
        if os.path.lexists(path):
            self._files = _read(path)
        elif not is_updating:
            raise InputError("there is no such baseline; make it with --update-baseline", Location(path))
        elif not self._folder.is_dir():
            raise InputError("cannot write the file: its folder does not exist", Location(path))
        else:
            self._files = {}

    def compare(self, result: Result) -> None:
        """Set each finding's `baseline` to "new" or "unchanged". An entry excuses one finding only."""
        name = self._name(result["file"])
        entries = self._files.get(name, [])
        findings = [finding for finding in result["findings"] if finding["rule"] not in UNREAD]
        matching = Matching(entries, findings)
        unused = [entry for number, entry in enumerate(entries) if number not in matching.used]
        excused = [findings[number] for number in matching.excused]
        if self._is_updating and not result["errors"]:
            kept = [entry for entry in unused if not self._was_sought(entry)]
            self._files[name], excused = [*map(Entry.of, findings), *kept], findings
        elif not result["errors"]:
            self.gone += sum(map(self._was_sought, unused))
        for finding in result["findings"]:
            finding["baseline"] = "new"
        for finding in excused:
            finding["baseline"] = "unchanged"
        self.known += len(excused)

    def write(self) -> int:
        """Files that were not checked keep their entries while they exist. Returns the number of entries."""
        rows = [
            json.dumps({"file": name, **entry._asdict()})
            for name, entries in sorted(self._files.items())
            if os.path.lexists(self._folder / name)
            for entry in sorted(entries)
        ]
        body = ",".join(f"\n  {row}" for row in rows)
        write_atomically(
            self.path, f'{{"format": "{FORMAT}", "version": {VERSION}, "findings": [{body}\n]}}\n'
        )
        return len(rows)

    def _name(self, file: str) -> str:
        return Path(
            os.path.relpath(
                Path(os.path.realpath(Path(file).parent), Path(file).name), self._folder.resolve()
            )
        ).as_posix()

    def _was_sought(self, entry: Entry) -> bool:
        options = self._options
        return is_reported(entry.rule, entry.severity, options.select, options.ignore, options.notes)


def _read(path: str) -> dict[str, list[Entry]]:
    text = read_text(path)
    if not text.strip():
        return {}
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"the baseline is not JSON: {error.msg}", Location(path, error.lineno)) from None
    except (RecursionError, ValueError):
        data = None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(
            "the file is not a baseline; --update-baseline makes one in a new file", Location(path)
        )
    if (version := data.get("version")) not in range(1, VERSION + 1):
        cause = f"the baseline has version {version!r:.20}, and this release reads up to version {VERSION}"
        raise InputError(cause, Location(path))
    if not isinstance(rows := data.get("findings"), list):
        raise InputError("the baseline has no list of findings", Location(path))
    files: dict[str, list[Entry]] = {}
    for number, row in enumerate(rows, start=1):
        fields = Entry._field_defaults | (row if isinstance(row, dict) else {})
        for field in ("file", *Entry._fields):
            if not isinstance(fields.get(field), type(Entry._field_defaults.get(field, ""))):
                raise InputError(f"finding {number} of the baseline has no {field}", Location(path))
        files.setdefault(fields["file"], []).append(Entry(*(fields[field] for field in Entry._fields)))
    return files

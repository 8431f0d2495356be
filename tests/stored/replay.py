"""Runs a released manual's examples, and says what of their results a later release must keep."""

import csv
import doctest
import io
import json
import re
import shlex

from tests.helpers.commands import analyze
from tests.helpers.pages import shell

_NEEDS_A_SHELL = re.compile(r"[|>;]")
_WITHOUT_JSON = ("cfg", "facts", "repl", "xml")
_WORDING = ("Reason", "Source")  # Columns that hold sentences.


def outcome(command, environment):
    """Its status, the keys of its JSON and, if it asks a query, the answer."""
    program, *words = shlex.split(command.replace("\\\n", " "))
    if program != "analyze" or _NEEDS_A_SHELL.search(re.sub("'[^']*'", "", command)):
        done = shell(command, env=environment)
        return {"status": done.returncode, "output": done.stdout}
    is_query = words[0] in ("query", "classify") or "--query" in words
    if is_query:
        result = analyze(*words, "--format", "csv")
        return {"status": result.exit_code, "answer": _answer(result.stdout)}
    found = {"status": analyze(*words).exit_code}
    if words[0] not in _WITHOUT_JSON and (text := analyze(*words, "--format", "json").stdout):
        data = json.loads(text)
        found["keys"] = sorted(set(_keys(data)))
        if words[0] == "check":
            found["findings"] = [f"{each['rule']} at {each['line']}" for each in data["findings"]]
    return found


def run_python(text, names):
    """As a doctest if it has prompts. `names` is shared by the blocks of a page."""
    if ">>>" not in text:
        exec(text, names)
        return
    test, report = doctest.DocTestParser().get_doctest(text, names, "example", None, 0), io.StringIO()
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert not runner.run(test, out=report.write, clear_globs=False).failed, report.getvalue()
    names.update(test.globs)


def _answer(text):
    header, *rows = csv.reader(io.StringIO(text))
    kept = [index for index, name in enumerate(header) if name not in _WORDING]
    return [",".join(header), *(",".join(row[index] for index in kept) for row in rows)]


def _keys(data, path=""):
    """Each as `parent.key`. How deeply a proof's steps nest is not kept, so the path is no longer."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield f"{path}.{key}"
            if key != "bindings":  # Those are a rule's variables.
                yield from _keys(value, key)
    elif isinstance(data, list):
        for item in data:
            yield from _keys(item, path)

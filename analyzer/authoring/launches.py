"""Runs a marked assembly file under the sanitizer, as its `// launch:` comment says."""

from __future__ import annotations

import re

from analyzer.asm.code import Code
from analyzer.check.run import CheckOptions, Outcome
from analyzer.errors import InputError, Location
from analyzer.machine import launch
from analyzer.machine.launching.argument_text import TextArguments
from analyzer.sanitize.sanitizer import Sanitizer

_OPTION = re.compile(r"--(grid|block)[ =]+([0-9]{1,9}(?:,[0-9]{1,9}){0,2})\b\s*|--(arg)[ =]+'?([^\s']+)'?\s*")


def sanitized(kernel: Code, options: CheckOptions, text: str, place: Location) -> Outcome:
    if rest := _OPTION.sub("", text).strip():
        raise InputError(f"a launch takes --grid, --block and --arg, not {rest!r:.40}", place)
    found = _OPTION.findall(text)
    sizes = {name: [*map(int, numbers.split(","))] for name, numbers, _, _ in found if name}
    arguments = TextArguments([value for _, _, name, value in found if name])
    sanitizer = Sanitizer(kernel, options)
    sanitizer.finish(
        launch(kernel, sizes.get("grid", 1), sizes.get("block"), arguments.values, monitor=sanitizer)
    )
    return sanitizer.outcome

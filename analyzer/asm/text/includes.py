"""Where the text of an `.include` comes from."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from analyzer.support.files import read_bytes

# Given the paths to try, in order: the first that is a file, and its content.
Finder = Callable[[Sequence[str]], tuple[str, bytes] | None]


def find_on_disk(paths: Sequence[str]) -> tuple[str, bytes] | None:
    path = next(filter(os.path.isfile, paths), None)
    return None if path is None else (path, read_bytes(path))

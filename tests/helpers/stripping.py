"""Takes every wait and nop out of assembly."""

import re

_IDLE = re.compile(r"^[ \t]*(?:s_wait\w*|[sv]_nop)\b.*\n", re.MULTILINE)


def stripped(text):
    return _IDLE.sub("", text)


def idle_count(text):
    return len(_IDLE.findall(text))

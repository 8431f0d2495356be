"""Rule text as tokens, and doc comments as prose and tags."""

from __future__ import annotations

import re

from analyzer.datalog.language.syntax import Doc, Source, Tag

END = ""
DIRECTIVES = (".decl", ".type", ".input", ".output", ".version", ".comp", ".init", ".override")
# These are a full stop and a word, since `graph.plan(X)` has always been a relation of an instance.
LATER_DIRECTIVES = (
    *(".include", ".once", ".pragma", ".plan", ".printsize", ".limitsize"),
    *(".number_type", ".symbol_type", ".functor", ".lattice"),
)

_TOKEN = re.compile(
    r"""(?: \s+ | //[^\n]* | /\*\*/ | /\*(?!\*).*?\*/ )*+
    (   (?:[^\W\d]|\?)[\w?]* | [(),] | \d\w*(?:\.\d+)? | "(?:[^"\\\n]|\\[^\n])*+"
    |   /\*.*?(?:\*/|\Z) | \.(?:decl|type|input|output|version)\b(?!\() | \.(?:comp|init|override)\b(?!\s*\()
    |   :- | <: | [<>!=]= | << | >> | (") | . | \Z
    ) (?(2) (?:[^\n]*\\")? )  # Or each \" in an open string would start one more.
    """,
    re.VERBOSE | re.DOTALL,
)
_MARGIN = re.compile(r"^\s*\*?[ ]?")
_TAG = re.compile(r"\s*@([\w-]+)\s*(.*)")


def is_name(token: str) -> bool:
    return token.isidentifier() or ("?" in token and token.replace("?", "_").isidentifier())


def tokenize(text: str, start: int, end: int) -> tuple[list[str], list[int], dict[int, list[range]]]:
    """The tokens, their offsets, and the spans of the doc comments that come before each token."""
    tokens: list[str] = []
    offsets: list[int] = []
    docs: dict[int, list[range]] = {}
    for found in _TOKEN.finditer(text, start, end):
        token = found[1]
        if token[:3] == "/**" and token.endswith("*/"):
            docs.setdefault(len(tokens), []).append(range(*found.span(1)))
        else:
            tokens.append(token)
            offsets.append(found.start(1))
    # The parser looks ahead, and a mistake at the end is best shown just after the last token.
    last = tokens.index(END)
    after = offsets[last - 1] + len(tokens[last - 1]) if last else start
    return [*tokens[:last], END, END, END], [*offsets[:last], after, after, after], docs


def read_doc(source: Source, span: range) -> Doc:
    """A tag runs on over the lines that follow it, up to a blank line or the next tag."""
    prose: list[str] = []
    tags: list[Tag] = []
    in_tag = False
    at = span.start + 3
    for raw in source.text[at : span.stop - 2].split("\n"):
        line = _MARGIN.sub("", raw).rstrip()
        if found := _TAG.match(line):
            tags.append(Tag(found[1], found[2], source.locate(at + raw.index("@"))))
            in_tag = True
        elif in_tag and line:
            tags[-1] = tags[-1]._replace(value=f"{tags[-1].value} {line.strip()}".strip())
        else:
            prose.append(line)
            in_tag = False
        at += len(raw) + 1
    return Doc("\n".join(prose).strip(), tuple(tags))

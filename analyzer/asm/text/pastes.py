"""Text from other tools, rewritten line for line as source or as a listing, so that line numbers hold."""

from __future__ import annotations

import re

# rocgdb: `disassemble`, with or without /r and /s, and `x/i`.
_GDB_CODE = re.compile(
    r"^(?:=>)?[ \t]*0x([0-9a-f]{1,16})(?: <[^\t\n]{0,2000}?>)?:[ \t]++(?:[0-9a-f ]++\t)?"
    r"([a-z.<][^#\n]*)(?:#.*)?$",
    re.MULTILINE,
)
_GDB_SIGN = re.compile(r"0x[0-9a-f]{1,16}(?: <|:)")  # Far quicker to search for.
_GDB_FUNCTION = re.compile(r"^Dump of assembler code for function (.*):[ \t]*$", re.MULTILINE)
_GDB_PROSE = re.compile(
    r"^(?:Dump of assembler code .*|End of assembler dump\.|Address range .*|\((?:roc)?gdb\).*"
    r"|\d+(?:\t.*)?|\S*\.(?:c|cc|cpp|cu|cl|h|hpp|hip|inc|py):)[ \t]*$",
    re.MULTILINE,
)

# RGA: `shader NAME`, lines such as `asic(GFX11)`, the code, and `end`.
_RGA_START = re.compile(r"^[ \t]*shader[ \t]+(\w+)[ \t]*$", re.MULTILINE)
_RGA_END = re.compile(r"^[ \t]*(?:asic\(|end[ \t]*$)", re.MULTILINE)
_RGA_SETTING = re.compile(r"[ \t]*[\w:\[\]][\w:\[\]. \t]{0,200}=")
_RGA_PROSE = re.compile(
    r"^[ \t]*(?:wave_size\((32|64)\)|(?![sv]_)\w+\([^()\n]*\)|end)[ \t]*(?://.*)?$", re.MULTILINE
)

# Compiler Explorer: C++ names in labels, in directives and before relocations.
_CXX_NAME = r"[A-Za-z_(][^;\"\n@]{0,2000}?"
_CXX_LABEL = re.compile(rf"^({_CXX_NAME}):[ \t]*(?:(?:;|//|#).*)?$", re.MULTILINE)
_CXX_OPERAND = re.compile(
    rf", ((?![sva]\d+,|[sva]\[){_CXX_NAME}(?:[)\]>]|const|::\w+))@(?:rel|abs|gotpcrel)32"
)
# Its disassembly names a branch's target after the distance.
_BRANCH_TARGET = re.compile(r"^([ \t]*s_c?branch\w*[ \t]+\d+)[ \t]+<.*>[ \t]*$", re.MULTILINE)
_CXX_SIGN = re.compile(r"[(<]|::|operator")
_CXX_MARKS = re.compile(r"^[^/#]*(?:\w[>\]+*=-]*\(.*\)|\w::\w|\w<.*>|operator)")


def as_assembly(text: str) -> str:
    """Any other text is given back as it is, also if a comment quotes such a paste."""
    code = _outside_comments(text)
    if _GDB_SIGN.search(code) and _GDB_CODE.search(code):
        return _from_gdb(text)
    if "shader" in code and _RGA_START.search(code) and _RGA_END.search(code):
        return _from_rga(text)
    text = _BRANCH_TARGET.sub(r"\1", text) if " <" in code else text
    may_have_names = any(sign in code for sign in ("):", ") const:", "]:", ")@", "::"))
    return _with_plain_names(text) if may_have_names else text


def _outside_comments(text: str) -> str:
    first, *others = text.split("/*")
    return "".join([first, *(part.partition("*/")[2] if "*/" in part else part for part in others)])


def _from_rga(text: str) -> str:
    """Settings and statistics stand around each shader."""
    lines, is_code = [], False
    for line in text.split("\n"):
        is_code = is_code or bool(_RGA_START.match(line))
        is_setting = not is_code and _RGA_SETTING.match(line)
        lines.append("" if is_setting else line)
        is_code = is_code and line.strip() != "end"
    text = _RGA_PROSE.sub(lambda found: f"// wave: {found[1]}" if found[1] else "", "\n".join(lines))
    return _RGA_START.sub(r"\1:", text)


def _from_gdb(text: str) -> str:
    """The last line makes it a listing, even if it names no function."""
    text = _GDB_FUNCTION.sub(lambda found: f"<{_plain(found[1])}>:", text)
    return _GDB_CODE.sub(_listed, _GDB_PROSE.sub("", text)) + "\nDisassembly of section .text:\n"


def _listed(found: re.Match[str]) -> str:
    code, _, comment = found[2].replace("//", ";").partition(";")
    return f"{code} // {found[1]:0>12}: {comment}"


def _with_plain_names(text: str) -> str:
    lines = text.split("\n")
    labels = (line for line in lines if ":" in line and not line[0].isspace())
    relocated = (line[:4000] for line in lines if "32@" in line)
    written = {found[1] for line in labels if (found := _CXX_LABEL.match(line))}
    written |= {found[1] for line in relocated if (found := _CXX_OPERAND.search(line))}
    names: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(filter(_CXX_MARKS.match, written)):
        if not name.startswith("Disassembly of section ") and not re.match(r"[0-9a-f]{8,16} <", name):
            names[name] = plain if (plain := _plain(name)) not in taken else f"{plain}.{len(names)}"
            taken.add(plain)
    if not names:
        return text
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    return "\n".join(
        pattern.sub(lambda found: names[found[0]], line) if _CXX_SIGN.search(line) else line for line in lines
    )


def _plain(name: str) -> str:
    """`void saxpy<float>(int)` gives `void_saxpy_float_int`."""
    return "_".join(re.findall(r"[\w.$]+", name)) or "_"

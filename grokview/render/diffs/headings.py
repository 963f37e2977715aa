"""The function, class or section that a line lies in."""

import re

from grokview.render.diffs.source import Source

_FARTHEST = 600  # lines
_LONGEST = 200  # characters
_KEYWORDS = (
    "def|defp|defmodule|class|function|func|fn|fun|sub|impl|trait|struct|enum|interface|module|mod"
    "|namespace|object|protocol|extension|record|type|message|service|resource"
)
_DEFINITION = rf"(?:[\w()]+ +){{0,4}}(?:{_KEYWORDS})[ <*]+[\w(<\"]"
# A method of Java or C, a function of the shell, or a function that is assigned to a name.
_SIGNATURE = r"[\w:<>\[\],*&~ ]+\(.*[{(]$|[\w. ]+[=:] *(?:async )?(?:function\b|\(.*=>)"
_STATEMENT = r"(?:if|else|elif|for|while|switch|match|catch|try|with|return|await|do|assert)\b"
_CALL = r"\w+\($"
_OPENERS = tuple("{[():")  # a line at the left edge that ends so opens whatever follows
_SECTIONS = {"markdown": r"#{1,6} ", "toml": r"\[", "ini": r"\["}


def enclosing(source: Source, changed: int, first_shown: int) -> int | None:
    """Return the nearest line above `first_shown` that opens what the changed line is in."""
    above = range(min(changed, len(source.lines)) - 1, max(-1, changed - _FARTHEST), -1)
    if section := _SECTIONS.get(source.language):
        titles = (number for number in above if re.match(section, source.lines[number]))
        title = next(titles, None)
        return title if title is not None and title < first_shown else None
    if not source.language:
        return None
    depth = _depth_at(source, changed)
    for number in above:
        if depth == 0:
            break
        line = source.lines[number][:_LONGEST]
        text = line.strip()
        # The end of a signature, and a brace on its own line, are as far left as its start.
        if not text or text[0] in ")]{#/*" or _indent(line) >= depth:
            continue
        depth = _indent(line)
        if number < first_shown and (
            _is_definition(text) or (depth == 0 and text.endswith(_OPENERS))
        ):
            return number
    return None


def _depth_at(source: Source, number: int) -> int:
    """Return the indent of the first line from here on that is not blank."""
    for line in source.lines[number : number + _FARTHEST]:
        if not line.isspace():
            return _indent(line)
    return 0


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_definition(text: str) -> bool:
    if re.match(_STATEMENT, text) or re.match(_CALL, text):
        return False
    return bool(re.match(_DEFINITION, text) or re.match(_SIGNATURE, text))

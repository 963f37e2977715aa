"""Prepares text for SQLite's tokeniser, which sees neither CJK words nor parts of camelCase."""

import re
from functools import cache

_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
# A hump is a capital that starts a later part of a name: the H of parseHtml, the P of HTMLParser.
# The pattern begins with a character class, which lets the regex engine skip ahead quickly.
_FROM_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]))[A-Za-z0-9]*")
_PART = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+|[^\W_]")
_LONGEST_NAME = 64


@cache
def _unspaced() -> re.Pattern[str]:
    """Return what matches Kana, Han and Hangul. It is compiled late, as most queries have none."""
    return re.compile(
        "[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
        "\U00020000-\U0003ffff]+"
    )


def spaced(text: str) -> str:
    """Make each CJK character a word, so that any run of them can be found as a phrase."""
    if text.isascii():
        return text
    return _unspaced().sub(lambda run: f" {' '.join(run.group())} ", text)


def name_parts(name: str) -> list[str]:
    return _PART.findall(name)


def indexed_form(text: str) -> str:
    """Return the text, followed by the parts of each camelCase name in it."""
    names: dict[str, None] = {}  # a set that keeps its order
    for hump in _FROM_HUMP.finditer(text):
        before = text[max(0, hump.start() - _LONGEST_NAME) : hump.start()]
        name_start = len(before.rstrip(_ALPHANUMERIC))
        name = before[name_start:] + hump.group()
        if len(name) <= _LONGEST_NAME:
            names[name] = None
    return " ".join([spaced(text), *_PART.findall(" ".join(names))])

"""A line as tokens: inert text, each part with its hue and whether it changed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from grokview.render.code import TokenHue
from grokview.render.diffs.source import Coloured
from grokview.render.diffs.words import Span
from grokview.render.safe import safe

_TAB_CELLS = 4
_UNDECODED = "[\udc80-\udcff]"  # how Python keeps a byte that is not UTF-8
_UNSEEN = "[\u00a0\u00ad\u2000-\u200c\u202f\u2060\ufeff]"


class Token(NamedTuple):
    text: str
    hue: TokenHue | None = None
    is_changed: bool = False


def tokens_of(parts: Coloured, marks: Sequence[Span] = ()) -> list[Token]:
    """Return a line with its tabs expanded. A change that is only of spaces is made visible."""
    line = "".join(text for text, _ in parts)
    has_tabs = "\t" in line
    only_spaces_changed = all(not line[start:end].strip() for start, end in marks)
    tokens: list[Token] = []
    column = 0
    for text, hue, mark in _cut_at(_joined(parts), marks):
        shows_spaces = mark is not None and only_spaces_changed
        text = _inert(text, is_changed=mark is not None)
        if shows_spaces:
            text = text.replace(" ", "·")
        if has_tabs:
            text = _without_tabs(text, column, "→" if shows_spaces else " ")
            column += cell_len(text)
        tokens.append(Token(text, hue, mark is not None))
    return tokens


def _joined(parts: Coloured) -> Coloured:
    """Return the parts with neighbours of one hue as one, since each part costs time to draw."""
    joined: Coloured = []
    for text, hue in parts:
        if joined and joined[-1][1] == hue:
            joined[-1] = (joined[-1][0] + text, hue)
        elif text:
            joined.append((text, hue))
    return joined


def _cut_at(
    parts: Coloured, marks: Sequence[Span]
) -> Iterator[tuple[str, TokenHue | None, Span | None]]:
    """Yield the parts cut at the marks' ends, each with the mark that it lies in."""
    start = 0
    for text, hue in parts:
        end = start + len(text)
        at = start
        for mark in marks:
            first = max(mark[0], start)
            last = min(mark[1], end)
            if first >= last:
                continue
            if first > at:
                yield text[at - start : first - start], hue, None
            yield text[first - start : last - start], hue, mark
            at = last
        if at < end:
            yield text[at - start :], hue, None
        start = end


def _inert(text: str, is_changed: bool) -> str:
    if not text.isascii():
        text = re.sub(_UNDECODED, lambda match: f"‹{ord(match[0]) & 0xFF:02X}›", text)
        if is_changed:
            text = re.sub(_UNSEEN, lambda match: f"‹U+{ord(match[0]):04X}›", text)
    return safe(text)


def _without_tabs(text: str, column: int, sign: str) -> str:
    first, *others = text.split("\t")
    parts = [first]
    column += cell_len(first)
    for other in others:
        parts.append(sign.ljust(_TAB_CELLS - column % _TAB_CELLS) + other)
        column += cell_len(parts[-1])
    return "".join(parts)

"""A text's lines, each coloured when it is first asked for."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from grokview.render.code import TokenHue, coloured_tokens
from grokview.render.diffs.languages import grammar_of, language_of, probable_opener

_BLOCK_LINES = 8  # are lexed together, unless they are long
_LARGEST_BLOCK = 1000  # in characters, as are the next
_LONGEST_LEXED = 500
_LARGEST_SCANNED = 1_000_000  # in a larger text, enclosures are not looked for

UNLOGGED_REST = "\ud800\n"  # ends a line of which only the start is known; no text has it

Coloured = list[tuple[str, TokenHue | None]]


class _Enclosed(NamedTuple):
    """A string, comment or block of several lines, by its offsets in the text."""

    start: int
    end: int
    opener: str
    closer: str


class Source:
    """Lexing a whole file would take many frames. So a block of lines is lexed alone, between
    the opener and the closer of any string or comment that it begins or ends in."""

    def __init__(self, text: str, path: str, is_part: bool = False) -> None:
        """Part of a file may begin inside a string or comment."""
        self._is_part = is_part
        self._text = text
        self._path = path
        *ended, last = text.split("\n")
        self.lines = [f"{line}\n" for line in ended]  # with their endings
        if last:
            self.lines.append(last)
        self._coloured: dict[int, Coloured] = {}

    @classmethod
    def of_bytes(cls, data: bytes | None, path: str) -> "Source":
        """Bytes that are not UTF-8 are kept apart, so that a change among them still shows."""
        return cls((data or b"").decode(errors="surrogateescape"), path)

    @cached_property
    def language(self) -> str:
        return language_of(self._path)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    def size(self, numbers: range) -> int:
        """Return how many characters these lines have. Lines are numbered from 0."""
        return self._starts[numbers.stop] - self._starts[numbers.start]

    def text(self, number: int) -> str:
        """Return a line without its ending."""
        return self.lines[number].removesuffix(self.ending(number))

    def ending(self, number: int) -> str:
        line = self.lines[number]
        for ending in (UNLOGGED_REST, "\r\n", "\n"):
            if line.endswith(ending):
                return ending
        return ""

    def coloured(self, number: int) -> Coloured:
        """Return a line's text in parts, each with its hue."""
        if number not in self._coloured:
            first = number - number % _BLOCK_LINES
            block = range(first, min(first + _BLOCK_LINES, len(self.lines)))
            if self.size(block) > _LARGEST_BLOCK:
                block = range(number, number + 1)
            self._coloured.update(zip(block, self._lex(block.start, block.stop), strict=False))
        parts = self._coloured[number]
        text = self.text(number)
        # A line too long to lex was left out, and a lexer may drop a character.
        return parts if "".join(part for part, _ in parts) == text else [(text, None)]

    def _lex(self, first: int, end: int) -> list[Coloured]:
        texts = [self.text(number) for number in range(first, end)]
        code = "".join(f"{_lexable(text)}\n" for text in texts)
        opener = ""
        if around_start := self._enclosure_at(self._starts[first]):
            opener = around_start.opener.removesuffix("\n") + "\n"
        around_end = self._enclosure_at(self._starts[end])
        closer = around_end.closer if around_end else ""
        lines: list[Coloured] = [[]]
        for token, hue in coloured_tokens(opener + code + closer, self.language):
            head, *others = token.split("\n")
            lines[-1].append((head, hue))
            lines += [[(other, hue)] for other in others]
        lines = lines[opener.count("\n") :]
        return lines + [[] for _ in range(len(texts) - len(lines))]

    def _enclosure_at(self, offset: int) -> _Enclosed | None:
        """Return what is still open just before the offset."""
        place = bisect_right(self._enclosures, offset - 1, key=lambda found: found.start)
        if place and self._enclosures[place - 1].end > offset:
            return self._enclosures[place - 1]
        return None

    @cached_property
    def _enclosures(self) -> list[_Enclosed]:
        grammar = grammar_of(self.language)
        if not grammar.enclosures or len(self._text) > _LARGEST_SCANNED:
            return []
        patterns = [*(enclosure.pattern() for enclosure in grammar.enclosures), *grammar.skipped]
        found = []
        lead = probable_opener(self._text, grammar) if self._is_part else ""
        # The added line keeps one that is never closed open past the text's last.
        text = f"{lead}{self._text}\n"
        for match in re.finditer("|".join(patterns), text, re.DOTALL | re.MULTILINE):
            if match.lastindex and "\n" in match[0]:
                closer = grammar.enclosures[match.lastindex - 1].closer
                opener = match[match.lastindex].replace("\r", "")
                start, end = (offset - len(lead) for offset in match.span())
                found.append(_Enclosed(start, end, opener, closer))
        return found


def load_lexers(paths: Iterable[str]) -> None:
    """Each takes several frames to load, so this is for a thread."""
    for language in set(map(language_of, paths)):
        coloured_tokens("", language)


def _lexable(text: str) -> str:
    """Return the line, or nothing if it is too long or a lexer would take it for two."""
    return "" if len(text) > _LONGEST_LEXED or "\r" in text else text

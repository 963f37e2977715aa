"""Markdown straight to styled lines. Raw HTML stays text, and links are shown, never followed."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from rich.segment import Segment
from rich.style import Style

from grokview.render.code import highlight
from grokview.render.lines import Gutter, Line, Piece, chunks, fit, indented, plain, styled, wrap
from grokview.render.palette import Palette
from grokview.render.safe import safe
from grokview.render.table import table_lines

_PIECE_SIZE = 4000  # in characters
_NARROWEST_BLOCK = 4
_FENCE = re.compile(r"\n {0,3}(`{3,}|~{3,})([^\n`]*)")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")
_EMPHASIS = {"strong": Style(bold=True), "em": Style(italic=True), "s": Style(strike=True)}


class _Fence(NamedTuple):
    """The line that opens a code block."""

    mark: str
    language: str


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def markdown_pieces(text: str, palette: Palette) -> list[Piece]:
    """Return the text in pieces. A code block or table that is cut opens again in the next."""
    pieces = []
    fence = None
    table_head = ""
    for chunk in chunks(text, _PIECE_SIZE, "\n\n", "\n", " "):
        source = f"{fence.mark}{fence.language}\n{chunk}" if fence else table_head + chunk
        fence = _open_fence_after(chunk, fence)
        table_head = "" if fence else _open_table_head(source)
        ends_in_blank = not fence and chunk.endswith("\n\n") and len(text) > _PIECE_SIZE
        pieces.append(Piece(chunk, partial(_draw, source, ends_in_blank, palette)))
    return pieces


def _open_fence_after(chunk: str, fence: _Fence | None) -> _Fence | None:
    """Return the fence that is open at the chunk's end, given the one open at its start."""
    if "```" not in chunk and "~~~" not in chunk:
        return fence
    for mark, language in _FENCE.findall(f"\n{chunk}"):
        if fence is None:
            fence = _Fence(mark, language)
        elif mark.startswith(fence.mark) and not language.strip():
            fence = None
    return fence


def _open_table_head(source: str) -> str:
    """Return the first two lines of the table in which the text ends, or "" if it ends in none."""
    _, _, block = source.rpartition("\n\n")
    if "|" in block and block.endswith("\n"):
        for header, rule in pairwise(block.split("\n")):
            if _TABLE_RULE.fullmatch(rule):
                return f"{header}\n{rule}\n"
    return ""


def _draw(source: str, ends_in_blank: bool, palette: Palette, width: int) -> list[Line]:
    text = safe(source)
    try:
        lines = _Drawing(palette).blocks(Node(_parser().parse(text)), width)
    except RecursionError:
        lines = []
    if not lines:
        lines = wrap([Segment(text.strip("\n"))], width)
    if ends_in_blank:
        lines.append([])
    return lines


class _Drawing:
    def __init__(self, palette: Palette) -> None:
        self.palette = palette

    def blocks(self, parent: Node, width: int, tight: bool = False) -> list[Line]:
        """Return the node's children, with a blank line between them unless `tight`."""
        lines: list[Line] = []
        for node in parent.children:
            if lines and not tight:
                lines.append([])
            lines += self._block(node, max(_NARROWEST_BLOCK, width))
        return lines

    def _block(self, node: Node, width: int) -> list[Line]:
        palette = self.palette
        if node.type == "heading":
            return wrap(self._inline(node, palette.accent + palette.bold), width)
        if node.type in ("fence", "code_block"):
            return self._code(node, width)
        if node.type == "blockquote":
            return indented(self.blocks(node, width - 2), [Segment(Gutter("▎ "), palette.faint)])
        if node.type in ("bullet_list", "ordered_list"):
            return self._list(node, width)
        if node.type == "table":
            return self._table(node, width)
        if node.type == "hr":
            return [[Segment("─" * width, palette.faint)]]
        return wrap(self._inline(node, Style.null()), width)

    def _code(self, node: Node, width: int) -> list[Line]:
        info_words = node.info.split()
        language = info_words[0] if info_words else ""
        code = highlight(node.content.removesuffix("\n"), language, self.palette)
        rows = wrap(code, width - 2, at_words=False)  # a cell of padding on each side
        return [
            styled(fit([Segment(Gutter(" ")), *row], width), self.palette.panel) for row in rows
        ]

    def _list(self, node: Node, width: int) -> list[Line]:
        lines = []
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            bullet = f"{number}. " if node.type == "ordered_list" else "• "
            body = self.blocks(item, width - len(bullet), tight=True) or [[]]
            first = [Segment(bullet, self.palette.accent)]
            lines += indented(body, first, [Segment(" " * len(bullet))])
        return lines

    def _table(self, node: Node, width: int) -> list[Line]:
        rows = [row for section in node.children for row in section.children]
        cells = [[self._cell(cell) for cell in row.children] for row in rows]
        header = rows[0]
        right_aligned = ["right" in str(cell.attrs.get("style")) for cell in header.children]
        return table_lines(cells, right_aligned, self.palette, width)

    def _cell(self, node: Node) -> Line:
        style = self.palette.bold if node.type == "th" else Style.null()
        return list(self._inline(node, style))

    def _inline(self, parent: Node, style: Style) -> Iterator[Segment]:
        palette = self.palette
        for node in parent.children:
            if node.type in ("softbreak", "hardbreak"):
                yield Segment("\n")
            elif node.type == "code_inline":
                yield Segment(safe(node.content), style + palette.colour("teal"))
            elif node.type in ("link", "image"):
                label = list(self._inline(node, style + palette.accent))
                target = safe(str(node.attrs.get("href") or node.attrs.get("src") or ""))
                yield from label
                if target != plain(label):
                    yield Segment(f" ({target})", palette.muted)
            elif node.children:
                yield from self._inline(node, style + _EMPHASIS.get(node.type, Style.null()))
            elif node.token:
                yield Segment(safe(node.content), style)  # an entity can spell a control character

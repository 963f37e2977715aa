"""Markdown straight to styled lines. Raw HTML stays text, and links are shown, never followed."""

import re
from collections.abc import Iterator
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from rich.segment import Segment
from rich.style import Style

from grokview.render.code import highlight
from grokview.render.lines import Line, Piece, chunks, fit, indented, styled, width_of, wrap
from grokview.render.palette import Palette
from grokview.render.safe import safe

_PIECE_SIZE = 4000
_FENCE = re.compile(r"\n {0,3}(`{3,}|~{3,})([^\n`]*)")
_EMPHASIS = {"strong": Style(bold=True), "em": Style(italic=True), "s": Style(strike=True)}


@cache
def parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def markdown_pieces(text: str, palette: Palette) -> list[Piece]:
    """A code block that is cut between two pieces is opened again in the second."""
    pieces, fence, language = [], "", ""
    for chunk in chunks(text, _PIECE_SIZE, "\n\n", "\n", " "):
        source = f"{fence}{language}\n{chunk}" if fence else chunk
        for mark, info in _FENCE.findall(f"\n{chunk}") if "```" in chunk or "~~~" in chunk else ():
            if not fence:
                fence, language = mark, info
            elif mark.startswith(fence) and not info.strip():
                fence = ""
        gap = not fence and chunk.endswith("\n\n") and len(text) > _PIECE_SIZE
        pieces.append(Piece(chunk, partial(_draw, source, gap, palette)))
    return pieces


def _draw(source: str, gap: bool, palette: Palette, width: int) -> list[Line]:
    text = safe(source)
    try:
        lines = _Drawing(palette).blocks(Node(parser().parse(text)), width)
    except RecursionError:
        lines = []
    return (lines or wrap([Segment(text.strip("\n"))], width)) + [[]] * gap


class _Drawing:
    def __init__(self, palette: Palette) -> None:
        self.palette = palette

    def blocks(self, parent: Node, width: int, tight: bool = False) -> list[Line]:
        lines: list[Line] = []
        for node in parent.children:
            lines += [[]] * bool(lines and not tight) + self._block(node, max(4, width))
        return lines

    def _block(self, node: Node, width: int) -> list[Line]:
        palette = self.palette
        if node.type == "heading":
            return wrap(self._inline(node, palette.accent + palette.bold), width)
        if node.type in ("fence", "code_block"):
            language = next(iter(node.info.split()), "")
            code = highlight(node.content.removesuffix("\n"), language, palette)
            rows = wrap(code, width - 2, at_words=False)
            return [styled(fit([Segment(" "), *row], width), palette.panel) for row in rows]
        if node.type == "blockquote":
            return indented(self.blocks(node, width - 2), [Segment("▎ ", palette.faint)])
        if node.type in ("bullet_list", "ordered_list"):
            return self._list(node, width)
        if node.type == "table":
            return self._table(node, width)
        if node.type == "hr":
            return [[Segment("─" * width, palette.faint)]]
        return wrap(self._inline(node, Style.null()), width)

    def _list(self, node: Node, width: int) -> list[Line]:
        lines = []
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            bullet = f"{number}. " if node.type == "ordered_list" else "• "
            body = self.blocks(item, width - len(bullet), tight=True) or [[]]
            first, rest = Segment(bullet, self.palette.accent), Segment(" " * len(bullet))
            lines += indented(body, [first], [rest])
        return lines

    def _table(self, node: Node, width: int) -> list[Line]:
        palette = self.palette
        rows = [
            [
                list(self._inline(cell, palette.bold if cell.type == "th" else Style.null()))
                for cell in row.children
            ]
            for section in node.children
            for row in section.children
        ]
        widths = [max(2, *map(width_of, column)) for column in zip(*rows, strict=False)]
        widths = [min(width, natural) for natural in widths]
        while sum(widths) + 3 * (len(widths) - 1) > width and max(widths) > 3:
            widths[widths.index(max(widths))] -= 1
        right = ["right" in str(cell.attrs.get("style")) for cell in node[0][0].children]
        lines: list[Line] = []
        for number, row in enumerate(rows):
            cells = [wrap(cell, size) for cell, size in zip(row, widths, strict=False)]
            for depth in range(max(map(len, cells))):
                line: Line = []
                for cell, size, to_right in zip(cells, widths, right, strict=False):
                    part = cell[depth] if depth < len(cell) else []
                    padding = Segment(" " * (size - width_of(part)) * to_right)
                    line += [Segment(" │ ", palette.faint), *fit([padding, *part], size)]
                lines.append(line[1:])
            if not number:
                lines.append([Segment("─┼─".join("─" * size for size in widths), palette.faint)])
        return lines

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
                if target != "".join(segment.text for segment in label):
                    yield Segment(f" ({target})", palette.muted)
            elif node.children:
                yield from self._inline(node, style + _EMPHASIS.get(node.type, Style.null()))
            elif node.token:
                yield Segment(safe(node.content), style)  # an entity can spell a control character

"""A timeline's entry as pieces: a heading line and, when it is unfolded, its body."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from rich.segment import Segment
from rich.style import Style

from grokview.render import phrases
from grokview.render.code import terminal_output
from grokview.render.diff import diff_pieces, edit_rows, tally
from grokview.render.labels import label_of, tag_of, tool_mark, tool_outcome, tool_title
from grokview.render.lines import Line, Piece, chunks, indented, spread, width_of, wrap
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line, safe_output
from grokview.store.model.entries import Entry, ToolCall, byte_size
from grokview.store.model.reasons import is_injected, without_outer_tags

_PIECE_SIZE = 3000
_SMALL_EDIT = 12  # lines
_INDENT = [Segment("  ")]


def is_open_at_first(entry: Entry) -> bool:
    if entry.tool:
        texts = [text for diff in entry.tool.diffs for text in (diff.old, diff.new)]
        small = sum(text.count("\n") + len(text) // 200 for text in texts) <= _SMALL_EDIT
        return bool(texts) and (
            small or (entry.tool.diffs[0].whole_file and _changes_little(entry.tool))
        )
    if entry.kind == "user":
        return not is_injected(entry.synthetic_reason)
    return entry.kind in ("assistant", "todo", "warning")


def _changes_little(call: ToolCall) -> bool:
    diff = call.diffs[0]
    return bool(diff.old) and len(diff.new) < 20_000 and len(edit_rows(diff)) <= _SMALL_EDIT


def text_pieces(text: str, style: Style | None = None) -> list[Piece]:
    def draw(chunk: str, width: int) -> list[Line]:
        return wrap([Segment(safe(chunk.removesuffix("\n")), style)], width)

    parts = chunks(text.strip("\n"), _PIECE_SIZE, "\n", " ")
    return [Piece(chunk, partial(draw, chunk)) for chunk in parts if chunk]


def output_pieces(text: str, palette: Palette) -> list[Piece]:
    def draw(chunk: str, width: int) -> list[Line]:
        return wrap(terminal_output(chunk.removesuffix("\n"), palette), width, at_words=False)

    parts = chunks(text.strip("\n"), _PIECE_SIZE, "\n")
    return [Piece(chunk, partial(draw, chunk)) for chunk in parts if chunk]


def inset(pieces: list[Piece], margin: Line) -> list[Piece]:
    size = width_of(margin)

    def draw(inner: Callable[[int], list[Line]], width: int) -> list[Line]:
        return indented(inner(width - size), margin)

    return [Piece(piece.text, partial(draw, piece.draw)) for piece in pieces]


def heading(left: Line, right: Line | None = None) -> Piece:
    text = "".join(segment.text for segment in left)
    return Piece(text, lambda width: [spread(left, right or [], width)])


def fold_mark(is_open: bool, palette: Palette) -> Segment:
    return Segment("▾ " if is_open else "▸ ", palette.muted)


def glimpse(text: str, is_open: bool, palette: Palette) -> Segment:
    words = safe_output(without_outer_tags(text) or text[:400])
    return Segment("" if is_open else f"  {safe_line(words, 400)}", palette.muted)


BLANK = Piece("", lambda _width: [[]])


@dataclass(frozen=True)
class EntryPainter:
    palette: Palette
    author: str = "you"

    def __call__(self, entry: Entry, is_open: bool) -> list[Piece]:
        pieces = self._pieces(entry, is_open)
        if entry.abandoned and entry.kind != "branch":
            pieces = inset(pieces, [Segment("┆ ", self.palette.muted)])
        elif entry.starts_turn or entry.kind in ("compaction", "branch", "assistant"):
            pieces.insert(0, BLANK)
        return pieces

    def _pieces(self, entry: Entry, is_open: bool) -> list[Piece]:
        if entry.tool:
            return inset(self._tool(entry.tool, is_open), _INDENT)
        if entry.kind == "user":
            return self._user(entry, is_open)
        if entry.kind == "assistant" and is_open:
            from grokview.render.markdown import markdown_pieces

            return inset(markdown_pieces(entry.text, self.palette), _INDENT)
        if entry.kind == "compaction":
            return self._compaction(entry, is_open)
        if entry.kind == "branch":
            return self._branch(entry, is_open)
        if entry.kind in ("interruption", "warning", "notice"):
            return self._remark(entry)
        pieces = self._folding(entry, is_open)
        return pieces if entry.kind == "system" else inset(pieces, _INDENT)

    def _user(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette, reason = self.palette, entry.synthetic_reason
        number = Segment(
            f"#{entry.prompt_index} " * entry.starts_turn, palette.accent + palette.bold
        )
        when = [Segment(phrases.clock(entry.time_ms), palette.muted)]
        left = [number, Segment(self.author, palette.accent + palette.bold)]
        body_style, margin = palette.bold, []
        if reason:
            left = [number, Segment(f" {safe_line(tag_of(entry))} ", palette.tag(reason))]
            margin = [Segment("▏ ", palette.reason(reason))]
        if is_injected(reason):
            left.insert(0, fold_mark(is_open, palette))
            body_style = palette.muted
        pieces = [heading([*left, glimpse(entry.text, is_open, palette)], when)]
        if is_open:
            images = "\n".join(f"[{image}]" for image in entry.images)
            body = text_pieces(entry.text, body_style) + text_pieces(images, palette.colour("teal"))
            pieces += inset(body, margin)
        return pieces

    def _tool(self, call: ToolCall, is_open: bool) -> list[Piece]:
        palette, mark = self.palette, tool_mark(call)
        tone = {"✓": palette.good, "✗": palette.bad}.get(mark, palette.caution)
        verb, _, subject = safe_line(tool_title(call)).partition(" ")
        left = [fold_mark(is_open, palette), Segment(f"{mark} ", tone), Segment(verb, palette.bold)]
        diffs = [edit_rows(diff) for diff in call.diffs]
        right = [Segment(tool_outcome(call), palette.muted if mark == "✓" else tone)]
        edited = bool(diffs) and call.status == "completed"
        if edited:
            right = tally([row for rows in diffs for row in rows], palette)
        pieces = [heading([*left, Segment(f" {subject}")], right)]
        if not is_open:
            return pieces
        body = [piece for rows in diffs for piece in diff_pieces(rows, palette)]
        if call.command:
            body += text_pieces(f"$ {call.command}", palette.muted)
        elif not diffs and call.arguments and call.kind != "read" and not call.on_server:
            body += text_pieces(call.arguments_text(), palette.muted)
        if not edited:
            body += output_pieces(call.output, palette) or text_pieces("(no output)", palette.muted)
        return pieces + inset(body, [Segment("    ")])

    def _folding(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette = self.palette
        label = safe_line(label_of(entry))
        mark, right = fold_mark(is_open, palette), ""
        name = Segment(label, palette.muted + palette.italic)
        if entry.kind == "system":
            name = Segment(f" {label} ", palette.tag(entry.synthetic_reason or "session_prefix"))
            right = byte_size(len(entry.text.encode(errors="replace")))
        elif entry.subagent:
            mark, name = Segment("↳ ", palette.accent), Segment(label, palette.accent)
            right = f"{safe_line(entry.subagent.status)} · enter opens"
        left = [mark, name, glimpse(entry.text, is_open, palette)]
        pieces = [heading(left, [Segment(right, palette.muted)])]
        text = entry.text
        if entry.kind == "todo":
            for box, sign in (("[x]", "✓"), ("[>]", "▶"), ("[ ]", "○"), ("[-]", "✗")):
                text = f"\n{text}".replace(f"\n{box} ", f"\n{sign} ")
        style = None if entry.kind in ("todo", "subagent") else palette.muted
        return pieces + (inset(text_pieces(text, style), _INDENT) if is_open else [])

    def _compaction(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette, tone = self.palette, self.palette.reason("compaction_meta")
        left = [fold_mark(is_open, palette), Segment(f"── {label_of(entry)} ── ", tone)]
        left += [Segment(" compaction_meta ", palette.tag("compaction_meta"))]
        pieces = [heading([*left, glimpse(entry.text, is_open, palette)])]
        return pieces + (inset(text_pieces(entry.text), [Segment("▏ ", tone)]) if is_open else [])

    def _branch(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette, when = self.palette, phrases.clock(entry.time_ms)
        label = Segment(
            label_of(entry) + f" · rewound {when}" * bool(when), palette.colour("orange")
        )
        left = [
            fold_mark(is_open, palette),
            label,
            glimpse(entry.branch.first_prompt if entry.branch else "", is_open, palette),
        ]
        hint = [Segment("f revives", palette.muted)]
        return [Piece(label.text, lambda width: [spread(left, hint * (width > 70), width)])]

    def _remark(self, entry: Entry) -> list[Piece]:
        palette = self.palette
        if entry.kind == "interruption":
            return inset(text_pieces(f"✕ interrupted: {entry.text}", palette.bad), _INDENT)
        if entry.kind == "warning":
            return text_pieces(f"! {entry.text}", palette.caution)
        return text_pieces(entry.text, palette.muted)

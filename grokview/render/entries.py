"""A timeline's entry as pieces: a heading line and, when it is unfolded, its body."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.calls import tool_pieces
from grokview.render.diffs.calls import call_stat
from grokview.render.groups import Group, opening_line, reason_of, run_line
from grokview.render.labels import label_of, tag_of
from grokview.render.lines import Line, Piece, fit, plain, spread, width_of
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, INDENT, fold_mark, glimpse, heading, inset, text_pieces
from grokview.render.safe import safe_line
from grokview.render.todos import todo_pieces, todo_progress
from grokview.render.turns import TurnFigures, band, figures_piece, prompt_pieces
from grokview.render.wording import in_words
from grokview.store.model.entries import Diff, Entry, byte_size
from grokview.store.model.reasons import is_injected

_SMALL_EDIT_LINES = 12
_SMALL_EDIT_PLACES = 4
_CHARACTERS_PER_LINE = 200  # so that one very long line does not count as small
_LARGEST_FILE_DIFFED_EARLY = 20_000  # in characters
_BOLD_TITLE = re.compile(r"\*\*([^*\n]+)\*\*(?=\n|\Z)")
_WIDTH_FOR_HINT = 70
_SHORTEST_GLIMPSE = 40  # cells, of a message that tells of trouble


class Setting(NamedTuple):
    """What an entry's neighbours add to its look."""

    is_member: bool = False  # of a group
    follows_band: bool = False
    figures: TurnFigures | None = None  # of the turn that it ends


def is_open_at_first(entry: Entry) -> bool:
    """Return whether the entry starts unfolded."""
    if entry.tool:
        return _is_small_edit(entry.tool.diffs)
    if entry.kind == "user":
        return not is_injected(entry.synthetic_reason)
    return entry.is_markdown or entry.kind in ("assistant", "todo", "warning")


def _is_small_edit(diffs: list[Diff]) -> bool:
    if not diffs:
        return False
    texts = [text for diff in diffs for text in (diff.old, diff.new)]
    lines = sum(text.count("\n") + len(text) // _CHARACTERS_PER_LINE for text in texts)
    places = max(1, len(diffs[0].placements))
    if lines * places <= _SMALL_EDIT_LINES and places <= _SMALL_EDIT_PLACES:
        return True
    # A file that was written again whole may still have changed in only a few lines.
    first = diffs[0]
    is_rewritten = first.old and (first.whole_file or first.has_all_lines)
    if is_rewritten and sum(map(len, texts)) < 2 * _LARGEST_FILE_DIFFED_EARLY:
        stat = call_stat(diffs)
        return stat.added + stat.removed <= _SMALL_EDIT_LINES
    return False


def _without_bold_title(entry: Entry) -> str:
    """Return an entry's text. Some models give each thought a title, in Markdown's bold."""
    title = _BOLD_TITLE.match(entry.text) if entry.kind == "reasoning" else None
    if title is None:
        return entry.text
    rest = entry.text[title.end() :]
    return f"{title[1]}:{rest}" if rest.strip() else title[1]


@dataclass(frozen=True)
class EntryPainter:
    """Called with an entry and whether it is unfolded, it returns the entry's pieces."""

    palette: Palette
    author: str = "you"
    open_key: str = ""  # the names of keys to mention, if any
    fork_key: str = ""
    side_by_side: bool = False

    def __call__(self, entry: Entry, is_open: bool, setting: Setting | None = None) -> list[Piece]:
        setting = setting or Setting()
        palette = self.palette
        pieces = self._pieces(entry, is_open)
        if setting.is_member:
            pieces = inset(pieces, INDENT)
        if setting.figures:
            pieces += inset([figures_piece(setting.figures, palette)], INDENT)
        if entry.abandoned and entry.kind != "branch":
            return inset(pieces, [Segment("┆ ", palette.muted)])
        is_set_apart = entry.kind in ("compaction", "branch", "assistant")
        return [BLANK, *pieces] if is_set_apart and not setting.follows_band else pieces

    def _pieces(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette = self.palette
        if isinstance(entry, Group):
            if entry.is_opening:
                return [opening_line(entry, is_open, palette)]
            return inset([run_line(entry, is_open, palette)], INDENT)
        if entry.tool:
            return inset(tool_pieces(entry.tool, is_open, palette, self.side_by_side), INDENT)
        if entry.kind == "user":
            pieces = self._user(entry, is_open)
            return band(pieces, palette) if entry.starts_turn else pieces
        if entry.kind == "assistant" and is_open:
            return self._markdown(entry)
        if entry.kind == "compaction":
            return self._compaction(entry, is_open)
        if entry.kind == "branch":
            return self._branch(entry, is_open)
        if entry.kind in ("interruption", "warning", "notice"):
            return self._remark(entry)
        if entry.kind == "system":
            return self._labelled(entry, is_open)
        return inset(self._labelled(entry, is_open), INDENT)

    def _markdown(self, entry: Entry) -> list[Piece]:
        from grokview.render.markdown import markdown_pieces

        return inset(markdown_pieces(entry.text, self.palette), INDENT)

    def _user(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette = self.palette
        reason = entry.synthetic_reason
        strong = palette.accent + palette.bold
        left = [fold_mark(is_open, palette)] if is_injected(reason) else []
        left.append(Segment(f"#{entry.prompt_index} " if entry.starts_turn else "", strong))
        if reason:
            left.append(Segment(f" {safe_line(tag_of(entry))} ", palette.tag(reason)))
        else:
            left.append(Segment(self.author, palette.accent))
        clock = phrases.clock(entry.time_ms)
        right = [Segment(clock, palette.muted)]
        if not is_open:
            return [heading([*left, glimpse(entry.text, is_open, palette)], right)]
        images = "\n".join(f"[{image}]" for image in entry.images)
        image_pieces = text_pieces(images, palette.colour("teal"))
        if not reason:
            return prompt_pieces(left, entry.text, clock, palette) + image_pieces
        body = text_pieces(entry.text, palette.muted if is_injected(reason) else palette.bold)
        margin = [Segment("▏ ", palette.reason(reason))]
        return [heading(left, right), *inset(body + image_pieces, margin)]

    def _labelled(self, entry: Entry, is_open: bool) -> list[Piece]:
        """Paint any other kind of entry: its label, and its text when it is unfolded."""
        pieces = [self._label_line(entry, is_open)]
        if is_open and entry.is_markdown:
            pieces += self._markdown(entry)
        elif is_open and entry.kind == "todo":
            pieces += inset(todo_pieces(entry.text, self.palette), INDENT)
        elif is_open:
            style = None if entry.kind == "subagent" else self.palette.muted
            pieces += inset(text_pieces(entry.text, style), INDENT)
        return pieces

    def _label_line(self, entry: Entry, is_open: bool) -> Piece:
        palette = self.palette
        label = safe_line(label_of(entry))
        if entry.kind == "system":
            tag_style = palette.tag(reason_of(entry))
            left = [fold_mark(is_open, palette), Segment(f" {label} ", tag_style)]
            note = byte_size(len(entry.text.encode(errors="replace")))
        elif entry.subagent:
            left = [Segment(f"↳ subagent: {safe_line(entry.label)}", palette.accent)]
            note = safe_line(in_words(entry.subagent.status))
            if self.open_key:
                note += f" · {self.open_key} opens"
        else:
            mark = fold_mark(is_open, palette) if entry.text else Segment("· ", palette.muted)
            tone = palette.caution if entry.is_trouble else palette.muted
            left = [mark, Segment(label, tone + palette.italic)]
            note = todo_progress(entry.text) if entry.kind == "todo" else ""
            if entry.is_trouble and entry.text and not is_open:
                return _trouble_line(left, glimpse(entry.text, is_open, palette))
        left.append(glimpse(_without_bold_title(entry), is_open, palette))
        return heading(left, [Segment(note, palette.muted)])

    def _compaction(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette = self.palette
        tone = palette.reason("compaction_meta")
        left = [
            fold_mark(is_open, palette),
            Segment(f"── {label_of(entry)} ── ", tone),
            Segment(" compaction_meta ", palette.tag("compaction_meta")),
            glimpse(entry.text, is_open, palette),
        ]
        pieces = [heading(left)]
        if is_open:
            pieces += inset(text_pieces(entry.text), [Segment("▏ ", tone)])
        return pieces

    def _branch(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette = self.palette
        label = label_of(entry)
        if entry.time_ms:
            label += f" · rewound {phrases.clock(entry.time_ms)}"
        first_prompt = entry.branch.first_prompt if entry.branch else ""
        left = [
            fold_mark(is_open, palette),
            Segment(label, palette.colour("orange")),
            glimpse(first_prompt, is_open, palette),
        ]

        def draw(width: int) -> list[Line]:
            hint = []
            if self.fork_key and width > _WIDTH_FOR_HINT:
                hint.append(Segment(f"{self.fork_key} revives", palette.muted))
            return [spread(left, hint, width)]

        return [Piece(label, draw)]

    def _remark(self, entry: Entry) -> list[Piece]:
        palette = self.palette
        if entry.kind == "interruption":
            return inset(text_pieces(f"✕ {entry.text}", palette.bad), INDENT)
        if entry.kind == "warning":
            return text_pieces(f"! {entry.text}", palette.caution)
        return text_pieces(entry.text, palette.muted)


def _trouble_line(left: Line, message: Segment) -> Piece:
    """Return a sentence with its message after it or, if too little of that would fit, under it."""

    def draw(width: int) -> list[Line]:
        if width - width_of(left) >= min(_SHORTEST_GLIMPSE, width_of([message])):
            return [fit([*left, message], width)]
        return [fit(left, width), fit([message], width)]

    return Piece(plain([*left, message]), draw)

"""A timeline's entry as pieces: a heading line and, when it is unfolded, its body."""

from dataclasses import dataclass

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.diffs.calls import call_pieces, call_stat
from grokview.render.diffs.files import diffstat
from grokview.render.labels import (
    is_finished_edit,
    label_of,
    tag_of,
    tool_mark,
    tool_outcome,
    tool_title,
)
from grokview.render.lines import Line, Piece, spread
from grokview.render.palette import Palette
from grokview.render.pieces import (
    BLANK,
    file_pieces,
    fold_mark,
    glimpse,
    heading,
    inset,
    output_pieces,
    text_pieces,
)
from grokview.render.safe import safe_line
from grokview.store.model.entries import Diff, Entry, ToolCall, byte_size
from grokview.store.model.reasons import is_injected

_SMALL_EDIT_LINES = 12
_SMALL_EDIT_PLACES = 4
_CHARACTERS_PER_LINE = 200  # so that one very long line does not count as small
_LARGEST_FILE_DIFFED_EARLY = 20_000  # in characters
_WIDTH_FOR_HINT = 70
_INDENT = [Segment("  ")]
_TODO_SIGNS = {"[x]": "✓", "[>]": "▶", "[ ]": "○", "[-]": "✗"}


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


@dataclass(frozen=True)
class EntryPainter:
    """Called with an entry and whether it is unfolded, it returns the entry's pieces."""

    palette: Palette
    author: str = "you"
    open_key: str = ""  # the names of keys to mention, if any
    fork_key: str = ""
    side_by_side: bool = False

    def __call__(self, entry: Entry, is_open: bool) -> list[Piece]:
        pieces = self._pieces(entry, is_open)
        if entry.abandoned and entry.kind != "branch":
            return inset(pieces, [Segment("┆ ", self.palette.muted)])
        if entry.starts_turn or entry.kind in ("compaction", "branch", "assistant"):
            return [BLANK, *pieces]
        return pieces

    def _pieces(self, entry: Entry, is_open: bool) -> list[Piece]:
        if entry.tool:
            return inset(self._tool(entry.tool, is_open), _INDENT)
        if entry.kind == "user":
            return self._user(entry, is_open)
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
        return inset(self._labelled(entry, is_open), _INDENT)

    def _markdown(self, entry: Entry) -> list[Piece]:
        from grokview.render.markdown import markdown_pieces

        return inset(markdown_pieces(entry.text, self.palette), _INDENT)

    def _user(self, entry: Entry, is_open: bool) -> list[Piece]:
        palette = self.palette
        reason = entry.synthetic_reason
        strong = palette.accent + palette.bold
        left = [fold_mark(is_open, palette)] if is_injected(reason) else []
        left.append(Segment(f"#{entry.prompt_index} " if entry.starts_turn else "", strong))
        if reason:
            left.append(Segment(f" {safe_line(tag_of(entry))} ", palette.tag(reason)))
        else:
            left.append(Segment(self.author, strong))
        left.append(glimpse(entry.text, is_open, palette))
        pieces = [heading(left, [Segment(phrases.clock(entry.time_ms), palette.muted)])]
        if is_open:
            pieces += self._user_body(entry)
        return pieces

    def _user_body(self, entry: Entry) -> list[Piece]:
        palette = self.palette
        reason = entry.synthetic_reason
        images = "\n".join(f"[{image}]" for image in entry.images)
        body = text_pieces(entry.text, palette.muted if is_injected(reason) else palette.bold)
        body += text_pieces(images, palette.colour("teal"))
        margin = [Segment("▏ ", palette.reason(reason))] if reason else []
        return inset(body, margin)

    def _tool(self, call: ToolCall, is_open: bool) -> list[Piece]:
        palette = self.palette
        mark = tool_mark(call)
        tone = {"✓": palette.good, "✗": palette.bad}.get(mark, palette.caution)
        verb, _, subject = safe_line(tool_title(call)).partition(" ")
        left = [
            fold_mark(is_open, palette),
            Segment(f"{mark} ", tone),
            Segment(verb, palette.bold),
            Segment(f" {subject}"),
        ]
        if is_finished_edit(call):
            stat = call_stat(call.diffs)
            right = diffstat(stat.added, stat.removed, palette)
        else:
            right = [Segment(tool_outcome(call), palette.muted if mark == "✓" else tone)]
        pieces = [heading(left, right)]
        if is_open:
            pieces += inset(call_pieces(call.diffs, palette, self.side_by_side), _INDENT)
            pieces += inset(self._tool_input_and_output(call), [Segment("    ")])
        return pieces

    def _tool_input_and_output(self, call: ToolCall) -> list[Piece]:
        palette = self.palette
        pieces = []
        if call.command:
            pieces += text_pieces(f"$ {call.command}", palette.muted)
        pieces += text_pieces(call.arguments_text(), palette.muted)
        if not is_finished_edit(call):
            file = call.output_file()
            output = file_pieces(file, palette) if file else output_pieces(call.output, palette)
            pieces += output or text_pieces("(no output)", palette.muted)
        return pieces

    def _labelled(self, entry: Entry, is_open: bool) -> list[Piece]:
        """Paint any other kind of entry: its label, and its text when it is unfolded."""
        pieces = [self._label_line(entry, is_open)]
        if is_open and entry.is_markdown:
            pieces += self._markdown(entry)
        elif is_open:
            text = _with_todo_signs(entry.text) if entry.kind == "todo" else entry.text
            style = None if entry.kind in ("todo", "subagent") else self.palette.muted
            pieces += inset(text_pieces(text, style), _INDENT)
        return pieces

    def _label_line(self, entry: Entry, is_open: bool) -> Piece:
        palette = self.palette
        label = safe_line(label_of(entry))
        if entry.kind == "system":
            tag_style = palette.tag(entry.synthetic_reason or "session_prefix")
            left = [fold_mark(is_open, palette), Segment(f" {label} ", tag_style)]
            note = byte_size(len(entry.text.encode(errors="replace")))
        elif entry.subagent:
            left = [Segment(f"↳ subagent: {safe_line(entry.label)}", palette.accent)]
            note = safe_line(entry.subagent.status)
            if self.open_key:
                note += f" · {self.open_key} opens"
        else:
            mark = fold_mark(is_open, palette) if entry.text else Segment("· ", palette.muted)
            tone = palette.caution if entry.is_trouble else palette.muted
            left = [mark, Segment(label, tone + palette.italic)]
            note = ""
        left.append(glimpse(entry.text, is_open, palette))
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
            return inset(text_pieces(f"✕ {entry.text}", palette.bad), _INDENT)
        if entry.kind == "warning":
            return text_pieces(f"! {entry.text}", palette.caution)
        return text_pieces(entry.text, palette.muted)


def _with_todo_signs(text: str) -> str:
    """Return a todo list with a sign in place of the box that starts each line."""
    text = f"\n{text}"
    for box, sign in _TODO_SIGNS.items():
        text = text.replace(f"\n{box} ", f"\n{sign} ")
    return text.removeprefix("\n")

"""A tool call as pieces: its row and, when it is unfolded, its edits, arguments and result."""

from rich.segment import Segment

from grokview.render.diffs.calls import call_pieces, call_stat
from grokview.render.labels import is_finished_edit, tool_mark, tool_outcome, tool_title
from grokview.render.lines import Gutter, Piece
from grokview.render.palette import Palette
from grokview.render.pieces import (
    INDENT,
    file_pieces,
    fold_mark,
    heading,
    inset,
    output_pieces,
    text_pieces,
)
from grokview.render.safe import safe_line, safe_output
from grokview.render.stats import diffstat
from grokview.store.model.entries import ToolCall

_UNDER_TITLE = [Segment("    ")]
_LAST_WORDS_WITHIN = 1000  # characters from the output's end


def tool_pieces(call: ToolCall, is_open: bool, palette: Palette, side_by_side: bool) -> list[Piece]:
    row = _row(call, is_open, palette)
    if not is_open:
        return [row, *inset(_last_words(call, palette), _UNDER_TITLE)]
    if call.command:
        row = row._replace(text="")  # a match counts once, in the whole command below
    return [
        row,
        *inset(call_pieces(call.diffs, palette, side_by_side), INDENT),
        *inset(_input_and_output(call, palette), _UNDER_TITLE),
    ]


def _row(call: ToolCall, is_open: bool, palette: Palette) -> Piece:
    mark = tool_mark(call)
    tone = {"✓": palette.good, "✗": palette.bad, "·": palette.muted}.get(mark, palette.caution)
    verb, _, subject = safe_line(tool_title(call)).partition(" ")
    left = [
        fold_mark(is_open, palette),
        Segment(Gutter(f"{mark} "), tone),
        Segment(verb, palette.bold),
        Segment(f" {subject}", palette.colour("orange") if call.diffs else None),
    ]
    if is_finished_edit(call):
        stat = call_stat(call.diffs)
        return heading(left, diffstat(stat.added, stat.removed, palette))
    return heading(left, [Segment(tool_outcome(call), palette.muted if mark == "✓" else tone)])


def _last_words(call: ToolCall, palette: Palette) -> list[Piece]:
    """Return the last line of a failed call's output, which is where most programs say why."""
    if tool_mark(call) != "✗" or call.was_refused:
        return []
    _, _, line = safe_output(call.output[-_LAST_WORDS_WITHIN:]).strip().rpartition("\n")
    return [heading([Segment(safe_line(line), palette.muted)])] if line else []


def _input_and_output(call: ToolCall, palette: Palette) -> list[Piece]:
    pieces = []
    if call.command:
        pieces += text_pieces(f"$ {call.command}", palette.muted)
    pieces += text_pieces(call.arguments_text(), palette.muted)
    if call.is_told_by_diffs:
        return pieces
    if is_finished_edit(call):  # its result is a receipt, which should not outshine the diffs
        return pieces + text_pieces(call.output, palette.muted)
    file = call.output_file()
    output = file_pieces(file, palette) if file else output_pieces(call.output, palette)
    return pieces + (output or text_pieces("(no output)", palette.muted))

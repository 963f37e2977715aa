"""The picker's header, and what it says when it has no rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, indented, spread, wrap_text
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line
from grokview.screens.base import Context
from grokview.screens.keymap import Action
from grokview.screens.picker.listing import Listing

if TYPE_CHECKING:
    from grokview.screens.picker.search import PickerSearch

_MARGIN = "  "


def header_line(
    context: Context,
    listing: Listing,
    search: PickerSearch | None,
    marked: int,
    palette: Palette,
    width: int,
) -> Line:
    if search and search.text:
        scope = "searching all projects"
        total = search.status()
    elif listing.everywhere:
        scope = "all projects"
        total = _total(listing)
    else:
        scope = safe_line(phrases.short_path(context.store.project.root))
        total = _total(listing)
    left = [Segment(" grokview ", palette.accent + palette.bold), Segment(f" {scope}")]
    right = [Segment(f"{marked} marked  ", palette.caution)] if marked else []
    return spread(left, [*right, Segment(f"{total} ", palette.muted)], width)


def _total(listing: Listing) -> str:
    if not listing.is_complete:
        return "reading…"
    sessions = [session for session in listing.sessions if not session.is_subagent]
    return phrases.count(len(sessions), "session")


def no_rows_lines(
    context: Context, listing: Listing, search: PickerSearch | None, palette: Palette, width: int
) -> list[Line]:
    if search and search.text:
        text = search.why_nothing()
    elif listing.everywhere:
        text = (
            f"No sessions in {context.store.sessions_folder}.\n\nRun grok, and its session "
            "appears here. If its home is elsewhere, set GROK_HOME or give --home DIR.\n\n"
            "To look around first: grokview --demo"
        )
    else:
        key = context.keymap.name(Action.SCOPE)
        text = f"No sessions for {context.store.project.root}.\n\nPress {key} for all projects."
    lines = wrap_text(safe(text), width - 2 * len(_MARGIN), palette.muted)
    return [[], *indented(lines, [Segment(_MARGIN)])]

"""The title of the picker's list, and what it says when it has no rows."""

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.bounds import hidden_sentence
from grokview.render.lines import Line, indented, wrap_text
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line
from grokview.screens.base import Context
from grokview.screens.keymap import Action
from grokview.screens.picker.listing import Listing
from grokview.screens.picker.rows import PickerRows

_MARGIN = "  "
_ORDERS = {"cost": "by cost", "size": "by size on disk"}


def list_title(rows: PickerRows, week: str, palette: Palette) -> Line:
    search = rows.search
    if search and search.searched_instead:
        instead = f"searched for “{safe_line(search.searched_instead)}” instead"
        return [Segment(instead, palette.caution + palette.bold), Segment(f" · {search.status()}")]
    if search and search.text:
        return [Segment(f"searching all projects · {search.status()}")]
    listing = rows.listing
    parts = [
        "all projects" if listing.everywhere else safe_line(rows.project_name),
        _total(listing),
    ]
    if rows.arrangement.order != "activity":
        parts.append(_ORDERS[rows.arrangement.order])
    if week:
        parts.append(week)
    return [Segment(" · ".join(parts))]


def _total(listing: Listing) -> str:
    if not listing.is_complete:
        return "reading…"
    return phrases.count(listing.session_count, "session")


def no_rows_lines(context: Context, rows: PickerRows, palette: Palette, width: int) -> list[Line]:
    if rows.search and rows.search.text:
        text = rows.search.why_nothing()
    elif not rows.listing.has_foreign:
        text = "Reading…"
    elif hidden_by := rows.listing.catalog.hidden_by:
        text = hidden_sentence(hidden_by)
    elif rows.listing.everywhere:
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

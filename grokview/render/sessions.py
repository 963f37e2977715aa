"""A session as a row of the picker."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rich.segment import Segment
from rich.style import Style

from grokview.render import phrases
from grokview.render.lines import Line, fit, marked, width_of
from grokview.render.palette import Hue, Palette
from grokview.render.safe import safe, safe_line
from grokview.render.session_columns import Cells, Layout
from grokview.render.session_rows import Heading, SessionRow
from grokview.render.stats import diffstat
from grokview.render.status import status_clock, status_subject, status_word
from grokview.store.model.session import Session, SourceName
from grokview.store.model.source import Counts

if TYPE_CHECKING:
    from grokview.store.model.diffs import Diffstat
    from grokview.store.model.search import Hit
    from grokview.store.model.status import Status, StatusKind

_BADGE_HUES: dict[SourceName, Hue] = {
    "claude": "orange",
    "codex": "teal",
    "cursor": "purple",
    "remote": "pink",
}
_STATUS_SIGNS: dict[StatusKind, str] = {"working": "●", "waiting": "◆", "idle": "○"}
_LONGEST_STATUS_WORD = len("needs you")
_LEAST_BESIDE_A_STATUS = 20  # cells of the title
_ROOMY_STATUS = 28  # cells, with which the other columns stay in line
_WIDE_STATUS = 32  # cells, for which a title is cut


class Known(NamedTuple):
    """What is known of a session by now, beside its summary."""

    age: str
    project: str = ""  # its name, if several projects are listed
    counts: Counts | None = None
    diffstat: Diffstat | None = None
    size: float | None = None  # on disk, if the list is sorted by it
    own_prompt: str | None = None  # a fork's first
    status: Status | None = None  # if it is running
    now: int = 0  # for the clock of that
    folds_a_need: bool = False  # one that is folded away under it waits for the user
    is_pinned: bool = False


def heading_line(heading: Heading, palette: Palette, width: int) -> Line:
    rule = "┄" * max(0, width - len(heading.text) - 1)
    return [Segment(heading.text, palette.muted + palette.bold), Segment(f" {rule}", palette.faint)]


def cells_of(row: SessionRow, known: Known, palette: Palette) -> Cells:
    if row.is_group:
        return {}
    cells: Cells = {
        "project": [Segment(safe_line(known.project), palette.colour("teal"))],
        "branch": branch_name(row.session, palette),
        "age": [Segment(known.age, palette.muted)],
    }
    if counts := known.counts:
        cells["prompts"] = [Segment(phrases.count(counts.prompts, "prompt"), palette.muted)]
        cost = phrases.cost(counts.cost, counts.cost_is_partial, "$?")
        cells["cost"] = [Segment(cost, palette.muted)]
    if known.size is not None:
        cells["size"] = [Segment(phrases.size(known.size))]
    if known.diffstat and known.diffstat.files:
        cells["diffstat"] = diffstat(known.diffstat.added, known.diffstat.removed, palette)
    return cells


def branch_name(session: Session, palette: Palette) -> Line:
    """Only an unusual branch is coloured, so that it catches the eye."""
    is_usual = session.branch in ("main", "master")
    return [
        Segment(safe_line(session.branch), palette.muted if is_usual else palette.colour("purple"))
    ]


def session_lines(
    row: SessionRow, known: Known, cells: Cells, layout: Layout, palette: Palette, width: int
) -> list[Line]:
    """Return the row's line, and a second one if it is a search hit."""
    twig = Segment(row.twig, palette.faint)
    if row.is_group:
        text = f"{'▾' if row.is_open else '▸'} {phrases.count(row.children, 'subagent')}"
        return [[Segment("  "), twig, Segment(text, palette.muted), *_folded_need(known, palette)]]
    left = [*_signs(known, palette), twig, *_badge(row, known.counts, palette)]
    left += _title(row, known, palette)
    notes: Line = []  # after the title, which is cut to make room for them
    if not row.is_open:
        notes.append(Segment(f" ▸ {len(row.folded_ids)} more", palette.muted))
        notes += _folded_need(known, palette)
    if known.status and known.status.kind != "idle":
        right = _busy_columns(known, cells, layout, palette, width)
    else:
        right = layout.line(cells)
        if known.status:
            notes.append(Segment(f"  {status_word(known.status)}", palette.muted))
    room = width - width_of(right)
    title = fit(left, min(width_of(left), room - width_of(notes)))
    lines = [[*fit([*title, *notes], room), *right]]
    if row.hit:
        lines.append(_hit_line(row.hit, palette))
    return lines


def _busy_columns(known: Known, cells: Cells, layout: Layout, palette: Palette, width: int) -> Line:
    """Return the columns, with the status in place of the least urgent."""
    before = layout.line(cells, ["project"])
    after = layout.line(cells, [layout.kept, "diffstat", "age"])
    free = width - width_of(before) - width_of(after)
    usual = layout.width() - width_of(before) - width_of(after)
    # The same in every row, so that the statuses line up and stay put while their words change.
    span = usual
    if usual < _ROOMY_STATUS:
        span = max(usual, free // 2, min(_WIDE_STATUS, free - _LEAST_BESIDE_A_STATUS))
    return [*before, *fit([Segment("  "), *status_line(known, palette, span - 2)], span), *after]


def status_line(known: Known, palette: Palette, width: int) -> Line:
    """Return such as "working  pytest -q 0:42". Only its middle is cut to fit."""
    status = known.status
    if status is None:
        return []
    word = Segment(status_word(status), _status_style(status, palette))
    if status.kind == "idle":
        return [word]
    word = word._replace(text=word.text.ljust(_LONGEST_STATUS_WORD))
    subject = [Segment(f"  {safe_line(status_subject(status))}".rstrip())]
    clock = Segment(f" {status_clock(status, known.now)}".rstrip(), palette.muted)
    room = width - width_of([word, clock])
    return [word, *fit(subject, min(room, width_of(subject))), clock]


def _status_style(status: Status, palette: Palette) -> Style:
    if status.kind == "waiting":
        return palette.caution + palette.bold
    return palette.good if status.kind == "working" else palette.muted


def _folded_need(known: Known, palette: Palette) -> Line:
    return [Segment(" ◆ needs you", palette.caution + palette.bold)] if known.folds_a_need else []


def _signs(known: Known, palette: Palette) -> Line:
    signs = []
    if status := known.status:
        signs.append(Segment(f"{_STATUS_SIGNS[status.kind]} ", _status_style(status, palette)))
    if known.is_pinned:
        signs.append(Segment("★ ", palette.caution))
    return signs or [Segment("  ")]


def _badge(row: SessionRow, counts: Counts | None, palette: Palette) -> Line:
    """Return what precedes the title: the session's source, and how it came from its parent."""
    session = row.session
    hue = _BADGE_HUES.get(session.source)
    if hue is None:
        return _kind(row, counts, palette)
    style = palette.colour(hue) + palette.tint(hue)
    return [Segment(f" {session.source} ", style), Segment(" "), *_kind(row, counts, palette)]


def _kind(row: SessionRow, counts: Counts | None, palette: Palette) -> Line:
    session = row.session
    if session.is_subagent:
        # Under its parent, the group's row says so already.
        return [] if row.twig else [Segment("subagent ", palette.accent)]
    if session.parent_id:
        return [Segment(f"{fork_point(session, counts)}: ", palette.accent)]
    if session.is_headless:
        return [Segment("headless ", palette.muted)]
    return []


def fork_point(fork: Session, counts: Counts | None) -> str:
    """Return such as "fork at #3", or only "fork" until it has been counted."""
    kind = "worktree" if fork.kind == "worktree" else "fork"
    shared = counts.inherited_prompts if counts else None
    return kind if shared is None else f"{kind} at #{shared}"


def _title(row: SessionRow, known: Known, palette: Palette) -> Line:
    """A fork's title is a copy of its parent's, so under that it shows its own first prompt."""
    session = row.session
    title = [Segment(safe_line(session.title))]
    if row.hit and row.hit.field == "title" and "…" not in row.hit.snippet:
        title = _snippet(row.hit, palette)  # the whole title, with its matches marked
    if not session.parent_id or session.is_subagent:
        return title
    # Other tools give a fork a title of its own, and not all record who chose it.
    may_be_own = session.title_is_manual or session.source in _BADGE_HUES
    was_renamed = may_be_own and session.title != row.parent_title
    own = (
        "no prompt of its own yet" if known.own_prompt == "" else safe_line(known.own_prompt or "")
    )
    if row.twig and not was_renamed:
        return [Segment(own, None if known.own_prompt else palette.muted + palette.italic)]
    return [*title, Segment(f" · {own}", palette.muted)] if own else title


def _snippet(hit: Hit, palette: Palette) -> Line:
    line = marked([Segment(hit.snippet)], hit.highlights, palette.match)
    return [Segment(safe(text), style) for text, style, _ in line]


def _hit_line(hit: Hit, palette: Palette) -> Line:
    if hit.field == "title":
        return [Segment(f"    {safe_line(phrases.short_path(hit.session.cwd))}", palette.muted)]
    number = "" if hit.prompt_index is None else f"#{hit.prompt_index} "
    return [
        Segment(f"    {number}{hit.field} ", palette.muted),
        Segment("abandoned " if hit.abandoned else "", palette.colour("orange")),
        *_snippet(hit, palette),
    ]

"""A session as a row of the picker, and the preview beside it."""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING, NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, fit, marked, spread, wrap_text
from grokview.render.palette import Hue, Palette
from grokview.render.safe import safe, safe_line
from grokview.store.model.families import Family
from grokview.store.model.session import Session, SourceName
from grokview.store.model.source import Counts, Traits

if TYPE_CHECKING:
    from grokview.store.model.details import Exchange
    from grokview.store.model.search import Hit

_BADGE_HUES: dict[SourceName, Hue] = {
    "claude": "orange",
    "codex": "teal",
    "cursor": "purple",
    "remote": "pink",
}
_DEEPEST_INDENT = 12  # in cells, two for each level
_STEM_BELOW = {"": "", "├ ": "│ ", "└ ": "  "}  # what continues under each kind of twig
_WIDE_LIST = 90  # in cells
_SHORT_PREVIEW = 8  # in lines; one so short has no title and no blank lines
_MOST_EXCHANGE_LINES = 9
_MOST_PROMPT_LINES = 2
_LONGEST_PROMPT = 300  # in characters


class RowKey(NamedTuple):
    """Names a row, even after the list has been built again."""

    path: str
    session_id: str
    is_group: bool


class SessionRow(NamedTuple):
    session: Session
    twig: str = ""  # the lines that tie it to its parent
    is_group: bool = False  # the row stands for the session's subagents
    children: int = 0
    is_open: bool = True
    hit: Hit | None = None

    @property
    def key(self) -> RowKey:
        return RowKey(self.session.path, self.session.id, self.is_group)


def family_rows(roots: list[Family], toggled: Container[RowKey]) -> list[SessionRow]:
    """Return the rows of the tree of sessions, from top to bottom.

    Forks start unfolded and subagents folded. `toggled` has the `RowKey` of each that is not.
    """
    rows = []
    # A stack, since a chain of forks can be deeper than Python's limit on recursion.
    waiting = [(family, False, "", "") for family in reversed(roots)]
    while waiting:
        family, is_group, stem, twig = waiting.pop()
        session = family.session
        is_open = not is_group
        if toggled and RowKey(session.path, session.id, is_group) in toggled:
            is_open = not is_open
        children = _children(family, is_group)
        rows.append(
            SessionRow(
                session, stem + twig, is_group=is_group, children=len(children), is_open=is_open
            )
        )
        if is_open and children:
            child_stem = (stem + _STEM_BELOW[twig])[-_DEEPEST_INDENT:]
            child_twig = "└ "
            for child, child_is_group in reversed(children):
                waiting.append((child, child_is_group, child_stem, child_twig))
                child_twig = "├ "
    return rows


def _children(family: Family, is_group: bool) -> list[tuple[Family, bool]]:
    """Return what is listed under a row, each with whether it is a group of subagents."""
    if is_group:
        return [(subagent, False) for subagent in family.subagents]
    children = [(fork, False) for fork in family.forks]
    if family.subagents:
        children.append((family, True))
    return children


def session_lines(
    row: SessionRow, counts: Counts | None, running: bool, palette: Palette, width: int
) -> list[Line]:
    """Return the row's line, and a second one if it is a search hit."""
    left = [
        Segment("● " if running and not row.is_group else "  ", palette.good),
        Segment(row.twig, palette.faint),
    ]
    if row.is_group:
        text = f"{'▾' if row.is_open else '▸'} {phrases.count(row.children, 'subagent')}"
        return [[*left, Segment(text, palette.muted)]]
    left += _badge(row, counts, palette)
    left += _title(row, palette)
    left.append(Segment("" if row.is_open else " ▸ more", palette.muted))
    lines = [spread(left, _columns(row.session, counts, palette, width), width)]
    if row.hit:
        lines.append(_hit_line(row.hit, palette))
    return lines


def _badge(row: SessionRow, counts: Counts | None, palette: Palette) -> Line:
    """Return what precedes the title: the session's source, or how it came from its parent."""
    session = row.session
    hue = _BADGE_HUES.get(session.source)
    if hue:
        style = palette.colour(hue) + palette.tint(hue)
        return [Segment(f" {session.source} ", style), Segment(" ")]
    if session.is_subagent:
        # Under its parent, the group's row says so already.
        return [] if row.twig else [Segment("subagent ", palette.accent)]
    if session.is_headless:
        return [Segment("headless ", palette.muted)]
    if session.parent_id:
        kind = "worktree" if session.kind == "worktree" else "fork"
        shared = counts.inherited_prompts if counts else None
        return [Segment(f"{kind} " if shared is None else f"{kind} at #{shared}: ", palette.accent)]
    return []


def _title(row: SessionRow, palette: Palette) -> Line:
    hit = row.hit
    if hit and hit.field == "title" and "…" not in hit.snippet:
        return _snippet(hit, palette)  # the whole title, with its matches marked
    return [Segment(safe_line(row.session.title))]


def _columns(session: Session, counts: Counts | None, palette: Palette, width: int) -> Line:
    project = Segment(safe_line(phrases.project_name(session.cwd)), palette.colour("teal"))
    project_width = 14 if width > _WIDE_LIST else 9
    prompts = phrases.count(counts.prompts, "prompt") if counts else ""
    cost = phrases.cost(counts.cost, counts.cost_is_partial, "$?") if counts else ""
    age = phrases.age(session.updated_at) if session.updated_at else ""
    figures = Segment(f" {prompts:>11} {cost:>7} {age:>4}", palette.muted)
    return [*fit([project], project_width), figures]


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


def preview_lines(
    session: Session,
    traits: Traits,
    exchanges: list[Exchange],
    continue_key: str,
    palette: Palette,
    width: int,
    height: int,
) -> list[Line]:
    """Return the session's facts, and as many of its last exchanges as fit."""
    is_tall = height > _SHORT_PREVIEW
    lines = []
    if is_tall:
        lines.append([Segment(safe_line(session.title), palette.bold)])
    facts = [phrases.short_path(session.cwd), session.model, session.branch]
    lines.append([Segment(safe_line(" · ".join(fact for fact in facts if fact)), palette.muted)])
    if session.problem:
        lines += wrap_text(f"! {session.problem}", width, palette.caution)
    if not traits.can("read"):
        where = "on xAI's servers" if traits.is_remote else f"in {session.source}'s own store"
        note = f"This conversation is {where}. Press {continue_key} to go on with it."
        return [*lines, [], *wrap_text(note, width, palette.muted)]
    room = height - len(lines)
    gap: list[Line] = [[]] if is_tall else []
    most = max(_MOST_PROMPT_LINES, min(_MOST_EXCHANGE_LINES, room - len(gap)))
    shown: list[Line] = []
    for exchange in reversed(exchanges):
        earlier = gap + _exchange_lines(exchange, palette, width, most)
        if shown and len(earlier) + len(shown) > room:
            break
        shown = earlier + shown
    return lines + shown


def _exchange_lines(exchange: Exchange, palette: Palette, width: int, most: int) -> list[Line]:
    """Return the start of a prompt and of its reply, in at most `most` lines."""
    style = palette.reason(exchange.reason) if exchange.reason else palette.accent + palette.bold
    prompt = safe_line(f"{exchange.label} {exchange.prompt}", _LONGEST_PROMPT)
    lines = wrap_text(prompt, width, style)[:_MOST_PROMPT_LINES]
    if exchange.reply:
        from grokview.render.markdown import markdown_pieces

        first_piece = markdown_pieces(exchange.reply, palette)[0]
        lines += [line for line in first_piece.draw(width) if line]
    if len(lines) > most:
        return [*lines[: most - 1], [Segment("…", palette.muted)]]
    return lines

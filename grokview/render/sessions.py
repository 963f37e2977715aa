"""A session as a row of the picker, and the preview beside it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, fit, marked, spread, wrap_text
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line
from grokview.store.model.families import Family
from grokview.store.model.session import Session
from grokview.store.model.source import Counts, Traits

if TYPE_CHECKING:
    from grokview.store.model.details import Exchange
    from grokview.store.model.search import Hit

_BADGES = {"claude": "orange", "codex": "teal", "cursor": "purple", "remote": "pink"}
_DEEPEST_INDENT = 6


class SessionRow(NamedTuple):
    session: Session
    twig: str = ""  # the lines that tie it to its parent
    is_group: bool = False  # the row stands for the session's subagents
    children: int = 0
    is_open: bool = True
    hit: Hit | None = None

    @property
    def key(self) -> tuple[str, str, bool]:
        return self.session.path, self.session.id, self.is_group


def family_rows(roots: list[Family], toggled: set[tuple[str, str, bool]]) -> list[SessionRow]:
    """Forks start unfolded and subagents folded; `toggled` has the rows that are otherwise."""
    rows = []
    waiting = [(family, False, "", "") for family in reversed(roots)]
    while waiting:
        family, is_group, stem, twig = waiting.pop()
        session = family.session
        is_open = is_group == ((session.path, session.id, is_group) in toggled)
        children = [(child, False) for child in (family.subagents if is_group else family.forks)]
        children += [(family, True)] * bool(family.subagents and not is_group)
        rows.append(SessionRow(session, stem + twig, is_group, len(children), is_open))
        stem = (stem + {"├ ": "│ ", "└ ": "  "}.get(twig, ""))[-2 * _DEEPEST_INDENT :]
        for number, child in enumerate(reversed(children) if is_open else ()):
            waiting.append((*child, stem, "├ " if number else "└ "))
    return rows


def session_lines(
    row: SessionRow, counts: Counts | None, running: bool, palette: Palette, width: int
) -> list[Line]:
    session = row.session
    left = [Segment("● " if running and not row.is_group else "  ", palette.good)]
    left.append(Segment(row.twig, palette.faint))
    if row.is_group:
        text = f"{'▾' if row.is_open else '▸'} {phrases.count(row.children, 'subagent')}"
        return [[*left, Segment(text, palette.muted)]]
    if session.source in _BADGES:
        hue = _BADGES[session.source]
        left += [
            Segment(f" {session.source} ", palette.colour(hue) + palette.tint(hue)),
            Segment(" "),
        ]
    elif session.parent_id or session.is_subagent:
        kind = (
            "subagent"
            if session.is_subagent
            else "worktree"
            if session.kind == "worktree"
            else "fork"
        )
        left.append(Segment("" if session.is_subagent and row.twig else f"{kind} ", palette.accent))
    title = [Segment(safe_line(session.title))]
    if row.hit and row.hit.field == "title":
        title = _snippet(row.hit, palette) if "…" not in row.hit.snippet else title
    left += [*title, Segment("" if row.is_open else " ▸ more", palette.muted)]
    lines = [spread(left, _columns(session, counts, palette, width), width)]
    return [*lines, _hit_line(row.hit, palette)] if row.hit else lines


def _columns(session: Session, counts: Counts | None, palette: Palette, width: int) -> Line:
    project = safe_line(phrases.project_name(session.cwd))
    prompts = phrases.count(counts.prompts, "prompt") if counts else ""
    cost = phrases.cost(counts.cost, counts.cost_is_partial, "$?") if counts else ""
    age = phrases.age(session.updated_at) if session.updated_at else ""
    figures = Segment(f" {prompts:>11} {cost:>7} {age:>4}", palette.muted)
    return [*fit([Segment(project, palette.colour("teal"))], 14 if width > 90 else 9), figures]


def _snippet(hit: Hit, palette: Palette) -> Line:
    line = marked([Segment(hit.snippet)], hit.highlights, palette.match)
    return [Segment(safe(text), style) for text, style, _ in line]


def _hit_line(hit: Hit, palette: Palette) -> Line:
    if hit.field == "title":
        return [Segment(f"    {safe_line(phrases.short_path(hit.session.cwd))}", palette.muted)]
    number = "" if hit.prompt_index is None else f"#{hit.prompt_index} "
    return [
        Segment(f"    {number}{hit.field} ", palette.muted),
        Segment("abandoned " * hit.abandoned, palette.colour("orange")),
        *_snippet(hit, palette),
    ]


def preview_lines(
    session: Session,
    traits: Traits,
    exchanges: list[Exchange],
    palette: Palette,
    width: int,
    height: int,
) -> list[Line]:
    facts = [phrases.short_path(session.cwd), session.model, session.branch]
    lines = [[Segment(safe_line(session.title), palette.bold)]] * (height > 8)
    lines += [[Segment(safe_line(" · ".join(filter(None, facts))), palette.muted)]]
    if session.problem:
        lines += wrap_text(f"! {session.problem}", width, palette.caution)
    if not traits.can("read"):
        where = "on xAI's servers" if traits.is_remote else f"in {session.source}'s own store"
        note = f"This conversation is {where}. Press c to go on with it."
        return [*lines, [], *wrap_text(note, width, palette.muted)]
    turns: list[Line] = []
    room = height - len(lines)
    for exchange in reversed(exchanges):
        turn = _exchange_lines(exchange, palette, width, most=max(2, min(9, room - (height > 8))))
        turn = [[], *turn] if height > 8 else turn
        if turns and len(turns) + len(turn) > room:
            break
        turns = turn + turns
    return lines + turns


def _exchange_lines(exchange: Exchange, palette: Palette, width: int, most: int) -> list[Line]:
    style = palette.reason(exchange.reason) if exchange.reason else palette.accent + palette.bold
    prompt = wrap_text(safe_line(f"{exchange.label} {exchange.prompt}", 300), width, style)[:2]
    reply: list[Line] = []
    if exchange.reply:
        from grokview.render.markdown import markdown_pieces

        reply = [line for line in markdown_pieces(exchange.reply, palette)[0].draw(width) if line]
    lines = prompt + reply
    return lines if len(lines) <= most else [*lines[: most - 1], [Segment("…", palette.muted)]]

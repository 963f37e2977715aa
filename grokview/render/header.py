"""The line above a timeline: the session's title, what it is doing, its context and its cost."""

from typing import NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, fit, spread, width_of
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.render.status import status_clock, status_subject, status_word
from grokview.store.model.conversation import Conversation
from grokview.store.model.session import Session
from grokview.store.model.status import Status
from grokview.store.model.usage import Usage

_TITLE_CELLS = 20  # that a status leaves to the title
_LONGEST_SUBJECT = 48  # cells
_SHORTEST_SUBJECT = 6
_WIDTH_FOR_ALL = 100  # with less, a busy session's status takes the place of its context


class Figures(NamedTuple):
    usage: Usage | None  # None until the whole log has been read
    status: Status | None  # None if it is not running
    now: float


def header_line(conversation: Conversation, figures: Figures, palette: Palette, width: int) -> Line:
    session = conversation.session
    places = [phrases.short_path(session.cwd), session.model]
    left = [
        Segment(f" {_kind_prefix(session)}", palette.accent),
        Segment(safe_line(session.title), palette.bold),
        Segment(f" · {safe_line(' · '.join(filter(None, places)))}", palette.muted),
    ]
    usage, status, now = figures
    facts = []
    is_crowded = status and status.kind != "idle" and width < _WIDTH_FOR_ALL
    if conversation.context_tokens and not is_crowded:
        facts.append(f"{phrases.tokens(conversation.context_tokens)} context")
    if usage:
        facts.append(phrases.cost(usage.cost, usage.cost_is_partial, "cost unknown"))
    right = [Segment(f" {' · '.join(facts)} ", palette.muted)]
    if status:
        room = width - _TITLE_CELLS - width_of(right)
        right = [*_status_line(status, now, palette, room), *right]
    return spread(left, right, width)


def _kind_prefix(session: Session) -> str:
    if session.is_subagent:
        return "subagent "
    return "fork " if session.parent_id else ""


def _status_line(status: Status, now: float, palette: Palette, room: int) -> Line:
    if status.kind == "idle":
        return [Segment(f"● {status_word(status)} ", palette.muted)]
    is_waiting = status.kind == "waiting"
    mark = "◆" if is_waiting else "●"
    tone = palette.caution if is_waiting else palette.good
    word = [Segment(f"{mark} {status_word(status)} ", tone + palette.bold)]
    clock = [Segment(f" {status_clock(status, now)} ", tone)]
    subject = [Segment(f" {safe_line(status_subject(status))}")]
    room = min(_LONGEST_SUBJECT, room - width_of(word + clock))
    if room < _SHORTEST_SUBJECT:
        return word + clock
    return word + fit(subject, min(room, width_of(subject))) + clock

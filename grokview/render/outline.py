"""What frames a timeline: its header, and the list of prompts beside it."""

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.labels import compaction_label
from grokview.render.lines import Line, spread
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.store.model.conversation import Branch, Conversation, Turn
from grokview.store.model.entries import Compaction
from grokview.store.model.reasons import UNTAGGED
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage


def header_line(
    conversation: Conversation,
    usage: Usage | None,
    following: bool,
    follow_key: str,
    palette: Palette,
    width: int,
) -> Line:
    session = conversation.session
    facts = [phrases.short_path(session.cwd), session.model]
    left = [
        Segment(f" {_kind_prefix(session)}", palette.accent),
        Segment(safe_line(session.title), palette.bold),
        Segment(f" · {safe_line(' · '.join(fact for fact in facts if fact))}", palette.muted),
    ]
    figures = []
    context_tokens = conversation.context_tokens
    if context_tokens:
        figures.append(f"{phrases.tokens(context_tokens)} context")
    if usage:
        figures.append(phrases.cost(usage.cost, usage.cost_is_partial, "cost unknown"))
    live = ""
    if conversation.is_running:
        live = " ● live " if following else f" ● live, {follow_key} follows "
    right = [Segment(live, palette.good), Segment(f" {' · '.join(figures)} ", palette.muted)]
    return spread(left, right, width)


def _kind_prefix(session: Session) -> str:
    if session.is_subagent:
        return "subagent "
    return "fork " if session.parent_id else ""


def outline_line(subject: Turn | Branch | Compaction, palette: Palette, width: int) -> Line:
    if isinstance(subject, Branch):
        return [Segment(f"┆ abandoned ({len(subject.turns)})", palette.colour("orange"))]
    if isinstance(subject, Compaction):
        label = f"─ {compaction_label(subject)}"
        if len(label) > width:
            label = "─ compacted"
        return [Segment(label, palette.reason("compaction_meta"))]
    return _turn_line(subject, palette, width)


def prompt_label(preview: str, reason: str | None, palette: Palette) -> Segment:
    """Return a prompt's first words or, if nobody typed it, why it was sent."""
    if reason:
        name = "wake-up" if reason == UNTAGGED else reason
        return Segment(safe_line(name), palette.reason(reason))
    return Segment(safe_line(preview) or "[image]")


def _turn_line(turn: Turn, palette: Palette, width: int) -> Line:
    text = prompt_label(turn.preview, turn.reason, palette)
    right = []
    if turn.was_interrupted:
        right.append(Segment("✕", palette.bad))
    elif turn.edit_count:
        right.append(Segment(f"+{turn.edit_count}", palette.good))
    return spread([Segment(f"#{turn.prompt_index} ", palette.accent), text], right, width)

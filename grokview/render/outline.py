"""What frames a timeline: its header, and the list of prompts beside it."""

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.labels import compaction_label
from grokview.render.lines import Line, spread
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.store.catalog.usage import Usage
from grokview.store.chat.reasons import UNTAGGED
from grokview.store.log.spans import Branch, Checkpoint, Span
from grokview.store.timeline.conversation import Conversation


def header_line(
    conversation: Conversation, usage: Usage | None, following: bool, palette: Palette, width: int
) -> Line:
    session, context = conversation.session, conversation.context_tokens
    kind = "subagent " if session.is_subagent else "fork " if session.parent_id else ""
    facts = safe_line(" · ".join(filter(None, [phrases.short_path(session.cwd), session.model])))
    left = [
        Segment(f" {kind}", palette.accent),
        Segment(safe_line(session.title), palette.bold),
        Segment(f" · {facts}", palette.muted),
    ]
    figures = [f"{phrases.tokens(context)} context"] if context else []
    figures += [phrases.cost(usage.cost, usage.cost_is_partial, "cost unknown")] if usage else []
    live = (" ● live " if following else " ● live, G follows ") * conversation.running
    right = [Segment(live, palette.good), Segment(f" {' · '.join(figures)} ", palette.muted)]
    return spread(left, right, width)


def outline_line(
    mark: Span | Branch | Checkpoint, reason: str | None, palette: Palette, width: int
) -> Line:
    if isinstance(mark, Branch):
        return [Segment(f"┆ abandoned ({len(mark.spans)})", palette.colour("orange"))]
    if isinstance(mark, Checkpoint):
        label = compaction_label(mark.tokens_before, mark.tokens_after)
        label = label if len(label) + 2 <= width else "compacted"
        return [Segment(f"─ {label}", palette.reason("compaction_meta"))]
    reason = reason or (None if mark.typed else UNTAGGED)
    text = Segment(safe_line(mark.preview) or "[image]")
    if reason:
        text = Segment(
            safe_line("wake-up" if reason == UNTAGGED else reason), palette.reason(reason)
        )
    right = [Segment(f"+{mark.edits}" if mark.edits else "", palette.good)]
    if mark.stop_reason not in (None, "end_turn", "unknown"):
        right = [Segment("✕", palette.bad)]
    return spread([Segment(f"#{mark.turn} ", palette.accent), text], right, width)

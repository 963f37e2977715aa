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
from grokview.store.model.usage import Usage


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
    live = (" ● live " if following else " ● live, G follows ") * conversation.is_running
    right = [Segment(live, palette.good), Segment(f" {' · '.join(figures)} ", palette.muted)]
    return spread(left, right, width)


def outline_line(mark: Turn | Branch | Compaction, palette: Palette, width: int) -> Line:
    if isinstance(mark, Branch):
        return [Segment(f"┆ abandoned ({len(mark.turns)})", palette.colour("orange"))]
    if isinstance(mark, Compaction):
        label = compaction_label(mark)
        label = label if len(label) + 2 <= width else "compacted"
        return [Segment(f"─ {label}", palette.reason("compaction_meta"))]
    reason = mark.reason
    text = Segment(safe_line(mark.preview) or "[image]")
    if reason:
        text = Segment(
            safe_line("wake-up" if reason == UNTAGGED else reason), palette.reason(reason)
        )
    right = [Segment(f"+{mark.edit_count}" if mark.edit_count else "", palette.good)]
    if mark.was_interrupted:
        right = [Segment("✕", palette.bad)]
    return spread([Segment(f"#{mark.prompt_index} ", palette.accent), text], right, width)

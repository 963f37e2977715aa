"""The list of prompts beside a timeline."""

from rich.segment import Segment

from grokview.render.labels import compaction_label
from grokview.render.lines import Line, spread
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.store.chat.reasons import UNTAGGED
from grokview.store.log.spans import Branch, Checkpoint, Span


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

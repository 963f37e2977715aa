"""What frames a timeline: its title, and the list of prompts beside it."""

from typing import NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.labels import compaction_label
from grokview.render.lines import Line, fit, width_of
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.store.model.conversation import Branch, Turn
from grokview.store.model.diffs import Diffstat
from grokview.store.model.entries import Compaction
from grokview.store.model.families import ForkPoint
from grokview.store.model.reasons import UNTAGGED


class Parting(NamedTuple):
    """In a fork, the place where it left its parent."""

    shared_prompts: int


OutlineSubject = Branch | Compaction | ForkPoint | Parting  # all but a turn


def timeline_title(part: Turn | Branch | None, palette: Palette) -> Line:
    """Return the timeline's title. It names the cursor's turn, whose prompt may be out of view."""
    title = [Segment("Timeline")]
    if isinstance(part, Branch):
        title.append(Segment(f" · {part.entry.text}", palette.muted))
    elif part and part.is_prompt:
        state = "" if part.branch is None else "abandoned "
        words = prompt_label(part.preview, part.reason, palette).text
        title.append(Segment(f" · {state}#{part.prompt_index} {words}", palette.muted))
    return title


def outline_line(subject: OutlineSubject, palette: Palette, width: int) -> Line:
    if isinstance(subject, Branch):
        prompts = sum(turn.is_prompt for turn in subject.turns)
        return [Segment(f"┆ abandoned ({prompts or len(subject.turns)})", palette.colour("orange"))]
    if isinstance(subject, Compaction):
        label = f"─ {compaction_label(subject)}"
        if len(label) > width:
            label = "─ compacted"
        return [Segment(label, palette.reason("compaction_meta"))]
    if isinstance(subject, Parting):
        return [
            Segment(f"─ forked at #{subject.shared_prompts} ".ljust(width, "─"), palette.accent)
        ]
    return [
        Segment(f"└ fork at #{subject.shared_prompts}: ", palette.accent),
        Segment(safe_line(subject.fork.title), palette.muted),
    ]


def prompt_label(preview: str, reason: str | None, palette: Palette) -> Segment:
    """Return a prompt's first words or, if nobody typed it, why it was sent."""
    if reason == "direct_bash" and preview:
        return Segment(f"! {safe_line(preview)}", palette.reason(reason))
    if reason:
        name = "wake-up" if reason == UNTAGGED else reason
        return Segment(safe_line(name), palette.reason(reason))
    return Segment(safe_line(preview) or "[image]")


def turn_line(turn: Turn, stat: Diffstat | None, palette: Palette, width: int) -> Line:
    """Return a prompt's row. Its diffstat is None until it has been worked out."""
    left = [
        Segment(f"#{turn.prompt_index} ", palette.accent),
        prompt_label(turn.preview, turn.reason, palette),
    ]
    right = []
    if turn.was_interrupted:
        right.append(Segment(" ✕", palette.bad))
    if turn.last_command_failed:
        right.append(Segment(" ✗", palette.bad + palette.bold))
    if stat and (stat.added or stat.removed):
        right.append(Segment(f" +{phrases.tokens(stat.added)}", palette.good))
        right.append(Segment(f" -{phrases.tokens(stat.removed)}", palette.bad))
    elif stat and stat.files:
        right.append(Segment(f" {phrases.count(stat.files, 'file')}", palette.muted))
    return [*fit(left, width - width_of(right)), *right]

"""One of two sessions that are compared: what it was asked, said and cost since they parted."""

from functools import partial
from typing import Literal

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, Piece, wrap
from grokview.render.markdown import markdown_pieces
from grokview.render.outline import prompt_label
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, heading, text_pieces
from grokview.render.safe import safe_line
from grokview.render.stats import diffstat
from grokview.store.model.comparison import Attempt, Comparison, Prompt

Side = Literal["first", "second"]
SIDES: tuple[Side, ...] = ("first", "second")

_MOST_WRAPPED_PROMPTS = 2  # of more, each has one line
_MOST_LEADING_PROMPTS = 3  # more would push the last reply out of sight


def parting(comparison: Comparison) -> str:
    shared = comparison.shared_prompts
    if not shared:
        return "They share no prompt."
    return f"They share {phrases.count(shared, 'prompt')}, and parted at #{shared}."


def title_line(attempt: Attempt, side: Side, palette: Palette) -> Line:
    """Return the title, after the sign that this side's lines have in the diff."""
    sign = Segment("- ", palette.bad) if side == "first" else Segment("+ ", palette.good)
    kind = "fork " if attempt.session.parent_id and not attempt.session.is_subagent else ""
    return [sign, Segment(f"{side}: {kind}{safe_line(attempt.session.title)}")]


def figures_line(attempt: Attempt, palette: Palette) -> Line:
    if not attempt.prompts:
        return []
    usage = attempt.usage
    cost = phrases.cost(usage.cost, usage.cost_is_partial, "cost unknown")
    figures = Segment(f"{phrases.count(len(attempt.prompts), 'prompt')} · {cost} · ", palette.muted)
    return [figures, *diffstat(attempt.stat.added, attempt.stat.removed, palette)]


def attempt_pieces(attempt: Attempt, palette: Palette) -> list[Piece]:
    if not attempt.prompts:
        return text_pieces("No prompt since they parted.", palette.muted)
    lines = [_prompt_line(prompt, palette) for prompt in attempt.prompts]
    reply = _reply_pieces(attempt, palette)
    if len(lines) <= _MOST_WRAPPED_PROMPTS:
        return [Piece("", partial(wrap, line)) for line in lines] + reply
    prompts = [heading(line) for line in lines]
    if len(prompts) <= _MOST_LEADING_PROMPTS:
        return prompts + reply
    first, *rest = prompts
    more = text_pieces(f"and {len(rest):,} more, below the reply", palette.muted)
    return [first, *more, *reply, BLANK, *rest]


def _reply_pieces(attempt: Attempt, palette: Palette) -> list[Piece]:
    if not attempt.last_reply:
        return text_pieces("No reply.", palette.muted)
    return text_pieces("Last reply", palette.muted) + markdown_pieces(attempt.last_reply, palette)


def _prompt_line(prompt: Prompt, palette: Palette) -> Line:
    number = Segment(f"#{prompt.prompt_index} ", palette.accent)
    return [number, prompt_label(prompt.preview, prompt.reason, palette)]

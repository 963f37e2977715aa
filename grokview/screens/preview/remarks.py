"""What a preview says above its files: the prompts that go, the warnings and the commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Piece
from grokview.render.palette import Palette
from grokview.render.pieces import heading, text_pieces
from grokview.render.safe import safe_line

if TYPE_CHECKING:
    from grokview.store import RevertPlan, RewindPlan

_MOST_WARNINGS = 20
_ROWS_PER_WARNING = 10  # of the screen; with fewer, the prompts get one row
_FEWEST_PROMPTS = 3
_ROWS_PER_PROMPT = 6  # so that the prompts take a sixth of the screen


def rewind_remarks(plan: RewindPlan, palette: Palette, height: int | None) -> list[Piece]:
    """Return the remarks, shortened for a screen of that height; for None, in full."""
    pieces = text_pieces(plan.refusal or "", palette.bad + palette.bold)
    pieces += _prompt_pieces(plan, palette, height)
    if plan.state:
        pieces += text_pieces(f"Also goes back: {', '.join(plan.state)}")
    warnings = plan.warnings if height is None else plan.warnings[:_MOST_WARNINGS]
    return pieces + warning_pieces(warnings, palette)


def checkpoints_offer(key: str, palette: Palette) -> list[Piece]:
    text = f"{key} turns on checkpoints, so that later rewinds take back what commands do."
    return text_pieces(text, palette.accent)


def rewind_commands(plan: RewindPlan, palette: Palette, height: int | None) -> list[Piece]:
    uncovered = set(plan.uncovered_commands)
    covered = [command for command in plan.commands if command not in uncovered]
    pieces = _command_pieces(plan.uncovered_commands, palette, height)
    return pieces + _command_pieces(covered, palette, height, are_covered=True)


def revert_remarks(plan: RevertPlan, palette: Palette, height: int | None) -> list[Piece]:
    pieces = text_pieces(plan.refusal or "", palette.bad + palette.bold)
    prompts = phrases.count(len(plan.prompts), "prompt")
    summary = f"Keeps the conversation and later work, and takes out changes of {prompts}"
    pieces += _prompt_list(summary, plan.first, plan.prompts, palette, height)
    if plan.folders:
        pieces += text_pieces(f"Folders: {', '.join(plan.folders)}")
    warnings = plan.warnings if height is None else plan.warnings[:_MOST_WARNINGS]
    pieces += warning_pieces(warnings, palette)
    return pieces + _command_pieces(plan.commands, palette, height)


def warning_pieces(warnings: Sequence[str], palette: Palette) -> list[Piece]:
    return text_pieces("\n".join(f"! {text}" for text in warnings), palette.caution)


def _prompt_pieces(plan: RewindPlan, palette: Palette, height: int | None) -> list[Piece]:
    prompts = phrases.count(len(plan.prompts), "prompt")
    if plan.mode == "files":
        summary = f"Keeps the conversation, and takes back the edits of {prompts}"
    else:
        summary = f"Drops {prompts}"
    is_crowded = height is not None and height < _ROWS_PER_WARNING * len(plan.warnings)
    if is_crowded:
        summary += f", from #{plan.before}: {safe_line(plan.prompts[0])}"
        return [heading([Segment(summary)])]
    return _prompt_list(summary, plan.before, plan.prompts, palette, height)


def _prompt_list(
    summary: str, first: int, prompts: Sequence[str], palette: Palette, height: int | None
) -> list[Piece]:
    listed = prompts
    if height is not None:
        listed = listed[: max(_FEWEST_PROMPTS, height // _ROWS_PER_PROMPT)]
    if len(listed) < len(prompts):
        summary += f", from #{first} to #{first + len(prompts) - 1}"
    pieces = text_pieces(f"{summary}:")
    for number, text in enumerate(listed, first):
        pieces.append(heading([Segment(f"  #{number} ", palette.accent), Segment(safe_line(text))]))
    return pieces


def _command_pieces(
    commands: Sequence[str], palette: Palette, height: int | None, are_covered: bool = False
) -> list[Piece]:
    if not commands:
        return []
    ran = f"Ran {phrases.count(len(commands), 'command')}"
    if are_covered:
        pieces = text_pieces(f"{ran}, whose effects outside these files stay:")
    else:
        pieces = text_pieces(f"{ran}, whose effects stay:", palette.caution)
    if height is None:
        return pieces + text_pieces("\n".join(f"  $ {command}" for command in commands))
    for command in commands[:height]:
        pieces.append(heading([Segment("  $ ", palette.muted), Segment(safe_line(command))]))
    return pieces

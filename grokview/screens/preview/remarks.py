"""What a preview says above its files: the prompts that go, the warnings and the commands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, Piece, width_of, wrap
from grokview.render.palette import Palette
from grokview.render.pieces import heading, marked_pieces, text_pieces
from grokview.render.safe import safe_line
from grokview.store.model.changes import Choice, warnings_given

if TYPE_CHECKING:
    from grokview.store import RevertPlan, RewindPlan

_COMMANDS_A_PIECE = 50
_LONGEST_PACKED_COMMAND = 2000  # characters
_LONGEST_PACKED_SENDING = 150  # a longer prompt to send is given in full at the end


@dataclass(frozen=True, kw_only=True)
class Remarks:
    summary: str  # the title of their pane
    refusals: tuple[str, ...] = ()
    sends: str = ""  # the prompt of a retry
    first: int = 0  # the number of the first of `prompts`
    prompts: Sequence[str] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    offer: str = ""
    commands: Sequence[str] = ()  # whose effects all stay
    covered_commands: Sequence[str] = ()  # whose effects on these files are taken back


class Sections(NamedTuple):
    urgent: list[Piece]
    commands: list[Piece]
    rest: list[Piece]

    def pieces(self) -> list[Piece]:
        return self.urgent + self.commands + self.rest


def rewind_remarks(plan: RewindPlan, choices: Mapping[str, Choice], offer: str) -> Remarks:
    prompts = _prompt_range(plan.before, len(plan.prompts))
    summary = f"Drops {prompts}"
    if plan.mode == "files":
        summary = f"Keeps the conversation, and takes back the edits of {prompts}"
    uncovered = set(plan.uncovered_commands)
    return Remarks(
        summary=summary,
        refusals=(plan.refusal,) if plan.refusal else (),
        first=plan.before,
        prompts=plan.prompts,
        notes=(f"Also goes back: {', '.join(plan.state)}",) if plan.state else (),
        warnings=warnings_given(plan.warnings, plan.files, choices),
        offer=offer,
        commands=plan.uncovered_commands,
        covered_commands=[command for command in plan.commands if command not in uncovered],
    )


def revert_remarks(plan: RevertPlan, choices: Mapping[str, Choice]) -> Remarks:
    prompts = _prompt_range(plan.first, len(plan.prompts))
    return Remarks(
        summary=f"Takes out changes of {prompts}",
        refusals=(plan.refusal,) if plan.refusal else (),
        first=plan.first,
        prompts=plan.prompts,
        notes=(f"Folders: {', '.join(plan.folders)}",) if plan.folders else (),
        warnings=warnings_given(plan.warnings, plan.files, choices),
        commands=plan.commands,
    )


def _prompt_range(first: int, count: int) -> str:
    prompts = phrases.count(count, "prompt")
    return f"{prompts}, #{first} to #{first + count - 1}" if count > 1 else prompts


def sections(remarks: Remarks, palette: Palette, is_packed: bool) -> Sections:
    """Return the remarks to draw. Packed, they take fewer rows, and the warnings come early."""
    prompts = []
    for number, text in enumerate(remarks.prompts, remarks.first):
        prompts.append(heading([Segment(f"#{number} ", palette.accent), Segment(safe_line(text))]))
    leading = 1 if is_packed else len(prompts)
    sending = marked_pieces(Segment("Sends: ", palette.accent), remarks.sends, palette.bold)
    rest = _commands(remarks.covered_commands, palette, is_packed, are_covered=True)
    if prompts[leading:]:
        rest += text_pieces("The later prompts:", palette.muted) + prompts[leading:]
    if is_packed and (len(remarks.sends) > _LONGEST_PACKED_SENDING or "\n" in remarks.sends):
        rest += sending
        label = Segment("Sends: ", palette.accent)
        sending = [heading([label, Segment(safe_line(remarks.sends), palette.bold)])]
    urgent = text_pieces("\n".join(remarks.refusals), palette.bad + palette.bold)
    urgent += sending + prompts[:leading] + text_pieces("\n".join(remarks.notes))
    for warning in remarks.warnings:
        urgent += marked_pieces(Segment("! ", palette.caution), warning, palette.caution)
    commands = _commands(remarks.commands, palette, is_packed, are_covered=False)
    return Sections(urgent, commands + text_pieces(remarks.offer, palette.accent), rest)


def _commands(
    commands: Sequence[str], palette: Palette, is_packed: bool, are_covered: bool
) -> list[Piece]:
    if not commands:
        return []
    ran = f"Ran {phrases.count(len(commands), 'command')}"
    title = Segment(f"{ran}, whose effects stay:", palette.caution)
    if are_covered:
        title = Segment(f"{ran}, whose effects outside these files stay:", palette.muted)
    if not is_packed:
        pieces = text_pieces(title.text, title.style)
        for command in commands:
            pieces += marked_pieces(Segment("  $ ", palette.muted), command)
        return pieces
    items = [[title]]
    for command in commands:
        text = safe_line(command.strip().replace("\n", " ↵ "), _LONGEST_PACKED_COMMAND)
        cut = "…" if len(command) > _LONGEST_PACKED_COMMAND else ""
        items.append([Segment("$ ", palette.muted), Segment(text + cut)])
    starts = range(0, len(items), _COMMANDS_A_PIECE)
    return [Piece("", partial(_packed, items[at : at + _COMMANDS_A_PIECE])) for at in starts]


def _packed(items: list[Line], width: int) -> list[Line]:
    """Return the items, with as many whole ones on each line as fit."""
    gap = Segment("  ")
    lines: list[Line] = []
    for item in items:
        if lines and width_of([*lines[-1], gap, *item]) <= width:
            lines[-1] += [gap, *item]
        else:
            lines += wrap(item, width)
    return lines

"""The changes screen's header, and what it says of a range of prompts."""

from collections.abc import Mapping

from rich.segment import Segment

from grokview.render.lines import Line, spread
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.render.stats import diffstat
from grokview.screens.changes.prompts import PromptList
from grokview.screens.changes.scopes import RowTally, Scope
from grokview.store.model.conversation import Conversation


def header_line(
    conversation: Conversation, prompts: PromptList, palette: Palette, width: int
) -> Line:
    title = Segment(safe_line(conversation.session.title), palette.bold)
    left = [Segment(" Changes  ", palette.accent + palette.bold), title]
    scope = prompts.scope
    if scope and scope.kind == "prompts":
        left += [Segment(" · ", palette.muted), *prompts.label(scope, palette)]
    live = " ● live " if conversation.is_running else ""
    return spread(left, [Segment(live, palette.good)], width)


def range_line(prompts: PromptList, tallies: Mapping[Scope, RowTally], palette: Palette) -> Line:
    scope = prompts.scope
    if scope is None or prompts.range_start is None:
        return []
    line = [Segment(scope.name, palette.accent)]
    if tally := tallies.get(scope):
        line += [Segment(" "), *diffstat(tally.stat.added, tally.stat.removed, palette)]
    return line

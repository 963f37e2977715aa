"""The prompts beside a timeline, with its compactions, abandoned branches and forks."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import NamedTuple

from textual.message import Message

from grokview.render.lines import Line
from grokview.render.outline import OutlineSubject, Parting, outline_line, turn_line
from grokview.render.palette import Palette
from grokview.store.model.conversation import Branch, Turn
from grokview.store.model.diffs import Diffstat
from grokview.store.model.families import ForkPoint
from grokview.widgets.rows import RowList

Parts = list[Turn | Branch | None]


class Mark(NamedTuple):
    """A row of the outline."""

    section: int  # of the timeline
    subject: Turn | OutlineSubject


class PromptOutline(RowList[Mark]):
    class Resized(Message):
        """Other prompts may have come into view."""

    def __init__(
        self, inherited_prompts: Callable[[], int | None], stats: Mapping[int, Diffstat | None]
    ) -> None:
        """`stats` are by the turn's position, and may come later."""
        super().__init__(self._paint_mark, "outline")
        self._inherited_prompts = inherited_prompts
        self._parts: Parts = []
        self._section = 0
        self._forks: list[ForkPoint] = []
        self._stats = stats

    def lists(self, parts: Parts) -> bool:
        return parts is self._parts

    def follow(self, parts: Parts, section: int) -> None:
        """Select the prompt that a section of the timeline belongs to."""
        if parts is not self._parts:
            self._parts = parts
            self._list_marks()
        self._section = section
        at = bisect_right(self.rows, section, key=lambda mark: mark.section) - 1
        while at > 0 and not isinstance(self.rows[at].subject, Turn | Branch):
            at -= 1
        if at != self.cursor:
            self.select(at)

    def visible_prompts(self) -> list[Turn]:
        """Return the prompts on screen, those nearest the cursor first."""
        marks = sorted(self.visible_rows(), key=lambda mark: abs(mark.section - self._section))
        return [mark.subject for mark in marks if isinstance(mark.subject, Turn)]

    def show_forks(self, forks: list[ForkPoint]) -> None:
        if forks != self._forks:
            self._forks = forks
            self._list_marks()
            self.follow(self._parts, self._section)
            self.redraw()

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def _list_marks(self) -> None:
        self.rows = _marks(self._parts, self._inherited_prompts(), self._forks)

    def _paint_mark(self, mark: Mark, palette: Palette, width: int) -> list[Line]:
        if isinstance(mark.subject, Turn):
            return [turn_line(mark.subject, self._stats.get(mark.subject.position), palette, width)]
        return [outline_line(mark.subject, palette, width)]


def _marks(parts: Parts, inherited: int | None, forks: list[ForkPoint]) -> list[Mark]:
    forks_after: dict[int | None, list[ForkPoint]] = {}
    for fork in forks:
        forks_after.setdefault(fork.position, []).append(fork)
    marks = [Mark(0, Parting(0))] if inherited == 0 else []
    marks += [Mark(0, fork) for fork in forks_after.get(None, ())]
    for section, part in enumerate(parts):
        if isinstance(part, Branch):
            marks.append(Mark(section, part))
            for turn in part.turns:
                marks += [Mark(section, fork) for fork in forks_after.get(turn.position, ())]
        elif part is not None and part.branch is None:
            if part.is_prompt:
                marks.append(Mark(section, part))
            marks += [Mark(section, compaction) for compaction in part.compactions]
            if part.position in forks_after:
                marks += [Mark(section, fork) for fork in forks_after[part.position]]
            if inherited and part.is_prompt and part.prompt_index == inherited - 1:
                marks.append(Mark(section, Parting(inherited)))
    return marks

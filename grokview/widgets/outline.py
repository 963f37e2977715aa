"""The prompts beside a timeline, with its compactions and abandoned branches."""

from bisect import bisect_right
from typing import NamedTuple

from grokview.render.lines import Line
from grokview.render.outline import outline_line
from grokview.render.palette import Palette
from grokview.store.model.conversation import Branch, Turn
from grokview.store.model.entries import Compaction
from grokview.widgets.rows import RowList


class Mark(NamedTuple):
    """A row of the outline."""

    section: int  # of the timeline
    subject: Turn | Branch | Compaction


class PromptOutline(RowList[Mark]):
    def __init__(self) -> None:
        super().__init__(self._paint_mark, "outline")
        self._parts: object = None

    def follow(self, parts: list[Turn | Branch | None], section: int) -> None:
        """Select the prompt that a section of the timeline belongs to."""
        if parts is not self._parts:
            self._parts = parts
            self.rows = _marks(parts)
        at = bisect_right(self.rows, section, key=lambda mark: mark.section) - 1
        while at > 0 and isinstance(self.rows[at].subject, Compaction):
            at -= 1
        if at != self.cursor:
            self.select(at)

    def _paint_mark(self, mark: Mark, palette: Palette, width: int) -> list[Line]:
        return [outline_line(mark.subject, palette, width)]


def _marks(parts: list[Turn | Branch | None]) -> list[Mark]:
    marks: list[Mark] = []
    for section, part in enumerate(parts):
        if isinstance(part, Branch):
            marks.append(Mark(section, part))
        elif part is not None and part.branch is None:
            if part.is_prompt:
                marks.append(Mark(section, part))
            marks += [Mark(section, compaction) for compaction in part.compactions]
    return marks

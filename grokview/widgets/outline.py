"""The prompts beside a timeline, with its compactions and abandoned branches."""

from bisect import bisect_right

from grokview.render.lines import Line
from grokview.render.outline import outline_line
from grokview.render.palette import Palette
from grokview.store.model.conversation import Branch, Turn
from grokview.store.model.entries import Compaction
from grokview.widgets.rows import RowList

Mark = tuple[int, Turn | Branch | Compaction]  # with its section of the timeline


class PromptOutline(RowList[Mark]):
    def __init__(self) -> None:
        super().__init__(self._paint_mark, "outline")
        self._parts: object = None

    def follow(self, parts: list[Turn | Branch | None], section: int) -> None:
        """Select the prompt that a section of the timeline belongs to."""
        if parts is not self._parts:
            self._parts, self.rows = parts, _marks(parts)
        at = bisect_right(self.rows, section, key=lambda mark: mark[0]) - 1
        while at > 0 and isinstance(self.rows[at][1], Compaction):
            at -= 1
        if at != self.cursor:
            self.select(at)

    def _paint_mark(self, mark: Mark, palette: Palette, width: int) -> list[Line]:
        return [outline_line(mark[1], palette, width)]


def _marks(parts: list[Turn | Branch | None]) -> list[Mark]:
    marks: list[Mark] = []
    for section, part in enumerate(parts):
        if isinstance(part, Branch):
            marks.append((section, part))
        elif part is not None and part.branch is None:
            marks += [(section, part)] * part.is_prompt
            marks += [(section, compaction) for compaction in part.compactions]
    return marks

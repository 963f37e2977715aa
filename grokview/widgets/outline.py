"""The prompts beside a timeline, with its compactions and abandoned branches."""

from bisect import bisect_right
from collections.abc import Callable

from grokview.render.lines import Line
from grokview.render.outline import outline_line
from grokview.render.palette import Palette
from grokview.store.log.spans import Branch, Checkpoint, Span
from grokview.widgets.rows import RowList

Mark = tuple[int, Span | Branch | Checkpoint]  # with its section of the timeline


class PromptOutline(RowList[Mark]):
    def __init__(self, reason_of: Callable[[Span], str | None]) -> None:
        super().__init__(self._paint_mark, "outline")
        self._reason_of = reason_of
        self._parts: object = None

    def follow(self, parts: list[Span | Branch | None], section: int) -> None:
        """Select the prompt that a section of the timeline belongs to."""
        if parts is not self._parts:
            self._parts, self.rows = parts, _marks(parts)
        at = bisect_right(self.rows, section, key=lambda mark: mark[0]) - 1
        while at > 0 and isinstance(self.rows[at][1], Checkpoint):
            at -= 1
        if at != self.cursor:
            self.select(at)

    def _paint_mark(self, mark: Mark, palette: Palette, width: int) -> list[Line]:
        reason = self._reason_of(mark[1]) if isinstance(mark[1], Span) else None
        return [outline_line(mark[1], reason, palette, width)]


def _marks(parts: list[Span | Branch | None]) -> list[Mark]:
    marks: list[Mark] = []
    for section, part in enumerate(parts):
        if isinstance(part, Branch):
            marks.append((section, part))
        elif part is not None and part.branch is None:
            marks += [(section, part)] * part.is_prompt
            marks += [(section, checkpoint) for checkpoint in part.checkpoints]
    return marks

"""The list of a session's prompts, in which one, a range, or all of them are chosen."""

from functools import lru_cache

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, fit, spread, styled
from grokview.render.outline import prompt_label
from grokview.render.palette import Palette
from grokview.render.stats import diffstat
from grokview.screens.changes.scopes import ALL, RowTally, Scope, ScopeRows, one_prompt
from grokview.store.model.conversation import Turn
from grokview.store.model.diffs import Diffstat, FileDiff
from grokview.store.model.reverts import Extent
from grokview.widgets.rows import RowList

_CACHED_ROWS = 200


class PromptList(RowList[Scope]):
    def __init__(self, tallies: dict[Scope, RowTally]) -> None:
        super().__init__(self._paint_row, "prompts")
        self.turns: list[Turn] = []
        self.reverted: dict[int, dict[str, Extent]] = {}  # by prompt and by file
        self.range_start: int | None = None  # the range's other end is the cursor
        self._tallies = tallies
        self._scopes = ScopeRows(0, frozenset())
        self._built_from: object = None
        self._wants_centring = False
        self._painted = lru_cache(_CACHED_ROWS)(self._paint_anew)

    @property
    def scope(self) -> Scope | None:
        """What is chosen."""
        row = self.selected
        if row is None or self.range_start is None:
            return row
        start = min(self.range_start, len(self.turns) - 1)
        end = row.first
        if row.is_by_others and end > start:
            end -= 1  # the cursor has not reached that prompt yet
        return Scope("prompts", min(start, end), max(start, end))

    def update(self) -> None:
        """Catch up with the turns and the tallies, and leave the cursor on its row."""
        with_edits = {
            scope
            for scope, tally in self._tallies.items()
            if scope.is_by_others and tally.stat.files
        }
        wanted = (len(self.turns), with_edits)
        if wanted == self._built_from:
            self.redraw()
            return
        self._built_from = wanted
        self._scopes = ScopeRows(len(self.turns), with_edits)
        self.show(self._scopes, self._number_of(self.selected or ALL))

    def go_to(self, row: Scope) -> None:
        """Select a row. One that is far from the cursor comes to the middle of the list."""
        number = self._number_of(row)
        self._wants_centring = abs(number - self.cursor) > self.page
        self.select(number)

    def draw(self, width: int, height: int) -> list[Line]:
        if self._wants_centring:
            self._wants_centring = False
            self._top = self.cursor - height // 2
        return super().draw(width, height)

    def _number_of(self, row: Scope) -> int:
        """Return the number of the row or, if it has gone, of the nearest prompt."""
        for candidate in (row, one_prompt(row.first)):
            number = self._scopes.number_of(candidate)
            if number is not None:
                return number
        return max(0, len(self._scopes) - 1)

    def label(self, row: Scope, palette: Palette) -> Line:
        if row.kind == "all":
            return [Segment("All prompts", palette.bold)]
        if row.is_by_others:
            return [Segment(self._who(row), palette.colour("teal") + palette.italic)]
        number = Segment(f"{row.name} ", palette.accent)
        if row.first != row.last or row.first >= len(self.turns):
            return [number]
        turn = self.turns[row.first]
        return [number, prompt_label(turn.preview, turn.reason, palette)]

    def _who(self, row: Scope) -> str:
        if row.kind == "since":
            return "you or others, since then"
        tally = self._tallies.get(row)
        return "you or a command" if tally and tally.is_mixed else "you, between prompts"

    def _paint_row(self, row: Scope, palette: Palette, width: int) -> list[Line]:
        extents = tuple(self.reverted.get(row.first, {}).values())
        turn = self.turns[row.first] if row.first < len(self.turns) else None
        look = (
            turn and (turn.preview, turn.reason),
            self._tallies.get(row),
            extents,
            self._is_in_range(row),
        )
        return self._painted(row, palette, width, look)

    def _paint_anew(self, row: Scope, palette: Palette, width: int, _look: object) -> list[Line]:
        """The look is unused, but is a part of the key under which the line is cached."""
        left = self.label(row, palette)
        tally = self._tallies.get(row)
        right = self._figures(row, tally.stat, palette) if tally else []
        if tally and not tally.stat.files:
            left = styled(left, palette.muted)
        if not self._is_in_range(row):
            return [spread(left, right, width)]
        line = [Segment("┃", palette.accent), *spread(left, right, width - 1)]
        return [styled(fit(line, width), palette.selected)]

    def _figures(self, row: Scope, stat: Diffstat, palette: Palette) -> Line:
        if not stat.files:
            return []
        figures = [Segment(phrases.count(stat.files, "file"), palette.muted)]
        if stat.added or stat.removed:
            figures = diffstat(stat.added, stat.removed, palette)
        extents = list(self.reverted.get(row.first, {}).values())
        if row.kind != "prompts" or not extents:
            return figures
        if extents.count("whole") >= stat.files:
            return [Segment("↩ reverted", palette.colour("orange"))]
        return [Segment("↩ ", palette.colour("orange")), *figures]

    def extent_reverted(self, file: FileDiff) -> Extent | None:
        """Return how much of the file's diff has been reverted, if any."""
        extents = {
            self.reverted.get(step.prompt_index, {}).get(file.path)
            for step in file.steps
            if step.prompt_index is not None
        }
        if not any(extents):
            return None
        return "whole" if extents == {"whole"} else "part"

    def _is_in_range(self, row: Scope) -> bool:
        scope = self.scope
        if scope is None or self.range_start is None or row.kind != "prompts":
            return False
        return scope.first <= row.first <= scope.last

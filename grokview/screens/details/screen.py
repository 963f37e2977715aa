"""A session's facts and cost, and the way to its prompts, files and relatives."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rich.segment import Segment
from textual.app import ComposeResult
from textual.geometry import Region

from grokview.render.details import details_pieces, relative_line, section, session_facts
from grokview.render.diffs.files import file_row
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe_line
from grokview.render.stats import diffstat
from grokview.render.usage_rows import UsageRow, column_names, trend, usage_line, usage_rows
from grokview.screens.actions.copy import copy
from grokview.screens.base import WIDE, Context, Handlers, SessionScreen
from grokview.screens.details.reading import DetailsReader
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement_in_focus, pane_hint
from grokview.screens.places import Spot
from grokview.store.model.details import PromptUsage, Relative
from grokview.store.model.diffs import FileDiff
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint
from grokview.widgets.canvas import text_width
from grokview.widgets.pager import Pager
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.pane_layout import FRAME, Board, place, rows_of, stacked
from grokview.widgets.rows import RowList

_TREND_MARGIN = 6  # cells
_WEIGHT_OF_THE_FOCUS = 2


class DetailsScreen(SessionScreen):
    WHERE = Where.DETAILS

    def __init__(self, context: Context, session: Session) -> None:
        super().__init__(context)
        self._session = session
        self._traits = self.store.traits(session)
        self._reader = DetailsReader(self.store, session, self._show)
        self._has_failed = False
        self._is_stale = False
        self._facts = Pager(self._fact_pieces, "facts")
        self._prompts: RowList[UsageRow] = RowList(_paint_prompt, "prompts")
        self._files: RowList[FileDiff] = RowList(_paint_file, "files")
        self._relatives: RowList[Relative] = RowList(_paint_relative, "relatives")
        self._prompts.when_empty = partial(self._paint_empty, self._prompts)
        self._files.when_empty = partial(self._paint_empty, self._files)
        self._facts_pane = Pane(self._facts, "Session", "facts-pane")
        self._prompts_pane = Pane(
            self._prompts, "Prompts", "prompts-pane", column_names, self._paint_trend
        )
        self._files_pane = Pane(
            self._files, self._paint_files_title, "files-pane", self._paint_stat, self._paint_caveat
        )
        self._relatives_pane = Pane(self._relatives, "Relatives", "relatives-pane")
        self._relatives_pane.display = False
        panes = [self._facts_pane]
        if self._traits.can("read"):
            panes = [self._prompts_pane, self._files_pane, self._relatives_pane, *panes]
        self.panes = Panes(*panes, on_change=self._lay_out)
        self._board = Board(*panes)

    def subject(self) -> Session:
        return self._session

    def select(self, session: Session) -> None:
        """Leave, for the screen beneath to show the new session."""
        self.dismiss(session)

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        yield self._board
        yield self.key_bar

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement_in_focus(self.panes),
            Action.OPEN: self._open,
            Action.COPY: self._copy,
            Action.DETAILS: self.go_back,
            Action.QUIT: self.go_back,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        opens = {
            self._prompts_pane: "go to the turn",
            self._files_pane: "see the diff",
            self._relatives_pane: "open the session",
        }.get(self.panes.focused)
        hints = [hint(opens, Action.OPEN)] if opens else []
        if self._traits.can("read"):
            hints.append(pane_hint(self.keymap))
        return [
            *hints,
            hint("close", Action.BACK),
            hint("copy the id", Action.COPY),
            hint("help", Action.HELP),
        ]

    def on_mount(self) -> None:
        self._lay_out()
        if self._traits.can("read"):
            self.attempt(self._read, "details")

    def on_screen_resume(self) -> None:
        if self._is_stale:
            self._is_stale = False
            self.attempt(self._read, "details")

    def on_resize(self) -> None:
        self._lay_out()

    def on_row_list_activated(self) -> None:
        self._open()

    async def _read(self) -> None:
        try:
            await self._reader.read()
        except (StoreError, OSError):
            self._has_failed = True
            self.redraw()
            raise

    def _show(self) -> None:
        reader = self._reader
        if reader.details:
            self._prompts.show(usage_rows(reader.details), self._prompts.cursor)
            self._relatives.show(reader.details.relatives, self._relatives.cursor)
        if reader.changes:
            self._files.show(reader.changes.files, self._files.cursor)
        if self._relatives.rows:
            self._relatives_pane.display = True
        self._facts.show(lambda palette: self._fact_pieces(palette))  # a new one is drawn anew
        self._lay_out()

    def _lay_out(self) -> None:
        area = self._board.whole()
        relatives = [self._relatives_pane] if self._relatives_pane.display else []
        if not self._traits.can("read"):
            place(self._facts_pane, area)
        elif area.width >= WIDE:
            left, right = area.split_vertical(area.width // 2)
            self._stack(left, [[self._facts_pane], relatives])
            self._stack(right, [[self._prompts_pane], [self._files_pane]])
        else:
            last = [self._files_pane, *relatives]
            self._stack(area, [[self._facts_pane], [self._prompts_pane], last])
        self.redraw()

    def _stack(self, area: Region, tiers: list[list[Pane]]) -> None:
        """Place the tiers above one another, and the two panes of a tier side by side."""
        tiers = [tier for tier in tiers if tier]
        wanted = [max(self._rows_wanted(pane, area) for pane in tier) for tier in tiers]
        favoured = next((at for at, tier in enumerate(tiers) if self.panes.focused in tier), 0)
        regions = stacked(area, wanted, favoured, _WEIGHT_OF_THE_FOCUS)
        for tier, region in zip(tiers, regions, strict=True):
            parts = region.split_vertical(region.width // 2) if len(tier) == 2 else (region,)
            for pane, part in zip(tier, parts, strict=True):
                place(pane, part)

    def _rows_wanted(self, pane: Pane, area: Region) -> int:
        if isinstance(pane.content, RowList):
            return len(pane.content.rows)
        return rows_of(self._fact_pieces(pane.palette), text_width(area.width - FRAME), area.height)

    def _open(self) -> None:
        """Open what the cursor is on."""
        focused = self.panes.focused.content
        row = focused.selected if isinstance(focused, RowList) else None
        navigator = self.context.navigator
        if isinstance(row, PromptUsage):
            navigator.open_timeline(Spot(self._session, row.prompt_index))
        elif isinstance(row, FileDiff):
            navigator.open_changes(Spot(self._session, path=row.path))
        elif isinstance(row, Relative):
            navigator.open_timeline(Spot(row.session))
        else:
            self.tell("Only a prompt, a file or a relative can be opened.")
            return
        self._is_stale = True  # the session can be rewound or forked from there

    def _copy(self) -> None:
        if text := self._facts.selected_text():
            copy(self, text, "the selection")
        else:
            copy(self, self._session.id, "the session's id")

    # Painting

    def _fact_pieces(self, palette: Palette) -> list[Piece]:
        reader = self._reader
        if reader.details is None:
            return session_facts(self._session, self._traits, palette)
        pieces = details_pieces(reader.details, reader.todos or "", self._traits, palette)
        if reader.changes and reader.changes.warnings:
            pieces += section("Caveats about the changed files", palette)
            pieces += text_pieces("\n".join(reader.changes.warnings), palette.caution)
        return pieces

    def _paint_header(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        title = Segment(safe_line(self._session.title), palette.muted)
        return [[Segment(" Details ", palette.bold), title]]

    def _paint_empty(self, rows: RowList[Any], palette: Palette, _width: int) -> list[Line]:
        result = self._reader.changes if rows is self._files else self._reader.details
        waiting = " Could not be read" if self._has_failed else " Reading…"
        return [[Segment(waiting if result is None else " None", palette.muted)]]

    def _paint_trend(self, palette: Palette) -> Line:
        details = self._reader.details
        return trend(details, palette, self._prompts.size.width - _TREND_MARGIN) if details else []

    def _paint_files_title(self, _palette: Palette) -> Line:
        count = len(self._files.rows)
        return [Segment(f"Files changed ({count:,})" if count else "Files changed")]

    def _paint_stat(self, palette: Palette) -> Line:
        stat = self._reader.stat
        return diffstat(stat.added, stat.removed, palette) if stat and stat.files else []

    def _paint_caveat(self, palette: Palette) -> Line:
        changes = self._reader.changes
        if changes and changes.warnings:
            return [Segment("! see the caveats under Session", palette.caution)]
        return []


def _paint_prompt(row: UsageRow, palette: Palette, width: int) -> list[Line]:
    return [usage_line(row, palette, width)]


def _paint_file(file: FileDiff, palette: Palette, width: int) -> list[Line]:
    return [file_row(file, palette, width)]


def _paint_relative(relative: Relative, palette: Palette, width: int) -> list[Line]:
    return [relative_line(relative, palette, width)]

"""The deleted sessions with their sizes, to restore or to destroy."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.render import phrases
from grokview.render.lines import Line, fit, width_of
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.render.trash import WHAT_STAYS, missing_folder, total, with_subagents
from grokview.screens.base import BaseScreen, Context, Handlers
from grokview.screens.dialog.screen import ask
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement
from grokview.store.model.session import Session
from grokview.store.model.trash import Trashed
from grokview.widgets.bars import Hint, Panel
from grokview.widgets.pane import Pane
from grokview.widgets.rows import RowList

_MOST_NAMED = 8  # sessions, in a question
_PROJECT_CELLS = 16
_ROOM_FOR_PROJECT = 70  # columns


class TrashScreen(BaseScreen[Session | None]):
    """Its result is the session that was restored last."""

    CSS_PATH = "screen.tcss"
    WHERE = Where.TRASH

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._restored: Session | None = None
        self._is_read = False
        self._is_busy = False
        self.rows: RowList[Trashed] = RowList(_paint_row, "rows")
        self.rows.when_empty = self._paint_nothing
        self._pane = Pane(self.rows, "Trash", "trash", remark=self._total)
        self._pane.is_in_focus = True
        self._about = Panel(self._paint_about, "about")

    def compose(self) -> ComposeResult:
        yield self._pane
        yield self._about
        yield self.key_bar

    def on_mount(self) -> None:
        self.attempt(self._read)

    async def _read(self) -> None:
        rows = await self.jobs.in_thread("Reading the trash", lambda _progress: self.store.trash())
        self._is_read = True
        self.rows.show(rows, self.rows.cursor)
        self.redraw()

    # Keys

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement(self.rows, self.rows.move),
            Action.RESTORE: partial(self._start, self._restore),
            Action.DELETE: partial(self._start, lambda row: self._destroy([row])),
            Action.EMPTY_TRASH: partial(self._start, lambda _row: self._destroy(self.rows.rows)),
            Action.REMOVE_WORKTREE: partial(self._start, self._remove_worktree),
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        leaving = [hint("back", Action.BACK), hint("help", Action.HELP)]
        if not self.rows.rows:
            return leaving
        return [
            hint("restore", Action.RESTORE),
            hint("destroy", Action.DELETE),
            hint("empty the trash", Action.EMPTY_TRASH),
            hint("worktree", Action.REMOVE_WORKTREE),
            *leaving,
        ]

    def go_back(self) -> None:
        self.dismiss(self._restored)

    def on_row_list_moved(self) -> None:
        self._about.redraw()

    def on_row_list_activated(self) -> None:
        self._start(self._restore)

    def _start(self, work: Callable[[Trashed], Awaitable[None]]) -> None:
        """Do one thing at a time to the selected session, and then read the trash again."""
        row = self.rows.selected
        if self._is_busy or not self._is_read:
            self.tell("One moment: the trash is still busy.", "warning")
            return
        if row is None:
            self.tell("The trash is empty.", "warning")
            return

        async def work_and_read() -> None:
            try:
                await work(row)
            finally:
                self._is_busy = False
                self.attempt(self._read, "read")

        self._is_busy = True
        self.attempt_to_the_end(work_and_read)

    async def _restore(self, row: Trashed) -> None:
        self._restored = await self.jobs.in_thread(
            "Restoring", lambda progress: self.store.restore(row, progress=progress)
        )
        self.rows.show([other for other in self.rows.rows if other != row], self.rows.cursor)
        self.tell(" ".join([f"Restored {with_subagents(row)}.", *missing_folder(self._restored)]))

    async def _destroy(self, rows: Sequence[Trashed]) -> None:
        names = [f"• {with_subagents(row)}" for row in rows[:_MOST_NAMED]]
        if len(rows) > _MOST_NAMED:
            names.append(f"and {len(rows) - _MOST_NAMED:,} more")
        text = "\n".join([*names, "", f"This cannot be undone. {WHAT_STAYS}"])
        if await ask(self, f"Destroy {total(rows)}?", text, {Action.CONFIRM: "destroy"}):
            await self.jobs.in_thread("Destroying", lambda _progress: self.store.empty_trash(rows))
            self.rows.show([row for row in self.rows.rows if row not in rows], self.rows.cursor)
            notes = await self._offer_worktrees(rows)
            self.tell(" ".join([f"Destroyed {total(rows)}.", *notes]))

    async def _remove_worktree(self, row: Trashed) -> None:
        notes = await self._offer_worktrees([row])
        self.tell(" ".join(notes) or "This session has no worktree that grokview made.")

    async def _offer_worktrees(self, rows: Sequence[Trashed]) -> list[str]:
        """Ask about each that holds no work. Return what became of every one."""
        in_thread = partial(self.jobs.in_thread, "Checking worktrees")
        notes = []
        for worktree in await in_thread(lambda _progress: self.store.left_worktrees(rows)):
            path = phrases.short_path(worktree.path)
            text = f"{path}\n\nIt holds no uncommitted or unmerged work. Its branch goes with it."
            if worktree.obstacle:
                notes.append(f"The worktree {path} stays: {worktree.obstacle}.")
            elif await ask(self, "Remove the worktree?", text, {Action.CONFIRM: "remove"}):
                await asyncio.to_thread(self.store.remove_worktree, worktree, rows)
                notes.append(f"Removed the worktree {path}.")
            else:
                notes.append(f"The worktree {path} stays.")
        return notes

    # Painting

    def _total(self, palette: Palette) -> Line:
        return [Segment(total(self.rows.rows), palette.muted)] if self.rows.rows else []

    def _paint_nothing(self, palette: Palette, _width: int) -> list[Line]:
        key = self.keymap.name(Action.DELETE)
        text = f" The trash is empty. {key} in the list of sessions moves one here."
        return [[Segment(text, palette.muted)]] if self._is_read else []

    def _paint_about(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        row = self.rows.selected
        if row is None:
            return []
        facts = f"Deleted {phrases.date_time(row.deleted_at)} · {phrases.short_path(row.cwd)}"
        rule = " Nothing leaves the trash by itself."
        return [[Segment(f" {safe_line(facts)}")], [Segment(rule, palette.muted)]]


def _paint_row(row: Trashed, palette: Palette, width: int) -> list[Line]:
    facts = [
        Segment(f"{phrases.size(row.bytes):>10}"),
        Segment(f"{phrases.age(row.deleted_at):>5} ", palette.muted),
    ]
    if width >= _ROOM_FOR_PROJECT:
        project = Segment(f"  {safe_line(phrases.project_name(row.cwd))}", palette.muted)
        facts = [*fit([project], _PROJECT_CELLS), *facts]
    title = [Segment(f" {safe_line(with_subagents(row))}")]
    return [[*fit(title, max(1, width - width_of(facts))), *facts]]

"""What the changes and compare screens share: a list of files, and the diff of the one chosen."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.diffs.files import file_name, file_stat, path_within
from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, text_pieces
from grokview.screens.actions.copy import copy, copy_dropped_prompt
from grokview.screens.base import Context, Handlers, SessionScreen
from grokview.screens.changes import footer
from grokview.screens.changes.files import ChangedFiles
from grokview.screens.changes.on_disk import place_now
from grokview.screens.keymap import Action
from grokview.screens.movement import movement, pane_movement
from grokview.screens.terminal import edit_file
from grokview.store.model.diffs import Changes, FileDiff
from grokview.store.model.errors import StoreError
from grokview.store.model.line_tracing import nearest_line
from grokview.store.model.session import Session
from grokview.widgets.diff_pager import DiffPager
from grokview.widgets.pager import Pager
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.rows import RowList

_QUICK_BYTES = 1 << 19  # the diff of a larger file is prepared in a thread before it is drawn
_QUICK_LINES = 2000  # and so is one with more changed lines
_TITLE_MARGIN = 34  # cells of the diff's top edge that its file's name leaves free

_COLOURED_KINDS: set[str] = set()  # of file: those whose lexer is loaded


class DiffScreen(SessionScreen):
    # Not CSS_PATH, which has Textual parse every stylesheet again as the screen opens.
    DEFAULT_CSS = Path(__file__).with_name("screen.tcss").read_text("utf-8")
    SCOPED_CSS = False

    panes: Panes

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.changes = Changes()
        self.is_shown = asyncio.Event()  # clear while the panes lag behind what was chosen
        self.files = ChangedFiles()
        self.files.report_move = self.file_chosen
        self.diff = DiffPager(self._paint_footer, lambda: self.diff_pane.is_in_focus, "diff")
        self.files_pane = Pane(self.files, "Files", "files-pane", footnote=self._paint_file_number)
        self.diff_pane = Pane(
            self.diff, self._paint_title, "diff-pane", self._paint_stat, self._paint_hunk_number
        )
        self._chosen_path = ""  # the user's last choice, which outlasts a prompt that lacks it

    def subject(self) -> Session:
        raise NotImplementedError

    def select(self, session: Session) -> None:
        """Leave, for the screen beneath to show the new session."""
        self.dismiss(session)

    def directory(self) -> str:
        """Return where the files are."""
        return self.subject().cwd

    def scope_name(self) -> str:
        """Return what the diff's title says after the file's name."""
        raise NotImplementedError

    def authors(self) -> list[str]:
        """Return what changed the chosen file, where that is worth saying."""
        return []

    def caveats(self) -> list[str]:
        return [*footer.file_caveats(self.files.file), *self.changes.warnings]

    async def later_name(self, path: str) -> str:
        """Return the name that a file has now, if it has been renamed since."""
        return path

    def files_may_have_changed(self) -> None:
        """Called when the user's editor has ended."""

    # Keys

    def handlers(self) -> Handlers:
        focused = self.panes.focused.content
        assert isinstance(focused, RowList | Pager)
        move = focused.move if isinstance(focused, RowList | DiffPager) else focused.scroll_rows
        return {
            **super().handlers(),
            **movement(focused, move),
            **pane_movement(self.panes, self.diff),
            Action.NEXT_HUNK: partial(self._go_to_hunk, 1),
            Action.PREVIOUS_HUNK: partial(self._go_to_hunk, -1),
            Action.SIDE_BY_SIDE: self._toggle_side_by_side,
            Action.EDIT: partial(self.when_shown, self._edit),
            Action.COPY: partial(self.when_shown, self._copy_path),
            Action.DETAILS: partial(self.when_shown, self._show_in_full),
        }

    def when_shown(self, act: Callable[[], Awaitable[None]]) -> None:
        """Act once the panes show what was chosen, so that no key acts on what they had before."""

        async def wait_and_act() -> None:
            await self.is_shown.wait()
            await act()

        self.attempt(wait_and_act, "action")

    # Showing

    def choose_path(self, path: str) -> None:
        self._chosen_path = path

    def show_changes(self, changes: Changes, when_empty: str, keeps_place: bool = False) -> None:
        """With `keeps_place`, the cursor stays on its line of its file."""
        old = self.files.file
        self.changes = changes
        self.files.show_changes(changes, old.path if old and keeps_place else self._chosen_path)
        new = self.files.file
        if new is None:
            self._say(when_empty)
        elif keeps_place and old and old.path == new.path and self.diff.file:
            self._show_newer(self.diff.file, new)
        else:
            self.show_file()
        self.is_shown.set()
        self.redraw()

    def show_waiting(self) -> None:
        self.changes = Changes()
        self.files.show_nothing()
        self._say("Reading…")
        self.redraw()

    def _say(self, text: str) -> None:
        self.diff.show_message(lambda palette: [BLANK, *text_pieces(text, palette.muted)])

    def _show_newer(self, old: FileDiff, new: FileDiff) -> None:
        if _looks(old) == _looks(new):
            self.diff.file = new  # it looks the same, so it is not laid out again
            return
        spot = self.diff.spot
        if is_quick(new):
            spot = spot._replace(
                line=nearest_line(old.after.data, new.after.data, spot.line - 1) + 1
            )
        self.diff.show_file(new, spot)

    def show_file(self) -> None:
        """Draw the chosen file at once if that is quick, and colour it when its lexer is loaded."""
        file = self.files.file
        if file is None or file is self.diff.file:
            return
        self.diff.is_coloured = _kind(file) in _COLOURED_KINDS
        if is_quick(file):
            self.diff.show_file(file)
        else:
            self._say("Reading…")
        if self.diff.file is None or not self.diff.is_coloured:
            self.attempt(partial(self._prepare_and_show, file), "prepare")

    async def prepare(self, file: FileDiff) -> None:
        await asyncio.to_thread(self.diff.rehearsal(file))
        if file.hunks:
            _COLOURED_KINDS.add(_kind(file))

    async def _prepare_and_show(self, file: FileDiff) -> None:
        await self.painted()
        await self.prepare(file)
        chosen = self.files.file
        if chosen and chosen.path == file.path:
            self.diff.is_coloured = True
            if self.diff.file is None:
                self.diff.show_file(chosen)
            self.redraw()

    async def painted(self) -> None:
        """Wait for the next paint, which work in a thread would slow."""
        is_painted = asyncio.Event()
        self.call_after_refresh(is_painted.set)
        await is_painted.wait()

    def file_chosen(self) -> None:
        if file := self.files.file:
            self._chosen_path = file.path
        self.show_file()
        self.redraw()

    def on_diff_pager_moved(self) -> None:
        self.diff_pane.redraw()

    # Painting

    def _paint_title(self, _palette: Palette) -> Line:
        file = self.files.file
        if file is None:
            return [Segment(self.scope_name())]
        name = path_within(
            file_name(file), max(_TITLE_MARGIN, self.diff.size.width - _TITLE_MARGIN)
        )
        return [Segment(f"{name} · {self.scope_name()}")]

    def _paint_stat(self, palette: Palette) -> Line:
        return file_stat(self.files.file, palette) if self.files.file else []

    def _paint_file_number(self, palette: Palette) -> Line:
        files = [row.file for row in self.files.rows if row.file]
        if len(files) < 2:
            return []
        number = self.files.cursor if self.files.is_by_others else self.files.cursor + 1
        return [Segment(f"{number} of {len(files)}", palette.muted)]

    def _paint_hunk_number(self, palette: Palette) -> Line:
        file = self.diff.file
        if file is None or len(file.hunks) < 2:
            return []
        if not self.diff_pane.is_in_focus:
            return [Segment(phrases.count(len(file.hunks), "hunk"), palette.muted)]
        number = (self.diff.spot.hunk or 0) + 1
        return [Segment(f"hunk {number} of {len(file.hunks)}", palette.muted)]

    def _paint_footer(self, palette: Palette, width: int, most: int) -> list[Line]:
        key = self.keymap.name(Action.DETAILS)
        return footer.footer_lines(self.caveats(), self.authors(), key, palette, width, most)

    # Acting

    def _go_to_hunk(self, direction: int) -> None:
        """Go to the next (or previous) hunk, and past the last to the next file."""
        had_cursor = self.diff_pane.is_in_focus
        self.panes.focus(self.diff_pane)
        file = self.diff.file
        hunk = (self.diff.spot.hunk or 0) + (direction if had_cursor else 0)
        if file and 0 <= hunk < len(file.hunks):
            self.diff.go_to_hunk(hunk)
            return
        cursor = self.files.cursor
        self.files.select(cursor + direction)
        if self.files.cursor == cursor:
            self.tell(f"There is no {'later' if direction > 0 else 'earlier'} hunk here.")
            return
        self.file_chosen()
        if direction < 0 and self.diff.file and self.diff.file.hunks:
            self.diff.go_to_hunk(len(self.diff.file.hunks) - 1)

    def _toggle_side_by_side(self) -> None:
        self.diff.side_by_side = not self.diff.has_two_columns
        self.redraw()
        file = self.diff.file
        if self.diff.side_by_side and not (file and file.before.data and file.after.data):
            self.tell("Side by side is on, for files that have both an old and a new text.")

    async def place_on_disk(self, verb: str) -> tuple[str, int]:
        """Return the chosen file's path, and the line in focus as it is numbered now."""
        file = self.files.file
        if file is None:
            raise StoreError(f"There is no file to {verb} here.")
        return await place_now(self.directory(), file, self.diff.spot.line, self.later_name)

    async def _edit(self) -> None:
        path, line = await self.place_on_disk("edit")
        exit_code = edit_file(self, path, line)
        self.files_may_have_changed()
        if exit_code != 0:
            self.tell(f"The editor ended with exit code {exit_code}.", "warning")

    async def _copy_path(self) -> None:
        if copy_dropped_prompt(self):
            return
        if file := self.files.file:
            copy(self, file.path, "the file's path")
        else:
            self.tell("There is no file here, so no path to copy.")

    async def _show_in_full(self) -> None:
        from grokview.screens.dialog.screen import Dialog

        if self.caveats() or self.authors():
            content = partial(footer.in_full, self.caveats(), self.authors())
            await self.app.push_screen(Dialog(self.context, "In full", content))
        else:
            self.tell("There are no warnings or commands to show here.")


def _looks(file: FileDiff) -> tuple[object, ...]:
    return file.before, file.after, file.is_known, file.excerpts


def is_quick(file: FileDiff) -> bool:
    size = len(file.before.data or b"") + len(file.after.data or b"")
    return size <= _QUICK_BYTES and file.added + file.removed <= _QUICK_LINES


def _kind(file: FileDiff) -> str:
    path = Path(file.path)
    return path.suffix or path.name

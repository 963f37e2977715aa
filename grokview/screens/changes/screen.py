"""The changes screen: its panes, and which part does the work of each key."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.screens.actions.blame import blame
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.actions.retry import retry
from grokview.screens.actions.rewind import rewind
from grokview.screens.actions.undo import undo
from grokview.screens.base import Context, Handlers, SessionScreen
from grokview.screens.changes import footer, titles
from grokview.screens.changes.acting import (
    InFocus,
    Level,
    fork_through_it,
    go_back_before_it,
    open_its_call,
    revert_it,
)
from grokview.screens.changes.choosing import PromptChooser
from grokview.screens.changes.diff_screen import DiffScreen
from grokview.screens.changes.following import PATIENCE_SECONDS, ScopeFollower
from grokview.screens.changes.prompts import PromptList
from grokview.screens.changes.reading import ChangesReader
from grokview.screens.changes.scopes import ALL, Scope, one_prompt
from grokview.screens.conversation.following import Follower
from grokview.screens.jobs import start_worker
from grokview.screens.keymap import Action, Where
from grokview.screens.places import Spot
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint
from grokview.widgets.pane import Pane, Panes

_NARROWEST_WITH_A_SIDEBAR = 100  # columns; below that the lists lie above the diff


class ChangesScreen(DiffScreen):
    WHERE = Where.CHANGES

    def __init__(self, context: Context, spot: Spot) -> None:
        """It opens at the spot's prompt and file, or else with all prompts if they are few."""
        super().__init__(context)
        self.conversation = spot.conversation or self.store.conversation_tail(spot.session)
        self._opening_spot = spot
        self._reader = ChangesReader(
            spot.changes or self.store.changes(self.conversation), self.jobs
        )
        self.prompts = PromptList(self._reader.tallies)
        self.prompts_pane = Pane(self.prompts, "Prompts", "prompts-pane", self._paint_range)
        self.panes = Panes(
            self.prompts_pane, self.files_pane, self.diff_pane, on_change=self.redraw
        )
        self._follower = Follower(self, self.conversation, self._session_changed)
        self._scopes = ScopeFollower(self, self.prompts, self._reader)
        self._chooser = PromptChooser(self, self.prompts, self.prompts_pane, self._scopes)
        self.prompts.report_move = self._chooser.show_choice
        self.files.is_reverted = lambda file: self.prompts.extent_reverted(file) is not None
        self._is_painted = False
        self.set_class(self.app.size.width < _NARROWEST_WITH_A_SIDEBAR, "-stacked", update=False)

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        with Container(id="body"):
            yield Container(self.prompts_pane, self.files_pane, id="lists")
            yield self.diff_pane
        yield self.key_bar

    # Keys

    def handlers(self) -> Handlers:
        when_read = self._follower.when_outline_read
        with_focus = self._with_focus
        return {
            **super().handlers(),
            Action.PREVIOUS_PROMPT: partial(when_read, partial(self._chooser.step, -1)),
            Action.NEXT_PROMPT: partial(when_read, partial(self._chooser.step, 1)),
            Action.ALL_PROMPTS: partial(when_read, self._chooser.toggle_all),
            Action.RANGE: partial(when_read, self._chooser.toggle_range),
            Action.OPEN: with_focus(open_its_call),
            Action.REVERT: with_focus(revert_it),
            Action.BLAME: partial(self.when_shown, self._blame),
            Action.REWIND: with_focus(partial(go_back_before_it, "rewind", rewind)),
            Action.RETRY: with_focus(partial(go_back_before_it, "retry", retry)),
            Action.FORK: with_focus(fork_through_it),
            Action.WORKTREE: with_focus(partial(fork_through_it, worktree=True)),
            Action.CONTINUE: partial(continue_session, self),
            Action.UNDO: partial(undo, self),
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        is_range = self.prompts.range_start is not None
        is_several = self._level() == "prompt" and (is_range or self.prompts.scope == ALL)
        in_focus = "prompts" if is_several else self._level()
        hints = [
            hint("prompt", Action.PREVIOUS_PROMPT, Action.NEXT_PROMPT),
            hint("all", Action.ALL_PROMPTS),
            Hint(self.keymap.keys(Action.NEXT_PANE)[0], "pane", Action.NEXT_PANE.command),
            hint(f"revert {in_focus}", Action.REVERT),
            hint("to turn", Action.OPEN),
            hint("end range" if is_range else "back", Action.BACK),
            hint("blame", Action.BLAME),
            hint("edit", Action.EDIT),
            hint("side by side", Action.SIDE_BY_SIDE),
            hint("range", Action.RANGE),
            hint("retry", Action.RETRY),
            hint("undo", Action.UNDO),
            hint("help", Action.HELP),
        ]
        if self.diff_pane.is_in_focus:
            hints[:2] = [hint("hunk", Action.NEXT_HUNK, Action.PREVIOUS_HUNK)]
        return self.offered(hints)

    def go_back(self) -> None:
        if self.prompts.range_start is None:
            super().go_back()
        else:
            self._chooser.toggle_range()

    def on_row_list_activated(self) -> None:
        self.handlers()[Action.OPEN]()

    def on_diff_pager_activated(self) -> None:
        self.handlers()[Action.OPEN]()

    # Following the session

    async def on_mount(self) -> None:
        """Hold back the first paint for a moment, so that it can have the diff."""
        self.show_waiting()
        start_worker(self, self._read_and_follow, "background")
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.is_shown.wait(), PATIENCE_SECONDS)

    def on_unmount(self) -> None:
        self._follower.close()
        self._reader.close()

    def on_resize(self) -> None:
        self.set_class(self.app.size.width < _NARROWEST_WITH_A_SIDEBAR, "-stacked")
        if self.is_shown.is_set():
            self._scopes.show_chosen()  # more rows may have come into view

    async def _read_and_follow(self) -> None:
        if not await self._follower.read_outline():
            self.dismiss()
            return
        await self._chooser.go_to(self._opening_spot)
        await self.painted()
        self._is_painted = True
        self.attempt(self._scopes.follow)
        self.attempt(self._read_reverted, "reverted")
        self.keep_doing(self._follower.refresh_status, every=2)
        if self.store.traits(self.subject()).can("follow"):
            await self._follower.follow()

    def _session_changed(self) -> None:
        self.prompts.turns = self.conversation.prompts()
        self.prompts.update()
        if self._follower.outline_read.is_set():
            self._scopes.is_stale.set()
        self.redraw()

    async def _read_reverted(self) -> None:
        self.prompts.reverted = await asyncio.to_thread(self.store.reverted, self.subject())
        self.redraw()

    def on_screen_resume(self) -> None:
        """A screen above this one may have reverted something, or undone that."""
        if self._is_painted:
            self.attempt(self._read_reverted, "reverted")

    def history_changed(self) -> None:
        self.attempt(self._read_reverted, "reverted")
        self.prompts.range_start = None
        self._follower.wake()
        self._session_changed()
        self._scopes.show_chosen()

    # Painting

    def scope_name(self) -> str:
        scope = self._scopes.shown or self.prompts.scope
        return scope.name if scope else "Diff"

    def _is_by_others(self) -> bool:
        scope = self._scopes.shown
        return self.files.is_by_others or (scope is not None and scope.is_by_others)

    def caveats(self) -> list[str]:
        file = self.files.file
        if file and file.mixed and file.is_known and self._is_by_others():
            return ["A command, or another session, may have made this.", *self.changes.warnings]
        extent = self.prompts.extent_reverted(file) if file else None
        if extent:
            what = "This change" if extent == "whole" else "Part of this change"
            return [f"{what} has been reverted.", *super().caveats()]
        return super().caveats()

    def authors(self) -> list[str]:
        file = self.files.file
        scope = self._scopes.shown
        if file is None or scope is None:
            return []
        if self._is_by_others():
            return [] if file.mixed else ["you, or another program"]
        return footer.authors(file.steps, with_prompts=scope != one_prompt(scope.first))

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        return [titles.header_line(self.conversation, self.prompts, palette, width)]

    def _paint_range(self, palette: Palette) -> Line:
        return titles.range_line(self.prompts, self._reader.tallies, palette)

    # Acting

    def subject(self) -> Session:
        return self.conversation.session

    def _with_focus(self, act: Callable[[SessionScreen, InFocus], None]) -> Callable[[], None]:
        """Return a key's handler, which acts on whatever is in focus."""

        async def run() -> None:
            scope = self.prompts.scope
            if scope is None:
                self.tell("There are no prompts yet.", "warning")
                return
            spot = self.diff.spot
            it = InFocus(
                conversation=self.conversation,
                scope=scope,
                level=self._level(),
                file=self.files.file,
                is_by_others=self._is_by_others(),
                hunk=spot.hunk,
                line=spot.line,
            )
            act(self, it)

        return partial(self.when_shown, run)

    def _level(self) -> Level:
        if self.prompts_pane.is_in_focus:
            return "prompt"
        has_hunk = self.diff_pane.is_in_focus and self.diff.spot.hunk is not None
        return "hunk" if has_hunk else "file"

    async def later_name(self, path: str) -> str:
        scope = self.prompts.scope or ALL
        first = scope.first if scope.is_by_others else scope.last + 1
        last = len(self.prompts.turns) - 1
        if scope == ALL or first > last:
            return path
        with self.jobs.track("Reading") as job:
            later = await self._reader.read(Scope("prompts", first, last), job)
        return next((file.path for file in later.files if file.old_path == path), path)

    def files_may_have_changed(self) -> None:
        self._scopes.is_stale.set()

    async def _blame(self) -> None:
        path, line = await self.place_on_disk("blame")
        blame(self, path, line)

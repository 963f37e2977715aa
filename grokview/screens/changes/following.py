"""Keeps the changes screen's panes in step with the choice of prompts, and with the session."""

import asyncio
import contextlib
import time
from functools import partial

from grokview.screens.changes.diff_screen import DiffScreen
from grokview.screens.changes.prompts import PromptList
from grokview.screens.changes.reading import ChangesReader
from grokview.screens.changes.scopes import ALL, Scope, one_prompt, time_before, time_since
from grokview.screens.jobs import JobCancelledError
from grokview.store.model.diffs import Changes
from grokview.store.model.errors import StoreError

PATIENCE_SECONDS = 0.15  # for which the last diff stays on screen while the next is read
_REST_SECONDS = 0.1  # at least, between two readings of a session that is growing
_REST_PER_BUSY_SECOND = 3
_SETTLING_SECONDS = 1.0
_PAUSE_SECONDS = 0.05  # before the rows are counted, so that a held key passes over them
MOST_PROMPTS_SUMMED = 100  # all together take long, so more are read only when asked for


class ScopeFollower:
    def __init__(self, screen: DiffScreen, prompts: PromptList, reader: ChangesReader) -> None:
        self.shown: Scope | None = None
        self.is_stale = asyncio.Event()
        self._screen = screen
        self._prompts = prompts
        self._reader = reader

    def show_chosen(self) -> None:
        scope = self._prompts.scope
        if scope is None:
            self._show(None, Changes())
            return
        known = self._reader.known(scope)
        if known is not None:
            self._show(scope, known)
        elif scope != self.shown:
            self._screen.is_shown.clear()
        self._screen.attempt(partial(self._read_and_look_around, scope), "reading")

    async def follow(self) -> None:
        """Read the changes again whenever the session has changed, until the screen closes."""
        while True:
            await self.is_stale.wait()
            while self.is_stale.is_set():
                await self._read_again()
            # A turn's snapshots and its last checkpoint may be written after its log has ended.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.is_stale.wait(), _SETTLING_SECONDS)
            await self._read_again()

    async def _read_again(self) -> None:
        while not self._screen.is_current:
            await asyncio.sleep(_REST_SECONDS)
        self.is_stale.clear()
        began = time.perf_counter()
        with contextlib.suppress(StoreError):  # the reading fails too, and says why
            await self._reader.refresh()
        if scope := self._prompts.scope:
            await self._read_and_look_around(scope)
        else:
            self.show_chosen()
        busy = time.perf_counter() - began
        await asyncio.sleep(max(_REST_SECONDS, busy * _REST_PER_BUSY_SECOND))

    def _show(self, scope: Scope | None, changes: Changes, problem: str = "") -> None:
        if scope == self.shown and changes is self._screen.changes:
            self._screen.is_shown.set()
            return
        keeps_place = scope == self.shown
        self.shown = scope
        self._screen.show_changes(changes, problem or _why_empty(scope, changes), keeps_place)

    def _show_waiting(self) -> None:
        if not self._screen.is_shown.is_set():
            self.shown = None
            self._screen.show_waiting()

    async def _read(self, scope: Scope) -> bool:
        """Read a scope, and show it if it is still the one chosen. Return False on a failure."""
        problem = ""
        changes = Changes()
        timer = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._show_waiting)
        try:
            if scope == self.shown:
                changes = await self._reader.read(scope)
            else:
                with self._screen.jobs.track("Reading") as job:
                    changes = await self._reader.read(scope, job)
        except JobCancelledError:
            problem = "The reading was cancelled. Choose a prompt to see its changes."
        except StoreError as error:
            problem = str(error)
        finally:
            timer.cancel()
        if scope == self._prompts.scope:
            self._show(scope, changes, problem)
        return not problem

    async def _read_and_look_around(self, scope: Scope) -> None:
        """Show a scope. Then read its neighbours ahead, and count the rows that are on screen."""
        if self._reader.known(scope) is None:
            if self.shown not in (None, scope):
                await self._screen.painted()  # the cursor's move, which reading would hold up
            if not await self._read(scope):
                return
        await self._screen.painted()
        with contextlib.suppress(StoreError):  # it is told when that row is chosen
            await self._look_around(scope)
        if self._prompts.scope not in (scope, self.shown):  # its row has gone
            self.show_chosen()

    async def _look_around(self, scope: Scope) -> None:
        prompt_count = len(self._prompts.turns)
        for prompt_index in (scope.last + 1, scope.first - 1):
            neighbour = one_prompt(prompt_index)
            if 0 <= prompt_index < prompt_count and self._reader.known(neighbour) is None:
                changes = await self._reader.read_ahead(neighbour)
                if changes.files:
                    await self._screen.prepare(changes.files[0])
        await asyncio.sleep(_PAUSE_SECONDS)
        if prompt_count > MOST_PROMPTS_SUMMED and not self._reader.is_counted(ALL):
            self._reader.tallies.pop(ALL, None)  # it is out of date, and is not counted again
        self._prompts.update()
        while row := self._next_to_count():
            await self._reader.count(row)
            self._prompts.update()

    def _next_to_count(self) -> Scope | None:
        prompts = [row for row in self._prompts.visible_rows() if row.kind == "prompts"]
        wanted = [*prompts, *(time_before(row.first) for row in prompts)]
        prompt_count = len(self._prompts.turns)
        if prompt_count <= MOST_PROMPTS_SUMMED:
            wanted.append(ALL)
        if one_prompt(prompt_count - 1) in prompts:
            wanted.append(time_since(prompt_count))
        return next((row for row in wanted if not self._reader.is_counted(row)), None)


def _why_empty(scope: Scope | None, changes: Changes) -> str:
    if scope is None:
        return "No prompts yet, so nothing has changed."
    if scope.is_by_others:
        return "No file is known to have changed here."
    if scope.kind == "prompts" and scope.first == scope.last:
        if changes.warnings:
            return f"No change by prompt {scope.name} is recorded."
        return f"Prompt {scope.name} changed no files."
    if changes.warnings:
        return "No change by these prompts is recorded."
    return "Taken together, these prompts changed no files."

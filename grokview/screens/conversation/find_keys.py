"""The timeline's find: its field, its keys, and the count that it keeps in the background."""

import asyncio
import re
import time
from functools import partial

from rich.segment import Segment

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.screens.base import AnyScreen, Handlers
from grokview.screens.conversation.finding import Finder
from grokview.screens.conversation.following import Follower
from grokview.screens.conversation.matches import Matches, literal_pattern
from grokview.screens.conversation.opening import Found, entry_of_hit
from grokview.screens.conversation.view import ConversationView
from grokview.screens.jobs import in_slices
from grokview.screens.keymap import Action
from grokview.store.model.progress import Slices
from grokview.widgets.search_field import SearchField

_SHOW_COUNT_SECONDS = 0.2  # how often a count that is under way is shown, or begun again


class FindKeys:
    def __init__(self, screen: AnyScreen, view: ConversationView, follower: Follower) -> None:
        self._screen = screen
        self._view = view
        self._timeline = view.timeline
        self._outline_read = follower.outline_read
        self.field = SearchField(
            key=screen.keymap.name(Action.FIND), invitation="", example="find in this conversation"
        )
        self.is_own = False  # typed here, rather than brought from the picker's search
        self._finder: Finder | None = None
        self._stepping = asyncio.Lock()  # so that each of several quick keys goes one match on
        self._has_grown = asyncio.Event()
        self._remark = ""

    def handlers(self) -> Handlers:
        if self.field.is_editing:
            return {
                Action.SUBMIT: self._submit,
                Action.STOP_TYPING: self._submit,
                Action.CLEAR: self.clear,
            }
        return {
            Action.FIND: self._start_typing,
            Action.NEXT_MATCH: partial(self._step, 1),
            Action.PREVIOUS_MATCH: partial(self._step, -1),
        }

    def remark(self, palette: Palette) -> Line:
        """Return how the find stands, such as "3 of 17"."""
        return [Segment(self._remark, palette.caution + palette.bold)]

    def session_changed(self) -> None:
        self._has_grown.set()

    def text_changed(self) -> None:
        if self.field.is_editing:
            self._timeline.pattern = literal_pattern(self.field.text)
            self._timeline.redraw()

    def open_at(self, found: Found) -> Slices:
        """Go to what the picker's search found, from where the keys for matches go on."""
        if found.hit.field == "title":
            return
        view = self._view
        self._look_for(found.pattern)
        target = yield from entry_of_hit(view.sections, found)
        if target and self._finder:
            yield from self._finder.show(target.section, target.key, 0)
        elif target:
            view.go_to_entry(target.section, target.key)
        self._show_count()

    async def _start_typing(self) -> None:
        self._look_for(None)
        self.field.display = True
        await self.field.begin()
        self._screen.key_bar.redraw()

    def clear(self) -> None:
        self._stop_typing(None)

    def _submit(self) -> None:
        self._stop_typing(literal_pattern(self.field.text))
        if self._finder:
            self._step(1)

    def _stop_typing(self, pattern: re.Pattern[str] | None) -> None:
        self.field.clear()
        self.field.display = False
        self.is_own = pattern is not None
        self._look_for(pattern)
        self._screen.redraw()

    def _look_for(self, pattern: re.Pattern[str] | None) -> None:
        view = self._view
        self._timeline.pattern = pattern
        self._timeline.current_match = None
        self._finder = None
        if pattern:
            matches = Matches(pattern, view.sections, view.unfolded)
            self._finder = Finder(self._timeline, view.sections, matches)
        self._screen.attempt(self._keep_count, "count")  # it replaces the last pattern's
        self._show_count()
        self._screen.redraw()

    def _step(self, direction: int) -> None:
        if self._finder:
            self._screen.attempt(partial(self._find, self._finder, direction))
        else:
            key = self._screen.keymap.name(Action.FIND)
            self._screen.tell(f"Press {key} first, and type what to find.")

    async def _find(self, finder: Finder, direction: int) -> None:
        screen = self._screen
        await self._outline_read.wait()
        async with self._stepping:
            is_first = finder.current is None
            with screen.jobs.track("Finding") as job:
                await in_slices(self._while_wanted(finder, finder.find(direction)), job.report)
        if finder is not self._finder:
            return
        self._show_count()
        if finder.outcome == "nothing":
            screen.tell("No match in this conversation.", "warning")
        elif finder.outcome == "wrapped" and not is_first:
            edge = "top" if direction > 0 else "end"
            screen.tell(f"Went on from the {edge}.", seconds=2)

    def _while_wanted(self, finder: Finder, slices: Slices) -> Slices:
        while finder is self._finder and (share := next(slices, None)) is not None:
            yield share

    async def _keep_count(self) -> None:
        await self._outline_read.wait()
        while self._finder:
            self._has_grown.clear()
            await in_slices(self._counting(self._finder.matches))
            self._show_count()
            await self._has_grown.wait()
            await asyncio.sleep(_SHOW_COUNT_SECONDS)

    def _counting(self, matches: Matches) -> Slices:
        show_at = time.monotonic() + _SHOW_COUNT_SECONDS
        for share in matches.count_all():
            if time.monotonic() > show_at:
                show_at = time.monotonic() + _SHOW_COUNT_SECONDS
                self._show_count()
            yield share

    def _show_count(self) -> None:
        self._remark = _count_in_words(self._finder) if self._finder else ""
        self._view.timeline_pane.redraw()


def _count_in_words(finder: Finder) -> str:
    total = finder.matches.total()
    if not finder.matches.is_counted:
        return f"counting… {total:,}"
    ordinal = finder.matches.ordinal(finder.current) if finder.current else None
    if ordinal:
        return f"{ordinal:,} of {total:,}"
    return f"{total:,} found" if total else "no match"

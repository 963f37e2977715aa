"""One session's timeline, following it as it grows."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from grokview.render.entries import EntryPainter
from grokview.render.labels import author_of
from grokview.render.lines import Line, Piece
from grokview.render.outline import header_line
from grokview.render.palette import Palette
from grokview.screens.actions import SessionScreen
from grokview.screens.base import HELP, MOVEMENT, Context
from grokview.screens.finding import Finder, literal_pattern
from grokview.screens.jobs import JobCancelledError, in_slices, start_worker
from grokview.screens.keys import bind
from grokview.screens.sections import ConversationSections
from grokview.screens.watching import DirectoryWatch
from grokview.store.model.conversation import Branch, Turn
from grokview.store.model.entries import Compaction, Entry
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage
from grokview.widgets.bars import Header, Hint
from grokview.widgets.flow import Place
from grokview.widgets.outline import PromptOutline
from grokview.widgets.search_field import SearchField
from grokview.widgets.timeline import Timeline

if TYPE_CHECKING:
    from grokview.store.model.search import Hit

_FIRST_PAINT_SECONDS = 0.03  # for the frame to reach the terminal


class ConversationScreen(SessionScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("enter,space", "fold", "Fold or unfold; open a subagent"),
        bind("left_square_bracket", "prompt(-1)", "Previous prompt"),
        bind("right_square_bracket", "prompt(1)", "Next prompt"),
        bind("r", "rewind", "Rewind to before this prompt, after a preview"),
        bind("f", "fork", "Fork through this turn, or revive this branch"),
        bind("F", "fork(True)", "The same, with the files, in a git worktree"),
        bind("slash", "find", "Find"),
        bind("n", "find_next(1)", "Next match"),
        bind("N", "find_next(-1)", "Previous match"),
        bind("s", "toggle_synthetic", "Show or hide synthetic items"),
        bind("t", "toggle_thoughts", "Show or hide thoughts"),
        bind("v", "model_view", "The model's view"),
        bind("ctrl+y", "copy", "Copy this item, or a prompt just dropped"),
        *MOVEMENT,
        bind("q", "app.quit", "Quit"),
    ]
    HINTS: ClassVar[Sequence[Hint]] = (
        Hint("[/]", "prompt", "prompt(-1)"),
        Hint("space", "fold", "fold"),
        Hint("r", "rewind", "rewind"),
        Hint("f", "fork", "fork"),
        Hint("c", "continue", "continue"),
        Hint("/", "find", "find"),
        Hint("esc", "back", "back"),
        Hint("v", "model's view", "model_view"),
        Hint("u", "undo", "undo"),
        Hint("i", "details", "details"),
        HELP,
    )

    def __init__(
        self,
        context: Context,
        session: Session,
        hit: tuple[Hit, re.Pattern[str] | None] | None = None,
    ) -> None:
        super().__init__(context)
        self._hit = hit
        self._watch: DirectoryWatch | None = None
        self.conversation = self.store.conversation_tail(session)
        self.sections = ConversationSections(self.conversation, self._read_later)
        self._usage: Usage | None = None
        self._reading: set[int] = set()
        self._fully_read = asyncio.Event()
        self.timeline = Timeline(
            self.sections, self._paint_entry, self.sections.is_open, "timeline"
        )
        self.outline = PromptOutline()
        self.header = Header(self._paint_header, "header")
        self.field = SearchField("", "find in this conversation")
        self._finder = Finder(self.timeline, self.sections)

    def compose(self) -> ComposeResult:
        yield self.header
        with Horizontal(id="body"):
            yield self.outline
            yield self.timeline
        yield self.field
        yield self.key_bar

    def on_mount(self) -> None:
        self._mark_outline()
        self.call_after_refresh(self._start_following)

    def _start_following(self) -> None:
        start_worker(self, self._follow, "background")
        self.set_timer(_FIRST_PAINT_SECONDS, self.timeline.start_highlighting)
        self.keep_doing(self._refresh_status, every=2)

    def on_unmount(self) -> None:
        if self._watch:
            self._watch.close()

    async def _follow(self) -> None:
        conversation = self.conversation
        try:
            with self.jobs.track("Reading") as job:
                await in_slices(conversation.refresh(), job.report)
        except JobCancelledError:
            self.action_back()
            return
        self._show_changes()
        self._fully_read.set()
        if self._hit:
            await in_slices(self._finder.open_at(*self._hit))
        if not self.store.traits(conversation.session).can("follow"):
            return
        self._watch = DirectoryWatch(conversation.session.directory)
        while True:
            await self._watch.changed()
            seen = conversation.revision
            await in_slices(conversation.refresh())
            if conversation.revision != seen:
                self._show_changes()

    async def _refresh_status(self) -> None:
        conversation = self.conversation
        before = conversation.is_running, conversation.warnings()
        await asyncio.to_thread(self.store.refresh_status, conversation)
        if (conversation.is_running, conversation.warnings()) != before:
            self._show_changes()

    def _read_later(self, turn: Turn) -> None:
        async def read() -> None:
            try:
                with self.jobs.track("Reading") as job:
                    await in_slices(turn.read(), job.report)
            except JobCancelledError:
                self.dismiss()
                return
            finally:
                self._reading.discard(turn.position)
            self._show_changes()

        if turn.position not in self._reading:
            self._reading.add(turn.position)
            self.attempt(read)

    def _show_changes(self) -> None:
        self.sections.update()
        self._usage = self.conversation.usage()
        self.timeline.redraw()
        self._mark_outline()
        self.outline.redraw()

    def _paint_entry(self, entry: Entry, is_open: bool, palette: Palette) -> list[Piece]:
        author = author_of(self.conversation.session.is_subagent)
        return EntryPainter(palette, author)(entry, is_open)

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        return [
            header_line(self.conversation, self._usage, self.timeline.following, palette, width)
        ]

    def _mark_outline(self) -> None:
        cursor = self.timeline.cursor
        self.outline.follow(self.sections.parts, cursor.section if cursor else 0)
        self.header.redraw()

    def hints(self) -> Sequence[Hint]:
        if self.field.is_editing:
            return [Hint("enter", "find"), Hint("esc", "cancel", "back")]
        finding = [Hint("n/N", "next, previous match", "find_next(1)")] * bool(
            self.timeline.pattern
        )
        return [*finding, *self.HINTS]

    def subject(self) -> Session:
        return self.conversation.session

    def select(self, session: Session) -> None:
        self.attempt(partial(self._switch_to, session))

    async def _switch_to(self, session: Session) -> None:
        """The fork's timeline covers this one, and leaving it leaves both."""
        screen = ConversationScreen(self.context, session)
        self.dismiss(await self.app.push_screen_wait(screen) or session)

    def went_back(self) -> None:
        self.timeline.following = True
        if self._watch:
            self._watch.wake()

    def on_timeline_moved(self) -> None:
        self.context.dropped_prompt = None
        self._mark_outline()

    def on_timeline_activated(self) -> None:
        self.action_fold()

    def on_row_list_moved(self) -> None:
        if (mark := self.outline.selected) and (
            place := self.timeline.flow.nearest(Place(mark[0], 0))
        ):
            positions = [entry.position for entry in self.sections.entries(place.section)]
            if isinstance(mark[1], Compaction) and mark[1].position in positions:
                place = place._replace(entry=positions.index(mark[1].position))
            self.timeline.go_to(place, at_top=True)

    def action_move(self, step: int) -> None:
        self.timeline.move(step)

    def action_page(self, pages: int) -> None:
        self.timeline.turn_page(pages)

    def action_first(self) -> None:
        self._when_read(self.timeline.go_to_start)

    def action_last(self) -> None:
        self.timeline.go_to_end()

    def action_prompt(self, step: int) -> None:
        cursor, flow = self.timeline.cursor, self.timeline.flow
        places = flow.entries_from(cursor, step) if cursor else iter(())
        if place := next((place for place in places if flow.entry(place).starts_turn), None):
            self.timeline.go_to(place, at_top=True)
        elif step > 0:
            self.timeline.go_to_end()
        else:
            self.timeline.go_to_start()

    def action_fold(self) -> None:
        entry = self.timeline.selected
        if entry is None or entry.kind in ("interruption", "warning", "notice"):
            self.tell("There is nothing here to fold.")
        elif entry.subagent is None:
            self.timeline.hold()
            self.sections.toggle(entry)
            if cursor := self.timeline.cursor:
                self.timeline.go_to(cursor)
        elif child := self.store.relative(self.subject(), entry.subagent.session_id):
            self.app.push_screen(ConversationScreen(self.context, child))
        else:
            self.tell("The subagent's session is not on disk.", "warning")

    def action_toggle_synthetic(self) -> None:
        self.sections.show_synthetic ^= True
        self._show_changes()
        self.tell(f"Synthetic items are {'shown' if self.sections.show_synthetic else 'hidden'}.")

    def action_toggle_thoughts(self) -> None:
        self.sections.show_thoughts ^= True
        self._show_changes()
        self.tell(f"Thoughts are {'shown' if self.sections.show_thoughts else 'hidden'}.")

    def _when_read(self, then: Callable[[], None]) -> None:
        """Prompt numbers are provisional until the whole log has been scanned."""

        async def wait() -> None:
            await self._fully_read.wait()
            then()

        if self._fully_read.is_set():
            then()
        else:
            self.attempt(wait)

    def _part_at_cursor(self) -> Turn | Branch | None:
        """Above the first turn that is the first, and below the last, the last."""
        cursor, prompts = self.timeline.cursor, self.conversation.prompts()
        part = self.sections.parts[cursor.section] if cursor else None
        if part is None and prompts:
            return prompts[-1] if cursor and cursor.section else prompts[0]
        return part

    def action_rewind(self) -> None:
        self._when_read(self._rewind_here)

    def _rewind_here(self) -> None:
        part = self._part_at_cursor()
        if isinstance(part, Branch) and part is self.conversation.parts[-1]:
            self.rewind(self.subject(), None)  # where the cursor is after a rewind
        elif isinstance(part, Branch) or (part and part.branch is not None):
            self.tell("This branch has been rewound already. f revives it as a fork.", "warning")
        else:
            self.rewind(self.subject(), (part.prompt_index if part else None) or 0)

    def action_fork(self, worktree: bool = False) -> None:
        self._when_read(partial(self._fork_here, worktree))

    def _fork_here(self, worktree: bool) -> None:
        part, before, branch = self._part_at_cursor(), None, None
        if isinstance(part, Branch):
            branch = part.number
        elif part and part.prompt_index is not None:
            before, branch = part.prompt_index + 1, part.branch
        self.fork(self.subject(), before=before, branch=branch, worktree=worktree)

    def action_model_view(self) -> None:
        from grokview.screens.model_view import ModelViewScreen

        async def show() -> None:
            await self._fully_read.wait()
            view = await self.jobs.in_thread("Reading", self.conversation.model_view)
            await self.app.push_screen(ModelViewScreen(self.context, self.subject(), view))

        if self.able_session("read", "show"):
            self.attempt(show, "model view")

    def action_copy(self) -> None:
        if not self.copy_dropped_prompt() and (entry := self.timeline.selected):
            self.copy(entry.full_text(), "this item")

    def action_find(self) -> None:
        self.field.begin()

    def takes(self, event: events.Event) -> bool:
        return self.field.takes(event)

    def on_search_field_began(self) -> None:
        self.add_class("finding")
        self.key_bar.redraw()

    def on_search_field_changed(self) -> None:
        if self.field.is_editing:
            self.timeline.pattern = literal_pattern(self.field.text)
            self.timeline.redraw()

    def on_search_field_ended(self, event: SearchField.Ended) -> None:
        self._end_finding("" if event.key == "escape" else event.text)
        if self.timeline.pattern:
            self.action_find_next(1, fresh=True)

    def _end_finding(self, text: str) -> None:
        self.field.clear()
        self.remove_class("finding")
        self.timeline.pattern = literal_pattern(text)
        self.redraw()

    def action_find_next(self, step: int, fresh: bool = False) -> None:
        async def find() -> None:
            await self._fully_read.wait()
            with self.jobs.track("Finding") as job:
                await in_slices(self._finder.find(step, fresh), job.report)
            if self._finder.outcome == "nothing":
                self.tell("No match in this conversation.", "warning")
            elif self._finder.outcome == "wrapped" and not fresh:
                self.tell(f"Went on from the {'top' if step > 0 else 'end'}.", seconds=2)

        if self.timeline.pattern:
            self.attempt(find, "find")
        else:
            self.tell("Press / first, and type what to find.")

    def action_back(self) -> None:
        if self.field.is_editing or (self.timeline.pattern and not self._hit):
            self._end_finding("")
        else:
            super().action_back()

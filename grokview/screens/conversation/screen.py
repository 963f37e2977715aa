"""The timeline's screen: its keys, and what each does at the cursor."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from grokview.render.entries import EntryPainter
from grokview.render.labels import author_of
from grokview.render.lines import Line, Piece
from grokview.render.outline import header_line
from grokview.render.palette import Palette
from grokview.screens.actions.compare import compare_with_parent
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.actions.copy import copy, copy_dropped_prompt
from grokview.screens.actions.details import show_details
from grokview.screens.actions.export import export
from grokview.screens.actions.fork import fork
from grokview.screens.actions.retry import retry
from grokview.screens.actions.rewind import rewind
from grokview.screens.actions.undo import undo
from grokview.screens.base import Context, Handlers, SessionScreen
from grokview.screens.conversation.finding import Finder, Found, literal_pattern
from grokview.screens.conversation.following import Follower
from grokview.screens.conversation.outline_facts import OutlineFacts
from grokview.screens.conversation.sections import ConversationSections
from grokview.screens.jobs import in_slices, start_worker
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement
from grokview.screens.places import Spot
from grokview.store.model.conversation import Branch, Turn
from grokview.store.model.entries import Compaction, Entry
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage
from grokview.widgets.bars import Header, Hint
from grokview.widgets.flow import Place
from grokview.widgets.outline import PromptOutline
from grokview.widgets.search_field import SearchField
from grokview.widgets.timeline import Timeline

_FIRST_PAINT_SECONDS = 0.03  # for the frame to reach the terminal


class ConversationScreen(SessionScreen):
    WHERE = Where.TIMELINE

    def __init__(
        self,
        context: Context,
        session: Session,
        found: Found | None = None,
        spot: Spot | None = None,
    ) -> None:
        """It opens at what a search `found`, at a `spot`, or else at the end."""
        super().__init__(context)
        self._found = found
        self._spot = spot
        self._usage: Usage | None = None
        already_open = spot.conversation if spot else None
        self.conversation = already_open or self.store.conversation_tail(session)
        self._follower = Follower(self, self.conversation, self._show_changes)
        self.sections = ConversationSections(self.conversation, self._follower.read_later)
        self.timeline = Timeline(
            self.sections, self._paint_entry, self.sections.is_open, "timeline"
        )
        self.outline = PromptOutline(self._inherited_prompts)
        self._facts = OutlineFacts(self, self.conversation, self.outline)
        self.header = Header(self._paint_header, "header")
        self.field = SearchField(
            key=self.keymap.name(Action.FIND), invitation="", example="find in this conversation"
        )
        self._finder = Finder(self.timeline, self.sections)

    def compose(self) -> ComposeResult:
        yield self.header
        with Horizontal(id="body"):
            yield self.outline
            yield self.timeline
        yield self.field
        yield self.key_bar

    # Keys

    def handlers(self) -> Handlers:
        when_read = self._follower.when_outline_read
        handlers: Handlers = {
            **super().handlers(),
            **movement(self.timeline, self.timeline.move),
            Action.TOP: partial(when_read, self.timeline.go_to_start),
            Action.PREVIOUS_PROMPT: partial(self._go_to_prompt, -1),
            Action.NEXT_PROMPT: partial(self._go_to_prompt, 1),
            Action.OPEN: self._fold_or_open,
            Action.FOLD: self._fold_or_open,
            Action.SYNTHETIC: self._toggle_synthetic,
            Action.THOUGHTS: self._toggle_thoughts,
            Action.FIND: self._start_typing,
            Action.NEXT_MATCH: partial(self._find_next, 1),
            Action.PREVIOUS_MATCH: partial(self._find_next, -1),
            Action.MODEL_VIEW: self._open_model_view,
            Action.REWIND: partial(when_read, partial(self._go_back_here, rewind)),
            Action.RETRY: partial(when_read, partial(self._go_back_here, retry)),
            Action.FORK: partial(when_read, self._fork_here),
            Action.WORKTREE: partial(when_read, partial(self._fork_here, worktree=True)),
            Action.CHANGES: partial(when_read, self._show_changed_files),
            Action.COMPARE: partial(compare_with_parent, self),
            Action.CONTINUE: partial(continue_session, self),
            Action.UNDO: partial(undo, self),
            Action.DETAILS: partial(show_details, self),
            Action.EXPORT: partial(export, self),
            Action.COPY: self._copy,
        }
        if self.field.is_editing:
            handlers[Action.SUBMIT] = self._submit_find
            handlers[Action.STOP_TYPING] = self._submit_find
            handlers[Action.CLEAR] = self._clear_find
        return handlers

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        if self.field.is_editing:
            return [hint("find", Action.SUBMIT), hint("cancel", Action.CLEAR)]
        hints = [
            hint("prompt", Action.PREVIOUS_PROMPT, Action.NEXT_PROMPT),
            hint("fold", Action.FOLD),
            hint("changes", Action.CHANGES),
            hint("rewind", Action.REWIND),
            hint("retry", Action.RETRY),
            hint("fork", Action.FORK),
            hint("continue", Action.CONTINUE),
            hint("find", Action.FIND),
            hint("back", Action.BACK),
            hint("model's view", Action.MODEL_VIEW),
            hint("undo", Action.UNDO),
            hint("details", Action.DETAILS),
            hint("help", Action.HELP),
        ]
        if self.timeline.pattern:
            hints.insert(0, hint("next, previous match", Action.NEXT_MATCH, Action.PREVIOUS_MATCH))
        return hints

    # Following the session

    def on_mount(self) -> None:
        self._show_position()
        self.call_after_refresh(self._start_following)

    def on_unmount(self) -> None:
        self._follower.close()
        self._facts.close()

    def _start_following(self) -> None:
        start_worker(self, self._read_and_follow, "background")
        self.set_timer(_FIRST_PAINT_SECONDS, self.timeline.start_highlighting)
        self.keep_doing(self._follower.refresh_status, every=2)

    async def _read_and_follow(self) -> None:
        if not await self._follower.read_outline():
            self.go_back()
            return
        start_worker(self, self._facts.keep_up, "background")
        if self._found:
            await in_slices(self._finder.open_at(self._found))
        if self._spot:
            await in_slices(self._finder.open_at_spot(self._spot))
        if self.store.traits(self.subject()).can("follow"):
            await self._follower.follow()

    def history_changed(self) -> None:
        self.timeline.following = True
        self._follower.wake()
        self._facts.session_changed()

    # Painting

    def _show_changes(self) -> None:
        self.sections.update()
        self._usage = self.conversation.usage()
        self.timeline.redraw()
        self._show_position()
        self.outline.redraw()
        self._facts.session_changed()

    def _inherited_prompts(self) -> int | None:
        conversation = self.conversation
        return None if conversation.is_provisional else conversation.inherited_prompts()

    def _show_position(self) -> None:
        """Bring the outline and the header into step with the timeline's cursor."""
        cursor = self.timeline.cursor
        self.outline.follow(self.sections.parts, cursor.section if cursor else 0)
        self.header.redraw()

    def _paint_entry(self, entry: Entry, is_open: bool, palette: Palette) -> list[Piece]:
        paint = EntryPainter(
            palette,
            author=author_of(self.conversation.session.is_subagent),
            open_key=self.keymap.name(Action.OPEN),
            fork_key=self.keymap.name(Action.FORK),
            side_by_side=self.timeline.flow.is_wide,
        )
        return paint(entry, is_open)

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        following = self.timeline.following
        key = self.keymap.name(Action.BOTTOM)
        return [header_line(self.conversation, self._usage, following, key, palette, width)]

    # Moving and folding

    def on_timeline_moved(self) -> None:
        self.context.dropped_prompt = None
        self._show_position()
        self._facts.moved()

    def on_prompt_outline_resized(self) -> None:
        self._facts.moved()

    def on_timeline_activated(self) -> None:
        self._fold_or_open()

    def on_row_list_moved(self) -> None:
        """Scroll the timeline to what was selected in the outline."""
        mark = self.outline.selected
        if mark is None:
            return
        place = self.timeline.flow.nearest(Place(mark.section, 0))
        if place is None:
            return
        if isinstance(mark.subject, Compaction):
            positions = [entry.position for entry in self.sections.entries(place.section)]
            if mark.subject.position in positions:
                place = place._replace(entry=positions.index(mark.subject.position))
        self.timeline.go_to(place, at_top=True)

    def _go_to_prompt(self, direction: int) -> None:
        flow = self.timeline.flow
        if cursor := self.timeline.cursor:
            for place in flow.entries_from(cursor, direction):
                if flow.entry(place).starts_turn:
                    self.timeline.go_to(place, at_top=True)
                    return
        if direction > 0:
            self.timeline.go_to_end()
        else:
            self.timeline.go_to_start()

    def _fold_or_open(self) -> None:
        entry = self.timeline.selected
        if entry is None or entry.kind in ("interruption", "warning", "notice"):
            self.tell("There is nothing here to fold.")
        elif entry.subagent:
            self._open_subagent(entry.subagent.session_id)
        else:
            self.timeline.hold()
            self.sections.toggle(entry)
            if cursor := self.timeline.cursor:
                self.timeline.go_to(cursor)

    def _open_subagent(self, session_id: str) -> None:
        if subagent := self.store.relative(self.subject(), session_id):
            self.app.push_screen(ConversationScreen(self.context, subagent))
        else:
            self.tell("The subagent's session is not on disk.", "warning")

    def _toggle_synthetic(self) -> None:
        self.sections.show_synthetic = not self.sections.show_synthetic
        self._show_filter("Synthetic items", self.sections.show_synthetic)

    def _toggle_thoughts(self) -> None:
        self.sections.show_thoughts = not self.sections.show_thoughts
        self._show_filter("Thoughts", self.sections.show_thoughts)

    def _show_filter(self, what: str, is_shown: bool) -> None:
        self._show_changes()
        state = "shown" if is_shown else "hidden"
        self.tell(f"{what} are {state}.")

    # Acting on the session

    def subject(self) -> Session:
        return self.conversation.session

    def select(self, session: Session) -> None:
        self.attempt(partial(self._switch_to, session))

    async def _switch_to(self, session: Session) -> None:
        """Open a fork's timeline over this one. Leaving it leaves both."""
        selected = await self.app.push_screen_wait(ConversationScreen(self.context, session))
        self.dismiss(selected or session)

    def _part_at_cursor(self) -> Turn | Branch | None:
        """Return the cursor's turn or branch. Above or below them all, the nearest prompt."""
        cursor = self.timeline.cursor
        section = cursor.section if cursor else 0
        part = self.sections.parts[section]
        if part is not None:
            return part
        prompts = self.conversation.prompts()
        if not prompts:
            return None
        return prompts[0] if section == 0 else prompts[-1]

    def _go_back_here(self, action: Callable[[SessionScreen, Session, int | None], None]) -> None:
        """Rewind or retry the cursor's prompt."""
        part = self._part_at_cursor()
        if part is None:
            action(self, self.subject(), 0)
        elif isinstance(part, Turn) and part.branch is None:
            action(self, self.subject(), part.prompt_index or 0)
        elif isinstance(part, Branch) and part is self.conversation.parts[-1]:
            action(self, self.subject(), None)  # the cursor is here after a rewind: go one further
        else:
            key = self.keymap.name(Action.FORK)
            text = f"This branch has been rewound already. {key} revives it as a fork."
            self.tell(text, "warning")

    def _show_changed_files(self) -> None:
        """Open the changes of the cursor's prompt, at the file of the cursor's call."""
        part = self._part_at_cursor()
        if isinstance(part, Branch) or (part and part.branch is not None):
            key = self.keymap.name(Action.FORK)
            text = f"This branch has been rewound. {key} revives it as a fork, with its changes."
            self.tell(text, "warning")
            return
        entry = self.timeline.selected
        spot = Spot(
            self.subject(),
            part.prompt_index if part else None,
            call_id=entry.tool.id if entry and entry.tool else "",
            conversation=self.conversation,
            changes=self._facts.lend(),
        )
        self.context.navigator.open_changes(spot)

    def _fork_here(self, worktree: bool = False) -> None:
        part = self._part_at_cursor()
        before = None
        branch = None
        if isinstance(part, Branch):
            branch = part.number
        elif part and part.prompt_index is not None:
            before = part.prompt_index + 1
            branch = part.branch
        fork(self, self.subject(), before=before, branch=branch, worktree=worktree)

    def _open_model_view(self) -> None:
        from grokview.screens.model_view.screen import ModelViewScreen

        async def read_and_show() -> None:
            await self._follower.outline_read.wait()
            view = await self.jobs.in_thread("Reading", self.conversation.model_view)
            await self.app.push_screen(ModelViewScreen(self.context, self.subject(), view))

        if self.subject_to("show", needs="read"):
            self.attempt(read_and_show, "model view")

    def _copy(self) -> None:
        if copy_dropped_prompt(self):
            return
        if entry := self.timeline.selected:
            copy(self, entry.full_text(), "this item")

    def go_back(self) -> None:
        has_own_find = self.timeline.pattern and not self._found  # not the picker's search
        if self.field.is_editing or has_own_find:
            self._clear_find()
        else:
            super().go_back()

    # Finding

    def on_input_changed(self) -> None:
        if self.field.is_editing:
            self.timeline.pattern = literal_pattern(self.field.text)
            self.timeline.redraw()

    async def _start_typing(self) -> None:
        self.field.display = True
        await self.field.begin()
        self.key_bar.redraw()

    def _stop_typing(self, text_to_find: str) -> None:
        self.field.clear()
        self.field.display = False
        self.timeline.pattern = literal_pattern(text_to_find)
        self.redraw()

    def _clear_find(self) -> None:
        self._stop_typing("")

    def _submit_find(self) -> None:
        self._stop_typing(self.field.text)
        if self.timeline.pattern:
            self._find_next(1, fresh=True)

    def _find_next(self, direction: int, fresh: bool = False) -> None:
        if self.timeline.pattern:
            self.attempt(partial(self._find, direction, fresh), "find")
        else:
            self.tell(f"Press {self.keymap.name(Action.FIND)} first, and type what to find.")

    async def _find(self, direction: int, fresh: bool) -> None:
        await self._follower.outline_read.wait()
        with self.jobs.track("Finding") as job:
            await in_slices(self._finder.find(direction, fresh), job.report)
        if self._finder.outcome == "nothing":
            self.tell("No match in this conversation.", "warning")
        elif self._finder.outcome == "wrapped" and not fresh:
            edge = "top" if direction > 0 else "end"
            self.tell(f"Went on from the {edge}.", seconds=2)

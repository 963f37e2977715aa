"""The timeline's screen: it puts the parts together, and keeps them up with the session."""

import time
from collections.abc import Sequence
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from grokview.render.header import Figures, header_line
from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.screens.base import Context, Handlers, SessionScreen
from grokview.screens.conversation.find_keys import FindKeys
from grokview.screens.conversation.folding_keys import FoldingKeys
from grokview.screens.conversation.following import Follower
from grokview.screens.conversation.opening import Found, entry_at_spot
from grokview.screens.conversation.outline_facts import OutlineFacts
from grokview.screens.conversation.sections import ConversationSections
from grokview.screens.conversation.session_keys import SessionKeys
from grokview.screens.conversation.view import ConversationView
from grokview.screens.jobs import in_slices, start_worker
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement, pane_movement
from grokview.screens.places import Spot
from grokview.store.model.families import ForkPoint
from grokview.store.model.progress import Slices
from grokview.store.model.session import Session
from grokview.store.model.status import Status
from grokview.store.model.usage import Usage
from grokview.widgets.bars import Header, Hint

_FIRST_PAINT_SECONDS = 0.03  # for the frame to reach the terminal
_LOOK_AROUND_SECONDS = 10  # for a killed rewind; a grok that comes or goes shows in its status
_WHILE_TYPING = (Action.DOWN, Action.UP, Action.PAGE_DOWN, Action.PAGE_UP)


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
        self._status: Status | None = None
        already_open = spot.conversation if spot else None
        self.conversation = already_open or self.store.conversation_tail(session)
        self._follower = Follower(self, self.conversation, self._show_changes)
        self.sections = ConversationSections(self.conversation, self._follower.read_later)
        self.view = ConversationView(self, self.sections, self._paint_remark)
        self.timeline = self.view.timeline
        self._facts = OutlineFacts(self, self.conversation, self.view)
        self.header = Header(self._paint_header, "header")
        self._find = FindKeys(self, self.view, self._follower)
        self._folding = FoldingKeys(self, self.view)
        self._acting = SessionKeys(self, self.view, self._follower, self._facts)

    def compose(self) -> ComposeResult:
        yield self.header
        with Horizontal(id="body"):
            yield self.view.outline_pane
            yield self.view.timeline_pane
        yield self._find.field
        yield self.key_bar

    # Keys

    def handlers(self) -> Handlers:
        moving = self._movement()
        if self._find.field.is_editing:  # the field has its own use for the other keys
            moving = {action: moving[action] for action in _WHILE_TYPING}
            return {**super().handlers(), **moving, **self._find.handlers()}
        return {
            **super().handlers(),
            **self._folding.handlers(),
            **self._acting.handlers(),
            **self._find.handlers(),
            **moving,
        }

    def _movement(self) -> Handlers:
        view = self.view
        if view.outline_pane.is_in_focus:
            handlers = movement(view.outline, view.outline.move)
            handlers |= pane_movement(view.panes, view.outline)
            handlers[Action.OPEN] = self._open_from_outline
        else:
            handlers = movement(self.timeline, self.timeline.move)
            handlers |= pane_movement(view.panes, self.timeline)
            when_read = self._follower.when_outline_read
            handlers[Action.TOP] = partial(when_read, self.timeline.go_to_start)
        return {
            **handlers,
            Action.PREVIOUS_PROMPT: partial(view.go_to_prompt, -1),
            Action.NEXT_PROMPT: partial(view.go_to_prompt, 1),
            Action.NEXT_PANE: partial(view.step_focus, 1),
            Action.PREVIOUS_PANE: partial(view.step_focus, -1),
            Action.OUTLINE: view.toggle_outline,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        if self._find.field.is_editing:
            return [hint("find", Action.SUBMIT), hint("cancel", Action.CLEAR)]
        hints = []
        if self.timeline.pattern:
            hints.append(hint("match", Action.NEXT_MATCH, Action.PREVIOUS_MATCH))
        if self.view.outline_pane.is_in_focus:
            hints.append(hint("go there", Action.OPEN))
        hints += [
            hint("changes", Action.CHANGES),
            hint("rewind", Action.REWIND),
            hint("retry", Action.RETRY),
            hint("fork", Action.FORK),
            hint("continue", Action.CONTINUE),
            hint("find", Action.FIND),
            hint("outline", Action.OUTLINE),
            hint("fold", Action.FOLD),
            hint("turn", Action.UNFOLD),
            hint("prompt", Action.PREVIOUS_PROMPT, Action.NEXT_PROMPT),
            hint("back", Action.BACK),
            hint("model's view", Action.MODEL_VIEW),
            hint("undo", Action.UNDO),
            hint("details", Action.DETAILS),
            hint("help", Action.HELP),
        ]
        return self.offered(hints)

    def go_back(self) -> None:
        if self._find.field.is_editing or self._find.is_own:
            self._find.clear()
        else:
            super().go_back()

    def _open_from_outline(self) -> None:
        """Open the selected fork, or else give the timeline the focus."""
        mark = self.view.outline.selected
        if mark and isinstance(mark.subject, ForkPoint):
            fork = mark.subject
            self.context.navigator.open_timeline(Spot(fork.fork, fork.shared_prompts))
        else:
            self.view.panes.focus(self.view.timeline_pane)

    # Following the session

    def on_mount(self) -> None:
        self.view.follow_timeline()
        self.call_after_refresh(self._start_following)

    def on_unmount(self) -> None:
        self._follower.close()

    def _start_following(self) -> None:
        start_worker(self, self._read_and_follow, "background")
        self.set_timer(_FIRST_PAINT_SECONDS, self.timeline.start_highlighting)
        self.keep_doing(self._follower.refresh_status, every=_LOOK_AROUND_SECONDS)
        start_worker(self, self._keep_status, "background")

    async def _keep_status(self) -> None:
        while True:
            statuses = await self.context.statuses.next()
            was_running = self._status is not None
            self._status = statuses.get(self.subject().id)
            if was_running != (self._status is not None):
                self.attempt(self._follower.refresh_status, "status")
            if was_running or self._status:
                self.header.redraw()

    async def _read_and_follow(self) -> None:
        if not await self._follower.read_outline():
            self.go_back()
            return
        start_worker(self, self._facts.keep_up, "background")
        if self._found:
            await in_slices(self._find.open_at(self._found))
        if self._spot:
            await in_slices(self._open_at_spot(self._spot))
        if self.store.traits(self.subject()).can("follow"):
            await self._follower.follow()

    def _open_at_spot(self, spot: Spot) -> Slices:
        target = yield from entry_at_spot(self.sections, spot)
        if target:
            self.view.go_to_entry(target.section, target.key)

    def history_changed(self) -> None:
        self.timeline.following = True
        self._follower.wake()
        self._facts.session_changed()

    def subject(self) -> Session:
        return self.conversation.session

    def select(self, session: Session) -> None:
        self.attempt(partial(self._switch_to, session))

    async def _switch_to(self, session: Session) -> None:
        """Open a fork's timeline over this one. Leaving it leaves both."""
        selected = await self.app.push_screen_wait(ConversationScreen(self.context, session))
        self.dismiss(selected or session)

    # Painting

    def _show_changes(self) -> None:
        self.view.show_changes()
        self._usage = self.conversation.usage()
        self.header.redraw()
        self._facts.session_changed()
        self._find.session_changed()

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        figures = Figures(self._usage, self._status, time.time())
        return [header_line(self.conversation, figures, palette, width)]

    def _paint_remark(self, palette: Palette) -> Line:
        return self._find.remark(palette)

    # Messages

    def on_resize(self, event: events.Resize) -> None:
        self.view.fit_to(event.size.width)
        self._facts.moved()

    def on_timeline_moved(self) -> None:
        self.context.dropped_prompt = None
        self.view.follow_timeline()
        self._facts.moved()

    def on_prompt_outline_resized(self) -> None:
        self._facts.moved()

    def on_timeline_activated(self) -> None:
        self._folding.fold_or_open()

    def on_row_list_activated(self) -> None:
        self._open_from_outline()

    def on_input_changed(self) -> None:
        self._find.text_changed()

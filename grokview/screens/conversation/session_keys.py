"""The timeline's keys that act on the session, most of them at the cursor's turn."""

from collections.abc import Callable
from functools import partial

from grokview.screens.actions.compare import compare_with_parent
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.actions.copy import copy, copy_dropped_prompt
from grokview.screens.actions.details import show_details
from grokview.screens.actions.export import export
from grokview.screens.actions.fork import fork
from grokview.screens.actions.retry import retry
from grokview.screens.actions.rewind import rewind
from grokview.screens.actions.undo import undo
from grokview.screens.base import Handlers, SessionScreen
from grokview.screens.conversation.following import Follower
from grokview.screens.conversation.outline_facts import OutlineFacts
from grokview.screens.conversation.view import ConversationView
from grokview.screens.keymap import Action
from grokview.screens.places import Spot
from grokview.store.model.conversation import Branch, Turn
from grokview.store.model.session import Session

_GoBack = Callable[[SessionScreen, Session, int | None], None]


class SessionKeys:
    def __init__(
        self, screen: SessionScreen, view: ConversationView, follower: Follower, facts: OutlineFacts
    ) -> None:
        self._screen = screen
        self._view = view
        self._follower = follower
        self._facts = facts
        self._conversation = view.sections.conversation

    def handlers(self) -> Handlers:
        when_read = self._follower.when_outline_read
        return {
            Action.REWIND: partial(self._go_back, rewind, "rewind"),
            Action.RETRY: partial(self._go_back, retry, "retry a prompt of"),
            Action.FORK: partial(when_read, self._fork_here),
            Action.WORKTREE: partial(when_read, partial(self._fork_here, worktree=True)),
            Action.CHANGES: partial(when_read, self._show_changed_files),
            Action.MODEL_VIEW: self._open_model_view,
            Action.COMPARE: partial(compare_with_parent, self._screen),
            Action.CONTINUE: partial(continue_session, self._screen),
            Action.UNDO: partial(undo, self._screen),
            Action.DETAILS: partial(show_details, self._screen),
            Action.EXPORT: partial(export, self._screen),
            Action.COPY: self._copy,
        }

    def _part_at_cursor(self) -> Turn | Branch | None:
        """Return the cursor's turn or branch. Above or below them all, the nearest prompt."""
        section = self._view.section
        part = self._view.sections.parts[section]
        is_opening = isinstance(part, Turn) and part.prompt_index is None and part.branch is None
        if part is not None and not is_opening:
            return part
        prompts = self._conversation.prompts()
        if not prompts:
            return None
        return prompts[0] if section == 0 or is_opening else prompts[-1]

    def _go_back(self, action: _GoBack, verb: str) -> None:
        if self._screen.subject_to(verb, needs="rewind"):
            self._follower.when_outline_read(partial(self._go_back_here, action))

    def _go_back_here(self, action: _GoBack) -> None:
        """Rewind or retry the cursor's prompt."""
        part = self._part_at_cursor()
        session = self._conversation.session
        if part is None:
            action(self._screen, session, 0)
        elif isinstance(part, Turn) and part.branch is None:
            action(self._screen, session, part.prompt_index or 0)
        elif isinstance(part, Branch) and part is self._conversation.parts[-1]:
            action(self._screen, session, None)  # the cursor is here after a rewind: go one further
        else:
            key = self._screen.keymap.name(Action.FORK)
            text = f"This branch has been rewound already. {key} revives it as a fork."
            self._screen.tell(text, "warning")

    def _show_changed_files(self) -> None:
        """Open the changes of the cursor's prompt, at the file of the cursor's call."""
        part = self._part_at_cursor()
        if isinstance(part, Branch) or (part and part.branch is not None):
            key = self._screen.keymap.name(Action.FORK)
            text = f"This branch has been rewound. {key} revives it as a fork, with its changes."
            self._screen.tell(text, "warning")
            return
        entry = self._view.timeline.selected
        spot = Spot(
            self._conversation.session,
            part.prompt_index if part else None,
            call_id=entry.tool.id if entry and entry.tool else "",
            conversation=self._conversation,
            changes=self._facts.lend(),
        )
        self._screen.context.navigator.open_changes(spot)

    def _fork_here(self, worktree: bool = False) -> None:
        part = self._part_at_cursor()
        before = None
        branch = None
        if isinstance(part, Branch):
            branch = part.number
        elif part and part.prompt_index is not None:
            before = part.prompt_index + 1
            branch = part.branch
        fork(
            self._screen,
            self._conversation.session,
            before=before,
            branch=branch,
            worktree=worktree,
        )

    def _open_model_view(self) -> None:
        from grokview.screens.model_view.screen import ModelViewScreen

        async def read_and_show() -> None:
            await self._follower.outline_read.wait()
            view = await self._screen.jobs.in_thread("Reading", self._conversation.model_view)
            await self._screen.app.push_screen(
                ModelViewScreen(self._screen.context, self._conversation.session, view)
            )

        if self._screen.subject_to("show", needs="read"):
            self._screen.attempt(read_and_show, "model view")

    def _copy(self) -> None:
        if text := self._view.timeline.selected_text():
            copy(self._screen, text, "the selection")
        elif not copy_dropped_prompt(self._screen) and (entry := self._view.timeline.selected):
            copy(self._screen, entry.full_text(), "this item")

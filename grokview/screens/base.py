"""What all screens share: their keys, their messages, and work that may fail."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, TypeVar

from textual.binding import BindingsMap
from textual.notifications import SeverityLevel

from grokview.render.safe import safe
from grokview.screens.closing import ClosingScreen
from grokview.screens.jobs import JobCancelledError, Jobs, Work, start_worker
from grokview.screens.keymap import Action, Keymap, Where, actions_in
from grokview.screens.places import Navigator
from grokview.screens.statuses import Statuses
from grokview.store.api import Store
from grokview.store.model.errors import StoreError, describe
from grokview.store.model.session import Session
from grokview.store.model.source import Capability, WaysOn
from grokview.widgets.bars import Hint, KeyBar
from grokview.widgets.canvas import Canvas

_Result = TypeVar("_Result")
Handlers = dict[Action, Callable[[], object]]  # a handler may be a coroutine function

WIDE = 110  # columns, from which panes lie side by side
MOST_WARNINGS_TOLD = 3

_LONGEST_MESSAGE = 1500  # characters
_CHARACTERS_READ_A_SECOND = 25
_SHORTEST_TOAST_SECONDS = 3
_LONGEST_TOAST_SECONDS = 15
_REST_PER_BUSY_SECOND = 100  # so that repeated work uses a hundredth of a core
_MOST_INTERVALS_OF_REST = 5
_GOING_BACK = {each.command for each in (Action.REWIND, Action.RETRY, Action.REVERT, Action.UNDO)}


@dataclass
class Context:
    """What the app hands to every screen."""

    store: Store
    jobs: Jobs
    keymap: Keymap
    navigator: Navigator
    statuses: Statuses
    resuming: bool = False  # under `grokview resume`, where opening a session resumes it
    dropped_prompt: str | None = None  # on offer for copying, after a rewind


class BaseScreen(ClosingScreen[_Result]):
    AUTO_FOCUS = ""
    WHERE: ClassVar[Where]  # which actions of the table it has

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.store = context.store
        self.jobs = context.jobs
        self.keymap = context.keymap.within(self.WHERE)
        # Not BINDINGS: Textual's remapping of those unbinds every action that shares a key.
        # The field's keys come first. While nothing is being typed, they have no handlers.
        self._bindings = BindingsMap(
            self.keymap.bindings(Where.FIELD) + self.keymap.bindings(self.WHERE)
        )
        # Set at the first resize instead, this would cost a second layout and paint.
        self.add_class("-wide" if self.app.size.width >= WIDE else "-narrow", update=False)
        self.key_bar = KeyBar(self.hints, self._progress)

    def handlers(self) -> Handlers:
        """Return the function of each action. The app supplies help, and quitting."""
        return {Action.BACK: self._cancel_or_go_back}

    def described_actions(self) -> dict[Action, str]:
        """Return the actions that help and the command palette list, with what each does."""
        return actions_in(self.WHERE)

    def hints(self) -> Sequence[Hint]:
        """Return the key bar's items. Those towards the end are the first to be left out."""
        raise NotImplementedError

    def _progress(self) -> str:
        status = self.jobs.status()
        return f"{status} ({self.keymap.name(Action.BACK)} cancels)" if status else ""

    def _cancel_or_go_back(self) -> None:
        if not self.jobs.cancel_newest():
            self.go_back()

    def go_back(self) -> None:
        self.dismiss()

    def redraw(self) -> None:
        for canvas in self.query(Canvas):
            canvas.redraw()

    def tell(self, text: str, severity: SeverityLevel = "information", seconds: float = 0) -> None:
        """Show a toast in place of any other: for `seconds`, or for long enough to read it."""
        self.app.clear_notifications()  # a pile of them would bury a small screen
        reading_time = _SHORTEST_TOAST_SECONDS + len(text) / _CHARACTERS_READ_A_SECOND
        timeout = seconds or min(reading_time, _LONGEST_TOAST_SECONDS)
        message = safe(text[:_LONGEST_MESSAGE])
        self.app.notify(message, severity=severity, timeout=timeout, markup=False)

    def attempt(self, work: Work, group: str = "") -> None:
        """Start work whose failure is a message. Newer work of a group replaces older."""
        start_worker(self, partial(self.tell_failure, work), group or "work", exclusive=bool(group))

    def attempt_to_the_end(self, work: Work) -> None:
        """Like `attempt`, but the work goes on when this screen is closed."""
        start_worker(self.app, partial(self.tell_failure, work), "work")

    async def tell_failure(self, work: Work) -> None:
        """Do the work, and make a message of its failure."""
        try:
            await work()
        except JobCancelledError:
            self.tell("Cancelled. Nothing was changed.")
        except StoreError as error:
            self.tell(str(error), "error")
        except OSError as error:
            self.tell(f"{describe(error)}.", "error")

    @contextmanager
    def closing_on_failure(self) -> Iterator[None]:
        """For work without which the screen has nothing to show."""
        try:
            yield
        except Exception:
            self.dismiss()
            raise

    def keep_doing(self, work: Work, every: float) -> None:
        """Repeat work `every` so many seconds while this screen is on top; slow work less often."""

        async def repeat() -> None:
            while True:
                began = time.process_time()
                if self.is_current:
                    await self.tell_failure(work)
                busy = time.process_time() - began
                rest = min(busy * _REST_PER_BUSY_SECOND, every * _MOST_INTERVALS_OF_REST)
                await asyncio.sleep(max(every, rest))

        start_worker(self, repeat, "background")


AnyScreen = BaseScreen[Any]


class SessionScreen(BaseScreen[Session | None]):
    """A screen with a session to act on. Its result is one for the screen beneath to select."""

    def subject(self) -> Session | None:
        """Return the session that a key would act on."""
        raise NotImplementedError

    def subjects(self) -> list[Session]:
        """Return the sessions for a key that can act on several: those marked, else the subject."""
        session = self.subject()
        return [session] if session else []

    def sessions_changed(self) -> None:
        """Called when sessions have been renamed, pinned, deleted or restored."""

    def select(self, session: Session) -> None:
        """Show a session that has just been made."""
        raise NotImplementedError

    def history_changed(self) -> None:
        """Called when a rewind of the session has been applied, undone or rolled back."""

    def offered(self, hints: Sequence[Hint]) -> list[Hint]:
        """Return the hints, but for those of going back if the subject is read-only."""
        session = self.subject()
        if session is None or self.store.traits(session).can("rewind"):
            return list(hints)
        return [hint for hint in hints if hint.command not in _GOING_BACK]

    def subject_to(self, verb: str, needs: Capability | None = None) -> Session | None:
        """Return the subject if the action can be done to it; else say why not, and return None."""
        session = self.subject()
        return session if self._can(verb, needs, session) else None

    def subjects_to(self, verb: str, needs: Capability | None = None) -> list[Session]:
        """The same for several. If the action cannot be done to one, it is done to none."""
        sessions = self.subjects()
        if not sessions:
            self.tell(f"There is no session to {verb}.", "warning")
        return sessions if all(self._can(verb, needs, session) for session in sessions) else []

    def _can(self, verb: str, needs: Capability | None, session: Session | None) -> bool:
        if session is None:
            problem = f"There is no session to {verb}."
        elif needs and not self.store.traits(session).can(needs):
            ways = WaysOn(self.keymap.name(Action.FORK), self.keymap.name(Action.CONTINUE))
            problem = self.store.traits(session).refusal(needs, verb, ways)
        elif needs and not os.path.exists(session.path):
            problem = "The session has been deleted."
        else:
            return True
        self.tell(problem, "warning")
        return False

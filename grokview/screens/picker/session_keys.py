"""The picker's keys that act on the selected session, or on those that are marked."""

from functools import partial

from grokview.screens.actions.compare import compare_marked, compare_with_parent
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.actions.copy import copy, copy_dropped_prompt
from grokview.screens.actions.delete import delete, show_trash
from grokview.screens.actions.details import show_details
from grokview.screens.actions.export import export
from grokview.screens.actions.fork import fork
from grokview.screens.actions.pin import pin
from grokview.screens.actions.rename import rename
from grokview.screens.actions.retry import retry
from grokview.screens.actions.rewind import rewind
from grokview.screens.actions.undo import undo
from grokview.screens.actions.usage import show_usage
from grokview.screens.base import Handlers, SessionScreen
from grokview.screens.keymap import Action
from grokview.screens.picker.marks import Marks
from grokview.screens.places import Spot


def session_handlers(screen: SessionScreen, marks: Marks) -> Handlers:
    return {
        Action.CHANGES: partial(_show_changes, screen, marks),
        Action.COMPARE: partial(_compare, screen, marks),
        Action.REWIND: partial(_rewind, screen),
        Action.RETRY: partial(_retry, screen),
        Action.FORK: partial(_fork, screen, worktree=False),
        Action.WORKTREE: partial(_fork, screen, worktree=True),
        Action.CONTINUE: partial(continue_session, screen),
        Action.UNDO: partial(undo, screen),
        Action.DETAILS: partial(show_details, screen),
        Action.EXPORT: partial(export, screen),
        Action.USAGE: partial(show_usage, screen),
        Action.RENAME: partial(rename, screen),
        Action.PIN: partial(pin, screen),
        Action.DELETE: partial(delete, screen),
        Action.TRASH: partial(show_trash, screen),
        Action.COPY: partial(_copy, screen),
    }


def _show_changes(screen: SessionScreen, marks: Marks) -> None:
    if len(marks) > 1:
        compare_marked(screen, marks.sessions())
    elif session := screen.subject_to("show the changes of", needs="read"):
        screen.context.navigator.open_changes(Spot(session))


def _compare(screen: SessionScreen, marks: Marks) -> None:
    if len(marks) > 1:
        compare_marked(screen, marks.sessions())
    else:
        compare_with_parent(screen)


def _rewind(screen: SessionScreen) -> None:
    if session := screen.subject_to("rewind", needs="rewind"):
        rewind(screen, session)


def _retry(screen: SessionScreen) -> None:
    if session := screen.subject_to("retry a prompt of", needs="rewind"):
        retry(screen, session)


def _fork(screen: SessionScreen, worktree: bool) -> None:
    if session := screen.subject_to("fork", needs="fork"):
        fork(screen, session, worktree=worktree)


def _copy(screen: SessionScreen) -> None:
    if copy_dropped_prompt(screen):
        return
    if session := screen.subject():
        copy(screen, session.id, "the session's id")

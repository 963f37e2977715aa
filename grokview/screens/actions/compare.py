"""Compare two sessions: those that are marked, or a fork and its parent."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from grokview.screens.base import SessionScreen
from grokview.screens.keymap import Action
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store.model.comparison import Comparison


def compare_marked(screen: SessionScreen, marked: Sequence[Session]) -> None:
    """Compare the one that was marked first with the other."""
    if len(marked) == 2:
        screen.attempt(partial(_read_and_show, screen, *marked), "compare")
    else:
        key = screen.keymap.name(Action.MARK)
        text = (
            f"Only two sessions can be compared, and {len(marked)} are marked. {key} unmarks one."
        )
        screen.tell(text, "warning")


def compare_with_parent(screen: SessionScreen) -> None:
    if session := screen.subject_to("compare", needs="read"):
        screen.attempt(partial(_find_relative_and_show, screen, session), "compare")


async def _find_relative_and_show(screen: SessionScreen, session: Session) -> None:
    from grokview.screens.dialog.screen import ask

    name = screen.keymap.name
    any_two = (
        f"To compare any two sessions, mark each with {name(Action.MARK)} in the picker, "
        f"and press {name(Action.CHANGES)}."
    )
    if session.parent_id and not session.is_subagent:
        parent = screen.store.relative(session, session.parent_id)
        if parent is None:
            raise StoreError(f"This fork's parent has been deleted. {any_two}")
        await _read_and_show(screen, parent, session)
        return

    sessions = await screen.jobs.in_thread("Reading", lambda _progress: screen.store.sessions())
    forks = [each for each in sessions if each.parent_id == session.id and not each.is_subagent]
    no_parent = "This session is not a fork, so it has no parent to compare with."
    if not forks:
        screen.tell(f"{no_parent} {any_two}", "warning")
        return
    which = "its fork" if len(forks) == 1 else f"the newest of its {len(forks)} forks"
    text = f'{no_parent} Compare it with {which}, "{forks[0].title}"?\n\n{any_two}'
    if await ask(screen, "Compare", text, {Action.COMPARE: "compare"}):
        await _read_and_show(screen, session, forks[0])


async def _read_and_show(screen: SessionScreen, first: Session, second: Session) -> None:
    for session in (first, second):
        if not screen.store.traits(session).can("read"):
            raise StoreError(f"grokview cannot compare a {session.source} session.")
        if not session.directory.exists():
            raise StoreError(f'"{session.title}" has been deleted.')
    screen.context.navigator.open_comparison(await read_comparison(screen, first, second))


async def read_comparison(screen: SessionScreen, first: Session, second: Session) -> Comparison:
    def read(progress: Progress) -> Comparison:
        comparison = screen.store.compare(first, second, progress=progress)
        _ = comparison.changes.stat  # finds the hunks here, so that drawing need not
        return comparison

    return await screen.jobs.in_thread("Comparing", read)

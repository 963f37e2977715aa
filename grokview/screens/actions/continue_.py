"""Continue a session in its agent, which takes over the terminal until it ends."""

import os
import shlex
from functools import partial

from grokview.screens.actions.fork import fork
from grokview.screens.actions.launching import start
from grokview.screens.base import SessionScreen
from grokview.screens.keymap import Action
from grokview.store.model.errors import StoreError
from grokview.store.model.launch import SECOND_GROK, DirectoryGoneError, Launch, with_prompt
from grokview.store.model.session import Session

_FORK_OFFER = "forks it into a session of grok's own, which goes on with the real history."


def continue_session(screen: SessionScreen) -> None:
    if session := screen.subject_to("continue"):
        screen.attempt(partial(_continue, screen, session), "continue")


async def _continue(screen: SessionScreen, session: Session) -> None:
    if problem := await hand_over(screen, session):
        screen.tell(problem, "warning")


async def hand_over(screen: SessionScreen, session: Session, prompt: str | None = None) -> str:
    """Run the session's agent, unless the user thinks better of it. Return what went wrong."""
    from grokview.screens.dialog.screen import ask

    try:
        launch = screen.store.hand_over(session)
    except DirectoryGoneError:
        here = screen.store.project.directory
        text = f"{session.cwd} is not on this machine. Fork the session into {here}?"
        if await ask(screen, "The directory has gone", text, {Action.FORK: "fork"}):
            fork(screen, session, cwd=here)
        return ""
    except StoreError as error:
        if not _can_fork_into_grok(screen, session):
            raise
        await _offer_fork_instead(screen, session, str(error))
        return ""
    if prompt is not None:
        launch = with_prompt(launch, prompt)
    if not await _agrees(screen, session, launch):
        return ""
    program = screen.store.program(launch)
    if launch.session and not await _prepare(screen, launch.session, launch):
        return ""
    return start(screen, program, launch)


async def _agrees(screen: SessionScreen, session: Session, launch: Launch) -> bool:
    """Ask before running what is not the usual, and where a fork into grok would be a choice."""
    from grokview.screens.dialog.screen import ask

    command = shlex.join(launch.argv)
    text = f"{launch.caveat} Run this instead?\n\n{command}"
    answers = {Action.CONTINUE: "run it"}
    if _can_fork_into_grok(screen, session):
        if not launch.caveat:
            text = f"This gives grok a summary of the session:\n\n{command}"
        text += f"\n\n{screen.keymap.name(Action.FORK)} {_FORK_OFFER}"
        answers[Action.FORK] = "fork into grok"
    elif not launch.caveat:
        return True
    answer = await ask(screen, "Continue", text, answers)
    if answer is Action.FORK:
        fork(screen, session)
    return answer is Action.CONTINUE


async def _offer_fork_instead(screen: SessionScreen, session: Session, problem: str) -> None:
    from grokview.screens.dialog.screen import ask

    text = f"{problem}\n\n{screen.keymap.name(Action.FORK)} {_FORK_OFFER}"
    cwd = None
    if not os.path.isdir(session.cwd):
        cwd = screen.store.project.directory
        text += f" It will work in {cwd}."
    if await ask(screen, "Continue", text, {Action.FORK: "fork into grok"}):
        fork(screen, session, cwd=cwd)


def _can_fork_into_grok(screen: SessionScreen, session: Session) -> bool:
    traits = screen.store.traits(session)
    return traits.can("fork") and not traits.is_native


async def _prepare(screen: SessionScreen, session: Session, launch: Launch) -> bool:
    """Make the session ready for grok, and return whether the user still wants to start it."""
    from grokview.screens.dialog.screen import ask

    readiness = await screen.jobs.in_thread(
        "Checking", lambda _progress: screen.store.prepare(launch)
    )
    if readiness.notes:
        screen.history_changed()
        text = " ".join(readiness.notes)
        if not await ask(screen, "Rolled back", text, {Action.CONTINUE: "continue"}):
            return False
    if not readiness.is_held:
        return True
    answers = {Action.FORK: "fork instead", Action.CONFIRM: "start a second grok"}
    answer = await ask(screen, "The session is in use", SECOND_GROK, answers)
    if answer is Action.FORK:
        fork(screen, session)
    return answer is Action.CONFIRM

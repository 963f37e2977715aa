"""Continue a session in its agent, which takes over the terminal until it ends."""

import shlex
from functools import partial

from grokview.screens.actions.fork import fork
from grokview.screens.base import SessionScreen
from grokview.screens.keymap import Action
from grokview.screens.terminal import run_in_terminal
from grokview.store.model.launch import SECOND_GROK, DirectoryGoneError, Launch, with_prompt
from grokview.store.model.session import Session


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
    if prompt is not None:
        launch = with_prompt(launch, prompt)
    if launch.caveat:
        text = f"{launch.caveat} Run this instead?\n\n{shlex.join(launch.argv)}"
        if not await ask(screen, "Continue", text, {Action.CONTINUE: "run it"}):
            return ""
    program = screen.store.program(launch)
    if launch.session and not await _prepare(screen, launch.session, launch):
        return ""
    if screen.context.resuming:
        screen.app.exit(launch)
        return ""
    exit_code = run_in_terminal(screen, program, launch)
    return f"{launch.argv[0]} ended with exit code {exit_code}." if exit_code else ""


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

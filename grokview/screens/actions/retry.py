"""Edit a prompt, go back to before it, and start the agent with the new text."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from grokview.screens.actions.continue_ import hand_over
from grokview.screens.base import SessionScreen
from grokview.screens.keymap import Action
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.screens.retry.screen import Sending


def retry(screen: SessionScreen, session: Session, prompt_index: int | None = None) -> None:
    """Retry a prompt: by default, the last one that was typed."""
    from grokview.screens.retry.screen import PromptEditor

    def send(sending: Sending | None) -> None:
        if sending:
            screen.attempt_to_the_end(partial(_send, screen, sending))

    screen.app.push_screen(PromptEditor(screen.context, session, prompt_index), send)


async def _send(screen: SessionScreen, sending: Sending) -> None:
    """Start the agent. The draft goes only once the session is seen to have the prompt."""
    session = sending.retry.session
    prompt_index = sending.retry.prompt_index
    screen.history_changed()
    screen.context.dropped_prompt = sending.text
    is_wanted = True
    if sending.fork:
        session, is_wanted = await _fork(screen, session, prompt_index, sending.fork.worktree)

    draft = screen.store.draft(session, prompt_index)
    draft.save(sending.text)
    if sending.fork:
        sending.retry.draft.discard()  # the fork has it now

    try:
        problem = await hand_over(screen, session, sending.text) if is_wanted else ""
    except StoreError as error:
        problem = str(error)
    was_sent = await screen.jobs.in_thread(
        "Reading",
        lambda progress: screen.store.was_sent(session, prompt_index, sending.text, progress),
    )
    if sending.fork and screen.is_attached and screen.is_active:
        screen.select(session)
    if was_sent:
        draft.discard()
        screen.context.dropped_prompt = None
    else:
        kept = f"The prompt was not sent. {screen.keymap.name(Action.RETRY)} brings it back."
        problem = f"{problem} {kept}".strip()
    if problem:
        screen.tell(problem, "warning")


async def _fork(
    screen: SessionScreen, parent: Session, before: int, worktree: bool
) -> tuple[Session, bool]:
    """Return the fork, and whether the user still wants to start the agent in it."""
    from grokview.screens.dialog.screen import ask

    made = await screen.jobs.in_thread(
        "Forking",
        lambda progress: screen.store.fork(
            parent, before=before, worktree=worktree, progress=progress
        ),
    )
    if not made.warnings:
        return made.session, True
    # The agent's screen would hide a toast.
    answers = {Action.CONTINUE: "start grok"}
    return made.session, bool(await ask(screen, "Forked", "\n\n".join(made.warnings), answers))

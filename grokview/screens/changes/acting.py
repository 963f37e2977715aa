"""What the changes screen's keys do to the prompts, the file or the hunk in focus."""

import asyncio
from collections.abc import Callable
from typing import Literal, NamedTuple

from grokview.screens.actions.fork import fork
from grokview.screens.actions.revert import revert
from grokview.screens.base import SessionScreen
from grokview.screens.changes.scopes import Scope
from grokview.screens.places import Spot
from grokview.store.model.conversation import Conversation
from grokview.store.model.diffs import FileDiff, Step
from grokview.store.model.line_tracing import step_behind
from grokview.store.model.session import Session

Level = Literal["prompt", "file", "hunk"]  # one for each pane


class InFocus(NamedTuple):
    conversation: Conversation
    scope: Scope
    level: Level
    file: FileDiff | None
    is_by_others: bool
    hunk: int | None
    line: int  # of the file as the scope left it, from 1

    @property
    def last(self) -> int:
        """The number of the scope's last prompt."""
        return self.conversation.prompt_count - 1 if self.scope.kind == "all" else self.scope.last


def revert_it(screen: SessionScreen, it: InFocus) -> None:
    session = screen.subject_to("revert the changes of", needs="rewind")
    if session is None:
        return
    if it.level == "prompt" and not it.scope.is_by_others:
        revert(screen, session, it.scope.first, it.last)
    elif it.is_by_others:
        screen.tell("Only the agent's changes can be reverted, and this is not one.", "warning")
    elif it.file is None:
        screen.tell("There is no file to revert here.", "warning")
    elif it.level == "hunk" and it.hunk is not None:
        revert(screen, session, it.scope.first, it.last, hunk=(it.file, it.hunk))
    else:
        revert(screen, session, it.scope.first, it.last, paths=[it.file.path])


def open_its_call(screen: SessionScreen, it: InFocus) -> None:
    """Open the timeline at the call behind the line in focus, or else at the prompt."""

    async def find_and_open() -> None:
        prompt_index = min(it.scope.first, it.conversation.prompt_count - 1)
        spot = Spot(it.conversation.session, prompt_index, conversation=it.conversation)
        if step := await asyncio.to_thread(_step_of, it):
            spot = spot._replace(call_id=step.call_id, subagent_id=step.subagent_id)
            if step.prompt_index is not None:
                spot = spot._replace(prompt_index=step.prompt_index)
        screen.context.navigator.open_timeline(spot)

    screen.attempt(find_and_open, "open")


def _step_of(it: InFocus) -> Step | None:
    if it.file is None or not it.file.steps:
        return None
    if it.hunk is None:
        return it.file.steps[0]
    return step_behind(it.file, it.file.hunks[it.hunk], it.line - 1) or it.file.steps[0]


def go_back_before_it(
    verb: str,
    action: Callable[[SessionScreen, Session, int | None], None],
    screen: SessionScreen,
    it: InFocus,
) -> None:
    """Rewind or retry the first of the chosen prompts."""
    if it.scope.kind in ("all", "since"):
        screen.tell(f"Choose the prompt to {verb} first.", "warning")
    elif session := screen.subject_to(verb, needs="rewind"):
        action(screen, session, it.scope.first)


def fork_through_it(screen: SessionScreen, it: InFocus, worktree: bool = False) -> None:
    before = it.scope.first if it.scope.is_by_others else it.last + 1
    if session := screen.subject_to("fork", needs="fork"):
        fork(screen, session, before=before, worktree=worktree)

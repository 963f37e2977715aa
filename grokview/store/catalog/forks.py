"""Where a session's forks left it."""

import contextlib
from collections.abc import Generator

from grokview.store.catalog.counts import CountCache
from grokview.store.model.conversation import Branch, Conversation, Turn
from grokview.store.model.families import ForkPoint
from grokview.store.model.progress import Progress, finish
from grokview.store.model.project import Project
from grokview.store.model.session import Session
from grokview.store.model.source import ReadableSource
from grokview.store.sources.registry import Sources


def fork_points(
    sources: Sources, counts: CountCache, parent: Conversation, progress: Progress
) -> list[ForkPoint]:
    """Return the forks in the parent's project, the oldest first."""
    sessions = sources.with_possible_forks(parent.session, Project(parent.session.cwd))
    forks = [each for each in sessions if each.parent_id == parent.session.id]
    points = []
    with contextlib.closing(counts):
        for fork in sorted(forks, key=lambda each: each.created_at):
            if fork.is_subagent:
                continue
            if counts.is_stale(fork):
                finish(counts.update(fork), progress)
            known = counts.last_known(fork)
            if known is None or known.inherited_prompts is None:
                continue
            shared = known.inherited_prompts
            if shared == 0:
                points.append(ForkPoint(fork, 0, None))
            elif last := _last_shared(sources.readable(fork), parent, fork, shared - 1, progress):
                points.append(ForkPoint(fork, shared, last.position))
    return points


def first_own_prompt(source: ReadableSource, fork: Session) -> Generator[float, None, str]:
    """Return, in slices, how the first prompt typed in a fork begins; "" if there is none."""
    conversation = source.open(fork)
    yield from conversation.refresh()
    own = conversation.prompts()[conversation.inherited_prompts() :]
    typed = [turn for turn in own if not turn.reason] or own
    return typed[0].preview if typed else ""


def _last_shared(
    source: ReadableSource, parent: Conversation, fork: Session, number: int, progress: Progress
) -> Turn | None:
    """Return the parent's turn of which the fork's prompt with that number is a copy."""
    namesakes = [
        turn
        for part in parent.parts
        for turn in (part.turns if isinstance(part, Branch) else [part])
        if turn.is_prompt and turn.prompt_index == number and turn.time <= fork.created_at
    ]
    if len(namesakes) > 1:  # a rewind has used the number again, so the fork must be read
        conversation = source.open(fork)
        finish(conversation.refresh(), progress)
        times = {turn.time for turn in conversation.prompts() if turn.prompt_index == number}
        namesakes = [turn for turn in namesakes if turn.time in times]
    return namesakes[-1] if namesakes else None

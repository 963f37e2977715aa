"""Compares two attempts: the files as each left them, and what each did since they parted."""

import os
from collections.abc import Iterable

from grokview.store.disk.places import StrPath
from grokview.store.disk.states import FileState
from grokview.store.files.caveats import other_warnings, unseen_commands
from grokview.store.files.outcome import Outcome
from grokview.store.files.prompt_diffs import prefix_of
from grokview.store.model.comparison import Attempt, Comparison, Prompt
from grokview.store.model.conversation import Conversation, Turn
from grokview.store.model.diffs import Changes, FileDiff
from grokview.store.model.path_filter import PathFilter
from grokview.store.model.phrases import some_of
from grokview.store.model.progress import Progress, between
from grokview.store.model.renames import with_renames
from grokview.store.model.usage import Usage
from grokview.store.operations.session_changes import SessionChanges


def compare(first: SessionChanges, second: SessionChanges, progress: Progress) -> Comparison:
    changes = changes_between(first, second, (), between(progress, 0, 0.6))
    shared = _shared_prompts(first.conversation(), second.conversation())
    return Comparison(
        first=_attempt(first, shared, between(progress, 0.6, 0.8)),
        second=_attempt(second, shared, between(progress, 0.8, 1)),
        shared_prompts=shared,
        changes=changes,
    )


def _shared_prompts(first: Conversation, second: Conversation) -> int:
    shared = 0
    # A fork into grok has its origin's times, but may word a prompt that nobody typed otherwise.
    is_worded_alike = first.session.source == second.session.source
    retimed = max(_retimed_prompts(first, second), _retimed_prompts(second, first))
    for one, other in zip(first.prompts(), second.prompts(), strict=False):
        is_of_same_time = one.time == other.time or shared < retimed
        if not is_of_same_time or (is_worded_alike and one.preview != other.preview):
            break
        shared += 1
    return shared


def _retimed_prompts(fork: Conversation, parent: Conversation) -> int:
    """Return how many prompts a fork copied, if its tool gave them the time of the copying."""
    if fork.session.parent_id != parent.session.id:
        return 0
    copied = fork.prompts()[: fork.inherited_prompts() or 0]
    original_times = {turn.time for turn in parent.prompts()}
    return 0 if any(turn.time in original_times for turn in copied) else len(copied)


def _attempt(changes: SessionChanges, shared: int, progress: Progress) -> Attempt:
    conversation = changes.conversation()
    prompts = conversation.prompts()[shared:]
    turns = [t for t in conversation.turns() if prompts and t.position >= prompts[0].position]
    return Attempt(
        session=conversation.session,
        prompts=tuple(
            Prompt(index, turn.preview, turn.reason) for index, turn in enumerate(prompts, shared)
        ),
        last_reply=_last_reply(turns),
        usage=Usage([spent for turn in turns for spent in turn.usage], is_free_if_empty=not turns),
        stat=changes.of_prompts(shared, None, progress).stat,
        conversation=conversation,
    )


def _last_reply(turns: list[Turn]) -> str:
    for turn in reversed(turns):
        for entry in reversed(turn.entries()):
            if entry.kind == "assistant" and entry.text.strip():
                return entry.text
    return ""


def _end_of(conversation: Conversation) -> float:
    """Return when the last prompt's turn ended."""
    prompts = conversation.prompts()
    if not prompts:
        return conversation.session.created_at
    times = [entry.time_ms for entry in prompts[-1].entries() if entry.kind != "event"]
    return max([prompts[-1].time, *(time / 1000 for time in times)])


def changes_between(
    first: SessionChanges, second: SessionChanges, paths: Iterable[StrPath], progress: Progress
) -> Changes:
    """Return the way from the files as one session left them to those of another."""
    one = first.conversation(between(progress, 0, 0.2))
    other = second.conversation(between(progress, 0.2, 0.4))
    shared = _shared_prompts(one, other)
    start = Outcome(first.history(), shared, _end_of(one), between(progress, 0.4, 0.7))
    end = Outcome(second.history(), shared, _end_of(other), between(progress, 0.7, 1))
    given = list(paths)
    wanted_here = PathFilter(start.history.workspace, given)
    wanted_there = PathFilter(end.history.workspace, given)
    names = [
        name
        for name in sorted({*start.names(), *end.names()})
        if wanted_here.matches(start.path_of(name)) or wanted_there.matches(end.path_of(name))
    ]
    files = list(filter(None, (_file_diff(name, start, end) for name in names)))
    warnings = [*_caveats(start, shared, "first"), *_caveats(end, shared, "second")]
    if unknown := [file.path for file in files if not file.is_known]:
        warnings.append(f"Nothing recorded what one of the two left in these: {some_of(unknown)}.")
    if start.top == end.top and _began_with_the_others_work(start, end, names, shared):
        warnings.append(
            "Both ran in one directory, and the later one began with changes of the earlier one. "
            "Those that it left alone are the same in both."
        )
    return Changes(with_renames(files), warnings=tuple(warnings), prefix=prefix_of(start.history))


def _file_diff(name: str, start: Outcome, end: Outcome) -> FileDiff | None:
    path = os.path.relpath(start.path_of(name), start.history.workspace.directory)
    before = start.state(name, end)
    after = end.state(name, start)
    if before is None or after is None:
        some_file = FileState(b"")
        return FileDiff(path, before or some_file, after or some_file, is_known=False)
    if before.matches(after):
        return None
    nets = [record.by_agent for side in (start, end) if (record := side.record_of(name))]
    return FileDiff(path, before, after, mixed=any(net and net.is_mixed for net in nets))


def _caveats(outcome: Outcome, shared: int, which: str) -> list[str]:
    prompts = [index for index in outcome.tally.with_unseen_commands if index >= shared]
    return [*unseen_commands(prompts, f" of the {which} session"), *other_warnings(outcome.tally)]


def _began_with_the_others_work(
    start: Outcome, end: Outcome, names: list[str], shared: int
) -> bool:
    earlier, later = sorted((start, end), key=lambda outcome: outcome.end)
    for name in names:
        record = earlier.record_of(name)
        net = record.by_agent if record and not later.record_of(name) else None
        if shared and net and not net.is_empty:
            state = later.state(name, earlier)
            if state and state.matches(net.after):
                return True
    return False

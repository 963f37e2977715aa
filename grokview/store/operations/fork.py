"""Forking: a new session from all or part of another, which appears whole or not at all."""

import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grokview.store.disk.places import Places
from grokview.store.model.ids import require_uuid
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.session import Session
from grokview.store.operations.fork_request import ForkRequest
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.listing import require_unused
from grokview.store.sources.grok.log.copying import LogCopy
from grokview.store.sources.grok.log.early_scan import EarlyScan
from grokview.store.sources.grok.running import running_ids
from grokview.store.sources.grok.summary import read_session
from grokview.store.sources.grok.writer.publishing import new_id, published

if TYPE_CHECKING:
    from grokview.store.operations.worktree import Worktree


@dataclass(frozen=True)
class Fork:
    session: Session
    prompt_count: int
    files_are_newer: bool  # turns that the fork leaves out have edited the workspace
    warnings: tuple[str, ...]


def fork_session(
    places: Places, parent: Session, request: ForkRequest, scan: EarlyScan, progress: Progress
) -> Fork:
    fork_id = new_id() if request.session_id is None else require_uuid(request.session_id)
    require_unused(places.sessions, fork_id)
    worktree = _worktree_for(places, parent, fork_id) if request.worktree else None
    cwd = worktree.cwd if worktree else request.cwd or parent.cwd
    running = parent.id in running_ids(places.home)
    # The worktree's block ends last, so that it is removed again if publishing fails.
    with (
        contextlib.ExitStack() as until_published,
        published(places.sessions, cwd, fork_id, parent.id) as (draft, place),
    ):
        with contextlib.ExitStack() as copying:
            log = None
            if request.before is None and request.branch is None and not running:
                # It is sure to be the whole log, so the disk can begin, even before these imports.
                log = LogCopy(parent, fork_id, None)
                copying.enter_context(log.writing(draft / LOG, unreported))
            from grokview.store.operations.fork_selection import select
            from grokview.store.operations.fork_writing import ForkWriter, Target, has_later_edits
            from grokview.store.operations.interruption import journal_of
            from grokview.store.operations.saved_chats import files_with_journal

            writer = ForkWriter(places, parent, Target(fork_id, cwd, draft, place, worktree))
            if log:
                writer.write_ahead()
            index = scan.finished(between(progress, 0, 0.9 if log else 0.5))
            stored = files_with_journal(places, parent, index=index)
            journal = journal_of(places, parent)
            part = select(stored, journal, request.before, request.branch, running)
            if log is None:
                log = LogCopy(parent, fork_id, part.cut_lineage)
                copying.enter_context(log.writing(draft / LOG, between(progress, 0.5, 1)))
            writer.write_the_rest(stored, part, until_published)
        writer.write_summary(part, log.line_count)
        progress(1.0)  # the last chance to cancel
    return Fork(
        session=read_session(str(place)),
        prompt_count=part.prompt_count,
        files_are_newer=worktree is None and has_later_edits(stored, part),
        warnings=tuple(writer.warnings),
    )


def _worktree_for(places: Places, parent: Session, fork_id: str) -> "Worktree":
    from grokview.store.operations.worktree import Worktree
    from grokview.store.sources.grok.files.workspace import workspace_of

    return Worktree(places, parent, workspace_of(parent), fork_id)

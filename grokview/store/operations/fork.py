"""Forking: a new session from all or part of another, which appears whole or not at all."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.disk.values import Json, encode_document
from grokview.store.model.evidence import NOW
from grokview.store.model.ids import require_uuid
from grokview.store.model.progress import Progress, between, finish, unreported
from grokview.store.model.session import Session
from grokview.store.operations import fork_contents
from grokview.store.operations.fork_request import ForkRequest
from grokview.store.operations.fork_selection import Selection, select
from grokview.store.operations.interruption import interruption_warning, journal_of
from grokview.store.operations.saved_chats import files_with_journal
from grokview.store.operations.turn_state import log_fork_mode, write_fork_state
from grokview.store.sources.grok.companions import copy_companions
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.files.workspace import workspace_of
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.sources.grok.listing import require_unused
from grokview.store.sources.grok.log.copying import LogCopy
from grokview.store.sources.grok.log.early_scan import EarlyScan
from grokview.store.sources.grok.point_lines import PointLines
from grokview.store.sources.grok.running import running_ids
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.state.change import PLAN, StateChange
from grokview.store.sources.grok.state.plan_file import ancestor_ids, with_plan_of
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


class _WrittenChat(NamedTuple):
    line_count: int
    warnings: list[str]


def fork_session(
    places: Places, session: Session, request: ForkRequest, scan: EarlyScan, progress: Progress
) -> Fork:
    return _Forker(places, session, request, scan).run(progress)


class _Forker:
    def __init__(
        self, places: Places, parent: Session, request: ForkRequest, scan: EarlyScan
    ) -> None:
        self._places = places
        self._parent = parent
        self._request = request
        self._scan = scan
        self._id = new_id() if request.session_id is None else require_uuid(request.session_id)
        require_unused(places.sessions, self._id)
        self._cwd = request.cwd or parent.cwd
        self._worktree: Worktree | None = None
        if request.worktree:
            from grokview.store.operations import worktree

            self._worktree = worktree.Worktree(places, parent, workspace_of(parent), self._id)
            self._cwd = self._worktree.cwd
        self._warnings: list[str] = []
        self._chat: _WrittenChat | None = None
        self._point_lines = PointLines(parent.directory / POINTS)

    def run(self, progress: Progress) -> Fork:
        # The worktree's block ends last, so that it is removed again if publishing fails.
        with (
            contextlib.ExitStack() as until_published,
            published(self._places.sessions, self._cwd, self._id, self._parent.id) as (
                draft,
                place,
            ),
        ):
            with contextlib.ExitStack() as copying:
                stored, part, log = self._begin_log(draft, place, copying, progress)
                state = write_fork_state(draft, stored, part)
                summary = self._write_all_but_the_log(
                    draft, place, stored, part, state, until_published
                )
            self._warnings += state.warnings
            summary["num_messages"] = log.line_count + log_fork_mode(draft, self._id, state)
            writing.write_new(draft / SUMMARY, encode_document(summary))
            progress(1.0)  # the last chance to cancel
        return Fork(
            session=read_session(str(place)),
            prompt_count=part.prompt_count,
            files_are_newer=self._worktree is None and _has_later_edits(stored, part),
            warnings=tuple(self._warnings),
        )

    def _begin_log(
        self, draft: Path, place: Path, copying: contextlib.ExitStack, progress: Progress
    ) -> tuple[SessionFiles, Selection, LogCopy]:
        """Read the parent, and start the thread that copies its log. `copying` waits for that."""
        request = self._request
        parent = self._parent
        journal = journal_of(self._places, parent)
        running = parent.id in running_ids(self._places.home)
        if request.before is None and request.branch is None and not running:
            # It is sure to be the whole session, which can be copied while the log is scanned.
            log = LogCopy(parent, self._id, None)
            copying.enter_context(log.writing(draft / LOG, unreported))
            if chat := fork_contents.chat_as_it_is(parent.directory):
                self._chat = self._write_chat(draft, place, chat)
            finish(self._point_lines.scan())
            stored = self._scanned(between(progress, 0, 0.9))
            return stored, select(stored, journal, None, None, running), log
        stored = self._scanned(between(progress, 0, 0.5))
        part = select(stored, journal, request.before, request.branch, running)
        log = LogCopy(parent, self._id, part.cut_lineage)
        copying.enter_context(log.writing(draft / LOG, between(progress, 0.5, 1)))
        return stored, part, log

    def _scanned(self, progress: Progress) -> SessionFiles:
        index = self._scan.finished(progress)
        return files_with_journal(self._places, self._parent, index=index)

    def _write_chat(self, draft: Path, place: Path, chat: fork_contents.Chat) -> _WrittenChat:
        parent = self._parent
        content = with_plan_of(place, chat.content, [parent.id, *ancestor_ids(parent)])
        if self._cwd != parent.cwd and not self._worktree:
            content = fork_contents.with_new_cwd(content, parent.cwd, self._cwd, place / PLAN)
        writing.write_new(draft / CHAT, content)
        return _WrittenChat(content.count(b"\n"), chat.warnings)

    def _write_all_but_the_log(
        self,
        draft: Path,
        place: Path,
        stored: SessionFiles,
        part: Selection,
        state: StateChange,
        until_published: contextlib.ExitStack,
    ) -> Json:
        """Return the summary, which has to wait for the count of the log's lines."""
        home = self._places.home
        parent = self._parent
        if interruption := interruption_warning(self._places, parent):
            self._warnings.append(interruption)
        chat = self._chat
        if chat is None:
            recovered = fork_contents.fork_chat(home, stored, part, state.grok_will_remind)
            chat = self._write_chat(draft, place, recovered)
        self._warnings += stored.index.warnings() + chat.warnings

        witness = GrokWitness(stored)
        moment = witness.moment_at(part.end)
        self._warnings += fork_contents.pass_on_file_evidence(
            draft, witness, part, moment, self._point_lines
        )
        if self._cwd != parent.cwd:
            copied_at = moment if self._worktree else NOW
            fork_contents.pass_on_reverts(draft, witness, copied_at)
        if self._worktree:
            self._warnings += until_published.enter_context(self._worktree.made(witness, moment))
        copy_companions(stored, draft, self._id, part.cut_lineage)

        summary = fork_contents.fork_summary(
            home,
            parent,
            self._id,
            self._cwd,
            is_whole=part.is_whole,
            is_worktree=self._request.worktree,
        )
        summary["num_chat_messages"] = chat.line_count
        fork_contents.write_fork_status(draft, parent, summary, part.is_whole)
        return summary


def _has_later_edits(stored: SessionFiles, part: Selection) -> bool:
    """Whether the turns that a fork leaves out have changed files."""
    left_out = [span for span in stored.outline.spans if span.start >= part.end]
    if not left_out or any(span.edits or span.subagents for span in left_out):
        return bool(left_out)
    from grokview.store.files.history import FileHistory

    witness = GrokWitness(stored)
    history = FileHistory(witness)
    return history.has_checkpoints and bool(history.since(witness.moment_at(part.end)).paths)

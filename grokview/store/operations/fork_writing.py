"""Writes all of a fork but its log, each file as soon as enough is known for it."""

import contextlib
import math
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.disk.values import encode_document
from grokview.store.model.evidence import NOW
from grokview.store.model.session import Session
from grokview.store.operations import fork_contents
from grokview.store.operations.fork_selection import Selection
from grokview.store.operations.interruption import interruption_warning
from grokview.store.operations.turn_state import log_fork_mode, write_fork_state
from grokview.store.sources.grok.companions import copy_companions
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.layout import CHAT, POINTS, SUMMARY
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.state.change import PLAN, StateChange
from grokview.store.sources.grok.state.plan_file import ancestor_ids, with_plan_of

if TYPE_CHECKING:
    from grokview.store.operations.worktree import Worktree


class Target(NamedTuple):
    """The fork that is being made."""

    id: str
    cwd: str
    draft: Path
    place: Path  # where the draft will be published
    worktree: "Worktree | None"


class _WrittenChat(NamedTuple):
    line_count: int
    warnings: list[str]


class ForkWriter:
    def __init__(self, places: Places, parent: Session, target: Target) -> None:
        self.warnings: list[str] = []
        self._places = places
        self._parent = parent
        self._target = target
        self._chat: _WrittenChat | None = None
        self._point_warnings: list[str] | None = None  # None until the points are written
        self._state = StateChange()

    def write_ahead(self) -> None:
        """Write what a whole fork has, whatever its log may hold."""
        directory = self._parent.directory
        if chat := fork_contents.chat_as_it_is(directory):
            self._write_chat(chat)
        points = Points(directory / POINTS, Outline(), [])
        fork_contents.write_points(self._target.draft, points, points.all, math.inf)
        self._point_warnings = points.warnings

    def write_the_rest(
        self, stored: SessionFiles, part: Selection, until_published: contextlib.ExitStack
    ) -> None:
        """Only the summary is left then, which has to wait for the count of the log's lines."""
        target = self._target
        draft = target.draft
        self._state = write_fork_state(draft, stored, part)
        if interruption := interruption_warning(self._places, self._parent):
            self.warnings.append(interruption)
        chat = self._chat or self._write_chat(
            fork_contents.fork_chat(self._places.home, stored, part, self._state.grok_will_remind)
        )
        self.warnings += stored.index.warnings() + chat.warnings

        witness = GrokWitness(stored)
        moment = witness.moment_at(part.end)
        if self._point_warnings is None:
            self._point_warnings = fork_contents.pass_on_points(draft, stored, part, moment)
        self.warnings += self._point_warnings
        fork_contents.pass_on_file_evidence(draft, witness, part, moment)
        if target.cwd != self._parent.cwd:
            copied_at = moment if target.worktree else NOW
            fork_contents.pass_on_reverts(draft, witness, copied_at)
        if target.worktree:
            self.warnings += until_published.enter_context(target.worktree.made(witness, moment))
        copy_companions(stored, draft, target.id, part.cut_lineage)
        self.warnings += self._state.warnings

    def write_summary(self, part: Selection, line_count: int) -> None:
        """`line_count` is that of the log, which has been copied by now."""
        assert self._chat
        target = self._target
        summary = fork_contents.fork_summary(
            self._places.home,
            self._parent,
            target.id,
            target.cwd,
            is_whole=part.is_whole,
            is_worktree=target.worktree is not None,
        )
        summary["num_chat_messages"] = self._chat.line_count
        summary["num_messages"] = line_count + log_fork_mode(target.draft, target.id, self._state)
        fork_contents.write_fork_status(target.draft, self._parent, summary, part.is_whole)
        writing.write_new(target.draft / SUMMARY, encode_document(summary))

    def _write_chat(self, chat: fork_contents.Chat) -> _WrittenChat:
        parent = self._parent
        target = self._target
        content = with_plan_of(target.place, chat.content, [parent.id, *ancestor_ids(parent)])
        if target.cwd != parent.cwd and not target.worktree:
            plan = target.place / PLAN
            content = fork_contents.with_new_cwd(content, parent.cwd, target.cwd, plan)
        writing.write_new(target.draft / CHAT, content)
        self._chat = _WrittenChat(content.count(b"\n"), chat.warnings)
        return self._chat


def has_later_edits(stored: SessionFiles, part: Selection) -> bool:
    """Whether the turns that a fork leaves out have changed files."""
    left_out = [span for span in stored.outline.spans if span.start >= part.end]
    if not left_out or any(span.edits or span.subagents for span in left_out):
        return bool(left_out)
    from grokview.store.files.history import FileHistory

    witness = GrokWitness(stored)
    history = FileHistory(witness)
    return history.has_checkpoints and bool(history.since(witness.moment_at(part.end)).paths)

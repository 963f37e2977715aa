"""Makes the fork: its files are written aside, and appear whole or not at all."""

import contextlib
import json
import os
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.disk.values import Json, encode_document
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.evidence import NOW, START, Moment
from grokview.store.model.ids import require_uuid
from grokview.store.model.progress import Progress, between, finish
from grokview.store.model.session import Session
from grokview.store.model.source import ReadableSource
from grokview.store.operations.fork import Fork
from grokview.store.operations.fork_contents import with_new_cwd
from grokview.store.operations.fork_request import ForkRequest
from grokview.store.operations.into_grok import left_out, preamble
from grokview.store.operations.into_grok.call_updates import todo_state
from grokview.store.operations.into_grok.calls import todo_update
from grokview.store.operations.into_grok.draft import Draft
from grokview.store.operations.into_grok.evidence import EditsByTurn
from grokview.store.operations.into_grok.grok_model import default_model
from grokview.store.operations.into_grok.history import History, count_shortened
from grokview.store.operations.into_grok.selection import select
from grokview.store.operations.into_grok.turns import TurnWriter
from grokview.store.operations.worktree import Worktree
from grokview.store.sources.foreign.conversation import ForeignConversation
from grokview.store.sources.foreign.edits.prompt_witness import ForeignPromptWitness
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.source import ForeignSource
from grokview.store.sources.grok.chat.items import Item, encode_items
from grokview.store.sources.grok.files.inherited import INHERITED, Inherited
from grokview.store.sources.grok.layout import CHAT, LOG, SUMMARY
from grokview.store.sources.grok.listing import require_unused
from grokview.store.sources.grok.origin import ORIGIN, Origin
from grokview.store.sources.grok.state.change import RESOURCES, TODOS
from grokview.store.sources.grok.summary import read_session
from grokview.store.sources.grok.writer.publishing import minimal_summary, new_id, published

_MID_TURN = "The last turn is still running. The fork has it as far as it has got."
_TAKEN_BACK = "The worktree lacks this branch's edits of {}, which the other tool had taken back."
_NO_DIRECTORY = "{} has gone, and grok needs it. Restore it, or fork into another with --here."
_AFTER_THE_LAST_RECORD = 0.002  # seconds: only what is older than a fork counts as inherited


def fork_into_grok(
    places: Places,
    source: ReadableSource,
    session: Session,
    request: ForkRequest,
    progress: Progress,
) -> Fork:
    if not session.cwd and not request.cwd:
        raise UsageError(
            "The session does not record its directory. Go to that, and run: "
            f"grokview fork {session.id} --here"
        )
    if not os.path.exists(session.path):
        raise StoreError("The session has been deleted.")
    assert isinstance(source, ForeignSource)
    conversation = source.open(session)
    conversation.is_running = session.id in source.running_ids()
    finish(conversation.refresh(), between(progress, 0, 0.2))
    if not conversation.prompt_count and not conversation.branches:
        raise StoreError("The session has no prompt, so there is nothing to fork.")
    return _Forker(places, source, conversation, request).run(between(progress, 0.2, 1))


class _Forker:
    def __init__(
        self,
        places: Places,
        source: ForeignSource,
        conversation: ForeignConversation,
        request: ForkRequest,
    ) -> None:
        self._places = places
        self._conversation = conversation
        self._origin = conversation.session
        spans = conversation.reader.spans
        self._part = select(conversation.layout, spans, request.before, request.branch)
        self._running_turn = self._part.open_turn if conversation.is_running else None
        self._id = new_id() if request.session_id is None else require_uuid(request.session_id)
        require_unused(places.sessions, self._id)
        # Of the same reading as the turns, since a running session may have grown by now.
        self._by_prompt = ForeignPromptWitness(conversation, source)
        self._witness = self._by_prompt.witness
        self._model = default_model(places.home)
        # The model is told of a worktree under the old name, which grok maps into it.
        self._told_cwd = request.cwd or self._origin.cwd
        self._cwd = self._told_cwd
        self._worktree = None
        if request.worktree:
            self._worktree = Worktree(places, self._origin, self._witness.workspace, self._id)
            self._cwd = self._worktree.cwd

    def run(self, progress: Progress) -> Fork:
        edits = self._edits(between(progress, 0, 0.2))
        warnings = self._conversation.warnings()
        if self._running_turn:
            warnings.append(_MID_TURN)
        if not self._worktree and not os.path.isdir(self._cwd):
            warnings.append(_NO_DIRECTORY.format(self._cwd))
        with (
            contextlib.ExitStack() as until_published,
            published(self._places.sessions, self._cwd, self._id) as (directory, place),
        ):
            if self._worktree:
                worktree = self._worktree.made(self._witness, self._moment())
                warnings += until_published.enter_context(worktree)
                if edits.taken_back:
                    warnings.append(_TAKEN_BACK.format(", ".join(sorted(edits.taken_back))))
            draft = Draft(directory, place, int(self._origin.created_at * 1000))
            turns = self._turn_writer(draft)
            lines = self._log(draft, turns, edits, between(progress, 0.2, 1))
            writing.write_new(directory / LOG, lines)
            chat_length = self._write_chat(directory, turns)
            self._write_todos(directory, turns)
            self._write_inherited(directory, edits)
            losses = self._write_origin(directory, turns)
            summary = self._summary(draft) | {"num_chat_messages": chat_length}
            writing.write_new(directory / SUMMARY, encode_document(summary))
            progress(1.0)  # the last chance to cancel
        return Fork(
            session=read_session(str(place)),
            prompt_count=self._part.prompt_count,
            files_are_newer=self._worktree is None and edits.has_edits_after(self._part),
            warnings=tuple(dict.fromkeys(warnings + turns.warnings + losses)),
        )

    def _edits(self, progress: Progress) -> EditsByTurn:
        edits = EditsByTurn(self._witness.since(START, progress), self._conversation.layout)
        for span in self._by_prompt.abandoned.intersection(self._part.lineage):
            edits.revive(span, self._by_prompt.with_subagents(span))
        return edits

    def _moment(self) -> Moment:
        following = self._part.following
        return Moment(following.position, following.time_ms / 1000) if following else NOW

    def _turn_writer(self, draft: Draft) -> TurnWriter:
        history = History(self._model.window, partial(self._relocated, draft.place))
        rules = preamble.rules_for(self._places.home, self._conversation, self._told_cwd, self._cwd)
        text = preamble.preamble_text(self._told_cwd, history.capped_for_head(rules.text))
        turns = TurnWriter(draft, history, text, self._model.name, self._origin.cwd)
        turns.warnings += rules.warnings
        turns.late_reports = self._late_reports()
        return turns

    def _late_reports(self) -> list[str]:
        """Return the prompts that tell of a subagent's end."""
        return [
            entry.text
            for span in self._conversation.reader.spans
            if span.reason == "subagent_completed"
            for entry in self._conversation.entries(span)
            if entry.starts_turn
        ]

    def _relocated(self, place: Path, item: Item) -> Item:
        if self._told_cwd == self._origin.cwd:
            return item
        line = with_new_cwd(item.encode(), self._origin.cwd, self._told_cwd, place)
        return Item(json.loads(line))

    def _log(
        self, draft: Draft, turns: TurnWriter, edits: EditsByTurn, progress: Progress
    ) -> Iterator[bytes]:
        lineage = self._part.lineage
        prompt_times = deque(span.time_ms for span in lineage if span.is_prompt)
        for done, span in enumerate(lineage):
            progress(done / len(lineage))
            if span.is_prompt:
                prompt_times.popleft()
            draft.end_before(prompt_times[0] if prompt_times else 0)
            entries = self._conversation.entries(span)
            if span is self._running_turn:
                entries = [*entries, ForeignEntry("interruption")]
            turns.write(span, entries, list(map(asdict, edits.of(span))))
            yield draft.take_lines()

    def _write_chat(self, directory: Path, turns: TurnWriter) -> int:
        """Return how many items it has."""
        items = turns.history.items()
        turns.losses["shortened"] = count_shortened(items)
        writing.write_new(directory / CHAT, encode_items(items))
        return len(items)

    def _write_todos(self, directory: Path, turns: TurnWriter) -> None:
        if turns.todos:
            todos = {"todos": todo_state(todo_update(turns.todos, ""))}
            writing.write_new(directory / RESOURCES, encode_document({"state": {TODOS: todos}}))

    def _write_inherited(self, directory: Path, edits: EditsByTurn) -> None:
        inherited = Inherited(turns=edits.abandoned_before(self._part))
        if self._origin.cwd not in ("", self._cwd):
            inherited.former_cwds = [self._origin.cwd]
        if inherited.turns or inherited.former_cwds:
            writing.write_new(directory / INHERITED, inherited.encode())

    def _write_origin(self, directory: Path, turns: TurnWriter) -> list[str]:
        """Return what it says was left out."""
        copied = set(self._part.lineage)
        turns.losses["branches"] = sum(
            span.is_prompt and span not in copied and not self._part.precedes(span)
            for branch in self._conversation.layout.branches
            for span in branch.spans
        )
        losses = left_out.sentences(turns.losses)
        session = self._origin
        origin = Origin(session.source, session.id, session.path, self._part.prompt_count, losses)
        writing.write_new(directory / ORIGIN, origin.encode())
        return losses

    def _summary(self, draft: Draft) -> Json:
        origin = self._origin
        now = rfc3339(max(time.time(), draft.time_ms / 1000 + _AFTER_THE_LAST_RECORD))
        summary = minimal_summary(self._id, self._cwd, origin.title, self._model.name, now) | {
            "num_messages": draft.line_count,
            "generated_title": origin.title,
            "title_is_manual": origin.title_is_manual,
            "session_kind": "worktree" if self._worktree else "fork",
            "forked_at": now,
            "grok_home": str(self._places.home),
        }
        if self._worktree:
            summary |= {"prompt_display_cwd": origin.cwd, "source_workspace_dir": origin.cwd}
        elif origin.branch and self._cwd == origin.cwd:
            summary["head_branch"] = origin.branch
        return summary

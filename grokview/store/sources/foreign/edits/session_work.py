"""Reads the work of a session's spans and subagents, and keeps what was used last."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, partial
from typing import Protocol
from weakref import WeakKeyDictionary

from grokview.store.model.errors import describe
from grokview.store.model.evidence import Command
from grokview.store.model.progress import finish
from grokview.store.model.session import Session
from grokview.store.sources.foreign.edits.work import ClueFinder, SpanContent, Work, edits_among
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.reader import Reader
from grokview.store.sources.foreign.spans import Span

_KEPT_WORKS = 200  # more than the prompts around one that are read for a file's whole text

# It outlasts a witness, which is made anew whenever a running session has grown.
_KEPT: WeakKeyDictionary[Reader, dict[Hashable, Work]] = WeakKeyDictionary()


class WorkSource(Protocol):
    """What a witness needs of its source."""

    def reader(self, session: Session) -> Reader: ...

    def version(self, session: Session) -> str: ...

    def relative(self, session: Session, session_id: str) -> Session | None: ...

    def subagents(self, session: Session) -> list[Session]: ...

    def clue_finder(self, session: Session) -> ClueFinder: ...


class SessionWork:
    """Nothing may change a `Work` that it returns."""

    def __init__(self, reader: Reader, source: WorkSource, callers: tuple[str, ...] = ()) -> None:
        """`callers` are the ids of the sessions above a subagent."""
        self._reader = reader
        self._source = source
        self._line = (*callers, reader.session.id)
        self._finder = source.clue_finder(reader.session)
        self._kept = _KEPT.setdefault(reader, {})  # the one used last is last
        self._relatives: dict[str, Session | None] = {}
        self.workspace = self._finder.workspace

    def of_span(self, span: Span) -> Work:
        """Return what its own calls did."""
        return self._kept_or_read((span, span.size, span.revision), partial(self._read_span, span))

    def of_subagent(self, session_id: str) -> Work:
        """Return what a subagent did, with its own subagents."""
        session = self.subagent(session_id)
        if session is None:
            missing = f"The records of subagent {session_id} have gone, so an edit may be missing."
            return Work(warnings=[missing])
        key = (session.path, self.version_of_subagent(session_id))
        return self._kept_or_read(key, partial(self._read_subagent, session))

    def version_of_subagent(self, session_id: str) -> str:
        session = self.subagent(session_id)
        return self._source.version(session) if session else ""

    def subagent(self, session_id: str) -> Session | None:
        if session_id in self._subagents:
            return self._subagents[session_id]
        if session_id not in self._relatives:  # a fork's copied turn names its parent's
            self._relatives[session_id] = self._source.relative(self._reader.session, session_id)
        return self._relatives[session_id]

    @cached_property
    def _subagents(self) -> dict[str, Session]:
        return {one.id: one for one in self._source.subagents(self._reader.session)}

    def _kept_or_read(self, key: Hashable, read: Callable[[], Work]) -> Work:
        work = self._kept.pop(key, None)
        if work is None:
            work = read()
            for oldest in list(self._kept)[:-_KEPT_WORKS]:
                self._kept.pop(oldest, None)
        self._kept[key] = work
        return work

    def _read_span(self, span: Span) -> Work:
        try:
            records = list(self._reader.records(span))
        except OSError as error:
            return Work(warnings=[f"Cannot read {describe(error)}, so an edit may be missing."])
        builder = self._reader.builder(span)
        for record in records:
            builder.take(record)
        entries = builder.entries(is_running=False)
        work = self._finder.find(SpanContent(records, entries))
        work.commands = _commands(entries)
        return work

    def _read_subagent(self, session: Session) -> Work:
        work = Work()
        if session.id in self._line:
            return work
        reader = self._source.reader(session)
        finish(reader.scan())
        child = SessionWork(reader, self._source, self._line)
        for span in reader.spans:
            work.add(child.of_span(span))
        edits = (edit for clues in work.clues.values() for edit in edits_among(clues))
        work.subagent_ids = {edit.call_id: session.id for edit in edits}
        for grandchild in dict.fromkeys(one for span in reader.spans for one in span.subagent_ids):
            work.add(child.of_subagent(grandchild))
        return replace(work, backups={})


def _commands(entries: list[ForeignEntry]) -> list[Command]:
    """Return the agent's commands. Nothing recorded what they did to files."""
    commands = []
    for entry in entries:
        call = entry.tool
        if call and call.command and not (call.by_user or call.was_refused or call.diffs):
            commands.append(Command(call.command, entry.time_ms / 1000))
    return commands

"""Another tool's session as a timeline, read a span at a time and kept up with its files."""

import os
from collections import OrderedDict
from pathlib import Path
from typing import Protocol

from grokview.store.model.conversation import Branch, Conversation
from grokview.store.model.entries import BranchSummary, Entry
from grokview.store.model.progress import Progress, Slices, unreported
from grokview.store.model.sent import ModelView
from grokview.store.model.session import Session
from grokview.store.model.status import Status
from grokview.store.model.usage import Usage
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.reader import Reader
from grokview.store.sources.foreign.span_reading import SpanReading
from grokview.store.sources.foreign.spans import Abandoned, Layout, Span, arrange
from grokview.store.sources.foreign.turn import ForeignTurn

_TAIL_BYTES = 1 << 19
_BRIEF_TAIL_BYTES = 1 << 18
_CACHED_SPANS = 48


class Transcripts(Protocol):
    """What a conversation needs of its source."""

    def reader(self, session: Session) -> Reader: ...

    def version(self, session: Session) -> str: ...


class ForeignConversation(Conversation):
    def __init__(self, session: Session, source: Transcripts) -> None:
        super().__init__(session)
        self._source = source
        self.reader = source.reader(session)
        self.layout = Layout([], [])
        self._is_gone = False
        self._awaits_permission = False
        self._readings: OrderedDict[Span, SpanReading] = OrderedDict()
        self._usage = Usage([])
        # These are only compared, to tell whether some work has to be done again.
        self._files_version: str | None = None  # None until the first refresh
        self._parts_version: object = None
        self._usage_revision: int | None = None

    def read_tail(self, brief: bool = False) -> None:
        """Read only the end. If there is more, it is provisional until the first refresh."""
        self.reader.scan_tail(_BRIEF_TAIL_BYTES if brief else _TAIL_BYTES)
        self._arrange()

    def refresh(self) -> Slices:
        version = self._source.version(self.session)
        if version == self._files_version:
            return
        reader = self.reader
        if reader.is_provisional or reader.is_outdated():
            reader = self._source.reader(self.session)
        old_revision = reader.revision
        yield from reader.scan()
        self._is_gone = not os.path.exists(reader.session.path)
        if not self._is_gone:
            # Only now, so that the old picture can be shown between the slices.
            if reader is not self.reader or reader.revision != old_revision:
                self._readings.clear()
            self.reader = reader
            self.session = reader.session
            self._arrange()
        self._files_version = version
        self.revision += 1

    def note_status(self, status: Status | None) -> None:
        self.is_running = status is not None
        awaits_permission = status is not None and status.need == "permission"
        if awaits_permission != self._awaits_permission:
            self._awaits_permission = awaits_permission
            self.revision += 1

    def _arrange(self) -> None:
        """Make the turns and the branches again, if the files have gained or lost any."""
        spans = self.reader.spans
        last_is_prompt = bool(spans) and spans[-1].is_prompt
        version = (self.reader, self.reader.revision, len(spans), last_is_prompt)
        if version == self._parts_version:
            return
        self._parts_version = version
        self.layout = arrange(spans)
        self.branches = [self._branch(*numbered) for numbered in enumerate(self.layout.branches)]
        turns = [ForeignTurn(span, self) for span in self.layout.surviving]
        self.parts = [*turns, *self.branches]
        self.parts.sort(key=lambda part: part.position)

    def _branch(self, number: int, abandoned: Abandoned) -> Branch:
        prompts = [span for span in abandoned.spans if span.is_prompt]
        first = (prompts or abandoned.spans)[0]
        position = abandoned.spans[-1].position  # just before what took its place
        entry = Entry(
            "branch",
            f"abandoned branch {number}",
            prompt_index=first.prompt_index,
            abandoned=True,
            time_ms=abandoned.time_ms,
            key=f"branch{position}",
            position=position,
            branch=BranchSummary(number, len(prompts), first.preview),
        )
        turns = [ForeignTurn(span, self) for span in abandoned.spans]
        return Branch(number, position, turns, entry)

    @property
    def folder(self) -> Path:
        return self.reader.folder

    @property
    def is_provisional(self) -> bool:
        return self.reader.is_provisional

    @property
    def prompt_count(self) -> int:
        surviving = self.layout.surviving
        last_index = surviving[-1].prompt_index if surviving else None
        return 0 if last_index is None else last_index + 1

    @property
    def size(self) -> int:
        return self.reader.size

    @property
    def context_tokens(self) -> int | None:
        counts = (span.context_tokens for span in reversed(self.layout.surviving))
        return next((count for count in counts if count is not None), None)

    def usage(self) -> Usage | None:
        if self.is_provisional or self._files_version is None:
            return None
        if self._usage_revision != self.revision:
            self._usage_revision = self.revision
            self._usage = self.reader.usage().own(self.session)
        return self._usage

    def model_view(self, progress: Progress = unreported) -> ModelView:
        from grokview.store.sources.foreign.model_view import read_model_view

        def entries_of(span: Span) -> list[ForeignEntry]:
            # Not from the readings that are kept, which the screen's thread is using.
            return SpanReading(self.reader, span).entries(self.is_running, is_last=False)

        return read_model_view(
            self.session.source, self.layout.surviving, entries_of, self.context_tokens, progress
        )

    def warnings(self) -> list[str]:
        if self._is_gone:
            return ["The session has been deleted."]
        return self.reader.warnings(self.is_running)

    def head(self) -> list[Entry]:
        return []  # what precedes the first prompt is a span of its own

    def entries(self, span: Span) -> list[ForeignEntry]:
        is_last = span is self.layout.surviving[-1]
        return self.reading(span).entries(self.is_running, is_last, self._awaits_permission)

    def reading(self, span: Span) -> SpanReading:
        """Return what is kept of a span. To make room, forget the one least recently used."""
        reading = self._readings.get(span)
        if reading is None:
            reading = SpanReading(self.reader, span)
            self._readings[span] = reading
            if len(self._readings) > _CACHED_SPANS:
                self._readings.popitem(last=False)
        self._readings.move_to_end(span)
        return reading

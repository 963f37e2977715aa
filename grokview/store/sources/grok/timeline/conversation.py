"""One session's timeline, read a span at a time and kept up with its files."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.disk.stamps import stamp
from grokview.store.model.conversation import Branch, Conversation
from grokview.store.model.entries import BranchSummary, Entry
from grokview.store.model.progress import Progress, Slices, finish, unreported
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage
from grokview.store.sources.grok.chat.alignment import Alignment, outline_to_use
from grokview.store.sources.grok.chat.compactions import (
    Compactions,
)
from grokview.store.sources.grok.chat.reading import ChatFile
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.layout import CHAT, LOG, USAGE
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.log.reader import SpanReader
from grokview.store.sources.grok.log.spans import AbandonedSpans, Span, last_epoch
from grokview.store.sources.grok.session_usage import session_usage
from grokview.store.sources.grok.summary import read_session, session_stamp
from grokview.store.sources.grok.timeline.chat_side import ChatSide
from grokview.store.sources.grok.timeline.permission import tool_asked_about
from grokview.store.sources.grok.timeline.span_entries import (
    mark_outcomes,
    mark_waiting,
    span_entries,
)
from grokview.store.sources.grok.timeline.turn import GrokTurn

if TYPE_CHECKING:
    from grokview.store.model.sent import ModelView
    from grokview.store.sources.grok.log.early_scan import EarlyScan
    from grokview.store.sources.grok.offsets.scans import Scans

_TAIL_BYTES = 1 << 19
_BRIEF_TAIL_BYTES = 1 << 18
_SMALL_CHAT_TAILS = 4  # a chat history shorter than this many tails is read along with the tail
_LOG_SHARE = 0.85  # of a refresh's progress
_CHAT_SHARE = 0.1  # the rest is that of the points
_CACHED_SPANS = 48


@dataclass
class _LoadedSpan:
    """What has been read of a span. Each list is made again when its version changes."""

    reader: SpanReader
    stretch: list[GrokEntry] = field(default_factory=list)  # from the chat history
    stretch_version: object = None
    entries: list[GrokEntry] = field(default_factory=list)  # the log's, joined with those
    entries_version: object = None


class GrokConversation(Conversation):
    """Follows a session's files, and keeps the entries of the spans that were last shown."""

    def __init__(
        self,
        session: Session,
        home: Path,
        make_scans: Callable[[], "Scans"],
        early: "EarlyScan | None" = None,
    ) -> None:
        super().__init__(session)
        self._make_scans = make_scans
        self._early = early  # for the first refresh
        self._home = home
        self._is_gone = False
        self.index = LogIndex(session.directory)
        self.outline = self.index.outline
        self._chat = ChatFile(session.directory)
        self._loaded: OrderedDict[int, _LoadedSpan] = OrderedDict()  # by span position
        self._usage = Usage([])
        self._asked_about = ""  # the tool for which grok wants a permission
        # These are only compared, to tell whether some work has to be done again.
        self._files_version: object = None  # None until the first refresh
        self._parts_version: object = None
        self._usage_version: object = None
        self._arrange()

    @cached_property
    def scans(self) -> "Scans":
        """They are made by the first refresh, since the first paint has no need of them."""
        return self._make_scans()

    def read_tail(self, brief: bool = False) -> None:
        """Read only the end. The conversation is provisional until the first refresh."""
        length = _BRIEF_TAIL_BYTES if brief else _TAIL_BYTES
        self.index = LogIndex.of_tail(self.session.directory, length)
        chat_stamp = stamp(self.session.directory / CHAT)
        is_small_chat = chat_stamp is not None and chat_stamp.size < _SMALL_CHAT_TAILS * length
        if not self.index.outline.provisional and is_small_chat:
            finish(self._chat.scan())
        self._arrange()

    def refresh(self) -> Slices:
        directory = self.session.directory
        log_stamp = stamp(directory / LOG)
        chat_stamp = stamp(directory / CHAT)
        summary_stamp = session_stamp(self.session.path)
        asked_about = tool_asked_about(directory)
        version = (log_stamp, chat_stamp, summary_stamp, stamp(directory / USAGE), asked_about)
        if version == self._files_version:
            return
        self._is_gone = summary_stamp is None
        if not self._is_gone:
            yield from self._scan()
            parent_id = self.session.parent_id  # a subagent's own files do not name its parent
            self.session = read_session(self.session.path)._replace(parent_id=parent_id)
            self._arrange()
        self._asked_about = asked_about
        self._files_version = version
        self.revision += 1

    def _scan(self) -> Slices:
        """Take in what the two files have gained. One that was rewritten is read anew."""
        from grokview.store.sources.grok.state.words import likely_words

        scans = self.scans
        if self._early:
            finish(scans.chat.catch_up())  # rather than wait
            finish(scans.prepare_points())
            for share in self._early.wait():
                yield share * _LOG_SHARE
            scans.log.go_on_from(self._early.index, self._early.stamp)
            self._early = None
        for share in scans.log.catch_up():
            yield share * _LOG_SHARE
        for share in scans.chat.catch_up():
            yield _LOG_SHARE + share * _CHAT_SHARE
        for share in scans.prepare_points():
            yield 1 - (1 - share) * (1 - _LOG_SHARE - _CHAT_SHARE)
        yield from scans.prepare_mentions(likely_words(self.session.directory))
        scans.lend()
        # Only now, so that the old ones can be shown between the slices.
        self.index = scans.log.scanner
        self._chat = scans.chat.scanner

    def _arrange(self) -> None:
        """Make the turns and the branches again, if the files have gained or lost any."""
        logged = self.index.outline
        chat = self._chat
        version = (
            self.index,
            len(logged.spans),
            len(logged.branches),
            last_epoch(logged.spans),
            chat,
            len(chat.openings),
        )
        if version == self._parts_version:
            return
        self._parts_version = version
        outline = outline_to_use(logged, chat)
        if outline is not self.outline:
            self._loaded.clear()
        self.outline = outline
        surviving = outline.surviving()
        self._compactions = Compactions(self.session.directory, outline)
        self._alignment = Alignment(chat, surviving)
        self._chat_side = ChatSide(self._alignment, self._compactions)
        self.branches = [self._branch(branch) for branch in outline.branches]
        turns = [GrokTurn(span, self) for span in surviving]
        self.parts = [*turns, *self.branches]
        if self.branches:
            self.parts.sort(key=lambda part: part.position)

    def _branch(self, abandoned: AbandonedSpans) -> Branch:
        spans = [self.outline.spans[position] for position in abandoned.spans]
        prompt_count = sum(1 for span in spans if span.is_prompt)
        entry = Entry(
            "branch",
            f"abandoned branch {abandoned.number}",
            prompt_index=spans[0].turn,
            abandoned=True,
            time_ms=abandoned.time_ms,
            key=f"branch{abandoned.offset}",
            position=abandoned.offset,
            branch=BranchSummary(abandoned.number, prompt_count, spans[0].preview),
        )
        turns = [GrokTurn(span, self) for span in spans]
        return Branch(abandoned.number, abandoned.offset, turns, entry)

    @property
    def is_provisional(self) -> bool:
        return self.outline.provisional

    @property
    def prompt_count(self) -> int:
        return self.outline.prompt_count()

    @property
    def size(self) -> int:
        return self.index.size

    @property
    def context_tokens(self) -> int | None:
        last = self.outline.last_surviving()
        return last.context_tokens if last else None

    def usage(self) -> Usage | None:
        if self.is_provisional or self._files_version is None:
            return None
        spans = self.outline.spans
        last_usage = spans[-1].usage if spans else ()
        version = (
            stamp(self.session.directory / USAGE),
            len(spans),
            len(last_usage),
            len(self.outline.unfinished),
        )
        if version != self._usage_version:
            self._usage_version = version
            self._usage = session_usage(self.session.directory, self.outline).own(self.session)
        return self._usage

    def model_view(self, progress: Progress = unreported) -> "ModelView":
        from grokview.store.sources.grok.timeline.model_view import ModelViewReader

        reader = ModelViewReader(self.session.directory, self.outline, self._compactions)
        return reader.read(self._home, self.context_tokens, progress)

    def reason_of(self, span: Span) -> str | None:
        """Return why a prompt was sent, as far as is known without reading its turn."""
        opening = self._alignment.openings.get(span.position)
        return opening.reason if opening else None

    def warnings(self) -> list[str]:
        if self._is_gone:
            return ["The session has been deleted."]
        found = [text for text in (self.interruption, self.session.problem) if text]
        is_scanned = self._files_version is not None
        if is_scanned and not self.is_running:  # a running grok writes its two files in turn
            found += self._alignment.warnings(self.session)
        if self.outline is not self.index.outline:
            found.append(f"{LOG} is missing or empty, so only the chat history is shown.")
        if is_scanned and self.outline.spans and not self._chat.end:
            found.append(f"{CHAT} is missing or empty, so injected items cannot be shown.")
        return found + self.index.warnings(still_growing=self.is_running) + self._chat.warnings

    def head(self) -> list[GrokEntry]:
        return self._chat_side.head()

    def reader(self, span: Span) -> SpanReader:
        return self._load(span).reader

    def entries_so_far(self, span: Span) -> list[GrokEntry]:
        """Return what `entries` last returned for a span, without reading any more of it."""
        return self._load(span).entries

    def entries(self, span: Span) -> list[GrokEntry]:
        """Return a span's entries: the same list for as long as nothing in it has changed."""
        loaded = self._load(span)
        is_last = span is self.outline.spans[-1] and span.branch is None
        may_go_on = is_last and self.is_running
        chat_end = self._chat.end if is_last else 0
        work = (len(span.outcomes), bool(span.subagents) and self.is_running)
        asked_about = self._asked_about if may_go_on else ""
        status = (may_go_on, work, asked_about)
        version = (span.end, span.late[-1:], self._alignment, chat_end, status)
        if version == loaded.entries_version:
            return loaded.entries
        if not self._is_gone:
            finish(loaded.reader.read())
        stretch_version = (self._alignment, self._alignment.bounds(span))
        if stretch_version != loaded.stretch_version:
            loaded.stretch = self._chat_side.stretch(span, loaded.reader.calls)
            loaded.stretch_version = stretch_version
        loaded.entries_version = version
        mark_outcomes(span, loaded.reader.entries, self.is_running)
        mark_waiting(loaded.reader.entries, asked_about)
        loaded.entries = span_entries(
            span, loaded.reader.entries, loaded.stretch, self._chat_side, may_go_on
        )
        return loaded.entries

    def _load(self, span: Span) -> _LoadedSpan:
        """Return what is kept of a span. To make room, forget the one least recently used."""
        loaded = self._loaded.get(span.position)
        if loaded is None:
            loaded = _LoadedSpan(SpanReader(self.index.path, span))
            self._loaded[span.position] = loaded
            if len(self._loaded) > _CACHED_SPANS:
                self._loaded.popitem(last=False)
        self._loaded.move_to_end(span.position)
        return loaded

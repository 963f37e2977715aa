"""One session's timeline, read a span at a time and kept up with its files."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grokview.store.disk.stamps import stamp
from grokview.store.model.conversation import Branch, Conversation
from grokview.store.model.entries import BranchSummary, Entry
from grokview.store.model.progress import Progress, Slices, finish, unreported
from grokview.store.model.sent import ModelView
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage
from grokview.store.sources.grok.chat.alignment import Alignment, outline_to_use
from grokview.store.sources.grok.chat.compactions import (
    Compactions,
    summary_of,
    unusable_compaction,
)
from grokview.store.sources.grok.chat.items import Item, user_item
from grokview.store.sources.grok.chat.reading import ChatFile
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.layout import CHAT, LOG, USAGE
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.log.reader import SpanReader
from grokview.store.sources.grok.log.spans import AbandonedSpans, LoggedCompaction, Span
from grokview.store.sources.grok.log.tools import FINISHED
from grokview.store.sources.grok.summary import read_session, session_stamp
from grokview.store.sources.grok.timeline.from_chat import entries_of_items
from grokview.store.sources.grok.timeline.join import join
from grokview.store.sources.grok.timeline.turn import GrokTurn, as_compaction
from grokview.store.sources.grok.usage import session_usage

_TAIL_BYTES = 1 << 19
_BRIEF_TAIL_BYTES = 1 << 18
_CACHED_SPANS = 48


@dataclass
class _Loaded:
    reader: SpanReader
    joined_at: object = None
    entries: list[GrokEntry] = field(default_factory=list)
    stretch_at: object = None
    stretch: list[GrokEntry] = field(default_factory=list)


class GrokConversation(Conversation):
    def __init__(self, session: Session, home: Path) -> None:
        super().__init__(session)
        self._home = home
        self._is_gone = False
        self.index = LogIndex(session.directory)
        self.outline = self.index.outline
        self._chat = ChatFile(session.directory)
        self._loaded: OrderedDict[int, _Loaded] = OrderedDict()
        self._shape: object = None
        self._stamps: object = None
        self._usage = Usage([])
        self._usage_state: object = None
        self._arrange()

    def read_tail(self, brief: bool = False) -> None:
        """Read only the end. The conversation is provisional until the first refresh."""
        length = _BRIEF_TAIL_BYTES if brief else _TAIL_BYTES
        self.index = LogIndex.of_tail(self.session.directory, length)
        chat_stamp = stamp(self.session.directory / CHAT)
        is_small_chat = chat_stamp is not None and chat_stamp.size < 4 * length
        if not self.index.outline.provisional and is_small_chat:
            finish(self._chat.scan())
        self._arrange()

    def refresh(self) -> Slices:
        directory = self.session.directory
        stamps = (
            stamp(directory / LOG),
            stamp(directory / CHAT),
            session_stamp(self.session.path),
            stamp(directory / USAGE),
        )
        if stamps == self._stamps:
            return
        self._is_gone = stamps[2] is None
        if not self._is_gone:
            index, chat = self.index, self._chat
            if index.outline.provisional or index.is_rewritten():
                index = LogIndex(directory)
            if chat.is_rewritten():
                chat = ChatFile(directory)
            yield from (share * 0.9 for share in index.scan())
            yield from (0.9 + share * 0.1 for share in chat.scan())
            self.index, self._chat = index, chat
            self.session = read_session(self.session.path)._replace(
                parent_id=self.session.parent_id
            )
            self._arrange()
        self._stamps = stamps
        self.revision += 1

    def _arrange(self) -> None:
        logged, chat = self.index.outline, self._chat
        checkpoints = logged.spans[-1].closing_epoch if logged.spans else None
        shape = self.index, len(logged.spans), len(logged.branches), checkpoints
        if (shape, chat, len(chat.openings)) == self._shape:
            return
        self._shape = shape, chat, len(chat.openings)
        outline = outline_to_use(logged, chat)
        if outline is not self.outline:
            self._loaded.clear()
        self.outline = outline
        surviving = outline.surviving()
        self.compactions = Compactions(self.session.directory, outline)
        self._alignment = Alignment(chat, surviving)
        self._epoch = surviving[-1].closing_epoch if surviving else None
        self.branches = [self._branch(branch) for branch in outline.branches]
        self.parts = [*(GrokTurn(span, self) for span in surviving), *self.branches]
        if self.branches:
            self.parts.sort(key=lambda part: part.position)

    def _branch(self, abandoned: AbandonedSpans) -> Branch:
        spans = [self.outline.spans[position] for position in abandoned.spans]
        prompt_count = sum(span.is_prompt for span in spans)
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
        live = self.outline.live
        return self.outline.spans[live[-1]].context_tokens if live else None

    def usage(self) -> Usage | None:
        if self.is_provisional or self._stamps is None:
            return None
        spans = self.outline.spans
        last_usage = spans[-1].usage if spans else []
        state = stamp(self.session.directory / USAGE), len(spans), len(last_usage)
        if state != self._usage_state:
            self._usage_state = state
            self._usage = session_usage(self.session.directory, self.outline)
        return self._usage

    def model_view(self, progress: Progress = unreported) -> ModelView:
        from grokview.store.sources.grok.timeline.model_view import ModelViewReader

        reader = ModelViewReader(self.session.directory, self.outline, self.compactions)
        return reader.read(self._home, self.context_tokens, progress)

    def reason_of(self, span: Span) -> str | None:
        """Why a prompt was sent, as far as is known without reading its turn."""
        opening = self._alignment.openings.get(span.position)
        return opening.reason if opening else None

    def warnings(self) -> list[str]:
        found = [text for text in (self.interruption, self.session.problem) if text]
        if self._is_gone:
            return ["The session has been deleted."]
        if self._stamps and not self.is_running:  # a running grok writes its two files in turn
            found += self._alignment.warnings()
        if self.outline is not self.index.outline:
            found.append(f"{LOG} is missing or empty, so only the chat history is shown.")
        if self._stamps and self.outline.spans and not self._chat.end:
            found.append(f"{CHAT} is missing or empty, so injected items cannot be shown.")
        return found + self.index.warnings(still_growing=self.is_running) + self._chat.warnings

    def head(self) -> list[GrokEntry]:
        """What precedes the first turn."""
        history = next(self._histories(None), None)
        items = history.head() if history else self._rebuilt_head()
        entries = entries_of_items(items)
        for number, entry in enumerate(entries):
            entry.key = f"head+{number}"
        return entries

    def _rebuilt_head(self) -> list[Item]:
        system = [item for item in self._alignment.head()[:1] if item.type == "system"]
        user_info = self.compactions.original_user_info()
        return system + ([user_item(user_info)] if user_info else [])

    def _histories(self, epoch: int | None) -> Iterator[Alignment]:
        if epoch == self._epoch and self._chat.end:
            yield self._alignment
        yield from self.compactions.histories_of(epoch)

    def reader(self, span: Span) -> SpanReader:
        return self._load(span).reader

    def _load(self, span: Span) -> _Loaded:
        loaded = self._loaded.get(span.position)
        if loaded is None:
            loaded = self._loaded[span.position] = _Loaded(SpanReader(self.index.path, span))
            if len(self._loaded) > _CACHED_SPANS:
                self._loaded.popitem(last=False)
        self._loaded.move_to_end(span.position)
        return loaded

    def entries_so_far(self, span: Span) -> list[GrokEntry]:
        """Without reading any more of it."""
        return self._load(span).entries

    def entries(self, span: Span) -> list[GrokEntry]:
        """The same list for as long as nothing in it has changed."""
        loaded = self._load(span)
        is_last = span is self.outline.spans[-1] and span.branch is None
        chat_at = self._alignment, self._chat.end if is_last else 0
        state = span.end, span.late[-1:], chat_at, is_last and self.is_running
        if state != loaded.joined_at:
            if not self._is_gone:
                finish(loaded.reader.read())
            if (stretch_at := (chat_at[0], self._alignment.bounds(span))) != loaded.stretch_at:
                loaded.stretch_at, loaded.stretch = stretch_at, self._stretch(span, loaded.reader)
            loaded.joined_at = state
            loaded.entries = self._joined(span, loaded, may_go_on=is_last and self.is_running)
        return loaded.entries

    def _stretch(self, span: Span, reader: SpanReader) -> list[GrokEntry]:
        for history in self._histories(span.epoch):
            if items := history.stretch(span):
                return entries_of_items(items, () if span.compactions else reader.calls)
        return []

    def _joined(self, span: Span, loaded: _Loaded, may_go_on: bool) -> list[GrokEntry]:
        parts: list[list[GrokEntry]] = [[]]
        for entry in loaded.reader.entries:
            if entry.kind == "compaction":
                parts.append([])
            parts[-1].append(entry)
        entries = join(parts[0], loaded.stretch, opens_span=True)
        checkpoints = {checkpoint.offset: checkpoint for checkpoint in span.compactions}
        for boundary, *rest in parts[1:]:
            checkpoint = checkpoints.get(boundary.position)
            after = self._after_compaction(boundary, checkpoint) if checkpoint else []
            entries += [boundary, *join(rest, after, opens_span=False)]
        over = not (may_go_on and span.is_open)
        unanswered = False
        for entry in entries:
            if entry.tool and entry.tool.status not in FINISHED:
                unanswered |= over
                entry.revision += entry.tool.unanswered != over
                entry.tool.unanswered = over
        if unanswered and span.is_open:
            entries.append(GrokEntry("interruption", "the turn never finished"))
        if span.is_prompt and span.start == span.end and entries:
            entries[0].starts_turn = True
        added = (entry for entry in entries if entry.position < 0)
        for number, entry in enumerate(added):
            entry.key, entry.prompt_index = f"{span.start}+{number}", span.turn
        for entry in entries:
            entry.abandoned = span.branch is not None
        return entries

    def _after_compaction(
        self, boundary: GrokEntry, checkpoint: LoggedCompaction
    ) -> list[GrokEntry]:
        """Give the boundary its summary, and return what the compaction injected."""
        compacted = self.compactions.compacted(checkpoint)
        history = next(self._histories(checkpoint.offset), None)
        items = history.head() if history else compacted.items if compacted else []
        boundary.text = compacted.summary if compacted else summary_of(items)
        boundary.synthetic_reason = "compaction_meta"
        boundary.compaction = as_compaction(checkpoint)
        boundary.revision += 1
        shown = [item for item in items if item.type == "user"]
        found = entries_of_items(shown)
        if compacted is None:
            found.insert(0, GrokEntry("warning", f"{unusable_compaction(checkpoint)}."))
        return [e for e in found if not (boundary.text and boundary.text in e.text)]

"""One session's timeline, read a span at a time and kept up with its files."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field

from grokview.store.catalog.summary import read_session, session_stamp
from grokview.store.chat.alignment import Alignment, outline_to_use
from grokview.store.chat.compactions import Compactions, summary_of, unusable_checkpoint
from grokview.store.chat.items import Item, user_item
from grokview.store.chat.sources import ChatFile
from grokview.store.disk.stamps import stamp
from grokview.store.entries import Entry
from grokview.store.layout import CHAT, LOG, USAGE
from grokview.store.log.index import LogIndex
from grokview.store.log.reader import SpanReader
from grokview.store.log.spans import Branch, Checkpoint, Span
from grokview.store.log.tools import FINISHED
from grokview.store.places import Places
from grokview.store.progress import Progress, Steps, finish, unreported
from grokview.store.session import Session
from grokview.store.timeline.from_chat import entries_of_items
from grokview.store.timeline.join import join

Block = Span | Branch

_TAIL_BYTES = 1 << 19
_CACHED_SPANS = 48
_WHOLE = slice(None)


@dataclass
class _Loaded:
    reader: SpanReader
    joined_at: object = None
    entries: list[Entry] = field(default_factory=list)
    stretch_at: object = None
    stretch: list[Entry] = field(default_factory=list)


class Conversation:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.running = False  # whether a call without a result may yet get one
        self.gone = False
        self._interruption: str | None = None
        self.revision = 0
        self.index = LogIndex(session.directory)
        self._chat = ChatFile(session.directory)
        self._loaded: OrderedDict[int, _Loaded] = OrderedDict()
        self._shape: object = None
        self._stamps: object = None
        self._arrange()

    @classmethod
    def read(
        cls, session: Session, places: Places, progress: Progress = unreported
    ) -> "Conversation":
        conversation = cls(session)
        finish(conversation.refresh(), progress)
        conversation.look_around(places)
        return conversation

    def look_around(self, places: Places) -> None:
        """Learn what the session's own files do not tell."""
        from grokview.store.catalog.running import running_ids
        from grokview.store.travel.journal import Journal

        self.running = self.session.id in running_ids(places.home)
        self._interruption = Journal(places, self.session).interruption()

    @classmethod
    def glimpse(cls, session: Session, length: int = _TAIL_BYTES) -> "Conversation":
        """The end of the conversation, at once. It is provisional until the first refresh."""
        conversation = cls(session)
        conversation.index = LogIndex.of_tail(session.directory, length)
        chat = stamp(session.directory / CHAT)
        if not conversation.index.outline.provisional and chat and chat[1] < 4 * length:
            finish(conversation._chat.scan())
        conversation._arrange()
        return conversation

    def refresh(self) -> Steps:
        """Catch up with the files. Until the last step, readers still get the old picture."""
        directory = self.session.directory
        stamps = (
            stamp(directory / LOG),
            stamp(directory / CHAT),
            session_stamp(self.session.path),
            stamp(directory / USAGE),
        )
        if stamps == self._stamps:
            return
        self.gone = stamps[2] is None
        if not self.gone:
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
        if outline is not getattr(self, "outline", None):
            self._loaded.clear()
        self.outline = outline
        surviving = outline.surviving()
        self.compactions = Compactions(self.session.directory, outline)
        self._alignment = Alignment(chat, surviving)
        self._epoch = surviving[-1].closing_epoch if surviving else None
        self.blocks: list[Block] = [*surviving, *outline.branches]
        if outline.branches:
            self.blocks.sort(key=block_offset)

    @property
    def context_tokens(self) -> int | None:
        live = self.outline.live
        return self.outline.spans[live[-1]].context_tokens if live else None

    @property
    def usage_stamp(self) -> object:
        """Changes whenever the session's cost may have."""
        spans = self.outline.spans
        return stamp(self.session.directory / USAGE), len(spans), len(spans and spans[-1].usage)

    def reason_of(self, span: Span) -> str | None:
        """Why a prompt was sent, as far as is known without reading its turn."""
        opening = self._alignment.openings.get(span.position)
        return opening.reason if opening else None

    def warnings(self) -> list[str]:
        found = [text for text in (self._interruption, self.session.problem) if text]
        if self.gone:
            return ["The session has been deleted."]
        if self._stamps and not self.running:  # a running grok writes its two files in turn
            found += self._alignment.warnings()
        if self.outline is not self.index.outline:
            found.append(f"{LOG} is missing or empty, so only the chat history is shown.")
        if self._stamps and self.outline.spans and not self._chat.end:
            found.append(f"{CHAT} is missing or empty, so injected items cannot be shown.")
        return found + self.index.warnings(still_growing=self.running) + self._chat.warnings

    def head(self) -> list[Entry]:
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

    def entries_so_far(self, span: Span) -> list[Entry]:
        """Without reading any more of it."""
        return self._load(span).entries

    def entries(self, span: Span) -> list[Entry]:
        """The same list for as long as nothing in it has changed."""
        loaded = self._load(span)
        is_last = span is self.outline.spans[-1] and span.branch is None
        chat_at = self._alignment, self._chat.end if is_last else 0
        state = span.end, span.late[-1:], chat_at, is_last and self.running
        if state != loaded.joined_at:
            if not self.gone:
                finish(loaded.reader.read())
            if (stretch_at := (chat_at[0], self._alignment.bounds(span))) != loaded.stretch_at:
                loaded.stretch_at, loaded.stretch = stretch_at, self._stretch(span, loaded.reader)
            loaded.joined_at = state
            loaded.entries = self._joined(span, loaded, may_go_on=is_last and self.running)
        return loaded.entries

    def _stretch(self, span: Span, reader: SpanReader) -> list[Entry]:
        for history in self._histories(span.epoch):
            if items := history.stretch(span):
                return entries_of_items(items, () if span.checkpoints else reader.calls)
        return []

    def _joined(self, span: Span, loaded: _Loaded, may_go_on: bool) -> list[Entry]:
        parts: list[list[Entry]] = [[]]
        for entry in loaded.reader.entries:
            if entry.kind == "compaction":
                parts.append([])
            parts[-1].append(entry)
        entries = join(parts[0], loaded.stretch, opens_span=True)
        checkpoints = {checkpoint.offset: checkpoint for checkpoint in span.checkpoints}
        for boundary, *rest in parts[1:]:
            checkpoint = checkpoints.get(boundary.offset)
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
            entries.append(Entry("interruption", "the turn never finished"))
        if span.is_prompt and span.start == span.end and entries:
            entries[0].starts_turn = True
        added = (entry for entry in entries if entry.offset < 0)
        for number, entry in enumerate(added):
            entry.key, entry.prompt_index = f"{span.start}+{number}", span.turn
        for entry in entries:
            entry.abandoned = span.branch is not None
        return entries

    def _after_compaction(self, boundary: Entry, checkpoint: Checkpoint) -> list[Entry]:
        """Give the boundary its summary, and return what the compaction injected."""
        compacted = self.compactions.compacted(checkpoint)
        history = next(self._histories(checkpoint.offset), None)
        items = history.head() if history else compacted.items if compacted else []
        boundary.text = compacted.summary if compacted else summary_of(items)
        boundary.synthetic_reason = "compaction_meta"
        boundary.source = {"before": checkpoint.tokens_before, "after": checkpoint.tokens_after}
        boundary.revision += 1
        shown = [item for item in items if item.type == "user"]
        found = entries_of_items(shown)
        if compacted is None:
            found.insert(0, Entry("warning", f"{unusable_checkpoint(checkpoint)}."))
        return [e for e in found if not (boundary.text and boundary.text in e.text)]

    def branch_entry(self, branch: Branch) -> Entry:
        spans = [self.outline.spans[position] for position in branch.spans]
        prompts = [span for span in spans if span.is_prompt]
        return Entry(
            "branch",
            f"abandoned branch {branch.number}",
            prompt_index=spans[0].turn,
            abandoned=True,
            time_ms=branch.time_ms,
            key=f"branch{branch.offset}",
            offset=branch.offset,
            source={"number": branch.number, "prompts": len(prompts), "first": spans[0].preview},
        )

    def everything(self, progress: Progress = unreported, part: slice = _WHOLE) -> Iterator[Entry]:
        """Every entry in reading order, abandoned branches included, in bounded memory."""
        if not part.start:
            yield from self.head()
        blocks = self.blocks[part]
        for done, block in enumerate(blocks):
            progress(done / len(blocks))
            if isinstance(block, Span):
                yield from self.entries(block)
                continue
            yield self.branch_entry(block)
            for position in block.spans:
                yield from self.entries(self.outline.spans[position])


def all_warnings(conversation: Conversation, entries: list[Entry]) -> list[str]:
    """Some damage shows only when a turn is read."""
    in_timeline = [entry.text for entry in entries if entry.kind == "warning"]
    return list(dict.fromkeys(conversation.warnings() + in_timeline))


def block_offset(block: Block) -> int:
    return block.start if isinstance(block, Span) else block.offset

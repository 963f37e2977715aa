"""Every stored copy of a session's history: its own, the journal's and its ancestors'."""

import contextlib
from collections.abc import Iterator
from functools import cached_property, lru_cache

from msgspec.structs import replace

from grokview.store.model.errors import StoreError
from grokview.store.sources.grok.bequest import KeptHistory, bequest_folder, read_contents
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.reading import ChatList, items_of_line
from grokview.store.sources.grok.listing import relative_of
from grokview.store.sources.grok.log.spans import Span, last_epoch
from grokview.store.sources.grok.session_files import SavedChat, SessionFiles

_MOST_ANCESTORS = 20  # which also ends a circle of parents


class Copies:
    """Yields stored histories, matched to this session's spans. Each is read when first reached."""

    def __init__(self, stored: SessionFiles, generation: int = 0) -> None:
        self._stored = stored
        self._generation = generation
        self._saved = lru_cache(None)(self._read_saved)
        self._adopted = lru_cache(None)(self._adopt)
        self._kept = lru_cache(None)(self._read_kept)

    def histories(self, epoch: int | None) -> Iterator[Alignment]:
        """Yield the histories of an epoch, the nearest first."""
        yield from self._stored.histories(epoch)
        yield from self._journalled(epoch)
        yield from self.inherited(epoch)

    def _journalled(self, epoch: int | None) -> Iterator[Alignment]:
        """Yield the histories that our rewinds replaced, the newest first."""
        for chat, lineage in self._saved_chats:
            if last_epoch(lineage) == epoch:
                yield self._saved(chat, lineage[-1].position)

    @cached_property
    def _saved_chats(self) -> list[tuple[SavedChat, list[Span]]]:
        """Each history in the journal, with the lineage that it was of."""
        outline = self._stored.outline
        branches = {branch.offset: branch for branch in outline.branches}
        return [
            (chat, outline.lineage(branches[chat.marker_offset].spans[-1]))
            for chat in self._stored.saved_chats(self._stored.session)
            if chat.marker_offset in branches
        ]

    def _read_saved(self, chat: SavedChat, last_position: int) -> Alignment:
        lines = chat.read().splitlines(keepends=True)
        items = [item for line in lines for item in items_of_line(line)]
        return Alignment(ChatList(items), self._stored.outline.lineage(last_position))

    def inherited(self, epoch: int | None) -> Iterator[Alignment]:
        """Yield the ancestors' histories, and then what is kept of those of deleted ones."""
        yield from self._parents(epoch)
        for kept in self._kept_by_epoch.get(epoch, []):
            with contextlib.suppress(OSError):  # the log is still there
                yield self._kept(kept.file, tuple(kept.spans))

    @cached_property
    def _kept_by_epoch(self) -> dict[int | None, list[KeptHistory]]:
        histories = read_contents(bequest_folder(self._stored.directory)).histories
        if not histories:
            return {}
        files: dict[int | None, str] = {None: ""}
        for _, compaction in self._stored.compactions.all():
            files[compaction.offset] = compaction.file
        return {
            epoch: [kept for kept in histories if kept.compaction == file]
            for epoch, file in files.items()
        }

    def _read_kept(self, file: str, names: tuple[tuple[str, str], ...]) -> Alignment:
        lines = (bequest_folder(self._stored.directory) / file).read_bytes().splitlines(True)
        items = [item for line in lines for item in items_of_line(line)]
        spans = {(str(span.kind), span.key): span for span in self._stored.outline.spans}
        return Alignment(ChatList(items), [spans[name] for name in names if name in spans])

    def _parents(self, epoch: int | None) -> Iterator[Alignment]:
        parent = self._parent
        if parent is None or epoch not in self._parents_epochs:
            return
        for history in parent.histories(self._parents_epochs[epoch]):
            adopted = self._adopted(history)
            if epoch is not None or any(position >= 0 for position in adopted.openings):
                yield adopted

    @cached_property
    def _parent(self) -> "Copies | None":
        session = self._stored.session
        if not session.parent_id or self._generation >= _MOST_ANCESTORS:
            return None
        try:
            parent = relative_of(session, session.parent_id)
            if parent is None:
                return None
            stored = SessionFiles(parent, saved_chats=self._stored.saved_chats)
            if not stored.chat.history.items:
                return None
        except (StoreError, OSError):
            return None  # a fork does not depend on its parent
        return Copies(stored, self._generation + 1)

    @cached_property
    def _parents_epochs(self) -> dict[int | None, int | None]:
        """The parent's name for each epoch that this session shares with it."""
        assert self._parent
        theirs = self._parent._stored.compactions.all()
        offsets = {compaction.file: compaction.offset for _, compaction in theirs}
        epochs: dict[int | None, int | None] = {None: None}
        for _, compaction in self._stored.compactions.all():
            if compaction.file and compaction.file in offsets:
                epochs[compaction.offset] = offsets[compaction.file]
        return epochs

    def _adopt(self, history: Alignment) -> Alignment:
        """Return a history of the parent's, matched to this session's spans."""
        assert self._parent
        # A turn that only the parent has gets a position that no span of this session has.
        lineage = [
            self._ended_spans.get(_identity(span)) or replace(span, position=-1 - place)
            for place, span in enumerate(history.lineage)
        ]
        chat = history.source
        if self._parent._stored.session.cwd != self._stored.session.cwd:
            # What precedes the turns tells the model of the wrong directory.
            first = chat.openings[0].position if chat.openings else chat.end
            chat = ChatList(chat.read(first, chat.end))
        return Alignment(chat, lineage)

    @cached_property
    def _ended_spans(self) -> dict[tuple[str, str, str], Span]:
        """The spans that a parent may have too. One that was copied in mid-turn went on there."""
        spans = self._stored.outline.spans
        return {_identity(span): span for span in spans if span.time_ms and not span.is_open}


def _identity(span: Span) -> tuple[str, str, str]:
    return span.kind, span.key, span.preview

"""One consistent reading of a session's files, for a plan to be made from."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.values import decode_text
from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.progress import Progress, between, finish, unreported
from grokview.store.model.session import Session
from grokview.store.sources.grok.chat.alignment import Alignment, outline_to_use
from grokview.store.sources.grok.chat.compactions import Compactions
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.reading import ChatList, LongChat, load_chat
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, SYSTEM_PROMPT
from grokview.store.sources.grok.log.finding import Mentions
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span, last_epoch
from grokview.store.sources.grok.offsets.scans import Scans
from grokview.store.sources.grok.point_lines import PointLines
from grokview.store.sources.grok.reverts import REVERTS
from grokview.store.sources.grok.taken_back import TAKEN_BACK


class LoadedChat(NamedTuple):
    history: ChatList
    warnings: list[str]


class SavedChat(NamedTuple):
    """A chat history as it was before one of our rewinds."""

    marker_offset: int  # of that rewind, in the log
    read: Callable[[], bytes]


class SessionFiles:
    """A session's log, scanned at once, and its other files, read when they are first needed."""

    def __init__(
        self,
        session: Session,
        progress: Progress = unreported,
        saved_chats: Callable[[Session], list[SavedChat]] = lambda _session: [],
        index: LogIndex | None = None,
        scans: Scans | None = None,
    ) -> None:
        """`index` is that of a log which has been scanned already. No write is planned from it.

        With `scans`, the cache is used as they say, and a long chat is read only in parts.
        """
        self._scans = scans
        self._lines_with: dict[tuple[bytes, ...], list[int]] = {}
        self._progress = between(progress, 1, 1)  # for what is read later, which can be cancelled
        self.saved_chats = saved_chats  # looks in the undo journal
        self.session = session
        self.directory = session.directory
        if not self.directory.is_dir():
            raise StoreError(f"The session {session.id} has been deleted.")
        # Taken first, so that a change during the reading shows as a change.
        paths = [self.directory / name for name in (LOG, CHAT, POINTS, TAKEN_BACK, REVERTS)]
        self.stamps: dict[str, Stamp | None] = {str(path): stamp(path) for path in paths}
        if index is None:
            index = scans.read_log(progress) if scans else LogIndex.of(self.directory, progress)
        self.index = index
        if self.index.read_error:
            raise StoreError(f"Cannot read {self.index.read_error}.")
        self.saved_histories: list[Alignment] = []  # of a branch that is being revived

    @cached_property
    def chat(self) -> LoadedChat:
        items, warnings = load_chat(self.directory / CHAT)
        return LoadedChat(ChatList(items), warnings)

    @cached_property
    def _long_chat(self) -> LongChat | None:
        if self._scans is None or not self._scans.chat.is_worth_keeping():
            return None
        file = self._scans.read_chat(self._progress)
        return LongChat(file) if file.is_sound else None

    @cached_property
    def point_lines(self) -> PointLines:
        if self._scans:
            return self._scans.read_points(self._progress)
        lines = PointLines(self.directory / POINTS)
        finish(lines.scan())
        return lines

    def lines_with(self, words: tuple[bytes, ...]) -> list[int]:
        """Return the offset of each line of the log that has any of the words."""
        if words not in self._lines_with:
            mentions = Mentions(self.index.path, words)
            if self._scans:
                mentions = self._scans.mentions(words).read(self._progress)
            self._lines_with[words] = mentions.before(self.index.size)
        return self._lines_with[words]

    @cached_property
    def outline(self) -> Outline:
        """The log's outline or, if the log is lost, one made from the chat history."""
        logged = self.index.outline
        return logged if logged.prompt_count() else outline_to_use(logged, self.chat.history)

    @cached_property
    def current(self) -> Alignment:
        """The chat history on disk, matched to the surviving spans."""
        return Alignment(self._long_chat or self.chat.history, self.outline.surviving())

    @cached_property
    def compactions(self) -> Compactions:
        return Compactions(self.directory, self.outline)

    def histories(self, epoch: int | None) -> Iterator[Alignment]:
        """Yield every stored history of an epoch, the most faithful first."""
        for history in (*self.saved_histories, self.current):
            if last_epoch(history.lineage) == epoch:
                yield history
        yield from self.compactions.histories_of(epoch)

    def warnings(self) -> list[str]:
        damage = [] if self._long_chat else self.chat.warnings
        return self.index.warnings() + damage + self.current.warnings(self.session)

    def system_item(self) -> list[Item]:
        """Return the system prompt from its own file, in a list; empty if there is none."""
        try:
            text = decode_text((self.directory / SYSTEM_PROMPT).read_bytes())
        except OSError:
            return []
        return [Item({"type": "system", "content": text})]


def prompt_at(lineage: list[Span], number: int) -> Span:
    """Return the span of a prompt that the user chose, or raise `UsageError`."""
    prompts = [span for span in lineage if span.kind == "prompt"]
    if not prompts:
        raise UsageError("The session has no prompts yet.")
    if not 0 <= number < len(prompts):
        raise UsageError(f"There is no prompt {number}. Choose from 0 to {len(prompts) - 1}.")
    return prompts[number]

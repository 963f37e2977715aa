"""One consistent reading of a session's files, for a plan to be made from."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.values import decode_text
from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session
from grokview.store.sources.grok.chat.alignment import Alignment, outline_to_use
from grokview.store.sources.grok.chat.compactions import Compactions
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.reading import ChatList, load_chat
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, SYSTEM_PROMPT
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span, last_epoch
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
    ) -> None:
        """`index` is that of a log which has been scanned already. No write is planned from it."""
        self.saved_chats = saved_chats  # looks in the undo journal
        self.session = session
        self.directory = session.directory
        if not self.directory.is_dir():
            raise StoreError(f"The session {session.id} has been deleted.")
        # Taken first, so that a change during the reading shows as a change.
        paths = [self.directory / name for name in (LOG, CHAT, POINTS, TAKEN_BACK, REVERTS)]
        self.stamps: dict[str, Stamp | None] = {str(path): stamp(path) for path in paths}
        self.index = index or LogIndex.of(self.directory, progress)
        if self.index.read_error:
            raise StoreError(f"Cannot read {self.index.read_error}.")
        self.saved_histories: list[Alignment] = []  # of a branch that is being revived

    @cached_property
    def chat(self) -> LoadedChat:
        items, warnings = load_chat(self.directory / CHAT)
        return LoadedChat(ChatList(items), warnings)

    @cached_property
    def outline(self) -> Outline:
        """The log's outline or, if the log is lost, one made from the chat history."""
        logged = self.index.outline
        return logged if logged.prompt_count() else outline_to_use(logged, self.chat.history)

    @cached_property
    def current(self) -> Alignment:
        """The chat history on disk, matched to the surviving spans."""
        return Alignment(self.chat.history, self.outline.surviving())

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
        return self.index.warnings() + self.chat.warnings + self.current.warnings(self.session)

    def system_item(self) -> list[Item]:
        """Return the system prompt from its own file, in a list; empty if there is none."""
        try:
            text = decode_text((self.directory / SYSTEM_PROMPT).read_bytes())
        except OSError:
            return []
        return [Item({"type": "system", "content": text})]


def prompt_at(lineage: list[Span], number: int) -> Span:
    """Return the span of a prompt that the user chose, or raise `UsageError`."""
    prompts = [span for span in lineage if span.is_prompt]
    if not prompts:
        raise UsageError("The session has no prompts yet.")
    if not 0 <= number < len(prompts):
        raise UsageError(f"There is no prompt {number}. Choose from 0 to {len(prompts) - 1}.")
    return prompts[number]

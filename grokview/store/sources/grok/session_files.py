"""One consistent reading of a session's files, for a plan to be made from."""

from collections.abc import Iterator
from functools import cached_property

from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.values import decode_text
from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session
from grokview.store.sources.grok.chat.alignment import Alignment, outline_to_use
from grokview.store.sources.grok.chat.compactions import Compactions
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.reading import ChatList, load_chat
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.taken_back import TAKEN_BACK


class SessionFiles:
    def __init__(self, session: Session, progress: Progress = unreported) -> None:
        self.session = session
        self.directory = session.directory
        if not self.directory.is_dir():
            raise StoreError(f"The session {session.id} has been deleted.")
        # Taken first, so that a change during the reading shows as a change.
        self.stamps: dict[str, Stamp | None] = {
            str(path): stamp(path)
            for path in (self.directory / name for name in (LOG, CHAT, POINTS, TAKEN_BACK))
        }
        self.index = LogIndex.of(self.directory, progress)
        if self.index.read_error:
            raise StoreError(f"Cannot read {self.index.read_error}.")
        self.saved_histories: list[Alignment] = []  # from the undo journal

    @cached_property
    def chat(self) -> tuple[ChatList, list[str]]:
        items, warnings = load_chat(self.directory / CHAT)
        return ChatList(items), warnings

    @cached_property
    def outline(self) -> Outline:
        logged = self.index.outline
        return logged if logged.prompt_count() else outline_to_use(logged, self.chat[0])

    @cached_property
    def current(self) -> Alignment:
        return Alignment(self.chat[0], self.outline.surviving())

    @cached_property
    def compactions(self) -> Compactions:
        return Compactions(self.directory, self.outline)

    def histories(self, epoch: int | None) -> Iterator[Alignment]:
        """Every stored history of the time after one checkpoint, the most faithful first."""
        for history in (*self.saved_histories, self.current):
            if (history.lineage[-1].closing_epoch if history.lineage else None) == epoch:
                yield history
        yield from self.compactions.histories_of(epoch)

    def warnings(self) -> list[str]:
        return self.index.warnings() + self.chat[1] + self.current.warnings()

    def system_item(self) -> list[Item]:
        try:
            text = decode_text((self.directory / "system_prompt.txt").read_bytes())
        except OSError:
            return []
        return [Item({"type": "system", "content": text})]


def prompt_at(lineage: list[Span], number: int) -> Span:
    prompts = [span for span in lineage if span.is_prompt]
    if not prompts:
        raise UsageError("The session has no prompts yet.")
    if not 0 <= number < len(prompts):
        raise UsageError(f"There is no prompt {number}. Choose from 0 to {len(prompts) - 1}.")
    return prompts[number]

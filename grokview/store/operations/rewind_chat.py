"""The chat history that a rewind writes, a part at a time."""

from collections.abc import Iterator

from grokview.store.model.session import Session
from grokview.store.sources.grok.chat.items import encode_items
from grokview.store.sources.grok.chat.reading import count_spoken
from grokview.store.sources.grok.history.recovery import History
from grokview.store.sources.grok.state.plan_file import ancestor_ids, with_plan_of


class NewChat:
    """Its counts are complete once its blocks have been read."""

    def __init__(self, session: Session, history: History) -> None:
        self.item_count = 0
        self.spoken_count = 0
        self._session = session
        self._history = history

    def blocks(self) -> Iterator[bytes]:
        ancestors = ancestor_ids(self._session)
        for items in self._history.parts():
            # Whatever a fork recovers from its log still names its parent's plan.
            block = with_plan_of(self._session.directory, encode_items(items), ancestors)
            self.item_count += sum(1 for item in items if item.data)
            self.spoken_count += count_spoken(block)
            yield block

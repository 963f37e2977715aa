"""The text of the prompts that wrote a file's lines, read when the cursor first comes to each."""

import threading

from grokview.store.api import Store
from grokview.store.model.blame import Writer
from grokview.store.model.conversation import Conversation, Turn
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress

_OPEN_SESSIONS = 8


class PromptTexts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._texts: dict[object, str] = {}
        self._conversations: dict[str, Conversation] = {}  # by path, the latest used last
        self._lock = threading.Lock()  # a read that was given up on may still be running

    def known(self, writer: Writer) -> str | None:
        return self._texts.get(writer.turn)

    def read(self, writer: Writer, progress: Progress) -> None:
        with self._lock:
            progress(0)
            try:
                turn = _turn_of(writer, self._conversation(writer, progress))
                entries = turn.entries() if turn else []
                prompts = (entry.text for entry in entries if entry.starts_turn)
                text = next(prompts, "This session no longer has the turn.")
            except (StoreError, OSError) as error:
                text = f"The prompt cannot be read. {error}"
            self._texts[writer.turn] = text

    def _conversation(self, writer: Writer, progress: Progress) -> Conversation:
        path = writer.session.path
        conversation = self._conversations.pop(path, None)
        if conversation is None:
            conversation = self._store.conversation(writer.session, progress=progress)
        self._conversations[path] = conversation
        if len(self._conversations) > _OPEN_SESSIONS:
            del self._conversations[next(iter(self._conversations))]
        return conversation


def _turn_of(writer: Writer, conversation: Conversation) -> Turn | None:
    if writer.position is not None:
        abandoned = (turn for branch in conversation.branches for turn in branch.turns)
        return next((turn for turn in abandoned if turn.holds(writer.position)), None)
    prompts = conversation.prompts()
    return next((turn for turn in prompts if turn.prompt_index == writer.prompt_index), None)

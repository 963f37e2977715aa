"""The chat-state actor: one task owns the history, and callers hold this handle to it."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self, TypeVar

from grokview.store.model.errors import StoreError, UsageError
from grokview.store.sources.grok.chat.pruning import Pruning
from grokview.store.sources.grok.chat.repair import halted
from grokview.store.sources.grok.chat.tokens import DEFAULT_CONTEXT_WINDOW
from grokview.store.sources.grok.writer.history import OwnedHistory
from grokview.store.sources.grok.writer.models import (
    ChatItem,
    SamplingConfig,
    Snapshot,
    to_item,
    to_model,
)
from grokview.store.sources.grok.writer.persistence import Persistence

_T = TypeVar("_T")


class _Command(NamedTuple):
    run: Callable[[OwnedHistory], Any]
    reply: "asyncio.Future[Any] | None"  # None if nobody waits for the outcome


class ChatState:
    """Writes return at once and reads await a reply. Both take effect in the order of the calls.

    On its own it lives in memory. A recording's `chat` also keeps `chat_history.jsonl`.
    """

    def __init__(
        self, items: Iterable[ChatItem] = (), *, context_window: int = DEFAULT_CONTEXT_WINDOW
    ) -> None:
        stored = [to_item(item) for item in items]
        indexes = [item.prompt_index for item in stored if item.prompt_index is not None]
        prompts_begun = max(indexes) + 1 if indexes else 0
        config = SamplingConfig(context_window=context_window)
        history = OwnedHistory(stored, prompts_begun, Pruning(), config, persistence=None)
        self._start(history, persistence=None)

    @classmethod
    def _stored(cls, history: OwnedHistory, persistence: Persistence) -> Self:
        """Return a chat state that keeps a file, for a recording."""
        handle = cls.__new__(cls)
        handle._start(history, persistence)
        return handle

    def _start(self, history: OwnedHistory, persistence: Persistence | None) -> None:
        self._persistence = persistence
        self._failure: Exception | None = None
        self._closed = False
        self._queue: asyncio.Queue[_Command] = asyncio.Queue()
        self._history = history
        self._task = asyncio.create_task(self._serve())
        # At Ctrl-C asyncio cancels every task, this one included. Nothing sent may be lost to that.
        self._task.add_done_callback(lambda _: self._drain())

    async def _serve(self) -> None:
        while True:
            self._obey(await self._queue.get())

    def _drain(self) -> None:
        while not self._queue.empty():
            self._obey(self._queue.get_nowait())

    def _obey(self, command: _Command) -> None:
        """Run a command. If it fails and nobody waits, keep the first error for `flush`."""
        reply = command.reply
        try:
            result = command.run(self._history)
        except Exception as error:
            if reply is None:
                self._failure = self._failure or error
            elif not reply.done():
                reply.set_exception(error)
        else:
            if reply is not None and not reply.done():
                reply.set_result(result)

    def _tell(self, command: Callable[[OwnedHistory], object]) -> None:
        """Queue a command, and return at once."""
        self._send(_Command(command, reply=None))

    async def _ask(self, command: Callable[[OwnedHistory], _T]) -> _T:
        """Queue a command, and wait for its result."""
        reply: asyncio.Future[_T] = asyncio.get_running_loop().create_future()
        self._send(_Command(command, reply))
        return await reply

    def _send(self, command: _Command) -> None:
        if self._closed:
            raise UsageError("The chat state is closed. Open the session again to go on.")
        self._queue.put_nowait(command)
        if self._task.done():
            self._drain()

    def push(self, item: ChatItem) -> None:
        """Append an item. A user item first repairs the history, and then prunes it."""
        stored = to_item(item)
        self._tell(lambda history: history.push(stored))

    def halt(self, cause: str = "user_cancel") -> None:
        """End a turn early: each call that has no result gets one that says so."""
        self._tell(lambda history: history.mend(halted(cause)))

    def report_tokens(self, total: int) -> None:
        """Give the size of the context as the model reported it, in place of the estimate."""
        self._tell(lambda history: history.report_tokens(total))

    def truncate(self, before: int) -> None:
        """Keep prompts 0 to `before` - 1. This changes the chat history only, not the log."""
        if before < 0:
            raise UsageError(f"There is no prompt {before}. They are numbered from 0.")
        self._tell(lambda history: history.truncate(before))

    def restore(self, snapshot: Snapshot) -> None:
        frozen = snapshot.model_copy(deep=True)
        self._tell(lambda history: history.restore(frozen))

    async def items(self) -> list[ChatItem]:
        """The history as it is. It is not repaired, since a call may still be running."""
        return [to_model(item) for item in await self._ask(lambda history: list(history.items))]

    async def build_request(self) -> list[ChatItem]:
        """What to send the model: repaired and, past half the context, trimmed."""
        return [to_model(item) for item in await self._ask(OwnedHistory.request)]

    async def snapshot(self) -> Snapshot:
        return await self._ask(OwnedHistory.snapshot)

    async def flush(self) -> None:
        """Wait for every earlier write, and raise `StoreError` if one failed."""
        await self._ask(lambda _history: None)
        if self._persistence:
            await self._persistence.flush()
        failure = self._failure
        self._failure = None
        if failure:
            raise StoreError(f"A write to the chat state failed: {failure}") from failure

    async def close(self) -> None:
        if self._closed:
            return
        try:
            await self.flush()
        finally:
            self._closed = True
            self._task.cancel()
            await asyncio.wait([self._task])
            if self._persistence:
                await self._persistence.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

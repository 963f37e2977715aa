"""What was sent during a turn, for releases that record it only as it passes through the queue."""

from collections import deque

from grokview.store.disk.values import Json
from grokview.store.sources.claude.records import as_blocks
from grokview.store.sources.claude.speech import Speech, speech_in


class Queue:
    def __init__(self) -> None:
        self.is_only_record = True  # until an attachment shows that the release writes those
        self.sent: dict[int, Speech] = {}  # by the position of the record that took it off
        self._waiting: deque[object] = deque()

    def take(self, record: Json, position: int) -> bool:
        """Return whether the record gave the model something in the middle of a turn."""
        operation = record.get("operation")
        if not self.is_only_record or operation == "popAll":  # which takes it back to be edited
            self._waiting.clear()
        elif operation == "enqueue":
            self._waiting.append(record.get("content"))
        elif self._waiting:
            speech = speech_in(as_blocks(self._waiting.popleft()), {})
            if speech and operation == "remove":  # "dequeue" makes a prompt of it
                self.sent[position] = speech
        return position in self.sent

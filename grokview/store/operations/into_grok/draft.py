"""The log and the lesser files of a fork that is being written."""

import re
from collections.abc import Iterable
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json
from grokview.store.model.clock import now_ms, rfc3339
from grokview.store.operations.into_grok.call_updates import Output
from grokview.store.sources.foreign.entries import ForeignCall
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.tokens import estimate_all
from grokview.store.sources.grok.log.records import encode_record
from grokview.store.sources.grok.writer.compaction import (
    compaction_document,
    compaction_update,
    write_compaction,
)
from grokview.store.sources.grok.writer.publishing import new_id

_LONGEST_LOGGED_OUTPUT = 20_000  # a byte of it takes about four in the log
_LONGEST_CALL_ID = 56
_SPARE_MS = 100  # left before the next prompt, for the records that need distinct times


class Draft:
    def __init__(self, directory: Path, place: Path, first_ms: int) -> None:
        """`place` is where the directory goes. `first_ms` is for what has no earlier time."""
        self._directory = directory
        self.place = place
        self._now_ms = now_ms()
        self._latest_ms = self._now_ms
        self._first_ms = first_ms
        self._lines: list[bytes] = []
        self._call_ids: dict[str, int] = {}  # how often each has been asked for
        self.time_ms = 0
        self.line_count = 0

    def end_before(self, next_prompt_ms: int) -> None:
        """Keep what is logged from now on ahead of that prompt, whose time must stay as it is."""
        self._latest_ms = min(next_prompt_ms or self._now_ms, self._now_ms) - _SPARE_MS

    def begin_prompt(self, time_ms: int) -> None:
        self.time_ms = max(self.time_ms + 1, min(time_ms or self._first_ms, self._now_ms))

    def move_on(self, time_ms: int, distinct: bool = False) -> None:
        """Set the time, which never goes back. Readers tell turns apart by `distinct` ones."""
        earliest = self.time_ms + 1 if distinct else self.time_ms
        wanted = time_ms or self.time_ms or self._first_ms
        self.time_ms = max(earliest, min(wanted, self._latest_ms))

    def log(self, update: Json, meta: Json | None = None) -> None:
        stamped = {"agentTimestampMs": self.time_ms, **(meta or {})}
        self._lines.append(encode_record(self.place.name, update, stamped))
        self.line_count += 1

    def take_lines(self) -> bytes:
        """Return what has been logged since the last call."""
        lines = b"".join(self._lines)
        self._lines = []
        return lines

    def call_id(self, recorded: str) -> str:
        """Return an id that no other call has, and that can name a file."""
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", recorded)[:_LONGEST_CALL_ID] or "call"
        call_id = plain
        while call_id in self._call_ids:
            self._call_ids[plain] += 1
            call_id = f"{plain}_{self._call_ids[plain]}"
        self._call_ids[call_id] = 1
        return call_id

    def output_of(self, call: ForeignCall, call_id: str) -> Output:
        """Return what to log of a command's output. As in grok, a long one goes in a file."""
        if call.output_file() is None and len(call.output) <= _LONGEST_LOGGED_OUTPUT:
            return Output(call.output)
        name = Path("terminal", f"{call_id}.log")
        path = self._directory / name
        writing.make_private_directory(path.parent)
        writing.write_new(path, _encoded(call.output_parts()))
        with open(path, encoding="utf-8", newline="") as file:
            start = file.read(_LONGEST_LOGGED_OUTPUT)
        return Output(start, str(self.place / name), path.stat().st_size)

    def compact(
        self, before: list[Item], after: list[Item], summary: str, prompts_begun: int
    ) -> None:
        created_at = rfc3339(self.time_ms / 1000)
        document = compaction_document(new_id(), prompts_begun, after, created_at)
        write_compaction(self._directory, document, before, summary)
        self.log(compaction_update(document))
        sizes = {"tokens_before": estimate_all(before), "tokens_after": estimate_all(after)}
        self.log({"sessionUpdate": "auto_compact_completed", **sizes})


def _encoded(parts: Iterable[str]) -> Iterable[bytes]:
    return (part.encode(errors="replace") for part in parts)

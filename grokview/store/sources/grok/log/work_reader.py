"""Reads a span for what it did to files, and so passes over most of its bytes."""

from typing import Any

import msgspec
from msgspec import Struct, field

from grokview.store.disk.lines import DECODE_ERRORS
from grokview.store.sources.grok.log.reader import SpanReader
from grokview.store.sources.grok.log.records import RecordKind
from grokview.store.sources.grok.tools.table import tool_named

_WORDS: tuple[RecordKind, ...] = ("agent_message_chunk", "agent_thought_chunk")
_LOOKING = ("read", "search")  # the kinds of tool that change nothing


class _Update(Struct, gc=False):
    kind: RecordKind = field(name="sessionUpdate")
    call_id: str = field(name="toolCallId", default="")
    status: Any = None


class _Params(Struct, gc=False):
    update: _Update


class _Line(Struct, gc=False):
    params: _Params


_skim = msgspec.json.Decoder(_Line).decode


class WorkReader(SpanReader):
    """Its entries lack the model's words, and the results of reads and searches that went well."""

    def _take(self, offset: int, line: bytes | None) -> None:
        if not self._is_needless(line):
            super()._take(offset, line)

    def _is_needless(self, line: bytes | None) -> bool:
        try:
            update = _skim(line or b"").params.update
        except DECODE_ERRORS:
            return False
        if update.kind != "tool_call_update":
            return update.kind in _WORDS
        namesakes = self.calls.get(update.call_id, [])
        # Where calls share an id, each result is needed to tell whose the others are.
        if len(namesakes) != 1 or update.status != "completed":
            return False
        call = namesakes[0].tool
        assert call
        if tool_named(call.name).kind not in _LOOKING:
            return False
        call.status = "completed"
        return True

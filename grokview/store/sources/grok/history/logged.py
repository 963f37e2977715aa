"""What the log says of each span, and whether stored chat items agree with it."""

from functools import lru_cache

from grokview.store.disk.values import Json, as_str
from grokview.store.sources.grok.chat.items import Item, result_item
from grokview.store.sources.grok.chat.repair import cancelled
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.log.reader import read_span
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.wrappers import has_query_tag

_SPANS_KEPT = 8  # in memory


class LoggedSpans:
    """Reads spans from the log, and keeps the last few."""

    def __init__(self, stored: SessionFiles) -> None:
        self._stored = stored
        self._read = lru_cache(_SPANS_KEPT)(self._read_uncached)

    def _read_uncached(self, position: int) -> list[GrokEntry]:
        return read_span(self._stored.index.path, self._stored.outline.spans[position])

    def entries(self, span: Span) -> list[GrokEntry]:
        return self._read(span.position)

    def entries_after(self, span: Span, compaction: LoggedCompaction) -> list[GrokEntry]:
        """Return the rest of the turn that a compaction fell in."""
        entries = self.entries(span)
        for place, entry in enumerate(entries):
            if entry.position == compaction.offset:
                return entries[place + 1 :]
        return []

    def call(self, span: Span, call_id: str) -> GrokCall | None:
        """Return the span's last call with this id."""
        for entry in reversed(self.entries(span)):
            if entry.tool and entry.tool.id == call_id:
                return entry.tool
        return None

    def result_for(self, lineage: list[Span], call: Json) -> Item:
        """Return the logged result of a call that has none in its history; else "cancelled".

        A crash or a damaged line leaves such calls.
        """
        call_id = as_str(call.get("id"))
        for span in reversed(lineage):
            logged = self.call(span, call_id)
            if logged is None:
                continue
            if logged.result is None:
                break
            return result_item(call_id, logged.result, logged.result_images)
        return cancelled(call)

    def has_every_call(self, span: Span, stretch: list[Item]) -> bool:
        """Whether a stretch has all the calls that its span made before any compaction."""
        before_compaction = []
        for entry in self.entries(span):
            if entry.kind == "compaction":
                break
            before_compaction.append(entry)
        return has_calls_of(stretch, before_compaction)

    def is_flattened(self, span: Span, stretch: list[Item]) -> bool:
        """Whether a stretch is the prose that grok's own rewind makes of a turn."""
        if not span.is_prompt or not is_bare(stretch):
            return False
        branches = self._stored.outline.branches
        rewound_since = any(branch.offset > span.start for branch in branches)
        return rewound_since or not self.has_every_call(span, stretch)


def is_bare(stretch: list[Item]) -> bool:
    """Whether a turn is an unwrapped prompt and prose, with nothing else."""
    prompt = stretch[0]
    if prompt.reason or has_query_tag(prompt.text):
        return False
    return all(item.type in ("user", "assistant") and not item.calls for item in stretch)


def has_calls_of(items: list[Item], logged: list[GrokEntry]) -> bool:
    """Whether the items have every logged call, less those of the server and of the user."""
    stored_ids = {as_str(call.get("id")) for item in items for call in item.calls}
    for entry in logged:
        call = entry.tool
        if call and not call.on_server and not call.by_user and call.id not in stored_ids:
            return False
    return True


def has_all_of(items: list[Item], logged: list[GrokEntry]) -> bool:
    """Whether the items have every logged call, and some reply if one was logged."""
    if not has_calls_of(items, logged):
        return False
    has_reply = any(item.type == "assistant" and item.text for item in items)
    return has_reply or not _reply_text(logged)


def says_exactly(items: list[Item], logged: list[GrokEntry]) -> bool:
    """Whether the items have the logged calls and replies and no more. An empty log agrees."""
    if not logged:
        return True
    if not has_calls_of(items, logged):
        return False
    responses = [item for item in items if item.type == "assistant"]
    logged_ids = {entry.tool.id for entry in logged if entry.tool}
    stored_ids = {as_str(call.get("id")) for item in responses for call in item.calls}
    if not stored_ids <= logged_ids:
        return False
    return "".join(item.text for item in responses) == _reply_text(logged)


def _reply_text(logged: list[GrokEntry]) -> str:
    return "".join(
        entry.text for entry in logged if entry.kind == "assistant" and not entry.is_from_host
    )

"""Merges what the log shows of a turn with what only the chat items know."""

from collections import defaultdict, deque

from grokview.store.model.reasons import UNTAGGED
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.wrappers import split_query

_Identity = tuple[str, str]


def join(logged: list[GrokEntry], chat: list[GrokEntry], *, opens_span: bool) -> list[GrokEntry]:
    """The log's entries in order, with each chat-only one ahead of the next that both have.

    With `opens_span`, the first chat entry is the prompt or command that began the span.
    Without, the chat entries follow a compaction, and may repeat turns from before it.
    """
    if not logged:
        return list(chat)
    places: dict[_Identity, deque[int]] = defaultdict(deque)
    for place, entry in enumerate(logged):
        places[_identity(entry)].append(place)
    logged_kinds = {entry.kind for entry in logged}
    inserted: dict[int, list[GrokEntry]] = defaultdict(list)
    waiting: list[GrokEntry] = []
    reached = 0
    for number, entry in enumerate(chat):
        if number == 0 and opens_span and logged[0].kind == "user":
            _copy_reason(entry, logged[0])
            places[_identity(logged[0])].popleft()
            reached = 1
        elif entry.is_aside:
            inserted[reached].append(entry)
        elif candidates := places.get(_identity(entry)):
            place = candidates.popleft()
            _copy_reason(entry, logged[place])
            inserted[max(place, reached)] += waiting
            waiting, reached = [], max(place + 1, reached)
        elif entry.kind in ("user", "system", "event", "warning") or (
            # grok's own rewind runs messages together, so text that differs is not news.
            opens_span and (entry.kind == "tool" or entry.kind not in logged_kinds)
        ):
            waiting.append(entry)
    inserted[len(logged)] += waiting
    joined: list[GrokEntry] = []
    for place, entry in enumerate(logged):
        joined += inserted.get(place, ())
        joined.append(entry)
    return joined + inserted[len(logged)]


def _identity(entry: GrokEntry) -> _Identity:
    if entry.tool:
        return "tool", entry.tool.id
    text = entry.text[:2000]
    return entry.kind, (split_query(text)[0] or text if entry.kind == "user" else text).strip()[
        :200
    ]


def _copy_reason(stored: GrokEntry, logged: GrokEntry) -> None:
    reason = stored.synthetic_reason
    if reason == logged.synthetic_reason or reason is None:
        return
    if reason != UNTAGGED or logged.synthetic_reason is None:
        logged.synthetic_reason = reason
        logged.revision += 1

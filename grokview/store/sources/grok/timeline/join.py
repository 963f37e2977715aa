"""Merges what the log shows of a turn with what only the chat items know."""

from collections import defaultdict, deque

from grokview.store.model.entries import EntryKind
from grokview.store.model.reasons import UNTAGGED
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.wrappers import split_query

_Identity = tuple[EntryKind, str]  # the same for an entry of the log and its twin in the chat

_ALWAYS_SHOWN: tuple[EntryKind, ...] = ("user", "system", "event", "warning")
_SEARCHED_LENGTH = 2000  # of a text, for the query within it
_COMPARED_LENGTH = 200


def join(logged: list[GrokEntry], chat: list[GrokEntry], *, opens_span: bool) -> list[GrokEntry]:
    """Return the log's entries in order, with each chat-only one ahead of the next that both have.

    With `opens_span`, the first chat entry is the prompt or command that began the span.
    Without, the chat entries follow a compaction, and may repeat turns from before it.
    """
    if not logged:
        return list(chat)
    insertions = _match(logged, chat, opens_span)
    joined: list[GrokEntry] = []
    for place, entry in enumerate(logged):
        joined += insertions.get(place, ())
        joined.append(entry)
    joined += insertions.get(len(logged), ())
    return joined


def _match(
    logged: list[GrokEntry], chat: list[GrokEntry], opens_span: bool
) -> dict[int, list[GrokEntry]]:
    """Return the chat-only entries, by the place in `logged` that they go ahead of.

    A logged entry that the chat has too is given the chat's reason for it.
    """
    unmatched = _places_by_identity(logged)
    logged_kinds = {entry.kind for entry in logged}
    insertions: dict[int, list[GrokEntry]] = defaultdict(list)
    waiting: list[GrokEntry] = []  # chat-only entries since the last match
    reached = 0  # the place after the furthest match
    if chat and opens_span and logged[0].kind == "user":
        # Both begin with the prompt, however differently they word it.
        _copy_reason(chat[0], logged[0])
        unmatched[_identity(logged[0])].popleft()
        reached = 1
        chat = chat[1:]
    for entry in chat:
        if entry.is_aside:
            insertions[reached].append(entry)
            continue
        places = unmatched.get(_identity(entry))
        if places:
            place = places.popleft()
            _copy_reason(entry, logged[place])
            insertions[max(place, reached)] += waiting
            waiting = []
            reached = max(place + 1, reached)
        elif _is_worth_showing(entry, logged_kinds, opens_span):
            waiting.append(entry)
    insertions[len(logged)] += waiting
    return insertions


def _places_by_identity(entries: list[GrokEntry]) -> dict[_Identity, deque[int]]:
    places: dict[_Identity, deque[int]] = defaultdict(deque)
    for place, entry in enumerate(entries):
        places[_identity(entry)].append(place)
    return places


def _identity(entry: GrokEntry) -> _Identity:
    if entry.tool:
        return "tool", entry.tool.id
    text = entry.text[:_SEARCHED_LENGTH]
    if entry.kind == "user":
        query, _ = split_query(text)
        text = query or text
    return entry.kind, text.strip()[:_COMPARED_LENGTH]


def _is_worth_showing(entry: GrokEntry, logged_kinds: set[EntryKind], opens_span: bool) -> bool:
    """Whether a chat entry that matches nothing in the log adds to what the log shows."""
    if entry.kind in _ALWAYS_SHOWN:
        return True
    if not opens_span:
        return False
    # grok's own rewind runs messages together, so a text that differs may not be a new one.
    return entry.kind == "tool" or entry.kind not in logged_kinds


def _copy_reason(stored: GrokEntry, logged: GrokEntry) -> None:
    """Give a logged entry the reason of its twin in the chat, unless that one says less."""
    reason = stored.synthetic_reason
    if reason is None or reason == logged.synthetic_reason:
        return
    if reason != UNTAGGED or logged.synthetic_reason is None:
        logged.synthetic_reason = reason
        logged.revision += 1

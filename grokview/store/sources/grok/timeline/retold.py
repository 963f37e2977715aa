"""Mends what the log tells badly, for reading: a blocked prompt, and a reply that was retried."""

from dataclasses import replace
from itertools import takewhile

from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.log.sentences import BLOCKED_PROMPT, HOOK_REPORT


def with_blocks_told_once(entries: list[GrokEntry]) -> list[GrokEntry]:
    """grok logs a blocked prompt as the hook's run, as its report, and as a cancelled turn."""
    kept: list[GrokEntry] = []
    is_telling = False
    for entry in entries:
        if is_telling and entry.label == HOOK_REPORT and kept[-1].text in entry.text:
            kept[-1] = replace(kept[-1], text=entry.text)  # it names the hook too
        elif is_telling and entry.kind == "interruption":
            is_telling = False
        else:
            kept.append(entry)
            is_telling = entry.kind == "event" and entry.label == BLOCKED_PROMPT
    return kept


def with_retried_replies_parted(logged: list[GrokEntry], chat: list[GrokEntry]) -> list[GrokEntry]:
    """grok logs a reply that broke off and its retry as one text. The chat has only the retry."""
    if not any(entry.is_retry for entry in logged):
        return logged
    replies = [entry.text for entry in chat if entry.kind == "assistant" and entry.text]
    parted = list(logged)
    for at in reversed(range(len(logged))):
        if logged[at].is_retry:
            joined = list(takewhile(lambda entry: entry.kind == "assistant", logged[at + 1 :]))
            parted[at + 1 : at + 1 + len(joined)] = _parted(joined, replies)
    return parted


def _parted(joined: list[GrokEntry], replies: list[str]) -> list[GrokEntry]:
    text = "".join(entry.text for entry in joined)
    reply = max(filter(text.endswith, replies), key=len, default=text)
    broken_off = text.removesuffix(reply)
    if not broken_off.strip():
        return joined
    first = joined[0]
    label = "A reply that broke off"
    return [
        replace(first, kind="event", label=label, text=broken_off, key=f"{first.key}cut"),
        replace(first, text=reply),
    ]

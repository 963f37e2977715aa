"""What the log says of each span, and whether stored chat items agree with it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.lines import read_lines
from grokview.store.disk.values import as_list, as_str
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.history.hooks import HookedTools, hooked_tools
from grokview.store.sources.grok.history.losses import Lack
from grokview.store.sources.grok.history.pairing import Answered, model_calls, pair_results
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.reader import read_span
from grokview.store.sources.grok.log.records import read_record
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span
from grokview.store.sources.grok.wrappers import has_query_tag

_SPANS_KEPT = 8  # in memory


class ImageChanges(NamedTuple):
    """What grok did to the images of a span's messages before it sent them."""

    dropped: frozenset[int]  # their numbers within a message, from 1
    has_resized: bool


class LoggedSpans:
    """Reads spans from the log, and keeps the last few."""

    def __init__(self, log: Path, outline: Outline) -> None:
        self._log = log
        self._outline = outline
        self._read = lru_cache(_SPANS_KEPT)(self._read_uncached)
        self._hooked = lru_cache(_SPANS_KEPT)(self._hooked_uncached)

    def span(self, position: int) -> Span:
        return self._outline.spans[position]

    def _read_uncached(self, position: int) -> list[GrokEntry]:
        return read_span(self._log, self.span(position))

    def entries(self, span: Span) -> list[GrokEntry]:
        return self._read(span.position)

    def entries_after(self, span: Span, compaction: LoggedCompaction) -> list[GrokEntry]:
        """Return the rest of the turn that a compaction fell in."""
        entries = self.entries(span)
        for place, entry in enumerate(entries):
            if entry.position == compaction.offset:
                return entries[place + 1 :]
        return []

    def entries_through(self, span: Span, epoch: int | None) -> list[GrokEntry]:
        """Return a span's entries up to the compaction that ended an epoch, if that fell in it."""
        entries = self.entries(span)
        for place, entry in enumerate(entries):
            if entry.kind == "compaction" and (epoch is None or entry.position > epoch):
                return entries[:place]
        return entries

    def pair(self, span: Span, epoch: int | None, items: list[Item]) -> dict[int, Answered]:
        """Return what each result answers, among the items that an epoch has of a span."""
        if not items:
            return {}
        return pair_results(items, self.entries_through(span, epoch), from_end=epoch != span.epoch)

    def hooked_tools(self, span: Span) -> HookedTools:
        return self._hooked(span.position)

    def _hooked_uncached(self, position: int) -> HookedTools:
        span = self.span(position)
        calls = [entry.tool for entry in self.entries(span) if entry.tool]
        return hooked_tools(self._lines_with(span, b'"hook_execution"'), calls)

    def image_changes(self, span: Span) -> ImageChanges:
        if not any(entry.images for entry in self.entries(span)):
            return ImageChanges(frozenset(), has_resized=False)
        dropped: set[int] = set()
        has_resized = False
        notes_of_images, _ = self._image_lines(span)
        if span.position:
            _, early = self._image_lines(self.span(span.position - 1))
            notes_of_images += early
        for line in notes_of_images:
            record = read_record(line)
            kind = as_str(record.kind) if record else ""
            if kind == "image_compressed":
                has_resized = True
            elif record and kind == "image_dropped":
                notes = " ".join(as_str(note) for note in as_list(record.update.get("notes")))
                dropped.update(map(int, re.findall(r"Image (\d{1,6}) was dropped", notes)))
        return ImageChanges(frozenset(dropped), has_resized)

    def _image_lines(self, span: Span) -> tuple[list[bytes], list[bytes]]:
        """Return the lines about a span's own images, and those about the next prompt's.

        If a prompt begins with its last image, grok tells of that before it logs the prompt.
        """
        own: list[bytes] = []
        trailing: list[bytes] = []
        for _, _, line in read_lines(self._log, span.start, span.end):
            if line and (b'_chunk"' in line or b'"turn_completed"' in line):
                own += trailing
                trailing = []
            elif line and b'"image_' in line:
                trailing.append(line)
        return own, trailing

    def _lines_with(self, span: Span, text: bytes) -> Iterator[bytes]:
        """Yield the lines with some text, from a span's start to the last of its late lines."""
        end = max([span.end, *(late_end for _, late_end in span.late)])
        for _, _, line in read_lines(self._log, span.start, end):
            if line and text in line:
                yield line

    def lacks(self, span: Span, items: list[Item], logged: list[GrokEntry]) -> set[Lack]:
        """Return what some stored items have lost. A compaction request may leave things out."""
        lacks: set[Lack] = set()
        if _kept_reasoning(span, logged) and all(item.type != "reasoning" for item in items):
            lacks.add("reasoning")
        images = sum(len(entry.images) for entry in logged if entry.kind == "user")
        has_images = any(item.images for item in items if item.type == "user")
        if images and not has_images and images > len(self.image_changes(span).dropped):
            lacks.add("images")
        return lacks

    def has_every_call(self, span: Span, stretch: list[Item]) -> bool:
        """Whether a stretch has all the calls that its span made before any compaction."""
        return has_calls_of(stretch, self.entries_through(span, span.epoch))

    def is_flattened(self, span: Span, stretch: list[Item]) -> bool:
        """Whether a stretch is the prose that grok's own rewind makes of a turn."""
        if not span.is_prompt or not is_bare(stretch):
            return False
        rewound_since = any(branch.offset > span.start for branch in self._outline.branches)
        return rewound_since or not self.has_every_call(span, stretch)


def _kept_reasoning(span: Span, logged: list[GrokEntry]) -> bool:
    """Whether grok stored any logged reasoning. It stores none of a response that was cut off."""
    if span.is_imported:
        return False
    has_reasoned = False
    for entry in logged:
        if entry.kind == "reasoning":
            has_reasoned = True
        elif has_reasoned and entry.tool:
            return True
    return has_reasoned and span.stop_reason == "end_turn"


def is_bare(stretch: list[Item]) -> bool:
    """Whether a turn is an unwrapped prompt and prose, with nothing else."""
    prompt = stretch[0]
    if prompt.reason or has_query_tag(prompt.text):
        return False
    return all(item.type in ("user", "assistant") and not item.calls for item in stretch)


def has_calls_of(items: list[Item], logged: list[GrokEntry]) -> bool:
    """Whether the items have every logged call, less those of the server and of the user."""
    return _logged_ids(model_calls(logged)) <= _stored_ids(items)


def _stored_ids(items: list[Item]) -> Counter[str]:
    return Counter(as_str(call.get("id")) for item in items for call in item.calls)


def _logged_ids(logged: list[GrokEntry]) -> Counter[str]:
    return Counter(entry.tool.id for entry in logged if entry.tool)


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
    if not _stored_ids(responses) <= _logged_ids(logged):
        return False
    return "".join(item.text for item in responses) == _reply_text(logged)


def _reply_text(logged: list[GrokEntry]) -> str:
    return "".join(
        entry.text for entry in logged if entry.kind == "assistant" and not entry.is_from_host
    )

"""What a session's compactions left on disk.

Each leaves a *compaction file* (the history straight after it), a *request* (the history that
the model was asked to summarise) and a *segment* (that history as Markdown).
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grokview.store.disk.values import as_int, as_list, as_str, read_object
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.reading import ChatList, items_of_values
from grokview.store.sources.grok.layout import COMPACTION_FILES, REQUESTS, SEGMENTS
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span, SpanCompaction
from grokview.store.sources.grok.times import stored_time_ms
from grokview.store.sources.grok.wrappers import USER_INFO_OPENING

_REQUESTS_KEPT = 4  # in memory
_REQUEST_TOP_BYTES = 400
_PLAN_PATH = re.compile(r"/sessions/[^/]+/[^/]+/plan\.md")


@dataclass
class Compacted:
    """The history straight after a compaction."""

    items: list[Item]
    original_user_info: str

    @property
    def summary(self) -> str:
        return summary_of(self.items)


def summary_of(items: list[Item]) -> str:
    """Return the summary in a compacted history, without grok's words around it, if it has one."""
    tagged = [item for item in items if item.reason == "compaction_meta"]
    summaries = [item for item in tagged if item.is_summary]
    if not summaries:  # worded in a way that we do not know
        summaries = [item for item in tagged if not item.text.startswith(USER_INFO_OPENING)]
    if not summaries:
        return ""
    text = summaries[-1].text
    _, _, body = text.partition("Summary:")
    summary, _, _ = (body or text).partition("\n\nFull verbatim rollouts")
    return summary.strip()


def is_same_summary(one: str, other: str) -> bool:
    """A fork's history names its own plan, where its compaction files name the parent's."""
    return _PLAN_PATH.sub("", one) == _PLAN_PATH.sub("", other)


def unusable_compaction(compaction: LoggedCompaction) -> str:
    """Return the start of a sentence that says that a compaction file cannot be used."""
    return f"The checkpoint {compaction.file} is missing, damaged or from a newer grok"


def compaction_path(
    directory: Path, compaction: LoggedCompaction, must_exist: bool = True
) -> Path | None:
    """Return the compaction file, if the log names a regular one where such files belong."""
    if not re.fullmatch(rf"{COMPACTION_FILES}[/\\][\w.-]{{1,200}}\.json", compaction.file):
        return None
    path = directory / compaction.file.replace("\\", "/")
    try:
        if path.is_symlink() or path.parent.is_symlink():
            return None
        return path if path.is_file() or not must_exist else None
    except OSError:
        return None


class Compactions:
    """Reads the files of the compactions in an outline, on every branch."""

    def __init__(self, directory: Path, outline: Outline) -> None:
        self._directory = directory
        self._outline = outline
        self._requests: dict[Path, Alignment | None] = {}

    @property
    def _compacted_spans(self) -> list[Span]:
        return [span for span in self._outline.spans if span.compactions]

    def all(self) -> list[SpanCompaction]:
        return [
            SpanCompaction(span, compaction)
            for span in self._compacted_spans
            for compaction in span.compactions
        ]

    def compacted(self, compaction: LoggedCompaction) -> Compacted | None:
        """Return what a compaction file holds; None if it is missing, damaged or too new."""
        path = compaction_path(self._directory, compaction)
        data = read_object(path) if path else None
        if not data or (as_int(data.get("schema_version")) or 1) > 1:
            return None
        items = items_of_values(as_list(data.get("compacted_history")))
        if not items:
            return None
        return Compacted(items, as_str(data.get("original_user_info")))

    def original_user_info(self) -> str:
        """Return the context that grok injected at the start, from the first usable file."""
        for _, compaction in self.all():
            compacted = self.compacted(compaction)
            if compacted:
                return compacted.original_user_info
        return ""

    def histories_of(self, epoch: int | None) -> Iterator[Alignment]:
        """Yield the requests that hold the turns of an epoch."""
        for span, compaction in self._by_ended_epoch.get(epoch, []):
            yield from self._requests_for(span, compaction)

    @cached_property
    def _by_ended_epoch(self) -> dict[int | None, list[SpanCompaction]]:
        """The compactions that ended each epoch. There can be one on each branch."""
        found: dict[int | None, list[SpanCompaction]] = {}
        for span in self._compacted_spans:
            epoch = span.epoch
            for compaction in span.compactions:
                found.setdefault(epoch, []).append(SpanCompaction(span, compaction))
                epoch = compaction.offset
        return found

    def request_files(self, compaction: LoggedCompaction) -> list[Path]:
        """Return the requests that were made for a compaction. Retries come last."""
        return self._request_files.get(compaction.offset, [])

    @cached_property
    def _request_files(self) -> dict[int, list[Path]]:
        """Each request, under the offset of the first compaction that is no older than it."""
        compactions = [compaction for _, compaction in self.all()]
        times = [compaction.time_ms for compaction in compactions]
        paths = (self._directory / REQUESTS).glob("*.json")
        found: dict[int, list[Path]] = {}
        for time_ms, path in sorted((_request_time(path), path) for path in paths):
            following = bisect_left(times, time_ms)
            if following < len(compactions):
                found.setdefault(compactions[following].offset, []).append(path)
        return found

    def _requests_for(self, span: Span, compaction: LoggedCompaction) -> list[Alignment]:
        """Return the histories that a compaction was asked to summarise, the fullest first."""
        found = []
        for path in self.request_files(compaction):
            if path not in self._requests:
                if len(self._requests) >= _REQUESTS_KEPT:
                    oldest = next(iter(self._requests))
                    del self._requests[oldest]
                self._requests[path] = self._load_request(path, span, compaction)
            request = self._requests[path]
            if request:
                found.append(request)
        return sorted(found, key=lambda request: request.source.end, reverse=True)

    def _load_request(
        self, path: Path, span: Span, compaction: LoggedCompaction
    ) -> Alignment | None:
        """Return a request's history; None if it is empty or may be of another branch."""
        data = read_object(path) or {}
        items = items_of_values(as_list(data.get("chat_history")))[:-1]  # less the request itself
        if not items:
            return None
        made_ms = stored_time_ms(data.get("created_at"))
        # A request that failed can be older than a rewind, and so be of another branch.
        if any(made_ms < branch.time_ms <= compaction.time_ms for branch in self._outline.branches):
            return None
        lineage = self._outline.lineage(span.position)
        begun = [earlier for earlier in lineage if earlier.time_ms <= made_ms]
        return Alignment(ChatList(items), begun)

    def segment_path(self, compaction: LoggedCompaction) -> Path | None:
        """Return a compaction's segment: by its number if each has one, else by its summary."""
        paths = sorted(segment_paths(self._directory), key=lambda path: (len(path.name), path.name))
        offsets = [known.offset for _, known in self.all()]
        if len(paths) == len(offsets):
            return paths[offsets.index(compaction.offset)]
        compacted = self.compacted(compaction)
        summary = compacted.summary if compacted else ""
        if not summary:
            return None
        for path in paths:
            heading, _, _ = read_segment(path).partition("\n### Turn 0")
            if summary in heading:
                return path
        return None


def segment_paths(directory: Path) -> list[Path]:
    return list((directory / SEGMENTS).glob("segment_*.md"))


def read_segment(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError:
        return ""


def _request_time(path: Path) -> int:
    """Return when a request was made, in milliseconds, or 0."""
    # Requests are large, and their time is near the top unless the keys were reordered.
    try:
        with open(path, "rb") as file:
            top = file.read(_REQUEST_TOP_BYTES).decode(errors="replace")
    except OSError:
        return 0
    before_history, _, _ = top.partition('"chat_history"')
    match = re.search(r'"created_at"\s*:\s*"([^"]+)"', before_history)
    if match:
        return stored_time_ms(match[1])
    return stored_time_ms((read_object(path) or {}).get("created_at"))

"""What a session's compactions left on disk: checkpoints, requests and segments."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grokview.store.disk.values import as_int, as_list, as_str, read_object
from grokview.store.model.clock import parse_time
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.reading import ChatList, items_of_values
from grokview.store.sources.grok.layout import COMPACTION_FILES, REQUESTS, SEGMENTS
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span

_KEPT_IN_MEMORY = 4


@dataclass
class Compacted:
    """The history straight after a compaction."""

    items: list[Item]
    original_user_info: str

    @property
    def summary(self) -> str:
        return summary_of(self.items)


def summary_of(items: list[Item]) -> str:
    """The summary in a compacted history, without grok's words around it."""
    tagged = [item for item in items if item.reason == "compaction_meta"]
    found = [item for item in tagged if item.is_summary] or [
        item for item in tagged if not item.text.startswith("<user_info>")
    ]
    if not found:
        return ""
    text = found[-1].text
    body = text.partition("Summary:")[2] or text
    return body.partition("\n\nFull verbatim rollouts")[0].strip()


def unusable_compaction(checkpoint: LoggedCompaction) -> str:
    return f"The checkpoint {checkpoint.file} is missing, damaged or from a newer grok"


def compaction_path(
    directory: Path, checkpoint: LoggedCompaction, must_exist: bool = True
) -> Path | None:
    """The checkpoint's file, if the log names a regular one where checkpoints belong."""
    if not re.fullmatch(rf"{COMPACTION_FILES}[/\\][\w.-]{{1,200}}\.json", checkpoint.file):
        return None
    path = directory / checkpoint.file.replace("\\", "/")
    try:
        linked = path.is_symlink() or path.parent.is_symlink()
        return path if not linked and (path.is_file() or not must_exist) else None
    except OSError:
        return None


class Compactions:
    def __init__(self, directory: Path, outline: Outline) -> None:
        self._directory, self._outline = directory, outline
        self._requests: dict[Path, Alignment | None] = {}

    def all(self) -> list[tuple[Span, LoggedCompaction]]:
        return [(span, mark) for span in self._outline.spans for mark in span.compactions]

    def original_user_info(self) -> str:
        compacted = (self.compacted(checkpoint) for _, checkpoint in self.all())
        return next((found.original_user_info for found in compacted if found), "")

    def histories_of(self, epoch: int | None) -> Iterator[Alignment]:
        """The requests that hold the turns after one checkpoint (None: before any)."""
        for span, checkpoint in self._ending.get(epoch, []):
            yield from self.requests(span, checkpoint)

    @cached_property
    def _ending(self) -> dict[int | None, list[tuple[Span, LoggedCompaction]]]:
        found: dict[int | None, list[tuple[Span, LoggedCompaction]]] = {}
        for span in self._outline.spans:
            epoch = span.epoch
            for checkpoint in span.compactions:
                found.setdefault(epoch, []).append((span, checkpoint))
                epoch = checkpoint.offset
        return found

    def compacted(self, checkpoint: LoggedCompaction) -> Compacted | None:
        path = compaction_path(self._directory, checkpoint)
        data = read_object(path) if path else None
        if not data or (as_int(data.get("schema_version")) or 1) > 1:
            return None
        items = items_of_values(as_list(data.get("compacted_history")))
        return Compacted(items, as_str(data.get("original_user_info"))) if items else None

    @cached_property
    def _request_files(self) -> dict[int, list[Path]]:
        """The requests made for each checkpoint, by its offset. Retries come last."""
        checkpoints = [checkpoint for _, checkpoint in self.all()]
        times = [checkpoint.time_ms for checkpoint in checkpoints]
        paths = (self._directory / REQUESTS).glob("*.json")
        found: dict[int, list[Path]] = {}
        for time_ms, path in sorted((_request_time(path), path) for path in paths):
            following = bisect_right(times, time_ms - 1)
            if following < len(checkpoints):
                found.setdefault(checkpoints[following].offset, []).append(path)
        return found

    def request_files(self, checkpoint: LoggedCompaction) -> list[Path]:
        return self._request_files.get(checkpoint.offset, [])

    def requests(self, span: Span, checkpoint: LoggedCompaction) -> list[Alignment]:
        """The histories that this compaction was asked to summarise, the fullest first."""
        found = []
        for path in self.request_files(checkpoint):
            if path not in self._requests:
                if len(self._requests) >= _KEPT_IN_MEMORY:
                    del self._requests[next(iter(self._requests))]
                self._requests[path] = self._load_request(path, span, checkpoint)
            if request := self._requests[path]:
                found.append(request)
        return sorted(found, key=lambda request: -request.source.end)

    def _load_request(
        self, path: Path, span: Span, checkpoint: LoggedCompaction
    ) -> Alignment | None:
        data = read_object(path) or {}
        items = items_of_values(as_list(data.get("chat_history")))[:-1]  # less the request itself
        made_ms = int((parse_time(data.get("created_at")) or 0) * 1000)
        lineage = self._outline.lineage(span.position)
        # A request that failed can be older than a rewind, and so be of another branch.
        if not items or any(
            made_ms < branch.time_ms <= checkpoint.time_ms for branch in self._outline.branches
        ):
            return None
        return Alignment(ChatList(items), [kept for kept in lineage if kept.time_ms <= made_ms])

    def segment_path(self, checkpoint: LoggedCompaction) -> Path | None:
        paths = sorted(
            (self._directory / SEGMENTS).glob("segment_*.md"),
            key=lambda path: (len(path.name), path.name),
        )
        offsets = [known.offset for _, known in self.all()]
        if len(paths) == len(offsets):
            return paths[offsets.index(checkpoint.offset)]
        compacted = self.compacted(checkpoint)
        summary = compacted.summary if compacted else ""
        for path in paths if summary else []:
            if summary in read_segment(path).partition("\n### Turn 0")[0]:
                return path
        return None


def read_segment(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError:
        return ""


def _request_time(path: Path) -> int:
    """Requests are large, and their time is near the top unless the keys were reordered."""
    try:
        with open(path, "rb") as file:
            top = file.read(400).decode(errors="replace").partition('"chat_history"')[0]
    except OSError:
        return 0
    match = re.search(r'"created_at"\s*:\s*"([^"]+)"', top)
    created = match[1] if match else (read_object(path) or {}).get("created_at")
    return int((parse_time(created) or 0) * 1000)

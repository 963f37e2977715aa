"""Reads one span into entries, and goes on from there when the span grows."""

from collections import Counter
from collections.abc import Iterator

from grokview.store.disk.lines import Line, parse
from grokview.store.model.entries import FINISHED
from grokview.store.model.errors import describe
from grokview.store.model.progress import Slices, finish
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.reader import Reader, Record
from grokview.store.sources.foreign.spans import Span

_SLICE_BYTES = 1 << 17


class SpanReading:
    def __init__(self, reader: Reader, span: Span) -> None:
        self._reader = reader
        self._span = span
        self._builder = reader.builder(span)
        self._read_bytes = 0
        self._read_to = 0  # a position
        self._problem = ""
        self._version: object = None
        self._looks: dict[str, tuple[object, int]] = {}  # by key: how each looked, and its revision
        self.entries_so_far: list[ForeignEntry] = []

    @property
    def unread_bytes(self) -> int:
        return self._span.size - self._read_bytes

    def read(self) -> Slices:
        size = self._span.size
        pause_at = self._read_bytes + _SLICE_BYTES
        try:
            for start, end, line in self._unread_lines():
                if start < self._read_to:
                    continue  # `entries` was called between two slices
                if (data := parse(line)) is not None:
                    self._builder.take(Record(start, data))
                self._read_to = end
                self._read_bytes += end - start
                if self._read_bytes >= pause_at:
                    pause_at = self._read_bytes + _SLICE_BYTES
                    yield min(1.0, self._read_bytes / size)
        except OSError as error:
            self._problem = f"Cannot read {describe(error)}."
        # A file that was cut short has fewer lines than were scanned, and no more will come.
        self._read_bytes = max(self._read_bytes, size)

    def _unread_lines(self) -> Iterator[Line]:
        for start, end in list(self._span.ranges):
            if end > self._read_to:
                yield from self._reader.lines(max(start, self._read_to), end)

    def entries(
        self, is_running: bool, is_last: bool, awaits_permission: bool = False
    ) -> list[ForeignEntry]:
        """Return the span's entries: the same list for as long as nothing in it has changed."""
        span = self._span
        may_go_on = is_running and is_last and span.end is None
        place = (span.prompt_index, span.branch)
        is_asking = may_go_on and awaits_permission
        version = (span.size, span.revision, place, is_running, may_go_on, is_asking)
        if version == self._version:
            return self.entries_so_far
        finish(self.read())
        entries = list(self._builder.entries(is_running))
        if self._problem:
            entries.append(ForeignEntry("warning", self._problem, position=span.position))
        _mark_open_calls(entries, may_go_on, is_asking)
        at_position: Counter[int] = Counter()
        for entry in entries:
            entry.key = f"{span.position}:{entry.position}+{at_position[entry.position]}"
            at_position[entry.position] += 1
            entry.prompt_index = span.prompt_index
            entry.abandoned = span.branch is not None
            self._set_revision(entry)
        self._version = version
        self.entries_so_far = entries
        return entries

    def _set_revision(self, entry: ForeignEntry) -> None:
        look = _look_of(entry)
        old_look, revision = self._looks.get(entry.key, (look, 0))
        entry.revision = revision if look == old_look else revision + 1
        self._looks[entry.key] = (look, entry.revision)


def _mark_open_calls(entries: list[ForeignEntry], may_go_on: bool, is_asking: bool) -> None:
    """Permission is asked for one call at a time, the earliest first."""
    calls = [entry.tool for entry in entries if entry.tool]
    first_open = next((call for call in calls if call.status not in FINISHED), None)
    for call in calls:
        call.unanswered = call.status not in FINISHED and not may_go_on
        call.awaits_permission = is_asking and call is first_open


def _look_of(entry: ForeignEntry) -> object:
    """Return those of an entry's values that a later record may change."""
    look = (
        entry.kind,
        entry.text,
        entry.label,
        entry.subagent,
        entry.compaction,
        len(entry.images),
    )
    call = entry.tool
    if call is None:
        return look
    outcome = (call.status, call.output, call.exit_code, tuple(call.diffs), call.saved)
    flags = (call.unanswered, call.in_background, call.was_stopped, call.was_refused)
    return look, call.title, outcome, flags, call.awaits_permission

"""Which turns made a session's state what it was at a cut, and what it is now.

That is not the conversation's lineage. grok's own rewind leaves the state as it is, so the turns
that it abandoned still count. Those that one of our rewinds abandoned do not.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.disk.lines import read_lines
from grokview.store.disk.values import Json
from grokview.store.sources.grok.log.marker import RESTORES_STATE
from grokview.store.sources.grok.log.records import Record, read_record
from grokview.store.sources.grok.log.spans import AbandonedSpans, Span
from grokview.store.sources.grok.session_files import SessionFiles


class Found(NamedTuple):
    """A record that bears on the state, with the span that it lies in."""

    span: Span
    kind: str
    update: Json
    meta: Json
    time_ms: int


class Course:
    """The way back to the cut at the log's offset `end`: from now, or from the offset `since`."""

    def __init__(self, stored: SessionFiles, end: int, since: int | None = None) -> None:
        self.log = stored.index.path
        self._stored = stored
        self._size = stored.index.size
        self._outline = stored.index.outline
        self._restoring = [branch for branch in self._outline.branches if self._restores(branch)]
        self.then = self._spans_in_effect(end)
        self.now = self._spans_in_effect(self._size if since is None else since)
        self.dropped = _without(self.now, self.then)
        self.revived = _without(self.then, self.now)

    def _restores(self, branch: AbandonedSpans) -> bool:
        """Whether the rewind that abandoned a branch put the state back too."""
        record = self._record_at(branch.offset)
        return record is not None and RESTORES_STATE in record.meta

    def _spans_in_effect(self, end: int) -> list[Span]:
        spans = self._outline.spans[: bisect_left(self._outline.spans, end, key=_start)]
        for branch in self._restoring:
            if branch.offset < end:
                start = self._outline.spans[branch.spans[0]].start
                first = bisect_left(spans, start, key=_start)
                del spans[first : bisect_left(spans, branch.offset, key=_start)]
        return spans

    def find(self, *words: bytes) -> list[Found]:
        """Return the records of every branch whose lines have any of the words, in log order."""
        return list(self._found_at(self._stored.lines_with(words)))

    def find_in(self, spans: list[Span], *words: bytes, backwards: bool = False) -> Iterator[Found]:
        """Yield those that lie in some spans. Only the ones that are reached are decoded."""
        offsets = self._stored.lines_with(words)
        return self._found_at(offsets[::-1] if backwards else offsets, spans)

    def _found_at(self, offsets: list[int], among: list[Span] | None = None) -> Iterator[Found]:
        spans = self._outline.spans
        positions = {span.position for span in among} if among and offsets else set()
        for offset in offsets:
            position = bisect_right(spans, offset, key=_start) - 1
            is_wanted = position >= 0 if among is None else position in positions
            if is_wanted and (record := self._record_at(offset)):
                yield Found(
                    spans[position], record.kind, record.update, record.meta, record.time_ms
                )

    def _record_at(self, offset: int) -> Record | None:
        _, _, line = next(read_lines(self.log, offset, offset + 1), (0, 0, None))
        return read_record(line)


def within(spans: list[Span], records: list[Found]) -> list[Found]:
    if not records:
        return []
    positions = {span.position for span in spans}
    return [record for record in records if record.span.position in positions]


def _without(spans: list[Span], others: list[Span]) -> list[Span]:
    if spans[: len(others)] == others[: len(spans)]:  # as a rule, one goes on from the other
        return spans[len(others) :]
    positions = {span.position for span in others}
    return [span for span in spans if span.position not in positions]


def _start(span: Span) -> int:
    return span.start

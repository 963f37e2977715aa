"""`rewind_points.jsonl`: a line for each prompt, with snapshots of the files that it edited."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from grokview.store.disk.lines import (
    DECODE_ERRORS,
    fault,
    is_blank,
    parse,
    read_lines,
    read_range,
    whole_line,
)
from grokview.store.disk.values import as_dict, as_index
from grokview.store.model.clock import parse_time, rfc3339
from grokview.store.sources.grok.layout import POINTS
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.snapshots import (
    CARRIED_FIELD,
    SnapshotPair,
    encode_point,
    pairs_of,
)

_LARGEST_READ = 1 << 20  # bytes of neighbouring lines that are read together


@dataclass(eq=False)
class Point:
    """Where a line is, and what is known of it without loading its snapshots."""

    start: int
    end: int
    owner: Span | None = None  # None for a damaged line, or a point older than every prompt
    has_carried_pairs: bool = False  # a rewind of ours has put later turns' snapshots in it
    is_damaged: bool = False
    paths: tuple[str, ...] = ()  # of the files that it has snapshots of


class _Skimmed(msgspec.Struct):
    prompt_index: Any = None
    created_at: Any = None
    after_snapshots: dict[str, msgspec.Raw] = {}
    carried: msgspec.Raw = msgspec.field(name=CARRIED_FIELD, default=msgspec.Raw())


_skim = msgspec.json.Decoder(_Skimmed).decode


class Points:
    """The file can be very large, so only the points that are asked for are loaded."""

    def __init__(
        self, path: Path, outline: Outline, lineage: list[Span], until: int | None = None
    ) -> None:
        """Points are owned by the prompts of `lineage`, but not those made from `until` on."""
        self.path = path
        self.all: list[Point] = []
        self.warnings: list[str] = []
        self._until = until
        self._prompts = [span for span in lineage if span.is_prompt]
        self._starts = [span.start for span in self._prompts]
        self._every_prompt = [span for span in outline.spans if span.is_prompt]
        self._by_index: dict[int | None, list[Span]] = defaultdict(list)
        for span in self._every_prompt:
            self._by_index[span.grok_index].append(span)
        if path.exists():
            for start, end, line in read_lines(path):
                if not is_blank(line):
                    self.all.append(self._point(start, end, line))

    def _point(self, start: int, end: int, line: bytes | None) -> Point:
        try:
            skimmed = _skim(line or b"")
            index = skimmed.prompt_index
            created_at = skimmed.created_at
            has_carried = len(skimmed.carried) > 0
            paths = tuple(skimmed.after_snapshots)
        except DECODE_ERRORS:
            data = parse(line) or {}
            index = data.get("prompt_index")
            created_at = data.get("created_at")
            has_carried = CARRIED_FIELD in data
            paths = tuple(as_dict(data.get("after_snapshots")))
        if as_index(index) is None:
            self.warnings.append(
                f"The line at byte {start} of {POINTS} {fault(line)}. It stays as it is, "
                "and the log stands in for its snapshots."
            )
            return Point(start, end, is_damaged=True)
        created = parse_time(created_at) or 0
        owner = self._owner(index, created * 1000)
        return Point(start, end, owner, has_carried_pairs=has_carried, paths=paths)

    def _owner(self, index: int, created_ms: float) -> Span | None:
        """Return the prompt of the lineage that a point counts under."""
        span = self._prompt_that_made(index, created_ms)
        if span is None or (self._until is not None and span.start >= self._until):
            return None
        place = bisect_right(self._starts, span.start)
        return self._prompts[place - 1] if place else None

    def _prompt_that_made(self, index: int, created_ms: float) -> Span | None:
        """Stored numbers repeat, within a branch and across branches, so time decides."""
        same_number = self._by_index.get(index, [])
        for span in reversed(same_number or self._every_prompt):
            if 0 < span.time_ms <= created_ms + 1:
                return span
        return next((span for span in same_number if span.branch is None), None)

    def line(self, point: Point) -> bytes:
        return whole_line(read_range(self.path, point.start, point.end))

    def lines(self, points: list[Point]) -> Iterator[bytes]:
        """Yield those points' lines, neighbouring ones together."""
        stretch: Point | None = None
        for point in points:
            if (
                stretch
                and point.start == stretch.end
                and point.end - stretch.start <= _LARGEST_READ
            ):
                stretch.end = point.end
                continue
            if stretch:
                yield self.line(stretch)
            stretch = Point(point.start, point.end)
        if stretch:
            yield self.line(stretch)

    def pairs(self, point: Point) -> list[SnapshotPair]:
        return pairs_of(parse(self.line(point)) or {}, point.owner.key if point.owner else "")

    def line_until(self, point: Point, time: float) -> bytes:
        """Return a point's line without the pairs that were carried into it from after a time."""
        pairs = self.pairs(point)
        earlier = [pair for pair in pairs if pair.start < time]
        return self.line(point) if earlier == pairs else self._line_with(point, earlier)

    def line_of(self, point: Point, pairs: list[SnapshotPair]) -> bytes:
        """Return a point's line with only these of its pairs."""
        return self.line(point) if pairs == self.pairs(point) else self._line_with(point, pairs)

    def rewritten(
        self, kept: dict[Point, list[SnapshotPair]], carried: list[SnapshotPair], into: Span | None
    ) -> Iterator[bytes]:
        """Yield the file with only the `kept` pairs in those points, and `carried` in `into`'s."""
        host = next((point for point in self.all if into and point.owner is into), None)
        for point in self.all:
            is_before_host = bool(into and point.owner and point.owner.start < into.start)
            if point is host and (carried or point in kept):
                own = kept[point] if point in kept else self.pairs(point)
                yield self._line_with(point, own + carried)
            elif point not in kept:
                yield self.line(point)
            elif kept[point] or is_before_host:
                yield self._line_with(point, kept[point])
        if carried and into and host is None:
            created_at = rfc3339(into.time_ms / 1000)
            yield encode_point({"prompt_index": into.grok_index, "created_at": created_at}, carried)

    def _line_with(self, point: Point, pairs: list[SnapshotPair]) -> bytes:
        return encode_point(parse(self.line(point)) or {}, pairs)

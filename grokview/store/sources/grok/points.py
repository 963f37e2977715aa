"""`rewind_points.jsonl`: a line for each prompt, with snapshots of the files that it edited."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import msgspec

from grokview.store.disk.lines import parse, read_range, whole_line
from grokview.store.model.clock import rfc3339
from grokview.store.model.progress import finish
from grokview.store.sources.grok.layout import POINTS
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.point_lines import PointLine, PointLines
from grokview.store.sources.grok.snapshots import SnapshotPair, encode_point, pairs_of

_LARGEST_READ = 1 << 20  # bytes of neighbouring lines that are read together
_owners_start = attrgetter("owner.start")


class Point(msgspec.Struct, eq=False, gc=False):
    """Where a line is, and what is known of it without loading its snapshots."""

    start: int
    end: int
    owner: Span | None = None  # None for a damaged line, or a point older than every prompt
    has_carried_pairs: bool = False  # a rewind of ours has put later turns' snapshots in it
    is_damaged: bool = False
    paths: tuple[str, ...] = ()  # of the files that it has snapshots of


class Points:
    """The file can be very large, so only the points that are asked for are loaded."""

    def __init__(
        self,
        source: Path | PointLines,
        outline: Outline,
        lineage: list[Span],
        until: int | None = None,
    ) -> None:
        """Points are owned by the prompts of `lineage`, but not those made from `until` on."""
        if isinstance(source, Path):
            source = PointLines(source)
            finish(source.scan())
        self.path = source.path
        self.warnings: list[str] = []
        self._until = until
        self._prompts = [span for span in lineage if span.kind == "prompt"]
        self._every_prompt = [span for span in outline.spans if span.kind == "prompt"]
        self.all = self._points_of(source.all())

    def _points_of(self, lines: list[PointLine]) -> list[Point]:
        usual = self._usual_owners()
        points = []
        for line in lines:
            owner = usual.get(line.index)
            if owner is None or not 0 < owner.time_ms <= line.created_ms + 1:
                points.append(self._point(line))
            else:
                carries = line.has_carried_pairs
                points.append(Point(line.start, line.end, owner, carries, False, line.paths))
        return points

    def _usual_owners(self) -> dict[int | None, Span]:
        """Return the prompts of the lineage that were the last to have their number, by that."""
        if self._until is not None:
            return {}
        owners = {span.stored_index: span for span in self._prompts}
        owners.pop(None, None)
        if len(owners) < len(self._every_prompt):
            for index, span in list(owners.items()):
                if self._by_index[index][-1] is not span:
                    del owners[index]
        return owners

    @cached_property
    def _by_index(self) -> dict[int | None, list[Span]]:
        found = defaultdict(list)
        for span in self._every_prompt:
            found[span.grok_index].append(span)
        return found

    def _point(self, line: PointLine) -> Point:
        if line.index is None:
            self.warnings.append(
                f"The line at byte {line.start} of {POINTS} {line.fault}. It stays as it is, "
                "and the log stands in for its snapshots."
            )
            return Point(line.start, line.end, is_damaged=True)
        owner = self._owner(line.index, line.created_ms)
        return Point(line.start, line.end, owner, line.has_carried_pairs, paths=line.paths)

    def _owner(self, index: int, created_ms: float) -> Span | None:
        """Return the prompt of the lineage that a point counts under."""
        span = self._prompt_that_made(index, created_ms)
        if span is None or (self._until is not None and span.start >= self._until):
            return None
        place = bisect_right(self._prompts, span.start, key=lambda prompt: prompt.start)
        return self._prompts[place - 1] if place else None

    def _prompt_that_made(self, index: int, created_ms: float) -> Span | None:
        """Stored numbers repeat, within a branch and across branches, so time decides."""
        same_number = self._by_index.get(index, [])
        for span in reversed(same_number or self._every_prompt):
            if 0 < span.time_ms <= created_ms + 1:
                return span
        return next((span for span in same_number if span.branch is None), None)

    def owned_by(self, prompt: Span) -> list[Point]:
        """Return a prompt's points, in the order of the file."""
        owned, starts = self._by_owner
        return owned[bisect_left(starts, prompt.start) : bisect_right(starts, prompt.start)]

    @cached_property
    def _by_owner(self) -> tuple[list[Point], list[int]]:
        """The points that have an owner, sorted by where that starts; and those starts."""
        owned = sorted((point for point in self.all if point.owner), key=_owners_start)
        return owned, list(map(_owners_start, owned))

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

"""`rewind_points.jsonl`: a line for each prompt, with snapshots of the files that it edited."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from grokview.store.disk.lines import parse, read_range, whole_line
from grokview.store.model.clock import rfc3339
from grokview.store.model.progress import finish
from grokview.store.sources.grok.layout import POINTS
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.point_lines import PointLines
from grokview.store.sources.grok.point_owners import owners_of
from grokview.store.sources.grok.snapshots import SnapshotPair, encode_point, pairs_of

_LARGEST_READ = 1 << 20  # bytes of neighbouring lines that are read together
_NO_OWNER = -1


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
        self._lines = source.all()
        self._owners = owners_of(self._lines, outline, lineage, until)
        self._made: dict[int, Point] = {}  # by number
        self.warnings = [
            f"The line at byte {line.start} of {POINTS} {line.fault}. It stays as it is, "
            "and the log stands in for its snapshots."
            for line in self._lines
            if line.fault
        ]

    def at(self, number: int) -> Point:
        """Return a point by its place in the file. It is always the same object."""
        if number not in self._made:
            line = self._lines[number]
            self._made[number] = Point(
                line.start,
                line.end,
                self._owners[number],
                has_carried_pairs=line.has_carried_pairs,
                is_damaged=bool(line.fault),
                paths=line.paths,
            )
        return self._made[number]

    @cached_property
    def all(self) -> list[Point]:
        return [self.at(number) for number in range(len(self._lines))]

    def since(self, offset: float) -> list[Point]:
        """Return the points of the prompts from an offset on, and those that may carry theirs."""
        numbers = {number for number, start in enumerate(self._starts) if start >= offset}
        numbers.update(self._carrying)
        return [self.at(number) for number in sorted(numbers)]

    def carrying(self) -> list[Point]:
        return [self.at(number) for number in self._carrying]

    def owned_by(self, prompt: Span) -> list[Point]:
        """Return a prompt's points, in the order of the file."""
        numbers = self._by_owner
        start_of = self._starts.__getitem__
        first = bisect_left(numbers, prompt.start, key=start_of)
        last = bisect_right(numbers, prompt.start, key=start_of)
        return [self.at(number) for number in numbers[first:last]]

    def starts_with_snapshots(self) -> set[int]:
        """Return where each prompt starts that has a snapshot of any file."""
        return {start for start, line in zip(self._starts, self._lines, strict=True) if line.paths}

    def numbers_by_path(self, end: float) -> dict[str, list[int]]:
        """Return the points of the prompts before an offset, under each path that they record."""
        found = defaultdict(list)
        for number, start in enumerate(self._starts):
            if _NO_OWNER < start < end:
                for path in self._lines[number].paths:
                    found[path].append(number)
        return found

    @cached_property
    def _starts(self) -> list[int]:
        """Where the owner of each point starts."""
        return [owner.start if owner else _NO_OWNER for owner in self._owners]

    @cached_property
    def _by_owner(self) -> list[int]:
        return sorted(range(len(self._starts)), key=self._starts.__getitem__)

    @cached_property
    def _carrying(self) -> list[int]:
        return [number for number, line in enumerate(self._lines) if line.has_carried_pairs]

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

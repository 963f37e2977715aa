"""`rewind_points.jsonl`: each file as it was before and after each prompt."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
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
from grokview.store.disk.values import (
    Json,
    as_dict,
    as_dicts,
    as_index,
    as_list,
    as_str,
    encode_line,
)
from grokview.store.model.clock import parse_time, rfc3339
from grokview.store.sources.grok.layout import POINTS
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span

# Folding keeps a file's first and last content only, which would hide the user's edits between.
# This field of ours keeps the steps apart. grok ignores it.
_STEPS = "grokview_steps_v1"


@dataclass(frozen=True, slots=True)
class SnapshotPair:
    """What grok made of one file in one turn. None is a file that does not exist."""

    path: str
    before: str | None
    after: str | None
    before_at: str
    after_at: str
    origin: str  # the key of that turn's span
    edit_ids: tuple[str, ...] = ()  # the logged edits between the two, once they are known

    @property
    def start(self) -> float:
        return parse_time(self.before_at) or 0.0

    @property
    def end(self) -> float:
        return parse_time(self.after_at) or self.start


@dataclass(eq=False)
class Point:
    start: int
    end: int
    owner: Span | None = None  # None for a damaged line, or a point older than every prompt
    is_folded_by_us: bool = False
    is_damaged: bool = False
    paths: tuple[str, ...] = ()  # of the files that it has snapshots of


class _Skimmed(msgspec.Struct):
    prompt_index: Any = None
    created_at: Any = None
    after_snapshots: dict[str, msgspec.Raw] = {}
    steps: msgspec.Raw = msgspec.field(name=_STEPS, default=msgspec.Raw())


_skim = msgspec.json.Decoder(_Skimmed).decode


class Points:
    """The file can be very large, so only the points that are asked for are loaded."""

    def __init__(
        self, path: Path, outline: Outline, lineage: list[Span], until: int | None = None
    ) -> None:
        """Points are owned by the prompts of `lineage`, but not those made from `until` on."""
        self.path, self._until = path, until
        self.all: list[Point] = []
        self.warnings: list[str] = []
        self._prompts = [span for span in lineage if span.is_prompt]
        self._starts = [span.start for span in self._prompts]
        self._by_index: dict[int | None, list[Span]] = defaultdict(list)
        self._every_prompt = [span for span in outline.spans if span.is_prompt]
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
            created = skimmed.created_at
            is_ours = len(skimmed.steps) > 0
            paths = tuple(skimmed.after_snapshots)
        except DECODE_ERRORS:
            data = parse(line) or {}
            index = data.get("prompt_index")
            created = data.get("created_at")
            is_ours = _STEPS in data
            paths = tuple(as_dict(data.get("after_snapshots")))
        if as_index(index) is None:
            self.warnings.append(
                f"The line at byte {start} of {POINTS} {fault(line)}. It stays as it is, "
                "and the log stands in for its snapshots."
            )
            return Point(start, end, is_damaged=True)
        owner = self._owner(index, (parse_time(created) or 0) * 1000)
        return Point(start, end, owner, is_folded_by_us=is_ours, paths=paths)

    def _owner(self, index: int, created_ms: float) -> Span | None:
        """Stored numbers repeat, within a branch and across branches, so time decides."""
        candidates = self._by_index.get(index)
        pool = candidates or self._every_prompt
        begun = (span for span in reversed(pool) if 0 < span.time_ms <= created_ms + 1)
        span = next(begun, None) or next((s for s in candidates or [] if s.branch is None), None)
        if span is None or (self._until is not None and span.start >= self._until):
            return None
        place = bisect_right(self._starts, span.start)
        return self._prompts[place - 1] if place else None

    def line(self, point: Point) -> bytes:
        return whole_line(read_range(self.path, point.start, point.end))

    def lines(self, points: list[Point]) -> Iterator[bytes]:
        """Those points' lines, several at a time."""
        run: list[Point] = []
        for point in [*points, None]:
            if run and (
                not point or point.start != run[-1].end or point.end - run[0].start > 1 << 20
            ):
                yield whole_line(read_range(self.path, run[0].start, run[-1].end))
                run = []
            run += [point] if point else []

    def steps(self, point: Point) -> list[SnapshotPair]:
        return _steps_of(parse(self.line(point)) or {}, point.owner.key if point.owner else "")

    def folded_calls(self) -> set[str]:
        """Return the calls whose edits a rewind of ours has left in the files."""
        folded = (point for point in self.all if point.is_folded_by_us)
        return {call for point in folded for step in self.steps(point) for call in step.edit_ids}

    def line_until(self, point: Point, time: float) -> bytes:
        """Return a point's line without the steps of later turns that were folded into it."""
        steps = self.steps(point)
        earlier = [step for step in steps if step.start < time]
        return self.line(point) if earlier == steps else self._with_steps(point, earlier)

    def rewritten(
        self, kept: dict[Point, list[SnapshotPair]], folded: list[SnapshotPair], into: Span | None
    ) -> Iterator[bytes]:
        """The file with only the `kept` steps in those points, and `folded` in that of `into`."""
        host = next((point for point in self.all if into and point.owner is into), None)
        for point in self.all:
            if point is host and (folded or point in kept):
                steps = kept[point] if point in kept else self.steps(point)
                yield self._with_steps(point, steps + folded)
            elif point not in kept:
                yield self.line(point)
            elif kept[point] or (into and point.owner and point.owner.start < into.start):
                yield self._with_steps(point, kept[point])
        if folded and into and host is None:
            created = rfc3339(into.time_ms / 1000)
            yield encode_point({"prompt_index": into.grok_index, "created_at": created}, folded)

    def _with_steps(self, point: Point, steps: list[SnapshotPair]) -> bytes:
        return encode_point(parse(self.line(point)) or {}, steps)


def _steps_of(data: Json, origin: str) -> list[SnapshotPair]:
    steps = []
    afters, ours = as_dict(data.get("after_snapshots")), as_dict(data.get(_STEPS))
    for path, snapshot in as_dict(data.get("file_snapshots")).items():
        before, after = as_dict(snapshot), as_dict(afters.get(path))
        if "content" not in before or not isinstance(before["content"], str | None):
            continue  # a wrong type must not be taken for a file that did not exist
        created = as_str(data.get("created_at"))
        whole = SnapshotPair(
            path,
            before["content"],
            _content(after.get("content")),
            as_str(before.get("captured_at")) or created,
            as_str(after.get("captured_at")) or created,
            origin,
        )
        parts = [_stored_step(path, part) for part in as_dicts(ours.get(path))]
        agree = parts and (parts[0].before, parts[-1].after) == (whole.before, whole.after)
        steps += parts if agree else [whole]
    return steps


def _content(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _stored_step(path: str, part: Json) -> SnapshotPair:
    before, after = _content(part.get("before")), _content(part.get("after"))
    before_at, after_at = as_str(part.get("before_at")), as_str(part.get("after_at"))
    edit_ids = tuple(map(str, as_list(part.get("edit_ids"))))
    return SnapshotPair(
        path, before, after, before_at, after_at, as_str(part.get("origin")), edit_ids
    )


def encode_point(data: Json, steps: list[SnapshotPair], keep_apart: bool = True) -> bytes:
    """A point's line: `data`, with its snapshots set to these steps."""
    befores, afters, ours = {}, {}, {}
    for path, group in groupby(sorted(steps, key=_path), _path):
        parts = list(group)
        first, last = parts[0], parts[-1]
        befores[path] = _snapshot(data, "file_snapshots", path, first.before, first.before_at)
        afters[path] = _snapshot(data, "after_snapshots", path, last.after, last.after_at)
        names = ("before", "after", "before_at", "after_at", "origin", "edit_ids")
        ours[path] = [{name: getattr(part, name) for name in names} for part in parts]
    point = {**data, "file_snapshots": befores, "after_snapshots": afters, _STEPS: ours}
    if not ours or not keep_apart:
        del point[_STEPS]
    return encode_line(point)


def _path(step: SnapshotPair) -> str:
    return step.path


def _snapshot(data: Json, side: str, path: str, content: str | None, captured_at: str) -> Json:
    known = as_dict(as_dict(data.get(side)).get(path))
    return {**known, "path": path, "content": content, "captured_at": captured_at}


def condensed(steps: list[SnapshotPair]) -> list[SnapshotPair]:
    """The same changes in fewer steps, for turns that can no longer be told apart."""
    result: list[SnapshotPair] = []
    for step in sorted(steps, key=_path):
        last = result[-1] if result else None
        joins = last and (last.path, last.after) == (step.path, step.before)
        if last and joins and last.edit_ids and step.edit_ids:
            edit_ids = last.edit_ids + step.edit_ids
            result[-1] = replace(last, after=step.after, after_at=step.after_at, edit_ids=edit_ids)
        else:
            result.append(step)
    return result

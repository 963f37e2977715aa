"""Gathers all that grok and its subagents did to files from a given prompt on."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from grokview.store.catalog.listing import relative_of, subagent_ids
from grokview.store.disk.stamps import Stamp
from grokview.store.layout import POINTS
from grokview.store.log.reader import read_span
from grokview.store.log.spans import Span
from grokview.store.progress import Progress, unreported
from grokview.store.travel.edits import Edit, edits_of
from grokview.store.travel.points import Point, Points, Step
from grokview.store.travel.records import Records
from grokview.store.travel.settled import read_settled
from grokview.store.travel.workspace import Workspace

_CLOCK_GRAIN = 0.001  # the log keeps milliseconds, and the points nanoseconds


@dataclass(slots=True)
class Event:
    """A change to one file: a pair of snapshots, or an edit that only the log holds."""

    change: Step | Edit
    name: str
    start: float
    end: float
    id: str = ""  # set unless it is in the session's own points, and so goes when they do
    optional: bool = False  # grok may well have taken it out already
    hidden_edits: list[Edit] | None = None  # grok's own, for a step that grok folded


@dataclass
class Evidence:
    points: Points
    events: dict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))
    taken: dict[Point, list[Step]] = field(default_factory=dict)  # the steps that go, by point
    untouched: dict[Point, list[Step]] = field(default_factory=dict)  # and the rest of those points
    snapshotted: set[str] = field(default_factory=set)  # the logged edits that `taken` covers
    commands: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    stamps: dict[str, Stamp | None] = field(default_factory=dict)


def gather(records: Records, since: int, progress: Progress = unreported) -> Evidence:
    """What happened from the log's offset `since` on, each file's events in order of time."""
    workspace = Workspace(records.session)
    settled = read_settled(records.directory)
    evidence = _Gatherer(records, workspace, since, settled).gather(progress)
    _add_subagents(evidence, records, workspace, since, settled, {records.session.id}, progress)
    for events in evidence.events.values():
        events.sort(key=lambda event: event.start)
    return evidence


class _Gatherer:
    """For one session, without its subagents."""

    def __init__(
        self, records: Records, workspace: Workspace, since: int, settled: frozenset[str]
    ) -> None:
        self.records, self.workspace, self.since, self.settled = records, workspace, since, settled
        self.spans = [span for span in records.outline.spans if span.start >= since]
        points = Points(records.directory / POINTS, records.outline, records.outline.surviving())
        self.evidence = Evidence(
            points, warnings=list(points.warnings), stamps=dict(records.stamps)
        )
        self.with_points = {point.owner.position for point in points.all if point.owner}
        self.placed: dict[str, list[tuple[int, Event]]] = defaultdict(list)
        self.by_origin: set[tuple[str, str]] = set()

    def gather(self, progress: Progress) -> Evidence:
        self._take_steps()
        for done, span in enumerate(self.spans):
            progress(done / len(self.spans))
            entries = read_span(self.records.index.path, span)
            if span.branch is None:
                calls = (entry.tool for entry in entries if entry.tool)
                self.evidence.commands += [call.command for call in calls if call.command]
            for edit in edits_of(entries):
                if edit.id not in self.settled:
                    self._take_edit(span, edit)
        for path, placed in self.placed.items():
            clock = 0.0
            # The log's order is surer than any clock; times only place the subagents' work.
            for _, event in sorted(placed, key=lambda pair: pair[0]):
                event.start = max(event.start, clock)
                event.end = clock = max(event.end, event.start)
                self.evidence.events[path].append(event)
        return self.evidence

    def _take_steps(self) -> None:
        points, outline = self.evidence.points, self.records.outline
        origins = {span.key: span for span in self.spans if span.is_prompt}
        for point in points.all:
            owner = point.owner
            whole = owner is not None and owner.start >= self.since
            if owner is None or not (whole or point.is_folded_by_us):
                continue
            taken, untouched = [], []
            for step in points.steps(point):
                origin = origins.get(step.origin)
                if not whole and (origin is None or origin.branch is not None):
                    untouched.append(step)
                    continue
                origin = origin or owner
                later = outline.spans[origin.position + 1 : origin.position + 2]
                folded = not step.verified and any(
                    span.branch is not None and step.end * 1000 > span.time_ms > 0 for span in later
                )
                taken.append(replace(step, verified=not folded))
                event = Event(step, self.workspace.name_of(step.path), step.start, step.end)
                event.hidden_edits = [] if folded else None
                path = self.workspace.resolve(step.path)
                self.placed[path].append((origin.start, event))
                self.by_origin.add((path, step.origin))
            if whole or taken:
                self.evidence.taken[point], self.evidence.untouched[point] = taken, untouched

    def _take_edit(self, span: Span, edit: Edit) -> None:
        path = self.workspace.resolve(edit.path)
        covered = (path, span.key) in self.by_origin
        if not covered or self.records.outline.branches:
            for _, event in self.placed.get(path, []):
                spans_turns = isinstance(event.change, Step) and (
                    event.change.verified or event.hidden_edits is not None
                )
                if (
                    spans_turns
                    and event.start <= edit.time + _CLOCK_GRAIN
                    and edit.time <= event.end
                ):
                    covered = True
                    if event.hidden_edits is not None:
                        event.hidden_edits.append(edit)
        if covered:
            self.evidence.snapshotted.add(edit.id)
            return
        was_snapshotted = span.branch is not None and span.stop_reason == "end_turn"
        if was_snapshotted and not self._had_nowhere_to_fold(span):
            return  # grok restored the file when it abandoned the turn
        event = Event(edit, self.workspace.name_of(edit.path), edit.time, edit.time, edit.id)
        event.optional = was_snapshotted
        self.placed[path].append((span.start, event))

    def _had_nowhere_to_fold(self, span: Span) -> bool:
        outline = self.records.outline
        assert span.branch is not None
        first = outline.spans[outline.branches[span.branch].spans[0]]
        prompts = [kept for kept in outline.lineage(first.parent) if kept.is_prompt]
        return not prompts or prompts[-1].position not in self.with_points


def _add_subagents(
    evidence: Evidence,
    parent: Records,
    workspace: Workspace,
    since: int,
    settled: frozenset[str],
    seen: set[str],
    progress: Progress,
    since_time: float | None = None,
) -> None:
    spans = parent.outline.spans
    if since_time is None:
        times = (span.time_ms for span in spans if span.start >= since and span.time_ms)
        since_time = next(times, 2**62) / 1000
    spawned = {child: span for span in spans for child in span.subagents}
    for child_id in [*spawned, *subagent_ids(parent.directory)]:
        if child_id in seen:
            continue
        seen.add(child_id)
        dropped = child_id in spawned and spawned[child_id].start >= since
        child = relative_of(parent.session, child_id)
        if child is None and dropped:
            evidence.warnings.append(f"Subagent {child_id} is gone, so its edits cannot be known.")
        # One that began earlier may have gone on working in the background.
        if child is None or not (dropped or child.updated_at >= since_time):
            continue
        progress(1.0)
        records = Records(child)
        child_time = child.created_at - 1 if dropped else since_time
        _add_subagent(evidence, records, workspace, child_time, settled)
        everything = 0 if dropped else records.index.size
        _add_subagents(
            evidence, records, workspace, everything, settled, seen, progress, since_time
        )


def _add_subagent(
    evidence: Evidence,
    records: Records,
    workspace: Workspace,
    since_time: float,
    settled: frozenset[str],
) -> None:
    own_workspace = Workspace(records.session)
    found = _Gatherer(records, own_workspace, 0, settled).gather(unreported)
    evidence.stamps |= found.stamps
    evidence.warnings += found.warnings
    if own_workspace.root == workspace.root or workspace.contains(own_workspace.root):
        evidence.commands += found.commands
    for path, events in found.events.items():
        if not workspace.contains(path):
            continue  # it worked in a worktree of its own
        known = {event.id for event in evidence.events.get(path, [])}
        for event in events:
            event.name = workspace.name_of(path)
            event.id = event.id or f"{records.session.id}/{event.name}@{event.start:.6f}"
            parts = [event]
            if event.start < since_time <= event.end:  # the cut falls inside this turn
                parts = _logged_between(records, own_workspace, path, since_time, event)
            evidence.events[path] += [
                part
                for part in parts
                if part.start >= since_time and part.id not in settled and part.id not in known
            ]


def _logged_between(
    records: Records, workspace: Workspace, path: str, start: float, step: Event
) -> list[Event]:
    return [
        Event(edit, step.name, edit.time, edit.time, edit.id)
        for span in records.outline.spans
        for edit in edits_of(read_span(records.index.path, span))
        if start <= edit.time <= step.end and workspace.resolve(edit.path) == path
    ]

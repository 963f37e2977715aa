"""Gathers all that grok and its subagents did to files from a given prompt on."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from grokview.store.catalog.listing import relative_of, subagent_ids
from grokview.store.disk.stamps import Stamp
from grokview.store.layout import POINTS
from grokview.store.log.reader import read_span
from grokview.store.log.spans import Span
from grokview.store.progress import Progress, unreported
from grokview.store.travel.commands import Command
from grokview.store.travel.edits import Edit, edits_of
from grokview.store.travel.points import Point, Points, Step
from grokview.store.travel.records import Records
from grokview.store.travel.settled import Settled, read_settled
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
    optional: bool = False  # it may well have been taken out already
    edits: list[Edit] = field(default_factory=list)  # what the log shows between the snapshots

    @classmethod
    def of_edit(cls, edit: Edit, name: str, optional: bool = False) -> "Event":
        return cls(edit, name, edit.time, edit.time, edit.id, optional)


@dataclass
class Evidence:
    points: Points
    events: dict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))
    taken: dict[Point, list[Step]] = field(default_factory=dict)  # the steps that go, by point
    untouched: dict[Point, list[Step]] = field(default_factory=dict)  # and the rest of those points
    commands: list[Command] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    stamps: dict[str, Stamp | None] = field(default_factory=dict)


def gather(records: Records, since: int, progress: Progress = unreported) -> Evidence:
    """What happened from the log's offset `since` on, each file's events in order of time."""
    workspace, settled = Workspace(records.session), read_settled(records.directory)
    evidence = _Gatherer(records, workspace, since, settled).gather(progress)
    times = (span.time_ms for span in records.outline.spans if span.start >= since and span.time_ms)
    since_time = next(times, 2**62) / 1000
    _Subagents(evidence, workspace, settled, since_time, progress).add_those_of(records, since)
    for events in evidence.events.values():
        events.sort(key=lambda event: event.start)
    return evidence


class _Gatherer:
    """For one session, without its subagents."""

    def __init__(
        self, records: Records, workspace: Workspace, since: int, settled: Settled
    ) -> None:
        self.records, self.workspace, self.since, self.settled = records, workspace, since, settled
        self.spans = [span for span in records.outline.spans if span.start >= since]
        points = Points(records.directory / POINTS, records.outline, records.outline.surviving())
        self.evidence = Evidence(
            points, warnings=list(points.warnings), stamps=dict(records.stamps)
        )
        self.with_points = {point.owner.position for point in points.all if point.owner}
        self.placed: dict[str, list[tuple[int, Event]]] = defaultdict(list)
        self.taken: dict[Point, list[Event]] = {}
        # Three ways for a logged edit to find the snapshots around it.
        self.by_edit: dict[tuple[str, str], Event] = {}
        self.by_turn: dict[tuple[str, str], Event] = {}
        self.folded_by_grok: dict[str, list[Event]] = defaultdict(list)

    def gather(self, progress: Progress) -> Evidence:
        evidence = self.evidence
        self._take_steps()
        for done, span in enumerate(self.spans):
            progress(done / len(self.spans))
            entries = read_span(self.records.index.path, span)
            evidence.commands += [
                Command(entry.tool.command, entry.time_ms / 1000, span.branch is not None)
                for entry in entries
                if entry.tool and entry.tool.command
            ]
            for edit in edits_of(entries):
                self._take_edit(span, edit)
        for point, events in self.taken.items():
            evidence.taken[point] = [
                replace(event.change, edit_ids=tuple(edit.id for edit in event.edits))
                for event in events
                if isinstance(event.change, Step)
            ]
        for path, placed in self.placed.items():
            clock = 0.0
            # The log's order is surer than any clock; times only place the subagents' work.
            for _, event in sorted(placed, key=lambda pair: pair[0]):
                event.start = max(event.start, clock)
                event.end = clock = max(event.end, event.start)
                evidence.events[path].append(event)
        return evidence

    def _take_steps(self) -> None:
        points = self.evidence.points
        origins = {span.key: span for span in self.spans if span.is_prompt}
        for point in points.all:
            owner = point.owner
            whole = owner is not None and owner.start >= self.since
            if owner is None or not (whole or point.is_folded_by_us):
                continue
            taken, untouched = [], []
            for step in points.steps(point):
                origin = origins.get(step.origin)
                if whole or (origin and origin.branch is None):
                    taken.append(self._take_step(step, origin or owner))
                else:
                    untouched.append(step)
            if whole or taken:
                self.taken[point], self.evidence.untouched[point] = taken, untouched

    def _take_step(self, step: Step, origin: Span) -> Event:
        path = self.workspace.resolve(step.path)
        event = Event(step, self.workspace.name_of(step.path), step.start, step.end)
        self.placed[path].append((origin.start, event))
        self.by_turn[path, step.origin] = event
        self.by_edit.update(((path, edit_id), event) for edit_id in step.edit_ids)
        later = self.records.outline.spans[origin.position + 1 : origin.position + 2]
        if not step.edit_ids and any(step.end * 1000 > span.time_ms for span in later):
            self.folded_by_grok[path].append(event)
        return event

    def _take_edit(self, span: Span, edit: Edit) -> None:
        path = self.workspace.resolve(edit.path)
        around = self.by_edit.get((path, edit.id))
        if around is None and edit.id in self.settled.edits:
            return
        around = around or self.by_turn.get((path, span.key))
        for event in self.folded_by_grok.get(path, []) if around is None else ():
            if event.start - _CLOCK_GRAIN <= edit.time <= event.end:
                around = event
        if around:
            around.edits.append(edit)
            return
        was_snapshotted = span.branch is not None and span.stop_reason == "end_turn"
        revived = edit.id in self.settled.revived
        # Otherwise grok restored the file when it abandoned the turn.
        if not was_snapshotted or revived or self._had_nowhere_to_fold(span):
            event = Event.of_edit(
                edit, self.workspace.name_of(edit.path), was_snapshotted or revived
            )
            self.placed[path].append((span.start, event))

    def _had_nowhere_to_fold(self, span: Span) -> bool:
        outline = self.records.outline
        assert span.branch is not None
        first = outline.spans[outline.branches[span.branch].spans[0]]
        prompts = [kept for kept in outline.lineage(first.parent) if kept.is_prompt]
        return not prompts or prompts[-1].position not in self.with_points


@dataclass
class _Subagents:
    evidence: Evidence
    workspace: Workspace
    settled: Settled
    since_time: float
    progress: Progress
    seen: set[str] = field(default_factory=set)

    def add_those_of(self, parent: Records, since: int) -> None:
        self.seen.add(parent.session.id)
        spawned = {child: span for span in parent.outline.spans for child in span.subagents}
        for child_id in dict.fromkeys([*spawned, *subagent_ids(parent.directory)]):
            if child_id in self.seen:
                continue
            dropped = child_id in spawned and spawned[child_id].start >= since
            child = relative_of(parent.session, child_id)
            if child is None and dropped:
                self.evidence.warnings.append(
                    f"Subagent {child_id} is gone, so its edits are unknown."
                )
            # One that began earlier may have gone on working in the background.
            if child and (dropped or child.updated_at >= self.since_time):
                self.progress(1.0)
                records = Records(child)
                self._add(records, child.created_at - 1 if dropped else self.since_time)
                self.add_those_of(records, 0 if dropped else records.index.size)

    def _add(self, records: Records, since_time: float) -> None:
        evidence, workspace = self.evidence, self.workspace
        own_workspace = Workspace(records.session)
        found = _Gatherer(records, own_workspace, 0, Settled()).gather(unreported)
        evidence.stamps |= found.stamps
        evidence.warnings += found.warnings
        if workspace.contains(workspace.resolve(f"{own_workspace.root}/file")):
            evidence.commands += [
                command for command in found.commands if command.time >= since_time
            ]
        for own_path, events in found.events.items():
            path = workspace.resolve(own_path)  # a fork may have moved since the subagent ran
            if not workspace.contains(path):
                continue  # it worked in a worktree of its own
            name = workspace.name_of(path)
            done = self.settled.edits | {event.id for event in evidence.events.get(path, [])}
            for event in events:
                event.name = name
                event.id = event.id or f"{records.session.id}/{name}@{event.start:.6f}"
                wanted = [e for e in event.edits if e.time >= since_time and e.id not in done]
                if event.id in done:
                    continue
                if len(wanted) < len(event.edits):  # this cut, or an earlier, fell inside its turn
                    evidence.events[path] += [Event.of_edit(edit, name) for edit in wanted]
                elif wanted or event.start >= since_time:
                    evidence.events[path].append(event)

"""What each turn of a session did to files, as its log tells it."""

import math
from dataclasses import dataclass, field

from grokview.store.model.evidence import Command
from grokview.store.model.progress import finish
from grokview.store.model.work import Run, TurnWork
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.files.logged_edits import LoggedEdit, edits_of, imported_edits
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.log.work_reader import WorkReader
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.session_files import SessionFiles


@dataclass(eq=False)
class LoggedTurn:
    """Forks store these, so a field's name and meaning are part of a format."""

    key: str
    time: float
    end: float | None = None  # when the next turn began
    prompt_index: int | None = None  # of the surviving prompt that it counts under
    edits: list[LoggedEdit] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    subagents: list[str] = field(default_factory=list)
    abandoned_at: float | None = None
    # When grok abandons a turn it keeps its snapshots, unless it restores the files.
    had_snapshots: bool = False
    is_whole: bool = True  # no edit of it can be missing from the log
    prompt_id: str = ""
    finished: float | None = None
    runs: list[Run] = field(default_factory=list)
    was_hooked: bool = False

    @property
    def has_work(self) -> bool:
        return bool(self.edits or self.commands or self.subagents or self.runs)

    def as_work(self, prompt_index: int | None, since: float) -> TurnWork:
        """The runs that began before the time `since` are left out."""
        return TurnWork(
            prompt_id=self.prompt_id,
            prompt_index=prompt_index,
            time=self.time,
            end=self.end or math.inf,
            finished=self.finished,
            abandoned_at=self.abandoned_at,
            runs=tuple(run for run in self.runs if run.started >= since),
            was_hooked=self.was_hooked,
        )


class TurnReader:
    def __init__(self, stored: SessionFiles, points: Points) -> None:
        self._stored = stored
        self._outline = stored.outline
        self._points = points

    def read(self, span: Span) -> LoggedTurn:
        reader = WorkReader(self._stored.index.path, span)
        finish(reader.read())
        entries = reader.entries
        calls = [(entry, entry.tool) for entry in entries if entry.tool]
        is_abandoned = span.branch is not None
        has_log = self._outline is self._stored.index.outline
        is_damaged = any(entry.kind == "warning" for entry in entries)
        has_failure = any(call.status == "failed" for _, call in calls)
        # A fork's log may lack the turns that its parent had carried into this one's point.
        session = self._stored.session
        is_copy = session.parent_id is not None and span.time_ms / 1000 < session.created_at
        following = self._outline.spans[span.position + 1 : span.position + 3]
        edits = edits_of(entries)
        if span.is_imported:
            edits = imported_edits(reader.imported_edits, edits)
        return LoggedTurn(
            key=span.key,
            time=self._time_of(span),
            end=next((later.time_ms / 1000 for later in following if later.time_ms), None),
            prompt_index=self.surviving_prompt(span),
            edits=edits,
            commands=[
                Command(call.command, entry.time_ms / 1000, is_abandoned)
                for entry, call in calls
                if call.command
            ],
            subagents=list(span.subagents),
            abandoned_at=self._abandoned_at(span),
            had_snapshots=self._had_snapshots(span),
            is_whole=has_log and not (span.is_open or is_damaged or has_failure or is_copy),
            prompt_id=reader.prompt_id,
            finished=reader.finished_ms / 1000 or None,
            runs=[_run(entry, call, span) for entry, call in calls if _may_change_anything(call)],
            was_hooked=reader.was_hooked,
        )

    def _time_of(self, span: Span) -> float:
        while not span.time_ms and span.position:
            span = self._outline.spans[span.position - 1]
        return span.time_ms / 1000

    def surviving_prompt(self, span: Span) -> int | None:
        while span.branch is not None:
            if span.parent is None:
                return None
            span = self._outline.spans[span.parent]
        return span.turn

    def _abandoned_at(self, span: Span) -> float | None:
        return None if span.branch is None else self._outline.branches[span.branch].time_ms / 1000

    def _had_snapshots(self, span: Span) -> bool:
        """Whether an abandoned turn had a point, and an earlier point to be carried into."""
        if span.branch is None or span.stop_reason != "end_turn":
            return False
        first = self._outline.spans[self._outline.branches[span.branch].spans[0]]
        prompts = [kept for kept in self._outline.lineage(first.parent) if kept.is_prompt]
        return bool(prompts) and bool(self._points.owned_by(prompts[-1]))


def _may_change_anything(call: GrokCall) -> bool:
    is_mcp = call.name == "use_tool" or "__" in call.name
    return (bool(call.command) or is_mcp) and not call.by_user and not call.on_server


def _run(entry: GrokEntry, call: GrokCall, span: Span) -> Run:
    outcome = span.outcomes.get(entry.task_id)
    return Run(
        call.id,
        call.command or call.heading,
        started=entry.time_ms / 1000,
        ended=call.finished_ms / 1000 or None,
        task_id=entry.task_id,
        task_ended=outcome.time_ms / 1000 if outcome and outcome.time_ms else None,
        was_refused=call.was_refused,
    )

"""What became of one file in one interval, as the agent's edits."""

import math
from dataclasses import dataclass, field

from grokview.store.disk.states import FileState
from grokview.store.files.checkpointed.coverage import Verdict
from grokview.store.files.checkpointed.intervals import Interval, Transition
from grokview.store.files.checkpointed.logged import explain
from grokview.store.model.evidence import Edit


@dataclass
class Step:
    interval: Interval
    name: str  # below the root
    transition: Transition
    verdict: Verdict | None = None  # set if a command may have changed the file
    logged: list[Edit] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.interval.path_of(self.name)

    @property
    def id(self) -> str:
        return self.interval.id_of(self.name)

    @property
    def abandoned_at(self) -> float | None:
        return self.verdict.claims[0].turn.abandoned_at if self.verdict else None

    def edits(self) -> list[Edit]:
        before = self.interval.read_before(self.transition)
        after = self.interval.read_after(self.name, self.transition)
        if self.logged and before and after:
            explanation = explain(self.logged, before, after)
            if explanation.is_complete or self.verdict is None:
                return explanation.edits
        if before == after and not self.logged:
            return []
        return self.edits_between(before, after)

    def edits_between(self, before: FileState | None, after: FileState | None) -> list[Edit]:
        """A command's edit takes in those that parallel calls logged, so that none counts twice."""
        if self.verdict is None:
            return self.logged
        claim, *parallel = self.verdict.claims
        interval = self.interval
        edit = Edit(
            interval.end if interval.later else max(interval.start, claim.run.started),
            before,
            after,
            started=claim.run.started,
            between=(interval.start, interval.end if interval.later else math.inf),
            is_confirmed=not self.verdict.doubt,
            prompt_index=claim.turn.prompt_index,
            id=self.id,
            call_id=claim.run.call_id,
            command=claim.run.text,
            parallel=tuple(other.run.text for other in parallel),
            doubt=self.verdict.doubt,
        )
        return [edit]


def still_standing(steps: list[Step]) -> list[Step]:
    """Leave out the commands' steps that the agent's own rewind has taken back.

    That leaves no record. But if a file, just after some turns were abandoned, is as it was
    earlier in those turns, then none of their later steps is in it.
    """
    gone: set[str] = set()
    for abandoned_at in {step.abandoned_at for step in steps if step.abandoned_at}:
        abandoned = [step for step in steps if step.abandoned_at == abandoned_at]
        start = _undone_from(abandoned, abandoned_at)
        # A subagent's own turn is never abandoned, yet its steps have gone with its parent's.
        commands = [step for step in steps if step.verdict]
        gone.update(step.id for step in commands if start <= step.interval.start < abandoned_at)
    return [step for step in steps if step.id not in gone]


def _undone_from(steps: list[Step], abandoned_at: float) -> float:
    """Return the time that the file was put back to. Infinity if it was not put back."""
    name = steps[0].name
    row = steps[0].interval.row
    around = row.during(abandoned_at, abandoned_at)
    if not around:
        return math.inf
    transition = around[-1].transition(name)
    left = around[-1].read_after(name, transition)
    if left == around[-1].read_before(transition):
        return math.inf
    assert steps[0].verdict
    for interval in row.during(steps[0].verdict.claims[0].turn.time, steps[-1].interval.start):
        if name in interval.changes and interval.read_before(interval.changes[name]) == left:
            return interval.start
    return math.inf

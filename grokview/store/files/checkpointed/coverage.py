"""Which of some turns have checkpoints, and whose a change in each interval is."""

import math
from collections import defaultdict
from typing import NamedTuple

from grokview.store.files.checkpointed.intervals import Interval, Transition
from grokview.store.files.checkpointed.record import Marked, Record
from grokview.store.files.checkpointed.rivals import Rival
from grokview.store.files.checkpointed.spans import IN_BACKGROUND, Claim, ClaimFinder
from grokview.store.files.disk_times import CLOCK_TICK, COARSE_TICK
from grokview.store.model.work import Run, TurnWork

_OTHER_SESSION = "another session was at work in the same workspace"
_AFTER_CANCEL = "it was last written just after the command was cancelled"


class Verdict(NamedTuple):
    """The commands that were running when a path changed, the one that began last first."""

    claims: list[Claim]
    doubt: str  # why somebody else may have changed it


class Coverage:
    def __init__(self, record: Record, turns: list[TurnWork], until: float = math.inf) -> None:
        """Intervals that begin at `until` or later are left out."""
        self.claims: dict[Interval, list[Claim]] = defaultdict(list)
        self.turns: list[tuple[TurnWork, Marked]] = []  # those that have a checkpoint
        self.runs: set[Run] = set()  # of which all effects are known
        self._record = record
        self._own_ids = {turn.prompt_id for turn in turns}
        self._own_ids |= {run.task_id for turn in turns for run in turn.runs}
        self._rivals: dict[Interval, list[Rival]] = {}
        prompts = record.prompts([turn.prompt_id for turn in turns])
        for turn in turns:
            if marked := prompts.get(turn.prompt_id):
                self._add(turn, marked, until)

    def _add(self, turn: TurnWork, marked: Marked, until: float) -> None:
        row, prompt = marked
        if row.has_state_at(prompt):
            self.turns.append((turn, marked))
        finder = ClaimFinder(row, prompt, turn, self._record.source)
        for run in turn.runs:
            claim = finder.claim(run)
            if claim is None:
                continue
            self.runs.add(run)
            for interval in claim.intervals:
                if interval.start < until and not run.was_refused and not interval.is_ours:
                    self.claims[interval].append(claim)

    def turn_at(self, time: float) -> Marked | None:
        """Return the prompt's mark of a covered turn that a time falls in."""
        for turn, marked in reversed(self.turns):
            if min(turn.time, marked.mark.time) <= time < turn.end:
                return marked
        return None

    def verdict(self, interval: Interval, transition: Transition) -> Verdict | None:
        """Return None if no command of these turns was running."""
        changed_at = transition.changed_at
        latest = changed_at + COARSE_TICK if changed_at % 1 == 0 else changed_at
        if latest < interval.start - CLOCK_TICK:
            latest = math.inf  # that cannot be, so the disk's clock is another, as on a network
        claims = [claim for claim in self.claims.get(interval, []) if claim.began <= latest]
        if not claims:
            return None
        claims.sort(key=lambda claim: claim.run.started, reverse=True)
        doubts = [claim.doubt for claim in claims if latest > claim.sure_until]
        if all(claim.cut_off < changed_at < math.inf for claim in claims):
            doubts.append(_AFTER_CANCEL)
        began = min(claim.began for claim in claims)
        for rival in self._rivals_during(interval):
            is_same_work = rival.session_id in (claims[0].session_id, self._record.source.caller_id)
            if rival.end > began and rival.start < latest and (rival.is_task or not is_same_work):
                doubts.append(IN_BACKGROUND if rival.is_task else _OTHER_SESSION)
        return Verdict(claims, next(filter(None, doubts), ""))

    def _rivals_during(self, interval: Interval) -> list[Rival]:
        if interval not in self._rivals:
            self._rivals[interval] = [
                rival
                for rival in self._record.rivals(interval.row)
                if rival.start < interval.end
                and rival.end > interval.start
                and rival.id not in self._own_ids
            ]
        return self._rivals[interval]

"""Finds each command's marks, and with them the intervals in which it may have changed files."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile

from grokview.store.checkpoints.marks import Mark
from grokview.store.files.checkpointed.intervals import Interval, Row
from grokview.store.files.checkpointed.rivals import ends_task, ends_turn
from grokview.store.model.work import Checkpointing, Run, TurnWork

NO_END = "nothing shows when the command ended"
NO_MARKS = "no checkpoint was taken just before and after the command"
IN_BACKGROUND = "a background task was running"

# Seconds from a command's end to its mark. The hooks of parallel calls wait for each other.
_LATEST_HOOK = 2.0


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A command, and when it ran. What changed in that time is its work, unless there is doubt."""

    run: Run
    turn: TurnWork
    session_id: str
    intervals: list[Interval]
    began: float  # no later than it really did
    cut_off: float = math.inf  # when it was cancelled
    doubt: str = ""
    sure_until: float = -math.inf  # the doubt is only about what was written after this


class ClaimFinder:
    def __init__(self, row: Row, prompt: Mark, turn: TurnWork, source: Checkpointing) -> None:
        self._row = row
        self._prompt = prompt
        self._turn = turn
        self._source = source
        own = (mark for mark in row.after(prompt) if mark.session_id == prompt.session_id)
        self._marks = list(takewhile(lambda mark: mark.time < turn.end, own))
        self._used: set[int] = set()  # call ids may repeat

    def claim(self, run: Run) -> Claim | None:
        """Return None if no checkpoint precedes the run."""
        opening = self._take("before_tool", run)
        closing = self._take("after_tool", run) if opening else None
        if not self._row.has_state_at(opening or self._prompt):
            return None
        claim = Claim(
            run=run,
            turn=self._turn,
            session_id=self._prompt.session_id,
            intervals=[],
            began=run.started,
        )
        if opening:
            claim = replace(claim, began=self._beginning(run, opening, closing))
        if task_id := run.task_id or (closing and closing.started_task):
            intervals = self._row.during(self._start(run, opening), self._task_end(run, task_id))
            return replace(claim, intervals=intervals, doubt=IN_BACKGROUND)
        if opening and closing:
            return self._between(claim, opening, closing)
        if run.ended is not None and not (opening and self._was_cut_off(run)):
            intervals = self._row.during(self._start(run, opening), run.ended)
            return replace(claim, intervals=intervals, doubt=NO_MARKS)
        return self._interrupted(claim, opening)

    def _take(self, event: str, run: Run) -> Mark | None:
        for mark in self._marks:
            is_its_own = mark.event == event and mark.tool_use_id == run.call_id
            if is_its_own and mark.number not in self._used:
                self._used.add(mark.number)
                return mark
        return None

    def _start(self, run: Run, opening: Mark | None) -> float:
        return opening.time if opening else max(run.started, self._prompt.time)

    def _beginning(self, run: Run, opening: Mark, closing: Mark | None) -> float:
        """A call's first mark is made before the user is asked to allow it."""
        latest = self._turn.finished or self._turn.end
        if closing:
            latest = (closing.sent_at or closing.time) - (closing.duration_ms or 0) / 1000
        waits = self._source.waits(opening.session_id)
        answers = [wait.answered for wait in waits if opening.time <= wait.asked <= latest]
        if answers:
            return min(answers[-1], latest)
        if closing and closing.duration_ms is not None and self._ran_alone(opening, closing):
            return max(run.started, latest - _LATEST_HOOK)
        return run.started

    def _ran_alone(self, opening: Mark, closing: Mark) -> bool:
        return not any(opening.number < mark.number < closing.number for mark in self._marks)

    def _between(self, claim: Claim, opening: Mark, closing: Mark) -> Claim:
        doubt = "" if opening.is_whole and closing.is_whole else NO_MARKS
        claim = replace(claim, intervals=self._row.between(opening, closing), doubt=doubt)
        if opening.is_whole and closing.event == "after_tool":
            # The hook may give up on a great many changes. Their times still place them.
            return replace(claim, sure_until=closing.time)
        return claim

    def _was_cut_off(self, run: Run) -> bool:
        finished = self._turn.finished
        return run.ended is not None and finished is not None and run.ended >= finished

    def _interrupted(self, claim: Claim, opening: Mark | None) -> Claim:
        """The call has no result: it was cancelled, grok was killed, or it is still running."""
        end = self._turn_end()
        if opening is None or end is None:
            until = end.time if end else self._turn.end
            intervals = self._row.during(self._start(claim.run, opening), until)
            return replace(claim, intervals=intervals, doubt=NO_END if opening else NO_MARKS)
        # A late mark must not stretch the call over the commands of the next turn.
        closing = min(end, self._next_prompt() or end, key=lambda mark: mark.number)
        claim = self._between(claim, opening, closing)
        return replace(claim, cut_off=self._turn.finished or math.inf)

    def _turn_end(self) -> Mark | None:
        for mark in self._row.after(self._prompt):
            if mark.session_id != self._prompt.session_id:
                continue
            # A cancelled subagent has no other mark. Any other session may have been killed,
            # and opened and closed again much later.
            is_its_own = mark.prompt_id or (mark.is_subagent and mark.time < self._turn.end)
            if is_its_own and ends_turn(mark, self._turn.prompt_id):
                return mark
        return None

    def _next_prompt(self) -> Mark | None:
        session_id = self._prompt.session_id
        own = (mark for mark in self._row.after(self._prompt) if mark.session_id == session_id)
        return next((mark for mark in own if mark.event == "prompt"), None)

    def _task_end(self, run: Run, task_id: str) -> float:
        if run.task_ended is not None:
            return run.task_ended
        for mark in self._row.after(self._prompt):
            if mark.session_id == self._prompt.session_id and ends_task(mark, task_id):
                return mark.time
        return math.inf

"""One running session's status, from the ends of its events and its log."""

from typing import NamedTuple

from grokview.store.model.status import SETTLING_SECONDS, Activity, Status
from grokview.store.sources.grok.live.between_turns import APPROVE_PLAN, BetweenTurns
from grokview.store.sources.grok.live.calls import LoggedCall, LoggedCalls, describe_call
from grokview.store.sources.grok.live.events import StartedCall, TurnEvents
from grokview.store.sources.grok.tools.table import tool_named


class _OpenCall(NamedTuple):
    started: StartedCall
    what: str


class SessionActivity:
    def __init__(self, directory: str) -> None:
        self._events = TurnEvents(directory)
        self._logged = LoggedCalls(directory)
        self._between_turns = BetweenTurns(directory)

    def read(self, held_since: float, now: float) -> Activity:
        """`held_since` is when the grok that holds the session began."""
        events = self._events
        events.catch_up()
        was_killed = events.last_at < held_since  # an earlier grok, in that turn
        if not events.is_open or was_killed:
            idle = Status("idle", since=0 if events.is_open else events.since)
            return Activity(self._between_turns.status(held_since) or idle)
        calls = self._open_calls()
        wait = _wait_among(calls)
        if wait and not 0 <= now - wait.since < SETTLING_SECONDS:
            return Activity(wait)
        if calls:
            working = Status("working", calls[-1].what, calls[-1].started.since)
        else:
            working = Status("working", events.phase or "thinking", events.since)
        return Activity(working, is_settling=wait is not None)

    def _open_calls(self) -> list[_OpenCall]:
        """Return the calls that are not done. Both files have a response's calls in one order."""
        events = self._events
        logged = self._logged.since(events.since, len(events.calls))
        completed = list(events.completed)
        logged_ids = {call.id for call in logged}
        calls = []
        for started in events.calls:
            known = _take_first(logged, started.tool)
            if known:
                ending = next((each for each in completed if each.id == known.id), None)
            else:  # the log is behind, so its tool has to do
                unclaimed = (each for each in completed if each.id not in logged_ids)
                ending = next((each for each in unclaimed if each.tool == started.tool), None)
            if ending:
                completed.remove(ending)
            elif not started.is_refused:
                what = known.what if known else describe_call(started.tool, None)
                calls.append(_OpenCall(started, what))
        return calls


def _take_first(logged: list[LoggedCall], tool: str) -> LoggedCall | None:
    found = next((call for call in logged if call.tool == tool), None)
    if found:
        logged.remove(found)
    return found


def _wait_among(calls: list[_OpenCall]) -> Status | None:
    """Return what the user is asked. No call runs until every permission has been settled."""
    for started, what in calls:
        if started.asked_at is not None:
            return Status("waiting", what, started.asked_at, "permission")
    for started, what in calls:
        need = tool_named(started.tool).need
        if need:
            asked = APPROVE_PLAN if need == "plan" else what
            return Status("waiting", asked, started.since, need)
    return None

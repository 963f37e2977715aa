"""`events.jsonl`: where a session's turn has got to."""

from dataclasses import dataclass
from typing import NamedTuple

from grokview.store.disk.lines import parse
from grokview.store.disk.tail import Tail
from grokview.store.disk.values import Json, as_str
from grokview.store.model.clock import parse_time
from grokview.store.sources.grok.layout import EVENTS

_MOST_BYTES = 1 << 18
# Nothing before one of these bears on the present.
_FRESH_STARTS = (b'"turn_started"', b'"turn_ended"', b'"loop_started"')
_MODEL_PHASES = {
    "waiting_for_model": "thinking",
    "streaming_reasoning": "thinking",
    "streaming_text": "replying",
}


@dataclass
class StartedCall:
    """A call of the model's last response. grok asks about each in turn, then runs them all."""

    tool: str
    since: float
    asked_at: float | None = None  # set while its permission is open
    is_refused: bool = False


class CompletedCall(NamedTuple):
    tool: str
    id: str


class TurnEvents:
    def __init__(self, directory: str) -> None:
        self._tail = Tail(f"{directory}/{EVENTS}", _MOST_BYTES)
        self.is_open = False
        self.phase = ""  # the word for what the model is doing
        self.since = 0.0  # when the model was last asked, or else when the turn ended
        self.last_at = 0.0  # the time of the turn's last event
        self.calls: list[StartedCall] = []
        self.completed: list[CompletedCall] = []

    def catch_up(self) -> None:
        added = self._tail.read()
        fresh_start = max(added.rfind(marker) for marker in _FRESH_STARTS)
        line_start = added.rfind(b"\n", 0, max(fresh_start, 0)) + 1
        for line in added[line_start:].splitlines():
            if event := parse(line):
                self._take(event)

    def _take(self, event: Json) -> None:
        moment = parse_time(event.get("ts")) or self.last_at
        tool = as_str(event.get("tool_name"))
        match event.get("type"):
            case "turn_ended":
                self._begin("", moment)
                self.is_open = False
                return
            case "turn_started" | "loop_started":
                self._begin("thinking", moment)
            case "phase_changed":
                self._take_phase(as_str(event.get("phase")), moment)
            case "tool_started":
                self.calls.append(StartedCall(tool, moment))
            case "permission_requested":
                self._take_request(tool, moment)
            case "permission_resolved":
                self._take_decision(event.get("decision") == "allow", moment)
            case "tool_completed":
                self.completed.append(CompletedCall(tool, as_str(event.get("tool_call_id"))))
                return  # it may be of a call that a cancelled turn left behind
            case _:
                return
        self.is_open = True
        self.last_at = moment

    def _begin(self, phase: str, moment: float) -> None:
        self.phase = phase
        self.since = moment
        self.calls = []
        self.completed = []

    def _take_phase(self, phase: str, moment: float) -> None:
        if phase not in _MODEL_PHASES:
            return
        if self.calls or not self.is_open:
            self._begin(_MODEL_PHASES[phase], moment)
        self.phase = _MODEL_PHASES[phase]

    def _take_request(self, tool: str, moment: float) -> None:
        if not self.calls or self.calls[-1].tool != tool:
            self.calls.append(StartedCall(tool, moment))
        self.calls[-1].asked_at = moment

    def _take_decision(self, is_allowed: bool, moment: float) -> None:
        for call in self.calls:
            call.since = moment  # none of them has run yet
            if call.asked_at is not None:
                call.asked_at = None
                call.is_refused = not is_allowed

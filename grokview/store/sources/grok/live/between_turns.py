"""What a session may do while no turn is open, of which grok writes no event."""

from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.tail import Tail
from grokview.store.disk.values import as_dict, as_str, read_object
from grokview.store.model.session import one_line
from grokview.store.model.status import Status
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.records import read_record
from grokview.store.sources.grok.state.change import PLAN_MODE

APPROVE_PLAN = "approve the plan"
_MOST_BYTES = 1 << 16


class BetweenTurns:
    def __init__(self, directory: str) -> None:
        self._log = Tail(f"{directory}/{LOG}", _MOST_BYTES)
        self._command: Status | None = None
        self._plan_path = f"{directory}/{PLAN_MODE}"
        self._plan_stamp: Stamp | None = None
        self._awaits_approval = False

    def status(self, held_since: float) -> Status | None:
        """Return the status if the session is not idle after all."""
        self._catch_up()
        if self._command and self._command.since >= held_since:
            return self._command
        if self._awaits_approval:  # grok shows the plan again when it resumes the session
            return Status("waiting", APPROVE_PLAN, held_since, "plan")
        return None

    def _catch_up(self) -> None:
        for line in self._log.read().splitlines():
            if b'"bash_command"' in line or b'"turn_completed"' in line:
                self._take(line)
        plan_stamp = stamp(self._plan_path)
        if plan_stamp != self._plan_stamp:
            self._plan_stamp = plan_stamp
            plan_mode = read_object(self._plan_path) or {}
            self._awaits_approval = plan_mode.get("awaiting_plan_approval") is True

    def _take(self, line: bytes) -> None:
        """Note the start or the end of a `!` command."""
        record = read_record(line)
        if record is None:
            return
        notes = as_dict(as_dict(record.update.get("content")).get("_meta"))
        command = as_str(notes.get("bash_command"))
        if record.kind == "turn_completed":
            self._command = None
        elif record.kind == "user_message_chunk" and command:
            self._command = Status("working", one_line(command), record.time_ms / 1000)

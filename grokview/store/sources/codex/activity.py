"""What a thread that Codex holds is doing. Its requests for permission are never written down."""

from grokview.store.disk.lines import parse
from grokview.store.model.session import one_line
from grokview.store.model.status import Status
from grokview.store.sources.codex.calls import Calls
from grokview.store.sources.codex.records import MODEL_OUTPUT, Item, is_answer, read_item
from grokview.store.sources.foreign.entries import ForeignEntry

_CLOCK_SLACK = 5  # seconds by which a process's start and a time that it wrote may disagree


class ThreadActivity:
    def __init__(self, held_since: float) -> None:
        self._held_since = held_since
        self._status = Status("idle")
        self._open_calls: dict[str, Status] = {}
        self._has_bounds = False

    def take(self, lines: bytes) -> None:
        for line in lines.splitlines():
            item = read_item(0, parse(line) or {})
            # An earlier Codex may have been killed in the middle of a turn.
            if item.time_ms / 1000 > self._held_since - _CLOCK_SLACK:
                self._take(item)

    def status(self) -> Status:
        return next(iter(self._open_calls.values()), self._status)

    def _take(self, item: Item) -> None:
        kind = item.kind
        since = item.time_ms / 1000
        self._has_bounds = self._has_bounds or "ordinal" in item.line or kind == "task_start"
        if kind in ("task_end", "abort", "rollback") or (is_answer(item) and not self._has_bounds):
            self._open_calls.clear()
            self._status = Status("idle", since=since)
        elif kind == "call":
            self._open_calls[item.call_id] = _status_of_call(item)
        elif kind in MODEL_OUTPUT or kind in ("task_start", "prompt", "result"):
            self._open_calls.pop(item.call_id, None)
            self._status = Status("working", "thinking", since)


def _status_of_call(item: Item) -> Status:
    entry, *_ = Calls().ask(item, ForeignEntry("tool"), "").entries()
    assert entry.tool
    what = one_line(entry.tool.command or entry.tool.heading.replace("`", ""))
    since = item.time_ms / 1000
    if entry.tool.name == "request_user_input":
        return Status("waiting", what.removeprefix("Ask "), since, need="question")
    return Status("working", what, since)

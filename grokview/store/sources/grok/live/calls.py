"""What a running session's latest calls are about. The events name only their tools."""

import re
from collections import deque
from typing import NamedTuple

from grokview.store.disk.tail import Tail
from grokview.store.disk.values import as_dict, as_str
from grokview.store.model.session import one_line
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.records import read_record
from grokview.store.sources.grok.tools.table import title_of, tool_named

_MOST_BYTES = 4 << 20
_MOST_CALLS = 200
_CALL_KIND = re.compile(rb'"tool_call"')


class LoggedCall(NamedTuple):
    id: str
    tool: str
    what: str
    time: float


class LoggedCalls:
    def __init__(self, directory: str) -> None:
        self._tail = Tail(f"{directory}/{LOG}", _MOST_BYTES)
        self._calls: deque[LoggedCall] = deque(maxlen=_MOST_CALLS)

    def since(self, moment: float, expected: int) -> list[LoggedCall]:
        """Return the calls from that time on. The log is read only if some are missing."""
        if sum(call.time >= moment for call in self._calls) < expected:
            self._read(moment)
        return [call for call in self._calls if call.time >= moment]

    def _read(self, moment: float) -> None:
        added = self._tail.read()
        starts = {added.rfind(b"\n", 0, found.start()) + 1 for found in _CALL_KIND.finditer(added)}
        newest_first = []
        for start in sorted(starts, reverse=True):
            call = _call_on(added[start : added.index(b"\n", start)])
            if call is None:
                continue
            if call.time < moment:
                break
            newest_first.append(call)
        self._calls.extend(reversed(newest_first))


def _call_on(line: bytes) -> LoggedCall | None:
    record = read_record(line)
    if record is None or record.kind != "tool_call":
        return None
    if as_dict(record.update.get("_meta")).get("backend"):
        return None
    tool = as_str(record.update.get("title"))
    what = describe_call(tool, record.update.get("rawInput"))
    return LoggedCall(as_str(record.update.get("toolCallId")), tool, what, record.time_ms / 1000)


def describe_call(name: str, arguments: object) -> str:
    """Return a command or a question by itself, and any other call as a verb with its subject."""
    tool = tool_named(name)
    subject = tool.subject_in(arguments)
    if not subject:
        return tool.verb or one_line(title_of(name, arguments))
    if tool.kind == "execute" or tool.need == "question":
        return one_line(subject)
    return one_line(f"{tool.verb} {subject}")

"""What grok's own files add to the marks of our hook."""

import math
import re
from functools import cached_property
from pathlib import Path

from grokview.store.disk.lines import parse
from grokview.store.disk.values import as_dict
from grokview.store.model.clock import parse_time
from grokview.store.model.session import Session
from grokview.store.model.work import Wait
from grokview.store.sources.grok.bequest import Contents, bequests_at, read_contents
from grokview.store.sources.grok.layout import EVENTS, LOG
from grokview.store.sources.grok.listing import relative_of
from grokview.store.sources.grok.running import running_ids

_ABOUT_WAITS = re.compile(rb'"(?:permission_requested|permission_resolved|turn_ended)"')
_SHORTEST_WAIT = 0.02  # seconds; in less, a rule has answered and not the user


class GrokCheckpointing:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._waits: dict[str, list[Wait]] = {}
        self.home = self._session.directory.parents[2]
        self.caller_id = self._session.parent_id if self._session.is_subagent else None

    def waits(self, session_id: str) -> list[Wait]:
        if session_id not in self._waits:
            session = relative_of(self._session, session_id)
            if session:
                self._waits[session_id] = _read_waits(session.directory / EVENTS)
            else:
                kept = self._kept_of(session_id).waits.get(session_id, [])
                self._waits[session_id] = [Wait(*times) for times in kept]
        return self._waits[session_id]

    def last_active(self, session_id: str) -> float:
        return math.inf if session_id in self._running else self.last_logged(session_id)

    def last_logged(self, session_id: str) -> float:
        session = relative_of(self._session, session_id)
        if session is None:
            return self._kept_of(session_id).last_active.get(session_id, 0.0)
        try:
            return (session.directory / LOG).stat().st_mtime
        except OSError:
            return 0.0

    def _kept_of(self, ancestor_id: str) -> Contents:
        bequests = map(read_contents, bequests_at(self._session.directory))
        return next((kept for kept in bequests if ancestor_id in kept.ancestors), Contents())

    @cached_property
    def _running(self) -> frozenset[str]:
        return running_ids(self.home)


def _read_waits(path: Path) -> list[Wait]:
    try:
        with open(path, "rb") as file:
            events = [as_dict(parse(line)) for line in file if _ABOUT_WAITS.search(line)]
    except OSError:
        return []
    waits = []
    asked = None
    for event in events:
        time = parse_time(event.get("ts"))
        if asked is not None and time is not None and time - asked >= _SHORTEST_WAIT:
            waits.append(Wait(asked, time))
        asked = time if event.get("type") == "permission_requested" else None
    if asked is not None:
        waits.append(Wait(asked, math.inf))
    return waits

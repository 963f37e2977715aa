"""What a record says of subagents: that one began, how it is doing, or what it answered."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_list, as_str
from grokview.store.model.entries import SubagentRun
from grokview.store.model.session import one_line
from grokview.store.sources.codex.header import agent_name
from grokview.store.sources.codex.messages import read_mail, words_of
from grokview.store.sources.codex.records import Item, Kind, object_in, text_of
from grokview.store.sources.foreign.entries import ForeignEntry

SPAWNING = "spawn_agent"
REPORTING_TOOLS = (SPAWNING, "wait", "wait_agent")
NEWS = frozenset[Kind](("subagent_activity", "subagent_call", "mail", "user_message"))

_NOTIFICATION = re.compile(r"(?s)<subagent_notification>(.*)</subagent_notification>")
# Codex's word for a state, and ours. The others say nothing of how its work went.
_STATUSES = {"completed": "completed", "errored": "failed", "interrupted": "cancelled"}


class News(NamedTuple):
    thread_id: str
    is_start: bool = False
    name: str = ""
    status: str = ""
    report: str = ""

    @property
    def about(self) -> str:
        """Mail has only its sender's name."""
        return self.thread_id or self.name


class SubagentRows:
    """The entries of the subagents that one span began."""

    def __init__(self) -> None:
        self._rows: dict[str, ForeignEntry] = {}  # by id, and by name

    def begin(self, item: Item, news: News, task: str) -> ForeignEntry | None:
        """Return a row for a subagent that is new."""
        if not news.is_start or not news.thread_id or self.has(news):
            return None
        label = news.name or one_line(task or news.thread_id)
        row = ForeignEntry("subagent", label=label, time_ms=item.time_ms, position=item.position)
        row.subagent = SubagentRun(news.thread_id)
        self._rows[news.thread_id] = row
        self._rows[label] = row
        return row

    def has(self, news: News) -> bool:
        return news.about in self._rows

    def update(self, news: News) -> None:
        row = self._rows.get(news.about)
        if row and row.subagent and news.status:
            row.subagent = row.subagent._replace(status=news.status)
            row.text = news.report or row.text

    def settle(self, is_running: bool) -> None:
        """One whose end was never told can be running only while its parent is."""
        for row in self._rows.values():
            if row.subagent and row.subagent.status in ("running", ""):
                row.subagent = row.subagent._replace(status="running" if is_running else "")


def news_in(item: Item) -> list[News]:
    """A result is to be given only if it is of one of the `REPORTING_TOOLS`."""
    body = item.body
    match item.kind:
        case "subagent_activity":
            kind = as_str(body.get("kind"))
            name = agent_name(as_str(body.get("agent_path")))
            thread_id = as_str(body.get("agent_thread_id"))
            return [News(thread_id, kind == "started", name, _STATUSES.get(kind, ""))]
        case "subagent_call" if body.get("tool") == SPAWNING:
            return [News(as_str(one), True) for one in as_list(body.get("receiver_thread_ids"))]
        case "subagent_call":
            return _states(as_dict(body.get("agents_states")))
        case "mail" if (mail := read_mail(body)).is_report:
            return [News("", name=agent_name(mail.author), status="completed", report=mail.text)]
        case "result":
            said = object_in(text_of(body.get("output")))
            if thread_id := as_str(said.get("agent_id")):
                return [News(thread_id, True, as_str(said.get("nickname")))]
            return _states(as_dict(said.get("status")))
        case "user_message" if notification := _NOTIFICATION.match(words_of(body)):
            said = object_in(notification[1])
            thread_id = as_str(said.get("agent_id") or said.get("agent_path"))
            return _states({thread_id: said.get("status")})
    return []


def _states(by_id: Json) -> list[News]:
    """A state is a word, or an object with that word as the key of a message."""
    news = []
    for thread_id, state in by_id.items():
        for word, message in (as_dict(state) or {as_str(state): ""}).items():
            if word in _STATUSES:
                news.append(News(thread_id, status=_STATUSES[word], report=as_str(message)))
    return news

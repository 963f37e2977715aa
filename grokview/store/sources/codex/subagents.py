"""What a record says of subagents: that one began, how it is doing, or what it answered."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_list, as_str
from grokview.store.sources.codex.header import agent_name
from grokview.store.sources.codex.messages import read_mail, words_of
from grokview.store.sources.codex.records import Item, Kind, object_in, text_of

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

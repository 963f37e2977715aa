"""What a session is called. A fork may hold its parent's lines, so each name's owner is checked."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dicts, as_str, read_object
from grokview.store.model.session import Session
from grokview.store.sources.claude.origin import find_node
from grokview.store.sources.claude.records import is_response, message_of
from grokview.store.sources.foreign.files import first_text, modified_at
from grokview.store.sources.foreign.skimming import (
    END_BYTES,
    first_records,
    last_records,
    records_with,
)


class Names(NamedTuple):
    given: str = ""  # with /rename
    generated: str = ""


class Latest(NamedTuple):
    """The last word of a transcript on each of these."""

    names: Names
    prompt: str
    model: str
    branch: str


def read_latest(path: str) -> Latest:
    session_id = Path(path).stem
    tail = last_records(path)
    ends = tail + list(first_records(path, END_BYTES))[::-1]
    generated = _last_anywhere(path, tail, "aiTitle") or _own_summary(path, ends)
    return Latest(
        names=Names(_last_anywhere(path, tail, "customTitle"), generated),
        prompt=_first_own(ends, "lastPrompt", session_id),
        model=first_text(*(message_of(each).get("model") for each in ends if is_response(each))),
        branch=first_text(*(record.get("gitBranch") for record in ends)),
    )


def renamed(session: Session, record: Json) -> Session:
    """Return a session with the name that one more record of its transcript may give it."""
    if "customTitle" in record and (given := _first_own([record], "customTitle", session.id)):
        return session._replace(title=given, title_is_manual=True)
    if "aiTitle" in record and not session.title_is_manual:
        return session._replace(title=_first_own([record], "aiTitle", session.id) or session.title)
    return session


def _last_anywhere(path: str, tail: list[Json], key: str) -> str:
    """Claude Code repeats a name now and then, so the end of the file usually has it."""
    session_id = Path(path).stem
    if name := _first_own(tail, key, session_id):
        return name
    everywhere = list(records_with(path, f'"{key}"'.encode()))
    return _first_own(reversed(everywhere), key, session_id)


def _first_own(records: Iterable[Json], key: str, session_id: str) -> str:
    own = (record for record in records if record.get("sessionId", session_id) == session_id)
    return first_text(*(record.get(key) for record in own))


def _own_summary(path: str, records: list[Json]) -> str:
    """Earlier releases also put the summaries of other sessions in a file."""
    for record in records:
        leaf = as_str(record.get("leafUuid"))
        if record.get("type") == "summary" and (not leaf or find_node(path, leaf)):
            return first_text(record.get("summary"))
    return ""


def read_index(path: str) -> dict[str, Names] | None:
    """Return the names in a folder's `sessions-index.json`, by session; None if it is damaged."""
    if modified_at(path) is None:
        return {}
    index = read_object(path)
    if index is None or not isinstance(index.get("entries", []), list):
        return None
    return {
        as_str(entry.get("sessionId")): Names(
            first_text(entry.get("customTitle")),
            first_text(entry.get("aiTitle"), entry.get("summary")),
        )
        for entry in as_dicts(index.get("entries"))
    }


def name_beside(path: str) -> str:
    """Return the name in the file that /rename writes beside a transcript."""
    stored = read_object(Path(path).with_suffix("") / "custom-title.json") or {}
    return first_text(stored.get("customTitle"))

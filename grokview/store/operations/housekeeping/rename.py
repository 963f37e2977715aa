"""Gives a session a title as grok's `/rename` does, or leaves its title to grok again.

A running grok reads the summary anew for every change, and so keeps the title.
"""

import re
import time

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.disk.values import Json, as_str, encodable, encode_document, read_object
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.session import Session
from grokview.store.sources.grok.grok_index import retitle_row
from grokview.store.sources.grok.layout import SUMMARY
from grokview.store.sources.grok.summary import read_session

LONGEST_TITLE = 100  # characters

_CONTROL_OR_BIDI = re.compile("[\x00-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_RETITLINGS = "title_refresh_idx"  # how many of its automatic titles grok has made
_ALL_MADE = b"2"
_NONE_MADE = b"0"


def rename(places: Places, session: Session, title: str | None) -> Session:
    cleaned = None if title is None else _cleaned(title)
    path = session.directory / SUMMARY
    if not session.directory.is_dir():
        raise StoreError(f"The session {session.id} has been deleted.")
    with writing.locked(path):
        summary = read_object(path)
        if not summary:
            raise StoreError(f"{path} cannot be read. Run `grokview doctor --repair` first.")
        if cleaned is None and summary.get("title_is_manual") is not True:
            return read_session(session.path)
        now = time.time()
        summary = _with_title(summary, cleaned) if cleaned else _without_title(summary)
        writing.replace(path, encode_document({**summary, "updated_at": rfc3339(now)}))
        writing.replace(session.directory / _RETITLINGS, _ALL_MADE if cleaned else _NONE_MADE)
    retitle_row(places.sessions, session.id, cleaned or "", now)
    return read_session(session.path)


def _cleaned(title: str) -> str:
    cleaned = _CONTROL_OR_BIDI.sub("", encodable(title)).strip()
    if not cleaned:
        raise UsageError("The title is blank. Give one with a letter or a sign in it.")
    if len(cleaned) > LONGEST_TITLE:
        raise UsageError(
            f"The title has {len(cleaned)} characters, and grok allows {LONGEST_TITLE}. Shorten it."
        )
    return cleaned


def _with_title(summary: Json, title: str) -> Json:
    return {
        **summary,
        "session_summary": as_str(summary.get("session_summary")) or title,
        "generated_title": title,
        "title_is_manual": True,
    }


def _without_title(summary: Json) -> Json:
    dropped = ("generated_title", "title_is_manual")
    kept = {name: value for name, value in summary.items() if name not in dropped}
    return {**kept, "session_summary": ""}

"""Starting a recording: in a new session, or at the end of one that exists."""

from pathlib import Path

from pydantic import ValidationError

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.disk.values import Json, encode_document
from grokview.store.model.errors import RefusedError, StoreError
from grokview.store.model.ids import require_uuid
from grokview.store.model.session import Session
from grokview.store.operations.session_writing import recover_session
from grokview.store.sources.grok.chat.items import Item, encode_items, user_item
from grokview.store.sources.grok.chat.reading import load_chat
from grokview.store.sources.grok.layout import CHAT, LOG, SUMMARY
from grokview.store.sources.grok.listing import require_unused
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.running import running_ids
from grokview.store.sources.grok.summary import read_session
from grokview.store.sources.grok.writer.models import to_model
from grokview.store.sources.grok.writer.persistence import quarantine
from grokview.store.sources.grok.writer.publishing import minimal_summary, new_id, published
from grokview.store.sources.grok.writer.recording import Opened


def create_session(
    places: Places,
    cwd: str,
    session_id: str | None,
    system_prompt: str,
    summary_fields: Json,
    created_at: str,
) -> Opened:
    session_id = new_id() if session_id is None else require_uuid(session_id)
    require_unused(places.sessions, session_id)
    items = [
        Item({"type": "system", "content": system_prompt}),
        user_item(f"<user_info>\nWorkspace Path: {cwd}\n</user_info>"),  # grok skips a preamble
    ]
    summary = minimal_summary(session_id, cwd, "", "", created_at) | summary_fields
    with published(places.sessions, cwd, session_id) as (draft, destination):
        writing.write_new(draft / LOG, b"")
        writing.write_new(draft / CHAT, encode_items(items))
        writing.write_new(draft / SUMMARY, encode_document(summary | {"num_chat_messages": 2}))
    return Opened(read_session(str(destination)), items)


def reopen_session(places: Places, session: Session) -> Opened:
    if session.id in running_ids(places.home):
        raise RefusedError("A running program holds this session. Quit it, or fork instead.")
    recover_session(places, session)
    session = read_session(session.path)
    if session.problem:
        raise StoreError(session.problem)
    items = _sound_history(session.directory / CHAT)
    index = LogIndex.of(session.directory)
    return Opened(session, items, index.outline.prompt_count(), index.state.line_count)


def _sound_history(path: Path) -> list[Item]:
    with writing.locked(path):
        loaded, _ = load_chat(path)
        items = [item for item in loaded if _is_sound(item)]
        if not items:
            raise StoreError(f"{path} is missing or empty. Try `grokview doctor --repair` first.")
        if len(items) < len(loaded):
            quarantine(path)
            writing.replace(path, encode_items(items))
    return items


def _is_sound(item: Item) -> bool:
    try:
        to_model(item)
    except ValidationError:
        return False
    return True

"""The chat histories that the undo journal has saved, for recovering what the model had."""

from dataclasses import replace
from functools import partial

from grokview.store.disk.places import Places
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session
from grokview.store.operations.interruption import journal_of
from grokview.store.sources.grok.layout import CHAT, LOG
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.offsets.scans import Scans
from grokview.store.sources.grok.session_files import SavedChat, SessionFiles
from grokview.store.transaction.journal import JournalEntry
from grokview.store.transaction.line_change import is_present
from grokview.store.transaction.manifest import SavedFile


def files_with_journal(
    places: Places,
    session: Session,
    progress: Progress = unreported,
    index: LogIndex | None = None,
    scans: Scans | None = None,
) -> SessionFiles:
    """Return a session's files, which can fall back on the histories in the journal."""
    return SessionFiles(session, progress, partial(_saved_chats, places), index, scans)


def _saved_chats(places: Places, session: Session) -> list[SavedChat]:
    """Return the history that each rewind replaced, the newest first, unless it was undone."""
    try:
        entries = journal_of(places, session).undoable()
    except (StoreError, OSError):
        return []  # the other copies, and the log, are still there
    chats = []
    for entry in reversed(entries):
        marker = entry.manifest.line
        chat = entry.file_outside_workspace(CHAT)
        if chat is None or marker is None or marker.action != "append":
            continue
        if is_present(replace(marker, path=str(session.directory / LOG))):
            chats.append(SavedChat(marker.offset, partial(_read, entry, chat)))
    return chats


def _read(entry: JournalEntry, chat: SavedFile) -> bytes:
    """Return a saved history, or nothing if the journal's copy is damaged."""
    try:
        return entry.saved(chat) or b""
    except (StoreError, OSError):
        return b""

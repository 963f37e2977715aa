"""A transaction on a session: grok's locks, and what grok may do to the files meanwhile."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Set
from dataclasses import asdict, dataclass, field
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.formats import validated
from grokview.store.disk.places import Places
from grokview.store.disk.stamps import change_stamp, stamp
from grokview.store.disk.states import Content, FileState, read_content
from grokview.store.disk.values import Json
from grokview.store.model.changes import Choice, FileChange, Mode
from grokview.store.model.errors import RefusedError, StalePlanError
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session
from grokview.store.operations.interruption import journal_of
from grokview.store.operations.running_sessions import RunningSessions
from grokview.store.sources.grok.chat.reading import count_spoken
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.sources.grok.log.marker import has_moved_on
from grokview.store.sources.grok.running import running_ids
from grokview.store.transaction.commit import Write
from grokview.store.transaction.guards import Guards
from grokview.store.transaction.large import LARGE_BYTES, large_write
from grokview.store.transaction.manifest import Manifest, SavedFile
from grokview.store.transaction.rollback import recover


@dataclass(frozen=True)
class RewindFacts:
    """What the manifest of a rewind, a revert or an undo holds beyond its files."""

    before: int
    mode: Mode
    spoken_items: int = 0  # in the chat history that was written
    resources: Json = field(default_factory=dict)  # the todos and jobs that were written, if any
    last: int | None = None  # set for a revert, which took out the prompts from `before` to this

    @classmethod
    def of(cls, manifest: Manifest, place: Path) -> "RewindFacts":
        return validated(cls, manifest.facts, place, "Move it away, then try again.")

    def as_json(self) -> Json:
        return asdict(self)


class SessionGuards(Guards):
    moved_on_message = "The conversation has moved on since, and stays as it is."

    def __init__(self, places: Places, session: Session, allows_grok: bool = False) -> None:
        """With `allows_grok`, a running grok is no reason to roll back."""
        self._places = places
        self._session = session
        self._allows_grok = allows_grok
        self._chat = session_path(session, CHAT)

    def check(self, manifest: Manifest, replaced_since: Set[str]) -> None:
        # On opening a session, grok writes back the chat history that it has read.
        if str(self._chat) in replaced_since:
            if self._has_what_was_written(manifest, read_content(self._chat)):
                return  # the history is replaced last, so grok has found the change complete
        elif self._allows_grok or self._session.id not in running_ids(self._places.home):
            return
        raise StalePlanError(
            f"grok opened the session while the {manifest.kind} was being written, so the "
            f"{manifest.kind} was rolled back. Quit that grok and try again, or fork instead."
        )

    def has_moved_on(self, manifest: Manifest) -> bool:
        line = manifest.line
        return line is not None and has_moved_on(Path(line.path), line.end)

    def is_as_written(self, manifest: Manifest, file: SavedFile, content: Content) -> bool:
        is_chat = not file.in_workspace and file.name == CHAT
        return (
            is_chat and manifest.kind == "rewind" and self._has_what_was_written(manifest, content)
        )

    def _has_what_was_written(self, manifest: Manifest, chat: Content) -> bool:
        facts = RewindFacts.of(manifest, journal_of(self._places, self._session).directory)
        return count_spoken(chat) == facts.spoken_items


class IdleGuards(Guards):
    """For a change that is made between the turns of a grok that may be running."""

    def __init__(self, session: Session) -> None:
        self._log = session.directory / LOG
        self._stamp = stamp(self._log)

    def check(self, manifest: Manifest, replaced_since: Set[str]) -> None:
        if stamp(self._log) != self._stamp:
            raise StalePlanError(
                f"grok went on while the {manifest.kind} was being written, so the "
                f"{manifest.kind} was rolled back. Try again between its turns."
            )


def session_path(session: Session, name: str) -> Path:
    return Path(os.path.realpath(session.directory)) / name


def file_write(file: FileChange, choice: Choice) -> Write:
    return Write(
        path=Path(file.real_path), name=file.path, old=file.states["keep"], new=file.states[choice]
    )


def session_write(session: Session, name: str, new: Content) -> Write:
    path = session_path(session, name)
    old = FileState(read_content(path))
    mode = None if old.exists else writing.PRIVATE_FILE
    return Write(path=path, name=name, old=old, new=FileState(new, mode), in_workspace=False)


def streamed_write(
    spools: contextlib.ExitStack,
    session: Session,
    progress: Progress,
    name: str,
    blocks: Iterable[bytes],
) -> Write:
    """The same for a file that may be too large for memory. `spools` closes what holds it."""
    path = session_path(session, name)
    found = change_stamp(str(path))
    if found is None or found.size < LARGE_BYTES:
        return session_write(session, name, b"".join(blocks))
    return spools.enter_context(large_write(path, name, blocks, progress))


def chat_last(writes: list[Write]) -> list[Write]:
    """Order the writes so that a grok that reads the new history also finds all the rest."""
    return sorted(writes, key=lambda write: not write.in_workspace and write.name == CHAT)


@contextlib.contextmanager
def session_locked(session: Session) -> Iterator[None]:
    with contextlib.ExitStack() as locks:
        for name in (LOG, CHAT, POINTS, SUMMARY):
            locks.enter_context(writing.locked(session.directory / name))
        yield


@contextlib.contextmanager
def writing_to(places: Places, session: Session) -> Iterator[list[str]]:
    """Hold the journal and grok's locks. Yields what had to be rolled back first."""
    journal = journal_of(places, session)
    with journal.held(), session_locked(session):
        yield recover(journal, SessionGuards(places, session))


def recover_session(places: Places, session: Session) -> list[str]:
    """Roll back an interrupted rewind or undo, if there is one, and say what was done."""
    journal = journal_of(places, session)
    if not journal.has_pending():
        return []
    with journal.held():
        changes_conversation = any(entry.manifest.line for entry in journal.entries("pending"))
        running = RunningSessions(places, session)
        if held := running.refusal(changes_conversation, mid_turn=False):
            raise RefusedError(f"An interrupted rewind has to be rolled back first. {held}")
        with session_locked(session):
            return recover(journal, SessionGuards(places, session))

"""Which of a project's sessions touched which files, and how. It reads only what has changed."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from grokview.store.catalog.blame_cache import BlameCache
from grokview.store.catalog.evidence_versions import EvidenceVersion
from grokview.store.disk.stamps import change_stamp
from grokview.store.files.blame.events import Event, Touched
from grokview.store.model.errors import StoreError, describe
from grokview.store.model.progress import Progress, between
from grokview.store.model.session import Session
from grokview.store.sources.registry import Sources

if TYPE_CHECKING:
    from grokview.store.files.blame.reading import SessionReading


class _Stored(Struct, array_like=True):
    events: list[Event]
    file_stamp: str | None  # set if they hold only while the file stays as it was


class SessionEvents(NamedTuple):
    session: Session
    path: str
    events: list[Event]


class FileEventIndex:
    def __init__(
        self, sources: Sources, cache: BlameCache, versions: dict[Session, EvidenceVersion]
    ) -> None:
        self.warnings: list[str] = []
        self.touched: dict[Session, Touched] = {}
        self._sources = sources
        self._cache = cache
        self._versions = versions  # of the sessions to ask
        self._fresh: dict[tuple[Session, str], list[Event]] = {}

    def update(self, file_name: str, progress: Progress) -> None:
        """Fill `touched`. Of a session that has to be read, keep the events of files so named."""
        stale = []
        for session, version in self._versions.items():
            if touched := self._cache.get(session.path, "", version.text, Touched):
                self.touched[session] = touched
            else:
                stale.append(session)
        for session, reading in self._read(stale, progress):
            touched = self.touched[session] = reading.touched()
            self._cache.forget(session.path)
            if not reading.damage:
                self._cache.put(session.path, "", self._versions[session].text, touched)
            for path in touched.contents:
                if os.path.basename(path) == file_name:
                    self._keep(session, path, reading)

    def events(self, paths: set[str], progress: Progress) -> list[SessionEvents]:
        """Return what each session knows of each of these files."""
        missing = defaultdict(list)
        found = []
        for session, touched in self.touched.items():
            for path in paths.intersection(touched.contents):
                events = self._known(session, path)
                if events is None:
                    missing[session].append(path)
                else:
                    found.append(SessionEvents(session, path, events))
        for session, reading in self._read(list(missing), progress):
            for path in missing[session]:
                found.append(SessionEvents(session, path, self._keep(session, path, reading)))
        return found

    def _known(self, session: Session, path: str) -> list[Event] | None:
        if (session, path) in self._fresh:
            return self._fresh[session, path]
        stored = self._cache.get(session.path, path, self._versions[session].text, _Stored)
        if stored and (stored.file_stamp is None or stored.file_stamp == repr(change_stamp(path))):
            return stored.events
        return None

    def _keep(self, session: Session, path: str, reading: SessionReading) -> list[Event]:
        found = reading.of_file(path)
        stored = _Stored(found.events, repr(found.stamp) if found.leans_on_disk else None)
        if not reading.damage:
            self._cache.put(session.path, path, self._versions[session].text, stored)
        self._fresh[session, path] = found.events
        return found.events

    def _read(
        self, sessions: list[Session], progress: Progress
    ) -> Iterator[tuple[Session, SessionReading]]:
        if not sessions:
            return  # so that a warm blame does without the import
        from grokview.store.files.blame.reading import SessionReading, Shared

        shared = Shared()
        for done, session in enumerate(sessions):
            share = between(progress, done / len(sessions), (done + 1) / len(sessions))
            share(0)
            try:
                witness = self._sources.readable(session).witness(session, alone=True)
                reading = SessionReading(
                    witness, self._versions[session].may_have_checkpoints, shared, share
                )
            except (StoreError, OSError) as error:
                cause = f"{describe(error)}." if isinstance(error, OSError) else str(error)
                self.warnings.append(f"The lines that {session.id} wrote are unknown. {cause}")
                continue
            if reading.damage:
                self.warnings.append(f"{reading.damage} Lines that commands wrote may be missing.")
            yield session, reading

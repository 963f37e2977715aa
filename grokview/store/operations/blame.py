"""Blame: the session and the prompt that wrote each line of a file as it is now."""

import contextlib
import math
import os
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from grokview.store.catalog.blame_cache import BlameCache
from grokview.store.catalog.evidence_versions import Families
from grokview.store.catalog.file_events import FileEventIndex, SessionEvents
from grokview.store.disk.places import Places
from grokview.store.disk.spelling import Spellings
from grokview.store.files.blame.events import Copy, Event
from grokview.store.files.blame.forks import SharedEdits, Told
from grokview.store.files.blame.hunks import with_hunks_placed
from grokview.store.files.blame.prints import Printer, Prints, is_binary, text_lines
from grokview.store.files.blame.replay import ReplayedFile
from grokview.store.model.blame import Blame, BlamedLine
from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.progress import Progress, between
from grokview.store.model.project import Project
from grokview.store.operations.blame_sources import RelatedFiles
from grokview.store.sources.registry import Sources

_MOST_FILES = 500  # that are followed. Commands that move a directory to and fro have no end.


def blame(places: Places, sources: Sources, here: Project, name: str, progress: Progress) -> Blame:
    data = _read_text_file(name)
    path = Spellings().usual(os.path.realpath(name))
    project = Project(os.path.dirname(path))
    # The sessions of the current project may have written outside it, as through a link.
    listings = sources.readable_sessions_of_each(_projects_around(project, here))
    sessions = {session.path: session for listed in listings for session in listed.sessions}
    families = Families(list(sessions.values()))
    prints = Printer().prints(data)
    with contextlib.closing(BlameCache(places.cache)) as cache:
        index = FileEventIndex(sources, cache, families.evidence_versions(sources, places.home))
        index.update(os.path.basename(path), between(progress, 0, 0.8))
        own_directories = {session.cwd for session in listings[0].sessions}
        story = _Story(index, RelatedFiles(project, own_directories, list(index.touched.values())))
        story.gather(path, prints, between(progress, 0.8, 0.95))
    file = story.replay(families, {path: prints}, between(progress, 0.95, 1))[path]
    file.see(prints, math.inf)

    lines = zip(text_lines(data), file.current.writers, strict=True)
    blamed = [BlamedLine(number, *line) for number, line in enumerate(lines, 1)]
    warnings = [warning for listed in listings for warning in listed.warnings]
    warnings += sorted(index.warnings)
    if not listings[0].sessions and not any(file.current.writers):
        warnings.append(f"No session has run in {project.root}, so no line has a writer.")
    return Blame(path, blamed, list(dict.fromkeys(warnings)))


def _read_text_file(name: str) -> bytes:
    try:
        mode = os.stat(name).st_mode
    except (FileNotFoundError, NotADirectoryError, ValueError):
        what = "a link to nothing" if os.path.islink(name) else "not there"
        raise StoreError(f"{name} is {what}. Blame needs a file that exists now.") from None
    if not stat.S_ISREG(mode):
        what = "a directory" if stat.S_ISDIR(mode) else "not a regular file"
        raise UsageError(f"{name} is {what}. Name a text file.")
    data = Path(name).read_bytes()
    if is_binary(data):
        raise StoreError(f"{name} is a binary file, which has no lines. Name a text file.")
    return data


def _projects_around(*projects: Project) -> list[Project]:
    """Return the projects, and each one above them: its sessions may have worked in these."""
    found: dict[str, Project] = {}
    for project in projects:
        while project.root not in found:
            found[project.root] = project
            project = Project(os.path.dirname(project.root))
    return list(found.values())


class _Story:
    """All that happened to one file, and to those that its lines may have come from."""

    def __init__(self, index: FileEventIndex, related: RelatedFiles) -> None:
        self._index = index
        self._related = related
        self._files: dict[str, ReplayedFile] = {}
        self._told: list[Told] = []
        self._copies: list[Copy] = []

    def gather(self, path: str, now: Prints, progress: Progress) -> None:
        wanted = {path}
        done: set[str] = set()
        while wanted and len(done) < _MOST_FILES:
            found = self._index.events(wanted, progress)
            self._told += [
                Told(one.session, one.path, event) for one in found for event in one.events
            ]
            for one in sorted(wanted):
                self._link(one, _events_of(one, found), now if one == path else b"")
            done |= wanted
            wanted = set(self._files) - done

    def _link(self, path: str, events: list[Event], now: Prints) -> None:
        file = self._file(path)
        file.may_come_from = partial(self._related.may_have_come_from, path)
        file.siblings = [self._file(other) for other in self._related.siblings(path)]
        twins = self._related.twins(path, _arrivals(events, now))
        file.twins = [self._file(other) for other in twins]
        copies = self._related.copies_to(path)
        self._copies += copies
        for source in [copy.source for copy in copies] + [event.moved_from for event in events]:
            if source:
                self._file(source)

    def _file(self, path: str) -> ReplayedFile:
        if path not in self._files:
            self._files[path] = ReplayedFile(path)
        return self._files[path]

    def replay(
        self, families: Families, now: dict[str, Prints], progress: Progress
    ) -> dict[str, ReplayedFile]:
        self._told.sort(key=lambda one: (families.seniority(one.session), one.path))
        edits = SharedEdits(self._told)
        copies = sorted(self._copies, key=lambda copy: (copy.time, copy.source), reverse=True)
        told = sorted(edits.each_once(), key=lambda one: one.event.time)
        told = with_hunks_placed(told, now)
        for done, (session, path, event) in enumerate(told):
            progress(done / len(told))
            while copies and copies[-1].time <= event.time:
                self._expect(copies.pop())
            moved = None
            if event.moved_from and event.before is not None:
                moved = self._files[event.moved_from].version_with(event.before, event.time)
            self._files[path].apply(event, edits.writer(session, event), moved)
        for copy in reversed(copies):
            self._expect(copy)
        return self._files

    def _expect(self, copy: Copy) -> None:
        self._files[copy.target].expect_copy_of(self._files[copy.source])


def _events_of(path: str, found: list[SessionEvents]) -> list[Event]:
    events = [event for one in found if one.path == path for event in one.events]
    return sorted(events, key=lambda event: event.time)


def _arrivals(events: list[Event], now: Prints) -> Iterator[Prints]:
    """Yield the states in which a file turned up without being written, or was carried in."""
    last: Prints = b""
    for event in events:
        if event.kind in ("fragment", "hunk"):
            continue
        if event.before is not None:
            if not last and not event.moved_from:
                yield event.before
            last = event.before
        if event.after is not None:
            if event.kind == "carried" or (not last and event.kind != "wrote"):
                yield event.after
            last = event.after
    if not last:
        yield now

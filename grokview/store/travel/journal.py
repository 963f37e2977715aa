"""The undo journal: all that a rewind replaced, saved before anything is written.

An entry is a directory, `<number>.<state>`, with a manifest and the saved files.
"""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from grokview.store.disk import writing
from grokview.store.disk.states import Content, FileState
from grokview.store.disk.values import as_int, read_object
from grokview.store.errors import RefusedError, StoreError
from grokview.store.places import Places, fingerprint
from grokview.store.session import Session

VERSION = 2  # version 1 had no links, and no changes of mode
MOST_ENTRIES = 50  # for one session
MOST_BYTES = 1 << 30  # for all sessions
_MANIFEST = "manifest.json"

State = Literal["pending", "applied", "failed"]


def digest(content: Content) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


class SavedFile(Struct):
    path: str
    name: str  # as the user knows it
    in_workspace: bool
    old: str | None  # digests; the old content is saved under its own
    new: str | None
    new_size: int
    old_mode: int | None
    new_mode: int | None = None  # set if the write changes the mode of a file that exists
    old_is_link: bool = False
    new_is_link: bool = False

    def is_old(self, state: FileState) -> bool:
        has_mode = self.new_mode is None or state.mode == self.old_mode
        return has_mode and (digest(state.data), state.is_link) == (self.old, self.old_is_link)

    def is_new(self, state: FileState) -> bool:
        return (digest(state.data), state.is_link) == (self.new, self.new_is_link)


class Marker(Struct):
    """Our line in the log."""

    offset: int
    line: str
    ended_torn_line: bool  # a newline went in ahead of it


class Manifest(Struct):
    version: int
    kind: Literal["rewind", "undo"]
    session: str
    workspace: str
    created_at: str
    before: int
    mode: str
    files: list[SavedFile] = []
    made_directories: list[str] = []
    removed_directories: dict[str, int] = {}  # with their modes
    marker: Marker | None = None  # a rewind appends it, and an undo removes it
    spoken_items: int = 0  # in the chat history that a rewind wrote
    undoes: int | None = None


@dataclass
class JournalEntry:
    path: Path
    manifest: Manifest

    @property
    def number(self) -> int:
        return int(self.path.stem)

    @property
    def state(self) -> str:
        return self.path.suffix[1:]

    def saved(self, file: SavedFile) -> Content:
        if file.old is None:
            return None
        content = (self.path / file.old).read_bytes() if (self.path / file.old).exists() else None
        if digest(content) != file.old:
            raise StoreError(
                f"The journal's copy of {file.name} in {self.path} is damaged or gone, so nothing "
                "was written. Restore that folder from a backup, or delete it."
            )
        return content

    def old_state(self, file: SavedFile, now: FileState) -> FileState:
        """Return what to put back. A mode that the write did not change stays as it is now."""
        keeps_mode = now.mode is not None and file.new_mode is None
        return FileState(self.saved(file), None if keeps_mode else file.old_mode, file.old_is_link)

    def session_file(self, name: str) -> SavedFile | None:
        return next((f for f in self.manifest.files if not f.in_workspace and f.name == name), None)

    def become(self, state: State) -> None:
        renamed = self.path.with_suffix(f".{state}")
        os.replace(self.path, renamed)
        self.path = renamed
        with contextlib.suppress(OSError):  # the rename is what counts
            writing.sync_directory(renamed.parent)

    def discard(self) -> None:
        _remove(self.path)


class Journal:
    def __init__(self, places: Places, session: Session) -> None:
        self._root = places.state / "journal"
        self.directory = self._root / fingerprint(session.path)

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other grokviews from writing to the session."""
        writing.make_private_directory(self.directory)
        with writing.locked(self.directory):
            yield

    def entries(self, state: State) -> list[JournalEntry]:
        paths = [path for path in _entry_paths(self.directory) if path.suffix == f".{state}"]
        return [JournalEntry(path, _read_manifest(path)) for path in paths]

    def undoable(self) -> list[JournalEntry]:
        """The rewinds that have not been undone, the oldest first."""
        applied = self.entries("applied")
        undone = {entry.manifest.undoes for entry in applied}
        return [e for e in applied if e.manifest.kind == "rewind" and e.number not in undone]

    def has_pending(self) -> bool:
        return any(path.suffix == ".pending" for path in _entry_paths(self.directory))

    def interruption(self) -> str | None:
        """A warning, if a rewind or an undo was killed half-way."""
        if not self.has_pending():
            return None
        try:
            with writing.locked(self.directory, patience=0):
                pass
        except RefusedError:
            return None  # it is still at work
        except OSError:
            pass
        return "A rewind or an undo was interrupted. `grokview doctor --repair` rolls it back."

    def begin(self, manifest: Manifest, contents: list[Content]) -> JournalEntry:
        """Save a manifest with its files' old contents, whole or not at all."""
        for leftover in self.directory.glob("*.part"):
            shutil.rmtree(leftover, ignore_errors=True)
        number = max((int(path.stem) for path in _entry_paths(self.directory)), default=0) + 1
        entry = JournalEntry(self.directory / f"{number:06}.part", manifest)
        try:
            writing.make_private_directory(entry.path)
            saved = {file.old: old for file, old in zip(manifest.files, contents, strict=True)}
            for name, content in saved.items():
                if name is not None and content is not None:
                    writing.write_new(entry.path / name, content)
            writing.write_new(entry.path / _MANIFEST, msgspec.json.encode(manifest))
            writing.sync_directory(entry.path)
            entry.become("pending")
        except BaseException:
            shutil.rmtree(entry.path, ignore_errors=True)
            raise
        return entry

    def trim(self) -> None:
        """Drop the oldest entries past the bounds, but never this session's newest."""
        own = _entry_paths(self.directory)
        for path in own[:-MOST_ENTRIES]:
            _remove(path)
        paths = [path for folder in self._root.glob("*/") for path in _entry_paths(folder)]
        sizes = {path: sum(file.stat().st_size for file in path.iterdir()) for path in paths}
        total = sum(sizes.values())
        for path in sorted(paths, key=lambda path: path.stat().st_mtime_ns):
            if total > MOST_BYTES and path.suffix != ".pending" and path not in own[-1:]:
                _remove(path)
                total -= sizes[path]


def _entry_paths(directory: Path) -> list[Path]:
    try:
        paths = list(directory.iterdir())
    except OSError:
        return []
    states = (".pending", ".applied", ".failed")
    return sorted(path for path in paths if path.stem.isdecimal() and path.suffix in states)


def _remove(path: Path) -> None:
    doomed = path.with_suffix(".part")  # so that a kill leaves no half of an entry
    os.replace(path, doomed)
    shutil.rmtree(doomed, ignore_errors=True)


def _read_manifest(entry: Path) -> Manifest:
    data = read_object(entry / _MANIFEST) or {}
    if (as_int(data.get("version")) or 0) > VERSION:
        raise StoreError(f"The journal entry {entry} is from a newer grokview. Upgrade to use it.")
    try:
        return msgspec.convert(data, Manifest)
    except msgspec.ValidationError as error:
        raise StoreError(
            f"The journal entry {entry} is damaged ({error}). Move it away, then try again."
        ) from None

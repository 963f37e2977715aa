"""The undo journal: all that a transaction replaces, saved before anything is written.

An entry is a directory, `<number>.<state>`, with a manifest and the saved files.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grokview.store.disk import writing
from grokview.store.disk.formats import encode_format
from grokview.store.disk.places import fingerprint
from grokview.store.disk.states import Content, FileState
from grokview.store.model.errors import RefusedError, StoreError
from grokview.store.model.progress import Progress, unreported
from grokview.store.transaction.manifest import Manifest, SavedFile, digest, read_manifest
from grokview.store.transaction.side_by_side import write_each

MOST_ENTRIES = 50  # in one journal
MOST_BYTES = 1 << 30  # in all journals
_MANIFEST = "manifest.json"

State = Literal["pending", "applied", "failed"]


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
        keeps_mode = now.mode not in (None, file.old_mode) and file.new_mode is None
        return FileState(self.saved(file), None if keeps_mode else file.old_mode, file.old_is_link)

    def file_outside_workspace(self, name: str) -> SavedFile | None:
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
    def __init__(self, root: Path, subject: str) -> None:
        """Each `subject`, a path, has a journal of its own under `root`."""
        self._root = root
        self.directory = root / fingerprint(subject)

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other grokviews from writing to the subject."""
        writing.make_private_directory(self.directory)
        with writing.locked(self.directory):
            yield

    def entries(self, state: State) -> list[JournalEntry]:
        paths = [path for path in _entry_paths(self.directory) if path.suffix == f".{state}"]
        return [JournalEntry(path, read_manifest(path / _MANIFEST)) for path in paths]

    def undoable(self) -> list[JournalEntry]:
        """Return the entries that are no undo and have not been undone, the oldest first."""
        applied = self.entries("applied")
        undone = {entry.manifest.undoes for entry in applied}
        return [e for e in applied if e.manifest.undoes is None and e.number not in undone]

    def has_pending(self) -> bool:
        return any(path.suffix == ".pending" for path in _entry_paths(self.directory))

    def was_interrupted(self) -> bool:
        """Whether an entry is pending, though nobody is at work on it."""
        if not self.has_pending():
            return False
        try:
            with writing.locked(self.directory, patience=0):
                return True
        except RefusedError:
            return False
        except OSError:
            return True  # the journal cannot be written to, so nobody is writing to it

    def begin(
        self, manifest: Manifest, contents: list[Iterable[bytes]], progress: Progress = unreported
    ) -> JournalEntry:
        """Save a manifest with its files' old contents, whole or not at all."""
        for leftover in self.directory.glob("*.part"):
            shutil.rmtree(leftover, ignore_errors=True)
        number = max((int(path.stem) for path in _entry_paths(self.directory)), default=0) + 1
        entry = JournalEntry(self.directory / f"{number:06}.part", manifest)
        try:
            writing.make_private_directory(entry.path)
            olds = zip(manifest.files, contents, strict=True)
            saved = {entry.path / file.old: old for file, old in olds if file.old}
            write_each(lambda path: writing.write_new(path, saved[path]), list(saved), progress)
            writing.write_new(entry.path / _MANIFEST, encode_format(manifest))
            writing.sync_directory(entry.path)
            entry.become("pending")
        except BaseException:
            shutil.rmtree(entry.path, ignore_errors=True)
            raise
        return entry

    def erase(self) -> None:
        """Remove every entry, and the journal itself."""
        if self.directory.exists():
            with self.held():
                for path in _entry_paths(self.directory):
                    _remove(path)
                shutil.rmtree(self.directory)
        Path(f"{self.directory}.lock").unlink(missing_ok=True)

    def trim(self) -> None:
        """Drop the oldest entries past the bounds, but never this journal's newest."""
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


def subjects_in(root: Path) -> set[str]:
    """Return the subjects of the journals, as far as an entry has written to a file in one."""
    subjects: set[str] = set()
    for folder in root.glob("*/"):
        for path in _entry_paths(folder):
            with contextlib.suppress(StoreError, OSError):
                manifest = read_manifest(path / _MANIFEST)
                places = {os.path.dirname(file.path) for file in manifest.files}
                subjects.update(place for place in places if fingerprint(place) == folder.name)
    return subjects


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

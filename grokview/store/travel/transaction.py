"""Writes several files as one: all of them, or, in the end, none.

Every new content is first written beside its file. So a full disk shows before anything has
been replaced, and what follows, renames and deletions, needs no space.
"""

import contextlib
import errno
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grokview.store.chat.sources import items_of_line
from grokview.store.disk import writing
from grokview.store.disk.paths import is_reached_directly
from grokview.store.disk.states import Content, FileState, read_content, read_state
from grokview.store.errors import StalePlanError, StoreError, describe
from grokview.store.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.progress import Progress, unreported
from grokview.store.travel import marker as markers
from grokview.store.travel.journal import Journal, JournalEntry, Manifest, SavedFile, digest


@dataclass(frozen=True)
class Write:
    path: Path
    name: str
    in_workspace: bool
    old: FileState
    new: FileState  # without a mode, it keeps the old one

    @property
    def changes_nothing(self) -> bool:
        return self.old.matches(self.new)


def session_write(directory: Path, name: str, new: Content) -> Write:
    path = Path(os.path.realpath(directory)) / name
    old = FileState(read_content(path))
    return Write(
        path, name, False, old, FileState(new, None if old.exists else writing.PRIVATE_FILE)
    )


@contextlib.contextmanager
def session_locked(directory: Path) -> Iterator[None]:
    with contextlib.ExitStack() as locks:
        for name in (LOG, CHAT, POINTS, SUMMARY):
            locks.enter_context(writing.locked(directory / name))
        yield


def commit(
    journal: Journal,
    manifest: Manifest,
    writes: list[Write],
    directory_modes: dict[str, int] | None = None,
    removable: list[str] | None = None,
    progress: Progress = unreported,
    guard: Callable[[], None] = lambda: None,
) -> None:
    """The caller holds the journal and the session's locks.

    `guard` is called before and after the files are replaced. If it raises, all is rolled back.
    Directories that the deletions leave empty go too, or only those in `removable` if given.
    """
    writes = [write for write in writes if not write.changes_nothing]
    entry = None
    has_replaced = False
    try:
        _describe(manifest, writes, removable)
        entry = journal.begin(manifest, [write.old.data for write in writes])
        _prepare(entry, writes, directory_modes or {}, progress)
        guard()
        for write in writes:
            _require_unchanged(write)
        has_replaced = True
        _replace(entry, writes, guard)
    except BaseException as error:
        left = _settle_after_failure(entry, has_replaced) if entry else []
        if entry and entry.state == "applied":
            return
        if isinstance(error, StalePlanError) and left:
            raise StalePlanError(" ".join([str(error), *left])) from error
        if not isinstance(error, OSError):
            raise
        outcome = " ".join(left) or "Nothing was changed. Put that right, then try again."
        raise StoreError(f"Cannot write {describe(error)}. {outcome}") from error
    with contextlib.suppress(OSError):
        journal.trim()


def _describe(manifest: Manifest, writes: list[Write], removable: list[str] | None) -> None:
    root = Path(manifest.workspace)
    manifest.files += [_saved_file(write) for write in writes]
    in_workspace = [write for write in writes if write.in_workspace]
    needed = {up for w in in_workspace if w.new.exists for up in w.path.parents}
    manifest.made_directories = sorted(str(up) for up in needed if not up.exists())
    gone = {write.path for write in in_workspace if not write.new.exists}
    emptied = {up for path in gone for up in path.parents if root in up.parents} - needed
    for directory in sorted(emptied, reverse=True):
        if (removable is None or str(directory) in removable) and gone >= set(directory.iterdir()):
            gone.add(directory)
            manifest.removed_directories[str(directory)] = stat.S_IMODE(directory.stat().st_mode)


def _saved_file(write: Write) -> SavedFile:
    old_mode = None
    if write.old.exists and not write.old.is_link:
        old_mode = stat.S_IMODE(write.path.stat().st_mode)
        # A rename would replace even a file that its owner has made read-only.
        if not os.access(write.path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(write.path))
    return SavedFile(
        path=str(write.path),
        name=write.name,
        in_workspace=write.in_workspace,
        old=digest(write.old.data),
        new=digest(write.new.data),
        new_size=len(write.new.data or b""),
        old_mode=old_mode,
        new_mode=None if old_mode in (None, write.new.mode) else write.new.mode,
        old_is_link=write.old.is_link,
        new_is_link=write.new.is_link,
    )


def _prepare(
    entry: JournalEntry, writes: list[Write], directory_modes: dict[str, int], progress: Progress
) -> None:
    for directory in entry.manifest.made_directories:
        _make_directory(directory, directory_modes.get(directory))
    for done, write in enumerate(writes, 1):
        progress(done / (len(writes) + 1))  # only here, while nothing has been replaced
        _stage(entry, write.path, write.new)


def _replace(entry: JournalEntry, writes: list[Write], guard: Callable[[], None]) -> None:
    manifest = entry.manifest
    log = Path(manifest.session) / LOG
    if manifest.marker and manifest.kind == "rewind":
        writing.append(log, manifest.marker.line.encode())
    for write in writes:
        if write.in_workspace:
            _require_unchanged(write)
        _publish(entry, write.path, write.new.exists)
    # Whoever opens the session after this finds all of the change, synced or not.
    guard()
    _sync_directories(writes)
    for directory in manifest.removed_directories:
        with contextlib.suppress(OSError):
            os.rmdir(directory)
    if manifest.marker and manifest.kind == "undo":
        guard()  # an undo is not complete until its last step, which is this
        markers.remove(log, manifest.marker)
    entry.become("applied")


def _require_unchanged(write: Write) -> None:
    """Saving, staging and syncing take time, in which an editor may have saved."""
    if not is_reached_directly(write.path) or not read_state(write.path).matches(write.old):
        raise StalePlanError(f"{write.name} has just changed, so nothing was written.")


def _sync_directories(writes: list[Write]) -> None:
    for directory in {write.path.parent for write in writes}:
        writing.sync_directory(directory)


def _make_directory(path: str, mode: int | None) -> None:
    if not os.path.isdir(path) and os.path.realpath(path) == path:
        os.mkdir(path)
        if mode is not None:
            os.chmod(path, mode)


def _staged(entry: JournalEntry, path: Path) -> Path:
    tag = digest(os.fsencode(f"{entry.manifest.created_at}{path}"))
    return path.with_name(f".grokview-{str(tag)[:12]}.tmp")


def _stage(entry: JournalEntry, path: Path, state: FileState) -> None:
    staged = _staged(entry, path)
    if state.data is None:
        return
    if state.is_link:
        os.symlink(state.data, staged)
        return
    replaces_file = path.exists() and not path.is_symlink()
    has_mode = replaces_file or state.mode is not None
    writing.write_new(staged, state.data, writing.PRIVATE_FILE if has_mode else 0o666)
    if replaces_file:
        with contextlib.suppress(OSError):  # only root may give a file away
            os.chown(staged, path.stat().st_uid, path.stat().st_gid)
        shutil.copystat(path, staged)
        os.utime(staged)  # so that build tools and editors notice
    if state.mode is not None:
        os.chmod(staged, state.mode)


def _publish(entry: JournalEntry, path: Path, exists: bool) -> None:
    if exists:
        os.replace(_staged(entry, path), path)
    else:
        os.unlink(path)


def _settle_after_failure(entry: JournalEntry, has_replaced: bool) -> list[str]:
    try:
        return _settle(entry, has_replaced)
    except (OSError, StoreError):
        return ["Rolling back failed too. Run `grokview doctor --repair` once that is put right."]


def recover(journal: Journal, directory: Path) -> list[str]:
    """Roll back whatever was interrupted, and say what was done. The caller holds the journal."""
    report = []
    for entry in reversed(journal.entries("pending")):
        with session_locked(directory):
            left = _settle(entry)
        done = "completed" if entry.state == "applied" else "rolled back"
        report += [f"An interrupted {entry.manifest.kind} was {done}.", *left]
    return report


def _settle(entry: JournalEntry, may_have_replaced: bool = True) -> list[str]:
    """Returns a sentence for each thing that had to be left as it is."""
    manifest, marker = entry.manifest, entry.manifest.marker
    log = Path(manifest.session) / LOG
    for file in manifest.files:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(_staged(entry, Path(file.path)))
    for copy in log.parent.glob(f".{LOG}.*.tmp"):
        copy.unlink()
    if marker and manifest.kind == "undo" and not markers.is_present(log, marker):
        entry.become("applied")  # taking the marker out is an undo's last step
        return []
    left = []
    moved_on = bool(
        marker and markers.is_present(log, marker) and markers.has_moved_on(log, marker)
    )
    if moved_on:
        left.append("The conversation has moved on since, and stays as it is.")
    for directory in reversed(manifest.removed_directories):
        _make_directory(directory, manifest.removed_directories[directory])
    for file in manifest.files if may_have_replaced else ():
        if (file.in_workspace or not moved_on) and not _put_back(entry, file):
            kept_in = entry.path.with_suffix(".failed")
            saved = f" Its earlier content is in {kept_in / file.old}." if file.old else ""
            left.append(f"{file.name} has changed since, and stays as it is.{saved}")
    appended = marker and (markers.is_present(log, marker) or markers.is_half_written(log, marker))
    if marker and manifest.kind == "rewind" and appended and not moved_on:
        markers.remove(log, marker)
    for directory in reversed(manifest.made_directories):
        with contextlib.suppress(OSError):
            os.rmdir(directory)
    if left:
        entry.become("failed")
    else:
        entry.discard()
    return left


def _put_back(entry: JournalEntry, file: SavedFile) -> bool:
    path = Path(file.path)
    try:
        now = read_state(path)
    except OSError:
        return False
    if not is_reached_directly(path):
        return False
    if file.is_old(now):
        return True
    if not file.is_new(now) and not _was_merely_opened(entry, file, now.data):
        return False
    old = entry.old_state(file, now)
    if old.exists:
        path.parent.mkdir(parents=True, exist_ok=True)
    _stage(entry, path, old)
    _publish(entry, path, old.exists)
    writing.sync_directory(path.parent)
    return True


def _was_merely_opened(entry: JournalEntry, file: SavedFile, content: Content) -> bool:
    """grok rewrites the chat history on opening a session, though nothing was said."""
    if file.in_workspace or file.name != CHAT or entry.manifest.kind != "rewind":
        return False
    return spoken_items(content) == entry.manifest.spoken_items


def spoken_items(chat: Content) -> int:
    """How many items are prompts, replies or results, rather than grok's own context."""
    items = (item for line in (chat or b"").splitlines() for item in items_of_line(line))
    return sum(bool(item.data) and item.type != "system" and not item.reason for item in items)

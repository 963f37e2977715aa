"""Writes several files as one: all of them, or, in the end, none.

Every new content is first written beside its file. So a full disk shows before anything has
been replaced, and what follows, renames and deletions, needs no space.
"""

import contextlib
import errno
import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk import writing
from grokview.store.disk.paths import is_reached_directly, is_real_directory
from grokview.store.disk.states import FileState, read_state
from grokview.store.model.errors import StalePlanError, StoreError, describe
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.transaction import line_change
from grokview.store.transaction.directories import (
    Directories,
    change_mode,
    make_directory,
    open_directories,
    plan_directories,
    remove_directory,
    require_writable,
)
from grokview.store.transaction.guards import Guards
from grokview.store.transaction.journal import Journal, JournalEntry
from grokview.store.transaction.manifest import Manifest, SavedFile, digest
from grokview.store.transaction.rollback import roll_back
from grokview.store.transaction.side_by_side import write_each
from grokview.store.transaction.staging import publish, stage

__all__ = ["Directories", "Write", "commit"]

_ROLLBACK_FAILED = "Rolling back failed too. Run `grokview doctor --repair` once that is put right."


class Digests(NamedTuple):
    old: str | None
    new: str | None
    new_size: int


@dataclass(frozen=True, kw_only=True)
class Write:
    path: Path
    name: str  # as the user knows it
    old: FileState
    new: FileState  # without a mode, it keeps the old one
    in_workspace: bool = True

    @property
    def changes_nothing(self) -> bool:
        return self.old.matches(self.new)

    def old_blocks(self) -> Iterable[bytes]:
        return [self.old.data or b""]

    def new_blocks(self) -> Iterable[bytes]:
        return [self.new.data or b""]

    def digests(self) -> Digests:
        return Digests(digest(self.old.data), digest(self.new.data), len(self.new.data or b""))

    def finds_old(self) -> bool:
        """Whether the file is still as `old` has it."""
        return read_state(self.path).matches(self.old)

    @property
    def deletes_from_workspace(self) -> bool:
        return self.in_workspace and not self.new.exists


def commit(
    journal: Journal,
    manifest: Manifest,
    writes: list[Write],
    *,
    guards: Guards | None = None,
    directories: Directories | None = None,
    progress: Progress = unreported,
) -> None:
    """Make the writes in their order. The caller holds the journal, and any locks of the files."""
    guards = guards or Guards()
    directories = directories or Directories()
    writes = [write for write in writes if not write.changes_nothing]
    entry = None
    has_replaced = False
    try:
        manifest.files = [_saved_file(write) for write in writes]
        _plan_directories(manifest, writes, directories)
        # Progress, which may cancel, is told only while nothing has been replaced.
        olds = [write.old_blocks() for write in writes]
        entry = journal.begin(manifest, olds, between(progress, 0, 0.5))
        staged = _prepare(manifest, writes, directories, between(progress, 0.5, 1))
        guards.check(manifest, set())
        _require_all_unchanged(manifest, writes)
        has_replaced = True
        _replace(manifest, writes, staged, directories, guards)
        entry.become("applied")
    except BaseException as error:
        left = _roll_back_after_failure(entry, guards, has_replaced) if entry else []
        if entry and entry.state == "applied":
            return  # it is committed, and only cleaning up has failed
        if isinstance(error, StalePlanError) and left:
            raise StalePlanError(" ".join([str(error), *left])) from error
        if isinstance(error, OSError):
            outcome = " ".join(left) or "Nothing was changed. Put that right, then try again."
            raise StoreError(f"Cannot write {describe(error)}. {outcome}") from error
        raise
    with contextlib.suppress(OSError):
        journal.trim()


def _saved_file(write: Write) -> SavedFile:
    old_mode = None
    if write.old.exists and not write.old.is_link:
        old_mode = stat.S_IMODE(write.path.stat().st_mode)
        # A rename would replace even a file that its owner has made read-only. If the plan has
        # a mode for it, or the agent made it, that has been taken into account.
        ignores_mode = write.new.exists and write.new.mode is None and not write.new.is_link
        if ignores_mode and not os.access(write.path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(write.path))
    changes_mode = old_mode is not None and old_mode != write.new.mode
    digests = write.digests()
    return SavedFile(
        path=str(write.path),
        name=write.name,
        in_workspace=write.in_workspace,
        old=digests.old,
        new=digests.new,
        new_size=digests.new_size,
        old_mode=old_mode,
        new_mode=write.new.mode if changes_mode else None,
        old_is_link=write.old.is_link,
        new_is_link=write.new.is_link,
    )


def _plan_directories(manifest: Manifest, writes: list[Write], directories: Directories) -> None:
    written = {write.path for write in writes if write.in_workspace and write.new.exists}
    deleted = {write.path for write in writes if write.deletes_from_workspace}
    plan_directories(manifest, written, deleted, directories)


def _prepare(
    manifest: Manifest, writes: list[Write], directories: Directories, progress: Progress
) -> dict[Path, Path | None]:
    """Return where each file's new content waits."""
    open_directories(manifest)
    require_writable({write.path.parent for write in writes if write.in_workspace})
    _make_directories(manifest, directories)
    staged = write_each(
        lambda write: stage(manifest, write.path, write.new, write.new_blocks()), writes, progress
    )
    return {write.path: path for write, path in zip(writes, staged, strict=True)}


def _make_directories(manifest: Manifest, directories: Directories) -> None:
    for directory in manifest.made_directories:
        make_directory(directory, directories.modes.get(directory))


def _replace(
    manifest: Manifest,
    writes: list[Write],
    staged: dict[Path, Path | None],
    directories: Directories,
    guards: Guards,
) -> None:
    line = manifest.line
    if line and line.action == "append":
        line_change.append(line)
    cleared = _clear_the_way(manifest, writes)
    _make_directories(manifest, directories)
    inodes = {}
    for write in writes:
        if write.path in cleared:
            continue
        if write.in_workspace:
            _require_unchanged(write)
        inodes[write.path] = publish(write.path, staged[write.path])
    for directory in manifest.removed_directories:
        remove_directory(directory)
    for directory, (old_mode, new_mode) in manifest.directory_modes.items():
        change_mode(directory, old_mode, new_mode)
    for directory in reversed(manifest.made_directories):
        if mode := directories.modes.get(directory):
            change_mode(directory, mode, mode)
    # Every rename is visible now, so the guards are asked ahead of the slow syncing.
    guards.check(manifest, _replaced_since(inodes))
    changed = [*staged, *map(Path, [*manifest.made_directories, *manifest.removed_directories])]
    parents = filter(is_real_directory, {path.parent for path in changed})
    write_each(writing.sync_directory, list(parents))
    if line and line.action == "remove":  # then this is the step that completes it
        guards.check(manifest, _replaced_since(inodes))
        line_change.remove(line)


def _clear_the_way(manifest: Manifest, writes: list[Write]) -> set[Path]:
    """Remove the files that have a directory's place, and the reverse. Return the deleted files."""
    made = set(map(Path, manifest.made_directories))
    removed = list(map(Path, manifest.removed_directories))
    replaced = {write.path for write in writes if write.new.exists}.intersection(removed)
    cleared = set()
    for write in writes:
        is_in_the_way = write.path in made or not replaced.isdisjoint(write.path.parents)
        if write.deletes_from_workspace and is_in_the_way:
            _require_unchanged(write)
            publish(write.path, None)
            cleared.add(write.path)
    for directory in removed:
        if not replaced.isdisjoint([directory, *directory.parents]):
            remove_directory(str(directory))
    return cleared


def _require_all_unchanged(manifest: Manifest, writes: list[Write]) -> None:
    """A file whose way has yet to be cleared is checked only after that."""
    deleted = {write.path for write in writes if write.deletes_from_workspace}
    for write in writes:
        replaces_directory = str(write.path) in manifest.removed_directories
        if not replaces_directory and deleted.isdisjoint(write.path.parents):
            _require_unchanged(write)


def _require_unchanged(write: Write) -> None:
    """Saving, staging and syncing take time, in which an editor may have saved."""
    if not is_reached_directly(write.path) or not write.finds_old():
        raise StalePlanError(f"{write.name} has just changed, so nothing was written.")


def _replaced_since(inodes: dict[Path, int | None]) -> set[str]:
    return {
        str(path)
        for path, inode in inodes.items()
        if os.path.lexists(path) and path.lstat().st_ino != inode
    }


def _roll_back_after_failure(entry: JournalEntry, guards: Guards, has_replaced: bool) -> list[str]:
    try:
        return roll_back(entry, guards, has_replaced)
    except (OSError, StoreError):
        return [_ROLLBACK_FAILED]

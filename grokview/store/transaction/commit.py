"""Writes several files as one: all of them, or, in the end, none.

Every new content is first written beside its file. So a full disk shows before anything has
been replaced, and what follows, renames and deletions, needs no space.
"""

import contextlib
import errno
import os
import stat
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.paths import is_reached_directly
from grokview.store.disk.states import FileState, read_state
from grokview.store.model.errors import StalePlanError, StoreError, describe
from grokview.store.model.progress import Progress, unreported
from grokview.store.transaction import line_change
from grokview.store.transaction.guards import Guards
from grokview.store.transaction.journal import Journal, JournalEntry
from grokview.store.transaction.manifest import Manifest, SavedFile, digest
from grokview.store.transaction.rollback import roll_back
from grokview.store.transaction.staging import make_directory, publish, stage

_ROLLBACK_FAILED = "Rolling back failed too. Run `grokview doctor --repair` once that is put right."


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


@dataclass(frozen=True)
class Directories:
    """What becomes of the directories around the files."""

    modes: Mapping[str, int] = field(default_factory=dict)  # for those that have to be made
    removable: Collection[str] | None = None  # once they are empty; None allows any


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
        entry = journal.begin(manifest, [write.old.data for write in writes])
        _prepare(manifest, writes, directories, progress)
        guards.check(manifest, set())
        for write in writes:
            _require_unchanged(write)
        has_replaced = True
        _replace(manifest, writes, guards)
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
        # A rename would replace even a file that its owner has made read-only.
        if not os.access(write.path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(write.path))
    changes_mode = old_mode is not None and old_mode != write.new.mode
    return SavedFile(
        path=str(write.path),
        name=write.name,
        in_workspace=write.in_workspace,
        old=digest(write.old.data),
        new=digest(write.new.data),
        new_size=len(write.new.data or b""),
        old_mode=old_mode,
        new_mode=write.new.mode if changes_mode else None,
        old_is_link=write.old.is_link,
        new_is_link=write.new.is_link,
    )


def _plan_directories(manifest: Manifest, writes: list[Write], directories: Directories) -> None:
    """Note the workspace's directories that have to be made, and those that will be left empty."""
    root = Path(manifest.workspace)
    needed: set[Path] = set()
    gone: set[Path] = set()
    for write in writes:
        if write.in_workspace and write.new.exists:
            needed.update(write.path.parents)
        elif write.in_workspace:
            gone.add(write.path)
    manifest.made_directories = sorted(str(path) for path in needed if not path.exists())

    around_gone = {parent for path in gone for parent in path.parents if root in parent.parents}
    deepest_first = sorted(around_gone - needed, reverse=True)
    for directory in deepest_first:
        may_go = directories.removable is None or str(directory) in directories.removable
        if may_go and gone.issuperset(directory.iterdir()):
            gone.add(directory)
            manifest.removed_directories[str(directory)] = stat.S_IMODE(directory.stat().st_mode)


def _prepare(
    manifest: Manifest, writes: list[Write], directories: Directories, progress: Progress
) -> None:
    for directory in manifest.made_directories:
        make_directory(directory, directories.modes.get(directory))
    for done, write in enumerate(writes, 1):
        progress(done / (len(writes) + 1))  # only here, while nothing has been replaced
        stage(manifest, write.path, write.new)


def _replace(manifest: Manifest, writes: list[Write], guards: Guards) -> None:
    line = manifest.line
    if line and line.action == "append":
        line_change.append(line)
    inodes = {}
    for write in writes:
        if write.in_workspace:
            _require_unchanged(write)
        inodes[write.path] = publish(manifest, write.path, write.new)
    # Every rename is visible now, so the guards are asked ahead of the slow syncing.
    guards.check(manifest, _replaced_since(inodes))
    for parent in {write.path.parent for write in writes}:
        writing.sync_directory(parent)
    for directory in manifest.removed_directories:
        with contextlib.suppress(OSError):
            os.rmdir(directory)
    if line and line.action == "remove":  # then this is the step that completes it
        guards.check(manifest, _replaced_since(inodes))
        line_change.remove(line)


def _require_unchanged(write: Write) -> None:
    """Saving, staging and syncing take time, in which an editor may have saved."""
    if not is_reached_directly(write.path) or not read_state(write.path).matches(write.old):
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

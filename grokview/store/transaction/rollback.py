"""Ends a transaction that failed or was killed. Nothing newer than it is ever overwritten."""

import os
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.paths import is_reached_directly
from grokview.store.disk.states import read_in_place, read_state
from grokview.store.transaction import line_change
from grokview.store.transaction.directories import (
    change_mode,
    make_directory,
    open_directories,
    remove_directory,
)
from grokview.store.transaction.guards import Guards
from grokview.store.transaction.journal import Journal, JournalEntry
from grokview.store.transaction.manifest import Manifest, SavedFile
from grokview.store.transaction.staging import publish, stage, staged_name


def recover(journal: Journal, guards: Guards | None = None) -> list[str]:
    """Roll back whatever was interrupted, and say what was done.

    The caller holds the journal, and any locks of the files.
    """
    report = []
    for entry in reversed(journal.entries("pending")):
        left = roll_back(entry, guards or Guards())
        outcome = "completed" if entry.state == "applied" else "rolled back"
        report += [f"An interrupted {entry.manifest.kind} was {outcome}.", *left]
    return report


def roll_back(entry: JournalEntry, guards: Guards, may_have_replaced: bool = True) -> list[str]:
    """Return a sentence for each thing that had to be left as it is."""
    manifest = entry.manifest
    line = manifest.line
    _discard_staged(manifest)
    if line and line.action == "remove" and not line_change.is_present(line):
        entry.become("applied")  # removing the line is the last step, so all were taken
        return []

    left = []
    has_moved_on = (
        line is not None and line_change.is_present(line) and guards.has_moved_on(manifest)
    )
    if has_moved_on:
        left.append(guards.moved_on_message)
    files = [file for file in manifest.files if file.in_workspace or not has_moved_on]
    left += _put_all_back(entry, files if may_have_replaced else [], guards)
    was_appended = line and (line_change.is_present(line) or line_change.is_half_written(line))
    if line and line.action == "append" and was_appended and not has_moved_on:
        line_change.remove(line)

    if left:
        entry.become("failed")
    else:
        entry.discard()
    return left


def _discard_staged(manifest: Manifest) -> None:
    for file in manifest.files:
        path = Path(file.path)
        for directory in path.parents:
            staged = directory / staged_name(manifest, path)
            if os.path.lexists(staged):
                staged.unlink()
    if manifest.line:
        line_change.discard_copies(manifest.line)


def _put_all_back(entry: JournalEntry, files: list[SavedFile], guards: Guards) -> list[str]:
    """What was made goes first, since a file may have the place of a directory, or the reverse."""
    manifest = entry.manifest
    open_directories(manifest)
    left = [file for file in files if file.old is None and not _put_back(entry, file, guards)]
    for directory in reversed(manifest.made_directories):
        remove_directory(directory)
    for directory, mode in reversed(manifest.removed_directories.items()):
        make_directory(directory, mode)
    left += [file for file in files if file.old and not _put_back(entry, file, guards)]
    for directory, mode in manifest.removed_directories.items():
        change_mode(directory, mode, mode)
    for directory, (old_mode, new_mode) in manifest.directory_modes.items():
        change_mode(directory, new_mode, old_mode)
        change_mode(directory, old_mode, old_mode)  # it had only been opened
    return [_left_as_it_is(entry, file) for file in left]


def _put_back(entry: JournalEntry, file: SavedFile, guards: Guards) -> bool:
    """Return False if the file holds neither its old content nor what was written."""
    path = Path(file.path)
    try:
        now = read_state(path) if file.old else read_in_place(path)
    except OSError:
        return False
    if file.is_old(now):
        return True
    if not is_reached_directly(path):
        return False
    if not file.is_new(now) and not guards.is_as_written(entry.manifest, file, now.data):
        return False
    old = entry.old_state(file, now)
    if old.exists:
        path.parent.mkdir(parents=True, exist_ok=True)
    publish(path, stage(entry.manifest, path, old))
    writing.sync_directory(path.parent)
    return True


def _left_as_it_is(entry: JournalEntry, file: SavedFile) -> str:
    sentence = f"{file.name} has changed since, and stays as it is."
    if file.old is None:
        return sentence
    return f"{sentence} Its earlier content is in {entry.path.with_suffix('.failed') / file.old}."

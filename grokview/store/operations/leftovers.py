"""What a killed fork leaves behind, and how it is found and removed.

A note is written before a worktree is begun, and removed once its session is published.
"""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk import writing
from grokview.store.disk.formats import DamagedFormatError, encode_format, read_format
from grokview.store.disk.places import Places
from grokview.store.files.git import run_git
from grokview.store.model.errors import StoreError
from grokview.store.sources.grok.listing import sessions_with_id
from grokview.store.sources.grok.writer.publishing import abandoned_drafts

_VERSION = 1
_NOTE = ".unfinished.json"
_LONGEST_FILLING = 600  # seconds; a file that is newer than its note by more is somebody's work


@dataclass(frozen=True, kw_only=True)
class WorktreeNote:
    version: int = _VERSION
    parent_id: str
    session_id: str
    sessions: str  # the folder that the fork is to be published in
    checkout: str
    tree: str
    branch: str
    commit: str


class WorkedInError(StoreError):
    """A half-made worktree holds somebody's work, and so is not removed."""


class Leftover(NamedTuple):
    parent_id: str  # of the session that was being forked
    problem: str
    remove: Callable[[], str]  # returns what it did


@contextlib.contextmanager
def noted(note: WorktreeNote) -> Iterator[None]:
    """Keep the note while the block runs. If that fails, remove the worktree."""
    path = Path(note.tree + _NOTE)
    with writing.claimed_file(path, encode_format(note)):
        try:
            yield
        except BaseException:
            with contextlib.suppress(StoreError, OSError):  # the note stays, for `doctor`
                _remove_worktree(note, path)
            raise
        with contextlib.suppress(OSError):  # the fork is whole, as `doctor` would see
            path.unlink()


def find_leftovers(places: Places) -> list[Leftover]:
    found = [
        Leftover(parent_id, f"A killed fork left the draft {draft}.", partial(_remove_draft, draft))
        for parent_id, draft in abandoned_drafts(places.sessions)
    ]
    for path in Path(os.path.realpath(places.worktrees)).glob(f"*{_NOTE}"):
        if not writing.is_claimed(path) and (leftover := _leftover_of(path, places)):
            found.append(leftover)
    return found


def _leftover_of(path: Path, places: Places) -> Leftover | None:
    problem = f"A killed fork left the note {path}."
    try:
        note = read_format(WorktreeNote, path, _VERSION, advice="")
    except DamagedFormatError:  # it was killed before it began the worktree
        return Leftover("", problem, partial(_remove_note, path))
    except StoreError:
        return None  # a newer grokview knows what to do with it
    if note.sessions != str(places.sessions) or note.tree + _NOTE != str(path):
        return None
    if sessions_with_id(places.sessions, note.session_id):
        return Leftover(note.parent_id, problem, partial(_remove_note, path))
    problem = f"A killed fork left the worktree {note.tree}, on the branch {note.branch}."
    return Leftover(note.parent_id, problem, partial(_remove_unused_worktree, note, path))


def _remove_draft(draft: Path) -> str:
    shutil.rmtree(draft)
    return "It was removed."


def _remove_note(path: Path) -> str:
    path.unlink()
    return "It was removed."


def _remove_unused_worktree(note: WorktreeNote, path: Path) -> str:
    latest = path.stat().st_mtime + _LONGEST_FILLING
    files = (os.path.join(top, name) for top, _, names in os.walk(note.tree) for name in names)
    has_commits = _tip(note) not in ("", note.commit)
    if has_commits or any(os.lstat(file).st_mtime > latest for file in files):
        raise WorkedInError(
            "It has been worked in since, so it stays. Remove it with `git worktree remove`, or "
            f"keep it and delete {path}."
        )
    _remove_worktree(note, path)
    return "Both were removed."


def _tip(note: WorktreeNote) -> str:
    if not os.path.isdir(note.checkout):
        return ""
    reference = f"refs/heads/{note.branch}"
    tip = run_git(note.checkout, "for-each-ref", "--format=%(objectname)", reference)
    return tip.decode().strip()


def _remove_worktree(note: WorktreeNote, path: Path) -> None:
    """It may be in any state of being made, so git's own command for this may not know it."""
    if os.path.isdir(note.tree):
        shutil.rmtree(note.tree)
    if os.path.isdir(note.checkout):
        found = run_git(note.checkout, "rev-parse", "--git-common-dir")
        git_folder = Path(note.checkout, os.fsdecode(found).rstrip("\n"))
        # git files a worktree under its folder's name, made fit to be part of a ref.
        for entry in git_folder.glob(f"worktrees/*{note.session_id[-12:]}"):
            shutil.rmtree(entry)
        (git_folder / f"refs/heads/{note.branch}.lock").unlink(missing_ok=True)
        if _tip(note):
            run_git(note.checkout, "update-ref", "-d", f"refs/heads/{note.branch}", note.commit)
    path.unlink()

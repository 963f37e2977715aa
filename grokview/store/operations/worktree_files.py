"""Gives a new worktree the files of a past moment, and names each that may not be exact."""

import contextlib
import filecmp
import os
import shutil
import stat
from functools import cached_property
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.paths import is_reached_directly, is_within
from grokview.store.disk.places import Places
from grokview.store.disk.states import FileState
from grokview.store.files.at_start import AtStart
from grokview.store.files.checkpointed.checkpoint import Checkpoint
from grokview.store.files.disk_times import is_missing
from grokview.store.files.git import Commit, Repository
from grokview.store.files.history import FileHistory
from grokview.store.files.unrecorded import moved_files
from grokview.store.files.versions import UNREADABLE
from grokview.store.model.changes import Version
from grokview.store.model.errors import StoreError
from grokview.store.model.evidence import NOW, Moment, Witness
from grokview.store.model.project import Project
from grokview.store.model.session import Session
from grokview.store.operations.worktree_checkpoint import CheckpointLayer
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.listing import GrokListing
from grokview.store.sources.grok.session_files import SessionFiles

_MOST_NEIGHBOURS = 20  # other sessions that are asked which files there were
_IN_THE_WAY = (PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError)


class WorktreeFiller:
    def __init__(
        self,
        places: Places,
        session: Session,
        witness: Witness,
        git: Repository,
        moment: Moment,
        tree: Path,
    ) -> None:
        self._places = places
        self._session = session
        self._git = git
        self._moment = moment
        self._tree = tree
        self._root = witness.workspace.root  # below the checkout's top, if that is the user's home
        self._period = FileHistory(witness, git).since(moment)
        self._at_start = AtStart(self._period, witness, git)

    @cached_property
    def _checkpoint(self) -> Checkpoint | None:
        """The checkpoint of the very moment, if there is a sound one."""
        checkpoint = self._period.checkpoint
        is_usable = checkpoint and checkpoint.is_exact and self._root == self._git.top
        return checkpoint if checkpoint and is_usable and checkpoint.files else None

    def recorded_commit(self) -> Commit | None:
        """Return the commit that the checkpoint saw checked out, unless git has lost it since."""
        head = self._checkpoint.mark.head if self._checkpoint else None
        return Commit(head, is_from_reflog=True) if head and self._git.has_commit(head) else None

    def fill(self, commit: Commit) -> list[str]:
        """Lay the files of the moment over a checkout of the commit. Return the warnings."""
        if self._checkpoint is None:
            return self._fill_from_records(commit)
        warnings = [f"A command that uses an absolute path still reaches {self._git.top}."]
        warnings += CheckpointLayer(self._checkpoint, self._git.top, self._tree).lay()
        if inner := self._inner_checkouts(commit) & self._checkpoint.tree.keys():
            warnings.append(
                "Submodules and inner repositories have their files, but not their `.git`: "
                f"{self._names(inner)}."
            )
        return warnings + _reflog_warnings(commit)

    def _inner_checkouts(self, commit: Commit) -> set[str]:
        return {*self._git.listing.inner_checkouts, *self._git.submodules(commit)}

    def _fill_from_records(self, commit: Commit) -> list[str]:
        paths = self._paths(commit)
        versions = {path: self._at_start.held(path) for path in paths}
        # What goes comes first, since a file may have taken the place of a directory.
        for path, version in sorted(versions.items(), key=lambda pair: pair[1].exists):
            if not self._lay(path, version):
                versions[path] = Version.of(FileState(None), "disk", "")
        doubtful = {path for path, version in versions.items() if not version.is_exact}
        touched = {path for path, version in versions.items() if version.basis != "disk"}
        doubtful |= moved_files(paths, touched, self._at_start.earlier)
        doubtful |= self._gone_since() - paths
        doubtful |= self._ignored_since(doubtful)
        return self._warnings(commit, doubtful)

    def _paths(self, commit: Commit) -> set[str]:
        listing = self._git.listing
        recorded = {*self._at_start.earlier.paths(), *self._period.paths}
        paths = listing.files | self._git.tree(commit).keys()
        paths |= recorded
        if listing.sparse and not self._has_changed(self._git.own_file("info/sparse-checkout")):
            paths -= listing.sparse
        return {path for path in paths if self._is_wanted(path)}

    def _has_changed(self, path: str) -> bool:
        return os.path.exists(path) and os.stat(path).st_ctime > self._moment.time

    def _is_wanted(self, path: str) -> bool:
        """Whether a path is the workspace's, and neither git's, grok's nor ours."""
        own = [f"{self._git.top}/.git", str(self._places.sessions), str(self._tree.parent)]
        apart = [folder for folder in own if not is_within(self._root, folder)]
        apart += self._git.listing.inner_checkouts
        return is_within(path, self._root) and not any(is_within(path, other) for other in apart)

    def _lay(self, path: str, version: Version) -> bool:
        """Put a version in the worktree. Return False if something is in its way."""
        target = self._tree / os.path.relpath(path, self._git.top)
        if not is_reached_directly(target):
            return not version.exists
        try:
            if not version.exists or (version.basis == "disk" and not _is_file_or_link(path)):
                _remove(target)
            elif version.basis == "disk":
                _copy(path, target)
            elif version.basis != "git" or not os.path.lexists(target):  # else it is checked out
                _write(version.state, target, like=path)
        except (*_IN_THE_WAY, *UNREADABLE):
            return False
        return True

    def _gone_since(self) -> set[str]:
        """Return the files that may have been there uncommitted, and have gone since."""
        time = self._moment.time
        if time == NOW.time:
            return set()
        known = self._git.added_since(time) | self._at_start.earlier.stashed.keys()
        known |= self._edited_by_neighbours()
        may_have_changed = self._at_start.times.may_have_changed
        return {p for p in known if self._is_wanted(p) and is_missing(p) and may_have_changed(p)}

    def _ignored_since(self, doubtful: set[str]) -> set[str]:
        """Return what is ignored now, if the rules for that may have changed since."""
        has_new_rules = any(os.path.basename(path) == ".gitignore" for path in doubtful)
        if has_new_rules or self._has_changed(self._git.own_file("info/exclude")):
            return set(filter(self._is_wanted, self._git.ignored_now()))
        return set()

    def _edited_by_neighbours(self) -> set[str]:
        """Return the files that other recent sessions had edited by then."""
        time = self._moment.time
        sessions = GrokListing(self._places.sessions, Project(self._git.top)).load()
        earlier = [
            session
            for session in sessions
            if session.created_at < time
            and session.id != self._session.id
            and not session.is_subagent
            and is_within(os.path.realpath(session.cwd), self._git.top)
        ]
        paths: set[str] = set()
        for session in earlier[:_MOST_NEIGHBOURS]:
            with contextlib.suppress(StoreError, OSError):  # its damage is not this fork's
                witness = GrokWitness(SessionFiles(session))
                evidence = witness.before(Moment(NOW.position, time), with_taken_back=True)
                paths.update(path for path in evidence.paths() if evidence.clues(path))
        return paths

    def _warnings(self, commit: Commit, doubtful: set[str]) -> list[str]:
        top = self._git.top
        left_out = "Files that git ignores were not copied"
        if self._period.checkpoint:
            left_out += ", but for those that checkpoints store"
        if self._moment.time != NOW.time:
            left_out += ", nor any that has been deleted since and that nothing ever recorded"
        warnings = [f"{left_out}. A command that uses an absolute path still reaches {top}."]
        warnings += _reflog_warnings(commit)
        if self._root != top:
            warnings.append(f"Outside {self._root}, the worktree has only what was committed.")
        if inner := self._inner_checkouts(commit):
            warnings.append(
                "Submodules and inner repositories are left empty (`git submodule update --init` "
                f"fills a submodule): {self._names(inner)}."
            )
        if doubtful:
            warnings.append(
                "These may not be just as they were, since nothing recorded them then: "
                f"{self._names(doubtful)}."
            )
        return warnings

    def _names(self, paths: set[str]) -> str:
        return ", ".join(sorted(os.path.relpath(path, self._git.top) for path in paths))


def _reflog_warnings(commit: Commit) -> list[str]:
    if commit.is_from_reflog:
        return []
    return [
        "git's reflog does not go back to that time, so the worktree starts from "
        f"{commit.id[:7]}, which may not be the commit that was checked out then."
    ]


def _is_file_or_link(path: str | Path) -> bool:
    return os.path.islink(path) or os.path.isfile(path)


def _remove(target: Path) -> None:
    if _is_file_or_link(target):
        target.unlink()
        with contextlib.suppress(OSError):
            os.removedirs(target.parent)  # it stops at the first that is not empty


def _clear(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)


def _copy(source: str, target: Path) -> None:
    """git's settings can make a checkout differ from the file itself, in bytes or in mode."""
    are_files = target.is_file() and not target.is_symlink() and not os.path.islink(source)
    if are_files and filecmp.cmp(source, target, shallow=False):
        shutil.copymode(source, target)
    else:
        _clear(target)
        shutil.copy2(source, target, follow_symlinks=False)


def _write(state: FileState, target: Path, like: str) -> None:
    """A snapshot has no mode, so the file takes that of `like`, or else git's."""
    if state.is_link:
        _clear(target)
        os.symlink(state.data or b"", target)
        return
    mode = state.mode
    for path in (like, target):
        if mode is None and os.path.isfile(path):
            mode = stat.S_IMODE(os.stat(path).st_mode)
    _clear(target)
    writing.write_new(target, state.data or b"", 0o666)
    if mode is not None:
        os.chmod(target, mode)

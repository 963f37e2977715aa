"""Finds the files that changed or vanished after a moment, with no record of who did it."""

import contextlib
import os
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field

from grokview.store.disk.paths import is_reached_directly
from grokview.store.disk.states import read_state
from grokview.store.files.disk_times import DiskTimes, is_missing
from grokview.store.files.git import GitError, Repository, ignored, run_git
from grokview.store.files.versions import UNREADABLE, EarlierVersions, is_regular, state_of
from grokview.store.model.changes import Version
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.workspace import Workspace

_MOST_WALKED = 50_000  # files, where there is no git to list them
_NOT_WALKED = frozenset({".git", ".cache", "node_modules", "__pycache__"})
_MARKS_OF_A_CACHE = frozenset({"CACHEDIR.TAG", "pyvenv.cfg"})


@dataclass(frozen=True)
class UnrecordedChange:
    path: str
    has_vanished: bool
    earlier: Version | None  # one that could be put back


@dataclass
class Survey:
    changes: list[UnrecordedChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Surveyor:
    def __init__(
        self, workspace: Workspace, git: Repository | None, earlier: EarlierVersions, time: float
    ) -> None:
        self._workspace = workspace
        self._git = git
        self._earlier = earlier
        self._time = time
        self._times = DiskTimes(workspace.root, time)
        self._survey = Survey()

    def survey(self, explained: Collection[str], progress: Progress) -> Survey:
        """`explained` are the files whose changes have records."""
        paths = sorted(
            path
            for path in self.touched(progress)
            if path not in explained and not self._workspace.is_private(path)
        )
        versions = {path: self._earlier.last_known(path) for path in paths}
        unchanged = self._earlier.as_committed(
            [p for p, v in versions.items() if v and v.basis == "git"]
        )
        for done, (path, version) in enumerate(versions.items()):
            progress(0.5 + 0.5 * done / len(versions))
            change = None if path in unchanged else _change(path, version)
            # A stash shows uncommitted work that has since been put away.
            change = change or _stashed_change(path, self._earlier.in_stash(path))
            if change:
                self._survey.changes.append(change)
        return self._survey

    def touched(self, progress: Progress = unreported) -> set[str]:
        """Return the files, of then or of now, whose times say that they may have changed."""
        listed = self._listed_by_git()
        is_in_git = listed is not None
        if listed is None:
            self._git = None
            listed = self._walked()
        recorded = {p for p in self._earlier.paths() if self._workspace.contains(p)}
        recorded |= self._earlier.stashed.keys()
        touched = set()
        for done, path in enumerate(listed | recorded):
            if done % 1000 == 0:
                progress(0.5 * done / (len(listed) + len(recorded)))
            if self._times.may_have_changed(path):
                touched.add(path)
        touched |= moved_files(listed, touched, self._earlier)
        return touched - self._ignored(touched - listed if is_in_git else touched)

    def _listed_by_git(self) -> set[str] | None:
        if self._git is None:
            return None
        listed: set[str] = set()
        try:
            for repository in self._git.with_inner():
                committed = repository.tree(repository.commit_at(self._time))
                listed |= repository.listing.files | (committed.keys() - repository.listing.sparse)
        except GitError as error:
            self._survey.warnings.append(f"Files that commands removed may be missed. {error}")
            return None
        return listed

    def _walked(self) -> set[str]:
        found: set[str] = set()
        for top, directories, names in os.walk(self._workspace.root):
            if _MARKS_OF_A_CACHE.intersection(names) or self._workspace.is_private(top):
                directories.clear()
                continue
            directories[:] = [name for name in directories if name not in _NOT_WALKED]
            found.update(os.path.join(top, name) for name in names)
            if len(found) > _MOST_WALKED:
                self._survey.warnings.append(
                    f"{self._workspace.root} has over {_MOST_WALKED:,} files and is no git "
                    "repository, so not all of them were checked for changes."
                )
                break
        return found

    def _ignored(self, paths: set[str]) -> set[str]:
        found: set[str] = set()
        root = self._workspace.root
        with contextlib.suppress(GitError):  # then they are listed, which does no harm
            if self._git:
                for repository in self._git.with_inner():
                    own = [path for path in paths if self._git.holding(path) is repository]
                    found |= ignored(repository.top, own)
            elif paths and os.path.exists(f"{root}/.gitignore"):
                with tempfile.TemporaryDirectory() as empty:
                    run_git(empty, "init", "--quiet", "--bare", "--template=")
                    found = ignored(root, paths, git_directory=empty)
        return found


def moved_files(listed: set[str], touched: set[str], earlier: EarlierVersions) -> set[str]:
    """Return the files that may have come, with their old times, in a directory that was moved."""
    vanished = {os.path.basename(path) for path in touched if is_missing(path)}
    return {
        path
        for path in listed - touched
        if os.path.basename(path) in vanished and earlier.blob(path) is None
    }


def _stashed_change(path: str, stashed: Version | None) -> UnrecordedChange | None:
    state = state_of(stashed)
    try:
        if state is None or state.matches(read_state(path)):
            return None
    except OSError:
        return None
    return _change(path, stashed)


def _change(path: str, version: Version | None) -> UnrecordedChange | None:
    """Return None if the file is as the version has it, or is absent both then and now."""
    has_vanished = is_missing(path)
    if version is None or not version.exists:
        return None if has_vanished else UnrecordedChange(path, has_vanished, None)
    if version.basis == "git" and is_regular(path):
        is_restorable = os.access(path, os.R_OK)
    else:
        try:
            if read_state(path).exists and version.state.matches(read_state(path)):
                return None
            is_restorable = True
        except (OSError, *UNREADABLE):
            is_restorable = False  # a directory stands in its place, say
    offer = version if is_restorable and is_reached_directly(path) else None
    return UnrecordedChange(path, has_vanished, offer)

"""A file's last known version before a moment: a checkpoint's, a snapshot's or git's."""

import contextlib
import os
import stat
from dataclasses import replace
from functools import cached_property, partial

from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.disk.states import FileState
from grokview.store.files.checkpointed.checkpoint import Checkpoint
from grokview.store.files.fragments import put_in
from grokview.store.files.git import Blob, GitError, Repository
from grokview.store.files.take_back import carry
from grokview.store.model.changes import Version
from grokview.store.model.evidence import Clue, EarlierEvidence, Edit, Sighting

_NEW_FILE_MODE = 0o644
_READ_BITS = 0o444
_RUN_BITS = 0o111
UNREADABLE = (GitError, DamagedCheckpointsError)  # what reading a version may raise


class EarlierVersions:
    def __init__(
        self,
        evidence: EarlierEvidence,
        git: Repository | None,
        time: float,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        """`checkpoint` is the last one up to that time."""
        self.evidence = evidence
        self.checkpoint = checkpoint
        self._git = git
        self._time = time

    def paths(self) -> set[str]:
        """Return the real path of every file that an earlier record knows of."""
        return {*self.evidence.paths(), *(self.checkpoint.files if self.checkpoint else ())}

    def blob(self, path: str, time: float | None = None) -> Blob | None:
        """Return the file's entry in the commit of the moment, or in that of `time`."""
        if self._git is None:
            return None
        try:
            repository = self._git.holding(path)
            commit = repository.commit_at(self._time if time is None else time)
            return repository.tree(commit).get(path)
        except GitError:
            return None  # git only adds to what the session's own records say

    def in_git(self, path: str) -> Version | None:
        blob = self.blob(path)
        if self._git is None or blob is None:
            return None
        repository = self._git.holding(path)
        commit = repository.commit_at(self._time)
        assert commit
        origin = f"git's commit {commit.id[:7]}"
        return Version("git", origin, True, partial(_read_blob, repository, path, blob))

    def read_ahead(self, paths: list[str]) -> None:
        """Prepare for reading the last known versions of these files, where only git has one."""
        if self._git is None or self.checkpoint:
            return
        recorded = set(self.evidence.paths())
        found = {path: self.blob(path) for path in paths if path not in recorded}
        with contextlib.suppress(GitError):  # each is then read alone
            own = {
                path: blob
                for path, blob in found.items()
                if blob and not blob.is_link and self._git.holding(path) is self._git
            }
            if len(own) > 1:
                self._git.read_ahead(own)

    def in_stash(self, path: str) -> Version | None:
        """Return the file as the first stash since the moment has it."""
        if self._git is None or path not in self.stashed:
            return None
        load = partial(_read_blob, self._git, path, self.stashed[path])
        return Version("git", "git's stash", True, load)

    @cached_property
    def stashed(self) -> dict[str, Blob]:
        try:
            return self._git.stashed_since(self._time) if self._git else {}
        except GitError:
            return {}

    def as_committed(self, paths: list[str]) -> set[str]:
        """Return the regular files that are as the moment's commit has them, all asked at once."""
        if self._git is None:
            return set()
        blobs = {path: self.blob(path) for path in paths}
        readable = [p for p in paths if blobs[p] and is_regular(p) and os.access(p, os.R_OK)]
        same = set()
        with contextlib.suppress(GitError):
            for repository in self._git.with_inner():
                own = [path for path in readable if self._git.holding(path) is repository]
                for path, blob_id in repository.blob_ids(own).items():
                    blob = blobs[path]
                    is_executable = bool(os.stat(path).st_mode & stat.S_IXUSR)
                    if blob and blob.id == blob_id and blob.is_executable == is_executable:
                        same.add(path)
        return same

    def last_known(self, path: str) -> Version | None:
        """Return the latest version that any record has, or None if none knows of the file."""
        checkpointed = self.checkpoint.version(path) if self.checkpoint else None
        if checkpointed and checkpointed.is_exact:
            return checkpointed
        clues = self.evidence.clues(path)
        if checkpointed and self._is_latest(path, clues):
            return checkpointed
        if not clues or self.blob(path, clues[-1].time) != self.blob(path):
            return self.in_git(path) or self._recorded(path, clues)
        return self._recorded(path, clues) or self.in_git(path)

    def _is_latest(self, path: str, clues: list[Clue]) -> bool:
        """Whether neither a clue nor a commit has the file as it was after the checkpoint."""
        assert self.checkpoint
        time = self.checkpoint.mark.time
        return (not clues or clues[-1].time <= time) and self.blob(path, time) == self.blob(path)

    def _recorded(self, path: str, clues: list[Clue]) -> Version | None:
        version = None
        for clue in clues:
            turn = "" if clue.prompt_index is None else f" of #{clue.prompt_index}"
            if isinstance(clue, Sighting):
                version = Version.of(clue.state, "snapshot", f"grok's snapshot at the end{turn}")
            elif clue.revert:
                state = _after_revert(clue, state_of(version))
                version = Version.of(state, "log", "the record of a revert")
            elif clue.is_confirmed:
                edited = _after(clue, version or self.in_git(path))
                if edited is not None:
                    version = Version.of(edited, "log", f"the agent's edit{turn}")
        if version is None:
            return None
        return Version.of(self.with_mode(path, version.state), version.basis, version.origin)

    def with_mode(self, path: str, state: FileState) -> FileState:
        """Snapshots have no modes. A file that has to be made anew takes git's."""
        if state.mode is not None or state.is_link or not state.exists or os.path.lexists(path):
            return state
        blob = self.blob(path)
        return replace(state, mode=_mode_of(path, blob)) if blob and not blob.is_link else state


def state_of(version: Version | None) -> FileState | None:
    try:
        return version.state if version else None
    except UNREADABLE:
        return None  # a partial clone may lack the blob, and a filter may fail


def is_regular(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def _after(edit: Edit, base: Version | None) -> FileState | None:
    if edit.fragment is None:
        return edit.after
    base_state = state_of(base)
    if base_state is None or base_state.data is None:
        return None
    edited = put_in(edit.fragment, base_state.data, anywhere=True)
    return None if edited is None else FileState(edited)


def _after_revert(edit: Edit, earlier: FileState | None) -> FileState:
    """What a revert left may hold later edits that a rewind has since taken back."""
    assert edit.before
    assert edit.after
    return (carry(edit.before, edit.after, earlier) if earlier else None) or edit.after


def _read_blob(repository: Repository, path: str, blob: Blob) -> FileState:
    state = repository.read(path, blob)
    return state if state.is_link else replace(state, mode=_mode_of(path, blob))


def _mode_of(path: str, blob: Blob) -> int | None:
    """git knows only whether a file can be run. The rest of the mode stays as it is."""
    if is_regular(path):
        mode = os.stat(path).st_mode & 0o7777
        if bool(mode & _RUN_BITS) == blob.is_executable:
            return mode
    elif blob.is_executable:
        mode = _NEW_FILE_MODE
    else:
        return None
    if blob.is_executable:
        return mode | (mode & _READ_BITS) >> 2
    return mode & ~_RUN_BITS

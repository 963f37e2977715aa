"""A git worktree for a fork: making it, and leaving nothing behind if that fails."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.files.git import Commit, GitError, Repository, run_git
from grokview.store.model.errors import StoreError
from grokview.store.model.evidence import Moment, Witness
from grokview.store.model.session import Session
from grokview.store.model.workspace import Workspace
from grokview.store.operations.leftovers import WorktreeNote, noted
from grokview.store.operations.worktree_files import WorktreeFiller


class Worktree:
    def __init__(
        self, places: Places, session: Session, workspace: Workspace, session_id: str
    ) -> None:
        self._places = places
        self._parent = session
        self._session_id = session_id
        self._checkout = _checkout_of(workspace)
        folder = Path(os.path.realpath(places.worktrees))
        self._tree = folder / f"{os.path.basename(self._checkout)}-{session_id[-12:]}"
        self._branch = f"grokview/{session_id[-12:]}"
        below_top = os.path.relpath(workspace.directory, self._checkout)
        self.cwd = os.path.normpath(self._tree / below_top)

    @contextlib.contextmanager
    def made(self, witness: Witness, moment: Moment) -> Iterator[list[str]]:
        """Yield the warnings. If the block fails, the worktree and its branch go again."""
        repository = Repository(self._checkout)
        commit = _commit_to_start_from(repository, moment)
        filler = WorktreeFiller(self._places, self._parent, witness, repository, moment, self._tree)
        commit = filler.recorded_commit() or commit
        writing.make_private_directory(self._tree.parent)
        self._require_unused()
        note = WorktreeNote(
            parent_id=self._parent.id,
            session_id=self._session_id,
            sessions=str(self._places.sessions),
            checkout=self._checkout,
            tree=str(self._tree),
            branch=self._branch,
            commit=commit.id,
        )
        with noted(note):
            run_git(
                self._checkout, "worktree", "add", "-q", "-b", note.branch, note.tree, commit.id
            )
            warnings = filler.fill(commit)
            os.makedirs(self.cwd, exist_ok=True)
            yield warnings

    def _require_unused(self) -> None:
        """Otherwise clearing up after a failure would remove what was there before."""
        has_branch = run_git(self._checkout, "for-each-ref", f"refs/heads/{self._branch}")
        if has_branch or os.path.lexists(self._tree):
            raise StoreError(
                f"The branch {self._branch} or the folder {self._tree} is there already. "
                "Choose another id, or leave it out."
            )


def _checkout_of(workspace: Workspace) -> str:
    if why := workspace.why_unusable():
        raise StoreError(f"{why}. Fork without a worktree.")
    if workspace.checkout is None:
        raise StoreError(f"{workspace.cwd} is not in a git repository. Fork without a worktree.")
    return workspace.checkout


def _commit_to_start_from(repository: Repository, moment: Moment) -> Commit:
    try:
        head = repository.head
        commit = repository.commit_at(moment.time)
    except GitError as error:
        raise StoreError(f"{error} A fork without a worktree does not need git.") from None
    if head is None:
        raise StoreError("A worktree needs a commit to start from. Commit first, or fork without.")
    return commit or Commit(head, is_from_reflog=False)

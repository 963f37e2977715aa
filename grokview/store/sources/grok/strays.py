"""A project's sessions that ran in a worktree which git does not list: standalone, or removed."""

import os
from pathlib import Path

from grokview.store.disk.paths import is_within
from grokview.store.disk.values import Json, as_list, as_str, encodable, read_object
from grokview.store.model.project import Project
from grokview.store.sources.grok.layout import SUMMARY, group_name

_WORKTREES = "worktrees"  # grok's folder for them has this name, and so has grokview's
# The main checkout keeps such a branch to itself, so another directory that had it was a clone.
_TRUNKS = ("main", "master")


class Strays:
    def __init__(self, root: Path, project: Project) -> None:
        self._root = root
        self._project = project
        self._grok_worktrees = os.path.realpath(root.parent / _WORKTREES)

    def may_be_in(self, cwd: str) -> bool:
        """Whether a directory outside the project's checkouts could be, or have been, one."""
        if not self._project.checkouts or not os.path.isabs(cwd):
            return False
        if f"/{_WORKTREES}/" in cwd or is_within(cwd, self._grok_worktrees):
            return True
        return not os.path.isdir(cwd)

    def belongs(self, summary: Json) -> bool:
        """Whether the session with this summary is the project's."""
        waiting = [summary]
        followed = set()
        while waiting:
            summary = waiting.pop()
            source = encodable(as_str(summary.get("source_workspace_dir")))
            if not source:
                if self._ran_in_removed_worktree(summary):
                    return True
            elif self._project.contains(source):
                return True
            elif source not in followed and self.may_be_in(source):  # a worktree of a worktree
                followed.add(source)
                waiting += self._summaries_in(source)
        return False

    def _summaries_in(self, cwd: str) -> list[Json]:
        group = self._root / group_name(cwd)
        return [read_object(path) or {} for path in group.glob(f"*/{SUMMARY}")]

    def _ran_in_removed_worktree(self, summary: Json) -> bool:
        """git forgets a worktree that it removes, but that had the same remotes and branches."""
        checkout = as_str(summary.get("git_root_dir"))
        branch = as_str(summary.get("head_branch"))
        if not checkout or branch in _TRUNKS or os.path.exists(os.path.join(checkout, ".git")):
            return False
        remotes = [as_str(url) for url in as_list(summary.get("git_remotes"))]
        if remotes:
            return all(self._project.has_remote(url) for url in remotes)
        return self._project.branch_was_at(branch, as_str(summary.get("head_commit")))

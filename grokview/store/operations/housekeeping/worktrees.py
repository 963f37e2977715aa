"""Removes the worktree that grokview made for a deleted fork, if nothing would be lost with it."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from grokview.store.disk.paths import is_within
from grokview.store.disk.places import Places
from grokview.store.files.git import GitError, Repository, run_git
from grokview.store.model.errors import RefusedError
from grokview.store.model.trash import LeftWorktree, Trashed
from grokview.store.operations.housekeeping.trash_folder import TrashFolder
from grokview.store.sources.grok.listing import GrokListing

_OWN_BRANCHES = "refs/heads/grokview/"
# Ignored files that a tool makes again. Any other may be the only copy, as `.env` often is.
_DISPOSABLE = (
    "__pycache__",
    "*.pyc",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    "node_modules",
    ".DS_Store",
)
_UNDER_WAY = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "BISECT_LOG")


def left_worktrees(places: Places, deleted: Iterable[Trashed]) -> list[LeftWorktree]:
    deleted = list(deleted)
    trees = {_tree_around(places, each.cwd) for each in deleted}
    return [LeftWorktree(tree, _obstacle(places, tree, deleted)) for tree in sorted(trees) if tree]


def remove_worktree(places: Places, tree: str, deleted: Iterable[Trashed]) -> None:
    """Its branch goes too, which has been shown to hold nothing of its own."""
    if _tree_around(places, tree) != tree:
        raise RefusedError(f"{tree} is not a worktree that grokview made.")
    if obstacle := _obstacle(places, tree, list(deleted)):
        raise RefusedError(f"The worktree {tree} stays: {obstacle}.")
    common = os.path.join(tree, _text(tree, "rev-parse", "--git-common-dir"))
    common = os.path.realpath(common)
    tip = _tip(tree)
    run_git(common, "worktree", "remove", tree)
    checked_out = _text(common, "worktree", "list", "--porcelain").splitlines()
    if tip and f"branch {_branch(tree)}" not in checked_out:
        run_git(common, "update-ref", "-d", _branch(tree), tip)


def _tree_around(places: Places, cwd: str) -> str:
    """Return the worktree of ours that a directory is in; "" if there is none."""
    folder = os.path.realpath(places.worktrees)
    real = _real(cwd)
    if real == folder or not is_within(real, folder):
        return ""
    tree = Path(folder, Path(real).relative_to(folder).parts[0])
    return str(tree) if (tree / ".git").is_file() else ""


def _real(cwd: str) -> str:
    return os.path.realpath(cwd) if os.path.isabs(cwd) and "\0" not in cwd else ""


def _obstacle(places: Places, tree: str, deleted: list[Trashed]) -> str:
    try:
        return _resident(places, tree, deleted) or _uncommitted(tree) or _unmerged(tree)
    except GitError as error:
        return f"it cannot be checked ({error})"


def _resident(places: Places, tree: str, deleted: list[Trashed]) -> str:
    listing = GrokListing(places.sessions)
    for session in listing.load():
        if is_within(_real(session.cwd), tree):
            return f"the session {session.title} ({session.id}) lives there"
    if listing.warnings:
        return "some sessions cannot be read, and may live there"
    keys = {each.key for each in deleted}
    for item in TrashFolder(places).items():
        is_another = item.about.was_chosen and item.folder.name not in keys
        if is_another and is_within(_real(item.about.cwd), tree):
            return f"{item.about.title}, which is in the trash, lives there too"
    return ""


def _uncommitted(tree: str) -> str:
    options = ("--porcelain", "-z", "--untracked-files=normal", "--ignore-submodules=none")
    if changed := _text(tree, "status", *options):
        first, _, _ = changed.partition("\0")
        return f"it holds uncommitted work, such as {first[3:]}"
    repository = Repository(tree)
    for path in sorted(repository.ignored_now()):
        name = os.path.relpath(path, tree)
        is_cache = os.path.exists(f"{path}/CACHEDIR.TAG")
        if not is_cache and not _is_disposable(name):
            return f"it holds {name}, which git ignores and so has no copy of"
    for line in _text(tree, "ls-files", "-v", "-z").split("\0"):
        tag, _, name = line.partition(" ")
        if (tag.islower() or tag == "S") and os.path.lexists(f"{tree}/{name}"):
            return f"git has been told not to look for changes in {name}"
    if repository.inner:
        return "it holds a submodule"
    if any(os.path.exists(repository.own_file(name)) for name in _UNDER_WAY):
        return "a merge, a rebase or a bisection is under way there"
    if os.path.exists(repository.own_file("locked")):
        return "git has it locked"
    return ""


def _is_disposable(name: str) -> bool:
    return any(fnmatchcase(part, pattern) for part in name.split("/") for pattern in _DISPOSABLE)


def _unmerged(tree: str) -> str:
    """Work is merged if a branch has it that is neither this worktree's nor another of ours."""
    current = _text(tree, "symbolic-ref", "--quiet", "HEAD", allowed=1)
    for commit in filter(None, ("HEAD", _tip(tree))):
        listed = _text(tree, "for-each-ref", "--format=%(refname)", "--contains", commit)
        branches = [name for name in listed.splitlines() if name.startswith("refs/heads/")]
        if all(name == current or name.startswith(_OWN_BRANCHES) for name in branches):
            return "it holds commits that are not merged into another branch"
    return ""


def _branch(tree: str) -> str:
    """The folder and the branch both end with the last digits of the fork's id."""
    _, _, ending = tree.rpartition("-")
    return _OWN_BRANCHES + ending


def _tip(tree: str) -> str:
    return _text(tree, "rev-parse", "--quiet", "--verify", _branch(tree), allowed=1)


def _text(directory: str, *arguments: str, allowed: int = 0) -> str:
    return os.fsdecode(run_git(directory, *arguments, allowed=allowed)).removesuffix("\n")

"""Two facts read from git's own files. Starting git would cost as much as a small checkpoint."""

import os

_HEX_DIGITS = frozenset("0123456789abcdef")


def main_checkout(root: str) -> str:
    """Return the checkout that a worktree belongs to. Any other directory is its own."""
    own = _git_directory(root)
    common = _common_directory(own)
    if common == own:
        return root
    return os.path.realpath(common).removesuffix("/.git")


def head_commit(root: str) -> str | None:
    """Return None outside git, before the first commit, and where refs are kept in a reftable."""
    own = _git_directory(root)
    head = _read(os.path.join(own, "HEAD"))
    if head.startswith("ref: "):
        head = _look_up(_common_directory(own), head.removeprefix("ref: "))
    return head if head and _HEX_DIGITS.issuperset(head) else None


def _git_directory(root: str) -> str:
    usual = os.path.join(root, ".git")
    pointer = _read(usual)
    if pointer.startswith("gitdir: "):
        return os.path.join(root, pointer.removeprefix("gitdir: "))
    return usual


def _common_directory(git_directory: str) -> str:
    pointer = _read(os.path.join(git_directory, "commondir"))
    return os.path.join(git_directory, pointer) if pointer else git_directory


def _look_up(common: str, ref: str) -> str:
    if loose := _read(os.path.join(common, ref)):
        return loose
    packed = _read(os.path.join(common, "packed-refs")) + "\n"
    before, found, _ = packed.partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).strip().replace("\0", "")
    except OSError:
        return ""

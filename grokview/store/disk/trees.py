"""Whole directories: an exact and durable copy, the proof that it is one, and removal."""

import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.errors import StoreError

_BLOCK_BYTES = 1 << 20


def copy_tree(source: Path, target: Path, on_copied: Callable[[int], None]) -> None:
    """Copy with modes and times. `on_copied` is told of each block's size, and may raise."""
    mode = source.lstat().st_mode
    if stat.S_ISLNK(mode):
        target.symlink_to(os.readlink(source))
    elif stat.S_ISDIR(mode):
        target.mkdir(writing.PRIVATE_DIRECTORY)
        for child in source.iterdir():
            copy_tree(child, target / child.name, on_copied)
        writing.sync_directory(target)
    elif stat.S_ISREG(mode):
        copy_file(source, target, on_copied)
    else:
        raise StoreError(f"{source} is a pipe, a socket or a device. Remove it, then try again.")
    shutil.copystat(source, target, follow_symlinks=False)


def copy_file(source: Path, target: Path, on_copied: Callable[[int], None]) -> None:
    with open(source, "rb") as file:

        def next_block() -> bytes:
            block = file.read(_BLOCK_BYTES)
            on_copied(len(block))
            return block

        writing.write_new(target, iter(next_block, b""))


def is_same_tree(one: Path, other: Path) -> bool:
    """Whether both have the same names, kinds of file and contents."""
    mode = one.lstat().st_mode
    if stat.S_IFMT(mode) != stat.S_IFMT(other.lstat().st_mode):
        return False
    if stat.S_ISLNK(mode):
        return os.readlink(one) == os.readlink(other)
    if not stat.S_ISDIR(mode):
        return _is_same_file(one, other)
    names = sorted(os.listdir(one))
    if names != sorted(os.listdir(other)):
        return False
    return all(is_same_tree(one / name, other / name) for name in names)


def _is_same_file(one: Path, other: Path) -> bool:
    # Not filecmp, which remembers its answers.
    with open(one, "rb") as first, open(other, "rb") as second:
        while block := first.read(_BLOCK_BYTES):
            if block != second.read(_BLOCK_BYTES):
                return False
        return not second.read(1)


def remove_tree(path: Path) -> None:
    """Remove whatever is there, read-only directories too. A link is not followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    if not os.access(path, os.R_OK | os.W_OK | os.X_OK):
        path.chmod(writing.PRIVATE_DIRECTORY)
    for child in path.iterdir():
        remove_tree(child)
    path.rmdir()

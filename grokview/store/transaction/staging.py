"""Writing a file's new content beside it, and then putting that in its place by one rename."""

import os
import shutil
from pathlib import Path

from grokview.store.disk import posix, writing
from grokview.store.disk.states import FileState
from grokview.store.transaction.manifest import Manifest, digest


def staged_path(manifest: Manifest, path: Path) -> Path:
    tag = digest(os.fsencode(f"{manifest.created_at}{path}"))
    return path.with_name(f".grokview-{str(tag)[:12]}.tmp")


def stage(manifest: Manifest, path: Path, state: FileState) -> None:
    staged = staged_path(manifest, path)
    if state.data is None:
        return
    if state.is_link:
        os.symlink(state.data, staged)
        return
    replaces_file = path.exists() and not path.is_symlink()
    has_mode = replaces_file or state.mode is not None
    writing.write_new(staged, state.data, writing.PRIVATE_FILE if has_mode else 0o666)
    if replaces_file:
        posix.copy_owner(path, staged)
        shutil.copystat(path, staged)
        os.utime(staged)  # so that build tools and editors notice
    if state.mode is not None:
        os.chmod(staged, state.mode)


def publish(manifest: Manifest, path: Path, state: FileState) -> int | None:
    """Put the staged state in place. Return its inode, or None if the file was deleted."""
    if not state.exists:
        os.unlink(path)
        return None
    staged = staged_path(manifest, path)
    inode = staged.lstat().st_ino
    os.replace(staged, path)
    return inode


def make_directory(path: str, mode: int | None) -> None:
    """Make a directory, unless it is there or a link now lies on the way to it."""
    if not os.path.isdir(path) and os.path.realpath(path) == path:
        os.mkdir(path)
        if mode is not None:
            os.chmod(path, mode)

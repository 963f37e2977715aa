"""Writing a file's new content beside it, and then putting that in its place by one rename."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from grokview.store.disk import posix, writing
from grokview.store.disk.paths import is_real_directory
from grokview.store.disk.states import FileState
from grokview.store.transaction.manifest import Manifest, digest


def staged_name(manifest: Manifest, path: Path) -> str:
    tag = digest(os.fsencode(f"{manifest.created_at}{path}"))
    return f".grokview-{str(tag)[:12]}.tmp"


def stage(
    manifest: Manifest, path: Path, state: FileState, blocks: Iterable[bytes] | None = None
) -> Path | None:
    """Return where the state was put: higher up, if a file still has its directory's place.

    `blocks`, if given, are the content of the file.
    """
    if state.data is None:
        return None
    directory = next(parent for parent in path.parents if is_real_directory(parent))
    staged = directory / staged_name(manifest, path)
    if state.is_link:
        os.symlink(state.data, staged)
        return staged
    replaces_file = directory == path.parent and path.is_file() and not path.is_symlink()
    has_mode = replaces_file or state.mode is not None
    writing.write_new(staged, blocks or state.data, writing.PRIVATE_FILE if has_mode else 0o666)
    if replaces_file:
        posix.copy_owner(path, staged)
        shutil.copystat(path, staged)
        os.utime(staged)  # so that build tools and editors notice
    if state.mode is not None:
        os.chmod(staged, state.mode)
    return staged


def publish(path: Path, staged: Path | None) -> int | None:
    """Put the staged state in place. Return its inode, or None if the file was deleted."""
    if staged is None:
        os.unlink(path)
        return None
    inode = staged.lstat().st_ino
    os.replace(staged, path)
    return inode

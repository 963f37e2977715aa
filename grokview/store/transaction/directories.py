"""What a transaction does to the directories around its files."""

import contextlib
import errno
import os
import stat
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grokview.store.disk.paths import is_real_directory
from grokview.store.transaction.manifest import Manifest

_OPEN = stat.S_IRWXU  # added to a read-only directory's mode while its files are written


@dataclass(frozen=True)
class Directories:
    """Unless this says otherwise, they are made as they are needed, and go once left empty."""

    modes: Mapping[str, int] = field(default_factory=dict)  # for those that have to be made
    removable: Collection[str] | None = None  # once they are empty; None allows any
    kept: Collection[str] = ()  # they stay, even if they are left empty
    wanted: Collection[str] = ()  # they are made, even if no file goes into them
    unwanted: Collection[str] = ()  # they go if they are empty, even if no file leaves them
    new_modes: Mapping[str, int] = field(default_factory=dict)  # for those that are there

    @classmethod
    def undoing(cls, manifest: Manifest) -> "Directories":
        changed = manifest.directory_modes.items()
        return cls(
            modes=manifest.removed_directories,
            removable=set(manifest.made_directories),
            wanted=manifest.removed_directories,
            unwanted=manifest.made_directories,
            new_modes={path: old for path, (old, new) in changed if mode_of(path) == new},
        )


def mode_of(directory: str | Path) -> int | None:
    return stat.S_IMODE(os.stat(directory).st_mode) if is_real_directory(directory) else None


def plan_directories(
    manifest: Manifest, written: set[Path], deleted: set[Path], directories: Directories
) -> None:
    """Note the workspace's directories that have to be made, removed, or given another mode."""
    needed = {parent for folder in _parents(written) for parent in (folder, *folder.parents)}
    for wanted in map(Path, directories.wanted):
        way = [wanted, *wanted.parents]
        if written.isdisjoint(way) and _can_be_directories(way, deleted):
            needed.update(way)
    manifest.made_directories = sorted(str(path) for path in needed if not is_real_directory(path))

    root = Path(manifest.workspace)
    around = {parent for folder in _parents(deleted) for parent in (folder, *folder.parents)}
    emptied = {path for path in around if root in path.parents and _may_go(path, directories)}
    in_the_way = {
        Path(top) for path in written if is_real_directory(path) for top, _, _ in os.walk(path)
    }
    gone = set(deleted)
    candidates = (emptied | in_the_way | set(map(Path, directories.unwanted))) - needed
    for directory in sorted(candidates, reverse=True):  # the deepest first
        mode = mode_of(directory)
        if mode is not None and gone.issuperset(directory.iterdir()):
            gone.add(directory)
            manifest.removed_directories[str(directory)] = mode

    for path, new_mode in directories.new_modes.items():
        old_mode = mode_of(path)
        if old_mode is not None and path not in manifest.removed_directories:
            manifest.directory_modes[path] = (old_mode, new_mode)


def _parents(paths: set[Path]) -> set[Path]:
    return {path.parent for path in paths}


def _may_go(directory: Path, directories: Directories) -> bool:
    is_removable = directories.removable is None or str(directory) in directories.removable
    return is_removable and str(directory) not in directories.kept


def _can_be_directories(way: list[Path], deleted: set[Path]) -> bool:
    """Whether nothing stays in the way of a path, which is given with all its parents."""
    for path in reversed(way):
        if not is_real_directory(path):
            return path in deleted or not os.path.lexists(path)
    return True


def make_directory(path: str, mode: int | None) -> None:
    """Make a directory, unless something is there, or a file or a link lies on the way to it.

    It is left open, until `change_mode`.
    """
    if is_real_directory(os.path.dirname(path)) and not os.path.lexists(path):
        os.mkdir(path)
        if mode is not None:
            os.chmod(path, mode | _OPEN)


def remove_directory(path: str) -> None:
    """Remove a directory if it is empty."""
    if is_real_directory(path):
        with contextlib.suppress(OSError):
            os.rmdir(path)


def change_mode(path: str, old: int, new: int) -> None:
    """Change a directory's mode if it is still `old`, or that opened."""
    mode = mode_of(path)
    if mode != new and mode in (old, old | _OPEN):
        os.chmod(path, new)


def open_directories(manifest: Manifest) -> None:
    """Make those writable that the transaction makes, removes, or gives another mode."""
    known = list(manifest.removed_directories.items())
    known += [(path, mode) for path, modes in manifest.directory_modes.items() for mode in modes]
    known += [(path, mode_of(path) or 0) for path in manifest.made_directories]
    for path, mode in sorted(known):
        change_mode(path, mode, mode | _OPEN)


def require_writable(directories: set[Path]) -> None:
    for directory in sorted(directories):
        if is_real_directory(directory) and not os.access(directory, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(directory))

"""Where checkpoints are kept: one database for each repository, shared by its worktrees."""

import contextlib
import os
from zlib import crc32

from grokview.store.checkpoints.git_files import main_checkout

DATABASE = ".v1.sqlite"
DAMAGED = ".damaged"  # after the name of a database that was set aside
PROBLEM = ".v1.problem"

_SPARE_DISK = 256 * 2**20  # bytes; the user's own work needs them more

StrPath = str | os.PathLike[str]


def store_folder(home: StrPath) -> str:
    """Return the one place that all of grok's sandboxes let a hook write to."""
    return os.path.join(home, "sessions", ".grokview")


def make_store_folder(home: StrPath) -> None:
    folder = store_folder(home)
    if not os.path.isdir(folder):
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)


def database_file(home: StrPath, root: str) -> str:
    return os.path.join(store_folder(home), _short_name(main_checkout(root)) + DATABASE)


def problem_file(home: StrPath, root: str) -> str:
    return os.path.join(store_folder(home), _short_name(root) + PROBLEM)


def _short_name(path: str) -> str:
    return f"{crc32(os.fsencode(path)):08x}"  # two repositories can safely share a database


def stored_files(home: StrPath, suffix: str = "") -> list[str]:
    folder = store_folder(home)
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [os.path.join(folder, name) for name in names if name.endswith(suffix)]


def size_of(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except FileNotFoundError:
        return 0


def total_bytes(home: StrPath) -> int:
    return sum(map(size_of, stored_files(home)))


def is_nearly_full(folder: str) -> bool:
    disk = os.statvfs(folder)
    spare = min(_SPARE_DISK, disk.f_blocks * disk.f_frsize // 10)
    return disk.f_bavail * disk.f_frsize < spare


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def is_git_name(name: bytes) -> bool:
    return name.lower() == b".git"  # macOS takes any case for it

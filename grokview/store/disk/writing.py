"""Durable, private writes, under the locks that grok honours."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from grokview.store.disk.errors import RefusedError
from grokview.store.disk.posix import read_at, start_syncing, sync, try_lock, wait_for_lock

PRIVATE_FILE = 0o600
PRIVATE_DIRECTORY = 0o700
LOCK_PATIENCE = 10.0  # seconds
_WRITE_BEHIND = 1 << 22


def make_private_directory(path: Path) -> None:
    """Create a directory and its missing parents, each closed to other users."""
    if not path.is_dir():
        make_private_directory(path.parent)
        path.mkdir(PRIVATE_DIRECTORY, exist_ok=True)


def sync_directory(path: Path) -> None:
    with opened(path, os.O_RDONLY) as descriptor:
        sync(descriptor)


@contextlib.contextmanager
def opened(path: Path | str, flags: int, mode: int = PRIVATE_FILE) -> Iterator[int]:
    descriptor = os.open(path, flags, mode)
    try:
        yield descriptor
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        os.close(descriptor)


def write_all(descriptor: int, data: bytes | bytearray) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def write_new(
    path: Path, data: bytes | Iterable[bytes | bytearray], mode: int = PRIVATE_FILE
) -> None:
    """Create and sync a file. It never follows a link or replaces anything."""
    with opened(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode) as descriptor:
        blocks = [data] if isinstance(data, bytes) else data
        written = 0
        flushing = 0
        for block in blocks:
            write_all(descriptor, block)
            written += len(block)
            if written - flushing > _WRITE_BEHIND:
                start_syncing(descriptor, flushing, written - flushing)
                flushing = written
        sync(descriptor)


def replace(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace a file whole: a reader sees the old content or the new."""
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        write_new(temporary, data)
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise
    sync_directory(path.parent)


def append(path: Path, lines: bytes) -> None:
    """Append whole lines, first ending one that a crash left torn. The caller holds the lock."""
    with opened(path, os.O_RDWR | os.O_CREAT | os.O_APPEND) as descriptor:
        size = os.fstat(descriptor).st_size
        if size and read_at(descriptor, size - 1, 1) != b"\n":
            lines = b"\n" + lines
        try:
            write_all(descriptor, lines)
            sync(descriptor)
        except OSError:
            os.ftruncate(descriptor, size)
            raise
    if not size:
        sync_directory(path.parent)


@contextlib.contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Show that a file or a directory is still being worked on. A kill ends the claim."""
    with opened(path, os.O_RDONLY) as descriptor:
        wait_for_lock(descriptor)
        yield


@contextlib.contextmanager
def claimed_file(path: Path, data: bytes) -> Iterator[None]:
    """Create a file durably, and claim it."""
    with opened(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as descriptor:
        wait_for_lock(descriptor)
        write_all(descriptor, data)
        sync(descriptor)
        yield


def is_claimed(path: Path) -> bool:
    """Whether a living process has a claim on a path. One that cannot be opened counts as such."""
    try:
        with opened(path, os.O_RDONLY) as descriptor:
            return not try_lock(descriptor, shared=True)
    except OSError:
        return True


@contextlib.contextmanager
def locked(path: Path, patience: float | None = None) -> Iterator[None]:
    """Hold the lock that guards `path`: an exclusive flock on `<path>.lock`."""
    deadline = time.monotonic() + (LOCK_PATIENCE if patience is None else patience)
    with opened(path.with_name(f"{path.name}.lock"), os.O_RDWR | os.O_CREAT) as descriptor:
        while not try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise RefusedError(
                    f"Another program is writing {path}. Try again when it has finished."
                )
            time.sleep(0.01)
        yield

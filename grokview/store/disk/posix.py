"""Every call that only POSIX systems have. grokview runs on no other."""

from __future__ import annotations

import contextlib
import os
import sys

from grokview.store.disk.errors import StoreError

TYPE_CHECKING = False  # the hook imports this module, and these would slow it
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from pathlib import Path
    from typing import NoReturn

# From Linux's statx(2).
_AT_CWD = -100
_NO_FOLLOW = 0x100
_WANT_BIRTH = 0x800
_BIRTH_OFFSET = 80
_STATX_SIZE = 256

_WIDE_PIPE = 1 << 20  # bytes


def require_posix() -> None:
    if os.name != "posix" or sys.platform == "win32":
        raise StoreError(
            "grokview does not run on Windows itself. Install and run it under WSL "
            "(`wsl --install`), and point --home at grok's folder."
        )


def try_lock(descriptor: int, shared: bool = False) -> bool:
    """Take the lock on an open file, unless somebody has it. Closing the file lets it go."""
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def wait_for_lock(descriptor: int) -> None:
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_EX)


def sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # Plain fsync stops at the drive's cache there. Some file systems lack the full one.
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def start_syncing(descriptor: int, offset: int, length: int) -> None:
    """Start the disk on what has been written so far, so that `sync` has less to wait for."""
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, offset, length, os.POSIX_FADV_DONTNEED)


def read_at(descriptor: int, offset: int, length: int) -> bytes:
    return os.pread(descriptor, length, offset)


def stat_in(directory: int, name: str) -> os.stat_result:
    """Return the status of a path from an open directory, which is quicker than from the root."""
    return os.stat(name, dir_fd=directory)


def lstat_in(directory: int, name: bytes) -> os.stat_result:
    """The same, of a link itself."""
    return os.lstat(name, dir_fd=directory)


def birth_time(path: str) -> float | None:
    """Return when a file was made, where the system keeps that. Writing to it changes nothing."""
    if sys.platform == "darwin":
        return os.lstat(path).st_birthtime
    import ctypes
    import struct

    statx = getattr(ctypes.CDLL(None), "statx", None)  # Python has no call of its own for it
    answer = ctypes.create_string_buffer(_STATX_SIZE)
    if statx is None or statx(_AT_CWD, os.fsencode(path), _NO_FOLLOW, _WANT_BIRTH, answer):
        return None
    (answered,) = struct.unpack_from("I", answer)
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BIRTH_OFFSET)
    return seconds + nanoseconds / 1e9 if answered & _WANT_BIRTH and seconds else None


def copy_owner(source: Path, target: Path) -> None:
    status = source.stat()
    with contextlib.suppress(OSError):  # only root may give a file away
        os.chown(target, status.st_uid, status.st_gid)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lower_priority() -> None:
    os.nice(5)


def interrupt_on_hangup() -> None:
    """Make a closed terminal and a `kill` raise as Ctrl-C does, so that clean-ups still run."""
    import signal

    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def on_ending_signals(handle: Callable[[int], None]) -> Iterator[None]:
    """Give a hangup, an interrupt or a `kill` to `handle`. A second `kill` acts as before."""
    import signal

    def handle_signal(number: int, _frame: object) -> None:
        signal.signal(signal.SIGTERM, before[signal.SIGTERM])
        handle(number)

    numbers = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
    before = {number: signal.getsignal(number) for number in numbers}
    for number in numbers:
        signal.signal(number, handle_signal)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def become(program: str, argv: list[str], cwd: str, environment: dict[str, str]) -> NoReturn:
    """Replace this process by another program."""
    os.chdir(cwd)
    os.execve(program, argv, environment)


def can_fork() -> bool:
    """Whether a copy of this process would be safe, and would have a core of its own.

    A fork copies only the calling thread, and macOS's own libraries do not survive one.
    """
    import threading

    return sys.platform == "linux" and usable_cores() > 1 and threading.active_count() == 1


def fork(work: Callable[[], None]) -> int | None:
    """Do some work in a copy of this process. Return its id, or None if there is no room for it."""
    import gc

    try:
        child_id = os.fork()
    except OSError:
        return None
    if child_id:
        return child_id
    try:
        gc.freeze()  # what its parent has left is not for it to clean up
        work()
    finally:
        os._exit(0)


def end_child(child_id: int) -> None:
    import signal

    # A program that ignores SIGCHLD has no child left once that has ended.
    with contextlib.suppress(ChildProcessError, ProcessLookupError):
        ended_id, _status = os.waitpid(child_id, os.WNOHANG)
        if not ended_id:
            os.kill(child_id, signal.SIGKILL)
            os.waitpid(child_id, 0)


def wide_pipe() -> tuple[int, int]:
    """Return the reading and the writing end of a pipe that holds as much as it may."""
    import fcntl

    reading, writing = os.pipe()
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # the user has used up the room for pipes
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _WIDE_PIPE)
    return reading, writing


def is_open_for_writing(descriptor: int) -> bool:
    import fcntl

    try:
        return fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
    except (OSError, ValueError):  # it has been closed
        return False

"""The processes that we may look at, and their open files. Without /proc, psutil is asked."""

import os
import stat
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from grokview.store.disk.posix import is_open_for_writing

_HAS_PROC = os.path.isdir("/proc/self/fd")
_YOUNG_SECONDS = 3  # a new process may yet become another program
_SWEEP_SECONDS = 0.0003
_TRUSTED_SECONDS = 2  # a number may be closed and used again, so the same numbers prove nothing


def process_ids() -> list[int]:
    if _HAS_PROC:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    import psutil

    return list(psutil.pids())


def files_being_written(pid: int, is_wanted: Callable[[str], bool]) -> list[str]:
    """Return the wanted paths that a process has open for writing; none if we may not look.

    One that is only being read does not count: we read the same files ourselves.
    """
    if not _HAS_PROC:
        return _being_written_without_proc(pid, is_wanted)
    try:
        descriptors = os.listdir(f"/proc/{pid}/fd")
    except OSError:
        return []
    paths = []
    for descriptor in descriptors:
        link = f"/proc/{pid}/fd/{descriptor}"
        path = _link(link)
        # The link is read again, since the descriptor may have been closed and reused meanwhile.
        if is_wanted(path) and _allows_writing(link) and _link(link) == path:
            paths.append(path)
    return paths


def _allows_writing(link: str) -> bool:
    """Whether a link in /proc, whose mode is that of its descriptor, lets it be written."""
    try:
        return bool(os.lstat(link).st_mode & stat.S_IWUSR)
    except OSError:
        return False


def _being_written_without_proc(pid: int, is_wanted: Callable[[str], bool]) -> list[str]:
    """Only of our own descriptors can the mode be told here. Another process's all count."""
    import psutil

    try:
        files = [file for file in psutil.Process(pid).open_files() if is_wanted(file.path)]
    except (psutil.Error, OSError):
        return []
    return [file.path for file in files if pid != os.getpid() or is_open_for_writing(file.fd)]


def _descriptors(pid: int) -> object:
    """Return something that most often changes when a process opens or closes a file."""
    if _HAS_PROC:
        try:
            return os.listdir(f"/proc/{pid}/fd")
        except OSError:
            return None
    import psutil

    try:
        return psutil.Process(pid).num_fds()
    except (psutil.Error, OSError):
        return None


def _program(pid: int) -> str:
    if _HAS_PROC:
        return _link(f"/proc/{pid}/exe")
    import psutil

    try:
        return str(psutil.Process(pid).exe())
    except (psutil.Error, OSError):
        return ""


def _link(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return ""


def is_alive(pid: int) -> bool:
    import psutil

    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.AccessDenied:
        return True
    except (psutil.Error, OverflowError):
        return False


def start_time(pid: int) -> float:
    """Return when a process began, up to a second too early; 0 if that cannot be told."""
    import psutil

    try:
        return float(psutil.Process(pid).create_time())
    except (psutil.Error, OSError, OverflowError):
        return 0.0


class _Scan(NamedTuple):
    time: float
    descriptors: object
    paths: list[str]


class OpenFileWatcher:
    """Finds who has certain files open, cheaply enough to be asked several times a second.

    The first look is at every process. Later ones are at the likely processes, and at a few of
    the others in turn, so that an unlikely one is found too, only later.
    """

    def __init__(self, is_wanted: Callable[[str], bool], program_word: str) -> None:
        """A process is likely if the path of its program has `program_word`."""
        self._is_wanted = is_wanted
        self._program_word = program_word
        self._first_seen: dict[int, float] = {}  # by process id
        self._likely: set[int] = set()
        self._scans: dict[int, _Scan] = {}  # the last of each likely process
        self._unswept: deque[int] = deque()

    def look(self) -> dict[int, list[str]]:
        """Return the wanted paths that each process has open, by its id."""
        now = time.monotonic()
        is_first = not self._first_seen
        alive = process_ids()
        seen = now - _YOUNG_SECONDS if is_first else now
        self._first_seen = {pid: self._first_seen.get(pid, seen) for pid in alive}
        self._likely.intersection_update(alive)
        young = [pid for pid in alive if now - self._first_seen[pid] < _YOUNG_SECONDS]
        self._scans = {pid: self._scan(pid, now) for pid in self._likely}
        held = {pid: scan.paths for pid, scan in self._scans.items()}
        unexamined = alive if is_first else young
        for pid in unexamined:
            self._examine(pid, held)
        self._sweep(held)
        return {pid: paths for pid, paths in held.items() if paths}

    def _scan(self, pid: int, now: float) -> _Scan:
        """Most polls find a holder as it was, and need not read where each descriptor leads."""
        descriptors = _descriptors(pid)
        last = self._scans.get(pid)
        is_same = last is not None and last.descriptors == descriptors
        if last and last.paths and is_same and now - last.time < _TRUSTED_SECONDS:
            return last
        return _Scan(now, descriptors, self._wanted(pid))

    def _sweep(self, held: dict[int, list[str]]) -> None:
        if not self._unswept:
            self._unswept.extend(self._first_seen)
        deadline = time.perf_counter() + _SWEEP_SECONDS
        while self._unswept and time.perf_counter() < deadline:
            self._examine(self._unswept.popleft(), held)

    def _examine(self, pid: int, held: dict[int, list[str]]) -> None:
        if pid in held:
            return
        held[pid] = self._wanted(pid)
        if held[pid] or self._program_word in _program(pid):
            self._likely.add(pid)

    def _wanted(self, pid: int) -> list[str]:
        return files_being_written(pid, self._is_wanted)

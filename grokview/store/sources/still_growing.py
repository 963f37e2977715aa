"""Keeps the scans of the last few running sessions, so that counting reads only what is new."""

from typing import Generic, TypeVar

_MOST_KEPT = 8

_Scan = TypeVar("_Scan")


class StillGrowing(Generic[_Scan]):
    def __init__(self) -> None:
        self._scans: dict[str, _Scan] = {}  # by session path, the latest used last

    def take(self, path: str) -> _Scan | None:
        """Return a session's scan, and forget it, so that no two callers share one."""
        return self._scans.pop(path, None)

    def keep(self, path: str, scan: _Scan) -> None:
        self._scans[path] = scan
        if len(self._scans) > _MOST_KEPT:
            oldest = next(iter(self._scans))
            del self._scans[oldest]

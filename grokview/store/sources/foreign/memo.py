"""What has been read of each file, for as long as the file is the same."""

from collections.abc import Callable
from typing import Generic, TypeVar

from grokview.store.disk.stamps import Stamp, stamp

_T = TypeVar("_T")


class Memo(Generic[_T]):
    def __init__(self, read: Callable[[str], _T]) -> None:
        self._read = read
        self._known: dict[str, tuple[Stamp | None, _T]] = {}

    def of(self, path: str) -> _T:
        now = stamp(path)
        known = self._known.get(path)
        if known is None or known[0] != now:
            known = (now, self._read(path))
            self._known[path] = known
        return known[1]

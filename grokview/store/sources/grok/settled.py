"""The edits that a rewind has dealt with, though a log still shows them.

Without this list a later rewind would take them for edits without a snapshot.
"""

from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.values import Json, as_int, as_list, encode_line, read_object
from grokview.store.errors import StoreError

SETTLED = "grokview_settled.json"
_VERSION = 1


class Settled(NamedTuple):
    edits: frozenset[str] = frozenset()
    revived: frozenset[str] = frozenset()  # of abandoned turns, but put back by a partial undo

    @classmethod
    def of(cls, data: Json) -> "Settled":
        if (as_int(data.get("version")) or _VERSION) > _VERSION:
            raise StoreError(
                f"The session's {SETTLED} is from a newer grokview. Upgrade to use it."
            )
        return cls(*(frozenset(map(str, as_list(data.get(name)))) for name in cls._fields))

    def encode(self) -> bytes:
        lists = {"edits": sorted(self.edits), "revived": sorted(self.revived - self.edits)}
        return encode_line({"version": _VERSION, **lists})


def read_settled(directory: Path) -> Settled:
    return Settled.of(read_object(directory / SETTLED) or {})

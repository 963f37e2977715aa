"""The edits that a rewind has taken back, though a log still shows them.

Without this list a later rewind would take them for edits without a snapshot.
"""

from dataclasses import dataclass
from pathlib import Path

from grokview.store.disk.formats import encode_format, parse_fields, validated

TAKEN_BACK = "grokview_settled.json"
_VERSION = 1
_ADVICE = "Move it away, then try again: files that were rewound before may then be conflicts."


@dataclass(frozen=True)
class TakenBack:
    edits: frozenset[str] = frozenset()
    revived: frozenset[str] = frozenset()  # of abandoned turns, but put back by a partial undo

    def encode(self) -> bytes:
        revived = self.revived - self.edits
        return encode_format(_Stored(_VERSION, sorted(self.edits), sorted(revived)))


@dataclass(frozen=True)
class _Stored:
    version: int
    edits: list[str]
    revived: list[str]


def parse_taken_back(data: bytes | None, path: Path) -> TakenBack:
    if data is None:
        return TakenBack()
    stored = validated(_Stored, parse_fields(data, path, _VERSION, _ADVICE), path, _ADVICE)
    return TakenBack(frozenset(stored.edits), frozenset(stored.revived))


def read_taken_back(directory: Path) -> TakenBack:
    path = directory / TAKEN_BACK
    return parse_taken_back(path.read_bytes() if path.exists() else None, path)

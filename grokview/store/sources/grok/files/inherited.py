"""What a fork's parent knew about files, and the fork's own log cannot tell.

A cut fork's log holds no abandoned turn, yet the edits of such a turn may still be in the files.
"""

from dataclasses import dataclass, field
from pathlib import Path

from grokview.store.disk.formats import encode_format, read_format
from grokview.store.sources.grok.files.turns import LoggedTurn

INHERITED = "grokview_inherited.json"
_VERSION = 1
_ADVICE = "Move it away, then try again: the edits that it tells of will count as conflicts."


@dataclass
class Inherited:
    version: int = _VERSION
    former_cwds: list[str] = field(default_factory=list)
    turns: list[LoggedTurn] = field(default_factory=list)

    def encode(self) -> bytes:
        return encode_format(self)


def read_inherited(directory: Path) -> Inherited:
    path = directory / INHERITED
    return read_format(Inherited, path, _VERSION, _ADVICE) if path.exists() else Inherited()

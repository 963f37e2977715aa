"""What a fork's parent knew about files, and the fork's own log cannot tell.

A cut fork's log holds no abandoned turn, yet the edits of such a turn may still be in the files.
"""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from grokview.store.disk.values import as_int, read_object
from grokview.store.errors import StoreError
from grokview.store.sources.grok.files.turns import LoggedTurn

INHERITED = "grokview_inherited.json"
_VERSION = 1


@dataclass
class Inherited:
    version: int = _VERSION
    former_cwds: list[str] = field(default_factory=list)
    turns: list[LoggedTurn] = field(default_factory=list)

    def encode(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def read_inherited(directory: Path) -> Inherited:
    path = directory / INHERITED
    if not path.exists():
        return Inherited()
    data = read_object(path)
    if data and (as_int(data.get("version")) or _VERSION) > _VERSION:
        raise StoreError(f"{path} is from a newer grokview. Upgrade to use it.")
    try:
        return msgspec.convert(data, Inherited)
    except msgspec.ValidationError as error:
        raise StoreError(
            f"{path} is damaged ({error}). Move it away, then try again: the edits that it "
            "tells of will count as conflicts."
        ) from None

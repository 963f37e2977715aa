"""The edits that a rewind has dealt with, though a log still shows them.

Without this list a later rewind would take them for edits without a snapshot.
"""

from pathlib import Path

from grokview.store.disk.values import as_int, as_list, encode_line, read_object
from grokview.store.errors import StoreError

SETTLED = "grokview_settled.json"
_VERSION = 1


def read_settled(directory: Path) -> frozenset[str]:
    data = read_object(directory / SETTLED) or {}
    if (as_int(data.get("version")) or _VERSION) > _VERSION:
        raise StoreError(f"{directory / SETTLED} is from a newer grokview. Upgrade to use it.")
    return frozenset(name for name in as_list(data.get("edits")) if isinstance(name, str))


def encode_settled(edits: frozenset[str]) -> bytes:
    return encode_line({"version": _VERSION, "edits": sorted(edits)})

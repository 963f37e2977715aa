"""What grokview remembers between runs."""

import contextlib
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import as_str, encode_document, read_object

_VERSION = 1
_FILE = "settings.json"


def remembered_theme(state: Path) -> str:
    """This is read before the first paint, so it takes its one field without pydantic."""
    return as_str((read_object(state / _FILE) or {}).get("theme"))


def remember_theme(state: Path, theme: str) -> None:
    with contextlib.suppress(OSError):  # a read-only home only means that it is not remembered
        writing.make_private_directory(state)
        settings = {"version": _VERSION, **(read_object(state / _FILE) or {}), "theme": theme}
        writing.replace(state / _FILE, encode_document(settings))

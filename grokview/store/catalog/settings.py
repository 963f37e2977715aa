"""What grokview remembers between runs."""

import contextlib
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, as_str, encode_document, read_object

_VERSION = 1
_FILE = "settings.json"


def remembered_theme(state: Path) -> str:
    return as_str(_read(state).get("theme"))


def remember_theme(state: Path, theme: str) -> None:
    with contextlib.suppress(OSError):  # a read-only home only means that it is not remembered
        writing.make_private_directory(state)
        settings = {"version": _VERSION, **_read(state), "theme": theme}
        writing.replace(state / _FILE, encode_document(settings))


def _read(state: Path) -> Json:
    # This happens before the first paint, which is too soon to import pydantic.
    return read_object(state / _FILE) or {}

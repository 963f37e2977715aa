"""The record of one transaction, as the journal stores it."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from grokview.store.disk.formats import read_fields, validated
from grokview.store.disk.states import Content, FileState
from grokview.store.disk.values import Json, as_dict, as_str

VERSION = 2
_ADVICE = "Move its folder away, then try again."


def digest(content: Content) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


@dataclass(frozen=True, kw_only=True)
class SavedFile:
    path: str
    name: str  # as the user knows it
    in_workspace: bool
    old: str | None  # digests; the old content is saved under its own
    new: str | None
    new_size: int
    old_mode: int | None
    new_mode: int | None = None  # set if the write changes the mode of a file that exists
    old_is_link: bool = False
    new_is_link: bool = False

    def is_old(self, state: FileState) -> bool:
        has_mode = self.new_mode is None or state.mode == self.old_mode
        return has_mode and (digest(state.data), state.is_link) == (self.old, self.old_is_link)

    def is_new(self, state: FileState) -> bool:
        return (digest(state.data), state.is_link) == (self.new, self.new_is_link)


@dataclass(frozen=True, kw_only=True)
class LineChange:
    """A line, or a few in a row, that join or leave a file that is too large to save whole."""

    path: str
    action: Literal["append", "remove"]
    offset: int
    text: str
    ended_torn_line: bool  # a newline went in ahead of it

    @property
    def end(self) -> int:
        return self.offset + len(self.text.encode())


@dataclass(kw_only=True)
class Manifest:
    version: int = VERSION
    kind: str  # a noun, for messages
    workspace: str  # directories that are left empty are removed up to this one
    created_at: str
    facts: Json = field(default_factory=dict)  # the operation's own, which it declares and checks
    undoes: int | None = None  # the number of the entry that this one reverses
    line: LineChange | None = None
    # The commit fills in the rest.
    files: list[SavedFile] = field(default_factory=list)
    made_directories: list[str] = field(default_factory=list)
    removed_directories: dict[str, int] = field(default_factory=dict)  # with their modes
    directory_modes: dict[str, tuple[int, int]] = field(default_factory=dict)  # old and new


def read_manifest(path: Path) -> Manifest:
    fields = read_fields(path, VERSION, _ADVICE)
    if fields.get("version") == 1:
        fields = _from_version_1(fields)
    return validated(Manifest, fields, path, _ADVICE)


def _from_version_1(old: Json) -> Json:
    """That version had no links, kept its facts at the top, and knew only one file's line."""
    facts = {name: old.get(name) for name in ("before", "mode", "spoken_items")}
    line = None
    if marker := as_dict(old.get("marker")):
        line = {
            "path": f"{as_str(old.get('session'))}/updates.jsonl",
            "action": "remove" if old.get("kind") == "undo" else "append",
            "offset": marker.get("offset"),
            "text": marker.get("line"),
            "ended_torn_line": marker.get("ended_torn_line"),
        }
    return {**old, "version": VERSION, "facts": facts, "line": line}

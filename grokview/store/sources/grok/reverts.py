"""The record of a session's reverts, which grok knows nothing of.

A revert changes the files of every session in its directory. So each reads the others' records
too, and only a fork that goes elsewhere needs a copy.
"""

import base64
import contextlib
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from grokview.store.disk.formats import DamagedFormatError, encode_format, read_format
from grokview.store.disk.states import FileState
from grokview.store.model.errors import StoreError
from grokview.store.model.reverts import Revert
from grokview.store.model.workspace import Workspace
from grokview.store.sources.grok.bequest import bequests_at

REVERTS = "grokview_reverts.json"
_VERSION = 1
_ADVICE = "Move it away, then try again: files that were reverted may then be conflicts."
_QUICKEST = 1  # of zlib's levels


@dataclass(frozen=True)
class StoredState:
    data: str | None  # compressed, in base64
    mode: int | None
    is_link: bool

    @classmethod
    def of(cls, state: FileState) -> "StoredState":
        data = None
        if state.data is not None:
            data = base64.b64encode(zlib.compress(state.data, _QUICKEST)).decode()
        return cls(data, state.mode, state.is_link)

    def unpacked(self) -> FileState:
        data = None if self.data is None else zlib.decompress(base64.b64decode(self.data))
        return FileState(data, self.mode, self.is_link)


@dataclass(frozen=True, kw_only=True)
class StoredRevert:
    """One file's share in one revert. `Revert` explains the fields that it has too."""

    id: str  # the same for every file of the revert
    directory: str  # of the session that it was made in
    path: str
    prompts: list[str]  # the keys of the prompts whose changes it took out
    before: StoredState
    after: StoredState
    time: float
    edits: list[str]
    since: float
    hunk: str = ""
    overwrote_after: str | None = None
    move: tuple[str, float] | None = None
    undone_at: float | None = None


@dataclass(frozen=True)
class _Stored:
    version: int = _VERSION
    reverts: list[StoredRevert] = field(default_factory=list)


def read_reverts(directory: Path) -> list[StoredRevert]:
    """Return one session's own records, the oldest first."""
    path = directory / REVERTS
    return read_format(_Stored, path, _VERSION, _ADVICE).reverts if path.exists() else []


def encode_reverts(reverts: list[StoredRevert]) -> bytes | None:
    """Return None if there is nothing to keep a file for."""
    return encode_format(_Stored(_VERSION, reverts)) if reverts else None


def record_paths(directory: Path) -> list[Path]:
    """Return the files that tell of reverts in a session's directory of work, its own included."""
    try:
        with os.scandir(directory.parent) as sessions:
            paths = [f"{session.path}/{REVERTS}" for session in sessions]
    except OSError:
        paths = [str(directory / REVERTS)]
    return sorted(Path(path) for path in paths if os.path.exists(path)) + _bequeathed(directory)


def _bequeathed(directory: Path) -> list[Path]:
    """Return the files with the reverts that deleted relatives made of a session's turns."""
    paths = (folder / REVERTS for folder in bequests_at(directory))
    return [path for path in paths if path.exists()]


def reverts_around(
    directory: Path, workspace: Workspace, only_own: bool = False
) -> Iterator[tuple[Path, StoredRevert]]:
    """Yield each record that bears on a session's files, with the file that it is in."""
    paths = [directory / REVERTS, *_bequeathed(directory)] if only_own else record_paths(directory)
    for path in paths:
        if path.parent == directory:
            yield from ((path, stored) for stored in read_reverts(directory))
            continue
        with contextlib.suppress(StoreError, OSError):  # its damage is not this session's
            for stored in read_reverts(path.parent):
                # A record that a fork has brought along is about the files of its parent.
                if stored.directory in (workspace.cwd, *workspace.former_cwds):
                    yield path, stored


def reverts_until(directory: Path, workspace: Workspace, time: float) -> bytes | None:
    """Return the record for a copy of a session's files as they were at a time."""
    records = {}
    for _, stored in reverts_around(directory, workspace):
        if stored.time < time:
            is_undone_later = stored.undone_at is not None and stored.undone_at >= time
            as_then = replace(stored, undone_at=None) if is_undone_later else stored
            records[stored.id, stored.path] = as_then
    return encode_reverts(list(records.values()))


def reverts_by_path(
    records: Iterable[tuple[Path, StoredRevert]], workspace: Workspace, taken_back: Set[str]
) -> dict[str, list[Revert]]:
    """Return the reverts by real path, the oldest first, less those whose edits were rewound."""
    found: dict[str, dict[str, Revert]] = defaultdict(dict)
    for place, stored in records:
        if set(stored.edits) <= taken_back:
            continue
        folder, name = os.path.split(stored.path)  # the file itself may be a link
        found[os.path.join(workspace.resolve(f"{folder}/"), name)][stored.id] = Revert(
            time=stored.time,
            edits=tuple(stored.edits),
            since=stored.since,
            hunk=stored.hunk,
            overwrote_after=stored.overwrote_after,
            move=stored.move,
            undone_at=stored.undone_at,
            load=partial(_states_of, stored, place),
        )
    return {
        path: sorted(reverts.values(), key=lambda revert: revert.time)
        for path, reverts in found.items()
    }


def _states_of(stored: StoredRevert, place: Path) -> tuple[FileState, FileState]:
    try:
        return stored.before.unpacked(), stored.after.unpacked()
    except (ValueError, zlib.error):
        message = f"{place} is damaged (its copy of {stored.path}). {_ADVICE}"
        raise DamagedFormatError(message) from None

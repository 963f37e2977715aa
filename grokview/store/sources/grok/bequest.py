"""What a fork keeps of its deleted relatives: all that it used to read from them, and no more.

It lies apart from the fork, which deleting another session never changes. grok passes over it.
"""

from dataclasses import dataclass, field
from pathlib import Path

from grokview.store.disk.formats import read_format
from grokview.store.disk.values import as_str, read_object
from grokview.store.model.errors import StoreError
from grokview.store.model.ids import is_plain_id
from grokview.store.model.session import Session
from grokview.store.sources.grok.layout import BEQUESTS, SUMMARY

CONTENTS = "contents.json"
OUTPUT = "output"  # has a directory for each session whose saved output the fork's log names
_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class KeptHistory:
    file: str
    compaction: str  # the file of the one that began its epoch; "" before any
    spans: list[tuple[str, str]]  # the kind and the key of each in its lineage


@dataclass(kw_only=True)
class Contents:
    version: int = _VERSION
    ancestors: list[str] = field(default_factory=list)  # ids, the parent's first
    points: list[str] = field(default_factory=list)  # files, the nearest copy first
    histories: list[KeptHistory] = field(default_factory=list)
    # These two are by an ancestor's id, and help to read its checkpoints.
    waits: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    last_active: dict[str, float] = field(default_factory=dict)


def bequest_folder(directory: Path) -> Path:
    """Return the place for the bequest of the session in a directory."""
    return directory.parent.parent / BEQUESTS / directory.name


def read_contents(folder: Path) -> Contents:
    """One that is missing or damaged is empty. The fork's own log then has to do."""
    path = folder / CONTENTS
    try:
        return read_format(Contents, path, _VERSION, "") if path.exists() else Contents()
    except (StoreError, OSError):
        return Contents()


def parent_ids(root: Path, parent_id: str | None) -> list[str]:
    """Return a parent's id, then its parent's and so on, as far as their summaries tell."""
    found: list[str] = []
    while parent_id and parent_id not in found:
        found.append(parent_id)
        summaries = (read_object(group / parent_id / SUMMARY) for group in root.iterdir())
        parent_id = as_str(next(filter(None, summaries), {}).get("parent_session_id"))
    return found


def bequests_at(directory: Path) -> list[Path]:
    """Return the folders of the bequests of the session in a directory, and of its ancestors."""
    root = directory.parent.parent
    if not (root / BEQUESTS).is_dir():
        return []
    summary = read_object(directory / SUMMARY) or {}
    ids = [directory.name, *parent_ids(root, as_str(summary.get("parent_session_id")))]
    folders = [root / BEQUESTS / heir_id for heir_id in ids if is_plain_id(heir_id)]
    return [folder for folder in folders if folder.is_dir()]


def kept_points(session: Session) -> list[Path]:
    folders = bequests_at(session.directory)
    return [folder / name for folder in folders for name in read_contents(folder).points]

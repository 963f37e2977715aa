"""One home's trash: a folder for each deleted session and subagent, called an item."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.formats import DamagedFormatError, encode_format, read_format
from grokview.store.disk.places import Places, fingerprint
from grokview.store.disk.sizes import size_of
from grokview.store.disk.trees import remove_tree
from grokview.store.model.errors import RefusedError, StoreError
from grokview.store.model.trash import Trashed
from grokview.store.sources.grok.layout import group_name
from grokview.store.sources.grok.summary import read_session
from grokview.store.transaction.moves import Moves

_VERSION = 1
_ABOUT = "about.json"
_CONDEMNED = ".emptied"  # ends the name of an item that is past restoring


@dataclass(frozen=True, kw_only=True)
class About:
    version: int = _VERSION
    id: str
    group: str  # the name of the directory that it was in
    title: str
    cwd: str
    deleted_at: float
    was_chosen: bool = True  # else it is a subagent that went with another
    subagents: list[str] = field(default_factory=list)  # all that it needs, wherever they are
    ancestors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Item:
    folder: Path
    about: About

    @property
    def files(self) -> Path:
        """The session's directory."""
        return self.folder / "session"

    @property
    def bequest(self) -> Path:
        return self.folder / "bequest"

    @property
    def index_row(self) -> Path:
        return self.folder / "index_row.json"

    def place(self, places: Places) -> Path:
        """Return where the session was."""
        return places.sessions / self.about.group / self.about.id


class TrashFolder:
    def __init__(self, places: Places) -> None:
        self.path = places.state / "trash-1" / fingerprint(places.home)
        self.moves = Moves(self.path)

    @contextlib.contextmanager
    def held(self, patience: float | None = None) -> Iterator[None]:
        """Keep other grokviews out, and first settle whatever a killed one was moving."""
        writing.make_private_directory(self.path)
        with writing.locked(self.path, patience):
            self.moves.recover()
            try:
                yield
            finally:
                with contextlib.suppress(OSError):  # the next holder tries again
                    self._sweep()

    def settle(self) -> None:
        """Settle what a killed grokview was moving. One that is still at work is left to it."""
        if self.moves.is_unfinished():
            with contextlib.suppress(RefusedError), self.held(patience=0):
                pass

    def _sweep(self) -> None:
        """Remove the items whose session has been restored, or never came."""
        if self.moves.is_unfinished():
            return
        for folder in self._folders():
            if folder.suffix != _CONDEMNED and not os.path.lexists(folder / "session"):
                remove_tree(folder)

    def _folders(self) -> list[Path]:
        try:
            return sorted(path for path in self.path.iterdir() if path.is_dir())
        except FileNotFoundError:
            return []

    def items(self) -> list[Item]:
        """Return those that can be restored, the latest first."""
        folders = [folder for folder in self._folders() if folder.suffix != _CONDEMNED]
        items = [_read_item(folder) for folder in folders if os.path.lexists(folder / "session")]
        return sorted(items, key=lambda item: -item.about.deleted_at)

    def add(self, about: About) -> Item:
        """Make an item for a session to be moved into."""
        item = Item(self.path / f"{about.id}.{os.urandom(4).hex()}", about)
        writing.make_private_directory(item.folder)
        writing.replace(item.folder / _ABOUT, encode_format(about))
        writing.sync_directory(self.path)
        return item

    def condemn(self, item: Item) -> None:
        os.rename(item.folder, item.folder.with_suffix(item.folder.suffix + _CONDEMNED))

    def condemned(self) -> list[Item]:
        return [_read_item(folder) for folder in self._folders() if folder.suffix == _CONDEMNED]

    def destroy_contents(self, item: Item) -> None:
        """What tells whose it was stays, so that the work can be finished after a kill."""
        for path in (item.files, item.bequest, item.index_row):
            remove_tree(path)

    def destroy(self, item: Item) -> None:
        remove_tree(item.folder)


def _read_item(folder: Path) -> Item:
    try:
        return Item(folder, read_format(About, folder / _ABOUT, _VERSION, advice=""))
    except DamagedFormatError:  # the session's own files tell enough to restore it
        session = read_session(str(folder / "session"))
    session_id, _, _ = folder.name.removesuffix(_CONDEMNED).rpartition(".")
    about = About(
        id=session_id,
        group=group_name(session.cwd),
        title=session.title,
        cwd=session.cwd,
        deleted_at=folder.stat().st_mtime,
    )
    return Item(folder, about)


def subagents_of(item: Item, items: list[Item]) -> list[Item]:
    """Return the items that have to come back with one. Of two with one id, the later counts."""
    wanted = item.about.subagents
    by_id = {other.about.id: other for other in reversed(items) if other.about.id in wanted}
    return list(by_id.values())


def find_item(trashed: Trashed, items: list[Item]) -> Item:
    for item in items:
        if item.folder.name == trashed.key:
            return item
    raise StoreError(f"{trashed.title} is no longer in the trash.")


def rows_of(items: list[Item]) -> list[Trashed]:
    """Return what the user sees. A subagent counts under the first session that needs it."""
    left = list(items)
    rows = []
    for item in sorted(items, key=lambda item: not item.about.was_chosen):
        if item not in left:
            continue
        left.remove(item)
        subagents = [other for other in subagents_of(item, left) if not other.about.was_chosen]
        left = [other for other in left if other not in subagents]
        rows.append(
            Trashed(
                id=item.about.id,
                title=item.about.title,
                cwd=item.about.cwd,
                deleted_at=item.about.deleted_at,
                bytes=sum(size_of(each.files) for each in (item, *subagents)),
                subagent_count=len(subagents),
                key=item.folder.name,
            )
        )
    return rows

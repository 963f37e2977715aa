"""Destroys what is in the trash, with all that grokview has kept of it elsewhere."""

from collections.abc import Iterable

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.model.trash import Trashed
from grokview.store.operations.housekeeping.purge import Gone, Remaining, purge
from grokview.store.operations.housekeeping.trash_folder import (
    Item,
    TrashFolder,
    rows_of,
    subagents_of,
)


def empty_trash(places: Places, only: Iterable[Trashed] | None) -> list[Trashed]:
    trash = TrashFolder(places)
    if not trash.path.is_dir():
        return []
    with trash.held():
        items = trash.items()
        doomed = items if only is None else _with_subagents({row.key for row in only}, items)
        rows = rows_of(doomed)
        remaining = Remaining(places, [item for item in items if item not in doomed])
        for item in sorted(doomed, key=lambda item: not item.about.was_chosen):
            trash.condemn(item)
        writing.sync_directory(trash.path)
        finish_emptying(places, trash, remaining)
    return rows


def _with_subagents(keys: set[str], items: list[Item]) -> list[Item]:
    """A subagent stays for as long as another session in the trash needs it."""
    chosen = [item for item in items if item.folder.name in keys]
    others = [item for item in items if item.about.was_chosen and item not in chosen]
    needed = [subagent for item in others for subagent in subagents_of(item, items)]
    own = [subagent for item in chosen for subagent in subagents_of(item, items)]
    return [item for item in items if item in chosen or (item in own and item not in needed)]


def finish_emptying(places: Places, trash: TrashFolder, remaining: Remaining) -> None:
    """The caller holds the trash."""
    condemned = trash.condemned()
    if not condemned:
        return
    for item in condemned:  # first, since the rest needs room on the disk
        trash.destroy_contents(item)
    gone = [Gone(item.about.id, str(item.place(places))) for item in condemned]
    # Checkpoints of an ancestor that went earlier may have been kept for one of these.
    gone += [Gone(ancestor, "") for item in condemned for ancestor in item.about.ancestors]
    purge(places, gone, remaining)
    for item in condemned:
        trash.destroy(item)

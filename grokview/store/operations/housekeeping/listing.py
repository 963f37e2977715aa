"""What is in the trash, and which of it the user means."""

from grokview.store.disk.places import Places
from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.ids import as_uuid
from grokview.store.model.trash import Trashed
from grokview.store.operations.housekeeping.trash_folder import TrashFolder, rows_of


def list_trash(places: Places) -> list[Trashed]:
    trash = TrashFolder(places)
    trash.settle()
    return rows_of(trash.items())


def find_trashed(places: Places, reference: str) -> Trashed:
    """Return the one with this id, this title or this start of an id. Of one id, the latest."""
    wanted = as_uuid(reference.strip()) or " ".join(reference.lower().split())
    if not wanted:
        raise UsageError("The session is blank. Give an id, the start of one, or a title.")
    rows = list({row.id: row for row in reversed(list_trash(places))}.values())
    found = (
        [row for row in rows if row.id.lower() == wanted]
        or [row for row in rows if row.title.lower() == wanted]
        or [row for row in rows if row.id.lower().startswith(wanted)]
    )
    if not found:
        raise StoreError(
            f"Nothing in the trash has the id or title {reference!r}. "
            "`grokview trash list` shows what is there."
        )
    if len(found) > 1:
        lines = [f"{reference!r} fits {len(found)} sessions in the trash. Name one by its id:"]
        raise StoreError("\n".join(lines + [f"  {row.id}  {row.title}" for row in found]))
    return found[0]

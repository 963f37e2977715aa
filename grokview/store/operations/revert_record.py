"""Reading and amending the record of reverts: what is marked as reverted, and what an undo does."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from grokview.store.model.reverts import Extent
from grokview.store.model.session import Session
from grokview.store.operations.session_writing import session_write
from grokview.store.sources.grok.files.workspace import workspace_of
from grokview.store.sources.grok.reverts import (
    REVERTS,
    encode_reverts,
    read_reverts,
    reverts_around,
)
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.transaction.commit import Write


def reverted(session: Session) -> dict[int, dict[str, Extent]]:
    """Return, by prompt and by file name, how much has been reverted. It reads no turn."""
    workspace = workspace_of(session)
    around = reverts_around(session.directory, workspace)
    records = [record for _, record in around if record.undone_at is None]
    if not records:
        return {}
    numbers = {span.key: n for n, span in enumerate(SessionFiles(session).outline.prompts())}
    found: dict[int, dict[str, Extent]] = defaultdict(dict)
    for record in records:
        name = workspace.name_of(record.path)
        for key in numbers.keys() & set(record.prompts):
            files = found[numbers[key]]
            if files.get(name) != "whole":
                files[name] = "part" if record.hunk else "whole"
    return dict(found)


def record_after_undo(
    session: Session, revert_id: str, kept: Collection[str], last_prompt_time: float
) -> Write:
    """Return the write that forgets a revert, but for the real paths that are `kept` reverted."""
    records = read_reverts(session.directory)
    own = [record for record in records if record.id == revert_id]
    # The records of the paths that a file was moved from go with the record of that file.
    staying = [record.edits for record in own if record.path in kept and not record.move]
    remaining = []
    for record in records:
        if record.id != revert_id or record.edits in staying:
            remaining.append(record)
        elif record.time < last_prompt_time and not record.move:
            # A turn has seen the file as reverted, and that has to stay explained.
            remaining.append(replace(record, undone_at=time.time()))
    return session_write(session, REVERTS, encode_reverts(remaining))

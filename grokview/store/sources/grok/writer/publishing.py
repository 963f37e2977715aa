"""Making a new session appear by one rename."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json
from grokview.store.sources.grok.layout import GROUP_CWD, group_name

DEFAULT_MODEL = "grok-4.5"
_DRAFT_PREFIX = ".grokview-draft-"
_SWEPT_AFTER_SECONDS = 24 * 3600
_LONGEST_ID = 128
_RANDOM_BYTES = 6  # in a draft's name


def new_id() -> str:
    from uuid6 import uuid7

    return str(uuid7())


def minimal_summary(session_id: str, cwd: str, title: str, model: str, time: str) -> Json:
    """Return a `summary.json` with no more than grok needs to resume the session."""
    return {
        "info": {"id": session_id, "cwd": cwd},
        "session_summary": title,
        "created_at": time,
        "updated_at": time,
        "num_messages": 0,
        "num_chat_messages": 0,
        "current_model_id": model or DEFAULT_MODEL,
        "chat_format_version": 1,
        "last_active_at": time,
    }


@contextlib.contextmanager
def published(
    root: Path, cwd: str, session_id: str, parent_id: str = ""
) -> Iterator[tuple[Path, Path]]:
    """Yield a draft directory to fill, and the place that it takes if the block succeeds."""
    group = root / group_name(cwd)
    unique = os.urandom(_RANDOM_BYTES).hex()
    # grok finds no session at this depth.
    draft = root / f"{_DRAFT_PREFIX}{unique}-{parent_id[:_LONGEST_ID]}"
    writing.make_private_directory(draft)
    try:
        with writing.claimed(draft):
            _sweep(root)
            yield draft, group / session_id
            for directory, _, _ in os.walk(draft):
                writing.sync_directory(Path(directory))
            make_group(group, cwd)
            os.rename(draft, group / session_id)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    with contextlib.suppress(OSError):  # it is published by now
        writing.sync_directory(group)


def make_group(group: Path, cwd: str) -> None:
    writing.make_private_directory(group)
    is_hashed_name = "%" not in group.name
    if is_hashed_name and not (group / GROUP_CWD).exists():
        writing.replace(group / GROUP_CWD, os.fsencode(cwd))


def abandoned_drafts(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield the drafts of writers that were killed, each with its parent's id if it has one."""
    for draft in root.glob(f"{_DRAFT_PREFIX}*"):
        if not writing.is_claimed(draft):
            _, _, parent_id = draft.name.removeprefix(_DRAFT_PREFIX).partition("-")
            yield parent_id, draft


def _sweep(root: Path) -> None:
    """Remove the abandoned drafts that are old."""
    for _, draft in abandoned_drafts(root):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > _SWEPT_AFTER_SECONDS:
                shutil.rmtree(draft)

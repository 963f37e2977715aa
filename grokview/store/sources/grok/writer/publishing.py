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
_DRAFT = ".grokview-draft-"
_SWEPT_AFTER = 24 * 3600
_LONGEST_ID = 128


def new_id() -> str:
    from uuid6 import uuid7

    return str(uuid7())


def minimal_summary(session_id: str, cwd: str, title: str, model: str, time: str) -> Json:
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
    """Yields a draft directory to fill, and the place that it takes if the block succeeds."""
    group = root / group_name(cwd)
    # grok finds no session at this depth.
    draft = root / f"{_DRAFT}{os.urandom(6).hex()}-{parent_id[:_LONGEST_ID]}"
    writing.make_private_directory(draft)
    try:
        with writing.claimed(draft):
            _sweep(root)
            yield draft, group / session_id
            for directory, _, _ in os.walk(draft):
                writing.sync_directory(Path(directory))
            writing.make_private_directory(group)
            if "%" not in group.name and not (group / GROUP_CWD).exists():
                writing.replace(group / GROUP_CWD, os.fsencode(cwd))
            os.rename(draft, group / session_id)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    with contextlib.suppress(OSError):  # it is published by now
        writing.sync_directory(group)


def abandoned_drafts(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield the drafts of writers that were killed, each with its parent's id if it has one."""
    for draft in root.glob(f"{_DRAFT}*"):
        if not writing.is_claimed(draft):
            yield draft.name.removeprefix(_DRAFT).partition("-")[2], draft


def _sweep(root: Path) -> None:
    for _, draft in abandoned_drafts(root):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > _SWEPT_AFTER:
                shutil.rmtree(draft)

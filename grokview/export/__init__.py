"""A session as a document to share. Only `export` is public."""

from typing import get_args

from grokview.export.document import ExportFormat, Extent, check_extent, exported, redactor_for
from grokview.store import Session, Store, UsageError
from grokview.store.model.progress import unreported

__all__ = ["export"]


def export(
    store: Store,
    session: Session,
    format: ExportFormat = "md",
    *,
    redact: bool = False,
    prompts: tuple[int, int] | None = None,
    brief: bool = False,
) -> str:
    """Return the session as Markdown or HTML. `prompts` are the first and the last to include."""
    if format not in get_args(ExportFormat):
        raise UsageError(f"{format!r} is not a format. Choose md or html.")
    conversation = store.conversation(session)
    extent = Extent(prompts, brief)
    check_extent(conversation, extent)
    redactor = redactor_for(store, [conversation], unreported) if redact else None
    return b"".join(exported(store, conversation, format, unreported, extent, redactor)).decode()

"""Export a session to a file, and copy the file's path."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.render import phrases
from grokview.render.safe import safe_line
from grokview.screens.actions.copy import copy
from grokview.screens.base import SessionScreen
from grokview.screens.keymap import Action
from grokview.store.api import Store
from grokview.store.model.progress import Progress, between
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.render.export import ExportFormat

_READING_SHARE = 0.2  # of the whole job


def export(screen: SessionScreen) -> None:
    """Ask for the format, then export."""
    from grokview.screens.dialog.screen import question

    session = screen.subject_to("export", needs="read")
    if session is None:
        return

    def on_answer(answer: Action | None) -> None:
        if answer is Action.EXPORT_MARKDOWN:
            screen.attempt(partial(_export_as, screen, session, "md"))
        elif answer is Action.EXPORT_HTML:
            screen.attempt(partial(_export_as, screen, session, "html"))

    folder = phrases.short_path(str(screen.store.exports_folder))
    text = f"The file goes in {folder}, and its path on the clipboard."
    answers = {Action.EXPORT_MARKDOWN: "Markdown", Action.EXPORT_HTML: "HTML"}
    screen.app.push_screen(question(screen.context, "Export", text, answers), on_answer)


async def _export_as(screen: SessionScreen, session: Session, file_format: "ExportFormat") -> None:
    write = partial(_write, screen.store, session, file_format)
    path = str(await screen.jobs.in_thread("Exporting", write))
    copy(screen, path, f"the export's path: {safe_line(phrases.short_path(path))}")


def _write(store: Store, session: Session, file_format: "ExportFormat", progress: Progress) -> Path:
    from grokview.render.export import exported

    conversation = store.conversation(session, progress=between(progress, 0, _READING_SHARE))
    blocks = exported(store, conversation, file_format, between(progress, _READING_SHARE, 1))
    return store.write_export(session, blocks, file_format)

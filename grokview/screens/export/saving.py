"""Asking where an export goes, and writing it."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grokview.export.document import ExportFormat, Extent, exported, format_of
from grokview.export.secrets.redactor import Redactor
from grokview.render import phrases
from grokview.screens.base import AnyScreen, Context
from grokview.screens.dialog.line import LineDialog
from grokview.screens.dialog.screen import ask
from grokview.screens.keymap import Action
from grokview.store.api import Store
from grokview.store.model.conversation import Conversation
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress


class Export(NamedTuple):
    conversations: list[Conversation]
    file_format: ExportFormat  # unless a file's ending says otherwise
    extent: Extent
    redactor: Redactor | None


def place_dialog(context: Context, file_count: int, typed: str = "", note: str = "") -> LineDialog:
    store = context.store
    what = "a file or a folder" if file_count == 1 else "a folder"
    note = note or (
        f"Type {what}, from {phrases.short_path(store.project.directory)}. "
        f"Nothing means {phrases.short_path(str(store.exports_folder))}/."
    )
    return LineDialog(context, "Save as", note, typed, "save")


async def save(screen: AnyScreen, export: Export, typed: str) -> Path | None:
    """Return the file, or the folder of several. Ask again until it works or the user cancels."""
    while True:
        paths = _paths(screen.store, export, typed.strip())
        taken = [path for path in paths if os.path.lexists(path)]
        problem = ""
        if not taken or await _may_replace(screen, taken[0]):
            try:
                write = partial(_write, screen.store, export, paths)
                await screen.jobs.in_thread("Exporting", write)
                return paths[0] if len(paths) == 1 else paths[0].parent
            except StoreError as error:
                problem = str(error)
        dialog = place_dialog(screen.context, len(paths), typed, problem)
        answer = await screen.app.push_screen_wait(dialog)
        if answer is None:
            return None
        typed = answer


def _paths(store: Store, export: Export, typed: str) -> list[Path]:
    sessions = [conversation.session for conversation in export.conversations]
    usual = [store.new_export_path(session, export.file_format) for session in sessions]
    if not typed:
        return usual
    target = Path(store.project.directory, os.path.expanduser(typed))
    is_folder = len(usual) > 1 or typed.endswith("/") or os.path.isdir(target)
    return [target / path.name for path in usual] if is_folder else [target]


def _write(store: Store, export: Export, paths: list[Path], progress: Progress) -> None:
    for conversation, path in zip(export.conversations, paths, strict=True):
        chosen = format_of(path.name, otherwise=export.file_format)
        blocks = exported(store, conversation, chosen, progress, export.extent, export.redactor)
        store.write_export(path, blocks)


async def _may_replace(screen: AnyScreen, path: Path) -> bool:
    text = f"{phrases.short_path(str(path))} exists. Replace it? That cannot be undone."
    return bool(await ask(screen, "Replace the file", text, {Action.CONFIRM: "replace"}))

"""Where a line of a diff is now, after whatever has happened to its file since."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from grokview.render import phrases
from grokview.store.model.diffs import FileDiff
from grokview.store.model.errors import StoreError
from grokview.store.model.line_tracing import nearest_line


async def place_now(
    directory: str, file: FileDiff, line: int, later_name: Callable[[str], Awaitable[str]]
) -> tuple[str, int]:
    """Return the file's absolute path, and the number that a line of its new side has now."""
    directory = os.path.realpath(directory)
    path = os.path.join(directory, file.path)
    if not os.path.isfile(path):
        path = os.path.join(directory, await later_name(file.path))
    if not os.path.isfile(path):
        raise StoreError(f"{file.path} is not in {phrases.short_path(directory)} now.")
    return os.path.normpath(path), await asyncio.to_thread(_line_now, path, file, line)


def _line_now(path: str, file: FileDiff, line: int) -> int:
    if not file.after.data or file.is_binary or file.after.is_link:
        return 1
    return nearest_line(file.after.data, Path(path).read_bytes(), line - 1) + 1

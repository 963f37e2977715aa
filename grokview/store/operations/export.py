"""Getting an export made quickly and written safely. What it says is the renderer's business."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from grokview.store.disk import posix, writing
from grokview.store.model.conversation import Conversation
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session

_BLOCK = 1 << 18
_WORTH_TWO_PROCESSES = 1 << 24  # bytes of conversation

RenderParts = Callable[[slice, Progress], Iterator[bytes]]  # of a conversation's `parts`


def rendered(
    conversation: Conversation, render: RenderParts, progress: Progress
) -> Iterator[bytes]:
    if conversation.size > _WORTH_TWO_PROCESSES and posix.can_fork():
        return _in_halves(conversation, render, progress)
    return render(slice(0, None), progress)


def _in_halves(
    conversation: Conversation, render: RenderParts, progress: Progress
) -> Iterator[bytes]:
    """A child process writes the second half aside. If it fails, this one does that too."""
    middle = len(conversation.parts) // 2 + 1
    second_half = slice(middle, None)
    with tempfile.TemporaryFile() as aside:

        def write_aside() -> None:
            aside.writelines(render(second_half, unreported))
            aside.flush()

        child = posix.Child(write_aside)
        try:
            yield from render(slice(0, middle), progress)
        except BaseException:
            child.kill()
            raise
        finally:
            has_succeeded = child.wait()
        if not has_succeeded:
            yield from render(second_half, progress)
            return
        aside.seek(0)
        while block := aside.read(_BLOCK):
            yield block


def new_export_path(folder: Path, session: Session, ending: str) -> Path:
    return folder / f"{session.id}-{time.strftime('%Y%m%d-%H%M%S')}.{ending}"


def write_export(path: Path, blocks: Iterable[bytes], own_folder: Path) -> None:
    """A file appears whole or not at all. A pipe or a device is written as it is."""
    if os.path.isdir(path):
        raise StoreError(f"{path} is a folder. Name a file in it.")
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as file:
            file.writelines(blocks)
        return
    try:
        if path.parent == own_folder:
            writing.make_private_directory(own_folder)
        writing.replace(Path(os.path.realpath(path)), blocks)
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}. Try another place.") from None

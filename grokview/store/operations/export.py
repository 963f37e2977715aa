"""Getting an export made quickly and written safely. What it says is the renderer's business."""

import contextlib
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from grokview.store.disk import posix, writing
from grokview.store.disk.children import Child
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.session import Session

_BYTES_A_PROCESS = 1 << 22  # of conversation; less is not worth a process
_BYTES_A_BATCH = 1 << 20  # of conversation; what a few batches render to fits in a pipe
_MOST_PROCESSES = 8
_END_OF_BATCH = b""

RenderParts = Callable[[slice, Progress], Iterator[bytes]]


def rendered(render: RenderParts, count: int, size: int, progress: Progress) -> Iterator[bytes]:
    """Yield what `render` makes of `count` parts, which take about `size` bytes in their source."""
    processes = min(posix.usable_cores(), _MOST_PROCESSES, size // _BYTES_A_PROCESS, count)
    if processes < 2 or not posix.can_fork():
        return render(slice(0, None), progress)
    step = max(1, count * _BYTES_A_BATCH // size)
    batches = [slice(first, first + step) for first in range(0, count, step)]
    return _in_turns(render, batches, processes, progress)


def _in_turns(
    render: RenderParts, batches: list[slice], processes: int, progress: Progress
) -> Iterator[bytes]:
    """The processes take the batches in turn. This one does those that a child fails at, too."""
    with contextlib.ExitStack() as ending:
        children = {}
        for turn in range(1, processes):
            child = Child(partial(_messages, render, batches[turn::processes]))
            children[turn] = ending.enter_context(contextlib.closing(child))
        for number, batch in enumerate(batches):
            share = between(progress, number / len(batches), (number + 1) / len(batches))
            share(0.0)
            received: int | None = 0
            if number % processes:
                received = yield from _received(children[number % processes])
            if received is not None:
                yield from islice(filter(None, render(batch, share)), received, None)


def _messages(render: RenderParts, batches: list[slice]) -> Iterator[bytes]:
    for batch in batches:
        yield from filter(None, render(batch, unreported))
        yield _END_OF_BATCH


def _received(child: Child) -> Generator[bytes, None, int | None]:
    """Yield the blocks of a child's next batch. If it breaks off, return how many there were."""
    count = 0
    while block := child.receive():
        yield block
        count += 1
    return None if block == _END_OF_BATCH else count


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

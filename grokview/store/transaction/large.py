"""The write of a file that is too large to hold in memory, both as it is and as it will be."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from grokview.store.disk.states import FileState, NotAFileError
from grokview.store.model.errors import StalePlanError
from grokview.store.model.progress import Progress
from grokview.store.transaction.commit import Digests, Write

LARGE_BYTES = 1 << 22
_BLOCK_BYTES = 1 << 20
_A_FILE = FileState(b"")  # it stands for a regular file, whose content is elsewhere


@dataclass(frozen=True, kw_only=True)
class _LargeWrite(Write):
    known: Digests
    spool: BinaryIO  # the new content

    @property
    def changes_nothing(self) -> bool:
        return self.known.old == self.known.new

    def digests(self) -> Digests:
        return self.known

    def old_blocks(self) -> Iterator[bytes]:
        copied = hashlib.sha256()
        with _opened(self.path) as file:
            for block in _blocks(file):
                copied.update(block)
                yield block
        if copied.hexdigest() != self.known.old:
            raise StalePlanError(f"{self.name} has just changed, so nothing was written.")

    def new_blocks(self) -> Iterator[bytes]:
        self.spool.seek(0)
        yield from _blocks(self.spool)

    def finds_old(self) -> bool:
        try:
            return _digest_of(self.path) == self.known.old
        except FileNotFoundError:
            return False


@contextlib.contextmanager
def large_write(
    path: Path, name: str, blocks: Iterable[bytes], progress: Progress
) -> Iterator[Write]:
    """Yield the write of a file outside the workspace. Its new content waits in a nameless file."""
    old = _digest_of(path)
    old_size = max(1, path.stat().st_size)
    new = hashlib.sha256()
    size = 0
    with tempfile.TemporaryFile(dir=path.parent, prefix=".grokview-") as spool:
        for block in blocks:
            spool.write(block)
            new.update(block)
            size += len(block)
            progress(min(1.0, size / old_size))
        spool.flush()
        known = Digests(old, new.hexdigest(), size)
        yield _LargeWrite(
            path=path,
            name=name,
            old=_A_FILE,
            new=_A_FILE,
            in_workspace=False,
            known=known,
            spool=spool,
        )


def _opened(path: Path) -> BinaryIO:
    if os.path.lexists(path) and (path.is_symlink() or not path.is_file()):
        raise NotAFileError(0, "Not a regular file", str(path))
    return open(path, "rb")


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    while block := file.read(_BLOCK_BYTES):
        yield block


def _digest_of(path: Path) -> str:
    found = hashlib.sha256()
    with _opened(path) as file:
        for block in _blocks(file):
            found.update(block)
    return found.hexdigest()

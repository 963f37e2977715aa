"""The cache's files: one for each scan of each session. Anything wrong with one is a miss."""

import contextlib
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from grokview import __version__
from grokview.store.disk import writing
from grokview.store.disk.places import fingerprint
from grokview.store.disk.seals import Seal

FOLDER = "offsets-1"
_NUMBER_BYTES = 4
_LONGEST_LABEL = 1 << 20
DAMAGE = (OSError, ValueError, msgspec.DecodeError)


class _Label(NamedTuple):
    """It comes first in a file, so that it can be read alone."""

    session: bytes  # its path
    name: str
    release: str  # with the fields of the rows
    seal: Seal
    pages: list[tuple[int, int]]  # the size and the checksum of each


class Shelf:
    """The place of one scan. Its content is a list of pages, which the caller encodes."""

    def __init__(
        self, cache: Path | None, session_path: str, name: str, fields: Sequence[str]
    ) -> None:
        """Without a cache, it stays empty."""
        self._path = cache and cache / FOLDER / f"{fingerprint(session_path)}.{name}"
        self._owner = (os.fsencode(session_path), name, " ".join([__version__, *fields]))

    def seal(self) -> Seal | None:
        """Return the seal of what is stored, without reading the rest."""
        with contextlib.suppress(*DAMAGE), self._opened() as file:
            return self._own_label(file).seal
        return None

    def read(self, seal: Seal) -> Iterator[bytes]:
        """Yield the pages that were stored under a seal, or raise one of `DAMAGE`."""
        with self._opened() as file:
            label = self._own_label(file)
            if label.seal != seal:
                raise ValueError("It has just been replaced.")
            for size, checksum in label.pages:
                page = file.read(size)
                if zlib.crc32(page) != checksum:
                    raise ValueError("A page is damaged.")
                yield page

    def _opened(self) -> BinaryIO:
        if self._path is None:
            raise FileNotFoundError
        return open(self._path, "rb")

    def _own_label(self, file: BinaryIO) -> _Label:
        label = _read_label(file)
        if (label.session, label.name, label.release) != self._owner:
            raise ValueError("It is another's.")
        return label

    def write(self, seal: Seal, pages: list[bytes]) -> None:
        """Store the pages, if that can be done. Nothing is synced: the checksums show a loss."""
        if self._path is None:
            return
        label = _Label(*self._owner, seal, [(len(page), zlib.crc32(page)) for page in pages])
        encoded = msgspec.msgpack.encode(label)
        top = _number(len(encoded)) + _number(zlib.crc32(encoded)) + encoded
        draft = self._path.with_name(f"{self._path.name}.{os.urandom(4).hex()}.tmp")
        with contextlib.suppress(OSError):
            writing.make_private_directory(draft.parent)
            for leftover in draft.parent.glob(f"{self._path.name}.*.tmp"):
                leftover.unlink()
            try:
                with writing.opened(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as descriptor:
                    for block in (top, *pages):
                        writing.write_all(descriptor, block)
                os.replace(draft, self._path)
            finally:
                draft.unlink(missing_ok=True)


def shelved_sessions(cache: Path) -> set[str]:
    """Return the path of every session that has a file here."""
    return set(_owners(cache).values())


def clear_shelves(cache: Path, session_path: str) -> None:
    """Remove every file of a session, whichever version wrote it."""
    for path in cache.glob(f"offsets-*/{fingerprint(session_path)}.*"):
        path.unlink(missing_ok=True)
    # A session that was a link has another fingerprint once that link has gone.
    for path, owner in _owners(cache).items():
        if owner == session_path:
            path.unlink(missing_ok=True)


def _owners(cache: Path) -> dict[Path, str]:
    """Return each file that has a sound label, with the path of its session."""
    found = {}
    for path in (cache / FOLDER).glob("*"):
        with contextlib.suppress(*DAMAGE), open(path, "rb") as file:
            found[path] = os.fsdecode(_read_label(file).session)
    return found


def _read_label(file: BinaryIO) -> _Label:
    size = int.from_bytes(file.read(_NUMBER_BYTES))
    checksum = int.from_bytes(file.read(_NUMBER_BYTES))
    encoded = file.read(min(size, _LONGEST_LABEL))
    if zlib.crc32(encoded) != checksum:
        raise ValueError("Its label is damaged.")
    return msgspec.msgpack.decode(encoded, type=_Label)


def _number(value: int) -> bytes:
    return value.to_bytes(_NUMBER_BYTES)

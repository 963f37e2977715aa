"""One file's scan, taken from the cache, brought up to date, and put back."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Generic, Literal, Protocol, TypeVar

from grokview.store.disk.seals import Seal
from grokview.store.disk.stamps import ChangeStamp, target_stamp
from grokview.store.model.progress import Progress, Slices, finish, unreported
from grokview.store.sources.grok.offsets.shelf import DAMAGE, Shelf

SMALLEST_KEPT = 1 << 21  # bytes; a smaller file is scanned in about 10 ms
_LEAST_GROWTH = 1 << 20  # for which a scan is stored again

# recall: it may come from the cache. scan: it comes from the file, and is only stored.
Trust = Literal["recall", "scan"]


class Scanner(Protocol):
    @property
    def size(self) -> int:
        """The offset that the scan has reached."""

    def scan(self) -> Slices:
        """Take in what has been appended."""


_Scanner = TypeVar("_Scanner", bound=Scanner)


class Packing(ABC, Generic[_Scanner]):
    """How one kind of scan is made, and turned into pages and back."""

    name: str  # of its file in the cache
    file: str  # that it scans
    fields: tuple[str, ...] = ()  # of its rows, which are stored without their names

    @abstractmethod
    def new(self, directory: Path) -> _Scanner: ...

    @abstractmethod
    def pack(self, scanner: _Scanner) -> Iterator[bytes]: ...

    @abstractmethod
    def unpack(self, scanner: _Scanner, pages: Iterator[bytes], is_whole: bool) -> Iterator[None]:
        """Fill a new scanner, with pauses. Unless `is_whole`, leave out what no plan reads."""


class KeptScan(Generic[_Scanner]):
    def __init__(
        self, packing: Packing[_Scanner], directory: Path, shelf: Shelf, trust: Trust
    ) -> None:
        self.scanner = packing.new(directory)
        self.is_recalled = False  # some of it was not read from the file just now
        self._packing = packing
        self._directory = directory
        self._path = directory / packing.file
        self._shelf = shelf
        self._trust = trust
        self._seal: Seal | None = None  # of `scanner`, once it has scanned
        self._stored_size = 0
        self._is_whole = True

    def is_current(self) -> bool:
        """Whether the file is just as it was when it was last scanned."""
        return self._seal is not None and self._seal.stamp == target_stamp(self._path)

    def is_worth_keeping(self) -> bool:
        stamp = target_stamp(self._path)
        return stamp is not None and stamp.size >= SMALLEST_KEPT

    def is_stored(self) -> bool:
        """Whether the cache has all of the file, or nearly."""
        seal = self._shelf.seal()
        return seal is not None and seal.holds(self._path) and not self._has_outgrown(seal)

    def read(self, progress: Progress = unreported) -> _Scanner:
        """Return the scan of the whole file, for a plan or a diff."""
        finish(self.catch_up(is_whole=False), progress)
        return self.scanner

    def go_on_from(self, scanner: _Scanner, stamp: ChangeStamp | None) -> None:
        """Take over a scan that began just now, when the file had that stamp."""
        self.scanner = scanner
        self._seal = stamp and Seal.of(self._path, stamp, scanner.size)

    def catch_up(self, is_whole: bool = True) -> Slices:
        """Bring `scanner` up to date. It is another object if the file was rewritten."""
        stamp = target_stamp(self._path)
        if self._seal is None or not self._seal.holds(self._path):
            self._seal = None
            self.scanner = yield from self._beginning(is_whole)
        yield from self.scanner.scan()
        if stamp is None:
            return
        self._seal = Seal.of(self._path, stamp, self.scanner.size)
        if self._should_store(self._seal):
            yield from self._store(self._seal)

    def _beginning(self, is_whole: bool) -> Generator[float, None, _Scanner]:
        """Return the stored scan if it still holds, or else an empty one."""
        self._stored_size = 0
        is_wanted = self._trust == "recall" and self.is_worth_keeping()
        seal = self._shelf.seal() if is_wanted else None
        if seal and seal.holds(self._path):
            scanner = self._packing.new(self._directory)
            self._is_whole = is_whole or self._has_outgrown(seal)  # then it is stored again
            with contextlib.suppress(*DAMAGE):
                for _ in self._packing.unpack(scanner, self._shelf.read(seal), self._is_whole):
                    yield 0.0
                self.is_recalled = True
                self._stored_size = seal.length
                return scanner
        self._is_whole = True
        return self._packing.new(self._directory)

    def _has_outgrown(self, seal: Seal) -> bool:
        stamp = target_stamp(self._path)
        return stamp is not None and stamp.size - seal.length >= _LEAST_GROWTH

    def _should_store(self, seal: Seal) -> bool:
        if seal.length < SMALLEST_KEPT or not self._is_whole:
            return False
        if self._stored_size:
            return seal.length - self._stored_size >= _LEAST_GROWTH
        return self._trust == "recall" or self._shelf.seal() != seal

    def _store(self, seal: Seal) -> Slices:
        self._stored_size = seal.length
        pages = []
        # JSON can hold text and numbers that msgpack cannot. Such a file is scanned each time.
        with contextlib.suppress(UnicodeError, OverflowError):
            for page in self._packing.pack(self.scanner):
                pages.append(page)
                yield 1.0
            self._shelf.write(seal, pages)

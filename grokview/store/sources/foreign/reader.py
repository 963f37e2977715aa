"""What each tool's package implements, so that its transcripts can be read."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from grokview.store.disk.lines import Line, parse
from grokview.store.disk.values import Json
from grokview.store.model.progress import Slices
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.spans import Span


class Record(NamedTuple):
    position: int
    data: Json


class EntryBuilder(Protocol):
    """Makes the entries of one span. It is given more records as the span grows."""

    def take(self, record: Record) -> None: ...

    def entries(self, is_running: bool) -> list[ForeignEntry]:
        """Return them all so far, the same objects as before or new ones.

        The caller sets `key`, `prompt_index`, `abandoned`, `revision` and a call's `unanswered`.
        """


class Reader(ABC):
    """One session's files. Making one reads nothing."""

    def __init__(self, session: Session) -> None:
        self.session = session  # a scan may bring it up to date, as after a rename
        self.spans: list[Span] = []  # in order of position; the last is the live end
        self.is_provisional = False  # only the tail has been scanned
        self.revision = 0  # raised when an old span is split, or gets a prompt or another parent

    @property
    @abstractmethod
    def size(self) -> int:
        """The bytes that have been scanned."""

    @abstractmethod
    def scan_tail(self, length: int) -> None:
        """Scan about so many bytes at the end, at once. Set `is_provisional` if there are more."""

    @abstractmethod
    def scan(self) -> Slices:
        """Take in what the files have gained. It is never called on a provisional reader."""

    @abstractmethod
    def is_outdated(self) -> bool:
        """Whether the files have changed other than by growing, so that a new reader is needed."""

    @abstractmethod
    def lines(self, start: int, end: int) -> Iterator[Line]:
        """Yield the lines of one of a span's ranges, with their positions. It may raise OSError."""

    @abstractmethod
    def builder(self, span: Span) -> EntryBuilder: ...

    @abstractmethod
    def warnings(self, is_running: bool) -> list[str]: ...

    @property
    def folder(self) -> Path:
        """The directory in which the session grows."""
        return Path(self.session.path).parent

    def usage(self) -> Usage:
        """Return what every turn spent, abandoned and inherited ones too."""
        turns = [turn for span in self.spans for turn in span.usage]
        subagent_ids = [one for span in self.spans for one in span.subagent_ids]
        return Usage(turns, tuple(subagent_ids))

    def records(self, span: Span) -> Iterator[Record]:
        """Yield a span's records, without the damaged ones. It may raise OSError."""
        for start, end in span.ranges:
            for position, _, line in self.lines(start, end):
                if (data := parse(line)) is not None:
                    yield Record(position, data)

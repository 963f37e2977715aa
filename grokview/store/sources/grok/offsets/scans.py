"""A session's scans, and the cache that they come from."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from grokview.store.model.progress import Progress, Slices
from grokview.store.model.session import Session
from grokview.store.sources.grok.chat.reading import ChatFile
from grokview.store.sources.grok.log.finding import Mentions, Words
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.offsets.kept import KeptScan, Packing, Scanner, Trust
from grokview.store.sources.grok.offsets.packing import (
    ChatPacking,
    LogPacking,
    MentionsPacking,
    PointsPacking,
)
from grokview.store.sources.grok.offsets.shelf import Shelf, clear_shelves
from grokview.store.sources.grok.point_lines import PointLines

_Scanner = TypeVar("_Scanner", bound=Scanner)

# The scans of the open timelines, by their cache and their session's path.
_FOLLOWED: WeakValueDictionary[tuple[Path | None, str], "Scans"] = WeakValueDictionary()


class Scans:
    """Only one thread may use it. Another one makes its own, which borrows from this."""

    def __init__(self, cache: Path | None, session: Session, trust: Trust) -> None:
        self.trust = trust
        self._cache = cache
        self._session = session
        self._has_borrowed = False
        self._is_lent = False
        self._mentions: dict[Words, KeptScan[Mentions]] = {}
        self.log = self._kept(LogPacking())
        self.chat = self._kept(ChatPacking())
        self.points = self._kept(PointsPacking())

    def mentions(self, words: Words) -> KeptScan[Mentions]:
        if words not in self._mentions:
            self._mentions[words] = self._kept(MentionsPacking(words))
        return self._mentions[words]

    def _kept(self, packing: Packing[_Scanner]) -> KeptScan[_Scanner]:
        shelf = Shelf(self._cache, self._session.path, packing.name, packing.fields)
        return KeptScan(packing, self._session.directory, shelf, self.trust)

    @property
    def is_recalled(self) -> bool:
        """Whether anything that was read of it may be stale, so that no write may rest on it."""
        recalled = [self.log.is_recalled, self.chat.is_recalled, self.points.is_recalled]
        recalled += [scan.is_recalled for scan in self._mentions.values()]
        return self._has_borrowed or any(recalled)

    def lend(self) -> None:
        """Let plans and diffs use these scans for as long as they are kept up."""
        if self.trust == "recall" and not self._is_lent:
            self._is_lent = True
            _FOLLOWED[self._cache, self._session.path] = self

    def read_log(self, progress: Progress) -> LogIndex:
        return self._read(lambda scans: scans.log, progress)

    def read_chat(self, progress: Progress) -> ChatFile:
        return self._read(lambda scans: scans.chat, progress)

    def read_points(self, progress: Progress) -> PointLines:
        return self._read(lambda scans: scans.points, progress)

    def _read(self, pick: Callable[["Scans"], KeptScan[_Scanner]], progress: Progress) -> _Scanner:
        lender = _FOLLOWED.get((self._cache, self._session.path))
        if lender and self.trust == "recall":
            lent = pick(lender)
            scanner = lent.scanner
            if lent.is_worth_keeping() and lent.is_current() and lent.scanner is scanner:
                self._has_borrowed = True
                return scanner
        return pick(self).read(progress)

    # These three get ready what the first diff or rewind will need.

    def prepare_points(self) -> Slices:
        with contextlib.suppress(OSError):  # whoever needs the file reports it
            is_needless = self.trust == "scan" and self.points.is_stored()
            if self.points.is_worth_keeping() and not is_needless:
                yield from self.points.catch_up()

    def prepare_mentions(self, likely: Iterable[Words]) -> Slices:
        """Each is a pass over the log, so an export does not wait for them."""
        if self.trust == "recall" and self.log.is_worth_keeping():
            with contextlib.suppress(OSError):
                for words in likely:
                    for _ in self.mentions(words).catch_up():
                        yield 1.0

    def prepare_chat(self) -> Slices:
        if self.chat.is_worth_keeping() and not self.chat.is_stored():
            yield from self.chat.catch_up()


def forget_scans(cache: Path, session: Session) -> None:
    """Drop all that is kept of a session, because some of it has proved wrong."""
    _FOLLOWED.pop((cache, session.path), None)
    with contextlib.suppress(OSError):
        clear_shelves(cache, session.path)

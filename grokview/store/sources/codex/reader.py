"""A Codex thread's rollouts, scanned one after the other as if they were one file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from grokview.store.disk.lines import Line, parse
from grokview.store.disk.stamps import stamp
from grokview.store.disk.values import as_index
from grokview.store.model.progress import Slices, finish
from grokview.store.model.session import Session
from grokview.store.sources.codex.builder import CodexBuilder
from grokview.store.sources.codex.finder import RolloutFinder
from grokview.store.sources.codex.header import Base
from grokview.store.sources.codex.lineage import Link, lineage
from grokview.store.sources.codex.outline import Outline
from grokview.store.sources.codex.records import RECORD_START, read_item
from grokview.store.sources.foreign.growing_file import GrowingFile
from grokview.store.sources.foreign.reader import Reader
from grokview.store.sources.foreign.spans import Span

_POSITIONS_PER_FILE = 1 << 40


class _Part:
    """One rollout, and how far its scan has come."""

    def __init__(self, link: Link, origin: int, cuts: list[int]) -> None:
        self.link = link
        self.origin = origin  # the position of its first byte
        self.cuts = cuts  # the ordinals at which others go on from it and that lie ahead, falling
        self.stamp = stamp(link.rollout.path)
        self.file = _file_of(link)
        self.has_begun = False

    @property
    def is_wanted(self) -> bool:
        """Whether the lines that lie ahead are the thread's."""
        return self.link.is_own or bool(self.cuts)


class CodexReader(Reader):
    def __init__(self, session: Session, finder: RolloutFinder) -> None:
        super().__init__(session)
        self._finder = finder
        self._outline = Outline(session.is_subagent)
        self.spans = self._outline.spans
        self._parts: list[_Part] = []
        self._finished = 0  # how many of them are scanned for good
        self._ends: dict[Base, Span | None] = {}
        self._gaps: list[str] = []

    @property
    def size(self) -> int:
        return sum(part.file.size for part in self._parts)

    def scan_tail(self, length: int) -> None:
        self._find_parts()
        *earlier, live = self._parts
        finish(live.file.prepare())
        earlier_bytes = sum(part.stamp.size for part in earlier if part.stamp)
        if live.file.skip_to_tail(length) or earlier_bytes > length:
            self.is_provisional = True
            self._finished = len(earlier)
        finish(self.scan())

    def scan(self) -> Slices:
        self._find_parts()
        count = len(self._parts)
        for number in range(self._finished, count):
            for share in self._scan_part(self._parts[number]):
                yield (number + share) / count
            self._finished = min(number + 1, count - 1)

    def _find_parts(self) -> None:
        if self._parts:
            return
        links = lineage(self.session, self._finder)
        bases = {link.header.base for link in links if link.header.base}
        for number, link in enumerate(links):
            cuts = [base.end_ordinal for base in bases if base.rollout_id == link.rollout.id]
            origin = number * _POSITIONS_PER_FILE
            self._parts.append(_Part(link, origin, sorted(cuts, reverse=True)))
        self.session = self.session._replace(path=links[-1].rollout.path)

    def _scan_part(self, part: _Part) -> Slices:
        yield from part.file.prepare()
        if not part.has_begun:
            part.has_begun = True
            self._outline.begin_file(part.origin, part.link.header, self._end_of_base(part.link))
        for share in part.file.scan(partial(self._take, part)):
            if not part.is_wanted:
                break
            self._pause(part, is_at_end=False)
            yield share
        self._pause(part, is_at_end=True)
        while part.cuts:
            self._ends[Base(part.link.rollout.id, part.cuts.pop())] = self.spans[-1]

    def _pause(self, part: _Part, is_at_end: bool) -> None:
        self._outline.pause(part.origin + part.file.size, is_at_end)
        self.revision = self._outline.splits

    def _end_of_base(self, link: Link) -> Span | None:
        base = link.header.base
        if base is None or self.is_provisional:
            return None
        if base not in self._ends:
            name = Path(link.rollout.path).name
            self._gaps.append(
                f"The earlier turns are missing: {name} goes on from"
                f" the rollout {base.rollout_id}, which has gone."
            )
        return self._ends.get(base)

    def _take(self, part: _Part, start: int, end: int, line: bytes) -> bool:
        if not part.is_wanted:
            return True
        data = parse(line)
        if data is None:
            return False
        ordinal = as_index(data.get("ordinal"))
        if ordinal is not None:
            if part.cuts:
                self._cut(part, ordinal, part.origin + start)
            if not part.is_wanted or ordinal < part.link.header.first_own_ordinal:
                return True
        self._outline.take(read_item(part.origin + start, data), part.origin + end)
        return True

    def _cut(self, part: _Part, ordinal: int, position: int) -> None:
        while part.cuts and part.cuts[-1] <= ordinal:
            base = Base(part.link.rollout.id, part.cuts.pop())
            self._ends[base] = self._outline.cut(position) if part.is_wanted else self.spans[-1]

    def is_outdated(self) -> bool:
        if not self._parts:
            return False
        *earlier, live = self._parts
        if [part.link for part in self._parts] != lineage(self.session, self._finder):
            return True
        fixed = self._parts if live.link.rollout.is_compressed else earlier
        if any(part.link.is_own and stamp(part.file.path) != part.stamp for part in fixed):
            return True
        return live.file.is_rewritten()

    def lines(self, start: int, end: int) -> Iterator[Line]:
        part = self._parts[start // _POSITIONS_PER_FILE]
        for first, last, line in part.file.lines(start - part.origin, end - part.origin):
            yield part.origin + first, part.origin + last, line

    def builder(self, span: Span) -> CodexBuilder:
        return CodexBuilder(span, self._outline.cwds, self._outline.late_news)

    def warnings(self, is_running: bool) -> list[str]:
        return self._gaps + [one for part in self._parts for one in part.file.warnings(is_running)]


def _file_of(link: Link) -> GrowingFile:
    path = Path(link.rollout.path)
    if not link.rollout.is_compressed:
        return GrowingFile(path, RECORD_START)
    from grokview.store.sources.codex.packed import PackedFile

    return PackedFile(path)

"""One transcript of Claude Code, scanned as it grows."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grokview.store.disk.lines import Line, parse, read_lines
from grokview.store.model.progress import Slices, finish
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage
from grokview.store.sources.claude.bills import Total, bills, total_at
from grokview.store.sources.claude.builder import ClaudeBuilder
from grokview.store.sources.claude.chain import NODE_START
from grokview.store.sources.claude.names import renamed
from grokview.store.sources.claude.outline import Outline
from grokview.store.sources.foreign.growing_file import GrowingFile
from grokview.store.sources.foreign.reader import Reader
from grokview.store.sources.foreign.spans import Span


class ClaudeReader(Reader):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._path = Path(session.path)
        self._file = GrowingFile(self._path, NODE_START)
        self._outline = Outline(session)
        self._inherited: Total | None = None  # the parent's, if this one's totals run on from it
        self.spans = self._outline.chain.spans

    @property
    def size(self) -> int:
        return self._file.size

    def scan_tail(self, length: int) -> None:
        self.is_provisional = self._file.skip_to_tail(length)
        self._outline.chain.lacks_start = self.is_provisional
        finish(self.scan())

    def scan(self) -> Slices:
        ledger = self._outline.ledger
        for share in self._file.scan(self._take):
            ledger.settle()
            yield share
        ledger.settle()
        self.revision = self._outline.revision
        if self._inherited is None and not self.is_provisional and self._has_parents_total():
            parent = self._path.parent / f"{self.session.parent_id}.jsonl"
            self._inherited = yield from total_at(parent, round(self.session.created_at * 1000))

    def _take(self, start: int, end: int, line: bytes) -> bool:
        record = parse(line)
        if record is not None:
            self._outline.take(record, start, end)
            self.session = renamed(self.session, record)
        elif line.endswith(b"\n"):
            self._outline.chain.note_damage(line)
        return record is not None

    def _has_parents_total(self) -> bool:
        """Whether it is a fork whose totals were already running in an inherited turn."""
        totals = self._outline.ledger.totals
        if not totals or not self.session.is_copy:
            return False
        inherited = super().usage().inherited(self.session).turns
        return any(turn.time_ms >= totals[0].began_ms for turn in inherited)

    def usage(self) -> Usage:
        usage = super().usage()
        totals = self._outline.ledger.totals
        if not totals:
            return usage
        own = usage.own(self.session).turns
        if self._inherited is None and self._has_parents_total():
            found = []  # its own part of them cannot be told
        else:
            found = bills(totals, self._inherited, own)
        if not found:
            return replace(usage, turns=[replace(turn, is_billed=False) for turn in usage.turns])
        return replace(usage, turns=usage.turns + found)

    def is_outdated(self) -> bool:
        return self._file.is_rewritten()

    def lines(self, start: int, end: int) -> Iterator[Line]:
        return read_lines(self._path, start, end)

    def builder(self, span: Span) -> ClaudeBuilder:
        return ClaudeBuilder(span, self._outline, self.session)

    def warnings(self, is_running: bool) -> list[str]:
        return self._file.warnings(is_running)

"""Copies a log under a new session id. Damaged lines go along as they are."""

import contextlib
import re
import threading
from collections.abc import Generator, Iterator
from pathlib import Path

from grokview.store.disk.lines import is_blank, read_lines, read_range, whole_line
from grokview.store.disk.stamps import stamp
from grokview.store.disk.writing import write_new
from grokview.store.model.errors import StalePlanError
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.records import RecordKind, read_record
from grokview.store.sources.grok.log.spans import Range, Span, add_range

_SESSION_ID = re.compile(rb'("sessionId"\s*:\s*")[^"\\]*')
_LEFT_OUT: tuple[RecordKind, ...] = ("goal_updated", "workflow_updated")
_LEFT_OUT_HINT = b'_updated"'  # every such line has this, and few others do
_USUAL_START = re.compile(
    rb'\{"timestamp":\d+,"method":"[\w./]+","params":\{"sessionId":"(?P<id>[\w-]*)",'
    rb'"update":\{"sessionUpdate":"(?!goal_updated|workflow_updated)'
)
_BLOCK_BYTES = 1 << 20


class LogCopy:
    """A copy of a session's whole log or, given a lineage, of only that."""

    def __init__(self, session: Session, session_id: str, lineage: list[Span] | None) -> None:
        self.line_count = 0  # written so far
        self._path = session.directory / LOG
        self._new_id = session_id.encode()
        self._ranges = _whole_file(self._path) if lineage is None else _ranges_of(lineage)
        self._stop = threading.Event()

    @contextlib.contextmanager
    def writing(self, target: Path, progress: Progress) -> Iterator[None]:
        """Write the copy in a thread while the `with` block runs. If that raises, stop early."""
        failures: list[BaseException] = []

        def write() -> None:
            try:
                write_new(target, self._blocks(progress))
            except BaseException as error:
                failures.append(error)

        thread = threading.Thread(target=write)
        thread.start()
        try:
            yield
            thread.join()
        finally:
            self._stop.set()
            thread.join()
        if failures:
            raise failures[0]

    def _blocks(self, progress: Progress) -> Iterator[bytes | bytearray]:
        """Yield the content of the copy."""
        total = sum(end - start for start, end in self._ranges)
        if not total:
            return
        done = 0
        with open(self._path, "rb", buffering=0) as file:
            for start, end in self._ranges:
                while start < end and not self._stop.is_set():
                    file.seek(start)
                    block = bytearray(min(_BLOCK_BYTES, end - start))
                    length = block.rfind(b"\n", 0, file.readinto(block)) + 1  # of its whole lines
                    del block[length:]
                    if block and self._rename_in_place(block):
                        yield block
                    else:
                        # If the block has no whole line, take the one that begins in it.
                        length = yield from self._line_by_line(start, start + max(1, length))
                    start += length
                    done += length
                    progress(min(1.0, done / total))

    def _rename_in_place(self, lines: bytearray) -> bool:
        """Give each line the new id. Give up, with False, unless each begins as grok writes it."""
        count = 0
        start = 0
        while start < len(lines):
            usual = _USUAL_START.match(lines, start)
            if usual is None:
                return False
            id_start, id_end = usual.span("id")
            lines[id_start:id_end] = self._new_id
            start = lines.index(b"\n", id_start) + 1
            count += 1
        self.line_count += count
        return True

    def _line_by_line(self, first: int, last: int) -> Generator[bytes, None, int]:
        """Yield the copy of the lines that begin in `first:last`, and return the bytes read."""
        lines = []
        end = first
        for start, end, line in read_lines(self._path, first, last):
            if line is None:  # too long to hold, and so alone in its block
                self.line_count += 1
                for offset in range(start, end, _BLOCK_BYTES):
                    yield read_range(self._path, offset, min(end, offset + _BLOCK_BYTES))
            elif not is_blank(line) and not _is_left_out(line):
                renamed = _SESSION_ID.sub(rb"\g<1>" + self._new_id, line, count=1)
                lines.append(whole_line(renamed))
        if end == first:
            raise StalePlanError("The session's log was cut short during the fork. Try again.")
        self.line_count += len(lines)
        yield b"".join(lines)
        return end - first


def _is_left_out(line: bytes) -> bool:
    if _LEFT_OUT_HINT not in line:
        return False
    record = read_record(line)
    return record is not None and record.kind in _LEFT_OUT


def _whole_file(path: Path) -> list[Range]:
    found = stamp(path)
    return [(0, found.size)] if found else []


def _ranges_of(lineage: list[Span]) -> list[Range]:
    """Return the parts of the log that hold a lineage, in the order in which to copy them."""
    ranges: list[Range] = []
    for span in lineage:
        if span.end > span.start:
            add_range(ranges, (span.start, span.end))
    # Results that came in late lie in the next span, which the fork may not have.
    for span in lineage:
        for start, end in span.late:
            if start >= lineage[-1].end:
                ranges.append((start, end))
    return ranges

"""Copies a log under a new session id. Damaged lines go along as they are."""

import contextlib
import re
import threading
from collections.abc import Generator, Iterator
from pathlib import Path

from grokview.store.disk.lines import is_blank, read_lines, read_range, whole_line
from grokview.store.disk.stamps import stamp
from grokview.store.disk.values import encode_line
from grokview.store.disk.writing import write_new
from grokview.store.model.errors import StalePlanError
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.records import read_record
from grokview.store.sources.grok.log.spans import Range, Span

_SESSION_ID = re.compile(rb'("sessionId"\s*:\s*")[^"\\]*')
_LEFT_OUT = ("goal_updated", "workflow_updated")
_LEFT_OUT_HINT = b'_updated"'
_BLOCK = 1 << 20


class LogCopy:
    def __init__(self, session: Session, session_id: str, lineage: list[Span] | None) -> None:
        """All of the log, or only one lineage."""
        self.line_count = 0
        self._path = session.directory / LOG
        self._id = session_id.encode()
        self._old, self._new = (
            b'"params":{"sessionId":' + encode_line(name).rstrip()
            for name in (session.id, session_id)
        )
        whole = [(0, (stamp(self._path) or (0, 0, 0))[1])]
        self._ranges = whole if lineage is None else _ranges_of(lineage)
        self._stop = threading.Event()

    @contextlib.contextmanager
    def writing(self, target: Path, progress: Progress) -> Iterator[None]:
        """Copies in a thread, so that the block can do its work while the disk does this."""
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

    def _blocks(self, progress: Progress) -> Iterator[bytes]:
        total, done = sum(end - start for start, end in self._ranges), 0
        if not total:
            return
        with open(self._path, "rb", buffering=0) as file:
            for start, end in self._ranges:
                while start < end and not self._stop.is_set():
                    file.seek(start)
                    block = file.read(min(_BLOCK, end - start))
                    length = block.rfind(b"\n") + 1
                    if length and (renamed := self._renamed_at_once(block[:length])):
                        yield renamed
                    else:
                        length = yield from self._line_by_line(start, start + max(1, length))
                    start, done = start + length, done + length
                    progress(min(1.0, done / total))

    def _renamed_at_once(self, block: bytes) -> bytes | None:
        """For a block in which every line is just as grok writes it."""
        parts = block.split(self._old)
        # Between two ids there must be one end of a line, so that no id in a call is touched.
        usual = parts[0][:1] == b"{" and b"\n" not in parts[0]
        usual = usual and all(part.find(b"\n") == part.rfind(b"\n") >= 0 for part in parts[1:])
        if not usual or _LEFT_OUT_HINT in block:
            return None
        self.line_count += len(parts) - 1
        return self._new.join(parts)

    def _line_by_line(self, first: int, last: int) -> Generator[bytes, None, int]:
        """Returns how many bytes it has read."""
        lines, end = [], first
        for start, end, line in read_lines(self._path, first, last):
            if line is None:  # too long to hold, and so alone in its block
                self.line_count += 1
                for at in range(start, end, _BLOCK):
                    yield read_range(self._path, at, min(end, at + _BLOCK))
            elif not is_blank(line) and not _is_left_out(line):
                lines.append(whole_line(_SESSION_ID.sub(rb"\g<1>" + self._id, line, 1)))
        if end == first:
            raise StalePlanError("The session's log was cut short during the fork. Try again.")
        self.line_count += len(lines)
        yield b"".join(lines)
        return end - first


def _is_left_out(line: bytes) -> bool:
    record = read_record(line) if _LEFT_OUT_HINT in line else None
    return record is not None and record.kind in _LEFT_OUT


def _ranges_of(lineage: list[Span]) -> list[Range]:
    ranges: list[Range] = []
    for span in lineage:
        if ranges and ranges[-1][1] == span.start:
            ranges[-1] = ranges[-1][0], span.end
        elif span.end > span.start:
            ranges.append((span.start, span.end))
    # Results that came in late lie in the next span, which the fork may not have.
    if lineage:
        ranges += [late for span in lineage for late in span.late if late[0] >= lineage[-1].end]
    return ranges

"""Copies a log under a new session id. Damaged lines go along as they are."""

import re
from collections.abc import Generator, Iterator
from pathlib import Path

from grokview.store.disk.lines import is_blank, read_lines, read_range, whole_line
from grokview.store.disk.values import encode_line
from grokview.store.errors import StalePlanError
from grokview.store.log.spans import Range, Span
from grokview.store.progress import Progress
from grokview.store.travel.records import Records

_SESSION_ID = re.compile(rb'("sessionId"\s*:\s*")[^"\\]*')
_BLOCK = 1 << 20


class LogCopy:
    def __init__(self, records: Records, session_id: str, lineage: list[Span] | None) -> None:
        """All of the log, or only one lineage."""
        self.line_count = 0
        self._path: Path = records.index.path
        self._id = session_id.encode()
        self._old, self._new = (
            b'"params":{"sessionId":' + encode_line(name).rstrip()
            for name in (records.session.id, session_id)
        )
        self._ranges = [(0, records.index.size)] if lineage is None else _ranges_of(lineage)
        self._left_out = set(records.index.state.not_inherited)

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        total, done = sum(end - start for start, end in self._ranges), 0
        if not total:
            return
        with open(self._path, "rb", buffering=0) as file:
            for start, end in self._ranges:
                while start < end:
                    file.seek(start)
                    block = file.read(min(_BLOCK, end - start))
                    length = block.rfind(b"\n") + 1
                    if length and (renamed := self._renamed_at_once(block[:length], start)):
                        yield renamed
                    else:
                        length = yield from self._line_by_line(start, start + max(1, length))
                    start, done = start + length, done + length
                    progress(min(1.0, done / total))

    def _renamed_at_once(self, block: bytes, offset: int) -> bytes | None:
        """For a block in which every line is just as grok writes it."""
        parts = block.split(self._old)
        # Between two ids there must be one end of a line, so that no id in a call is touched.
        usual = parts[0][:1] == b"{" and b"\n" not in parts[0]
        usual = usual and all(part.find(b"\n") == part.rfind(b"\n") >= 0 for part in parts[1:])
        if not usual or any(offset <= at < offset + len(block) for at in self._left_out):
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
            elif start not in self._left_out and not is_blank(line):
                lines.append(whole_line(_SESSION_ID.sub(rb"\g<1>" + self._id, line, 1)))
        if end == first:
            raise StalePlanError("The session's log was cut short during the fork. Try again.")
        self.line_count += len(lines)
        yield b"".join(lines)
        return end - first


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

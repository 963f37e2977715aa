"""One JSON Lines file of another tool, scanned in slices as it grows."""

import errno
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from grokview.store.disk.lines import Line, ReadMark, fault, is_blank, read_lines
from grokview.store.model.errors import describe
from grokview.store.model.progress import Slices
from grokview.store.sources.foreign.skimming import why_unreadable

_SLICE_BYTES = 1 << 17
_MOST_DAMAGE = 1000  # damaged lines that are reported

# Is given a line's start, end and bytes. If that is no record, it does nothing and returns False.
Take = Callable[[int, int, bytes], bool]


class GrowingFile:
    def __init__(self, path: Path, record_start: bytes) -> None:
        """`record_start` is how the tool's records begin."""
        self.path = path
        self._record_start = record_start
        self._mark = ReadMark()
        self._damage: list[str] = []
        self._is_torn = False  # the last line is half-written
        self._read_error: str | None = None

    @property
    def size(self) -> int:
        """The offset that the scan has reached."""
        return self._mark.offset

    def prepare(self) -> Slices:
        """Do what has to be done before it can be read. A plain file needs nothing."""
        return iter(())

    def length(self) -> int:
        return os.stat(self.path).st_size

    def lines(self, start: int, end: int) -> Iterator[Line]:
        return read_lines(self.path, start, end)

    def is_rewritten(self) -> bool:
        """Whether it was replaced or cut short, so that what was scanned is of no more use."""
        return not self._mark.holds(self.path)

    def skip_to_tail(self, length: int) -> bool:
        """Have the scan begin within the last `length` bytes. Return whether that skips any."""
        try:
            start = self.length() - length
            if start <= 0:
                return False
            _, line_end, _ = next(self.lines(start - 1, start))
        except (OSError, StopIteration):
            return False  # the scan reports it
        self._mark.move(self.path, line_end)
        return True

    def scan(self, take: Take) -> Slices:
        """Hand over the lines that have been appended."""
        self._is_torn = False
        self._read_error = None
        first = self.size
        done = first
        pause_at = done + _SLICE_BYTES
        try:
            size = self.length()
            for start, end, line in self.lines(done, size):
                is_record = line is not None and take(start, end, line)
                if not is_record and not self._pass_over(start, line):
                    break
                if not is_record and line:
                    self._take_rest(start, end, line, take)
                done = end
                if done >= pause_at:
                    pause_at = done + _SLICE_BYTES
                    self._mark.move(self.path, done)
                    yield min(1.0, (done - first) / (size - first))
        except OSError as error:
            is_odd_form = error.errno == errno.EILSEQ  # its own advice is for grok's files
            self._read_error = why_unreadable(str(self.path)) if is_odd_form else describe(error)
        if done != self.size:
            self._mark.move(self.path, done)

    def _take_rest(self, start: int, end: int, line: bytes, take: Take) -> None:
        """After a crash, the next record may be on the same line as the half-written one."""
        offset = line.rfind(self._record_start)
        if offset > 0:
            take(start + offset, end, line[offset:])

    def _pass_over(self, start: int, line: bytes | None) -> bool:
        """Note a line that is no record. Return False if it may yet become one."""
        if is_blank(line):
            return True
        if line is not None and not line.endswith(b"\n"):
            self._is_torn = True
            return False
        if len(self._damage) < _MOST_DAMAGE:
            name = self.path.name
            self._damage.append(
                f"The line at byte {start} of {name} {fault(line)}, and was skipped."
            )
        return True

    def warnings(self, is_running: bool) -> list[str]:
        found = list(self._damage)
        if self._is_torn and not is_running:
            found.append(f"The last line of {self.path.name} is half-written, and was skipped.")
        if self._read_error:
            found.append(f"Cannot read {self._read_error}.")
        return found

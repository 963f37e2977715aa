"""A compressed rollout, read like a plain one."""

import io
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path

import zstandard

from grokview.store.disk.lines import Line
from grokview.store.disk.posix import read_at
from grokview.store.model.errors import describe
from grokview.store.model.progress import Slices
from grokview.store.sources.codex.records import RECORD_START
from grokview.store.sources.foreign.growing_file import GrowingFile

_BLOCK = 1 << 20
_FIRST_READ = 1 << 14


class PackedFile(GrowingFile):
    """It is unpacked into a file without a name, of which nothing stays behind."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, RECORD_START)
        self._plain = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._plain.close)
        self._length = 0
        self._is_unpacked = False
        self._problem = ""

    def prepare(self) -> Slices:
        """Unpack it. What lies before a damaged place is kept."""
        if self._is_unpacked:
            return
        try:
            self._plain.seek(0)
            with open(self.path, "rb") as file:
                stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
                while block := stream.read1(_BLOCK):
                    self._plain.write(block)
                    self._plain.flush()
                    self._length = self._plain.tell()
                    yield 0.0
        except zstandard.ZstdError:
            self._problem = f"{self.path.name} is damaged, and was read only up to that place."
        except OSError as error:
            self._problem = f"Cannot read {describe(error)}."
        self._is_unpacked = True

    def length(self) -> int:
        return self._length

    def lines(self, start: int, end: int) -> Iterator[Line]:
        """Forked children share the file's offset, so it is never moved."""
        end = min(end, self._length)
        length = _FIRST_READ
        while start < end:
            block = read_at(self._plain.fileno(), start, length)
            is_last = len(block) < length
            whole = block if is_last else block[: block.rfind(b"\n") + 1]
            length = length if whole and length >= _BLOCK else 2 * length
            for line in io.BytesIO(whole):
                if start >= end:
                    return
                yield start, start + len(line), line
                start += len(line)

    def warnings(self, is_running: bool) -> list[str]:
        return [self._problem] if self._problem else super().warnings(is_running)

"""A file as the prints of its lines, which can be compared and cached but hold no text.

A line's print is a hash of it without its ending, with its kind and its indent in the last byte.
"""

import re
from array import array
from collections.abc import Sequence
from hashlib import blake2b

from grokview.store.disk.states import FileState

Prints = bytes  # of a whole file, one after the other

PRINT_SIZE = 8
DIGEST_SIZE = 8

_BINARY_PROBE = 8000  # git looks for a NUL in this many bytes
_MOST_REMEMBERED = 200_000  # lines
_BLANK = 0
_COMMON = 1  # such as a brace: two people often write it alike
_WORDY = 2
_KIND_BITS = 2
_KIND_MASK = 0b11
_DEEPEST_INDENT = 0b111111
_COMMON_LINE = re.compile(
    r"\W*(?:(?:else|end|fi|done|esac|try|finally|pass|break|continue|default"
    r"|return(?: (?:none|null|nil|true|false|0))?)\W*)?",
    re.IGNORECASE,
)


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_BINARY_PROBE]


def text_lines(data: bytes) -> list[str]:
    """Return the lines without their endings. As in grok's records, U+FFFD is any bad byte."""
    lines = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


class Printer(dict[str, int]):
    """Makes prints, and remembers each line's, since a file's versions share most lines."""

    def __missing__(self, line: str) -> int:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        hashed = int.from_bytes(blake2b(line.encode(), digest_size=PRINT_SIZE - 1).digest())
        indent = min(len(line) - len(line.lstrip()), _DEEPEST_INDENT)
        self[line] = hashed << 8 | indent << _KIND_BITS | _kind(line)
        return self[line]

    def prints(self, data: bytes) -> Prints:
        """A binary file has no lines."""
        lines = [] if is_binary(data) else text_lines(data)
        return joined(list(map(self.__getitem__, lines)))

    def of_state(self, state: FileState | None) -> Prints | None:
        """Nor has a link, or a file that is not there. None is a state that is not known."""
        if state is None:
            return None
        return b"" if state.is_link else self.prints(state.data or b"")


def _kind(line: str) -> int:
    if not line.strip():
        return _BLANK
    return _COMMON if _COMMON_LINE.fullmatch(line) else _WORDY


def each(prints: Prints) -> Sequence[int]:
    return memoryview(prints).cast("Q")


def joined(lines: Sequence[int]) -> Prints:
    return array("Q", lines).tobytes()


def digest(prints: Prints) -> bytes:
    return blake2b(prints, digest_size=DIGEST_SIZE).digest()


def is_blank(line: int) -> bool:
    return line & _KIND_MASK == _BLANK


def is_wordy(line: int) -> bool:
    return line & _KIND_MASK == _WORDY


def indent_of(line: int) -> int:
    return line >> _KIND_BITS & _DEEPEST_INDENT

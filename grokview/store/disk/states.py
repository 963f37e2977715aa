"""What stands at a path: bytes and a mode, a link, or nothing."""

import os
import stat
from dataclasses import dataclass, field, replace
from pathlib import Path

from grokview.store.disk.paths import is_reached_directly

Content = bytes | None  # None is a file that does not exist


class NotAFileError(OSError):
    """The path is a directory, a socket or the like."""


@dataclass(frozen=True, slots=True)
class FileState:
    data: Content  # for a link, its target
    mode: int | None = None  # None where nothing recorded it
    is_link: bool = False
    # The bytes come from text that was decoded with U+FFFD in place of whatever was not UTF-8.
    may_be_lossy: bool = field(default=False, compare=False)

    @property
    def exists(self) -> bool:
        return self.data is not None

    def with_default_mode(self, mode: int | None) -> "FileState":
        """Return it with this mode, if it is a file whose own was not recorded."""
        lacks_mode = self.mode is None and self.exists and not self.is_link
        return replace(self, mode=mode) if lacks_mode else self

    def matches(self, other: "FileState") -> bool:
        """Whether the two agree in all that is known of both."""
        modes_agree = self.mode is None or other.mode is None or self.mode == other.mode
        return modes_agree and self.is_link == other.is_link and self.data == other.data


ABSENT = FileState(None)


def read_state(path: str | Path) -> FileState:
    """Read the path itself, and never what a link points to."""
    try:
        mode = os.lstat(path).st_mode
    except FileNotFoundError:
        return ABSENT
    if stat.S_ISLNK(mode):
        return FileState(os.fsencode(os.readlink(path)), is_link=True)
    if not stat.S_ISREG(mode):
        raise NotAFileError(0, "Not a regular file", str(path))
    with open(path, "rb") as file:
        return FileState(file.read(), stat.S_IMODE(mode))


def read_in_place(path: str | Path) -> FileState:
    """The same, but no file is at a directory's path, below a file, or behind a link."""
    if not is_reached_directly(path):
        return ABSENT
    try:
        return read_state(path)
    except NotADirectoryError:
        return ABSENT
    except NotAFileError:
        if os.path.isdir(path):
            return ABSENT
        raise


def read_content(path: str | Path) -> Content:
    """Read a regular file. Anything else at the path, a link too, is an error."""
    state = read_state(path)
    if state.is_link:
        raise NotAFileError(0, "Not a regular file", str(path))
    return state.data

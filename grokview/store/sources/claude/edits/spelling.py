"""Claude Code records a text without its CRLFs, and a read without its byte order mark too."""

import codecs
from dataclasses import replace

from grokview.store.disk.states import FileState
from grokview.store.model.evidence import Fragment


def as_read(data: bytes) -> str:
    return data.decode(errors="replace").replace("\r\n", "\n")


def as_found(text: str, copy: bytes) -> FileState:
    """Return a text that a tool read as it was on the disk. `copy` is some version of its file."""
    data = copy if as_read(copy) == text else _with_line_ends(text, copy)
    return FileState(data, may_be_lossy=True)  # an old release's copies are decoded too


def as_written(text: str, copy: bytes) -> FileState:
    return FileState(_with_line_ends(text, copy))


def with_its_mark(text: str, copy: bytes) -> str:
    lacks_mark = copy.startswith(codecs.BOM_UTF8) and not text.startswith("\ufeff")
    return f"\ufeff{text}" if lacks_mark else text


def with_its_line_ends(fragment: Fragment, copy: bytes) -> Fragment:
    if not fragment.is_hunk:
        return fragment  # it is given those of whatever text it is tried on
    old = _with_line_ends(fragment.old, copy).decode()
    new = _with_line_ends(fragment.new, copy).decode()
    return replace(fragment, old=old, new=new)


def has_crlf(data: bytes) -> bool:
    """Whether most lines end so. The tools then give that end to all."""
    return 2 * data.count(b"\r\n") > data.count(b"\n")


def _with_line_ends(text: str, copy: bytes) -> bytes:
    if has_crlf(copy):
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    return text.encode()

"""Making and unmaking a hunk: whole lines that were replaced, with those around them.

A hunk that is not at its recorded line proves that the text is not the one that it changed.
"""

import re

from grokview.store.model.diffs import split_lines
from grokview.store.model.evidence import Fragment


def put_in(hunk: Fragment, content: bytes) -> bytes | None:
    old = hunk.old.encode()
    new = hunk.new.encode()
    if not hunk.placements:
        return _put_in_as_asked(old, new, content)
    return _replaced(content, _recorded_place(hunk, old, content), old, new)


def _put_in_as_asked(old: bytes, new: bytes, content: bytes) -> bytes | None:
    """A hunk without a place is as the model wrote it, and its tool is lenient with line ends."""
    if content and not content.endswith(b"\n"):
        content += b"\n"
    if not old:
        return content + new
    lines = (re.escape(line.rstrip()) + rb"[ \t\r]*\n" for line in split_lines(old))
    matches = list(re.finditer(b"(?m)^(?=(%b))" % b"".join(lines), content))
    return _replaced(content, matches[0].start(), matches[0][1], new) if len(matches) == 1 else None


def take_out(hunk: Fragment, content: bytes) -> bytes | None:
    old = hunk.old.encode()
    new = hunk.new.encode()
    place = _recorded_place(hunk, new, content) if hunk.placements else _only_place(new, content)
    return _replaced(content, place, new, old)


def _replaced(content: bytes, place: int | None, found: bytes, wanted: bytes) -> bytes | None:
    if place is None:
        return None
    if len(wanted) > len(found) and _stands_at(wanted, content, place):
        return None  # it may have been done already
    return content[:place] + wanted + content[place + len(found) :]


def _recorded_place(hunk: Fragment, lines: bytes, content: bytes) -> int | None:
    above = hunk.placements[0].line - 1
    if not 0 <= above <= content.count(b"\n"):
        return None
    place = len(content) - len(content.split(b"\n", above)[-1])
    return place if _stands_at(lines, content, place) else None


def _only_place(lines: bytes, content: bytes) -> int | None:
    padded = b"\n" + content  # so that the first line begins as the others do
    place = padded.find(b"\n" + lines)
    if not lines or place < 0 or place != padded.rfind(b"\n" + lines):
        return None
    return place if _stands_at(lines, content, place) else None


def _stands_at(lines: bytes, content: bytes, place: int) -> bool:
    """Lines without a last line feed are the end of the file."""
    return content.startswith(lines, place) if lines.endswith(b"\n") else content[place:] == lines

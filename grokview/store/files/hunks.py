"""Making and unmaking a hunk: whole lines that were replaced, with those around them."""

from grokview.store.model.evidence import Fragment


def put_in(hunk: Fragment, content: bytes, anywhere: bool) -> bytes | None:
    old = hunk.old.encode()
    new = hunk.new.encode()
    if not old and not hunk.placements:
        return content + new  # with nothing to go by, a patch adds its lines at the end
    place = _recorded_place(hunk, old, content)
    if place is None and (anywhere or not hunk.placements):
        place = _only_place(old, content)
    return _replaced(content, place, old, new)


def take_out(hunk: Fragment, content: bytes) -> bytes | None:
    old = hunk.old.encode()
    new = hunk.new.encode()
    place = _recorded_place(hunk, new, content)
    if place is None:
        place = _only_place(new, content)
    return _replaced(content, place, new, old)


def _replaced(content: bytes, place: int | None, found: bytes, wanted: bytes) -> bytes | None:
    if place is None:
        return None
    if len(wanted) > len(found) and _stands_at(wanted, content, place):
        return None  # it may have been done already
    return content[:place] + wanted + content[place + len(found) :]


def _recorded_place(hunk: Fragment, lines: bytes, content: bytes) -> int | None:
    if not hunk.placements:
        return None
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

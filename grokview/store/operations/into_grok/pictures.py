"""Which images xAI's servers take. One that they refuse would fail every request."""

import base64
import struct

from grokview.store.sources.foreign.picture import Picture

_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_END = b"IEND\xaeB`\x82"
_PNG_SIZE = struct.Struct(">16xII")
_JPEG_START = b"\xff\xd8"
_JPEG_SEGMENT = struct.Struct(">xBH")  # its kind and its length
_JPEG_SIZE = struct.Struct(">5xHH")
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)  # the kinds of segment that give the size
_MOST_BYTES = 20 << 20
_SHORTEST_SIDE = 8
_FEWEST_PIXELS = 512


def as_accepted(picture: Picture) -> Picture | None:
    """Return a picture under the type that its bytes have, or None if xAI would refuse it."""
    try:
        data = base64.b64decode(picture.data, validate=True)
        media_type, sides = _type_and_sides(data)
    except (ValueError, struct.error):
        return None
    is_large_enough = min(sides) >= _SHORTEST_SIDE and sides[0] * sides[1] >= _FEWEST_PIXELS
    if is_large_enough and len(data) <= _MOST_BYTES:
        return Picture(media_type, picture.data)
    return None


def _type_and_sides(data: bytes) -> tuple[str, tuple[int, ...]]:
    if data.startswith(_PNG_START) and _PNG_END in data:
        return "image/png", _PNG_SIZE.unpack_from(data)
    if not data.startswith(_JPEG_START):
        raise ValueError("It is neither PNG nor JPEG.")
    offset = len(_JPEG_START)
    while True:
        kind, length = _JPEG_SEGMENT.unpack_from(data, offset)
        if kind in _JPEG_FRAMES:
            return "image/jpeg", _JPEG_SIZE.unpack_from(data, offset)
        offset += 2 + length  # the length leaves out the two bytes that name the segment

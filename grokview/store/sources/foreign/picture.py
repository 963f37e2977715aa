"""An image in a message. It is apart from the entries, which a list need not load."""

from typing import NamedTuple


class Picture(NamedTuple):
    media_type: str
    data: str  # in base64

"""What a rule reports."""

from typing import NamedTuple


class Found(NamedTuple):
    kind: str  # for people: "xAI key", "value of DB_PASSWORD"
    parts: tuple[str, ...]  # the secret itself: one part, or one for each line of a private key
    lead: str = ""  # what stood just before it, by which a secret that is a common word is known

"""Sessions' ids."""

import re

from grokview.store.model.errors import StoreError, UsageError


def is_plain_id(text: str) -> bool:
    """Whether an id from a file is safe as a file name and as a program's argument."""
    return re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,127}", text) is not None


def as_uuid(text: str) -> str | None:
    """The usual spelling of a UUID that is written in any way that grok accepts."""
    bare = text.lower().removeprefix("urn:uuid:")
    if bare.startswith("{") and bare.endswith("}"):
        bare = bare[1:-1]
    if not re.fullmatch(r"[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", bare):
        return None
    digits = bare.replace("-", "")
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def require_uuid(text: str) -> str:
    if uuid := as_uuid(text):
        return uuid
    raise UsageError(f"{text!r} is not a UUID. Leave the id out, and one is made for you.")


def checked_id(session_id: str) -> str:
    """Return an id that is about to become a program's argument."""
    if not is_plain_id(session_id):
        raise StoreError(
            f"{session_id!r} is not a safe id to give to a program. Fork the session instead."
        )
    return session_id

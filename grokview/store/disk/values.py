"""Typed views of JSON values. A field of the wrong type reads as absent."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grokview.store.disk.errors import StoreError

Json = dict[str, Any]

_INT_LIMIT = 1 << 63  # SQLite holds nothing larger
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def as_dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dicts(value: object) -> list[Json]:
    if not isinstance(value, list):
        return []
    return [member for member in value if isinstance(member, dict)]


def as_str(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_int(value: object) -> int | None:
    return value if type(value) is int and abs(value) < _INT_LIMIT else None


def as_index(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < _INT_LIMIT else None


def leaves(value: object) -> Iterator[tuple[str, object]]:
    """Yield each text, number and truth value at any depth, with its name, in order of name."""
    waiting = [("", value)]
    while waiting:
        name, member = waiting.pop()
        if isinstance(member, dict):
            waiting += sorted(member.items(), reverse=True)
        elif isinstance(member, list):
            waiting += [(name, inner) for inner in reversed(member)]
        elif member is not None:
            yield name, member


def encodable(text: str) -> str:
    """Return the text with U+FFFD for each lone surrogate, which UTF-8 cannot hold."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def decode_text(data: bytes) -> str:
    """Decode text however an editor saved it: with a BOM, as UTF-16, or with stray bytes."""
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")


def parse_leniently(data: bytes) -> Json | None:
    """Return a JSON object, in spite of a BOM, NUL padding, invalid UTF-8 or lone surrogates."""
    text = decode_text(data.lstrip(b"\0")).strip("\0 \t\r\n")
    try:
        value = json.loads(text, strict=False)
        if _SURROGATE_ESCAPE.search(text):
            value = json.loads(encodable(json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def read_object(path: Path | str) -> Json | None:
    """Return the object in a small JSON file, or None if there is none to be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return parse_leniently(file.readall())
    except (OSError, ValueError):
        return None


def as_json_text(value: object) -> str:
    """Return JSON for people to read."""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return "(nested too deeply to show)"


def encode_line(value: object) -> bytes:
    return _encoded(value, separators=(",", ":")) + b"\n"


def encode_document(value: object) -> bytes:
    return _encoded(value, indent=2)


def _encoded(value: object, **layout: Any) -> bytes:
    try:
        return encodable(json.dumps(value, ensure_ascii=False, **layout)).encode()
    except RecursionError:
        raise StoreError("A record is nested too deeply to write. Remove it first.") from None
